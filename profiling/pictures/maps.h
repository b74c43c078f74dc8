// What a picture of the kind "maps" shows, as plain values read from a run folder.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "profiling/model/run_folder.h"
#include "profiling/pictures/colour_map.h"

namespace ks {

/// One quantity, at one level. Positions are in the pixels of the image that it lies on, or else in its own
/// cells.
struct StoredMap {
  struct Cell {
    std::int64_t x, y;  ///< among the stored ones
  };

  std::size_t kind = 0;  ///< its place among the spec's maps
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t pixels = 0;  ///< the side of a cell on the image; 0 if it does not lie on one
  std::int64_t stride = 1;  ///< one cell is stored for each square of this side
  Array reference, kernel;  ///< [layers,h,w] float32
  Array errors;             ///< likewise: the kernel's worst in each square, as a share of its tolerance

  /// Of a stored cell.
  std::int64_t side() const { return std::max<std::int64_t>(pixels, 1) * stride; }
  Cell cellAt(double x, double y) const;
  double centreOf(std::int64_t index) const {
    return (static_cast<double>(index) + 0.5) * static_cast<double>(side()) - 0.5;
  }
};

struct MapSet {
  /// The kernel's element that is furthest from float64, for its tolerance.
  struct Worst {
    std::size_t map;
    std::int64_t layer;
    StoredMap::Cell cell;
    double share, exact, actual;
  };

  /// Of a map seen from above, whose camera is at the middle of its lower edge.
  struct Ground {
    double cellMetres;
    bool calibrated;
  };

  /// Throws InputError if an array is missing or does not have the shape that it should.
  static MapSet load(const Run& run, const Case& reference, const Case& kernel);

  /// The places in `maps` of a kind's levels.
  std::vector<std::size_t> levelsOf(std::size_t kind) const;
  /// A pixel's scores, by disparity: the reference's, or the kernel's.
  std::vector<double> curveAt(double x, double y, bool ofKernel) const;
  /// NaN where it is unknown.
  float truthAt(double x, double y) const;
  bool hasCurves() const { return static_cast<bool>(curves_[0].steps); }

  std::vector<MapSpec> kinds;
  std::vector<StoredMap> maps;
  std::optional<Worst> worst;
  std::optional<Ground> ground;
  Array image;  ///< [h,w,3] uint8; may be absent
  std::int64_t imageHeight = 0;
  std::int64_t imageWidth = 0;
  std::int64_t imageStride = 1;
  /// [bins,3] float32, of the reference and the kernel: an input, and the largest error and tolerance near
  /// it. May be absent.
  std::array<Array, 2> errorsByInput;

 private:
  struct Curves {
    Array steps;  ///< [h,w,D] uint8
    double low = 0;
    double high = 0;
    double stride = 1;

    std::int64_t indexAt(double x, double y) const;
  };

  void loadCharts(const Run& run, const Case& row, std::size_t side);

  std::array<Curves, 2> curves_;
  Array truth_;
};

/// A few cells can be far larger than the rest, and are left to saturate.
ColourMap coloursFor(const MapSpec& kind, const Array& values);
/// Of [layers,h,w]: [h,w].
Array layerOf(const Array& map, std::int64_t layer);
/// Absolute; infinite where only one is NaN, and zero where both are.
Array differenceOf(const Array& a, const Array& b);

}  // namespace ks
