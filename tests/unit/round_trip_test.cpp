// Seeded properties that every format must have.
#include <fmt/format.h>

#include "profiling/io/images/image.h"
#include "profiling/io/input.h"
#include "tests/fuzz/feed.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

void expectPoints(const Input& input, const std::vector<Painted>& points, bool hasColour) {
  const Array& read = input.arrays.at("points");
  ASSERT_EQ(read.dim(0), std::ssize(points));
  ASSERT_EQ(input.arrays.contains("colours"), hasColour);
  const auto origin = factsOf(input)["origin"].get<Vector3>();
  for (std::size_t i = 0; i < 3 * points.size(); ++i) {
    ASSERT_EQ(read.data<float>()[i] + origin[i % 3], points[i / 3].position[i % 3]) << i;
    ASSERT_TRUE(!hasColour ||
                input.arrays.at("colours").data<std::uint8_t>()[i] == points[i / 3].colour[i % 3])
        << i;
  }
}

TEST(RoundTrip, EveryCloudFormatGivesBackItsPointsAndColours) {
  const Scratch scratch;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Random random(seed);
    const auto points = paintedPoints(random, 600);
    for (const auto& file : encodeCloud(points)) {
      SCOPED_TRACE(fmt::format("{}, seed {}", file.name, seed));
      expectPoints(loadInput(scratch.write("点 云 " + file.name, file.bytes), {}), points, file.hasColour);
    }
  }
}

TEST(RoundTrip, LargeCoordinatesKeepTheirDetailInEveryFormatThatHasIt) {
  constexpr double kFar = 54'000'000;
  const Scratch scratch;
  Random random(1);
  const auto points = paintedPoints(random, 300, kFar);
  for (const auto& file : encodeCloud(points, kFar)) {
    SCOPED_TRACE(file.name);
    if (file.isWide)
      expectPoints(loadInput(scratch.write(file.name, file.bytes), {}), points, file.hasColour);
  }
}

// The last bytes are spared: a number that has lost its last digits is still a number.
TEST(RoundTrip, AFileThatCountsItsPointsIsRefusedWhereverItIsCut) {
  Random random(2);
  for (const auto& file : encodeCloud(paintedPoints(random, 12))) {
    for (std::size_t size = 1; file.isCounted && size + 48 < file.bytes.size(); ++size) {
      EXPECT_FALSE(feedReaders(file.name + "\n" + file.bytes.substr(0, size))) << file.name << " at " << size;
    }
  }
}

std::vector<double> samplesOf(const Image& image) {
  const auto widen = [](auto values) { return std::vector<double>(values.begin(), values.end()); };
  if (image.dtype() == DType::Float32) return widen(image.values<float>());
  return image.dtype() == DType::UInt8 ? widen(image.values<std::uint8_t>())
                                       : widen(image.values<std::uint16_t>());
}

void expectImageRoundTrips(bool tiff) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Random random(seed);
    Array image(DType::UInt8, {random.integer(2, 40), random.integer(2, 40), 3});
    for (std::byte& sample : image.bytes()) sample = static_cast<std::byte>(random.integer(0, 255));
    for (const auto& file : encodeImage(image)) {
      if (file.name.ends_with(".tif") != tiff) continue;
      const Image read = readImage(file.bytes);
      EXPECT_EQ(read.shape(), image.shape()) << file.name;
      EXPECT_EQ(samplesOf(read), samplesOf(image)) << file.name;
      EXPECT_TRUE(mentions(inputErrorOf([&] { readImage(file.bytes.substr(0, file.bytes.size() - 8)); }),
                           "cut short"))
          << file.name;
    }
  }
}

TEST(RoundTrip, NetpbmImages) { expectImageRoundTrips(false); }

TEST(RoundTrip, TiffImages) {
  try {
    expectImageRoundTrips(true);
  } catch (const MachineError& error) {
    GTEST_SKIP() << error.what();
  }
}

TEST(RoundTrip, AJpegIsCloseAndACutOneIsNotFilledWithGrey) {
  Array image(DType::UInt8, {64, 48, 3});
  for (std::int64_t i = 0; i < image.size(); ++i)
    image.data<std::uint8_t>()[i] = i / 144 + i % 144 / 3 + 40 * (i % 3);
  const std::string file = jpegFile(image);
  const auto read = samplesOf(readImage(file));
  ASSERT_EQ(std::ssize(read), image.size());
  for (std::size_t i = 0; i < read.size(); ++i) ASSERT_NEAR(read[i], image.data<std::uint8_t>()[i], 4);
  EXPECT_TRUE(mentions(inputErrorOf([&] { readImage(file.substr(0, file.size() - 200)); }), "cut short"));
}

TEST(Damage, AnyChangedFileIsReadOrRefused) {
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const std::string valid = validCase(seed);
    ASSERT_TRUE(feedReaders(valid)) << valid.substr(0, valid.find('\n'));
    Random random(seed);
    for (int attempt = 0; attempt < 50; ++attempt) {
      std::string changed = valid;
      for (auto changes = random.integer(1, 4); changes > 0; --changes) {
        const auto at =
            random.integer(static_cast<std::int64_t>(valid.find('\n')) + 1, std::ssize(changed) - 1);
        changed.replace(at, random.integer(0, 2), random.integer(1, 3),
                        static_cast<char>(random.integer(0, 1) == 0 ? '9' : random.integer(0, 255)));
      }
      refused += feedReaders(changed) ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 5000);
}

}  // namespace
}  // namespace ks::test
