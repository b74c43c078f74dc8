#include "profiling/report/export.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "kernels/core/pictures/attention_arrays.h"
#include "kernels/core/pictures/map_arrays.h"
#include "kernels/core/pictures/pick_arrays.h"
#include "kernels/core/warped_view.h"
#include "profiling/base/files.h"
#include "profiling/base/text.h"
#include "profiling/io/input.h"
#include "profiling/pictures/stored.h"
#include "profiling/report/destination.h"

namespace ks {
namespace {

template <class T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

Vector3 originOf(const Run& run) {
  for (const InputFacts& input : run.manifest.inputs) {
    if (input.cloud) return input.cloud->origin;
  }
  return {};
}

// In the order picked. Doubles only where the file's own coordinates need them.
std::string toPly(const Run& run, const Case& row) {
  const auto [samples, colours, intensity, rows] = SampledPoints::decode(RunArrays(run).pictureOf(row));
  const auto count = samples.size() / 3;
  const Vector3 origin = originOf(run);
  const bool wide = origin != Vector3{};
  std::string body;
  std::int64_t written = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto position = samples.values<float>().subspan(3 * i, 3);
    if (std::isnan(position[0])) continue;  // a slot that a short cloud could not fill
    ++written;
    for (std::size_t axis = 0; axis < 3; ++axis)
      wide ? append(body, position[axis] + origin[axis]) : append(body, position[axis]);
    for (std::int64_t c = 0; c < 3 && colours; ++c) append(body, colours.data<std::uint8_t>()[3 * i + c]);
    if (intensity) append(body, intensity.data<float>()[i]);
    if (rows) append(body, rows.data<std::int32_t>()[i]);
    if (samples.dim(0) > 1) append(body, static_cast<std::int32_t>(i / samples.dim(1)));
  }
  return fmt::format(
             "ply\nformat binary_little_endian 1.0\ncomment sampled by KernelScope\nelement vertex "
             "{0}\nproperty {1} x\nproperty {1} y\nproperty {1} z\n{2}{3}{4}{5}end_header\n",
             written, wide ? "double" : "float",
             colours ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
             intensity ? "property float intensity\n" : "", rows ? "property int row\n" : "",
             samples.dim(0) > 1 ? "property int cloud\n" : "") +
         body;
}

void requireWhole(bool whole) {
  if (whole) return;
  throw InputError(
      "this run kept only part of its large output. Run it again with --keep full, or in the window with "
      "Run, Keep whole arrays");
}

template <class DisparityAt>
std::string pfmOf(std::int64_t height, std::int64_t width, DisparityAt disparityAt) {
  std::string file = fmt::format("Pf\n{} {}\n-1\n", width, height);
  for (std::int64_t y = height - 1; y >= 0; --y) {
    for (std::int64_t x = 0; x < width; ++x) {
      const float disparity = disparityAt(y * width + x);
      append(file, std::isnan(disparity) ? std::numeric_limits<float>::infinity() : disparity);
    }
  }
  return file;
}

std::string bestMatchesToPfm(const Run& run, const Case& row) {
  const MapArrays::Map map = MapArrays::decode(RunArrays(run).pictureOf(row)).maps.front();
  requireWhole(map.stride == 1);
  return pfmOf(map.height, map.width,
               [values = map.values.values<float>()](std::int64_t pixel) { return values[pixel]; });
}

std::string toPfm(const Run& run, const Case& row) {
  if (MapArrays::hasMatchingCurves(row.view)) return bestMatchesToPfm(run, row);
  requireWhole(row.outputStride() <= 1);
  const BackgroundImage left = BackgroundImage::decode(RunArrays(run).pictureOf(row));
  const Array output = run.array(row.outputs.begin()->second);
  const auto height = left.height;
  const auto width = left.width;
  if (output.size() / warped::kChannels / width != height)
    throw InputError("the run's output does not fit its images");
  return pfmOf(height, width, [&](std::int64_t pixel) {
    return warped::disparity(output.data<float>() + pixel * warped::kChannels, pixel % width);
  });
}

}  // namespace

std::string exportEnding(const Case& row) {
  if (SampledPoints::isIn(row.view)) return ".ply";
  if (MapArrays::hasMatchingCurves(row.view)) return ".pfm";
  return StereoAttentionArrays::isIn(row.view) && !row.outputs.empty() ? ".pfm" : "";
}

void exportResult(const Run& run, const Case& row, const std::filesystem::path& file) {
  const std::string ending = exportEnding(row);
  if (ending.empty())
    throw InputError(fmt::format("{} {} has no sampled points or disparity to export", row.op, row.variant));
  if (lowerCase(file.extension().string()) != ending)
    throw InputError(
        fmt::format("the result of {} goes in a {} file, not {}", row.op, ending, file.string()));
  requireExportable(file, run.folder);
  writeAtomically(file, ending == ".ply" ? toPly(run, row) : toPfm(run, row));
}

}  // namespace ks
