// The worker's way to the Python process that has loaded it. The worker links no Python: kernelscope/_worker
// hands it these callbacks through ctypes, and tensors cross as addresses in JSON.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/core/json.h"
#include "kernels/core/op.h"

namespace ks {

/// A text that one returns is JSON, and lasts until the next is called.
struct PythonCallbacks {
  const char* (*ask)(const char* question);
  /// Calls a function on the tensors that it was last bound to, and keeps what it returns under the number
  /// `results`. Returns null, or an error. It is timed, so it takes no JSON.
  const char* (*call)(std::int64_t function, void* stream, std::int64_t results);
  void (*release)(std::int64_t results);
};

/// Tensors that Python holds, as it has listed them in an answer.
class PythonTensors {
 public:
  explicit PythonTensors(const Json& list);
  PythonTensors(const PythonTensors&) = delete;
  PythonTensors& operator=(const PythonTensors&) = delete;

  const std::vector<KsTensor>& views() const { return views_; }

 private:
  std::vector<Shape> shapes_;
  std::vector<KsTensor> views_;
};

/// An error in Python is thrown as the exception of its kind, with the user's file and line.
class Interpreter {
 public:
  explicit Interpreter(const PythonCallbacks& callbacks) : callbacks_(callbacks) {}

  /// Calls the method `name` of kernelscope._worker.host.Host.
  Json ask(const char* name, const Json& arguments) const;
  /// The variant for a function that Python has described in an answer. Python drops the function with it.
  UserVariant variantOf(const Json& function, const OpSpec& op) const;

 private:
  PythonCallbacks callbacks_;
};

}  // namespace ks
