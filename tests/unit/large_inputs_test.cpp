// Small files that unpack to much. Each must be refused from its headers, before the memory is taken.
#include <fmt/format.h>
#include <sys/resource.h>

#include <fstream>

#include "profiling/io/input.h"
#include "profiling/supervisor/connection.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

constexpr std::int64_t kRoomBytes = 400'000'000;

std::int64_t statusBytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != key) {
  }
  std::int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

class LittleMemory {
 public:
  LittleMemory() {
    getrlimit(RLIMIT_AS, &before_);
    const rlimit limited{static_cast<rlim_t>(statusBytes("VmSize:") + kRoomBytes), before_.rlim_max};
    setrlimit(RLIMIT_AS, &limited);
  }
  LittleMemory(const LittleMemory&) = delete;
  LittleMemory& operator=(const LittleMemory&) = delete;
  ~LittleMemory() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

class LargeInput : public testing::Test {
 protected:
  static std::string errorOf(const std::string& path, const InputOptions& options = {}) {
    std::ofstream("/proc/self/clear_refs") << 5;  // resets the peak
    const std::int64_t peak = statusBytes("VmHWM:");
    std::string message = inputErrorOf([&] {
      const LittleMemory limit;
      loadInput(path, options);
    });
    EXPECT_LT(statusBytes("VmHWM:") - peak, 20'000'000) << message;
    return message;
  }

  /// Each array has 60 million bytes.
  std::string zeros(const std::vector<std::pair<std::string, std::string>>& namesAndShapes) const {
    std::vector<std::pair<std::string, std::string>> members;
    members.reserve(namesAndShapes.size());
    // NOLINTNEXTLINE(bugprone-string-constructor): it is meant to be large
    const std::string data(60'000'000, '\0');
    for (const auto& [name, shape] : namesAndShapes)
      members.emplace_back(name, npyFile("'|u1'", shape, data));
    return scratch.write("zeros.npz", npzFile(members, true));
  }

  /// Of 20,000 × 10,000 grey pixels, in one strip.
  std::string tiff(std::uint32_t compression, std::uint32_t stripBytes) const {
    std::string file = std::string("II*\0", 4) + bytesOf<std::uint32_t>({8}) + bytesOf<std::uint16_t>({7});
    const std::map<std::uint16_t, std::uint32_t> tags{
        {256, 20'000}, {257, 10'000}, {258, 8}, {259, compression}, {262, 1}, {273, 8}, {279, stripBytes}};
    for (const auto& [tag, value] : tags)
      file += bytesOf<std::uint16_t>({tag, 4}) + bytesOf<std::uint32_t>({1, value});
    return scratch.write("wide.tif", file + std::string(stripBytes, '\0'));
  }

  Scratch scratch;
};

TEST_F(LargeInput, AnArchiveCountsUnpackedAsTensorsAndAsACloud) {
  EXPECT_TRUE(mentions(errorOf(zeros({{"points", "(20000000, 3)"}})), "needs about 0.8 GB of memory"));
  EXPECT_TRUE(mentions(errorOf(zeros({{"a", "(60000000,)"}, {"b", "(60000000,)"}})), "needs about 1.1 GB"));
}

TEST_F(LargeInput, WhatAnArchivesHeadersShowToBeWrongIsNeverUnpacked) {
  EXPECT_TRUE(mentions(errorOf(zeros({{"points", "(20000001, 3)"}})), "cut short"));
  EXPECT_TRUE(mentions(errorOf(zeros({{"x", "(9,)"}, {"y", "(9,)"}, {"z", "(8,)"}})), "differ in shape"));
  InputOptions options;
  options.truth = zeros({{"disparity", "(6000, 10000)"}});
  EXPECT_TRUE(mentions(errorOf(scratch.writePair(64, 48, 4)[0], options), "it is 10000 × 6000, but"));
}

TEST_F(LargeInput, ACompressedPcdCountsUnpackedAndAsACloud) {
  const auto pcd = [&](int points) {
    return scratch.write("a.pcd", fmt::format("FIELDS x y z\nPOINTS {}\nDATA binary_compressed\n", points) +
                                      bytesOf<std::uint32_t>({2, 600'000'000, 0}));
  };
  EXPECT_TRUE(mentions(errorOf(pcd(50'000'000)), "needs about 1.2 GB"));
  EXPECT_TRUE(mentions(errorOf(pcd(5)), "unpacks to 600000000 bytes"));
}

TEST_F(LargeInput, ALazFileCountsItsHeadersPoints) {
  std::string file = "LASF" + std::string(400, '\0');
  const auto put = [&](std::size_t at, const std::string& bytes) { file.replace(at, bytes.size(), bytes); };
  put(96, bytesOf<std::uint32_t>({320}));
  put(104, "\x80" + bytesOf<std::uint16_t>({20}) + bytesOf<std::uint32_t>({100'000'000}));
  put(131, bytesOf<double>({1, 1, 1}));
  put(229, "laszip encoded");
  try {
    EXPECT_TRUE(mentions(errorOf(scratch.write("a.laz", file)), "needs about 2.8 GB"));
  } catch (const MachineError& error) {
    GTEST_SKIP() << error.what();
  }
}

TEST_F(LargeInput, AnUncompressedCloudCountsToo) {
  const std::string path = scratch.write("a.npy", npyFile("'|u1'", "(50000000, 3)", ""));
  fs::resize_file(path, 150'001'000);
  EXPECT_TRUE(mentions(errorOf(path), "needs about 0.6 GB"));
}

TEST_F(LargeInput, BothImagesOfAPairCountBeforeEitherIsDecoded) {
  const Array grey(DType::UInt8, {6000, 10'000});
  const std::string left = scratch.writePng("left.png", grey);
  fs::copy_file(left, scratch.path("right.png"));
  EXPECT_TRUE(mentions(errorOf(left), "needs about 0.5 GB"));
  InputOptions options;
  options.right = left;
  EXPECT_TRUE(mentions(errorOf(scratch.writePng("small.png", Array(DType::UInt8, {4, 4})), options),
                       "it is 10000 × 6000, but"));
}

TEST_F(LargeInput, AJpegCountsItsHeadersPixels) {
  std::string file = jpegFile(Array(DType::UInt8, {8, 8, 3}));
  file.replace(file.find("\xFF\xC0") + 5, 4, "\x27\x10\x4E\x20");  // 10,000 rows of 20,000
  EXPECT_TRUE(mentions(errorOf(scratch.write("wide.jpg", file)), "needs about 1.2 GB"));
}

TEST_F(LargeInput, SoDoesATiffIfItsStripsCouldHoldThem) {
  constexpr std::uint32_t kDeflate = 8;
  try {
    EXPECT_TRUE(mentions(errorOf(tiff(kDeflate, 200'000)), "needs about 2.2 GB"));
    EXPECT_TRUE(mentions(errorOf(tiff(kDeflate, 50)), "cut short"));
  } catch (const MachineError& error) {
    GTEST_SKIP() << error.what();
  }
}

TEST_F(LargeInput, ItsCopiesForTheWorkerCountBeforeAnyIsMade) {
  const Arrays input{{"points", Array(DType::Float32, {17'000'000, 3})}};
  Connection link({}, 1, [] { return false; });
  const LittleMemory limit;
  EXPECT_TRUE(mentions(inputErrorOf([&] { link.provide(kCloud, std::make_shared<const Arrays>(input)); }),
                       "needs about 0.6 GB"));
}

}  // namespace
}  // namespace ks::test
