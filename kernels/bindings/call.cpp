#include "kernels/bindings/call.h"

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/bindings/gpu_support.h"

namespace ks::bind {
namespace {

constexpr std::size_t kAlignment = 256;
constexpr std::array<std::string_view, 6> kElementNames{"float32", "float16", "bfloat16",
                                                        "int32",   "int64",   "another type"};

std::string nameOf(Element element) { return std::string(kElementNames.at(static_cast<int>(element))); }

std::string wrongShape(const Port& port, const Tensor& tensor) {
  std::string found;
  for (const std::int64_t size : tensor.shape) found += (found.empty() ? "" : ",") + std::to_string(size);
  return port.name + (" must be [" + std::string(port.shape) + "], not [" + found + "]");
}

KsTensor viewOf(const Tensor& tensor, int device) {
  // A launcher takes a null pointer for an absent port, and is asked for sizes before there is any data.
  alignas(kAlignment) static char nowhere = 0;
  constexpr std::array<std::uint8_t, 5> kCodes{KS_TYPE_FLOAT, KS_TYPE_FLOAT, KS_TYPE_BFLOAT, KS_TYPE_INT,
                                               KS_TYPE_INT};
  constexpr std::array<std::uint8_t, 5> kBits{32, 16, 16, 32, 64};
  const auto element = static_cast<int>(tensor.element);
  return {tensor.data != nullptr ? tensor.data : &nowhere,
          device,
          0,
          static_cast<std::int32_t>(tensor.shape.size()),
          kCodes.at(element),
          kBits.at(element),
          1,
          tensor.shape.data(),
          nullptr,
          0};
}

}  // namespace

bool Tensor::isEmpty() const { return std::ranges::count(shape, 0) > 0; }

Call::Call(const Settings& settings, std::vector<std::optional<Tensor>> inputs)
    : op_(settings.op()), inputs_(std::move(inputs)) {
  if (inputs_.size() > op_.inputs.size())
    throw ArgumentError(op_, "it takes at most " + std::to_string(op_.inputs.size()) + " inputs");
  inputs_.resize(op_.inputs.size());
  for (const Attribute& attribute : op_.attributes) {
    const KsParam value = settings.get(attribute);
    if (!attribute.axis.empty()) sizes_.push_back({attribute.axis, value.integer, attribute.name});
    params_.resize(std::max<std::size_t>(params_.size(), attribute.param + 1));
    params_[attribute.param] = value;
  }
  // A gradient comes first, but the inputs after it say what its shape must be.
  const std::size_t first = std::string_view(op_.inputs[0].name) == "gradient" ? 1 : 0;
  for (std::size_t turn = 0; turn < inputs_.size(); ++turn) {
    const std::size_t i = (first + turn) % inputs_.size();
    if (const auto& tensor = inputs_[i]) {
      checkInput(op_.inputs[i], *tensor);
    } else if (!op_.inputs[i].optional) {
      throw ArgumentError(op_, op_.inputs[i].name + std::string(" is not given"));
    }
  }
  if (const auto& rule = op_.divisibility) {
    const std::int64_t divisor = sizeOf({rule->divisor, {}});
    const std::int64_t dividend = sizeOf({rule->dividend, {}});
    if (divisor > 0 && dividend % divisor != 0)
      throw ArgumentError(op_, std::to_string(divisor) + " " + rule->divisorNoun + " do not divide the " +
                                   std::to_string(dividend) + " " + rule->dividendNoun);
  }
  for (const Port& port : op_.outputs) {
    Tensor& output = outputs_.emplace_back(Tensor{settings.elementOf(port, floating_), {}});
    for (const Axis& axis : port.axes) output.shape.push_back(sizeOf(axis));
  }
}

void Call::checkInput(const Port& port, const Tensor& tensor) {
  if (!port.takes(tensor.element)) {
    std::vector<std::string_view> taken;
    for (std::size_t i = 0; i < kElementNames.size(); ++i) {
      if (port.takes(static_cast<Element>(i))) taken.push_back(kElementNames[i]);
    }
    throw ArgumentError(op_, port.name + (" must be " + listed(taken) + ", not " + nameOf(tensor.element)));
  }
  if (port.elements == Elements::Floating && firstFloating_ == nullptr) {
    firstFloating_ = port.name;
    floating_ = tensor.element;
  } else if (port.elements == Elements::Floating && tensor.element != floating_) {
    throw ArgumentError(op_, port.name + (" is " + nameOf(tensor.element) + ", but " + firstFloating_ +
                                          " is " + nameOf(floating_)));
  }
  const auto& axes = port.axes;
  if (axes.size() != tensor.shape.size()) throw ArgumentError(op_, wrongShape(port, tensor));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Size* known = findSize(axes[i].first);
    if (known == nullptr && !isNumber(axes[i].first)) {
      sizes_.push_back({axes[i].first, tensor.shape[i], port.name});
    } else if (sizeOf(axes[i]) != tensor.shape[i]) {
      throw ArgumentError(
          op_, wrongShape(port, tensor) + (known == nullptr
                                               ? ""
                                               : ", where " + std::string(known->name) + " is " +
                                                     std::to_string(known->value) + " in " + known->source));
    }
  }
}

const Call::Size* Call::findSize(std::string_view name) const {
  const auto found = std::ranges::find(sizes_, name, &Size::name);
  return found == sizes_.end() ? nullptr : &*found;
}

std::int64_t Call::sizeOf(const Axis& axis) const {
  const auto valueOf = [&](std::string_view term) {
    if (isNumber(term)) return std::int64_t{std::stol(std::string(term))};
    const Size* size = findSize(term);
    if (size == nullptr)
      throw std::logic_error(op_.name + (": no input or attribute sets the axis " + std::string(term)));
    return size->value;
  };
  const std::int64_t first = valueOf(axis.first);
  if (axis.operation == 0) return first + axis.addend;
  const std::int64_t second = valueOf(axis.second);
  return (axis.operation == '*' ? first * second : (first + second - 1) / second) + axis.addend;
}

template <class Use>
void Call::withCall(const KsKernel& kernel, Use use) const {
  if (std::ranges::all_of(outputs_, &Tensor::isEmpty)) return;
  std::vector<KsTensor> views;
  views.reserve(inputs_.size() + outputs_.size());
  for (const auto& input : inputs_) views.push_back(input ? viewOf(*input, kernel.device_type) : KsTensor{});
  for (const Tensor& output : outputs_) views.push_back(viewOf(output, kernel.device_type));
  KsCall call{views.data(),
              views.data() + inputs_.size(),
              params_.data(),
              static_cast<std::int32_t>(inputs_.size()),
              static_cast<std::int32_t>(outputs_.size()),
              static_cast<std::int32_t>(params_.size()),
              nullptr,
              0,
              nullptr};
  const KsStatus status = use(call);
  if (status.code == KS_UNSUPPORTED) throw ArgumentError(op_, status.message);
  if (status.code == KS_OK) return;
  const std::string why = kernel.device_type == KS_DEVICE_CUDA ? whyGpuIsUnsupported() : "";
  throw std::runtime_error(op_.name +
                           (": " + (why.empty() ? status.message : why + " (" + status.message + ")")));
}

std::size_t Call::workspaceBytes(const KsKernel& kernel) const {
  std::size_t bytes = 0;
  if (kernel.workspace_size != nullptr)
    withCall(kernel, [&](const KsCall& call) { return kernel.workspace_size(&call, &bytes); });
  return bytes == 0 ? 0 : bytes + kAlignment;
}

void Call::launch(const KsKernel& kernel, void* workspace, std::size_t workspaceBytes, void* stream) const {
  withCall(kernel, [&](KsCall& call) {
    if (std::align(kAlignment, 1, workspace, workspaceBytes) != nullptr) {
      call.workspace = workspace;
      call.workspace_bytes = workspaceBytes;
    }
    call.stream = stream;
    const KsStatus planned = kernel.prepare != nullptr ? kernel.prepare(&call) : KsStatus{KS_OK, nullptr};
    return planned.code == KS_OK ? kernel.launch(&call) : planned;
  });
}

}  // namespace ks::bind
