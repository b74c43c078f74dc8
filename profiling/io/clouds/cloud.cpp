#include "profiling/io/clouds/cloud.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "profiling/io/source.h"

namespace ks {
namespace {

constexpr std::uint8_t kGrey = 160;
constexpr std::size_t kMaxNotes = 100;
constexpr std::array kWhites{1.0F, 255.0F, 65535.0F};

// Summing in double is fast, and exact enough for so few values.
constexpr std::int64_t kRowsPerSum = 256;

std::uint8_t toByte(double value, double white) {
  const double scaled = white == 255 ? value : value * 255 / white;
  return static_cast<std::uint8_t>(scaled > 0 ? std::min(scaled + 0.5, 255.0) : 0);
}

template <class T>
void makeRoom(std::vector<T>& values, std::size_t wanted) {
  if (wanted > values.capacity()) values.reserve(std::max(wanted, values.size() * 3 / 2));
}

// Within the ranges of longitude and latitude, far from zero for its size, and absurdly tall.
bool looksLikeDegrees(const Bounds& bounds) {
  const auto reach = [&](int axis) {
    return std::max(std::abs(bounds.low.at(axis)), std::abs(bounds.high.at(axis)));
  };
  const auto extent = [&](int axis) { return bounds.high.at(axis) - bounds.low.at(axis); };
  const double width = std::max(extent(0), extent(1));
  const double farthest = std::max(reach(0), reach(1));
  return farthest <= 360 && std::min(reach(0), reach(1)) <= 90 && width > 0 && farthest > 4 * width &&
         extent(2) > 50 * width;
}

}  // namespace

double Cloud::bytesFor(Contents contents, std::size_t rows) {
  if (rows > kMaxPoints)
    throw InputError(fmt::format("it has {} points, and the limit is {}", rows, kMaxPoints));
  const int colour = contents.white > 0 ? 3 : 15;
  return static_cast<double>(rows) *
         ((contents.wide ? 24 : 12) + (contents.colour ? colour : 0) + (contents.intensity ? 4 : 0));
}

void Cloud::begin(Contents contents, std::size_t expected) {
  end();
  part_.contents = contents;
  // Growing the buffer copies the earlier clouds.
  if (3 * (size() + expected) > points_.capacity())
    requireMemoryToRead(bytesFor(contents, size() + expected));
  makeRoom(points_, 3 * (size() + expected));
  if (contents.colour && contents.white > 0) {
    colours_.resize(points_.size(), kGrey);
    makeRoom(colours_, points_.capacity());
  } else if (contents.colour) {
    part_.colours.reserve(3 * expected);
  }
  if (contents.intensity) {
    intensity_.resize(size());
    makeRoom(intensity_, size() + expected);
  }
}

void Cloud::add(const Row& row) {
  if (finished_.rows + ++part_.rows > kMaxPoints)
    throw InputError(fmt::format("it has more than {} points", kMaxPoints));
  if (!std::isfinite(row[kX]) || !std::isfinite(row[kY]) || !std::isfinite(row[kZ])) {
    if (std::exchange(dropped_, true)) return;
    for (const auto length : lengths_) {
      for (int i = 0; i < length; ++i) rows_.push_back(i);
    }
    for (int i = 0; i + 1 < part_.rows; ++i) rows_.push_back(i);
    return;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double value = row[axis];
    const auto nearest = static_cast<float>(value);
    if (nearest != value || !remainders_.empty()) {
      if (!std::isfinite(nearest))
        throw InputError(fmt::format("point {} has the coordinate {}, which is beyond float32's range",
                                     part_.rows, value));
      if (remainders_.empty()) {
        remainders_.reserve(points_.capacity());
        remainders_.resize(points_.size());
      }
      remainders_.push_back(static_cast<float>(value - nearest));
    }
    points_.push_back(nearest);
    part_.bounds.low[axis] = std::min(part_.bounds.low[axis], value);
    part_.bounds.high[axis] = std::max(part_.bounds.high[axis], value);
    recentSums_[axis] += value;
  }
  if (part_.rows % kRowsPerSum == 0) carrySums();
  if (part_.contents.colour && part_.contents.white > 0) {
    for (const Column channel : {kRed, kGreen, kBlue})
      colours_.push_back(toByte(row[channel], part_.contents.white));
  } else if (part_.contents.colour) {
    for (const Column channel : {kRed, kGreen, kBlue})
      part_.colours.push_back(static_cast<float>(row[channel]));
  }
  if (part_.contents.intensity) intensity_.push_back(static_cast<float>(row[kIntensity]));
  if (dropped_) rows_.push_back(static_cast<std::int32_t>(part_.rows - 1));
}

void Cloud::note(std::string text) {
  auto& notes = finished_.notes;
  if (notes.size() < kMaxNotes && std::ranges::find(notes, text) == notes.end())
    notes.push_back(std::move(text));
}

// Columns that were only guessed to be colours are not, if they are normals or all zero.
void Cloud::endColours() {
  if (part_.colours.empty()) return;
  float least = 0;
  float most = 0;
  for (const float value : part_.colours) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (least < 0 || most > kWhites.back())
    note("the columns that would be its colours are left out, since no colour has their values");
  if (least < 0 || most == 0 || most > kWhites.back()) return;
  const float white = *std::ranges::lower_bound(kWhites, std::floor(most));
  colours_.resize(3 * part_.first, kGrey);
  makeRoom(colours_, points_.size());
  for (const float value : part_.colours) colours_.push_back(toByte(value, white));
}

void Cloud::carrySums() {
  for (std::size_t axis = 0; axis < 3; ++axis) sums_[axis] += std::exchange(recentSums_[axis], 0);
}

void Cloud::end() {
  endColours();
  carrySums();
  if (size() > part_.first) lengths_.push_back(static_cast<std::int64_t>(size() - part_.first));
  finished_.rows += part_.rows;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    finished_.bounds.low[axis] = std::min(finished_.bounds.low[axis], part_.bounds.low[axis]);
    finished_.bounds.high[axis] = std::max(finished_.bounds.high[axis], part_.bounds.high[axis]);
  }
  part_ = {};
  part_.first = size();
}

// The origin is zero, unless rounding to float32 would lose the cloud's detail.
Vector3 Cloud::chooseOrigin() const {
  if (remainders_.empty()) return {};
  // The middle 90% of each axis, so that a stray point at zero does not hide where the cloud is. An odd step
  // does not fall in with the rows of a scan.
  const std::size_t step = size() / 100'000 | 1U;
  Vector3 centre{};
  Vector3 roundingError{};
  double extent = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<double> values;
    for (std::size_t i = axis; i < points_.size(); i += 3 * step) {
      values.push_back(static_cast<double>(points_[i]) + remainders_[i]);
      roundingError[axis] = std::max<double>(roundingError[axis], std::abs(remainders_[i]));
    }
    std::ranges::sort(values);
    extent = std::max(extent, values[values.size() - 1 - values.size() / 20] - values[values.size() / 20]);
    centre[axis] = values[values.size() / 2];
  }
  if (extent == 0) return {};

  // Detail is lost once rounding reaches a thousandth of the points' spacing, were they spread over a square.
  const double spacing = extent / std::sqrt(static_cast<double>(size()));
  const double roundNumber = std::pow(10.0, std::floor(std::log10(extent)));
  Vector3 origin{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (roundingError[axis] > spacing / 1000 && std::abs(centre[axis]) > 2 * extent) {
      origin[axis] = std::round(centre[axis] / roundNumber) * roundNumber;
    }
  }
  return origin;
}

Cloud::Finished Cloud::finish() {
  end();
  const auto count = static_cast<std::int64_t>(size());
  if (dropped_)
    note(fmt::format("{} points that are not finite are dropped; indices count the rest",
                     finished_.rows - count));
  if (count > 0 && looksLikeDegrees(finished_.bounds)) {
    note(kDegreesNote);
  }
  const Vector3 origin = finished_.origin = chooseOrigin();
  if (origin != Vector3{})
    note(fmt::format("the origin ({:.12g}) is subtracted, since float32 would lose detail",
                     fmt::join(origin, ", ")));
  for (std::size_t axis = 0; axis < 3 && count > 0; ++axis) {
    finished_.mean[axis] = static_cast<double>(sums_[axis] / count);
    for (std::size_t i = axis; i < points_.size() && origin[axis] != 0; i += 3) {
      points_[i] = static_cast<float>((points_[i] - origin[axis]) + remainders_[i]);
    }
  }

  Arrays& arrays = finished_.arrays;
  arrays["points"] = Array::adopt({count, 3}, std::move(points_));
  if (!colours_.empty()) {
    colours_.resize(3 * count, kGrey);
    arrays["colours"] = Array::adopt({count, 3}, std::move(colours_));
  }
  if (std::ranges::any_of(intensity_, [](float value) { return value != 0; })) {
    intensity_.resize(count);
    arrays["intensity"] = Array::adopt({count}, std::move(intensity_));
  }
  if (dropped_) arrays["rows"] = Array::adopt({count}, std::move(rows_));
  if (lengths_.size() > 1) arrays["lengths"] = Array::of({std::ssize(lengths_)}, lengths_);
  return std::move(finished_);
}

}  // namespace ks
