#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "kernels/api/array.h"
#include "kernels/api/json.h"
#include "profiling/inputs/cloud.h"

namespace ks {

inline constexpr const char* kCloud = "cloud";
inline constexpr const char* kPair = "pair";

struct InputOptions {
  std::filesystem::path right;
  std::filesystem::path truth;
  std::optional<double> truthScale;
  std::optional<int> columns;
};

/// A cloud or a stereo pair, ready for the ops (see Op for its arrays).
struct Input {
  std::string kind;
  std::string name;
  Arrays arrays;
  Json facts;  ///< what `inspect --json` prints, and run.json keeps
};

/// By its first bytes, or its name.
bool isImageFile(const std::filesystem::path& path);

/// A cloud, or the pair of which this is the left image. Throws InputError, naming the file.
Input loadInput(const std::filesystem::path& path, const InputOptions& options);
/// Throws InputError for a valid file that has nothing to run on.
void requireRunnable(const Input& input);

/// The built-in street scene, as a cloud or a pair.
Input sampleInput(const std::string& kind);

/// Points that are not finite are dropped and counted.
Input cloudInput(const std::string& name, Cloud cloud);
/// `truth` may be absent.
Input pairInput(const std::string& name, const Array& left, const Array& right, const Array& truth);
Input loadPair(const std::filesystem::path& left, const InputOptions& options);
/// An entry of the facts' `files`.
Json describeFile(const char* role, const std::filesystem::path& path, std::string_view bytes);

/// The facts in a few short lines, notes included.
std::vector<std::string> describeInput(const Json& facts);

}  // namespace ks
