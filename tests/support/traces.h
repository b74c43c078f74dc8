#pragma once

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

}  // namespace ks::test
