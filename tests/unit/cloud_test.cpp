#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/random.h"
#include "profiling/io/clouds/readers.h"
#include "profiling/io/input.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

using Points = std::vector<Vector3>;
using namespace std::string_literals;

Points twoPoints() { return {{1.5, 2, 3}, {-4, 5.25, 6}}; }
Input inputOf(const std::string& name, const std::string& bytes, std::optional<int> columns = {}) {
  Source source(bytes, name);
  Cloud cloud;
  readCloud(source, {.columns = columns}, cloud);
  return cloudInput(name, cloud);
}
Points read(const std::string& name, const std::string& bytes) {
  const Input input = inputOf(name, bytes);
  Points points(input.arrays.at("points").dim(0), factsOf(input)["origin"].get<Vector3>());
  for (std::size_t i = 0; i < 3 * points.size(); ++i)
    points[i / 3][i % 3] += input.arrays.at("points").data<float>()[i];
  return points;
}
std::string errorOf(const std::string& name, const std::string& bytes) {
  return inputErrorOf([&] { read(name, bytes); });
}

template <class T>
std::string bigEndian(std::vector<T> values) {
  std::ranges::reverse(values);
  std::string bytes = bytesOf(values);
  std::ranges::reverse(bytes);
  return bytes;
}

std::string plyHeader(const std::string& format, const std::string& count) {
  return fmt::format(
      "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float "
      "z\nend_header\n",
      format, count);
}

std::string pcdHeader(const std::string& data, const std::string& count = "2") {
  return fmt::format(
      "# .PCD\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nPOINTS {}\nDATA {}\n", count,
      data);
}

TEST(Ply, ReadsEveryEncoding) {
  const std::vector<float> values{1.5, 2, 3, -4, 5.25, 6};
  EXPECT_EQ(read("a.ply", plyHeader("ascii", "2") + "1.5 2 3\n-4 5.25 6\n"), twoPoints());
  EXPECT_EQ(read("a.ply", plyHeader("binary_little_endian", "2") + bytesOf(values)), twoPoints());
  EXPECT_EQ(read("named_wrongly.bin", plyHeader("binary_big_endian", "2") + bigEndian(values)), twoPoints());
}

TEST(Ply, FindsCoordinatesAmongListsAndOtherElements) {
  const std::string header =
      "ply\r\nformat binary_little_endian 1.0\r\nelement face 1\r\nproperty list uchar short v\r\nelement "
      "vertex 1\r\n"
      "property short z\r\nproperty list uchar uchar tags\r\nproperty double x\r\nproperty uchar "
      "y\r\nend_header\r\n";
  const std::string body =
      "\2\1\0\2\0"s + bytesOf<std::int16_t>({-7}) + "\1\11" + bytesOf<double>({54000.125}) + "\310";
  EXPECT_EQ(read("a.ply", header + body), (Points{{54000.125, 200, -7}}));
}

TEST(Ply, NamesWhatIsWrong) {
  EXPECT_TRUE(mentions(errorOf("a.ply", plyHeader("ascii", "2") + "1 2 3\n4 5"), "1 of its 2"));
  EXPECT_TRUE(
      mentions(errorOf("a.ply", plyHeader("binary_little_endian", "999999999999999") + "abcd"), "cut short"));
  EXPECT_TRUE(mentions(errorOf("a.ply", plyHeader("ascii", "2").substr(0, 45)), "cut short"));
  EXPECT_TRUE(mentions(errorOf("a.ply", plyHeader("ascii", "-1")), "not a count"));
  EXPECT_TRUE(mentions(errorOf("a.ply", plyHeader("ascii", "1") + "1 two 3"), "'two'"));
  EXPECT_TRUE(
      mentions(errorOf("a.ply", "ply\nformat ascii 1.0\nelement vertex 0\nproperty float x\nend_header\n"),
               "property y"));
}

TEST(Pcd, ReadsEveryEncoding) {
  EXPECT_EQ(read("a.pcd", pcdHeader("ascii") + "1.5 2 3\n-4 5.25 6\n"), twoPoints());
  EXPECT_EQ(read("a.pcd", pcdHeader("binary") + bytesOf<float>({1.5, 2, 3, -4, 5.25, 6}) + "padding"),
            twoPoints());
  // Field by field: a literal run of x and y, then a copy of the 8 bytes that lie 16 back, so z equals x.
  const std::string packed = "\17" + bytesOf<float>({1.5, -4, 2, 5.25}) + "\300\17";
  EXPECT_EQ(read("a.pcd", pcdHeader("binary_compressed") + bytesOf<std::uint32_t>({19, 24}) + packed),
            (Points{{1.5, 2, 1.5}, {-4, 5.25, -4}}));
}

TEST(Pcd, SkipsFieldsWithSeveralValues) {
  EXPECT_EQ(read("a.pcd",
                 "FIELDS n x y z\nSIZE 1 4 4 4\nTYPE U F F F\nCOUNT 2 1 1 1\nWIDTH 1\nHEIGHT 2\nDATA "
                 "ascii\n9 9 1.5 2 3\n9 9 -4 5.25 6"),
            twoPoints());
}

TEST(Pcd, NamesWhatIsWrong) {
  EXPECT_TRUE(mentions(errorOf("a.pcd", pcdHeader("ascii") + "1 2 3\n4 5"), "1 of its 2"));
  EXPECT_TRUE(mentions(errorOf("a.pcd", pcdHeader("binary", "9000000000000000000") + "abcd"), "cut short"));
  EXPECT_TRUE(mentions(errorOf("a.pcd", pcdHeader("binary_compressed") + bytesOf<std::uint32_t>({19, 24})),
                       "cut short"));
  EXPECT_TRUE(
      mentions(errorOf("a.pcd", pcdHeader("binary_compressed") + bytesOf<std::uint32_t>({2, 24}) + "\300\17"),
               "damaged"));
}

TEST(TextCloud, ReadsItAsPeopleSaveIt) {
  for (const char* text :
       {"1.5 2 3\n-4 5.25 6", "1.5,2,3\r\n-4,5.25,6\r\n", "1.5, 2, 3\n-4, 5.25, 6\n", "1,5;2;3\n-4;5,25;6\n",
        "1,5\t2\t3\r-4\t5,25\t6\r", "\xEF\xBB\xBF+1.5 2e0 3 9\n\n# note\n-4 5.25 6 9\n",
        "Survey of the yard\n\"Z\",\"id\",\"X\",\"Y\"\n3,a,1.5,2\n,,,\n6,b,-4,5.25\n",
        "//X Y Z\n2\n1.5 2 3\n-4 5.25 6\n", "1\n1.5 2 3\n1\n-4 5.25 6\n"}) {
    EXPECT_EQ(read("a.xyz", text), twoPoints()) << text;
  }
  EXPECT_EQ(read("a.xyz",
                 "\xFF\xFE"
                 "1\0 \0"
                 "2\0 \0"
                 "3\0"s),
            (Points{{1, 2, 3}}));
}

TEST(TextCloud, NamesWhatIsWrong) {
  EXPECT_TRUE(mentions(errorOf("a.xyz", "1 2 3\n4 5"), "cut short"));
  EXPECT_TRUE(mentions(errorOf("a.xyz", "1 2 3\n4 x 6\n7 8 9\n"), "line 2: 'x'"));
  EXPECT_TRUE(mentions(errorOf("a.csv", "x;y;z\n1.234,5;2;3\n4;5;6\n"), "line 2: '1.234,5'"));
  EXPECT_TRUE(mentions(errorOf("a.pts", "3\n1 2 3\n"), "1 of the 3"));
  EXPECT_TRUE(mentions(errorOf("a.xyz", "hello\n"), "three numbers"));
}

std::string rowsOf(int columns, int rows) {
  Random random(1);
  std::vector<float> values;
  for (int row = 0; row < rows; ++row) {
    const float angle = 0.01F * static_cast<float>(row);
    values.insert(values.end(), {20 * std::cos(angle), 20 * std::sin(angle), random.uniform(-2, -1)});
    for (int column = 3; column < columns; ++column) values.push_back(random.uniform());
  }
  return bytesOf(values);
}

TEST(RawCloud, ContentTellsTheRowLengthWhereSizeCannot) {
  for (const int columns : {3, 4, 5, 6, 7})
    EXPECT_EQ(read("a.bin", rowsOf(columns, 840)).size(), 840U) << columns;
  EXPECT_EQ(read("a.pcd.bin", rowsOf(5, 4)).size(), 4U);
  EXPECT_EQ(factsOf(inputOf("a.bin", rowsOf(4, 840), 8))["points"], 420);
}

TEST(RawCloud, ACutFileIsNotReadWithAnotherRowLength) {
  EXPECT_TRUE(mentions(errorOf("a.bin", rowsOf(4, 840).substr(0, 60L * 101)), "cut short"));
}

TEST(CloudInput, DropsAndCountsPointsThatAreNotFinite) {
  const Input input = inputOf("a.xyz", "1.5 2 3\nnan 0 0\n0 inf 0\n-4 5.25 6\n");
  EXPECT_EQ(input.arrays.at("rows"), Array::of<std::int32_t>({2}, {0, 3}));
  EXPECT_EQ(factsOf(input)["points"], 4);
  EXPECT_EQ(factsOf(input)["finite_points"], 2);
  EXPECT_EQ(factsOf(input)["mean"].get<Vector3>(), (Vector3{-1.25, 3.625, 4.5}));
  EXPECT_EQ(input.arrays.at("points"), Array::of<float>({2, 3}, {1.5, 2, 3, -4, 5.25, 6}));
}

Points patchAt(Vector3 corner) {
  Random random(1);
  Points points(1000);
  for (auto& point : points) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      point[axis] = corner[axis] + 0.001 * static_cast<double>(random.integer(0, 30000));
  }
  return points;
}

Input inputOf(const Points& points) {
  Cloud cloud;
  for (const auto& [x, y, z] : points) cloud.add({x, y, z});
  return cloudInput("a", cloud);
}

TEST(Origin, KeepsTheMillimetresOfUtmCoordinates) {
  Points points = patchAt({665171, 5648340, 233});
  points.push_back({0, 0, 0});
  const Input input = inputOf(points);
  const auto origin = factsOf(input)["origin"].get<Vector3>();
  EXPECT_EQ(origin[2], 0);
  for (std::size_t i = 0; i < 3000; ++i)
    ASSERT_NEAR(input.arrays.at("points").data<float>()[i] + origin[i % 3], points[i / 3][i % 3], 2e-5);
  EXPECT_TRUE(mentions(describeInput(input.facts).back(), "origin"));
}

TEST(Origin, IsZeroWhereFloat32LosesNothing) {
  EXPECT_EQ(factsOf(inputOf(patchAt({100, -50, 2})))["origin"].get<Vector3>(), Vector3{});
  Points floats = patchAt({665171, 5648340, 233});
  for (auto& point : floats)
    std::ranges::transform(point, point.begin(), [](double value) { return std::round(value); });
  EXPECT_EQ(factsOf(inputOf(floats))["origin"].get<Vector3>(), Vector3{});
}

TEST(Sample, TheSweepIsAStreet) {
  const Input input = sampleInput(kCloud);
  const auto values = input.arrays.at("points").values<float>();
  int road = 0;
  int houses = 0;
  for (std::size_t i = 0; i < values.size(); i += 3) {
    if (std::abs(values[i + 1]) < 5 && std::abs(values[i + 2] + 1.9) < 0.05) ++road;
    if (std::abs(values[i + 1]) > 8.9 && values[i + 2] > 0) ++houses;
  }
  EXPECT_GT(road, 20000);
  EXPECT_GT(houses, 20000);
  EXPECT_EQ(input.arrays, sampleInput(kCloud).arrays);
}

}  // namespace
}  // namespace ks::test
