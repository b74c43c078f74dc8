#include "profiling/io/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <list>

#include "profiling/base/text.h"
#include "profiling/io/clouds/readers.h"
#include "profiling/io/clouds/tensor_cloud.h"
#include "profiling/io/images/image.h"
#include "profiling/io/names.h"
#include "profiling/io/recorded.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kMaxNotes = 20;

std::string endingOf(const fs::path& path) { return lowerCase(path.extension().string()); }

// Named arrays: tensors, one of which may be a cloud.
Input tensorInput(TensorFile& file, Source& source, InputOptions options) {
  if (options.layout.empty()) options.layout = file.listing().layout;
  // If an array could be an op's port, the lack of a cloud is not an error until an op asks for one.
  const bool hasAxes = file.find("x") != nullptr && file.find("y") != nullptr && file.find("z") != nullptr;
  const bool wantsCloud = options.arrayFor("points") || hasAxes ||
                          std::ranges::all_of(file.entries(), isAnonymous, &TensorFile::Entry::name);
  std::vector<const TensorFile::Entry*> entries;
  double bytes = 0;
  for (const auto& entry : file.entries()) {
    entries.push_back(&entry);
    bytes += entry.tensor.arrayBytes();
  }
  Input input{kTensors, source.name(), {}, {kTensors, source.name(), file.listing().format}};
  CloudArrays arrays;
  try {
    arrays = findTensorCloud(file, options);
  } catch (const InputError&) {
    if (wantsCloud) throw;
    input.whyNoCloud = std::current_exception();
  }
  file.requireMemoryToLoad(entries, bytes + (arrays.empty() ? 0 : tensorCloudBytes(file, arrays)));
  try {
    Cloud cloud;
    if (!arrays.empty()) {
      addTensorCloud(file, arrays, source, options, cloud);
      input = cloudInput(source.name(), cloud);
      if (arrays.size() == 1) input.cloudArray = arrays[0]->name;
    }
  } catch (const AmbiguousInput&) {
    if (wantsCloud || isPositionName(arrays[0]->name) || isAnonymous(arrays[0]->name)) throw;
    input.whyNoCloud = std::current_exception();
  }
  Unused unused;
  for (const auto& [name, reason] : file.listing().skipped) {
    if (input.facts.notes.size() < kMaxNotes)
      input.facts.notes.push_back(fmt::format("{} is left out: {}", excerpt(name), reason));
    unused.array(name);
  }
  for (const auto& entry : file.entries()) {
    if (entry.tensor.structured) {
      unused.array(entry.name);
      continue;
    }
    const Tensor& tensor = file.load(entry);
    input.tensors[entry.name] = tensor.toArray();
    input.facts.tensors.emplace_back(entry.name, tensor.shape);
    if (input.kind == kTensors && tensor.type.isFloat() && tensor.type.size != 4 && !tensor.shape.empty())
      input.facts.notes.push_back(fmt::format("{} is converted to float32", excerpt(entry.name)));
  }
  if (input.kind == kTensors) input.facts.unused = unused;
  input.texts = file.listing().texts;
  input.options = std::move(options);
  return input;
}

// Pointcept keeps a scene as coord.npy, color.npy, segment.npy and so on.
bool areArraysOfOneScene(const std::vector<fs::path>& paths) {
  const auto isPositions = [](const fs::path& path) { return isPositionName(path.stem().string()); };
  const auto belongs = [&](const fs::path& path) {
    return endingOf(path) == ".npy" && path.parent_path() == paths[0].parent_path();
  };
  const auto isAttribute = [](const fs::path& path) { return isAttributeName(path.stem().string()); };
  return std::ranges::all_of(paths, belongs) && std::ranges::count_if(paths, isPositions) == 1 &&
         std::ranges::any_of(paths, isAttribute);
}

Input loadScene(const std::vector<fs::path>& paths, const InputOptions& options, const Progress& progress) {
  std::list<File> mapped;
  ArrayListing listing{"NPY files"};
  std::vector<InputFile> files;
  for (const auto& path : paths) {
    const File& file = mapped.emplace_back(path);
    try {
      listing.add({path.stem().string(), naming(path, [&] { return parseNpy(file.bytes()); })});
    } catch (const InputError& error) {
      if (isPositionName(path.stem().string())) throw;
      listing.skipped.push_back({path.stem().string(), error.what()});
    }
    files.push_back(readRecorded(InputFile::Role::Cloud, path, {}, [](Source& /*source*/) {}));
  }
  const fs::path folder = fs::absolute(paths[0]).lexically_normal().parent_path();
  TensorFile arrays(std::move(listing));
  Source source({}, folder.filename().string(), progress);
  Input input = naming(folder, [&] { return tensorInput(arrays, source, options); });
  input.facts.files = files;
  return input;
}

}  // namespace

Input cloudInput(const std::string& name, Cloud& cloud) {
  const Cloud::Finished finished = cloud.finish();
  const Arrays& arrays = finished.arrays;
  const auto count = arrays.at("points").dim(0);
  const auto ifAny = [&](const Vector3& value) { return count > 0 ? std::optional(value) : std::nullopt; };
  const CloudFacts facts{.points = finished.rows,
                         .finitePoints = count,
                         .min = ifAny(finished.bounds.low),
                         .max = ifAny(finished.bounds.high),
                         .mean = ifAny(finished.mean),
                         .origin = finished.origin,
                         .clouds = arrays.contains("lengths") ? arrays.at("lengths").size() : 1,
                         .hasColour = arrays.contains("colours"),
                         .hasIntensity = arrays.contains("intensity")};
  return {kCloud,
          name,
          arrays,
          {.kind = kCloud,
           .name = name,
           .format = cloud.format,
           .cloud = facts,
           .notes = finished.notes,
           .unused = cloud.unused}};
}

bool isImageFile(const fs::path& path) {
  if (isImageEnding(endingOf(path))) return true;
  std::string start(12, '\0');
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  // Raw floats and text can begin with any bytes, but hardly with PNG's signature.
  const bool named = isCloudEnding(endingOf(path)) || isTextEnding(endingOf(path));
  return named ? start.starts_with("\x89PNG") : isImage(start);
}

Input loadClouds(const std::vector<fs::path>& paths, const InputOptions& options, const Progress& progress) {
  if (areArraysOfOneScene(paths)) return loadScene(paths, options, progress);
  Cloud cloud;
  std::optional<Input> captured;
  std::vector<InputFile> files;
  int columns = 0;
  for (const auto& path : paths) {
    const auto part = [&](double share) {
      if (progress) progress((static_cast<double>(files.size()) + share) / static_cast<double>(paths.size()));
    };
    files.push_back(readRecorded(InputFile::Role::Cloud, path, part, [&](Source& source) {
      if (paths.size() == 1 && !options.columns && options.dtype.empty() &&
          TensorFile::recognises(source.bytes())) {
        TensorFile file(source);
        if (file.listing().isTable || (file.entries().size() == 1 && file.entries()[0].name == "array"))
          return addTensorCloud(file, findTensorCloud(file, options), source, options, cloud);
        captured = tensorInput(file, source, options);
        return;
      }
      const std::string format = cloud.format;
      cloud.begin({}, 0);
      columns = std::max(columns, readCloud(source, options, cloud));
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
  if (columns > 0 && input.facts.cloud) input.facts.cloud->rawColumns = columns;
  input.facts.files = files;
  return input;
}

Input loadInput(const fs::path& path, const InputOptions& options, const Progress& progress) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) return loadFolder(path, options, progress);
  return isImageFile(path) ? loadPair(path, options, progress) : loadClouds({path}, options, progress);
}

void requireRunnable(const Input& input) {
  if (input.kind != kCloud || input.arrays.at("points").size() > 0) return;
  const bool empty = !input.facts.cloud || input.facts.cloud->points == 0;
  throw InputError(input.name + (empty ? " holds no points" : " has no finite points"));
}

}  // namespace ks
