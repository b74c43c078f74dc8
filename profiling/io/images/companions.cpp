#include "profiling/io/images/companions.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "profiling/base/text.h"
#include "profiling/io/images/image.h"
#include "profiling/io/names.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

using Sides = std::pair<std::string_view, std::string_view>;

// Left and right, the more telling first.
constexpr std::array<Sides, 20> kSides{{{"left", "right"},
                                        {"Left", "Right"},
                                        {"LEFT", "RIGHT"},
                                        {"im0", "im1"},
                                        {"im2", "im6"},
                                        {"view1", "view5"},
                                        {"col3", "col4"},
                                        {"image_2", "image_3"},
                                        {"image_02", "image_03"},
                                        {"image_0", "image_1"},
                                        {"image_00", "image_01"},
                                        {"colored_0", "colored_1"},
                                        {"cam0", "cam1"},
                                        {"Camera_0", "Camera_1"},
                                        {"img0", "img1"},
                                        {"image0", "image1"},
                                        {"links", "rechts"},
                                        {"im1", "im2"},
                                        {"L", "R"},
                                        {"l", "r"}}};
constexpr std::size_t kMaxCandidates = 6;
constexpr int kFoldersUp = 3;

// Data sets that keep the ground truth in a tree beside the images': a folder above the image, and the part
// of its name that changes.
struct ParallelTree {
  std::string_view images, truths, from, to;
};
constexpr std::array<ParallelTree, 8> kParallelTrees{
    {{"frames_", "disparity", "", ""},      // Scene Flow
     {"image_clean", "disparity", "", ""},  // FlyingThings3D's subset
     {"image_final", "disparity", "", ""},
     {"clean_left", "disparities", "", ""},  // Sintel
     {"final_left", "disparities", "", ""},
     {"leftImg8bit", "disparity", "_leftImg8bit", "_disparity"},  // Cityscapes
     {"image_left", "depth_left", "_left", "_left_depth"},        // TartanAir
     {"rgb", "depth", "rgb_", "depth_"}}};                        // Virtual KITTI

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}
bool contains(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }
bool isImagePath(const fs::path& path) { return isImageEnding(lowerCase(path.extension().string())); }

// A small letter must stand alone; a capital may also end or begin a word, as in aloeL.
bool standsOut(const std::string& name, std::size_t at, std::string_view side) {
  const auto isLetter = [&](std::size_t i) {
    return i < name.size() && std::isalpha(static_cast<unsigned char>(name[i])) != 0;
  };
  if (side.size() > 1) return true;
  return !isLetter(at + 1) && (side[0] < 'a' || !isLetter(at - 1));
}

// The last `from` in the file's name, or in one of its nearest folders, or in both, becomes `to`.
fs::path otherSide(const fs::path& path, bool wantsRight) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  std::vector<std::string> parts(whole.begin(), whole.end());
  for (auto [from, to] : kSides) {
    if (!wantsRight) std::swap(from, to);
    for (const unsigned changed : {1U, 2U, 3U, 4U, 5U, 9U}) {
      fs::path candidate;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        std::string name = parts[i];
        const std::size_t up = parts.size() - 1 - i;
        const auto at = name.rfind(from, up == 0 ? name.rfind('.') : std::string::npos);
        if (up <= kFoldersUp && (changed >> up & 1U) != 0 && at != std::string::npos &&
            standsOut(name, at, from))
          name.replace(at, from.size(), to);
        candidate /= name;
      }
      if (candidate != whole && isFile(candidate))
        return candidate.parent_path() == whole.parent_path() ? path.parent_path() / candidate.filename()
                                                              : candidate;
    }
  }
  return {};
}

// What two names have in common at their starts and their ends: "0001" of 0001_left and 0001_right.
std::vector<std::string> sharedParts(const std::string& a, const std::string& b) {
  const auto start = std::ranges::mismatch(a, b).in1;
  const auto end = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first.base();
  std::vector<std::string> parts{{a.begin(), start}, {end, a.end()}};
  // Not the letters that the two sides' own words happen to share.
  constexpr const char* kBreaks = "_-. ";
  if (const auto last = parts[0].find_last_of(kBreaks); last != std::string::npos) parts[0].erase(last);
  const auto first = parts[1].find_first_of(kBreaks);
  parts[1].erase(0, first == std::string::npos ? first : first + 1);
  return parts;
}

// Without its ending. Blank if the image is not in such a tree.
fs::path inParallelTree(const fs::path& left, const ParallelTree& tree) {
  const fs::path folder = fs::absolute(left).lexically_normal().parent_path();
  std::vector<std::string> parts(folder.begin(), folder.end());
  const auto images = std::find_if(parts.rbegin(), parts.rend(),
                                   [&](const std::string& part) { return part.starts_with(tree.images); });
  std::string stem = left.stem().string();
  if (images == parts.rend() || !contains(stem, tree.from)) return {};
  *images = tree.truths;
  fs::path path;
  for (const auto& part : parts) path /= part;
  return path / stem.replace(stem.rfind(tree.from), tree.from.size(), tree.to);
}

bool isLeftTruth(const fs::path& path, const std::string& leftStem) {
  const std::string name = lowerCase(path.filename().string());
  const bool isArray = name.ends_with(".npy") || name.ends_with(".npz");
  if ((!isImagePath(path) && !isArray) || !namedLikeTruth(path.filename())) return false;
  constexpr std::array kOthers{"right", "mask",  "disp6",   "disp5", "disp0y", "-n.",   "-sd.",
                               "_r.",   "occ_1", "noc_1",   "depth", "pred",   "color", "colour",
                               "vis",   "viz",   "preview", "show",  "jet",    ".jp",   ".webp"};
  if (std::ranges::any_of(kOthers, [&](const char* sign) { return contains(name, sign); })) return false;
  return !name.starts_with("disp1") || leftStem == "view1";
}

}  // namespace

std::vector<fs::path> filesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (entry.is_regular_file(ignored) && !entry.path().filename().string().starts_with('.'))
      files.push_back(folder / entry.path().filename());
  }
  std::ranges::sort(
      files, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

bool namedLikeTruth(const fs::path& path) {
  const std::string name = lowerCase(path.filename().string());
  constexpr std::array kSigns{"disp", "truth", "gt.", "gt_", ".pfm"};
  // "disp_occ_0" holds ground truths, and "disparity_test_scene" may hold anything.
  const auto folder = wordsOfName(path.parent_path().filename().string());
  const auto isUsual = [](const std::string& word) {
    return std::ranges::count(splitWords("disp disparity disparities occ noc left right gt map maps"), word) >
           0;
  };
  return (!folder.empty() && folder[0].starts_with("disp") && std::ranges::all_of(folder, isUsual)) ||
         std::ranges::any_of(kSigns, [&](const char* sign) { return contains(name, sign); });
}

fs::path findRight(const fs::path& left) { return otherSide(left, true); }
fs::path findLeft(const fs::path& right) { return otherSide(right, false); }

std::vector<fs::path> leftImagesIn(const fs::path& folder) {
  constexpr std::size_t kMaxListed = 3;
  std::vector<fs::path> places{folder};
  for (const auto& [left, right] : kSides)
    places.insert(places.end(), {folder / left, folder / left / "data"});
  std::vector<fs::path> lefts;
  for (const auto& place : places) {
    for (const auto& file : filesIn(place)) {
      if (isImagePath(file) && !namedLikeTruth(file) && !findRight(file).empty()) lefts.push_back(file);
      if (lefts.size() == kMaxListed) return lefts;
    }
    if (!lefts.empty()) break;
  }
  return lefts;
}

std::vector<fs::path> findTruths(const fs::path& left) {
  std::vector<fs::path> truths;
  const fs::path folder = fs::absolute(left).lexically_normal().parent_path();
  std::vector<fs::path> stems;
  stems.reserve(kParallelTrees.size());
  for (const ParallelTree& tree : kParallelTrees) stems.push_back(inParallelTree(left, tree));
  // KITTI's have the image's name in another folder.
  for (const char* name : {"disp_occ_0", "disp_occ", "disp_noc_0", "disp_noc", "disparity", "disp", "gt"})
    stems.push_back(folder.parent_path() / name / left.stem());
  for (const auto& stem : stems) {
    for (const char* ending : {".pfm", ".png", ".npy"}) {
      if (const auto file = fs::path(stem).concat(ending);
          !stem.empty() && stem.parent_path() != folder && isFile(file))
        truths.push_back(file);
    }
  }

  // Beside other pairs, a truth must share what tells this pair from them.
  const std::string stem = left.stem().string();
  const auto lefts = leftImagesIn(left.parent_path());
  const bool alone = std::ranges::all_of(lefts, [&](const fs::path& other) {
    return other.stem() == left.stem() || other.stem() == findRight(left).stem();
  });
  const auto parts = sharedParts(stem, findRight(left).stem().string());
  std::vector<fs::path> beside;
  for (const auto& file : filesIn(left.parent_path())) {
    // As a whole number: scene 1 is not scene 11.
    const auto isShared = [name = " " + file.stem().string() + " "](const std::string& part) {
      const auto at = name.find(part);
      const auto isDigit = [&](std::size_t i) { return name[i] >= '0' && name[i] <= '9'; };
      return part.empty() ||
             (at != std::string::npos && at > 0 && !isDigit(at - 1) && !isDigit(at + part.size()));
    };
    if (file.filename() != left.filename() && isLeftTruth(file, stem) &&
        (alone || std::ranges::all_of(parts, isShared)))
      beside.push_back(file);
  }
  std::ranges::stable_sort(beside, {}, [](const fs::path& file) {
    return std::pair(contains(lowerCase(file.filename().string()), "noc"), file.extension() != ".pfm");
  });
  truths.insert(truths.end(), beside.begin(), beside.end());
  return truths;
}

std::vector<fs::path> findCalibrations(const fs::path& left) {
  const fs::path folder = fs::absolute(left).lexically_normal().parent_path();
  const fs::path above = folder.parent_path();
  const std::string stem = left.stem().string();
  const std::string scene = stem.substr(0, stem.find('_')) + ".txt";
  std::vector candidates{left.parent_path() / "calib.txt", left.parent_path() / "calib_cam_to_cam.txt",
                         above / "calib_cam_to_cam" / scene, above / "calib" / scene};
  // KITTI's odometry sequences, and its raw drives.
  if (folder.filename().string().starts_with("image_")) candidates.push_back(above / "calib.txt");
  if (above.filename().string().starts_with("image_"))
    candidates.push_back(above.parent_path().parent_path() / "calib_cam_to_cam.txt");
  if (const auto camera = inParallelTree(left, {"leftImg8bit", "camera", "_leftImg8bit", "_camera.json"});
      !camera.empty())
    candidates.push_back(camera);
  if (folder.filename() == "Camera_0")
    candidates.push_back(above.parent_path().parent_path() / "intrinsic.txt");
  for (const auto& file : filesIn(left.parent_path())) {
    if (namedLikeCalibration(file) && std::ranges::count(candidates, file) == 0) candidates.push_back(file);
  }
  std::erase_if(candidates, [](const fs::path& path) { return !isFile(path); });
  candidates.resize(std::min(candidates.size(), kMaxCandidates));
  return candidates;
}

bool namedLikeCalibration(const fs::path& path) {
  const std::string name = lowerCase(path.filename().string());
  const std::string ending = lowerCase(path.extension().string());
  if (ending != ".yml" && ending != ".yaml" && ending != ".xml")
    return !isImagePath(path) && (name.starts_with("calib") || name == "k.txt" || name == "intrinsic.txt" ||
                                  name.ends_with("_camera.json"));
  constexpr std::array kSigns{"calib", "stereo", "extrinsic", "intrinsic", "cam", "left", "right", "rectif"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return contains(name, sign); });
}

}  // namespace ks
