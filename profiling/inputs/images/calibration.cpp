#include "profiling/inputs/images/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/api/error.h"
#include "profiling/inputs/scan.h"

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

}  // namespace

CalibrationFile readCalibration(std::string_view text, bool grey) {
  const Entries entries(text);
  const std::string prefix = entries.has("P_rect_00") || entries.has("P_rect_02") ? "P_rect_0" : "P";
  if (!entries.has("cam0") && !entries.has(prefix + "0") && !entries.has(prefix + "2")) {
    throw InputError("it is no calibration: it has neither Middlebury's cam0, nor KITTI's P2 or P_rect_02");
  }
  CalibrationFile calibration = entries.has("cam0") ? middlebury(entries) : kitti(entries, prefix, grey);
  if (calibration.camera.focal > 0 && calibration.camera.baseline > 0) return calibration;
  throw InputError(fmt::format("its focal length is {} and its baseline {}; both must be above 0",
                               calibration.camera.focal, calibration.camera.baseline));
}

}  // namespace ks
