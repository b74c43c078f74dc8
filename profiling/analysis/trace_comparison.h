// What changed between two traces. Each is one sample, so there is no interval, and no verdict.
#pragma once

#include <filesystem>
#include <optional>

#include "kernels/core/json.h"
#include "profiling/trace/trace.h"

namespace ks {

/// What each trace's calls and times are divided by.
struct StepCounts {
  std::int64_t before = 1, after = 1;

  /// From "OLD,NEW"; none for a blank. Throws InputError.
  static std::optional<StepCounts> parse(std::string_view text);
};

/// A kernel, a copy or an operator in one trace, for each step. Times are nanoseconds on the GPU.
struct GpuUsage {
  std::string name;
  double calls = 0;
  double self = 0;
  double total = 0;  ///< differs from `self` only for an operator

  double mean() const { return calls > 0 ? self / calls : 0; }
};

struct UsageChange {
  std::string kind;
  std::optional<GpuUsage> before, after;  ///< at least one
  std::string shortName{};

  const std::string& name() const;
  double difference() const;
  double totalDifference() const;
  bool isUnchanged() const;
  /// New over old; none if either is missing, or the old took no time.
  std::optional<double> ratio() const;
};

/// All that a comparison needs of a trace.
struct TraceTotals {
  struct Entry {
    std::string kind;
    GpuUsage usage;
  };

  /// Throws InputError if it has no GPU work.
  explicit TraceTotals(const Trace& trace);

  std::filesystem::path file;
  std::string format;
  std::vector<std::string> gpus;  ///< each one's name, or a blank
  std::int64_t steps = 0;         ///< as it marks them
  double gpuTime = 0;
  std::vector<Entry> work, operators;
};

struct TraceComparison {
  TraceTotals before, after;
  StepCounts steps{};
  /// The largest difference first. There are no operators unless both traces have them.
  std::vector<UsageChange> work{}, operators{};
  std::vector<std::string> warnings{};

  bool isPerStep() const { return steps.before != 1 || steps.after != 1; }
  double oldTime() const { return before.gpuTime / static_cast<double>(steps.before); }
  double newTime() const { return after.gpuTime / static_cast<double>(steps.after); }
};

/// Without `steps`, it takes those that both traces mark, or else compares them whole.
TraceComparison compareTraces(const TraceTotals& before, const TraceTotals& after,
                              std::optional<StepCounts> steps = {});
/// Whether the two are to be compared as traces. Throws InputError for one trace and one run.
bool areTraces(const std::filesystem::path& before, const std::filesystem::path& after);

Json toJson(const TraceComparison& comparison);

}  // namespace ks
