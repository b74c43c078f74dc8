#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "kernels/core/json.h"

namespace ks::test {

/// As PyTorch writes one. Two steps each launch a kernel, which runs only once its step is over; the first
/// kernel takes 100 µs, and the second 300.001 µs, after a gap of 200 µs.
inline constexpr const char* kChromeTrace =
    R"json({"deviceProperties": [{"id": 0, "name": "Card A"}], "traceEvents": [
  {"ph": "X", "cat": "kernel", "name": "void ns::second<float>(int)", "pid": 0, "tid": 7, "ts": 1695835542514500.001, "dur": 300.001,
   "args": {"device": 0, "stream": 7, "correlation": 2, "grid": [4, 2, 1], "block": [128, 1, 1], "Input Dims": [[1, 2], {"a": "]"}]}},
  {"ph": "X", "cat": "kernel", "name": "<b>first</b> \"\u00e9\"", "pid": 0, "tid": 7, "ts": "1695835542514200.001", "dur": 1e2,
   "args": {"device": 0, "stream": 7, "correlation": 1}},
  {"ph": "X", "cat": "user_annotation", "name": "step one", "pid": 9, "tid": 9, "ts": 1695835542514000, "dur": 100},
  {"ph": "B", "cat": "user_annotation", "name": "step two", "pid": "9", "tid": "9", "ts": 1695835542514150},
  {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": 1695835542514020, "dur": 40, "args": {"correlation": 1}},
  {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": 1695835542514220, "dur": 40, "args": {"correlation": 2}},
  {"ph": "E", "pid": 9, "tid": 9, "ts": 1695835542514350},
  {"ph": "X", "cat": "Trace", "name": "PyTorch Profiler", "pid": "Spans", "tid": "Profiler", "ts": 1, "dur": 9},
  {"ph": "M", "name": "thread_name", "pid": 9, "tid": 9, "args": {"name": "python"}}
], "traceName": "C:\Users\me"})json";

/// Writes a trace as torch.profiler does. Times are microseconds.
class TorchTrace {
 public:
  /// On the CPU. `id` is its "External id".
  TorchTrace& add(const char* category, const std::string& name, int start, int end, int thread = 1,
                  int id = 0) {
    events_.push_back({{"ph", "X"},
                       {"cat", category},
                       {"name", name},
                       {"pid", 9},
                       {"tid", thread},
                       {"ts", start},
                       {"dur", end - start},
                       {"args", {{"External id", id}}}});
    return *this;
  }
  /// A call of 2 µs, for the work that is added next.
  TorchTrace& launch(int start, int thread = 1, const char* call = "cudaLaunchKernel") {
    add("cuda_runtime", call, start, start + 2, thread);
    events_.back()["args"]["correlation"] = ++correlation_;
    return *this;
  }
  /// The work that is added next has a launch that was not recorded.
  TorchTrace& loseLaunch() {
    ++correlation_;
    return *this;
  }
  /// Work runs back to back from 10,000 µs on, long after its launch.
  TorchTrace& work(const std::string& name, int length, int id = 0, const char* category = "kernel") {
    add(category, name, gpuTime_, gpuTime_ + length, 7, id);
    events_.back()["args"].update({{"device", 0}, {"stream", 7}, {"correlation", correlation_}});
    gpuTime_ += length;
    return *this;
  }
  /// An operator of 10 µs, which launches one kernel.
  TorchTrace& call(const std::string& name, int start, const std::string& kernel, int length) {
    return add("cpu_op", name, start, start + 10).launch(start + 4).work(kernel, length);
  }
  std::string text() const { return Json{{"traceEvents", events_}}.dump(); }

 private:
  Json events_ = Json::array();
  int correlation_ = 100;
  int gpuTime_ = 10'000;
};

}  // namespace ks::test
