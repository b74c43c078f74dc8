#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/spec.h"
#include "kernels/core/verdict.h"
#include "profiling/model/counters.h"
#include "profiling/model/device_id.h"
#include "profiling/model/estimate.h"
#include "profiling/model/statistics.h"

namespace ks {

/// The ways of timing a call. Cold and warm queue the call behind a blocking kernel, which leaves launch
/// overhead out. The plain ones use CUDA events alone, so they include it.
namespace mode {
inline constexpr const char* kCold = "cold";
inline constexpr const char* kWarm = "warm";
inline constexpr const char* kColdPlain = "cold_plain";
inline constexpr const char* kWarmPlain = "warm_plain";
inline constexpr const char* kGraph = "graph";
inline constexpr const char* kHost = "host";
inline constexpr const char* kWall = "wall";
/// By another benchmark's own method.
inline constexpr const char* kReported = "reported";
}  // namespace mode

struct Series {
  std::string mode;
  std::vector<double> samplesMs;  ///< in the order taken
  Summary summary;

  static Series of(std::string mode, std::vector<double> samplesMs);
};

/// None for a null series.
std::optional<double> medianOf(const Series* series);

/// Something that is timed alone: a part of an op that chains others, a kernel's `prepare`, or a transfer.
struct Stage {
  enum class Kind : std::uint8_t { Part, Plan, HostToDevice, DeviceToHost };

  std::string name;
  Series time;
  Kind kind = Kind::Part;

  /// A part is named by its op's spec.
  static const char* nameOf(Kind kind) {
    return std::array{"", "plan", "inputs to the GPU", "outputs to the host"}.at(
        static_cast<std::size_t>(kind));
  }
};

/// One of the worker's NVTX ranges, as its own clock saw it.
struct Range {
  std::string name;
  int depth = 0;
  double startMs = 0;  ///< since the case began
  double endMs = 0;
};

/// A search for one fault.
struct Audit {
  enum class Outcome : std::uint8_t { Passed, Failed, NotRun };

  std::string fault;
  Outcome outcome = Outcome::NotRun;
  std::string detail;  ///< what was seen, or why it could not run
};

std::string toString(Audit::Outcome outcome);

/// What a launch's block size, registers and shared memory allow.
struct Occupancy {
  double percent = 0;  ///< of an SM's warp slots
  double waves = 0;
  OccupancyLimiter limiter = OccupancyLimiter::Warps;
};

/// What CUPTI saw of one kernel, copy or fill in a call. Launches of one name and shape are one entry.
struct GpuWork {
  std::string name;
  int launches = 1;
  double ms = 0;  ///< all of them together: the median over some cold calls
  std::array<int, 3> grid{}, block{};
  int registers = 0;
  int sharedBytes = 0;
  bool onOwnStream = true;
  std::optional<Occupancy> occupancy{};

  bool isKernel() const { return grid[0] > 0; }
};

/// The name of the last entry of a call that has too many, which stands for all that follow.
inline constexpr const char* kOtherGpuWork = "(the rest)";

/// The last call of the CUPTI pass, for the timeline.
struct TracedCall {
  struct Launch {
    std::size_t work;  ///< its entry in the case's `gpuWork`
    int stream;
    double startMs, endMs;  ///< since the call began
  };
  static constexpr std::size_t kMaxLaunches = 500;

  double startMs = 0;  ///< since the case began
  double ms = 0;
  std::vector<Launch> launches;
};

/// The GPU as NVML saw it between the blocks of samples. A reading that failed is 0, or has no value.
struct GpuState {
  int minMhz = 0, maxMhz = 0, memoryMhz = 0;
  int celsius = 0;
  std::optional<int> otherProcesses;
  std::optional<std::vector<std::string>> throttles;
};

/// The FLOPs and bytes of one call, and its device's peak rate of each, which is 0 if it was not measured.
struct RooflineData {
  double operations = 0, bytes = 0;
  double peakOperationsPerMs = 0, peakBytesPerMs = 0;
};

/// What the edge cases that a variant passed have varied.
struct Coverage {
  std::map<std::string, std::array<double, 2>> ranges;  ///< of axes and numeric parameters
  /// Of choices, and "given" or "absent" for optional ports.
  std::map<std::string, std::set<std::string>> values;
};

/// What the edge cases found.
struct EdgeCaseResults {
  bool isLong = false;  ///< the set of `--stress`
  int passed = 0, declined = 0;
  std::vector<std::string> failed{};  ///< the cases' names
  std::set<std::string> whyDeclined{};
  /// The cases that could not be tried here, with the reason.
  std::map<std::string, std::string> leftOut{};
  Coverage covered{};
};

/// A failure's input, as small as it could be made.
struct Replay {
  std::string file;   ///< inside the run folder
  std::string sizes;  ///< "N=3"
  /// The command that runs it, without `--input` and the file.
  std::vector<std::string> command;
};

/// One build of a user's kernel.
struct KernelBuild {
  std::string kernel;  ///< the name that all builds of the file share
  std::string file;    ///< as `--kernel` takes it
  std::map<std::string, std::string> constants;
  bool isSerial = false;  ///< its library cannot start a thread, and uses none of OpenMP's or libtorch's
};

/// One of the inputs or outputs of a call.
struct TensorInfo {
  std::string name;
  Shape shape;
  std::string dtype;
  bool isOutput = false;
};

/// The largest errors in a call's floating-point outputs: against float64 where the op has that result, and
/// otherwise against the reference. Neither is finite if an element is NaN or infinite and should not be.
struct MaxErrors {
  double absolute = 0;
  double relative = 0;  ///< over the elements that are further from zero than their tolerance
};

/// One variant of one op with one set of parameters: a row of the table.
struct Case {
  std::string op;
  std::string variant;
  DeviceId device;
  std::string workload;  ///< only in a benchmark
  Params params;
  std::optional<KernelBuild> build;  ///< only of a user's kernel
  int group = 0;                     ///< cases that share a problem, and so a reference
  Judgement judgement;
  std::vector<TensorInfo> tensors;  ///< empty if it gave no output
  std::optional<MaxErrors> maxErrors;
  std::map<std::string, double> metrics;  ///< the op's own, and those of measurements.h
  std::vector<Series> timings;
  std::vector<Stage> stages;
  std::size_t workspaceBytes = 0;
  std::optional<std::size_t> peakBytes;  ///< that a call needs beyond its ports, its workspace included
  std::optional<bool> repeatable;        ///< bit for bit
  std::vector<Audit> audits;
  std::vector<GpuWork> gpuWork;
  std::optional<TracedCall> tracedCall;
  std::optional<GpuState> gpuState;
  std::optional<double> emptyKernelMs;  ///< timed as the cold mode times a call
  std::optional<RooflineData> roofline;
  std::optional<CaseCounters> counters;
  std::vector<Bottleneck> diagnosis;  ///< the most time at stake first
  std::optional<EdgeCaseResults> edgeCases;
  std::optional<Replay> replay;
  std::optional<double> firstCallMs;
  /// It is right on the user's input and has a first time. Its audits, edge cases and timing are still to
  /// come.
  bool isProvisional = false;
  std::string timingNote;
  std::string degenerate;  ///< why the input tests nothing; blank if it does test the kernel
  std::map<std::string, std::string> outputs;         ///< port to .npy path, inside the run folder
  std::map<std::string, std::int64_t> outputStrides;  ///< by port; above 1, it is thinned
  std::map<std::string, std::string> view;            ///< the picture's other arrays, likewise
  double startMs = 0;                                 ///< since the run began
  std::vector<Range> ranges;
  std::string log;  ///< the end of what the worker printed during the case

  bool isReference() const { return variant == kReference; }
  /// Whether it is the reference, torch.eager or torch.compile.
  bool runsTorch() const { return isReference() || isInPyTorch(variant); }
  /// Timed by another benchmark, which checks nothing. Its verdict is `skipped`.
  bool isImported() const { return series(mode::kReported) != nullptr; }
  /// The largest of `outputStrides`.
  std::int64_t outputStride() const;
  const Series* series(std::string_view wanted) const;
  /// The cold time on a GPU and the wall time on a CPU; null if the case was not timed.
  const Series* headline() const;
  const Series* warm() const;
  /// The sum of `gpuWork`.
  std::optional<double> cuptiMs() const;
  /// The kernels, copies and fills in one call.
  int launches() const;
  /// Replaces any earlier audit of that fault.
  void noteAudit(const std::string& fault, Audit::Outcome outcome, std::string detail = {});
};

Json toJson(const Range& range);
void fromJson(const Json& json, Range& range);
Json toJson(const Case& row);
void fromJson(const Json& json, Case& row);

struct Speedup {
  Estimate factor;
  std::string mode;
  bool different;              ///< whether the samples show that the two times differ
  bool tooFewSamples = false;  ///< for anything but a wide gap to show
};

/// How many times faster `row` is than `other`. Only for right answers, timed the same way on the same kind
/// of device.
std::optional<Speedup> speedup(const Case& row, const Case& other);

/// The first of the headline modes that both were timed in, or null.
const char* sharedMode(const Case& a, const Case& b);

/// Cut into the runs of cases that share a problem.
std::vector<std::span<const Case>> groupsOf(std::span<const Case> cases);
/// The case of the same group with that variant, or null.
const Case* sibling(std::span<const Case> cases, const Case& row, std::string_view variant);
/// Over the variant `base` of the same problem.
std::optional<Speedup> speedupOver(std::span<const Case> cases, const Case& row,
                                   std::string_view base = kReference);

}  // namespace ks
