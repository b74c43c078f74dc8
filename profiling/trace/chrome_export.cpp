#include "profiling/trace/chrome_export.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "kernels/core/json.h"
#include "profiling/base/files.h"

namespace ks {
namespace {

using Kind = Event::Kind;

// PyTorch's names, by kind.
constexpr std::array kExportedCategories{
    "user_annotation", "mark",       "cpu_op",     "cuda_runtime", "gpu_user_annotation",
    "kernel",          "gpu_memcpy", "gpu_memset", "gpu_graph"};
constexpr std::size_t kWriteChunkBytes = 1U << 20U;

std::string microseconds(std::int64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

// Perfetto drops events of one track that overlap without nesting.
bool nests(const Trace& trace, const Lane& lane) {
  for (std::size_t row = 1; row + 1 < lane.rows.size(); ++row) {
    for (const Event& event : trace.within(lane, row, trace.extent)) {
      const auto above = trace.within(lane, row - 1, {event.start, event.start});
      if (std::ranges::none_of(above, [&](const Event& outer) { return outer.end >= event.end; }))
        return false;
    }
  }
  return true;
}

// Each owner becomes a process, and each of its lanes a thread.
class Writer {
 public:
  Writer(const Trace& trace, const ByteSink& sink, const Progress& progress)
      : trace_(trace), sink_(sink), progress_(progress) {
    for (const auto& text : trace.texts) quoted_.push_back(dump(text));
  }

  void write() {
    Json gpus = Json::array();
    for (const auto& [id, gpu] : trace_.gpus) gpus.push_back({{"id", id}, {"name", gpu.title}});
    text_ = fmt::format(R"({{"displayTimeUnit":"ns","deviceProperties":{},"traceEvents":[)", dump(gpus));
    const std::string* owner = nullptr;
    for (const auto index : trace_.order) {
      const Lane& lane = trace_.lanes[index];
      if (owner == nullptr || *owner != lane.owner) {
        ++process_;
        add(R"("ph":"M","name":"process_name","args":{{"name":{}}})", dump(lane.owner));
      }
      owner = &lane.owner;
      const bool isOneTrack = nests(trace_, lane);
      for (std::size_t row = 0; row + 1 < lane.rows.size(); ++row) {
        if (row == 0 || !isOneTrack) {
          ++thread_;
          add(R"("ph":"M","name":"thread_name","args":{{"name":{}}})", dump(lane.title));
        }
        for (const Event& event : trace_.within(lane, row, trace_.extent)) writeEvent(lane, event);
      }
    }
    sink_(text_ + "\n]}\n");
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> fields, Values&&... values) {
    text_ += std::exchange(separator_, ",\n{");
    fmt::format_to(std::back_inserter(text_), fields, std::forward<Values>(values)...);
    fmt::format_to(std::back_inserter(text_), R"(,"pid":{},"tid":{}}})", process_, thread_);
  }

  void writeEvent(const Lane& lane, const Event& event) {
    const std::string start = microseconds(event.start - trace_.extent.start);
    const bool isLinked = event.link != kNoEvent && (event.isGpuWork() || event.kind == Kind::Call);
    const std::uint32_t call = event.isGpuWork() ? event.link : trace_.indexOf(event);
    std::string arguments;
    if (event.isGpuWork())
      arguments = fmt::format(R"("device":{},"stream":{},"detail":{})", lane.device, lane.thread,
                              quoted_[event.detail]);
    else
      arguments = fmt::format(R"("source thread":"{}/{}")", lane.process, lane.thread);
    if (isLinked) arguments += fmt::format(R"(,"correlation":{})", call);
    const bool isFrame = event.kind == Kind::Operator && lane.title == "Python";
    add(R"("ph":"{}","cat":"{}","name":{},"ts":{},"dur":{},"args":{{{}}})",
        event.kind == Kind::Mark ? 'i' : 'X',
        isFrame ? "python_function" : kExportedCategories.at(static_cast<std::size_t>(event.kind)),
        quoted_[event.name], start, microseconds(event.end - event.start), arguments);
    if (isLinked && (!event.isGpuWork() || trace_.events[call].link == trace_.indexOf(event)))
      add(R"("ph":"{}","cat":"launch","name":"launch","id":{},"bp":"e","ts":{})",
          event.isGpuWork() ? 'f' : 's', call, start);
    ++written_;
    if (text_.size() < kWriteChunkBytes) return;
    sink_(text_);
    text_.clear();
    if (progress_) progress_(written_ / static_cast<double>(trace_.events.size()));
  }

  const Trace& trace_;
  const ByteSink& sink_;
  const Progress& progress_;
  std::vector<std::string> quoted_;
  std::string text_;
  const char* separator_ = "\n{";
  int process_ = 0;
  int thread_ = 1000;  // a thread with the number of a process is taken as its main one
  std::uint32_t written_ = 0;
};

}  // namespace

void exportChromeJson(const Trace& trace, const std::filesystem::path& file, const Progress& progress) {
  writeAtomically(file, [&](const ByteSink& sink) { Writer(trace, sink, progress).write(); });
}

}  // namespace ks
