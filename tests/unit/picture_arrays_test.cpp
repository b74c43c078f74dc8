// The stored form of pictures' arrays is part of the run folder's format.
#include "kernels/core/error.h"
#include "kernels/core/pictures/attention_arrays.h"
#include "kernels/core/pictures/map_arrays.h"
#include "kernels/core/pictures/neighbour_arrays.h"
#include "kernels/core/pictures/pick_arrays.h"
#include "profiling/pictures/kinds.h"
#include "profiling/pictures/stored.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

template <class Picture>
Picture decoded(const Arrays& arrays) {
  ArrayPaths paths;
  for (const auto& [name, array] : arrays) paths[name] = name;
  return Picture::decode({paths, [&](const std::string& path) { return arrays.at(path); }});
}

Array integers(Shape shape, const std::vector<std::int64_t>& values) {
  return Array::of(std::move(shape), values);
}

Arrays oneMap() {
  return {{"layout", integers({1, 5}, {1, 4, 6, 0, 2})},
          {"map_0", Array(DType::Float32, {3, 2, 3})},
          {"errors_0", Array(DType::Float16, {3, 2, 3})}};
}

TEST(PictureArrays, ThoseOfFormat1AreEncodedAsTheyWereStored) {
  const ks::Run run = ks::Run::load(sourceFile("tests/formats/1"));
  ASSERT_FALSE(run.cases.empty());
  RunArrays arrays(run);
  for (const Case& row : run.cases) {
    const ArrayReader reader = arrays.pictureOf(row);
    const std::string_view view = pictureKindOf(run, row).specView;
    Arrays encoded;
    if (view == MapArrays::kSpecView) encoded = MapArrays::decode(reader).encode();
    if (view == NeighbourArrays::kSpecView) encoded = NeighbourArrays::decode(reader).encode();
    if (view == PickArrays::kSpecView) {
      encoded = PickArrays::decode(reader).encode();
      encoded.merge(SampledPoints::decode(reader).encode());
    }
    EXPECT_EQ(encoded.size(), row.view.size()) << row.op;
    for (const auto& [name, path] : row.view) EXPECT_TRUE(encoded[name] == run.array(path)) << path;
  }
}

TEST(PictureArrays, AMapsNumbersKeepTheirPlaces) {
  Arrays stored = oneMap();
  stored["worst"] = Array::of<double>({7}, {0, 2, 3, 5, 1.5, 10, 11});
  stored["ground"] = Array::of<double>({2}, {0.25, 1});
  stored["errors_by_input"] = Array::of<float>({2, 3}, {-1, 2, 3, 4, 5, 6});
  const auto data = decoded<MapArrays>(stored);
  const MapArrays::Map& map = data.maps.at(0);
  EXPECT_EQ(std::tuple(map.specIndex, map.height, map.width, map.cellPixels, map.stride),
            std::tuple(1U, 4, 6, 0, 2));
  const auto worst = data.worst.value_or(MapArrays::WorstError());
  EXPECT_EQ(std::tuple(worst.layer, worst.y, worst.x), std::tuple(2, 3, 5));
  EXPECT_EQ(std::tuple(worst.errorOverTolerance, worst.expected, worst.actual), std::tuple(1.5, 10, 11));
  const auto bin = data.annotations.errorsByInput.at(1);
  EXPECT_EQ(std::tuple(bin.input, bin.maxError, bin.maxTolerance), std::tuple(4, 5, 6));
  const auto plane = data.annotations.groundPlane.value_or(MapAnnotations::GroundPlane());
  EXPECT_EQ(std::tuple(plane.cellMetres, plane.calibrated), std::tuple(0.25, true));
  EXPECT_TRUE(data.encode() == stored);
}

TEST(PictureArrays, DamagedNumbersNeverIndexOutsideAMap) {
  Arrays stored = oneMap();
  stored["worst"] = Array::of<double>({7}, {9, NAN, -4, 1e30, 1, 1, 1});
  const auto worst = decoded<MapArrays>(stored).worst.value_or(MapArrays::WorstError());
  EXPECT_EQ(std::tuple(worst.map, worst.layer, worst.y, worst.x), std::tuple(0U, 0, 0, 5));
  // A stride of zero, a negative index, cells on an image that is absent, and another size than the map's.
  for (const Shape& layout : {Shape{1, 4, 6, 0, 0}, {-1, 4, 6, 0, 2}, {1, 4, 6, 1, 2}, {1, 8, 6, 0, 2}}) {
    stored["layout"] = integers({1, 5}, layout);
    EXPECT_THROW(decoded<MapArrays>(stored), InputError) << toString(layout);
  }
}

TEST(PictureArrays, StereoAttentionIsThinnedAsItsLeftImageIs) {
  const Arrays stored{{"frame", integers({3}, {2, 3, 2})},
                      {"left", Array(DType::UInt8, {1, 2, 3})},
                      {"right", Array(DType::UInt8, {1, 2, 3})},
                      {"truth", Array(DType::Float32, {1, 2})},
                      {"matches", Array(DType::UInt16, {1, 2, 4})},
                      {"weights", Array(DType::UInt8, {1, 2, 4})},
                      {"received", Array::of<std::uint16_t>({1, 2}, {32, 192})}};
  const auto data = decoded<StereoAttentionArrays>(stored);
  EXPECT_EQ(std::tuple(data.left.height, data.left.width, data.left.stride), std::tuple(2, 3, 2));
  EXPECT_TRUE(data.receivedWeights == Array::of<float>({1, 2}, {0.5, 3}));
  EXPECT_TRUE(data.encode() == stored);
}

TEST(PictureArrays, CapturedAttentionsLevelsMustFitItsValue) {
  Arrays stored{
      {"levels", integers({2, 2}, {2, 3, 1, 2})},           {"query_stride", integers({1}, {2})},
      {"value_norms", Array(DType::Float32, {8, 2})},       {"received", Array(DType::Float32, {8, 2})},
      {"output_norms", Array(DType::Float32, {5, 2})},      {"weights", Array(DType::Float32, {3, 2, 2, 4})},
      {"locations", Array(DType::Float32, {3, 2, 2, 4, 2})}};
  const auto data = decoded<CapturedAttentionArrays>(stored);
  const auto level = data.levels.at(1);
  EXPECT_EQ(std::tuple(level.start, level.height, level.width), std::tuple(6, 1, 2));
  EXPECT_TRUE(data.encode() == stored);
  stored["levels"] = integers({2, 2}, {2, 3, 1, 3});
  EXPECT_THROW(decoded<CapturedAttentionArrays>(stored), InputError);
}

TEST(PictureKinds, OneThatThisVersionLacksCostsOnlyThePicture) {
  ks::Run run = ks::Run::load(sourceFile("tests/formats/1"));
  const auto inThreeDimensions = [&] {
    return std::ranges::any_of(run.cases, [&](const Case& row) { return has3dPicture(run, row); });
  };
  EXPECT_TRUE(inThreeDimensions());
  for (OpSpec& spec : run.manifest.specs) spec.view = "voxels";
  EXPECT_FALSE(inThreeDimensions());
  EXPECT_THROW(pictureKindOf(run, run.cases.at(0)), InputError);
}

}  // namespace
}  // namespace ks::test
