#include "kernels/bindings/tensorrt/creator.h"

#include <cstring>

namespace ks::tensorrt {
namespace {

using nvinfer1::PluginFieldType;

// An engine's bytes need not be aligned.
template <class T>
T numberAt(const void* data) {
  T number{};
  std::memcpy(&number, data, sizeof number);
  return number;
}

bind::Settings::Value valueOf(const bind::Signature& op, const nvinfer1::PluginField& field) {
  if (field.type == PluginFieldType::kCHAR) {
    const auto* text = static_cast<const char*>(field.data);
    return std::string(text, strnlen(text, field.length));
  }
  if (field.length != 1) throw bind::ArgumentError(op, field.name + std::string(" must be one value"));
  if (field.type == PluginFieldType::kINT32) return std::int64_t{numberAt<std::int32_t>(field.data)};
  if (field.type == PluginFieldType::kINT64) return numberAt<std::int64_t>(field.data);
  if (field.type == PluginFieldType::kFLOAT32) return double{numberAt<float>(field.data)};
  if (field.type == PluginFieldType::kFLOAT64) return numberAt<double>(field.data);
  throw bind::ArgumentError(op, field.name + std::string(" must be int32, int64, float32, float64 or text"));
}

}  // namespace

Creator::Creator(const Identity& identity) : identity_(identity) {
  using Type = bind::Attribute::Type;
  for (const bind::Attribute& attribute : identity.op->attributes) {
    const auto number = attribute.type == Type::Real ? PluginFieldType::kFLOAT32 : PluginFieldType::kINT32;
    fields_.emplace_back(identity.fieldFor(attribute), nullptr,
                         attribute.type == Type::Choice ? PluginFieldType::kCHAR : number, 1);
  }
  collection_.nbFields = static_cast<std::int32_t>(fields_.size());
  collection_.fields = fields_.data();
}

nvinfer1::IPluginV3* Creator::createPlugin(const char* /*layer*/,
                                           const nvinfer1::PluginFieldCollection* given,
                                           nvinfer1::TensorRTPhase /*phase*/) noexcept {
  return guarded<nvinfer1::IPluginV3*>(nullptr, [&] {
    bind::Settings settings(*identity_.op);
    for (std::int32_t i = 0; given != nullptr && i < given->nbFields; ++i) {
      const nvinfer1::PluginField& field = given->fields[i];
      // Some versions of the ONNX parser pass an attribute that the node lacks as a field with no data.
      if (field.name == nullptr || field.data == nullptr || field.length < 1) continue;
      settings.set(identity_.attributeFor(field.name), valueOf(*identity_.op, field));
    }
    return makePlugin(identity_, settings);
  });
}

}  // namespace ks::tensorrt
