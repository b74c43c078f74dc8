#pragma once

#include <functional>

#include "kernels/core/op.h"

namespace ks {

/// Folds a case's outputs into the images of the picture "maps". docs/architecture.md has what is stored.
class Maps {
 public:
  struct Grid {
    std::int64_t layers, height, width;
    /// Its side in the pixels of the context's `left`; 0 if it does not lie on that image.
    std::int64_t cell = 0;
  };
  /// For cells that have no places of their own.
  static Grid square(std::int64_t layers, std::int64_t cells);

  /// Where an element of an output falls.
  struct Cell {
    std::size_t map;
    std::int64_t layer, y, x;
    bool shown = true;  ///< if not, only its error counts, as for the later items of a batch
  };

  /// All must outlive it. The outputs are float32.
  Maps(const OpSpec& spec, const Problem& problem, const Outputs& outputs, const std::vector<Exact>& exact)
      : spec_(spec), problem_(problem), outputs_(outputs), exact_(exact) {}

  const Problem& problem() const { return problem_; }
  const Array& output(std::size_t port) const { return outputs_[port]; }
  const Exact& exact(std::size_t port) const { return exact_[port]; }
  /// `cell` if the problem is on an image, and otherwise 0.
  std::int64_t onImage(std::int64_t cell = 1) const { return problem_.context.contains("left") ? cell : 0; }

  /// One of the spec's maps. Adding a name again makes its next level.
  std::size_t add(const std::string& name, Grid grid);
  /// A cell gets the norm of its elements, or the element itself if it has only one; and their worst error.
  void fold(std::size_t port, const std::function<Cell(std::int64_t)>& locate);
  /// Another quantity on a folded map's grid, with that map's errors.
  void addBeside(std::size_t map, const std::string& name, const Array& values);
  /// In the place of a map's norms.
  void setValues(std::size_t map, const Array& values);

  /// For the charts beside the maps.
  Arrays extras;

  Arrays store(bool full) const;

 private:
  struct Map {
    std::int64_t kind;  ///< its place among the spec's maps
    Grid grid;
    Array values, errors;
  };

  const OpSpec& spec_;
  const Problem& problem_;
  const Outputs& outputs_;
  const std::vector<Exact>& exact_;
  std::vector<Map> maps_;
  std::vector<double> worst_;
  double worstShare_ = 0;
};

/// What a picture keeps of its input: `images`, which are none or include `left`, thinned alike, and their
/// `frame`; and with `full`, every input port.
Arrays keptInputs(const OpSpec& spec, const Problem& problem, Arrays images, bool full);

/// The least stride at which an image of this size has no more than so many pixels.
std::int64_t strideFor(std::int64_t height, std::int64_t width, std::int64_t maxPixels);

}  // namespace ks
