#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/api/spec.h"
#include "kernels/api/verdict.h"
#include "profiling/run/statistics.h"

namespace ks {

/// The ways of timing a call. The plain ones are events with nothing holding the stream, so they include
/// the gaps in which the GPU waits for the host.
namespace mode {
inline constexpr const char* kCold = "cold";
inline constexpr const char* kWarm = "warm";
inline constexpr const char* kColdPlain = "cold_plain";
inline constexpr const char* kWarmPlain = "warm_plain";
inline constexpr const char* kWall = "wall";
}  // namespace mode

struct Series {
  std::string mode;
  std::vector<double> samplesMs;  ///< in the order taken
  Summary summary;

  static Series of(std::string mode, std::vector<double> samplesMs);
};

/// A part of an op that chains others, timed alone.
struct Stage {
  std::string name;
  Series time;
};

/// One of the worker's NVTX ranges, as its own clock saw it.
struct Range {
  std::string name;
  int depth = 0;
  double startMs = 0;  ///< since the case began
  double endMs = 0;
};

/// One variant of one op with one set of parameters: a row of the table.
struct Case {
  std::string op;
  std::string variant;
  std::string device;    ///< "cpu" or "cuda:N"
  std::string workload;  ///< only in a benchmark
  Params params;
  int group = 0;  ///< cases that share a problem, and so a reference
  Judgement judgement;
  std::map<std::string, double> metrics;
  std::vector<Series> timings;
  std::vector<Stage> stages;
  std::size_t workspaceBytes = 0;
  std::optional<double> firstCallMs;
  std::string timingNote;
  std::map<std::string, std::string> outputs;  ///< port to .npy path, inside the run folder
  std::int64_t outputStride = 1;
  std::map<std::string, std::string> view;  ///< the picture's other arrays, likewise
  double startMs = 0;                       ///< since the run began
  std::vector<Range> ranges;
  std::string log;  ///< the end of what the worker printed during the case

  bool isReference() const { return variant == kReference; }
  const Series* series(std::string_view wanted) const;
  /// The cold time on a GPU and the wall time on a CPU; null if the case was not timed.
  const Series* headline() const;
  const Series* warm() const;
};

Json toJson(const Case& row);
Case caseFromJson(const Json& json);

struct Speedup {
  double factor;
  std::string mode;
};

/// How many times faster `row` is than `other`. Only for right answers, timed the same way on the same kind
/// of device.
std::optional<Speedup> speedup(const Case& row, const Case& other);

/// The case of the same group with that variant, or null.
const Case* sibling(std::span<const Case> cases, const Case& row, std::string_view variant);
std::optional<Speedup> speedupOverReference(std::span<const Case> cases, const Case& row);

}  // namespace ks
