#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <memory>
#include "kernels/core/array.h"
#include "kernels/core/spec.h"
#include "kernels/core/verdict.h"
#include "kernels/include/kernelscope.h"

namespace ks {

struct OutputType {
  DType dtype;
  Shape shape;
};

/// An output as float64 arithmetic gives it.
struct Exact {
  Array values;      ///< float64
  Array tolerances;  ///< float32: the largest absolute error that passes, for each value
};

/// One call of an op, in host memory. Ports are in the order of the spec.
struct Problem {
  Params params;
  std::vector<Array> inputs;        ///< an absent optional port is an empty Array
  std::vector<OutputType> outputs;  ///< a data-dependent axis has its upper bound here
  Arrays context;                   ///< what metrics and pictures need besides the ports
  Arrays stored{};                  ///< what a run keeps with every case, whatever the op
  /// By output; filled when first needed, after which the inputs must stay.
  mutable std::vector<Exact> exact{};

  std::size_t inputBytes() const {
    std::size_t bytes = 0;
    for (const Array& input : inputs) bytes += input.bytes().size();
    return bytes;
  }
  std::size_t outputBytes() const {
    std::size_t bytes = 0;
    for (const auto& [dtype, shape] : outputs) bytes += byteCount(dtype, shape);
    return bytes;
  }
};

using Outputs = std::vector<Array>;
using Metrics = std::map<std::string, double>;

/// What a run folder keeps of one case.
struct StoredArrays {
  Outputs outputs;
  Arrays view;  ///< what the op's kind of picture needs besides
  /// By output, or none if all are whole. Above 1, it holds every n-th point, or row and column of pixels.
  std::vector<std::int64_t> strides{};
};

/// An output of at most this many elements is always kept whole.
inline constexpr std::int64_t kMaxSmallOutput = 65'536;

struct TestCase {
  std::string name;
  Problem problem;
  Outputs known;  ///< the answer, where it was worked out without any variant
};

/// An edge case that is made only when its turn comes, and only if there is memory for it.
struct LargeCase {
  std::string name;
  std::function<Problem()> make;
  double hostBytes = 0;  ///< the host memory that it takes to make and validate it
  /// If either is set, the problem's batch is repeated on the device until it has so many items, or its
  /// larger ports so many bytes. An output with no batch axis must be a sum over the batch.
  std::int64_t minItems = 0, minBytes = 0;

  bool repeatsBatch() const { return minItems > 0 || minBytes > 0; }
};

/// Keeps the tensors that a call returned alive, and gives compact views of them. That is not timed.
using Results = std::function<std::vector<KsTensor>()>;
/// A function of libtorch tensors, which allocates its own results.
using TorchCallable = std::function<Results(const KsCall&)>;

/// A variant that Python runs. It may compile and tune itself whenever it meets new shapes.
class PythonVariant {
 public:
  struct Preparation {
    double importMs = 0;      ///< of its file
    double autotuningMs = 0;  ///< by Triton, since this was last asked for
  };

  virtual ~PythonVariant() = default;
  virtual Preparation takePreparation() = 0;
  /// Once torch.compile has seen several shapes, it makes slower code that fits all of them. This makes it
  /// compile the next call for that call's shapes alone.
  virtual void forgetOtherShapes() = 0;
};

/// A variant from one of the user's files.
struct UserVariant {
  TorchCallable torchCallable;       ///< if there is one, it is called in the place of a launcher
  std::vector<std::size_t> omitted;  ///< outputs that it does not make, and that are not validated
  std::vector<std::string> unsupportedParams{};  ///< parameters that a torch op does not take
  bool mayOmitLaterOutputs = false;              ///< by returning fewer tensors than the op has outputs
  std::shared_ptr<PythonVariant> python{};
};

/// What an op does that its spec cannot say. Only the worker holds one.
///
/// An input is a set of arrays: a cloud has `points` [N,3] float32, and may have `colours`, `intensity`,
/// `rows` and, as a batch, `lengths`; a pair has `left` and `right` [H,W,3] uint8, and may have the ground
/// truth as `truth` [H,W] float32, with NaN where it is unknown, and `calibration` (see Calibration).
class Op {
 public:
  virtual ~Op() = default;

  /// Adds the parameters that follow the input. Throws InputError where one does not fit it.
  virtual Params resolve(const Arrays& input, Params params) const = 0;
  virtual Problem problem(const Arrays& input, const Params& params) const = 0;
  /// The axes of that problem, or a little more, without making it.
  virtual Axes axesOf(const Arrays& input, const Params& params) const = 0;
  /// On tensors from a model, whose `ports` have the spec's shapes. Its parameters are only those that still
  /// apply.
  virtual Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                           const Params& params) const = 0;
  /// One of the spec's standard workloads. `sweep` is the cloud that some of them are made from.
  virtual Problem workload(const std::string& name, const Arrays& sweep) const = 0;

  /// Whether `validate` computes the float64 answer itself, so that the reference is validated like any other
  /// variant. If not, it is called only for outputs that differ from the reference's in some bit.
  virtual bool validatesReference() const { return false; }
  virtual Judgement validate(const Problem& problem, const Outputs& expected,
                             const Outputs& actual) const = 0;
  /// Whether the user has chosen a tolerance that allows for TF32 or 16-bit arithmetic in a float32 output.
  virtual bool allowsLowerPrecision() const { return false; }
  /// Where the order of an output's entries is free, `actual` in the order of `expected`. The `omitted` ports
  /// hold nothing.
  virtual Outputs reordered(const Problem& /*problem*/, const Outputs& /*expected*/, Outputs actual,
                            const std::vector<std::size_t>& /*omitted*/) const {
    return actual;
  }
  /// The array that is validated in the place of an output that a variant does not produce.
  virtual Array placeholder(const Problem& /*problem*/, const Outputs& expected, const Outputs& /*actual*/,
                            std::size_t port) const {
    return expected[port];
  }
  virtual Metrics metrics(const Problem& problem, const Outputs& outputs) const = 0;
  /// The minimum memory traffic of any kernel for this problem; 0 if the op does not know it.
  virtual std::size_t minTrafficBytes(const Problem& /*problem*/) const { return 0; }
  /// What the roofline counts: the inputs that the textbook algorithm reads and the outputs, once each.
  virtual std::size_t textbookBytes(const Problem& problem) const { return minTrafficBytes(problem); }
  /// The arrays to store in the run folder. Large ones are subsampled unless `full` is set.
  virtual StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const = 0;

  /// The short set, which a user's kernel always gets. It varies every axis, parameter and optional port.
  virtual std::vector<TestCase> edgeCases() const = 0;
  /// These three are what `--stress` adds.
  virtual std::vector<TestCase> stressCases() const = 0;
  virtual Problem randomCase(std::uint64_t seed) const = 0;
  virtual std::vector<LargeCase> largeCases() const = 0;
  /// For an op with long sums, where rounding could hide a missing term: the same shapes and indices, with
  /// small integers for values, so that every sum is exact in any order.
  virtual std::optional<Problem> withExactSums(const Problem& /*problem*/) const { return std::nullopt; }

  /// Null unless Python runs that variant.
  PythonVariant* pythonOf(const std::string& variant) const {
    const auto found = userVariants.find(variant);
    return found == userVariants.end() ? nullptr : found->second.python.get();
  }

  OpSpec spec;
  /// Launchers by variant. The reference has one too, though it may allocate, wait and throw, and runs on
  /// whichever device its tensors are. A variant that this build lacks has no entry.
  std::map<std::string, KsKernel> kernels;
  std::map<std::string, UserVariant> userVariants;
  /// By variant, one for each of the spec's stages. A stage takes the whole's call, after the whole has run
  /// on it.
  std::map<std::string, std::vector<KsStatus (*)(const KsCall*)>> stages;
};

}  // namespace ks
