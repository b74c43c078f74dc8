// The scalar measurements of a case. The terminal, the window and the reports show whatever is listed here.
//
// To add one, name it in `metric`, describe it in measurements(), and have the worker set it in
// Case::metrics.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "profiling/base/language.h"
#include "profiling/model/case.h"

namespace ks {

/// Keys of Case::metrics, and so of `metrics` in the JSON.
namespace metric {
inline constexpr const char* kMemoryBoundMs = "floor_ms";
inline constexpr const char* kEffectiveBandwidth = "bytes_per_s";
inline constexpr const char* kBandwidthUtilisation = "of_floor";
inline constexpr const char* kCompilationMs = "compilation_ms";
inline constexpr const char* kAutotuningMs = "autotuning_ms";
}  // namespace metric

struct Measurement {
  enum class Unit : std::uint8_t { Milliseconds, Bytes, BytesPerSecond, Count, Fraction };
  using Value = std::optional<double>;

  std::string name;  ///< for programs
  std::string label;
  Unit unit;
  std::string description;
  /// For a value that a case holds elsewhere than in its metrics.
  Value (*read)(const Case&) = nullptr;

  Value valueIn(const Case& row) const {
    if (read != nullptr) return read(row);
    const auto found = row.metrics.find(name);
    return found == row.metrics.end() ? Value() : found->second;
  }
};

/// In the order shown, and in the language of the calling thread.
inline std::vector<Measurement> measurements() {
  using enum Measurement::Unit;
  using Value = Measurement::Value;
  return {
      {mode::kCold, phrase("Cold"), Milliseconds,
       phrase("The median time by CUDA events, with L2 overwritten before each call."),
       [](const Case& row) { return row.warm() != nullptr ? medianOf(row.headline()) : Value(); }},
      {mode::kWarm, phrase("Warm"), Milliseconds,
       phrase("The median time by CUDA events, with L2 as the previous call left it."),
       [](const Case& row) { return medianOf(row.warm()); }},
      {mode::kGraph, phrase("Graph"), Milliseconds, phrase("The median time of a CUDA graph's replay, warm."),
       [](const Case& row) { return medianOf(row.series(mode::kGraph)); }},
      {mode::kHost, phrase("Host"), Milliseconds,
       phrase("The median time from the launch until the stream is synchronised, on the host's clock."),
       [](const Case& row) { return medianOf(row.series(mode::kHost)); }},
      {"cupti_ms", "CUPTI", Milliseconds,
       phrase(
           "The sum of the kernels' and copies' durations in one cold call, without the gaps between them."),
       [](const Case& row) { return row.cuptiMs(); }},
      {"launches", phrase("Launches"), Count, phrase("The kernels, copies and fills in one call."),
       [](const Case& row) { return row.gpuWork.empty() ? Value() : row.launches(); }},
      {"peak_bytes", phrase("Peak memory"), Bytes,
       phrase("The most memory that one call needs beyond its inputs and outputs."),
       [](const Case& row) { return Value(row.peakBytes); }},
      {metric::kCompilationMs, phrase("Compilation"), Milliseconds,
       phrase("The import of a Python file, and what its first call took beyond a later one. No other time "
              "includes it.")},
      {metric::kAutotuningMs, phrase("Autotuning"), Milliseconds,
       phrase(
           "What Triton took to compile and time its candidate configurations. No other time includes it.")},
      {metric::kMemoryBoundMs, phrase("Memory-bound time"), Milliseconds,
       phrase("The op's minimum traffic, divided by the measured bandwidth of a copy.")},
      {metric::kEffectiveBandwidth, phrase("Effective bandwidth"), BytesPerSecond,
       phrase("The op's minimum traffic, divided by the measured time.")},
      {metric::kBandwidthUtilisation, phrase("Bandwidth utilisation"), Fraction,
       phrase("The memory-bound time, divided by the measured time.")}};
}

/// False for a metric that an op reports about its own output.
inline bool isMeasurement(std::string_view name) {
  static const std::vector<Measurement> kAll = measurements();  // a name is the same in every language
  return std::ranges::count(kAll, name, &Measurement::name) > 0;
}

}  // namespace ks
