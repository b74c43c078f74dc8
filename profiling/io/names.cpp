#include "profiling/io/names.h"

#include <algorithm>

#include "profiling/base/text.h"

namespace ks {
namespace {

bool isAmong(std::string_view name, std::string_view names) {
  return std::ranges::count(splitWords(names), name) > 0;
}

constexpr std::string_view kPositions =
    "points xyz vertices vertex verts pts pos position positions coord coords coordinates point_cloud "
    "pointcloud pc cloud";

}  // namespace

std::string baseName(std::string_view name) { return lowerCase(name.substr(name.rfind('/') + 1)); }

std::vector<std::string> wordsOfName(std::string_view name) {
  std::string letters = baseName(name);
  std::ranges::replace_if(letters, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  const auto words = splitWords(letters);
  return {words.begin(), words.end()};
}

bool isPositionName(std::string_view name) { return isAmong(baseName(name), kPositions); }

bool isAnonymous(std::string_view name) {
  const auto words = wordsOfName(name);
  return words.empty() || (words.size() == 1 && isAmong(words[0], "data arr array"));
}

bool isColourName(std::string_view name) {
  return isAmong(baseName(name), "rgb rgba color colors colour colours");
}

bool isAttributeName(std::string_view name) {
  constexpr std::string_view kAttributes =
      "rgb rgba color colour normal label segment seg sem semantic instance ins inst pid class category mask "
      "strength intensity reflectance reflectivity feat feature grad gradient disp disparity depth value "
      "weight "
      "face faceid triangle bbox box boxe pose time timestamp superpoint offset batch ptr flow velocity";
  const auto words = wordsOfName(name);
  const auto isAttribute = [&](std::string_view word) {
    return isAmong(word, kAttributes) ||
           (word.ends_with('s') && isAmong(word.substr(0, word.size() - 1), kAttributes));
  };
  // "xyz_rgb" and "points_with_normals" hold positions too, and "vertex_normals" does not.
  return std::ranges::any_of(words, isAttribute) &&
         std::ranges::count(words, "xyz") + std::ranges::count(words, "with") == 0;
}

bool isBatchIndexName(std::string_view name) {
  return isAmong(baseName(name),
                 "batch batch_idx batch_idxs batch_id batch_ids batch_index batch_indices bs_idx");
}

}  // namespace ks
