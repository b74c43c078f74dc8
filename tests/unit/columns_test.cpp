// Which columns, arrays and files make a cloud; and the question, where nothing says.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "kernels/core/half.h"
#include "profiling/supervisor/open_target.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

using Names = std::vector<std::string>;
constexpr int kRows = 60;

class Columns : public testing::Test {
 protected:
  Columns() {
    Random random(1);
    for (float& value : xyz) value = static_cast<float>(random.integer(-800, 800)) / 16;
  }

  Array points() const { return Array::of({kRows, 3}, xyz); }
  /// A line for each point. The pattern has x, y and z as {0} to {2}, the row as {3}, and a third of it as
  /// {4}.
  std::string lines(const std::string& pattern) const {
    std::string text;
    for (int row = 0; row < kRows; ++row)
      text += fmt::format(fmt::runtime(pattern), xyz[3 * row], xyz[3 * row + 1], xyz[3 * row + 2], row,
                          row / 20) +
              "\n";
    return text;
  }
  std::string write(const std::string& name, const std::string& bytes) const {
    fs::create_directories(fs::path(scratch.path(name)).parent_path());
    return scratch.write(name, bytes);
  }
  Input load(const std::string& name, const std::string& bytes) const {
    return loadInput(write(name, bytes), {});
  }
  static std::string npyOf(const Array& array) {
    return npyFile(fmt::format("'{}'", info(array.dtype()).descr),
                   fmt::format("({},)", fmt::join(array.shape(), ",")),
                   {reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()});
  }
  /// What each choice of the question gives. Empty if the file opens without one.
  static std::vector<Input> choicesOn(const std::string& path) {
    std::vector<Input> inputs;
    const OpenTarget item{path, false, {}};
    try {
      item.load();
    } catch (const AmbiguousInput& question) {
      for (const auto& choice : question.choices) inputs.push_back(item.settled(choice).load());
    }
    return inputs;
  }

  Scratch scratch;
  std::vector<float> xyz = std::vector<float>(3L * kRows);
};

TEST_F(Columns, HeadersAndRowLabelsOfDataFramesAndSensors) {
  for (const auto& [header, pattern] : std::vector<std::pair<std::string, std::string>>{
           {"0,1,2", "{0},{1},{2}"},
           {"0,1,2,", "{0},{1},{2},"},
           {",0,1,2", "{3},{0},{1},{2}"},
           {" 0 1 2", "{3} {0} {1} {2}"},
           {"", "{3};{0};{1};{2}"},
           {"X\tY\tZ", "{3}\t{0}\t{1}\t{2}"},
           {R"("","V1","V2","V3")", R"("{3}",{0},{1},{2})"},
           {R"("intensity","Points_m_XYZ:0","Points_m_XYZ:1","Points_m_XYZ:2")", "{3},{0},{1},{2}"},
           {"# TIMESTAMP (ns), X1 (m), Y1 (m), Z1 (m), X2 (m), Y2 (m), Z2 (m)", "{3},{0},{1},{2},0,0,0"},
           {"vx,vy,vz,Point_X,Point_Y,Point_Z", "0.5,0.5,0.5,{0},{1},{2}"},
           {"# exported by my tool", "{0} {1} {2} 0.5"},
           {"#   POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[]", "{3} {0} {1} {2} 9 9 9 0.5 {4} 1"}}) {
    EXPECT_EQ(load("a.txt", header + "\n" + lines(pattern)).arrays.at("points"), points()) << header;
  }
}

TEST_F(Columns, EachUnusedOneIsListed) {
  const Input input = load("a.csv", "ring,x,y,z,intensity,time\n" + lines("{4},{0},{1},{2},7,{3}"));
  EXPECT_EQ(factsOf(input)["unused"]["columns"].get<Names>(), (Names{"ring", "time"}));
  EXPECT_EQ(describeInput(input.facts).back(), "columns not used: ring, time");
  EXPECT_EQ(factsOf(load("a.xyz", lines("{0} {1} {2} 0 -1 0")))["unused"]["columns"].get<Names>(),
            (Names{"3", "4", "5"}));
}

TEST_F(Columns, ASpreadsheetsErrorIsAPointThatIsNotFinite) {
  for (const char* row : {"#DIV/0!,1,2\n", "1,#NAME?,2\n", "#N/A,#N/A,#N/A\n", "#WERT!,1,2\n"}) {
    const Json facts = factsOf(load("a.csv", row + lines("{0},{1},{2}") + row + "#1,2,3\n#####\n"));
    EXPECT_EQ(facts["points"], kRows + 2) << row;
    EXPECT_EQ(facts["finite_points"], kRows) << row;
  }
}

TEST_F(Columns, TextWithACoordinateOnEachLine) {
  const auto transposed = [&](std::size_t count) {
    std::string text;
    for (std::size_t i = 0; i < 3 * count; ++i)
      text += fmt::format("{}{}", xyz[3 * (i % count) + i / count], i % count + 1 == count ? '\n' : ' ');
    return write("a.txt", text);
  };
  EXPECT_EQ(loadInput(transposed(kRows), {}).arrays.at("points"), points());
  const auto choices = choicesOn(transposed(12));
  ASSERT_EQ(choices.size(), 2U);
  EXPECT_EQ(factsOf(choices[0])["points"], 12);
  EXPECT_EQ(factsOf(choices[1])["points"], 3);
}

TEST_F(Columns, WhatNothingSettlesIsAskedWithTheLikeliestChoiceFirst) {
  for (const std::string& text :
       {lines("0 {0} {1} {2}"), "intensity,a,b,c\n" + lines("{4},{0},{1},{2}"), lines("car {0} {1} {2}"),
        "ax,ay,az,hit_x,hit_y,hit_z,bx,by,bz\n" + lines("0,0,0,{0},{1},{2},1,1,1")}) {
    const auto choices = choicesOn(write("a.txt", text));
    ASSERT_FALSE(choices.empty()) << text.substr(0, 40);
    EXPECT_EQ(choices[0].arrays.at("points"), points());
  }
  EXPECT_TRUE(mentions(inputErrorOf([&] { load("a.csv", "0,1,2\n3,4,5\n"); }),
                       "--header=yes for a header; or --header=no"));
  EXPECT_EQ(factsOf(choicesOn(scratch.path("a.csv")).at(1))["points"], 2);
}

TEST_F(Columns, ARisingTimeIsNotTakenForX) {
  // In seconds; in steps, one for each firing; falling back a little within each step; and after a row
  // number.
  for (const char* pattern : {"0.{3:03} {0} {1} {2}", "12.{4}5 {0} {1} {2} 7", "{4}.00{0:.0f} {0} {1} {2}",
                              "{3} 1700000000.{3:03} {0} {1} {2}"}) {
    std::string text = lines(pattern);
    for (auto at = text.find("00-"); at != std::string::npos; at = text.find("00-")) text.erase(at + 2, 1);
    EXPECT_TRUE(mentions(inputErrorOf([&] { load("a.txt", text); }), "could be x, or a time")) << pattern;
    EXPECT_EQ(choicesOn(scratch.path("a.txt")).at(0).arrays.at("points"), points()) << pattern;
  }
  EXPECT_TRUE(choicesOn(write("sorted.txt", lines("0.{3:03} {1} {2} 200 100 50"))).empty());
}

TEST_F(Columns, APackedBatchIsDivided) {
  const auto lengths = Array::of<std::int64_t>({3}, {20, 20, 20});
  std::vector<std::int64_t> batch(kRows);
  for (int row = 0; row < kRows; ++row) batch[row] = row / 20;
  const Input text = load("a.txt", lines("{4} {0} {1} {2}"));
  EXPECT_EQ(text.arrays.at("points"), points());
  EXPECT_EQ(text.arrays.at("lengths"), lengths);
  for (const auto& [name, values] :
       std::map<std::string, std::vector<std::int64_t>>{{"offset", {20, 40, 60}},
                                                        {"offsets", {0, 20, 40}},
                                                        {"ptr", {0, 20, 40, 60}},
                                                        {"lengths", {20, 20, 20}},
                                                        {"batch", batch}}) {
    EXPECT_EQ(load("a.npz", npzFile({{"pos", points()}, {name, Array::of({std::ssize(values)}, values)}}))
                  .arrays.at("lengths"),
              lengths)
        << name;
  }
  const auto with = [&](const char* name, const Array& array) {
    return write("b.npz", npzFile({{"pos", points()}, {name, array}}));
  };
  EXPECT_EQ(factsOf(loadInput(with("time_offset", Array::of({kRows}, batch)), {}))["clouds"], 1);
  EXPECT_EQ(factsOf(choicesOn(with("offset", Array::of<std::int64_t>({2}, {5, 7}))).at(0))["clouds"], 1);
  std::swap(batch[0], batch[30]);
  EXPECT_TRUE(mentions(inputErrorOf([&] { loadInput(with("batch", Array::of({kRows}, batch)), {}); }),
                       "not together"));
}

TEST_F(Columns, ARawFilesTypeAndRowLengthFollowFromItsValuesInAnyOrder) {
  Random random(2);
  std::vector<float> plain;
  std::vector<float> withNormals;
  for (int row = 0; row < 1200; ++row) {
    const std::array point{random.uniform(-0.9F, 0.9F), random.uniform(-0.5F, 0.5F),
                           random.uniform(-0.3F, 0.3F)};
    plain.insert(plain.end(), point.begin(), point.end());
    withNormals.insert(withNormals.end(), point.begin(), point.end());
    for (const float value : point) withNormals.push_back(value / std::hypot(point[0], point[1], point[2]));
  }
  std::vector<Half> halves(plain.size());
  std::ranges::transform(plain, halves.begin(), [](float value) { return narrow<Half>(value); });
  EXPECT_EQ(factsOf(load("a.bin", bytesOf(plain)))["format"], "raw float32, 3 columns");
  EXPECT_EQ(factsOf(load("a.bin", bytesOf(withNormals)))["format"], "raw float32, 6 columns");
  EXPECT_EQ(factsOf(load("a.bin", bytesOf(halves)))["format"], "raw float16, 3 columns");
  EXPECT_EQ(factsOf(load("a.bin", bytesOf(std::vector<double>(plain.begin(), plain.end()))))["format"],
            "raw float64, 3 columns");
  for (float& value : plain) value = random.uniform();
  EXPECT_EQ(factsOf(choicesOn(write("a.bin", bytesOf(plain))).at(0))["points"], 1200);
}

TEST_F(Columns, ColmapsBinaryPoints) {
  std::string file = bytesOf<std::uint64_t>({kRows});
  for (std::size_t row = 0; row < kRows; ++row) {
    file += bytesOf<std::uint64_t>({row}) +
            bytesOf<double>({xyz[3 * row], xyz[3 * row + 1], xyz[3 * row + 2]}) + "rgb" +
            bytesOf<double>({0.5}) + bytesOf<std::uint64_t>({row % 3}) + std::string(8 * (row % 3), '\1');
  }
  write("model/sparse/0/cameras.bin", "cameras");
  write("model/sparse/0/points3D.bin", file);
  EXPECT_EQ(loadInput(scratch.path("model"), {}).arrays.at("points"), points());
  EXPECT_EQ(load("renamed.bin", file).arrays.at("colours").data<std::uint8_t>()[1], 'g');
  EXPECT_TRUE(mentions(inputErrorOf([&] { load("points3D.bin", file.substr(0, 700)); }), "11 of its 60"));
}

TEST_F(Columns, UnusedFieldsMayHaveAnyType) {
  const auto ply = [](const char* format, const char* type) {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex 1\nproperty float x\nproperty {} odd\nproperty float y\nproperty "
        "float z\nend_header\n",
        format, type);
  };
  const auto row = [](std::size_t oddBytes) {
    return bytesOf<float>({1}) + std::string(oddBytes, '\7') + bytesOf<float>({2, 3});
  };
  for (const std::string& file :
       {ply("binary_little_endian", "bool") + row(1), ply("binary_little_endian", "long") + row(8),
        ply("ascii", "string") + "1 word 2 3\n",
        "FIELDS x odd y z\nSIZE 4 3 4 4\nTYPE F F F F\nPOINTS 1\nDATA binary\n" + row(3)}) {
    const Input input = load("a.dat", file);
    EXPECT_EQ(input.arrays.at("points"), Array::of<float>({1, 3}, {1, 2, 3}));
    EXPECT_EQ(factsOf(input)["unused"]["columns"].get<Names>(), Names{"odd"});
  }
}

TEST_F(Columns, SafetensorsMayHaveWhiteSpaceInItsHeader) {
  const std::string header =
      R"( { "points": {"dtype": "F32", "shape": [60, 3], "data_offsets": [0, 720]} } )";
  EXPECT_EQ(load("a.safetensors", bytesOf<std::uint64_t>({header.size()}) + header + bytesOf(xyz))
                .arrays.at("points"),
            points());
}

TEST_F(Columns, OtherFormatsAreNamedWithAWayToConvertThem) {
  for (const auto& [name, bytes, said] : std::vector<std::array<std::string, 3>>{
           {"a.e57", "ASTM-E57", "E57"},
           {"a.ptx", "2\n2\n0 0 0\n", "PTX"},
           {"a.bin", "glTF\2", "glTF"},
           {"a.bag", "#ROSBAG V2.0", "ROS bag"},
           {"a.mcap", "\x89MCAP0", "MCAP"},
           {"a.splat", "0000", "splat"},
           {"a.hatchet", "[{}]", "data=\"trace\""},
           {"a.ply", "ply\nformat ascii 1.0\nelement vertex 0\nproperty uint packed_position\nend_header\n",
            "splat"}}) {
    const std::string message = inputErrorOf([&, name = name, bytes = bytes] { load(name, bytes); });
    EXPECT_TRUE(mentions(message, said));
    EXPECT_TRUE(mentions(message, "is not read; "));
  }
}

TEST_F(Columns, AScenesArraysAreOneCloud) {
  write("scene/coord.npy", npyOf(points()));
  write("scene/color.npy", npyOf(Array::of({kRows, 3}, std::vector<std::uint8_t>(xyz.size(), 9))));
  write("scene/normal.npy", npyOf(points()));
  write("scene/segment20.npy", npyOf(Array(DType::Int32, {kRows})));
  const Input input = loadInput(scratch.path("scene"), {});
  EXPECT_EQ(input.arrays.at("points"), points());
  EXPECT_EQ(input.arrays.at("colours").data<std::uint8_t>()[0], 9);
  EXPECT_EQ(factsOf(input)["unused"]["arrays"].get<Names>(), (Names{"normal", "segment20"}));
}

TEST_F(Columns, ASequencesSweepsAreFoundAndItsOtherFilesListed) {
  for (const char* name : {"00/velodyne/0.npy", "00/velodyne/1.npy", "00/velodyne/1_normals.npy"})
    write(name, npyOf(points()));
  write("00/poses.txt", lines("{0} {1} {2}"));
  const Input input = loadInput(scratch.path("00"), {});
  EXPECT_EQ(factsOf(input)["clouds"], 2);
  EXPECT_EQ(factsOf(input)["unused"]["files"].get<Names>(), (Names{"poses.txt", "velodyne/1_normals.npy"}));
  for (const char* name : {"00/image_2/0.pgm", "00/image_3/0.pgm"}) write(name, "P2 2 1 255 8 8\n");
  const auto choices = choicesOn(scratch.path("00"));
  ASSERT_EQ(choices.size(), 2U);
  EXPECT_EQ(choices[0].kind, kPair);
  EXPECT_EQ(factsOf(choices[1])["clouds"], 2);
}

TEST_F(Columns, CameraMatricesInAFolderAreNotClouds) {
  write("arrays/scan.npy", npyOf(points()));
  write("arrays/K.npy", npyOf(Array(DType::Float32, {3, 3})));
  write("arrays/c2w.npy", npyOf(Array(DType::Float64, {20, 4, 4})));
  write("arrays/rig.npz",
        npzFile({{"P", Array(DType::Float32, {3, 4})}, {"size", Array(DType::Int32, {2})}}));
  write("text/scan.txt", lines("{0} {1} {2}"));
  write("text/T.txt", "1 0 0 5\n0 1 0 6\n0 0 1 7\n0 0 0 1\n");
  write("text/cam.csv", "500,0,320\n0,500,240\n0,0,1\n");
  write("text/flat.txt", "1 0 0 5 0 1 0 6 0 0 1 7\n");
  for (const char* folder : {"arrays", "text"}) {
    const Input input = loadInput(scratch.path(folder), {});
    EXPECT_EQ(input.arrays.at("points"), points()) << folder;
    EXPECT_EQ(factsOf(input)["unused"]["files"].size(), 3U) << folder;
  }
  write("scene/pose/0.txt", "1 0 0 5\n0 1 0 6\n0 0 1 7\n0 0 0 1\n");
  write("scene/scans/0.npy", npyOf(points()));
  EXPECT_EQ(loadInput(scratch.path("scene"), {}).arrays.at("points"), points());
}

TEST_F(Columns, AnAreaOfS3disIsABatchOfItsRooms) {
  write("Area_1/Area_1_alignmentAngle.txt", "## Angles ##\nhallway_1 0\noffice_1 90\n");
  for (const char* room : {"hallway_1", "office_1"}) {
    write(fmt::format("Area_1/{0}/{0}.txt", room), lines("{0} {1} {2} 9 9 9"));
    write(fmt::format("Area_1/{}/Annotations/wall_1.txt", room), lines("{0} {1} {2} 9 9 9"));
  }
  const Input area = loadInput(scratch.path("Area_1"), {});
  EXPECT_EQ(area.arrays.at("lengths"), Array::of<std::int64_t>({2}, {kRows, kRows}));
  EXPECT_EQ(factsOf(area)["unused"]["files"].size(), 3U);
  EXPECT_EQ(loadInput(scratch.path("Area_1/office_1"), {}).arrays.at("points"), points());
}

TEST_F(Columns, AStringAmongArraysIsKeptForTheParameters) {
  const std::string utf32 = bytesOf<char32_t>({U's', U'i', U'l', U'u', 0});
  const Input input = load("a.npz", npzFile({{"points", npyOf(points())},
                                             {"activation", npyFile("'<U5'", "()", utf32)},
                                             {"padding", npyFile("'|S5'", "(1,)", "first")}},
                                            true));
  EXPECT_EQ(input.texts, (std::map<std::string, std::string>{{"activation", "silu"}, {"padding", "first"}}));
}

TEST(InputFlags, EachComesBackFromItsWords) {
  const std::vector<std::string> given{
      "--input",     "/a.txt",           "--xyz=a,b c,d",     "--batch-index=0", "--layout=channels-first",
      "--header=no", "--port=queries=q", "--port=radius=none"};
  EXPECT_EQ(targetsAt(InputLocation::fromArguments(given)).at(0).location(false).arguments(), given);
  InputOptions options;
  EXPECT_TRUE(mentions(inputErrorOf([&] { applyFlag(options, "--layout=first"); }),
                       "channels-first or channels-last"));
}

}  // namespace
}  // namespace ks::test
