#include "profiling/io/images/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "kernels/core/json.h"
#include "profiling/base/text.h"
#include "profiling/io/advice.h"
#include "profiling/io/ambiguity.h"
#include "profiling/io/images/matrices.h"

namespace ks {
namespace {

// Lines of "key=values" or "key: values".
class Entries {
 public:
  explicit Entries(std::string_view text) {
    Lines lines(withoutMark(text));
    while (const auto line = nextContent(lines)) {
      const auto mark = line->find_first_of("=:");
      if (mark != std::string_view::npos)
        entries_[std::string(trim(line->substr(0, mark)))] = line->substr(mark + 1);
    }
  }

  bool has(const std::string& key) const { return entries_.contains(key); }

  bool hasNumbers(const std::string& key) const { return has(key) && !trim(entries_.at(key)).empty(); }

  std::vector<double> numbers(const std::string& key, std::size_t count) const {
    if (!has(key)) throw InputError(fmt::format("it has no line for '{}'", key));
    std::string text(entries_.at(key));
    std::ranges::replace_if(text, [](char c) { return c == '[' || c == ']' || c == ';'; }, ' ');
    std::vector<double> values;
    for (const auto word : splitWords(text)) {
      values.push_back(toNumber(word).value_or(NAN));
      if (!std::isfinite(values.back()))
        throw InputError(fmt::format("'{}' has {}, which is not a number", key, excerpt(word)));
    }
    if (values.size() != count)
      throw InputError(fmt::format("'{}' has {} numbers, not {}", key, values.size(), count));
    return values;
  }

 private:
  std::map<std::string, std::string_view> entries_;
};

CalibrationFile middlebury(const Entries& entries) {
  const auto left = entries.numbers("cam0", 9);
  return {"Middlebury",
          {left[0], left[2], left[5],
           entries.has("doffs") ? entries.numbers("doffs", 1)[0] : entries.numbers("cam1", 9)[2] - left[2],
           entries.numbers("baseline", 1)[0] / 1000},
          entries.has("width") ? entries.numbers("width", 1)[0] : 0};
}

// A projection's last column begins with -focal times its camera's offset.
CalibrationFile kitti(const Entries& entries, const std::string& prefix, bool grey) {
  const int camera = grey || !entries.has(prefix + "2") ? 0 : 2;
  const auto left = entries.numbers(prefix + std::to_string(camera), 12);
  const auto right = entries.numbers(prefix + std::to_string(camera + 1), 12);
  return {"KITTI", {left[0], left[2], left[6], right[2] - left[2], (left[3] - right[3]) / left[0]}, 0};
}

// Its lines read "frame cameraID K[0,0] K[1,1] K[0,2] K[1,2]", and the cameras never change.
CalibrationFile virtualKitti(Lines lines) {
  lines.next();
  const auto words = splitWords(lines.next().value_or(""));
  if (words.size() != 6) throw InputError("its second line does not have six numbers");
  return {"Virtual KITTI",
          {requireNumber(words[2], lines), requireNumber(words[4], lines), requireNumber(words[5], lines), 0,
           kVirtualKittiBaseline}};
}

CalibrationFile cityscapes(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  const auto number = [&](const char* place) {
    const Json::json_pointer pointer(place);
    if (!json.contains(pointer) || !json[pointer].is_number())
      throw InputError(fmt::format("it is not Cityscapes' camera file: it has no number at {}", place));
    return json[pointer].get<double>();
  };
  return {"Cityscapes",
          {number("/intrinsic/fx"), number("/intrinsic/u0"), number("/intrinsic/v0"), 0,
           number("/extrinsic/baseline")}};
}

// A camera matrix is [fx s cx; 0 fy cy; 0 0 1]. MATLAB's IntrinsicMatrix is the transpose of that.
CalibrationFile fromCameraMatrix(const char* format, const std::vector<double>& k) {
  const auto areZero = [&](std::size_t a, std::size_t b, std::size_t c) {
    return std::abs(k[a]) + std::abs(k[b]) + std::abs(k[c]) < 1e-6;
  };
  if (areZero(3, 6, 7)) return {format, {k[0], k[2], k[5], 0, 0}, 0, false};
  if (areZero(1, 2, 5)) return {format, {k[0], k[6], k[7], 0, 0}, 0, false, true};
  throw InputError(
      "its 3 × 3 matrix is neither a camera matrix, [fx s cx; 0 fy cy; 0 0 1], nor the transpose of one");
}

// The nine values of the camera matrix, and perhaps the baseline in metres. Nothing if it holds anything
// else.
std::optional<CalibrationFile> plainMatrix(Lines lines) {
  std::vector<double> values;
  while (const auto line = nextContent(lines)) {
    std::string spaced(*line);
    std::ranges::replace(spaced, ',', ' ');
    for (const auto word : splitWords(spaced)) {
      values.push_back(toNumber(word).value_or(NAN));
      if (!std::isfinite(values.back())) return std::nullopt;
    }
  }
  if ((values.size() != 9 && values.size() != 10) || values[8] != 1)
    throw InputError(fmt::format(
        "it has {} numbers, and a K.txt has a 3 × 3 camera matrix that ends in 1, and then the baseline",
        values.size()));
  CalibrationFile file = fromCameraMatrix("K.txt", values);
  if (values.size() == 10) file.camera.baseline = values[9];
  return file;
}

class Storage {
 public:
  explicit Storage(Matrices matrices) : matrices_(std::move(matrices)) {}

  CalibrationFile read() const {
    CalibrationFile file = camera();
    for (const char* key :
         {"image_width", "width", "left.width", "camera.width", "image_size", "imagesize"}) {
      if (const auto found = matrices_.find(key);
          found != matrices_.end() && !found->second.empty() && found->second[0] > 0)
        file.width = found->second[0];
    }
    return file;
  }

 private:
  // The values under the first of these keys that the file has; empty if it has none of them.
  std::vector<double> find(std::string_view keys, std::size_t count) const {
    for (const auto key : splitWords(keys)) {
      const auto found = matrices_.find(std::string(key));
      // "p1" may be a coefficient of distortion too.
      if (found == matrices_.end() || (count > 1 && found->second.size() == 1)) continue;
      if (!std::ranges::all_of(found->second, [](double value) { return std::isfinite(value); }))
        throw InputError(fmt::format("'{}' has a value that is not a number", key));
      if (count > 0 && found->second.size() != count)
        throw InputError(fmt::format("'{}' has {} numbers, not {}", key, found->second.size(), count));
      return found->second;
    }
    return {};
  }

  CalibrationFile camera() const {
    if (const auto p = find("projection_matrix p", 12); !p.empty())
      return {"ROS", {p[0], p[2], p[6], 0, std::abs(p[3] / p[0])}};
    const auto left = find("p1 pl p_l p_left left.p projmatrixl", 12);
    const auto right = find("p2 pr p_r p_right right.p projmatrixr", 12);
    if (!left.empty() && !right.empty())
      return {"OpenCV",
              {left[0], left[2], left[6], right[2] - left[2], std::abs((left[3] - right[3]) / left[0])},
              0,
              false};
    // Its last two rows are 0, 0, 0, f and 0, 0, -1/Tx, (cx - cx')/Tx.
    if (const auto q = find("q", 16); !q.empty())
      return {"OpenCV", {q[11], -q[3], -q[7], (q[15] / q[14]) + 0.0, std::abs(1 / q[14])}, 0, false};
    return beforeRectification();
  }

  // Rectification changes the camera matrices, unless the cameras are parallel and free of distortion.
  CalibrationFile beforeRectification() const {
    const auto left = find("k1 m1 cameramatrix1 cameramatrixl k_left kl k camera_matrix cameramatrix", 9);
    if (left.empty())
      throw InputError(
          "it is not a calibration: it has neither OpenCV's P1 and P2, Q or K1, nor ROS's projection_matrix");
    const auto isSmall = [](double value) { return std::abs(value) < 1e-6; };
    const auto rotation = find("r", 0);
    if (!std::ranges::all_of(
            find("d1 distcoeffs1 distcoeffsl d_left dl d distortion_coefficients distcoeffs", 0), isSmall) ||
        (rotation.size() == 9 && !(isSmall(rotation[1]) && isSmall(rotation[2]) && isSmall(rotation[5]))))
      throw InputError(
          "it describes the cameras before rectification; give the file with P1 and P2, or Q, from "
          "stereoRectify");
    const auto right = find("k2 m2 cameramatrix2 cameramatrixr k_right kr", 9);
    const auto shift = find("t", 3);
    CalibrationFile file = fromCameraMatrix("OpenCV", left);
    if (!right.empty()) file.camera.doffs = fromCameraMatrix("OpenCV", right).camera.cx - file.camera.cx;
    if (!shift.empty()) file.camera.baseline = std::hypot(shift[0], shift[1], shift[2]);
    return file;
  }

  Matrices matrices_;
};

CalibrationFile readAnyFormat(std::string_view text, bool grey) {
  if (text.starts_with('<')) return Storage(readXmlMatrices(text)).read();
  if (text.starts_with('{') && text.find("\"intrinsic\"") != std::string_view::npos) return cityscapes(text);
  if (text.starts_with("frame cameraID K")) return virtualKitti(Lines(text));
  const Entries entries(text);
  const bool isYaml = text.starts_with("%YAML") || text.starts_with('{') || entries.has("data");
  const std::string prefix = entries.has("P_rect_00") || entries.has("P_rect_02") ? "P_rect_0" : "P";
  if (!isYaml && entries.hasNumbers("cam0")) return middlebury(entries);
  if (!isYaml &&
      (entries.hasNumbers(prefix + "0") ||
       (entries.hasNumbers(prefix + "2") && (entries.has(prefix + "3") || !entries.has(prefix + "1")))))
    return kitti(entries, prefix, grey);
  if (const auto matrix = plainMatrix(Lines(text))) return *matrix;
  return Storage(readYamlMatrices(text)).read();
}

}  // namespace

CalibrationFile readCalibration(std::string_view text, bool grey) {
  constexpr std::size_t kMaxBytes = 4'000'000;
  if (text.starts_with("\x1F\x8B")) throw InputError(kGzipAdvice);
  if (text.size() > kMaxBytes)
    throw InputError(
        fmt::format("it has {} bytes, and a calibration has at most {}", text.size(), kMaxBytes));
  const CalibrationFile file = readAnyFormat(trim(withoutMark(text)), grey);
  const auto [focal, cx, cy, doffs, baseline] = file.camera;
  if (focal > 0 && baseline >= 0 && std::isfinite(focal + cx + cy + doffs + baseline)) return file;
  throw InputError(
      fmt::format("its focal length is {} and its baseline {}; both must be above 0", focal, baseline));
}

CalibrationFile joinCameras(CalibrationFile left, const CalibrationFile& right) {
  left.camera.baseline = right.camera.baseline;
  left.camera.doffs = right.camera.cx - left.camera.cx;
  return left;
}

void settleBaseline(CalibrationFile& file, std::optional<double> given) {
  constexpr double kWidestRig = 2;
  double& baseline = file.camera.baseline;
  baseline = given.value_or(baseline);
  if (baseline == 0)
    throw InputError(
        fmt::format("it gives no baseline; {}give one in metres with --stereo-baseline",
                    file.format == "ROS" ? "name the right camera's file with --calib, or " : ""));
  if (given || file.statesUnit || baseline <= kWidestRig) return;
  const auto choice = [&](const char* unit, double perMetre) {
    return AmbiguousInput::Choice{unit, {fmt::format("--stereo-baseline={:g}", baseline / perMetre)}};
  };
  throw AmbiguousInput(fmt::format("its baseline is {:g}, and it does not say in which unit", baseline),
                       {choice("millimetres", 1000), choice("centimetres", 100), choice("metres", 1)});
}

}  // namespace ks
