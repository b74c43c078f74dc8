#pragma once

#include <functional>

#include "kernels/core/op.h"
#include "kernels/core/pictures/map_arrays.h"

namespace ks {

/// Reduces a case's outputs to the 2D maps that MapArrays stores.
class Maps {
 public:
  struct Grid {
    std::int64_t layers, height, width;
    /// A cell's side in pixels of the left image; 0 if the grid does not lie on that image.
    std::int64_t cell = 0;
  };
  /// A nearly square grid, for cells that have no 2D position.
  static Grid square(std::int64_t layers, std::int64_t cells);

  /// Where an element of an output falls.
  struct Cell {
    std::size_t map;
    std::int64_t layer, y, x;
    bool shown = true;  ///< if not, only its error counts, as for the later items of a batch
  };

  /// The arguments must outlive it. The outputs are float32.
  Maps(const OpSpec& spec, const Problem& problem, const Outputs& outputs, const std::vector<Exact>& exact)
      : spec_(spec), problem_(problem), outputs_(outputs), exact_(exact) {}

  const Problem& problem() const { return problem_; }
  const Array& output(std::size_t port) const { return outputs_[port]; }
  const Exact& exact(std::size_t port) const { return exact_[port]; }
  /// `cell` if the problem is on an image, and otherwise 0.
  std::int64_t onImage(std::int64_t cell = 1) const { return problem_.context.contains("left") ? cell : 0; }

  /// Adds the spec's map of this name, and returns its index. Adding a name again makes its next level.
  std::size_t add(const std::string& name, Grid grid);
  /// Reduces an output into the cells that `locate` gives for its elements. A cell gets the norm of its
  /// elements, or the element itself if it has only one, and their largest error relative to the tolerance.
  void fold(std::size_t port, const std::function<Cell(std::int64_t)>& locate);
  /// Adds another quantity on a folded map's grid, with that map's errors.
  void addBeside(std::size_t map, const std::string& name, const Array& values);
  /// Replaces a map's norms.
  void setValues(std::size_t map, const Array& values);

  MapAnnotations annotations;

  Arrays store(bool full) const;

 private:
  struct Map {
    std::size_t specIndex;  ///< in OpSpec::maps
    Grid grid;
    Array values, errors;
  };

  const OpSpec& spec_;
  const Problem& problem_;
  const Outputs& outputs_;
  const std::vector<Exact>& exact_;
  std::vector<Map> maps_;
  std::optional<MapArrays::WorstError> worst_;
};

/// The left image of a pair, thinned unless `full`.
BackgroundImage backgroundOf(const Array& left, bool full);
/// The problem's input ports, which `--keep full` stores beside a picture's arrays.
Arrays inputPortArrays(const OpSpec& spec, const Problem& problem);

/// The smallest stride at which an image of this size has at most `maxPixels` pixels.
std::int64_t strideFor(std::int64_t height, std::int64_t width, std::int64_t maxPixels);

}  // namespace ks
