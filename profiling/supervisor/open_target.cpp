#include "profiling/supervisor/open_target.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "profiling/io/images/companions.h"
#include "profiling/supervisor/results.h"
#include "profiling/trace/readers.h"
#include "profiling/user_code/kernel_file.h"
#include "profiling/user_code/op_folder.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

OpenTarget pairOf(std::vector<fs::path> images, InputOptions options) {
  const std::size_t views = options.right.empty() ? 2 : 1;
  const bool hasTruth = images.size() > 1 && std::ranges::count_if(images, namedLikeGroundTruth) == 1;
  if (options.truth.empty() && (images.size() == views + 1 || hasTruth)) {
    auto truth = std::ranges::find_if(images, namedLikeGroundTruth);
    if (truth == images.end()) --truth;
    options.truth = *truth;
    images.erase(truth);
  }
  if (images.size() > views)
    throw InputError(
        fmt::format("{} images are too many: a pair is two, and perhaps a ground truth", images.size()));
  // A drop has no order of its own; left, im0, im2 and image_2 all sort before their partners.
  std::ranges::sort(images);
  if (images.size() == 2) options.right = images[1];
  return {images[0], false, std::move(options)};
}

Input readTarget(const OpenTarget& item, const Progress& progress) {
  if (item.options.asCloud)
    return cloudOfPair(item.path.empty() ? sampleInput(kPair) : loadInput(item.path, item.options, progress));
  if (item.more.empty()) return loadInput(item.path, item.options, progress);
  std::vector paths{item.path};
  paths.insert(paths.end(), item.more.begin(), item.more.end());
  return loadClouds(paths, item.options, progress);
}

}  // namespace

InputLocation OpenTarget::location(bool isPair) const {
  const auto absolute = [](const fs::path& file) {
    return file == kNone ? file : fs::absolute(file).lexically_normal();
  };
  InputLocation location;
  if (!path.empty()) location.paths.push_back(absolute(path));
  for (const auto& other : more) location.paths.push_back(absolute(other));
  for (const InputFlag& flag : inputFlags()) {
    if (flag.forPairs != (isPair || options.asCloud)) continue;
    for (const auto& value : flag.get(options))
      flag.set(location.options, flag.takesFile() ? absolute(value).string() : value);
  }
  return location;
}

OpenTarget OpenTarget::settled(const AmbiguousInput::Choice& choice) const {
  OpenTarget item = *this;
  if (!choice.path.empty()) item.path = choice.path;
  for (const auto& flag : choice.flags) applyFlag(item.options, flag);
  return item;
}

Input OpenTarget::load(const Progress& progress) const {
  Input input = readTarget(*this, progress);
  input.location = location(input.kind == kPair);
  return input;
}

std::vector<OpenTarget> targetsAt(const InputLocation& location) {
  const auto& [paths, options] = location;
  return paths.empty() && options.asCloud ? std::vector<OpenTarget>{{{}, false, options}}
                                          : classifyPaths(paths, options);
}

std::vector<OpenTarget> classifyPaths(const std::vector<fs::path>& paths, const InputOptions& options) {
  std::vector<OpenTarget> items;
  std::vector<fs::path> clouds;
  std::vector<fs::path> images;
  InputOptions ofPair = options;
  const bool anyImage = std::ranges::any_of(paths, isImageFile);
  for (const auto& path : paths) {
    std::error_code ignored;
    if (path.filename() == "run.json") {
      items.push_back({fs::absolute(path).parent_path(), true, {}});
    } else if (isResultsFile(path)) {
      items.push_back({path, true, {}});
    } else if (isTraceFile(path) && !isOpFolder(path)) {
      items.push_back({.path = path, .options = {}, .isTrace = true});
    } else if (isOpFolder(path) || isKernelFile(KernelFile::pathIn(path.string()))) {
      items.push_back({.path = path, .options = {}, .isCode = true});
    } else if (fs::is_directory(path, ignored)) {
      items.push_back({path, isRunFolder(path), options});
    } else if (anyImage && namedLikeCalibration(path)) {
      ofPair.calibration = path;
    } else if (isImageFile(path) || (anyImage && namedLikeGroundTruth(path.filename()))) {
      images.push_back(path);
    } else {
      clouds.push_back(path);
    }
  }
  if (!clouds.empty()) items.push_back({clouds[0], false, options, {clouds.begin() + 1, clouds.end()}});
  if (!images.empty()) items.push_back(pairOf(std::move(images), ofPair));
  return items;
}

}  // namespace ks
