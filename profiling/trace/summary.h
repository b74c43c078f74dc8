// A trace's tables, the same in the terminal and the window.
#pragma once

#include <optional>

#include "profiling/io/source.h"
#include "profiling/trace/operators.h"

namespace ks {

/// The events of one kind and name that overlap a span, but for ranges that lie all round it. Times are
/// nanoseconds.
struct Tally {
  Event::Kind kind{};
  std::uint32_t name = 0;
  std::int64_t count = 0;
  std::int64_t total = 0;  ///< of their parts inside the span
  double median = 0;       ///< of their whole lengths
  double share = 0;        ///< of all GPU work in the span; for what is not GPU work, of the span
  /// How long the GPU ran nothing: just before each piece of GPU work, and during anything else. None for a
  /// process that has no GPU work.
  std::optional<std::int64_t> gpuIdle;
  std::optional<std::int64_t> onGpu;  ///< of ranges: the sum of their projections

  bool isGpuWork() const { return kind >= Event::Kind::Kernel; }
};

struct TraceSummary {
  TimeSpan span;
  std::vector<Tally> tallies;  ///< the longest total first
  std::vector<OperatorTime> operators;
  std::map<int, std::int64_t> idleByGpu;

  std::int64_t countOf(Event::Kind kind) const;
  std::int64_t totalOf(Event::Kind kind) const;
};

TraceSummary summarise(const Trace& trace, TimeSpan span, const Progress& progress = {});

std::string formatNanoseconds(double nanoseconds);
/// "1.52 s: 4,010 kernels take 535 ms; GPU 0 is idle for 12%"
std::string describe(const TraceSummary& summary);
/// Kind, count, total, median, share, GPU idle time, time on the GPU, and name, which for a kernel is the
/// short one.
std::vector<std::string> cellsOf(const Trace& trace, const Tally& tally);

}  // namespace ks
