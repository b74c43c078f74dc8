// Reads Chrome's trace format, as PyTorch's profiler, Triton's Proton and JAX write it.
#include <algorithm>
#include <charconv>
#include <set>

#include <optional>
#include "profiling/base/text.h"
#include "profiling/trace/builder.h"
#include "profiling/trace/json_stream.h"
#include "profiling/trace/readers.h"

namespace ks {
namespace {

using Kind = Event::Kind;
using Sort = TraceBuilder::Sort;

constexpr double kReadingShare = 0.85;
constexpr std::array<std::pair<std::string_view, Kind>, 12> kCategories{{{"kernel", Kind::Kernel},
                                                                         {"Kernel", Kind::Kernel},
                                                                         {"gpu_memcpy", Kind::Copy},
                                                                         {"Memcpy", Kind::Copy},
                                                                         {"gpu_memset", Kind::Fill},
                                                                         {"Memset", Kind::Fill},
                                                                         {"gpu_graph", Kind::Graph},
                                                                         {"cuda_runtime", Kind::Call},
                                                                         {"cuda_driver", Kind::Call},
                                                                         {"Runtime", Kind::Call},
                                                                         {"user_annotation", Kind::Range},
                                                                         {"nvtx", Kind::Range}}};
// Projections are worked out anew, a wait is no work, and the profiler's own span says nothing.
constexpr std::array<std::string_view, 3> kLeftOut{"gpu_user_annotation", "cuda_sync", "Trace"};

std::int64_t integerIn(std::string_view text, std::int64_t otherwise = 0) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

// In decimal, since microseconds from 1970 leave a double no room for nanoseconds.
std::int64_t nanosecondsIn(std::string_view microseconds) {
  const std::string_view written = microseconds;
  const bool negative = microseconds.starts_with('-');
  if (negative) microseconds.remove_prefix(1);
  std::int64_t exponent = 3;
  if (const auto mark = microseconds.find_first_of("eE"); mark != std::string_view::npos) {
    const std::string_view power = microseconds.substr(mark + 1);
    exponent += std::clamp<std::int64_t>(integerIn(power.substr(power.starts_with('+') ? 1 : 0)), -400, 400);
    microseconds = microseconds.substr(0, mark);
  }
  std::int64_t wanted = std::ssize(microseconds.substr(0, microseconds.find('.'))) + exponent;
  std::int64_t value = 0;
  const auto append = [&](char digit) {
    if (digit < '0' || digit > '9' || value > INT64_MAX / 20)
      throw InputError("the time '" + std::string(written.substr(0, 40)) +
                       "' is no number, or is out of range");
    value = 10 * value + (digit - '0');
    --wanted;
  };
  for (const char c : microseconds) {
    if (c == '.') continue;
    if (wanted > 0) {
      append(c);
    } else if (wanted-- == 0 && c >= '5') {
      ++value;
    }
  }
  while (wanted > 0) append('0');
  return negative ? -value : value;
}

// PyTorch calls a thread "thread 7 (python)".
std::string_view withoutNumber(std::string_view name) {
  const auto open = name.find('(');
  return name.starts_with("thread ") && open != std::string_view::npos && name.ends_with(')')
             ? name.substr(open + 1, name.size() - open - 2)
             : name;
}

class Reader {
 public:
  Reader(const std::filesystem::path& path, const Progress& progress)
      : json_(path, [&progress](double share) { progress(kReadingShare * share); }), progress_(progress) {}

  Trace read() {
    builder_.trace.format = "Chrome JSON";
    bool found = false;
    if (json_.take('[')) {
      // The format lets a bare list lack its end.
      for (; json_.peek() == '{'; json_.take(',')) readEvent();
      found = phased_;
      if (found && !json_.take(']')) {
        if (json_.peek() != 0) json_.refuse();
        builder_.trace.notes.emplace_back(
            "The list of events has no end, so the file may have been cut short.");
      }
    }
    // Proton writes a document for each stream, one after another. Reading to the end also checks a gzip
    // stream.
    while (json_.peek() == '{') {
      json_.object([&](std::string_view key) {
        found = found || key == "traceEvents";
        if (key == "benchmarks")
          throw InputError("it holds a benchmark's results, not a trace; `report` and `compare` read those");
        json_.array([&] { key == "traceEvents" ? readEvent() : readOther(key); });
      });
    }
    if (found && json_.peek() != 0) json_.refuse();
    if (!found)
      throw InputError(
          "it is no trace: not an .nsys-rep, an SQLite export of one, or Chrome JSON with traceEvents");
    for (const auto& [key, events] : open_) {
      for (const Event& event : events) builder_.add(event);
    }
    builder_.startAtZero();
    return std::move(builder_).finish(
        [&](double share) { progress_(kReadingShare + (1 - kReadingShare) * share); });
  }

 private:
  struct Fields {
    std::string phase, category, name, process, thread, id, given, origin, start, length;
    std::int64_t device = -1, stream = -1, correlation = kNoEvent, externalId = 0;
    WorkShape shape;
    std::optional<Kind> xlaKind;
  };

  void readOther(std::string_view list) {
    int id = 0;
    std::string name;
    json_.object([&](std::string_view key) {
      const std::string_view value = json_.value();
      if (key == "id") id = static_cast<int>(integerIn(value));
      if (key == "name") name = value;
    });
    if (list == "deviceProperties") builder_.nameGpu(id, name);
  }

  // XLA's events have no category. Its details read "regs:16 static_shared:0 grid:8,1,1 block:128,1,1".
  void readXlaDetails(std::string_view key, std::string_view details) {
    if (key == "kernel_details") now_.xlaKind = Kind::Kernel;
    if (key == "memcpy_details") now_.xlaKind = Kind::Copy;
    if (key == "memset_details") now_.xlaKind = Kind::Fill;
    for (const std::string_view word : splitWords(details)) {
      const std::string_view name = word.substr(0, word.find(':'));
      std::string_view value = word.substr(word.find(':') + 1);
      if (name == "regs") now_.shape.registers = integerIn(value);
      if (name.ends_with("_shared"))
        now_.shape.sharedBytes += std::clamp<std::int64_t>(integerIn(value), 0, INT32_MAX);
      if (name == "size" || name == "num_bytes") now_.shape.bytes = integerIn(value);
      if (name != "grid" && name != "block") continue;
      for (auto& extent : name == "grid" ? now_.shape.grid : now_.shape.block) {
        extent = integerIn(value);
        value.remove_prefix(value.find(',') + 1);
      }
    }
  }

  // XLA's GPUs are processes named "/device:GPU:0", whose streams are threads named "Stream #13(Compute)".
  void readMetadata() {
    constexpr std::string_view kGpu = "/device:GPU:";
    constexpr std::string_view kStream = "Stream #";
    const std::string_view given = now_.given;
    if (const auto at = given.find(kGpu); now_.name == "process_name" && at != std::string_view::npos)
      xlaGpus_[now_.process] = integerIn(given.substr(at + kGpu.size()));
    if (now_.name != "thread_name") return;
    if (given.starts_with(kStream))
      xlaStreams_[{now_.process, now_.thread}] = integerIn(given.substr(kStream.size()));
    builder_.nameThread(thread(), withoutNumber(given));
  }

  // A GPU's other threads, such as "XLA Ops", repeat its streams' work under other names.
  std::optional<Kind> xlaKind() {
    const auto gpu = xlaGpus_.find(now_.process);
    if (gpu == xlaGpus_.end())
      return !xlaGpus_.empty() && now_.correlation != kNoEvent ? Kind::Call : now_.xlaKind;
    now_.device = gpu->second;
    const auto stream = xlaStreams_.find({now_.process, now_.thread});
    if (stream == xlaStreams_.end()) return now_.xlaKind;
    now_.stream = stream->second;
    if (now_.name.starts_with("Memcpy")) return Kind::Copy;
    return now_.name.starts_with("Memset") ? Kind::Fill : now_.xlaKind.value_or(Kind::Kernel);
  }

  Kind kindOfSpan(bool isStarted) {
    const auto* known =
        std::ranges::find(kCategories, now_.category, [](const auto& each) { return each.first; });
    if (known != kCategories.end()) return known->second;
    return isStarted ? Kind::Range : xlaKind().value_or(Kind::Operator);
  }

  void readArgument(std::string_view key) {
    if (key == "grid" || key == "block") {
      std::size_t axis = 0;
      json_.array([&] {
        (key == "grid" ? now_.shape.grid : now_.shape.block).at(axis++ % 3) = integerIn(json_.value());
      });
      return;
    }
    const std::string_view value = json_.value();
    if (key == "name") now_.given = value;
    if (key == "source thread") now_.origin = value;
    if (key.ends_with("_details")) readXlaDetails(key, value);
    for (const auto& [name, field] :
         {std::pair<std::string_view, std::int64_t*>("correlation", &now_.correlation),
          {"correlation_id", &now_.correlation},
          {"External id", &now_.externalId},
          {"external id", &now_.externalId},
          {"device", &now_.device},
          {"stream", &now_.stream},
          {"bytes", &now_.shape.bytes},
          {"registers per thread", &now_.shape.registers},
          {"shared memory", &now_.shape.sharedBytes}}) {
      if (key == name) *field = integerIn(value, *field);
    }
  }

  void readEvent() {
    const std::array<std::pair<std::string_view, std::string*>, 8> texts{{{"ph", &now_.phase},
                                                                          {"cat", &now_.category},
                                                                          {"name", &now_.name},
                                                                          {"pid", &now_.process},
                                                                          {"tid", &now_.thread},
                                                                          {"ts", &now_.start},
                                                                          {"dur", &now_.length},
                                                                          {"id", &now_.id}}};
    for (const auto& [key, text] : texts) text->clear();
    now_.device = now_.stream = -1;
    now_.correlation = kNoEvent;
    now_.externalId = 0;
    now_.shape = {};
    now_.origin.clear();
    now_.xlaKind.reset();
    json_.object([&](std::string_view key) {
      if (key == "args") return json_.object([&](std::string_view argument) { readArgument(argument); });
      const std::string_view value = json_.value();
      if (value.empty() && (key == "ts" || key == "dur"))
        throw InputError("an event's '" + std::string(key) + "' is empty");
      if (const auto* text = std::ranges::find(texts, key, [](const auto& each) { return each.first; });
          text != texts.end())
        *text->second = value;
    });
    // Our own export spreads a thread over several tracks.
    if (const auto slash = now_.origin.find('/'); slash != std::string::npos) {
      now_.process = now_.origin.substr(0, slash);
      now_.thread = now_.origin.substr(slash + 1);
    }
    phased_ = phased_ || !now_.phase.empty();
    if (now_.phase == "M") readMetadata();
    if (now_.phase.size() == 1 && std::ranges::count(kLeftOut, now_.category) == 0) addEvent(now_.phase[0]);
  }

  // GPU work does not name its process, so all threads count as one process's. Ids may be text.
  ThreadId thread() {
    const auto [place, isNew] = threads_.try_emplace({now_.process, now_.thread});
    if (isNew) {
      std::int64_t number = integerIn(now_.thread, -1);
      const bool isFree = number >= 0 && numbers_.insert(number).second;
      if (!isFree) number = -std::ssize(threads_);
      place->second = {0, number};
      if (!isFree) builder_.nameThread(place->second, now_.process + " / " + now_.thread);
    }
    return place->second;
  }

  std::uint32_t laneOf(Kind kind, bool isStarted) {
    if (kind >= Kind::Kernel) {
      const std::string_view thread = now_.thread;
      const auto stream = now_.stream >= 0 ? now_.stream : integerIn(thread.substr(thread.rfind(' ') + 1));
      return builder_.streamLane(
          0, static_cast<int>(now_.device >= 0 ? now_.device : integerIn(now_.process)), stream);
    }
    if (kind == Kind::Range) return builder_.threadLane(thread(), isStarted ? Sort::Started : Sort::Pushed);
    if (kind == Kind::Operator)
      return builder_.threadLane(thread(), Sort::Operators,
                                 now_.category == "python_function" ? builder_.text("Python") : 0);
    return builder_.threadLane(thread(), kind == Kind::Call ? Sort::Calls : Sort::Marks);
  }

  void addEvent(char phase) {
    const bool isMark = phase == 'i' || phase == 'I';
    // A mark for the whole trace is the profiler's own, and can lie far outside it.
    if (isMark ? now_.category.empty() : std::string_view("XBEbe").find(phase) == std::string_view::npos)
      return;
    const std::int64_t start = nanosecondsIn(now_.start);
    const bool isStarted = phase == 'b' || phase == 'e';
    const auto pending = [&]() -> std::vector<Event>& {
      return open_[{now_.process, isStarted ? now_.category + "/" + now_.id : now_.thread}];
    };
    if (phase == 'E' || phase == 'e') {
      if (pending().empty()) return;
      pending().back().end = start;
      pending().back().unclosed = false;
      builder_.add(pending().back());
      return pending().pop_back();
    }
    const Kind kind = isMark ? Kind::Mark : kindOfSpan(isStarted);
    Event event{.start = start,
                .end = start + nanosecondsIn(now_.length),
                .name = builder_.text(now_.name),
                .link = static_cast<std::uint32_t>(now_.correlation),
                .lane = laneOf(kind, isStarted),
                .unclosed = !isMark && phase != 'X',
                .kind = kind};
    if (event.isGpuWork()) event.detail = builder_.describe(now_.shape);
    const auto externalId = static_cast<std::uint32_t>(now_.externalId);
    if (kind == Kind::Operator) event.link = externalId != 0 ? externalId : kNoEvent;
    // Some versions of PyTorch repeat the correlation id there, which names no operator.
    if (event.isGpuWork() && externalId != 0 && event.link != kNoEvent && externalId != event.link)
      builder_.tieToOperator(event.link, externalId);
    event.unclosed ? pending().push_back(event) : builder_.add(event);
  }

  JsonStream json_;
  const Progress& progress_;
  TraceBuilder builder_;
  Fields now_;
  bool phased_ = false;
  std::map<std::pair<std::string, std::string>, ThreadId> threads_;
  std::set<std::int64_t> numbers_;
  std::map<std::string, std::int64_t> xlaGpus_;
  std::map<std::pair<std::string, std::string>, std::int64_t> xlaStreams_;
  std::map<std::pair<std::string, std::string>, std::vector<Event>> open_;
};

}  // namespace

Trace readChromeJson(const std::filesystem::path& path, const Progress& progress) {
  return Reader(path, progress).read();
}

}  // namespace ks
