#include "profiling/run/opening.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/api/error.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

bool namedLikeTruth(const fs::path& path) {
  const std::string name = lowerCase(path.filename().string());
  const std::string folder = lowerCase(path.parent_path().filename().string());
  constexpr std::array kSigns{"disp", "truth", "gt.", ".pfm"};
  return folder.starts_with("disp") ||
         std::ranges::any_of(kSigns, [&](const char* sign) { return name.find(sign) != std::string::npos; });
}

Opening pairOf(std::vector<fs::path> images, InputOptions options) {
  const std::size_t views = options.right.empty() ? 2 : 1;
  if (options.truth.empty() && images.size() == views + 1) {
    auto truth = std::ranges::find_if(images, namedLikeTruth);
    if (truth == images.end()) --truth;
    options.truth = *truth;
    images.erase(truth);
  }
  if (images.size() > views)
    throw InputError(
        fmt::format("{} images are too many: a pair is two, and perhaps a true disparity", images.size()));
  // A drop has no order of its own; left, im0, im2 and image_2 all sort before their partners.
  std::ranges::sort(images);
  if (images.size() == 2) options.right = images[1];
  return {images[0], false, std::move(options)};
}

}  // namespace

std::vector<Opening> sortOut(const std::vector<fs::path>& paths, const InputOptions& options) {
  std::vector<Opening> items;
  std::vector<fs::path> images;
  for (const auto& path : paths) {
    std::error_code ignored;
    if (path.filename() == "run.json") {
      items.push_back({fs::absolute(path).parent_path(), true, {}});
    } else if (fs::is_directory(path, ignored)) {
      items.push_back({path, true, {}});
    } else if (isImageFile(path)) {
      images.push_back(path);
    } else {
      items.push_back({path, false, options});
    }
  }
  if (!images.empty()) items.push_back(pairOf(std::move(images), options));
  return items;
}

}  // namespace ks
