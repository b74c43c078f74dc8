// The ports' shapes name their axes, so the same few lines shrink any op's input: they take places out along
// one axis of every port that has it.
#include <algorithm>
#include <chrono>
#include <numeric>

#include "kernels/core/captured.h"
#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "profiling/worker/edge_cases.h"

namespace ks {
namespace {

constexpr std::chrono::seconds kBudget{20};

Array without(const Array& array, std::size_t axis, std::int64_t begin, std::int64_t end) {
  Shape shape = array.shape();
  const auto step =
      std::accumulate(shape.begin() + axis + 1, shape.end(), info(array.dtype()).size, std::multiplies());
  const auto length = shape[axis] * step;
  shape[axis] -= end - begin;
  std::vector<std::byte> bytes;
  for (auto rest = array.bytes(); !rest.empty(); rest = rest.subspan(length)) {
    bytes.insert(bytes.end(), rest.begin(), rest.begin() + begin * step);
    bytes.insert(bytes.end(), rest.begin() + end * step, rest.begin() + length);
  }
  return Array::fromBytes(array.dtype(), shape, bytes);
}

Problem remade(const Op& op, const std::vector<Array>& ports, const Params& params) {
  Arrays tensors;
  for (std::size_t port = 0; port < ports.size(); ++port) {
    if (ports[port]) tensors[op.spec.inputs[port].name] = widened(ports[port]);
  }
  return capturedProblem(op, tensors, params, Inapplicable::Dropped);
}

class Shrinker {
 public:
  Shrinker(Machine& machine, const Op& op, Problem problem, DeviceId referenceDevice, const Case& row)
      : machine_(machine), op_(op), best_(std::move(problem)), referenceDevice_(referenceDevice), row_(row) {}

  Problem run() {
    try {
      for (bool smaller = true; smaller;) {
        smaller = false;
        for (const ParamSpec& param : op_.spec.params) smaller = lower(param) || smaller;
        for (std::size_t port = 0; port < op_.spec.inputs.size(); ++port)
          smaller = shrinkPort(port) || smaller;
      }
    } catch (const KernelError&) {
      return best_;  // the GPU may be of no more use
    }
    return best_;
  }

 private:
  bool adoptIfFailing(const std::vector<Array>& ports, const Params& params) {
    if (std::chrono::steady_clock::now() > deadline_) return false;
    try {
      Setup setup(machine_, op_, remade(op_, ports, params), referenceDevice_);
      setup.validator().isEdgeCase = row_.edgeCases && !row_.edgeCases->failed.empty();
      const Judgement found = check(setup.validator(), *setup.bind(row_.variant, row_.device)).judgement;
      machine_.activity.restart();
      const bool keepsRule = row_.judgement.rule.empty() || found.rule == row_.judgement.rule;
      if (found.verdict != Verdict::Wrong || found.fault != row_.judgement.fault || !keepsRule) return false;
      best_ = setup.problem;
      return true;
    } catch (const InputError&) {
      return false;
    } catch (const UnsupportedError&) {
      return false;
    }
  }

  bool lower(const ParamSpec& param) {
    const std::string& name = param.name;
    if (param.limit == ParamSpec::Limit::None || !best_.params.contains(name)) return false;
    const auto before = integerParam(best_.params, name);
    const auto least = static_cast<std::int64_t>(param.min);
    for (auto step = before - least; step > 0;) {
      Params params = best_.params;
      params[name] = integerParam(params, name) - step;
      if (integerParam(params, name) < least || !adoptIfFailing(best_.inputs, params)) step /= 2;
    }
    return integerParam(best_.params, name) < before;
  }

  bool shrinkPort(std::size_t port) {
    if (!best_.inputs[port]) return false;
    std::vector<Array> ports = best_.inputs;
    ports[port] = {};
    if (op_.spec.inputs[port].optional && adoptIfFailing(ports, best_.params)) return true;
    const auto before = best_.inputs[port].size();
    const auto& axes = op_.spec.inputs[port].axes;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (!axes[axis].isNamed()) continue;
      const auto size = [&] { return best_.inputs[port].dim(axis); };
      for (auto run = size() / 2; run > 0 && std::chrono::steady_clock::now() < deadline_; run /= 2) {
        for (auto end = size(); end >= run && size() > run; end -= run)
          takeOut(axes[axis].name, end - run, end);
      }
    }
    return best_.inputs[port].size() < before;
  }

  void takeOut(const std::string& name, std::int64_t begin, std::int64_t end) {
    if (std::chrono::steady_clock::now() > deadline_) return;
    std::vector<Array> ports = best_.inputs;
    for (std::size_t port = 0; port < ports.size(); ++port) {
      const auto& axes = op_.spec.inputs[port].axes;
      for (std::size_t axis = 0; axis < axes.size() && ports[port]; ++axis) {
        if (axes[axis].name == name) ports[port] = without(ports[port], axis, begin, end);
      }
    }
    Params params = best_.params;
    params.erase(name);
    for (const ParamSpec& param : op_.spec.params) {
      if (param.limit != ParamSpec::Limit::None && params.contains(param.name))
        params[param.name] =
            std::min(integerParam(params, param.name), ports[0].dim(1) - param.sparePoints());
    }
    adoptIfFailing(ports, params);
  }

  Machine& machine_;
  const Op& op_;
  Problem best_;
  DeviceId referenceDevice_;
  const Case& row_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kBudget;
};

}  // namespace

Problem asCaptured(const Op& op, const Problem& problem) {
  // A test case leaves out what its outputs' types and shapes already say.
  Params params = problem.params;
  for (const auto& [dtype, shape] : problem.outputs) {
    if (info(dtype).code == KS_TYPE_INT && op.spec.findParam("index_type") != nullptr)
      params["index_type"] = std::string(info(dtype).name);
  }
  return remade(op, problem.inputs, params);
}

Problem shrunk(Machine& machine, const Op& op, const Problem& problem, DeviceId referenceDevice,
               const Case& row) {
  return Shrinker(machine, op, asCaptured(op, problem), referenceDevice, row).run();
}

}  // namespace ks
