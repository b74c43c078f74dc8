// A trace in memory, whatever it was read from: events in lanes, with each GPU operation tied to its launch.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace ks {

/// In nanoseconds.
struct TimeSpan {
  std::int64_t start = 0;
  std::int64_t end = 0;

  std::int64_t length() const { return end - start; }
  bool operator==(const TimeSpan&) const = default;
};

/// A damaged file's times may not add up within 64 bits.
inline void addTime(std::int64_t& sum, std::int64_t more) {
  if (__builtin_add_overflow(sum, more, &sum)) sum = INT64_MAX;
}

inline constexpr std::uint32_t kNoEvent = UINT32_MAX;

/// 32 bytes, since there can be millions.
struct Event {
  /// A projection is the span of the GPU work that a range launched. A graph is one that was recorded whole.
  enum class Kind : std::uint8_t { Range, Mark, Operator, Call, Projection, Kernel, Copy, Fill, Graph };

  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t name = 0;    ///< among the trace's texts
  std::uint32_t detail = 0;  ///< likewise; of a projection, how many launches it has
  /// From GPU work to its launch call, and from a call to its first work; between a range and its projection.
  std::uint32_t link = kNoEvent;
  std::uint32_t lane : 23 = 0;
  bool unclosed : 1 = false;
  Kind kind : 8 = Kind::Range;

  bool isGpuWork() const { return kind >= Kind::Kernel; }
};

const char* toString(Event::Kind kind);

/// One call of an operator, or one range, under which GPU work was launched.
struct OperatorCall {
  /// The last two stand for a graph's launch, and for a launch outside any operator or range.
  enum class Kind : std::uint8_t { Operator, Range, Graph, None };

  std::uint32_t name = 0;  ///< among the trace's texts, without the fields that emit_nvtx adds
  std::uint32_t event = 0;
  std::uint32_t parent = kNoEvent;  ///< the call round it, which comes earlier among the calls
  /// The call whose self time its work is: itself, or for a range, an operator round it.
  std::uint32_t owner = 0;
  Kind kind = Kind::Operator;
  bool isRecursive = false;  ///< a call round it has the same name
};

const char* toString(OperatorCall::Kind kind);

/// Events of one sort, on one thread or stream.
struct Lane {
  std::string owner;  ///< the thread or the GPU
  std::string title;
  std::int64_t process = 0;
  std::int64_t thread = 0;  ///< or stream
  int device = -1;          ///< none, for a thread's lane
  /// Where each row begins among the events, and then where the last ends. A row is in order, with no
  /// overlap.
  std::vector<std::uint32_t> rows;
};

/// When a GPU ran anything.
class BusyTime {
 public:
  explicit BusyTime(std::vector<TimeSpan> work);
  std::int64_t idleWithin(TimeSpan span) const;
  /// Since when the GPU had been idle at this start of some work; `start` itself for the first.
  std::int64_t idleSince(std::int64_t start) const;

 private:
  std::int64_t busyBefore(std::int64_t time) const;

  std::vector<TimeSpan> spans_;
  std::vector<std::int64_t> sums_;  ///< of the spans before each
};

struct Trace {
  struct Gpu {
    std::string title;
    BusyTime busy;
  };

  std::vector<Event> events;
  std::vector<Lane> lanes;
  std::vector<std::uint32_t> order;                      ///< of the lanes, for showing: GPUs, then threads
  std::vector<std::string> texts;                        ///< valid UTF-8, on one line; the first is blank
  std::map<std::uint32_t, std::uint32_t> shortNames;     ///< of kernels, by their full ones; no two are equal
  std::map<std::uint32_t, std::uint32_t> functionNames;  ///< likewise, where the file gives them
  std::vector<OperatorCall> operatorCalls;               ///< none if no GPU work has an operator or a range
  std::vector<std::uint32_t> callOfWork;  ///< by event, if there are calls: the innermost round its launch
  std::int64_t steps = 0;                 ///< those that torch.profiler marked, and that launched GPU work
  std::map<int, Gpu> gpus;
  TimeSpan extent;
  std::int64_t closedRanges = 0;  ///< that the file gives an end, whether or not it can be true
  std::string format;
  std::string nsysVersion, schemaVersion;
  std::filesystem::path file;    ///< as it was named; blank for a run's own ranges
  std::filesystem::path report;  ///< the .nsys-rep, if there is one
  std::vector<std::string> notes;

  /// A kernel's short name, or any other name as it is.
  const std::string& labelOf(Event::Kind kind, std::uint32_t name) const;
  const std::string& labelOf(const Event& event) const { return labelOf(event.kind, event.name); }
  std::uint32_t indexOf(const Event& event) const { return &event - events.data(); }
  /// The events of a row that overlap or touch the span.
  std::span<const Event> within(const Lane& lane, std::size_t row, TimeSpan span) const;
  /// The ranges that hold an event, or its launch call, on its own thread: the innermost first. A range
  /// holds itself.
  std::vector<std::uint32_t> rangesRound(std::uint32_t event) const;
};

}  // namespace ks
