// Finds the pair or the clouds in a folder, or in the tree of a data set.
#include <fmt/format.h>

#include <algorithm>

#include <functional>
#include "profiling/base/text.h"
#include "profiling/io/clouds/readers.h"
#include "profiling/io/clouds/side_files.h"
#include "profiling/io/images/companions.h"
#include "profiling/io/images/image.h"
#include "profiling/io/input.h"
#include "profiling/io/names.h"
#include "profiling/io/recorded.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

using Paths = std::vector<fs::path>;

/// The left images of pairs, or else the files of clouds.
struct Found {
  fs::path folder;
  Paths files;
  bool arePairs = false;
};

std::string endingOf(const fs::path& path) { return lowerCase(path.extension().string()); }

Paths withEnding(Paths files, bool (*accepts)(std::string_view)) {
  std::erase_if(files, [&](const fs::path& file) { return !accepts(endingOf(file)); });
  return files;
}

bool hasWord(const fs::path& path, std::string_view words) {
  return std::ranges::any_of(wordsOfName(path.stem().string()), [&](const std::string& word) {
    return std::ranges::count(splitWords(words), word) > 0;
  });
}

// "scan_labels.npy" beside "scan.npy" is not a cloud, and neither is a KITTI sequence's "poses.txt".
Paths cloudsAmong(const Paths& files) {
  for (const char* name : {"points3D.bin", "points3D.txt"}) {
    if (const auto colmap = std::ranges::find(files, name, &fs::path::filename); colmap != files.end())
      return {*colmap};
  }
  Paths clouds = withEnding(files, isCloudEnding);
  if (clouds.empty()) {  // beside other clouds, text files are notes and labels
    clouds = withEnding(files, isTextEnding);
    std::erase_if(clouds, [](const fs::path& file) {
      return namedLikeCalibration(file) ||
             hasWord(file,
                     "pose poses traj trajectory times timestamps extrinsic extrinsics intrinsics readme "
                     "license licence bbox info colors filelist");
    });
  }
  std::erase_if(clouds, holdsNoPoints);
  const auto isAttribute = [](const fs::path& file) {
    return (endingOf(file) == ".npy" || isTextEnding(endingOf(file))) &&
           isAttributeName(file.stem().string());
  };
  const bool isScene =
      std::ranges::count_if(clouds,
                            [](const fs::path& file) {
                              return endingOf(file) == ".npy" && isPositionName(file.stem().string());
                            }) == 1 &&
      std::ranges::all_of(clouds, [](const fs::path& file) { return endingOf(file) == ".npy"; });
  if (!isScene && !std::ranges::all_of(clouds, isAttribute)) std::erase_if(clouds, isAttribute);
  return clouds;
}

Paths foldersIn(const fs::path& folder) {
  Paths folders;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.is_directory(ignored) && !entry.path().filename().string().starts_with('.'))
      folders.push_back(entry.path());
  }
  sortNaturally(folders);
  return folders;
}

// Folders of labels, depth maps and the like also have left and right files, and a run folder's arrays are
// not an input.
bool mayHoldInputs(const fs::path& folder) {
  const std::string name = lowerCase(folder.filename().string());
  constexpr std::array kOthers{"depth",  "disp",      "segment", "flow", "mask",  "label",
                               "normal", "occlusion", "calib",   "oxts", "voxel", "right"};
  std::error_code ignored;
  return std::ranges::none_of(kOthers,
                              [&](const char* sign) { return name.find(sign) != std::string::npos; }) &&
         !name.starts_with("gt") && !fs::exists(folder / "run.json", ignored);
}

// An area of S3DIS has a folder for each room, with the room's cloud under the same name:
// office_1/office_1.txt. Empty unless each of the folders has such a file.
Paths cloudsNamedAfter(const Paths& folders) {
  Paths clouds;
  for (const auto& folder : folders) {
    const fs::path file = folder / folder.filename().concat(".txt");
    if (std::error_code ignored; !fs::is_regular_file(file, ignored) || holdsNoPoints(file)) return {};
    clouds.push_back(file);
  }
  return clouds;
}

class Search {
 public:
  std::vector<Found> from(const fs::path& folder) {
    visit(folder, 0);
    return std::move(found_);
  }

 private:
  void visit(const fs::path& folder, int depth) {
    constexpr int kMaxDepth = 6;
    constexpr int kMaxFolders = 500;
    if (depth > kMaxDepth || ++visited_ > kMaxFolders || found_.size() >= AmbiguousInput::kMaxChoices) return;
    const std::size_t before = found_.size();
    if (Paths lefts = leftImagesIn(folder); !lefts.empty())
      found_.push_back({lefts[0].parent_path(), std::move(lefts), true});
    // A KITTI sequence or drive has sweeps beside its pairs.
    for (const char* name : {"velodyne", "velodyne_points/data"}) {
      if (Paths sweeps = cloudsAmong(filesIn(folder / name)); !sweeps.empty())
        found_.push_back({folder / name, std::move(sweeps)});
    }
    if (found_.size() > before) return;
    const Paths files = filesIn(folder);
    Paths clouds = cloudsAmong(files);
    if (Paths images = withEnding(files, isImageEnding);
        depth == 0 && images.size() == 1 && withEnding(clouds, isCloudEnding).empty())
      return found_.push_back({folder, std::move(images), true});
    if (clouds.empty()) clouds = withEnding(files, isOtherFormatEnding);
    Paths inner = foldersIn(folder);
    std::erase_if(inner, std::not_fn(mayHoldInputs));
    if (clouds.empty()) clouds = cloudsNamedAfter(inner);
    if (!clouds.empty()) return found_.push_back({folder, std::move(clouds)});
    for (const auto& each : inner) visit(each, depth + 1);
  }

  std::vector<Found> found_;
  int visited_ = 0;
};

std::vector<std::string> unusedFilesIn(const fs::path& folder, const Input& input) {
  Paths others;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end && others.size() <= Unused::kMaxListed; entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored;
               entry->is_regular_file(ignored) && !isRecorded(input.facts.files, entry->path())) {
      others.push_back(entry->path());
    }
  }
  std::ranges::sort(others);
  Unused unused;
  for (const auto& path : others) unused.file(path.lexically_relative(folder).string());
  return unused.files;
}

}  // namespace

Input loadFolder(const fs::path& folder, const InputOptions& options, const Progress& progress) {
  const std::vector<Found> found = Search().from(folder);
  if (found.empty())
    throw InputError(folder.string() + " holds no run, no clouds, and no two images whose names make a pair");
  if (found.size() > 1 && !std::ranges::all_of(found, &Found::arePairs)) {
    std::vector<AmbiguousInput::Choice> choices;
    choices.reserve(found.size());
    for (const auto& [place, files, arePairs] : found)
      choices.push_back({fmt::format("the {} in {}", arePairs ? "first pair" : "clouds",
                                     place.lexically_relative(folder).string()),
                         {},
                         arePairs ? files[0] : place});
    throw AmbiguousInput(folder.string() + " holds several inputs", choices);
  }
  const auto& [place, files, arePairs] = found[0];
  Input input = arePairs ? loadPair(files[0], options, progress) : loadClouds(files, options, progress);
  const fs::path name = fs::canonical(folder).filename();
  if (input.facts.files.size() > 1)
    input.facts.name = input.name = arePairs ? name / files[0].filename() : name;
  if (arePairs && (files.size() > 1 || found.size() > 1))
    input.facts.notes.push_back("the folder has more pairs; this is the first");
  input.facts.unused.files = unusedFilesIn(folder, input);
  return input;
}

}  // namespace ks
