#include "kernels/bindings/tensorrt/plugin.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <map>
#include <memory>

namespace ks::tensorrt {
namespace {

using namespace nvinfer1;
using bind::ArgumentError;
using bind::Element;
using bind::Elements;

// In the order of Element.
constexpr std::array kTypes{DataType::kFLOAT, DataType::kHALF, DataType::kBF16, DataType::kINT32,
                            DataType::kINT64};

std::atomic<ILoggerFinder*> loggerFinder = nullptr;

bind::Tensor tensorOf(DataType type, const Dims& dims, const void* data = nullptr) {
  return {elementOf(type), {dims.d, dims.d + std::max(dims.nbDims, 0)}, const_cast<void*>(data)};
}

class Plugin final : public IPluginV3,
                     public IPluginV3OneCore,
                     public IPluginV3OneBuild,
                     public IPluginV3OneRuntime {
 public:
  Plugin(const Identity& identity, bind::Settings settings, std::int32_t inputCount = 0)
      : identity_(identity), settings_(std::move(settings)), inputCount_(inputCount) {
    values_.reserve(op().attributes.size());
    for (const bind::Attribute& attribute : op().attributes) {
      const KsParam& value = values_.emplace_back(settings_.get(attribute));
      PluginField& field =
          fields_.emplace_back(identity.fieldFor(attribute), &value.integer, PluginFieldType::kINT64, 1);
      if (attribute.type == bind::Attribute::Type::Real)
        field = {field.name, &value.real, PluginFieldType::kFLOAT64, 1};
      if (attribute.type != bind::Attribute::Type::Choice) continue;
      const std::string_view text = attribute.choices[value.integer];
      field = {field.name, text.data(), PluginFieldType::kCHAR, static_cast<std::int32_t>(text.size() + 1)};
    }
    collection_.nbFields = static_cast<std::int32_t>(fields_.size());
    collection_.fields = fields_.data();
  }

  IPluginCapability* getCapabilityInterface(PluginCapabilityType type) noexcept override {
    if (type == PluginCapabilityType::kBUILD) return static_cast<IPluginV3OneBuild*>(this);
    if (type == PluginCapabilityType::kRUNTIME) return static_cast<IPluginV3OneRuntime*>(this);
    return static_cast<IPluginV3OneCore*>(this);
  }
  IPluginV3* clone() noexcept override {
    return guarded<IPluginV3*>(
        nullptr, [&] { return std::make_unique<Plugin>(identity_, settings_, inputCount_).release(); });
  }
  IPluginV3* attachToContext(IPluginResourceContext* /*context*/) noexcept override { return clone(); }
  const char* getPluginName() const noexcept override { return identity_.name; }
  const char* getPluginVersion() const noexcept override { return kPluginVersion; }
  const char* getPluginNamespace() const noexcept override { return identity_.space; }
  const PluginFieldCollection* getFieldsToSerialize() noexcept override { return &collection_; }
  std::int32_t getNbOutputs() const noexcept override {
    return static_cast<std::int32_t>(op().outputs.size());
  }

  std::int32_t getOutputDataTypes(DataType* outputs, std::int32_t outputCount, const DataType* inputs,
                                  std::int32_t inputCount) const noexcept override {
    return guarded(1, [&] {
      requireCounts(inputCount, outputCount);
      for (std::int32_t i = 0; i < outputCount; ++i) {
        const Element element = settings_.elementOf(op().outputs[i], elementOf(inputs[0]));
        if (!op().outputs[i].takes(element))
          throw ArgumentError(op(),
                              op().inputs[0].name + std::string(" must be float32, float16 or bfloat16"));
        outputs[i] = kTypes.at(static_cast<int>(element));
      }
      return 0;
    });
  }

  std::int32_t getOutputShapes(const DimsExprs* inputs, std::int32_t inputCount, const DimsExprs* /*shapes*/,
                               std::int32_t /*shapeCount*/, DimsExprs* outputs, std::int32_t outputCount,
                               IExprBuilder& builder) noexcept override {
    return guarded(1, [&] {
      requireCounts(inputCount, outputCount);
      const auto sizes = sizesIn({inputs, inputs + inputCount}, builder);
      const auto sizeOf = [&](std::string_view term) {
        return bind::isNumber(term) ? builder.constant(std::stol(std::string(term))) : sizes.at(term);
      };
      for (std::int32_t i = 0; i < outputCount; ++i) {
        outputs[i].nbDims = 0;
        for (const bind::Axis& axis : op().outputs[i].axes) {
          const IDimensionExpr* size = sizeOf(axis.first);
          const auto operation =
              axis.operation == '*' ? DimensionOperation::kPROD : DimensionOperation::kCEIL_DIV;
          if (axis.operation != 0) size = builder.operation(operation, *size, *sizeOf(axis.second));
          if (axis.addend != 0)
            size = builder.operation(DimensionOperation::kSUM, *size, *builder.constant(axis.addend));
          outputs[i].d[outputs[i].nbDims++] = size;
        }
      }
      return 0;
    });
  }

  // Only the ports up to `place` are known yet. Every op's first input decides its float type.
  bool supportsFormatCombination(std::int32_t place, const DynamicPluginTensorDesc* ports,
                                 std::int32_t inputCount, std::int32_t outputCount) noexcept override {
    return guarded(false, [&] {
      requireCounts(inputCount, outputCount);
      const Element element = elementOf(ports[place].desc.type);
      const Element floating = elementOf(ports[0].desc.type);
      if (ports[place].desc.format != TensorFormat::kLINEAR) return false;
      if (place >= inputCount)
        return element == settings_.elementOf(op().outputs.at(place - inputCount), floating);
      const bind::Port& port = op().inputs[place];
      return port.takes(element) && (port.elements != Elements::Floating || element == floating);
    });
  }

  std::int32_t configurePlugin(const DynamicPluginTensorDesc* inputs, std::int32_t inputCount,
                               const DynamicPluginTensorDesc* /*outputs*/,
                               std::int32_t outputCount) noexcept override {
    return guarded(1, [&] {
      requireCounts(inputCount, outputCount);
      inputCount_ = inputCount;
      maxWorkspace(inputs, inputCount);
      return 0;
    });
  }

  std::size_t getWorkspaceSize(const DynamicPluginTensorDesc* inputs, std::int32_t inputCount,
                               const DynamicPluginTensorDesc* /*outputs*/,
                               std::int32_t /*outputCount*/) const noexcept override {
    return guarded<std::size_t>(0, [&] { return maxWorkspace(inputs, inputCount); });
  }

  std::int32_t onShapeChange(const PluginTensorDesc* inputs, std::int32_t inputCount,
                             const PluginTensorDesc* /*outputs*/,
                             std::int32_t outputCount) noexcept override {
    return guarded(1, [&] {
      requireCounts(inputCount, outputCount);
      inputCount_ = inputCount;
      callOn(inputs, nullptr).workspaceBytes(*identity_.kernel);
      return 0;
    });
  }

  std::int32_t enqueue(const PluginTensorDesc* inputs, const PluginTensorDesc* /*outputs*/,
                       const void* const* inputData, void* const* outputData, void* workspace,
                       cudaStream_t stream) noexcept override {
    return guarded(1, [&] {
      bind::Call call = callOn(inputs, inputData);
      for (bind::Tensor& output : call.outputs()) output.data = *outputData++;
      const std::size_t bytes = call.workspaceBytes(*identity_.kernel);
      call.launch(*identity_.kernel, workspace, workspace != nullptr ? bytes : 0, stream);
      return 0;
    });
  }

 private:
  const bind::Signature& op() const { return settings_.op(); }

  void requireCounts(std::size_t inputs, std::size_t outputs) const {
    const std::size_t least = std::ranges::count(op().inputs, false, &bind::Port::optional);
    if (inputs < least || inputs > op().inputs.size() || outputs != op().outputs.size())
      throw ArgumentError(op(), "it takes " + std::to_string(least) + " to " +
                                    std::to_string(op().inputs.size()) + " inputs and gives " +
                                    std::to_string(op().outputs.size()) + " outputs, not " +
                                    std::to_string(inputs) + " and " + std::to_string(outputs));
  }

  std::map<std::string_view, const IDimensionExpr*> sizesIn(std::span<const DimsExprs> inputs,
                                                            IExprBuilder& builder) const {
    std::map<std::string_view, const IDimensionExpr*> sizes;
    for (const bind::Attribute& attribute : op().attributes) {
      if (!attribute.axis.empty()) sizes[attribute.axis] = builder.constant(settings_.get(attribute).integer);
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const bind::Port& port = op().inputs[i];
      const auto& axes = port.axes;
      if (std::ssize(axes) != inputs[i].nbDims)
        throw ArgumentError(op(), port.name + (" must be [" + std::string(port.shape) + "], but has " +
                                               std::to_string(inputs[i].nbDims) + " axes"));
      for (std::size_t axis = 0; axis < axes.size(); ++axis)
        sizes.try_emplace(axes[axis].first, inputs[i].d[axis]);
    }
    return sizes;
  }

  // The workspace must suffice for every smaller call. An optimisation profile may bound one axis differently
  // in different inputs, and then the smallest bound applies.
  std::size_t maxWorkspace(const DynamicPluginTensorDesc* inputs, std::size_t count) const {
    std::map<std::string_view, std::int64_t> most;
    const auto eachAxis = [&](auto use) {
      for (std::size_t i = 0; i < count; ++i) {
        const auto& axes = op().inputs.at(i).axes;
        for (std::int32_t axis = 0; axis < std::min<std::int64_t>(std::ssize(axes), inputs[i].max.nbDims);
             ++axis)
          use(i, axis, most.try_emplace(axes[axis].first, INT64_MAX).first->second);
      }
    };
    eachAxis(
        [&](std::size_t i, int axis, std::int64_t& size) { size = std::min(size, inputs[i].max.d[axis]); });
    std::vector<bind::Tensor> largest(count);
    for (std::size_t i = 0; i < count; ++i) largest[i] = tensorOf(inputs[i].desc.type, inputs[i].max);
    eachAxis([&](std::size_t i, int axis, std::int64_t size) { largest[i].shape[axis] = size; });
    const std::size_t bytes =
        bind::Call(settings_, {largest.begin(), largest.end()}).workspaceBytes(*identity_.kernel);
    // With 16-bit outputs, a launcher may accumulate a large problem in two halves and a smaller one whole.
    return op().outputs[0].elements == Elements::Floating ? 2 * bytes : bytes;
  }

  bind::Call callOn(const PluginTensorDesc* inputs, const void* const* data) const {
    std::vector<std::optional<bind::Tensor>> tensors(inputCount_);
    for (std::int32_t i = 0; i < inputCount_; ++i)
      tensors[i] = tensorOf(inputs[i].type, inputs[i].dims, data != nullptr ? data[i] : nullptr);
    return {settings_, std::move(tensors)};
  }

  Identity identity_;
  bind::Settings settings_;
  std::int32_t inputCount_;      ///< for `enqueue`, which is not told, and may be called on a clone
  std::vector<KsParam> values_;  ///< what the fields point at
  std::vector<PluginField> fields_;
  PluginFieldCollection collection_{};
};

}  // namespace

Element elementOf(DataType type) {
  return static_cast<Element>(std::ranges::find(kTypes, type) - kTypes.begin());
}

const char* Identity::fieldFor(const bind::Attribute& attribute) const {
  for (const auto& [name, field] : renamedFields) {
    if (std::string_view(attribute.name) == name) return field;
  }
  return attribute.name;
}

std::string_view Identity::attributeFor(std::string_view field) const {
  for (const auto& [name, renamed] : renamedFields) {
    if (field == renamed) return name;
  }
  return field;
}

std::vector<Identity> identities(const KsKernel* (*kernelOf)(std::string_view op)) {
  std::vector<Identity> all;
  for (const bind::Signature& op : bind::signatures()) {
    if (op.node != nullptr) all.push_back({op.node, bind::kDomain, &op, kernelOf(op.name)});
  }
  for (const bind::Signature& op : bind::signatures()) {
    if (const auto& alias = op.pluginAlias)
      all.push_back({alias->name, "", &op, kernelOf(op.name), alias->fields});
  }
  return all;
}

void useLoggerFinder(ILoggerFinder* finder) noexcept { loggerFinder = finder; }

void logFailure(const char* cause) noexcept {
  ILoggerFinder* finder = loggerFinder;
  if (ILogger* logger = finder != nullptr ? finder->findLogger() : nullptr) {
    logger->log(ILogger::Severity::kERROR, cause);
  } else {
    std::fprintf(stderr, "kernelscope: %s\n", cause);
  }
}

IPluginV3* makePlugin(const Identity& identity, const bind::Settings& settings) {
  return new Plugin(identity, settings);
}

}  // namespace ks::tensorrt
