// Files that stray from their formats, or could be read in two ways; and batches.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiling/io/input.h"
#include "profiling/io/scalar.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

class Strays : public testing::Test {
 protected:
  Input load(const std::string& name, const std::string& bytes) const {
    return loadInput(scratch.write(name, bytes), {});
  }
  std::string notesOf(const std::string& name, const std::string& bytes) const {
    return dump(factsOf(load(name, bytes))["notes"]);
  }
  std::string errorOf(const std::string& name, const std::string& bytes) const {
    return inputErrorOf([&] { load(name, bytes); });
  }
  std::string encoded(const std::string& name) const {
    return std::ranges::find(files, name, &Encoded::name)->bytes;
  }

  Scratch scratch;
  Random random{1};
  std::vector<Painted> points = paintedPoints(random, 30);
  std::vector<Encoded> files = encodeCloud(points);
};

Array onePoint() { return Array::of<float>({1, 3}, {1.5, -2, 3000}); }

TEST_F(Strays, NumbersInTheSpellingsOfOtherTools) {
  EXPECT_EQ(load("a.xyz",
                 "1,5 \xE2\x88\x92"
                 "2 3.0D+03\n1.#QNAN 0 0\n-nan(ind) 0 0\n1e999 0 0\n")
                .arrays.at("points"),
            onePoint());
  EXPECT_EQ(load("a.csv", ",x_normal,pos_x,pos_y,pos_z\n0,9,1.5,-2,3000\n1,9,NA,,0\n").arrays.at("points"),
            onePoint());
  EXPECT_EQ(load("a.obj", "v 1,5 -2 3000 # note\n").arrays.at("points"), onePoint());
  EXPECT_EQ(load("a.off", "4OFF\n1 0 0\n3 -4 6000 2\n").arrays.at("points"), onePoint());
}

TEST_F(Strays, TextThatCouldBeReadInTwoWaysIsRefusedOrNoted) {
  EXPECT_TRUE(mentions(errorOf("a.csv", "x,y,z\n1,5,2,25,3,75\n"), "Commas cannot both"));
  EXPECT_TRUE(mentions(errorOf("a.csv", "1,2,3\n1,5,2,3\n4,5,6\n"), "line 2 has 4 values, not 3"));
  EXPECT_TRUE(mentions(errorOf("a.xyz", "1 2.0.0 3\n4 5 6\n"), "neither a title nor a point"));
  EXPECT_TRUE(mentions(notesOf("a.txt", "1 7 8 9\n2 7 8 9\n"), "the first three are taken"));
  EXPECT_TRUE(mentions(notesOf("a.csv", "lat,lon,alt\n50,8,0\n"), "degrees"));
  EXPECT_TRUE(mentions(notesOf("a.xyz", "8.001 50.001 100\n8.002 50.003 130\n"), "degrees"));
  EXPECT_EQ(notesOf("a.xyz", "8 50 100\n9 53 101\n"), "[]");
}

TEST_F(Strays, PlyRowsAreNeverShiftedIntoEachOther) {
  const std::string header =
      "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float "
      "z\nend_header\n";
  EXPECT_EQ(factsOf(load("a.ply", header + "1 2 3 255\n4 5 6 255\n"))["min"].get<Vector3>(),
            (Vector3{1, 2, 3}));
  EXPECT_TRUE(
      mentions(notesOf("a.ply", header + "1 2 3 255\n4 5 6 255\n"), "more values than the header says"));
  EXPECT_EQ(factsOf(load("a.ply", header + "1 2\n3\n4 5\n6\n"))["max"].get<Vector3>(), (Vector3{4, 5, 6}));
  EXPECT_TRUE(mentions(errorOf("a.ply", header + "1 2\n4 5 6\n7 8 9\n"), "line 8 has fewer values"));
  EXPECT_TRUE(mentions(notesOf("a.ply", header + "1 2 3\n4 5 6\n7 8 9\n"), "more than its header promises"));
}

TEST_F(Strays, ALasHeaderIsTrustedLessThanItsPoints) {
  EXPECT_TRUE(mentions(notesOf("a.las", encoded("old.las")), "outside the bounds"));
  const std::string uncounted = encoded("old.las").replace(107, 4, bytesOf<std::uint32_t>({0}));
  EXPECT_EQ(factsOf(load("a.las", uncounted))["points"], points.size());
  EXPECT_TRUE(
      mentions(errorOf("a.las", encoded("old.las").replace(131, 8, bytesOf<double>({0}))), "the scale 0"));
  EXPECT_TRUE(mentions(errorOf("a.las", encoded("new.las").replace(247, 8, bytesOf<std::int64_t>({-1}))),
                       "cut short"));
}

TEST_F(Strays, RawFilesOfDoublesOrOfSomethingElse) {
  std::vector<double> values(3000);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = 100.1 * static_cast<double>(i % 3) + std::sin(static_cast<double>(i) / 50);
  EXPECT_EQ(factsOf(load("a.bin", bytesOf(values)))["format"], "raw float64, 3 columns");
  std::string noise(4800, '\0');
  std::ranges::generate(noise, [&] { return static_cast<char>(random.integer(0, 255)); });
  EXPECT_TRUE(mentions(errorOf("a.bin", noise), "does not look like"));
}

TEST_F(Strays, ArraysThatAreNoCloudOrAreDamaged) {
  EXPECT_TRUE(
      mentions(errorOf("a.npy", npyFile("'<f4'", "(5, 2)", std::string(40, '\0'))), "[5, 2] is not a cloud"));
  EXPECT_TRUE(mentions(errorOf("a.npy", npyFile("'|O'", "(5, 3)", "pickle")), "never loaded"));
  EXPECT_TRUE(mentions(errorOf("a.npy", npyFile("'<f4'", "(4000000000000, 3)", "abcd")), "cut short"));
  EXPECT_TRUE(
      mentions(notesOf("a.npy", npyFile("'<f4'", "(3, 3)", std::string(36, '\0'))), "taken for 3 points"));
  std::string flipped = encoded("stored.npz");
  flipped[flipped.find("xyz.npy") + 100] ^= 1;
  EXPECT_TRUE(mentions(errorOf("a.npz", flipped), "checksum"));
  const Array cloud(DType::Float32, {5, 3});
  EXPECT_EQ(load("a.npz", npzFile({{"before", cloud}, {"after", cloud}})).kind, kTensors);
}

TEST(Scalars, ShortAndLongFloats) {
  const auto half = [](char kind, std::uint16_t bits) {
    return Scalar{kind, 2}.read(bytesOf<std::uint16_t>({bits}).data());
  };
  EXPECT_EQ(half('F', 0xC500), -5);
  EXPECT_EQ(half('F', 0x0001), std::ldexp(1, -24));
  EXPECT_TRUE(std::isinf(half('F', 0x7C00)));
  EXPECT_EQ(half('B', 0xC0A0), -5);
  EXPECT_EQ((Scalar{'F', 16}.read(bytesOf<std::uint64_t>({0xA000'0000'0000'0000, 0xC001}).data())), -5);
}

TEST_F(Strays, AFolderIsABatchInNaturalOrderWithOneOriginAndAMapToRows) {
  scratch.write("scan10.xyz", "5400000.125 0 0\n");
  scratch.write("scan2.xyz", "5400001.375 0 0\nnan 0 0\n5400002.625 0 0\n");
  scratch.write("scan3.xyz", "nan 0 0\n");
  scratch.write("notes.txt", "hello");
  const Input input = loadInput(scratch.path(""), {});
  const double origin = factsOf(input)["origin"][0];
  EXPECT_EQ(input.arrays.at("points").data<float>()[6] + origin, 5400000.125);
  EXPECT_EQ(input.arrays.at("lengths"), Array::of<std::int64_t>({2}, {2, 1}));
  EXPECT_EQ(input.arrays.at("rows"), Array::of<std::int32_t>({3}, {0, 2, 0}));
  EXPECT_EQ(factsOf(input)["files"].size(), 3U);
  EXPECT_TRUE(mentions(dump(factsOf(input)["notes"]), "scan3.xyz has no points"));
}

TEST_F(Strays, ReadingReportsItsProgressAndCanBeCalledOff) {
  std::string text;
  while (text.size() < 20'000'000) text += "1.25 2.5 3.75\n";
  const auto path = scratch.write("large.xyz", text);
  std::vector<double> shares;
  loadInput(path, {}, [&](double share) { shares.push_back(share); });
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_GT(shares.back(), 0.8);
  EXPECT_THROW(loadInput(path, {},
                         [](double share) {
                           if (share > 0.3) throw std::logic_error("enough");
                         }),
               std::logic_error);
}

}  // namespace
}  // namespace ks::test
