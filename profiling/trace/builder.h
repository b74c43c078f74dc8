#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include "profiling/io/source.h"
#include "profiling/trace/operators.h"

namespace ks {

struct ThreadId {
  std::int64_t process = 0;
  std::int64_t thread = 0;

  auto operator<=>(const ThreadId&) const = default;
};

/// What a tool tip says of GPU work. Zeros are left out.
struct WorkShape {
  std::array<std::int64_t, 3> grid{}, block{};
  std::int64_t registers = 0, sharedBytes = 0, bytes = 0;

  auto operator<=>(const WorkShape&) const = default;
};

/// Takes a reader's events in any order.
class TraceBuilder {
 public:
  /// A thread's lanes. Ranges that start and end may overlap, and those that cross end on another thread.
  enum class Sort : std::uint8_t { Pushed, Started, Crossing, Marks, Operators, Calls };

  TraceBuilder() { text(""); }

  std::uint32_t text(std::string_view bytes);
  std::uint32_t describe(const WorkShape& shape);
  std::uint32_t threadLane(ThreadId thread, Sort sort, std::uint32_t domain = 0);
  std::uint32_t streamLane(std::int64_t process, int device, std::int64_t stream);
  void nameThread(ThreadId thread, std::string_view name) { threadNames_[thread] = text(name); }
  void nameGpu(int device, std::string_view name) { gpuNames_[device] = text(name); }
  void nameFunction(std::uint32_t kernel, std::uint32_t name) {
    trace.functionNames.try_emplace(kernel, name);
  }
  /// The work of that correlation id was launched by the operator whose `link` is `externalId`.
  void tieToOperator(std::uint32_t correlation, std::uint32_t externalId) {
    externalIds_.emplace_back(correlation, externalId);
  }

  /// Its `link` is the correlation id that ties a call to its work, within a process. Throws InputError for a
  /// time that no clock gives.
  void add(Event event);
  /// Makes time count from the first event.
  void startAtZero();
  /// Reports shares from 0 to 1.
  Trace finish(const Progress& progress = {}) &&;

  Trace trace;

 private:
  // On a GPU or not; the GPU or process; the stream or thread; the sort; the domain or process.
  using LaneKey = std::array<std::int64_t, 5>;

  std::uint32_t laneOf(const LaneKey& key, const Lane& fresh);
  void settleEnds();
  void addProjections();
  void addOperators(const NamedOperators& named);
  void nameKernels();
  void nameLanes();
  void noteGpus();

  std::deque<std::string> raw_;
  std::unordered_map<std::string_view, std::uint32_t> textIds_;
  std::map<WorkShape, std::uint32_t> details_;
  std::map<LaneKey, std::uint32_t> laneIds_;
  std::map<ThreadId, std::uint32_t> threadNames_;
  std::map<int, std::uint32_t> gpuNames_;
  ExternalIds externalIds_;
};

}  // namespace ks
