#include "profiling/inputs/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "profiling/inputs/clouds/readers.h"
#include "profiling/inputs/clouds/tensor_cloud.h"
#include "profiling/inputs/images/companions.h"
#include "profiling/inputs/images/image.h"
#include "profiling/inputs/recorded.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

std::string endingOf(const fs::path& path) { return lowerCase(path.extension().string()); }

// A file of named arrays: tensors, one of which may be a cloud.
Input tensorInput(TensorFile& file, Source& source) {
  std::vector<const TensorFile::Entry*> entries;
  double bytes = tensorCloudBytes(file);
  for (const auto& entry : file.entries()) {
    entries.push_back(&entry);
    bytes += entry.tensor.arrayBytes();
  }
  file.requireRoomFor(entries, bytes);
  Cloud cloud;
  const bool isCloud = addTensorCloud(file, source, cloud).empty();
  Input input = isCloud ? cloudInput(source.name(), cloud)
                        : Input{kTensors,
                                source.name(),
                                {},
                                {{"kind", kTensors},
                                 {"name", source.name()},
                                 {"format", file.format()},
                                 {"notes", file.notes()}}};
  input.facts["tensors"] = Json::object();
  for (const auto& entry : file.entries()) {
    if (entry.tensor.structured) continue;
    const Tensor& tensor = file.load(entry);
    input.tensors[entry.name] = tensor.toArray();
    input.facts["tensors"][entry.name] = tensor.shape;
    if (!isCloud && tensor.type.isFloat() && tensor.type.size != 4)
      input.facts["notes"].push_back(fmt::format("{} is converted to float32", excerpt(entry.name)));
  }
  return input;
}

Input loadFolder(const fs::path& folder, const InputOptions& options, const Progress& progress) {
  if (const auto lefts = leftImagesIn(folder); !lefts.empty()) {
    Input input = loadPair(lefts[0], options, progress);
    input.name = (fs::canonical(folder).filename() / lefts[0].filename()).string();
    input.facts["name"] = input.name;
    if (lefts.size() > 1) input.facts["notes"].push_back("the folder has more pairs; this is the first");
    return input;
  }
  const auto files = filesIn(folder);
  const auto those = [&](auto accepts) {
    std::vector<fs::path> chosen;
    std::ranges::copy_if(files, std::back_inserter(chosen),
                         [&](const fs::path& file) { return accepts(endingOf(file)); });
    return chosen;
  };
  auto clouds = those(isCloudEnding);
  if (const auto images = those(isImageEnding); clouds.empty() && images.size() == 1)
    return loadPair(images[0], options, progress);
  if (clouds.empty()) clouds = those(isTextEnding);  // beside other clouds, these are notes and labels
  if (clouds.empty())
    throw InputError(folder.string() + " holds no run, no clouds, and no two images whose names make a pair");
  Input input = loadClouds(clouds, options, progress);
  if (clouds.size() > 1) input.facts["name"] = input.name = fs::canonical(folder).filename().string();
  if (clouds.size() < files.size())
    input.facts["notes"].push_back(
        fmt::format("{} other files in the folder are left out", files.size() - clouds.size()));
  return input;
}

}  // namespace

bool Input::hasPortsOf(const OpSpec& spec) const {
  const auto has = [&](const PortSpec& port) { return tensors.contains(port.name); };
  const auto sets = [&](const ParamSpec& param) {
    return tensors.contains(param.name) && tensors.at(param.name).size() == 1;
  };
  return std::ranges::all_of(spec.inputs, [&](const PortSpec& port) { return port.optional || has(port); }) &&
         (kind == kTensors || spec.input == kGenerated || std::ranges::count_if(spec.inputs, has) > 1 ||
          std::ranges::any_of(spec.params, sets));
}

Input cloudInput(const std::string& name, Cloud& cloud) {
  const Cloud::Finished finished = cloud.finish();
  const Arrays& arrays = finished.arrays;
  const auto count = arrays.at("points").dim(0);
  const auto ifAny = [&](const Vector3& value) { return count > 0 ? Json(value) : Json(); };
  return {kCloud,
          name,
          arrays,
          {{"kind", kCloud},
           {"name", name},
           {"format", cloud.format},
           {"points", finished.rows},
           {"finite_points", count},
           {"min", ifAny(finished.bounds.low)},
           {"max", ifAny(finished.bounds.high)},
           {"mean", ifAny(finished.mean)},
           {"origin", finished.origin},
           {"clouds", arrays.contains("lengths") ? arrays.at("lengths").size() : 1},
           {"colour", arrays.contains("colours")},
           {"intensity", arrays.contains("intensity")},
           {"notes", finished.notes},
           {"files", Json::array()}}};
}

bool isImageFile(const fs::path& path) {
  if (isImageEnding(endingOf(path))) return true;
  std::string start(4, '\0');
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) std::ifstream(path, std::ios::binary).read(start.data(), 4);
  // Raw floats and text can begin with anything, but hardly with PNG's mark.
  const bool named = isCloudEnding(endingOf(path)) || isTextEnding(endingOf(path));
  return named ? start == "\x89PNG" : isImage(start);
}

Input loadClouds(const std::vector<fs::path>& paths, const InputOptions& options, const Progress& progress) {
  Cloud cloud;
  std::optional<Input> captured;
  Json files = Json::array();
  int columns = 0;
  for (const auto& path : paths) {
    const auto part = [&](double share) {
      if (progress) progress((static_cast<double>(files.size()) + share) / static_cast<double>(paths.size()));
    };
    files.push_back(readRecorded("cloud", path, part, [&](Source& source) {
      if (paths.size() == 1 && !options.columns && TensorFile::recognises(source.bytes())) {
        if (TensorFile file(source); !file.entries().empty() && file.format() != "NPY")
          captured = tensorInput(file, source);
      }
      if (captured) return;
      const std::string format = cloud.format;
      cloud.begin({}, 0);
      columns = std::max(columns, readCloud(source, options.columns, cloud));
      if (!format.empty() && format != cloud.format) cloud.format = "several formats";
      if (paths.size() > 1 && cloud.bounds().low[0] == Bounds::kFar)
        cloud.note(source.name() + " has no points, and is left out");
    }));
  }
  const std::string first = paths.at(0).filename().string();
  Input input =
      captured
          ? *captured
          : cloudInput(paths.size() == 1 ? first : fmt::format("{} and {} more", first, paths.size() - 1),
                       cloud);
  if (columns > 0) input.facts["columns"] = columns;
  input.facts["files"] = files;
  return input;
}

Input loadInput(const fs::path& path, const InputOptions& options, const Progress& progress) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) return loadFolder(path, options, progress);
  return isImageFile(path) ? loadPair(path, options, progress) : loadClouds({path}, options, progress);
}

void requireRunnable(const Input& input) {
  if (input.kind != kCloud || input.arrays.at("points").size() > 0) return;
  const bool empty = input.facts.value("points", int64_t{0}) == 0;
  throw InputError(input.name + (empty ? " holds no points" : " has no finite points"));
}

}  // namespace ks
