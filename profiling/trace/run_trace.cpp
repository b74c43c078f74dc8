#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "profiling/model/wording.h"
#include "profiling/trace/builder.h"
#include "profiling/trace/readers.h"

namespace ks {
namespace {

using Kind = Event::Kind;
using Sort = TraceBuilder::Sort;

constexpr ThreadId kWorker{0, 1};
// Above it lie the ranges of the run and the op.
constexpr int kVariantDepth = 2;

Event eventAt(double startMs, double endMs, std::uint32_t name, std::uint32_t lane, Kind kind) {
  return {.start = std::llround(startMs * 1e6),
          .end = std::llround(endMs * 1e6),
          .name = name,
          .lane = lane,
          .kind = kind};
}

void addCall(TraceBuilder& builder, const Case& row, const TracedCall& call, std::uint32_t id) {
  const double start = row.startMs + call.startMs;
  const double end = start + call.ms;
  builder.add(eventAt(start, end, builder.text(rangeNameOf(row)), builder.threadLane(kWorker, Sort::Pushed),
                      Kind::Range));
  Event launch = eventAt(start, end, builder.text("one cold call, and the wait for it"),
                         builder.threadLane(kWorker, Sort::Calls), Kind::Call);
  launch.link = id;
  builder.add(launch);
  const auto device = std::max(row.device.index, 0);
  for (const auto& [entry, stream, from, to] : call.launches) {
    if (entry >= row.gpuWork.size()) continue;
    const GpuWork& work = row.gpuWork[entry];
    const Kind kind =
        work.name == "(copy)" ? Kind::Copy : (work.name == "(fill)" ? Kind::Fill : Kind::Kernel);
    Event event = eventAt(start + from, start + to, builder.text(work.name),
                          builder.streamLane(0, device, stream), kind);
    WorkShape shape{.registers = work.registers, .sharedBytes = work.sharedBytes};
    std::ranges::copy(work.grid, shape.grid.begin());
    std::ranges::copy(work.block, shape.block.begin());
    event.detail = builder.describe(shape);
    event.link = id;
    builder.add(event);
  }
}

}  // namespace

Trace traceOfRun(const Run& run) {
  TraceBuilder builder;
  builder.trace.format = "the worker's own ranges, and its CUPTI pass";
  builder.nameThread(kWorker, "kernelscope-worker");
  bool isCut = false;
  for (const Case& row : run.cases) {
    for (const Range& range : row.ranges) {
      if (range.depth == 0) continue;
      const bool isCase = range.depth == kVariantDepth && range.name == row.variant;
      builder.add(eventAt(row.startMs + range.startMs, row.startMs + range.endMs,
                          builder.text(isCase ? rangeNameOf(row) : range.name),
                          builder.threadLane(kWorker, Sort::Pushed), Kind::Range));
    }
    const auto& call = row.tracedCall;
    if (!call) continue;
    addCall(builder, row, *call, &row - run.cases.data());
    isCut = isCut || call->launches.size() == TracedCall::kMaxLaunches;
  }
  if (std::ranges::any_of(run.cases, [](const Case& row) { return row.tracedCall.has_value(); }))
    builder.trace.notes.push_back(
        "The GPU's lanes have only one call of each case" +
        (isCut ? ", and its first " + std::to_string(TracedCall::kMaxLaunches) + " launches." : "."));
  if (const std::string& problem = run.manifest.traceProblem; !problem.empty())
    builder.trace.notes.push_back(problem);
  return std::move(builder).finish();
}

}  // namespace ks
