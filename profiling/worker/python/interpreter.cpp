#include "profiling/worker/python/interpreter.h"

#include <bit>
#include <nlohmann/json.hpp>

#include "kernels/core/error.h"
#include "kernels/core/views.h"
#include "profiling/worker/user_code/sent_files.h"

namespace ks {
namespace {

[[noreturn]] void throwPythonError(const Json& error) {
  const std::string kind = error.at("kind");
  const std::string message = withPathsOnSupervisor(error.at("message"));
  if (kind == "input") throw InputError(message);
  if (kind == "unsupported") throw UnsupportedError(message);
  if (kind == "precondition") throw PreconditionError(message);
  if (kind == "memory") throw MemoryError(message);
  if (kind == "interrupt") throw MachineError(message);
  for (const char* name : {fault::kOtherThread, fault::kLazyOutput, fault::kLowerPrecision}) {
    if (kind == name) throw FaultError(name, message);
  }
  throw KernelError(message);
}

std::string questionOf(const char* method, const Json& arguments) {
  return dump({{"method", method}, {"arguments", arguments}});
}

// Everything that binding depends on.
std::vector<std::int64_t> signatureOf(const KsCall& call) {
  std::vector<std::int64_t> signature;
  for (const KsTensor& input : std::span(call.inputs, call.input_count)) {
    signature.insert(signature.end(), {std::bit_cast<std::int64_t>(input.data), input.device_type,
                                       input.type_code, input.type_bits, input.ndim});
    signature.insert(signature.end(), input.shape, input.shape + input.ndim);
  }
  for (const KsParam& param : std::span(call.params, call.param_count))
    signature.insert(signature.end(), {param.integer, std::bit_cast<std::int64_t>(param.real)});
  return signature;
}

Json describe(const KsTensor& view) {
  if (view.data == nullptr) return nullptr;
  return {{"address", std::bit_cast<std::uintptr_t>(view.data)},
          {"dtype", info(dtypeOf(view)).name},
          {"shape", shapeOf(view)},
          {"gpu", view.device_type == KS_DEVICE_CUDA ? Json(view.device_id) : Json()}};
}

// What one call has returned, which Python keeps for as long as this lives.
struct HeldResults {
  explicit HeldResults(const PythonCallbacks& callbacks) : release(callbacks.release) {}
  HeldResults(const HeldResults&) = delete;
  HeldResults& operator=(const HeldResults&) = delete;
  ~HeldResults() { release(number()); }

  std::int64_t number() const { return std::bit_cast<std::int64_t>(this); }

  void (*release)(std::int64_t);
  std::optional<PythonTensors> tensors;
};

class PythonFunction final : public PythonVariant {
 public:
  PythonFunction(const PythonCallbacks& callbacks, std::int64_t number, OpSpec op)
      : callbacks_(callbacks),
        python_(callbacks),
        number_(number),
        op_(std::move(op)),
        dropping_(questionOf("drop_function", {{"function", number}})) {}
  PythonFunction(const PythonFunction&) = delete;
  PythonFunction& operator=(const PythonFunction&) = delete;
  ~PythonFunction() override { callbacks_.ask(dropping_.c_str()); }

  Results call(const KsCall& call) {
    if (auto signature = signatureOf(call); signature != bound_) {
      bound_.clear();
      bind(call);
      bound_ = std::move(signature);
    }
    const auto held = std::make_shared<HeldResults>(callbacks_);
    if (const char* error = callbacks_.call(number_, call.stream, held->number()))
      throwPythonError(Json::parse(error));
    return [python = python_, held] {
      return held->tensors.emplace(python.ask("collect", {{"results", held->number()}})).views();
    };
  }

  Preparation takePreparation() override {
    const Json answer = python_.ask("take_preparation", {{"function", number_}});
    return {answer.at("import_ms"), answer.at("autotuning_ms")};
  }

  void forgetOtherShapes() override {
    python_.ask("forget_other_shapes", Json::object());
    bound_.clear();
  }

 private:
  void bind(const KsCall& call) const {
    Json inputs = Json::array();
    bool isInFloat64 = false;
    for (const KsTensor& input : std::span(call.inputs, call.input_count)) {
      isInFloat64 = isInFloat64 || (input.data != nullptr && dtypeOf(input) == DType::Float64 &&
                                    !op_.inputs[inputs.size()].accepts(DType::Float64));
      inputs.push_back(describe(input));
    }
    Json params = Json::object();
    for (std::size_t i = 0; i < op_.params.size(); ++i) {
      const auto [integer, real] = call.params[i];
      params[op_.params[i].name] = op_.params[i].type == ParamSpec::Type::Real ? Json(real) : Json(integer);
    }
    python_.ask("bind",
                {{"function", number_}, {"inputs", inputs}, {"params", params}, {"in_float64", isInFloat64}});
  }

  PythonCallbacks callbacks_;
  Interpreter python_;
  std::int64_t number_;
  OpSpec op_;
  std::string dropping_;
  std::vector<std::int64_t> bound_;
};

}  // namespace

PythonTensors::PythonTensors(const Json& list) {
  shapes_.reserve(list.size());
  for (const Json& tensor : list) {
    const Json& gpu = tensor.at("gpu");
    views_.push_back(viewOf(std::bit_cast<void*>(tensor.at("address").get<std::uintptr_t>()),
                            gpu.is_null() ? KS_DEVICE_CPU : KS_DEVICE_CUDA,
                            gpu.is_null() ? 0 : gpu.get<int>(),
                            parseDType(tensor.at("dtype").get<std::string>()),
                            shapes_.emplace_back(tensor.at("shape").get<Shape>())));
  }
}

Json Interpreter::ask(const char* name, const Json& arguments) const {
  Json reply = Json::parse(callbacks_.ask(questionOf(name, arguments).c_str()));
  if (reply.contains("error")) throwPythonError(reply.at("error"));
  return std::move(reply.at("answer"));
}

UserVariant Interpreter::variantOf(const Json& function, const OpSpec& op) const {
  const auto python = std::make_shared<PythonFunction>(callbacks_, function.at("number"), op);
  return {.torchCallable = [python](const KsCall& call) { return python->call(call); },
          .omitted = {},
          .unsupportedParams = function.at("unused_params"),
          .mayOmitLaterOutputs = function.at("may_omit_outputs"),
          .python = python};
}

}  // namespace ks
