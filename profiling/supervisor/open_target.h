#pragma once

#include <filesystem>
#include <vector>

#include "profiling/io/input.h"

namespace ks {

/// A run's results, a trace, code of the user's, or one input: a cloud, tensors, a folder, or the left image
/// of a pair with the rest of it in `options`.
struct OpenTarget {
  std::filesystem::path path;  ///< blank for the cloud of the built-in pair
  bool isRun = false;
  InputOptions options;
  std::vector<std::filesystem::path> more{};  ///< the other clouds of a batch
  bool isCode = false;                        ///< a kernel, or an op's folder
  bool isTrace = false;

  /// With absolute paths, and only the options that apply to a pair, or to anything else.
  InputLocation location(bool isPair) const;
  /// With the answer to a question that loading or running it raised.
  OpenTarget settled(const AmbiguousInput::Choice& choice) const;
  /// Throws InputError.
  Input load(const Progress& progress = {}) const;
};

/// Says what a handful of paths are, as given to a command or dropped on the window. Clouds make one batch.
/// Images make one pair: a name such as disp0.pfm marks the ground truth, and of the other two the first by
/// name is the left. Throws InputError if the images do not make a pair.
std::vector<OpenTarget> classifyPaths(const std::vector<std::filesystem::path>& paths,
                                      const InputOptions& options);

/// What is opened at a location: the reverse of OpenTarget::location. Throws as classifyPaths does.
std::vector<OpenTarget> targetsAt(const InputLocation& location);

}  // namespace ks
