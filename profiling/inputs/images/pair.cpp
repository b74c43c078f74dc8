// A left and a right image, and perhaps the left one's true disparity and their calibration.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "profiling/inputs/images/calibration.h"
#include "profiling/inputs/images/companions.h"
#include "profiling/inputs/images/truth.h"
#include "profiling/inputs/images/views.h"
#include "profiling/inputs/input.h"
#include "profiling/inputs/recorded.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

class PairLoader {
 public:
  PairLoader(fs::path left, const InputOptions& options, const Progress& progress)
      : leftPath_(std::move(left)), options_(options), progress_(progress) {}

  Input load() {
    loadViews();
    const Array truth = loadTruth();
    Input input = pairInput(leftPath_.filename().string(), views_.left, views_.right, truth);
    loadCalibration(input);
    input.facts["side_by_side"] = sideBySide_;
    input.facts["notes"] = notes_;
    input.facts["files"] = files_;
    return input;
  }

 private:
  // Each of the four files is a quarter of the work.
  template <class Parser>
  void read(const char* role, const fs::path& path, Parser parse) {
    const auto quarter = [&, done = static_cast<double>(files_.size())](double share) {
      if (progress_) progress_((done + share) / 4);
    };
    quarter(0);
    files_.push_back(readRecorded(role, path, quarter, parse));
  }

  std::string shown(const fs::path& path) const {
    return (path.parent_path() == leftPath_.parent_path() ? path.filename()
                                                          : path.parent_path().filename() / path.filename())
        .string();
  }

  void loadViews() {
    fs::path rightPath = options_.right;
    if (rightPath.empty() && !options_.sideBySide && fs::exists(leftPath_)) {
      rightPath = findRight(leftPath_);
      if (const fs::path left = findLeft(leftPath_); rightPath.empty() && !left.empty()) {
        rightPath = std::exchange(leftPath_, left);
        notes_.push_back(
            fmt::format("{} is a right image, so {} is opened as the left", shown(rightPath), shown(left)));
      } else if (!rightPath.empty()) {
        notes_.push_back("found the right image " + shown(rightPath));
      }
    }
    Image left;
    sideBySide_ = rightPath.empty();
    // The right image is taken to be like the left, and each becomes three bytes a pixel.
    const auto requireRoomForBoth = [&](const ImageSize& size) {
      const bool isCopied = sideBySide_ || size.pixelBytes != 3;
      requireRoom((sideBySide_ ? 1 : 2) * (size.imageBytes() + (isCopied ? 3 * size.pixels() : 0)) +
                  size.scratchBytes);
    };
    read("left", leftPath_, [&](Source& source) { left = readImage(source.bytes(), requireRoomForBoth); });
    if (sideBySide_) {
      views_ = naming(leftPath_, [&] { return halvesOf(left); });
      if (!options_.sideBySide && !showOneScene(views_)) {
        throw LoneImage(leftPath_.string() +
                        " is one image of a pair, and no other has a name that goes with it. Name the right "
                        "one with --right, or give --side-by-side if it holds both views");
      }
      notes_.push_back(
          fmt::format("it is taken for two views side by side, {} × {} together", left.dim(1), left.dim(0)));
      return;
    }
    if (rightPath == leftPath_)
      notes_.emplace_back("the left and the right image are one file; --side-by-side would split it");
    read("right", rightPath, [&](Source& source) {
      const Image right = readImage(
          source.bytes(), [&](const ImageSize& size) { requireSameSize(size.width, size.height, left); });
      views_ = viewsOf(left, right);
    });
  }

  // A file that was only found must not stop the pair from opening.
  template <class Parser>
  void readCompanion(const char* role, const fs::path& given, const std::vector<fs::path>& found,
                     Parser parse) {
    if (given == "none") return;
    if (!given.empty()) {
      read(role, given, parse);
      return;
    }
    for (const auto& path : found) {
      try {
        read(role, path, parse);
        notes_.push_back(fmt::format("found the {} {}", role, shown(path)));
        return;
      } catch (const InputError& error) {
        notes_.push_back(fmt::format("not used as the {}: {}", role, error.what()));
      }
    }
  }

  Array loadTruth() {
    Array truth;
    readCompanion("truth", options_.truth,
                  options_.truth.empty() ? findTruths(leftPath_) : std::vector<fs::path>(),
                  [&](Source& source) {
                    truth = readTruth(source, options_.truthScale, views_.left, views_.right, notes_);
                  });
    if (options_.truthScale && !truth)
      throw InputError("--truth-scale needs a truth, and none was found; name it with --truth");
    return truth;
  }

  void loadCalibration(Input& input) {
    const std::string place = fs::absolute(leftPath_).string();
    const bool grey =
        place.find("image_0/") != std::string::npos || place.find("image_00/") != std::string::npos;
    std::vector found{findCalibration(leftPath_)};
    std::erase(found, fs::path());
    readCompanion("calibration", options_.calibration, found, [&](Source& source) {
      const CalibrationFile read = readCalibration(source.bytes(), grey);
      const double scale = read.width > 0 ? static_cast<double>(views_.left.dim(1)) / read.width : 1;
      if (scale != 1)
        notes_.push_back(
            fmt::format("the calibration is for images {} wide, and is scaled to these", read.width));
      const auto [focal, cx, cy, doffs, baseline] = read.camera;
      setCalibration(input, {focal * scale, cx * scale, cy * scale, doffs * scale, baseline}, read.format);
    });
  }

  fs::path leftPath_;
  const InputOptions& options_;
  const Progress& progress_;
  Views views_;
  bool sideBySide_ = false;
  Json files_ = Json::array();
  std::vector<std::string> notes_;
};

}  // namespace

Input pairInput(const std::string& name, const Array& left, const Array& right, const Array& truth) {
  Input input{kPair,
              name,
              {{"left", left}, {"right", right}},
              {{"kind", kPair},
               {"name", name},
               {"width", left.dim(1)},
               {"height", left.dim(0)},
               {"truth", truth ? describeTruth(truth) : Json()},
               {"calibration", nullptr},
               {"notes", Json::array()},
               {"files", Json::array()}}};
  if (truth) input.arrays["truth"] = truth;
  return input;
}

void setCalibration(Input& pair, const Calibration& calibration, const std::string& format) {
  pair.arrays["calibration"] = calibration.toArray();
  pair.facts["calibration"] = {{"format", format},           {"focal", calibration.focal},
                               {"cx", calibration.cx},       {"cy", calibration.cy},
                               {"doffs", calibration.doffs}, {"baseline", calibration.baseline}};
}

Input loadPair(const fs::path& left, const InputOptions& options, const Progress& progress) {
  if (options.truthScale && (!std::isfinite(*options.truthScale) || *options.truthScale <= 0)) {
    throw InputError(fmt::format("--truth-scale must be above 0, not {}", *options.truthScale));
  }
  if (options.sideBySide && !options.right.empty())
    throw InputError("--side-by-side and --right cannot both be given");
  return PairLoader(left, options, progress).load();
}

}  // namespace ks
