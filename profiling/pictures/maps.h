// What a picture of the kind "maps" shows, as plain values read from a run folder.
#pragma once

#include <algorithm>
#include <optional>

#include "kernels/core/pictures/map_arrays.h"
#include "profiling/pictures/kinds.h"

namespace ks {

extern const PictureKind kMapsPicture;

/// One quantity at one level, as the reference and the kernel gave it. Positions are in the pixels of the
/// image that it lies on, or else in its own cells.
struct StoredMap {
  struct Cell {
    std::int64_t x, y;  ///< among the stored ones
  };

  std::size_t specIndex = 0;  ///< in MapSet::specs
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t cellPixels = 0;  ///< a cell's side on the image; 0 if the map does not lie on the image
  std::int64_t stride = 1;      ///< one cell is stored for each square of this side
  Array reference, kernel;      ///< [layers,h,w] float32
  Array errors;                 ///< likewise: the kernel's largest in each square, divided by its tolerance

  /// The side of a stored cell, in the units of positions.
  std::int64_t side() const { return std::max<std::int64_t>(cellPixels, 1) * stride; }
  Cell cellAt(double x, double y) const;
  double centreOf(std::int64_t index) const {
    return (static_cast<double>(index) + 0.5) * static_cast<double>(side()) - 0.5;
  }
};

struct MapSet {
  /// Throws InputError if an array is missing or does not have the shape that it should.
  static MapSet load(const Run& run, const Case& reference, const Case& kernel);

  /// The indices in `maps` of the levels of one of `specs`.
  std::vector<std::size_t> levelsOf(std::size_t specIndex) const;
  const MapAnnotations& annotations(bool ofKernel) const {
    return ofKernel ? kernelAnnotations : referenceAnnotations;
  }
  /// A pixel's matching score at each disparity; empty if the op has no matching curves.
  std::vector<double> curveAt(double x, double y, bool ofKernel) const;
  /// The pixel's ground-truth disparity; NaN where it is unknown.
  float groundTruthAt(double x, double y) const;

  std::vector<MapSpec> specs;
  std::vector<StoredMap> maps;
  std::optional<MapArrays::WorstError> worst;  ///< of the kernel
  BackgroundImage image;                       ///< its pixels are empty if the problem is not on a pair
  MapAnnotations referenceAnnotations, kernelAnnotations;
};

/// The range is set by percentiles, so that a few very large cells saturate instead of hiding the rest.
ColourMap coloursFor(const MapSpec& spec, const Array& values);
/// One layer [h,w] of a map [layers,h,w].
Array layerOf(const Array& map, std::int64_t layer);
/// The absolute difference; infinite where only one is NaN, and zero where both are.
Array differenceOf(const Array& a, const Array& b);

}  // namespace ks
