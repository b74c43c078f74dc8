#include "profiling/inputs/input.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "profiling/inputs/file.h"
#include "profiling/inputs/image.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

void addBounds(const std::vector<Vector3>& points, Json& facts) {
  facts["min"] = facts["max"] = facts["mean"] = nullptr;
  if (points.empty()) return;
  Vector3 low = points[0];
  Vector3 high = points[0];
  std::array<long double, 3> sum{};
  for (const auto& point : points) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
      sum[axis] += point[axis];
    }
  }
  facts["min"] = low;
  facts["max"] = high;
  for (const long double total : sum) facts["mean"].push_back(static_cast<double>(total / points.size()));
}

}  // namespace

Input cloudInput(const std::string& name, Cloud cloud) {
  const auto count = cloud.points.size();
  const auto isFinite = [](double value) { return std::isfinite(value); };
  if (const auto dropped =
          std::erase_if(cloud.points, [&](const Vector3& p) { return !std::ranges::all_of(p, isFinite); })) {
    cloud.notes.push_back(
        fmt::format("{} points that are not finite are dropped; indices count the rest", dropped));
  }
  const Vector3 origin = chooseOrigin(cloud.points);
  if (origin != Vector3{}) {
    cloud.notes.push_back(fmt::format("the origin ({:.12g}) is subtracted, since float32 would lose detail",
                                      fmt::join(origin, ", ")));
  }

  Array points(DType::Float32, {std::ssize(cloud.points), 3});
  auto* coordinate = points.data<float>();
  for (const auto& point : cloud.points) {
    for (std::size_t axis = 0; axis < 3; ++axis, ++coordinate) {
      *coordinate = static_cast<float>(point[axis] - origin[axis]);
      if (!std::isfinite(*coordinate))
        throw InputError(fmt::format("the coordinate {} is beyond float32's range", point[axis]));
    }
  }
  Json facts{{"kind", kCloud},
             {"name", name},
             {"format", cloud.format},
             {"points", count},
             {"finite_points", cloud.points.size()}};
  addBounds(cloud.points, facts);
  facts["origin"] = origin;
  facts["notes"] = cloud.notes;
  facts["files"] = Json::array();
  return {kCloud, name, {{"points", points}}, facts};
}

Json describeFile(const char* role, const std::filesystem::path& path, std::string_view bytes) {
  return {{"role", role}, {"path", path.string()}, {"bytes", bytes.size()}, {"sha256", sha256(bytes)}};
}

bool isImageFile(const std::filesystem::path& path) {
  const std::string ending = lowerCase(path.extension().string());
  constexpr std::array kEndings{".png", ".pfm", ".jpg", ".jpeg", ".pgm", ".ppm", ".tif", ".tiff"};
  if (std::ranges::find(kEndings, ending) != kEndings.end()) return true;
  std::string start(4, '\0');
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), 4);
  return isPng(start);
}

Input loadInput(const std::filesystem::path& path, const InputOptions& options) {
  if (isImageFile(path)) return loadPair(path, options);
  return parseFile(path, [&](std::string_view bytes) {
    const std::string name = path.filename().string();
    Input input = cloudInput(name, readCloud(bytes, name, options.columns));
    input.facts["files"].push_back(describeFile("cloud", path, bytes));
    return input;
  });
}

void requireRunnable(const Input& input) {
  if (input.kind == kCloud && input.arrays.at("points").size() == 0)
    throw InputError(input.name + " has no finite points");
}

std::vector<std::string> describeInput(const Json& facts) {
  std::vector<std::string> lines;
  if (facts.at("kind") == kCloud) {
    lines.push_back(fmt::format("{} points ({})", facts.at("finite_points").get<std::int64_t>(),
                                facts.at("format").get<std::string>()));
    for (int axis = 0; axis < 3 && !facts.at("min").is_null(); ++axis) {
      const double low = facts.at("min").at(axis);
      const double high = facts.at("max").at(axis);
      // Enough digits to tell the two ends apart.
      const double ratio = high > low ? std::max(std::abs(low), std::abs(high)) / (high - low) : 1e6;
      const int digits = std::clamp(5 + static_cast<int>(std::log10(ratio)), 5, 15);
      lines.push_back(fmt::format("{:c} from {:.{}g} to {:.{}g}", 'x' + axis, low, digits, high, digits));
    }
  } else {
    lines.push_back(
        fmt::format("stereo pair, {} × {}", facts.at("width").get<int>(), facts.at("height").get<int>()));
    if (const Json& truth = facts.at("truth"); truth.is_null()) {
      lines.emplace_back("no true disparity");
    } else {
      lines.push_back(fmt::format("true disparity {:.3g} to {:.3g}, at {} pixels",
                                  truth.at("min").get<double>(), truth.at("max").get<double>(),
                                  truth.at("valid_pixels").get<std::int64_t>()));
    }
  }
  for (const auto& note : facts.at("notes")) lines.push_back(note);
  return lines;
}

}  // namespace ks
