#include "profiling/io/images/companions.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <bit>
#include <utility>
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

// Data sets that keep the ground truth in a tree beside the images' tree.
struct ParallelTree {
  std::string_view images, others;  ///< the part of a folder's name that differs between the two trees
  std::string_view from{}, to{};    ///< the part of the file's name that differs
};
constexpr std::array<ParallelTree, 13> kParallelTrees{
    {{"frames_", "disparity"},      // Scene Flow
     {"RGB_", "disparity"},         // Scene Flow's sampler
     {"image_clean", "disparity"},  // FlyingThings3D's subset
     {"image_final", "disparity"},
     {"clean_left", "disparities"},  // Sintel
     {"final_left", "disparities"},
     {"left-image", "disparity-map"},  // DrivingStereo
     {"left_image", "disparity_map"},
     {"leftImg8bit", "disparity", "_leftImg8bit", "_disparity"},  // Cityscapes
     {"leftImg8bit", "disparity_sequence", "_leftImg8bit", "_disparity"},
     {"leftImg8bit_sequence", "disparity", "_leftImg8bit", "_disparity"},
     {"image_left", "depth_left", "_left", "_left_depth"},  // TartanAir
     {"rgb", "depth", "rgb_", "depth_"}}};                  // Virtual KITTI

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

// Replaces the last `from` with `to` in each part of the path whose bit is set in `changed`. Bit 0 is the
// file's name, bit 1 its folder, and so on upwards. Blank if one of those parts has no `from`.
fs::path withSideChanged(const std::vector<std::string>& parts, unsigned changed, std::string_view from,
                         std::string_view to) {
  fs::path path;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::string name = parts[i];
    const std::size_t up = parts.size() - 1 - i;
    if (std::cmp_less(up, std::bit_width(changed)) && ((changed >> up) & 1U) != 0) {
      const auto at = name.rfind(from, up == 0 ? name.rfind('.') : std::string::npos);
      if (at == std::string::npos || !standsOut(name, at, from)) return {};
      name.replace(at, from.size(), to);
    }
    path /= name;
  }
  return path;
}

// The words left and right may differ up to four folders above the file, as where each of Cityscapes'
// archives is unpacked into a folder of its own. The other marks are too common to be trusted so far up.
fs::path otherSide(const fs::path& path, bool wantsRight) {
  constexpr unsigned kNameAndTwoFolders = 0b111;
  constexpr unsigned kNameAndFourFolders = 0b11111;
  const fs::path whole = fs::absolute(path).lexically_normal();
  const std::vector<std::string> parts(whole.begin(), whole.end());
  for (auto [from, to] : kSides) {
    const unsigned last = lowerCase(from) == "left" ? kNameAndFourFolders : kNameAndTwoFolders;
    if (!wantsRight) std::swap(from, to);
    for (unsigned changed = 1; changed <= last; ++changed) {
      const fs::path candidate = withSideChanged(parts, changed, from, to);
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

// What a folder above the image may be called in the parallel tree, the likeliest first. The rest of its name
// may stay, as "_trainvaltest" does, or go, as "cleanpass" does. Scene Flow's sampler has no folder for the
// left view.
std::vector<std::string> counterpartsOf(const std::string& folder, const ParallelTree& tree) {
  if (folder == "left") return {folder, ""};
  const auto at = folder.find(tree.images);
  if (at == std::string::npos) return {folder};
  const std::string start = folder.substr(0, at).append(tree.others);
  const std::string rest = folder.substr(at + tree.images.size());
  return rest.empty() ? std::vector{start, folder} : std::vector{start + rest, start, folder};
}

// The image's counterparts in the folders of that tree that exist, without their endings.
std::vector<fs::path> inParallelTree(const fs::path& left, const ParallelTree& tree) {
  const fs::path folder = fs::absolute(left).lexically_normal().parent_path();
  std::string stem = left.stem().string();
  if (!contains(folder.string(), tree.images) || !contains(stem, tree.from)) return {};
  stem.replace(stem.rfind(tree.from), tree.from.size(), tree.to);
  std::vector<fs::path> places(1);
  for (const fs::path& part : folder) {
    std::vector<fs::path> below;
    for (const fs::path& place : places) {
      for (const auto& name : counterpartsOf(part.string(), tree)) {
        if (std::error_code ignored; fs::is_directory(place / name, ignored)) below.push_back(place / name);
      }
    }
    places = std::move(below);
  }
  std::erase_if(places, [&](const fs::path& place) { return !contains(place.string(), tree.others); });
  for (fs::path& place : places) place /= stem;
  return places;
}

bool allWordsAmong(const std::vector<std::string>& words, std::string_view known) {
  return std::ranges::all_of(
      words, [&](const std::string& word) { return std::ranges::count(splitWords(known), word) > 0; });
}

bool isLeftGroundTruth(const fs::path& path, const std::string& leftStem) {
  const std::string name = lowerCase(path.filename().string());
  const bool isArray = name.ends_with(".npy") || name.ends_with(".npz");
  if ((!isImagePath(path) && !isArray) || !namedLikeGroundTruth(path.filename())) return false;
  constexpr std::array kOthers{"right", "mask",  "disp6",   "disp5", "disp0y", "-n.",   "-sd.",
                               "_r.",   "occ_1", "noc_1",   "depth", "pred",   "color", "colour",
                               "vis",   "viz",   "preview", "show",  "jet",    ".jp",   ".webp"};
  if (std::ranges::any_of(kOthers, [&](const char* sign) { return contains(name, sign); })) return false;
  return !name.starts_with("disp1") || leftStem == "view1";
}

}  // namespace

void sortNaturally(std::vector<fs::path>& paths) {
  std::ranges::sort(
      paths, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
}

std::vector<fs::path> filesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (entry.is_regular_file(ignored) && !entry.path().filename().string().starts_with('.'))
      files.push_back(folder / entry.path().filename());
  }
  sortNaturally(files);
  return files;
}

bool namedLikeGroundTruth(const fs::path& path) {
  const std::string name = lowerCase(path.filename().string());
  constexpr std::array kSigns{"disp", "truth", "gt.", "gt_", ".pfm"};
  // "disp_occ_0" holds ground truths, and "disparity_test_scene" may hold anything.
  const auto folder = wordsOfName(path.parent_path().filename().string());
  return (!folder.empty() && folder[0].starts_with("disp") &&
          allWordsAmong(folder, "disp disparity disparities occ noc left right gt map maps")) ||
         std::ranges::any_of(kSigns, [&](const char* sign) { return contains(name, sign); });
}

bool namedLikeRightView(const fs::path& path) {
  const std::string stem = lowerCase(path.stem().string());
  // Middlebury numbers its views. The disp1.png of its older sets is the left one's.
  if (stem == "disp5" || stem == "disp6" ||
      (stem.starts_with("disp1") && path.extension() == ".pfm" &&
       stem.find_first_of("0123456789", 5) == std::string::npos))
    return true;
  const auto says = [](const std::vector<std::string>& words) {
    return std::ranges::count(words, "left") == 0 &&
           (std::ranges::count(words, "right") > 0 || (words.size() > 1 && words.back() == "r"));
  };
  const std::string folder = path.parent_path().filename().string();
  const auto folderWords = wordsOfName(folder);
  return says(wordsOfName(stem)) || folder == "Camera_1" ||
         (says(folderWords) &&
          allWordsAmong(folderWords, "right r disp disparity disparities depth gt map maps"));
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
      if (isImagePath(file) && !namedLikeGroundTruth(file) && !findRight(file).empty()) lefts.push_back(file);
      if (lefts.size() == kMaxListed) return lefts;
    }
    if (!lefts.empty()) break;
  }
  return lefts;
}

std::vector<fs::path> findGroundTruths(const fs::path& left) {
  std::vector<fs::path> found;
  const fs::path folder = fs::absolute(left).lexically_normal().parent_path();
  std::vector<fs::path> stems;
  for (const ParallelTree& tree : kParallelTrees)
    std::ranges::copy(inParallelTree(left, tree), std::back_inserter(stems));
  // KITTI's ground truth has the image's name, in another folder.
  for (const char* name : {"disp_occ_0", "disp_occ", "disp_noc_0", "disp_noc", "disparity", "disp", "gt"})
    stems.push_back(folder.parent_path() / name / left.stem());
  for (const auto& stem : stems) {
    for (const char* ending : {".pfm", ".png", ".npy"}) {
      if (const auto file = fs::path(stem).concat(ending);
          stem.parent_path() != folder && isFile(file) && std::ranges::count(found, file) == 0)
        found.push_back(file);
    }
  }

  // Beside other pairs, a ground truth must have the part of the name that sets this pair apart.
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
    if (file.filename() != left.filename() && isLeftGroundTruth(file, stem) &&
        (alone || std::ranges::all_of(parts, isShared)))
      beside.push_back(file);
  }
  std::ranges::stable_sort(beside, {}, [](const fs::path& file) {
    return std::pair(contains(lowerCase(file.filename().string()), "noc"), file.extension() != ".pfm");
  });
  found.insert(found.end(), beside.begin(), beside.end());
  return found;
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
  for (const char* images : {"leftImg8bit", "leftImg8bit_sequence"})
    std::ranges::copy(inParallelTree(left, {images, "camera", "_leftImg8bit", "_camera.json"}),
                      std::back_inserter(candidates));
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
  if (path.extension() == ".gz") return namedLikeCalibration(path.stem());
  const std::string name = lowerCase(path.filename().string());
  const std::string ending = lowerCase(path.extension().string());
  if (ending != ".yml" && ending != ".yaml" && ending != ".xml")
    return !isImagePath(path) && (name.starts_with("calib") || name == "k.txt" || name == "intrinsic.txt" ||
                                  name.ends_with("_camera.json"));
  constexpr std::array kSigns{"calib", "stereo", "extrinsic", "intrinsic", "cam", "left", "right", "rectif"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return contains(name, sign); });
}

}  // namespace ks
