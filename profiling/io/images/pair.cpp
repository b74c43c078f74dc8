// A left and a right image, and perhaps the left one's ground truth and their calibration.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "profiling/io/images/calibration.h"
#include "profiling/io/images/companions.h"
#include "profiling/io/images/ground_truth.h"
#include "profiling/io/images/stored_ground_truth.h"
#include "profiling/io/images/views.h"
#include "profiling/io/input.h"
#include "profiling/io/recorded.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

using Role = InputFile::Role;

class PairLoader {
 public:
  PairLoader(fs::path left, const InputOptions& options, const Progress& progress)
      : leftPath_(std::move(left)), options_(options), progress_(progress) {}

  Input load() {
    loadViews();
    loadCalibration();
    const GroundTruth truth = loadGroundTruth();
    Input input = pairInput(leftPath_.filename().string(), views_.left, views_.right, truth.disparities);
    if (auto& pair = input.facts.pair) {
      if (pair->groundTruth) pair->groundTruth->fits = truth.fits;
      pair->sideBySide = sideBySide_;
    }
    if (truth.fits == false) input.arrays.erase("truth");
    if (calibration_) setCalibration(input, *calibration_, calibrationFormat_);
    std::stable_partition(files_.begin(), files_.end(),
                          [](const InputFile& file) { return file.role != Role::Calibration; });
    input.facts.unused = unusedFiles();
    input.facts.notes = notes_;
    input.facts.files = files_;
    return input;
  }

 private:
  // Each of the four usual files is a quarter of the work.
  template <class Parser>
  void read(Role role, const fs::path& path, Parser parse) {
    const auto quarter = [&, done = static_cast<double>(files_.size())](double share) {
      if (progress_) progress_(std::min((done + share) / 4, 1.0));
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
    // The right image is assumed to need as much memory as the left, and each is converted to three bytes a
    // pixel.
    const auto requireRoomForBoth = [&](const ImageSize& size) {
      const bool isCopied = sideBySide_ || size.pixelBytes != 3;
      requireMemoryToRead((sideBySide_ ? 1 : 2) * (size.imageBytes() + (isCopied ? 3 * size.pixels() : 0)) +
                          size.scratchBytes);
    };
    read(Role::Left, leftPath_,
         [&](Source& source) { left = readImage(source.bytes(), requireRoomForBoth); });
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
    read(Role::Right, rightPath, [&](Source& source) {
      const Image right = readImage(
          source.bytes(), [&](const ImageSize& size) { requireSameSize(size.width, size.height, left); });
      views_ = viewsOf(left, right);
    });
  }

  // A file that was found by its name, and not given by the user, must not stop the pair from opening.
  template <class Parser>
  void readCompanion(Role role, const fs::path& given, const std::vector<fs::path>& found, Parser parse) {
    if (given == "none") return;
    if (!given.empty()) {
      read(role, given, parse);
      return;
    }
    const char* noun = role == Role::Calibration ? "calibration" : "ground truth";
    const auto passOver = [&](const fs::path& path, const std::string& why) {
      notes_.push_back(fmt::format("not used as the {}: {}", noun, why));
      passedOver_.push_back(path);
    };
    for (const auto& path : found) {
      try {
        read(role, path, parse);
        notes_.push_back(fmt::format("found the {} {}", noun, shown(path)));
        return;
      } catch (const AmbiguousInput& error) {
        const std::string& flag = error.choices[0].flags[0];
        passOver(path, flag == "--truth=none"
                           ? error.cause
                           : fmt::format("{}; {} would be {}", error.cause, flag, error.choices[0].meaning));
      } catch (const InputError& error) {
        passOver(path, error.what());
      } catch (const MachineError& error) {
        passOver(path, error.what());
      }
    }
  }

  GroundTruth loadGroundTruth() {
    GroundTruth truth;
    readCompanion(Role::GroundTruth, options_.truth,
                  options_.truth.empty() ? findGroundTruths(leftPath_) : std::vector<fs::path>(),
                  [&](Source& source) {
                    truth = readGroundTruth(source, views_, options_.truthScale, calibration_);
                    notes_.insert(notes_.end(), truth.notes.begin(), truth.notes.end());
                  });
    if (options_.truthScale && !truth.disparities)
      throw InputError("--truth-scale needs a ground truth, and none was found; name it with --truth");
    return truth;
  }

  CalibrationFile withOtherCamera(const CalibrationFile& one, const fs::path& path) {
    const bool isLeft = one.camera.baseline == 0;
    const fs::path otherPath = isLeft ? findRight(path) : findLeft(path);
    if (otherPath.empty()) return one;
    CalibrationFile other;
    read(Role::Calibration, otherPath,
         [&](Source& source) { other = readCalibration(source.bytes(), false); });
    return isLeft ? joinCameras(one, other) : joinCameras(other, one);
  }

  void loadCalibration() {
    const std::string place = fs::absolute(leftPath_).string();
    const bool grey =
        place.find("image_0/") != std::string::npos || place.find("image_00/") != std::string::npos;
    readCompanion(Role::Calibration, options_.calibration, findCalibrations(leftPath_), [&](Source& source) {
      CalibrationFile file = readCalibration(source.bytes(), grey);
      if (file.format == "ROS") file = withOtherCamera(file, source.folder / source.name());
      settleBaseline(file, options_.baseline);
      if (file.isTransposed)
        notes_.emplace_back(
            "the camera matrix is stored transposed, as MATLAB writes it, and is read that way");
      const double scale = file.width > 0 ? static_cast<double>(views_.left.dim(1)) / file.width : 1;
      if (scale != 1)
        notes_.push_back(
            fmt::format("the calibration is for images {} wide, and is scaled to these", file.width));
      const auto [focal, cx, cy, doffs, baseline] = file.camera;
      calibration_ = {focal * scale, cx * scale, cy * scale, doffs * scale, baseline};
      calibrationFormat_ = file.format;
    });
    if (options_.baseline && !calibration_)
      throw InputError("--stereo-baseline needs a calibration, and none was found; name it with --calib");
  }

  // The candidates that were rejected, and the other files of the folder if it holds little besides this
  // pair.
  Unused unusedFiles() const {
    constexpr std::size_t kMaxFilesOfOnePair = 16;
    std::vector<fs::path> others = filesIn(leftPath_.parent_path());
    if (others.size() > kMaxFilesOfOnePair) others.clear();
    others.insert(others.begin(), passedOver_.begin(), passedOver_.end());
    Unused unused;
    for (const auto& path : others) {
      if (!isRecorded(files_, path)) unused.file(shown(path));
    }
    return unused;
  }

  fs::path leftPath_;
  const InputOptions& options_;
  const Progress& progress_;
  Views views_;
  std::optional<Calibration> calibration_;
  std::string calibrationFormat_;
  std::vector<fs::path> passedOver_;
  bool sideBySide_ = false;
  std::vector<InputFile> files_;
  std::vector<std::string> notes_;
};

}  // namespace

Input pairInput(const std::string& name, const Array& left, const Array& right, const Array& truth) {
  const PairFacts facts{left.dim(1), left.dim(0),
                        truth ? std::optional(describeGroundTruth(truth)) : std::nullopt};
  Input input{kPair, name, {{"left", left}, {"right", right}}, {.kind = kPair, .name = name, .pair = facts}};
  if (truth) input.arrays["truth"] = truth;
  return input;
}

void setCalibration(Input& pair, const Calibration& calibration, const std::string& format) {
  pair.arrays["calibration"] = calibration.toArray();
  if (pair.facts.pair) pair.facts.pair->calibration = {format, calibration};
}

Input loadPair(const fs::path& left, const InputOptions& options, const Progress& progress) {
  if (options.truthScale && (!std::isfinite(*options.truthScale) || *options.truthScale <= 0)) {
    throw InputError(fmt::format("--truth-scale must be above 0, not {}", *options.truthScale));
  }
  if (options.baseline && (!std::isfinite(*options.baseline) || *options.baseline <= 0))
    throw InputError(fmt::format("--stereo-baseline must be above 0, not {}", *options.baseline));
  if (options.sideBySide && !options.right.empty())
    throw InputError("--side-by-side and --right cannot both be given");
  return PairLoader(left, options, progress).load();
}

}  // namespace ks
