// What is stored for the picture of a dense op, whose outputs are reduced to 2D maps.
#pragma once

#include <optional>

#include "kernels/core/pictures/background.h"

namespace ks {

/// What the charts and labels beside the maps need. An op provides those that apply to it.
struct MapAnnotations {
  /// Each pixel's matching score at every disparity.
  struct MatchingCurves {
    Array scores;  ///< [h,w,D] uint8, where 0 stands for `low` and 255 for `high`
    double low = 0;
    double high = 0;
    std::int64_t stride = 1;  ///< every stride-th row and column of the image is stored
    Array groundTruth{};      ///< [h,w] float32 disparities; may be empty
  };

  /// The elements of an element-wise op whose input is near `input`. An empty bin has NaN for the other two.
  struct ErrorBin {
    float input, maxError, maxTolerance;
  };

  /// The scale of a bird's-eye view, whose camera is at the middle of its lower edge.
  struct GroundPlane {
    double cellMetres;
    bool calibrated;  ///< if not, the scale is a guess
  };

  std::optional<MatchingCurves> curves;
  std::vector<ErrorBin> errorsByInput;
  std::optional<GroundPlane> groundPlane;
};

struct MapArrays {
  static constexpr const char* kSpecView = "maps";

  /// One of the spec's maps, at one level. A map that has the `specIndex` of an earlier one is its next
  /// level.
  struct Map {
    std::size_t specIndex = 0;  ///< in OpSpec::maps
    std::int64_t height = 0;    ///< in cells, before thinning, as is `width`
    std::int64_t width = 0;
    std::int64_t cellPixels = 0;  ///< a cell's side on the image; 0 if the map does not lie on the image
    std::int64_t stride = 1;      ///< one cell is stored for each square of this side
    Array values;                 ///< [layers,h,w] float32: each cell's norm, or its only element
    /// [layers,h,w] float32, stored as float16: the largest error in each square, over the whole batch,
    /// divided by its tolerance.
    Array errors;
  };

  /// The element whose error against float64 is the largest relative to its tolerance.
  struct WorstError {
    std::size_t map = 0;  ///< in `maps`
    std::int64_t layer = 0;
    std::int64_t y = 0;  ///< in cells, before thinning, as is `x`
    std::int64_t x = 0;
    double errorOverTolerance = 0;
    double expected = 0;  ///< in float64
    double actual = 0;
  };

  std::vector<Map> maps;
  std::optional<WorstError> worst;  ///< none if every element is exact
  std::optional<BackgroundImage> image;
  MapAnnotations annotations;

  Arrays encode() const;
  static MapArrays decode(const ArrayReader& stored);
  /// If there are matching curves, the first map holds the disparity at which each pixel's curve peaks.
  static bool hasMatchingCurves(const ArrayPaths& paths);
};

}  // namespace ks
