// What TensorRT hands to a plugin, for tests that play its part.
#pragma once

#include <NvInferRuntime.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

namespace ks::test {

/// Works each size out at once.
class Sizes final : public nvinfer1::IExprBuilder, nvinfer1::apiv::VExprBuilder {
 public:
  using Expression = nvinfer1::IDimensionExpr;

  Sizes() { mImpl = this; }
  ~Sizes() noexcept override = default;

  /// As a dynamic size is, it is no constant to the plugin.
  const Expression* dynamic(std::int64_t value) { return &sizes_.emplace_back(value, false); }
  static std::int64_t valueOf(const Expression* size) { return static_cast<const Size*>(size)->value; }

 private:
  struct Size final : Expression, nvinfer1::apiv::VDimensionExpr {
    Size(std::int64_t size, bool isKnown) : value(size), known(isKnown) { mImpl = this; }
    ~Size() noexcept override = default;
    bool isConstant() const override { return known; }
    std::int64_t getConstantValue() const override { return known ? value : INT64_MIN; }
    bool isSizeTensor() const override { return false; }

    std::int64_t value;
    bool known;
  };

  const Expression* constant(std::int64_t value) override { return &sizes_.emplace_back(value, true); }
  const Expression* operation(nvinfer1::DimensionOperation operation, const Expression& first,
                              const Expression& second) override {
    return dynamic(operation == nvinfer1::DimensionOperation::kPROD ? valueOf(&first) * valueOf(&second)
                                                                    : -1);
  }
  const Expression* declareSizeTensor(std::int32_t /*output*/, const Expression& /*usual*/,
                                      const Expression& /*most*/) override {
    return nullptr;
  }

  std::deque<Size> sizes_;
};

class Log final : public nvinfer1::ILoggerFinder, nvinfer1::ILogger {
 public:
  nvinfer1::ILogger* findLogger() override { return this; }
  std::string last;

 private:
  void log(Severity /*severity*/, const char* message) noexcept override { last = message; }
};

/// Fields that own their bytes, as those of a node or of an engine's file do.
class Fields {
 public:
  using Type = nvinfer1::PluginFieldType;

  Fields() = default;
  explicit Fields(const nvinfer1::PluginFieldCollection& stored) {
    for (const auto& field : std::vector(stored.fields, stored.fields + stored.nbFields))
      add(field.name, field.type, field.data, field.length);
  }

  Fields& add(const std::string& name, std::int32_t value) { return add(name, Type::kINT32, &value, 1); }
  Fields& add(const std::string& name, float value) { return add(name, Type::kFLOAT32, &value, 1); }
  Fields& add(const std::string& name, const std::string& text) {
    return add(name, Type::kCHAR, text.data(), static_cast<std::int32_t>(text.size()));
  }
  Fields& add(const std::string& name, Type type, const void* data, std::int32_t length) {
    const std::size_t each = type == Type::kCHAR ? 1 : type == Type::kINT64 || type == Type::kFLOAT64 ? 8 : 4;
    entries_.push_back({name, std::string(static_cast<const char*>(data), each * length), type, length});
    return *this;
  }

  std::unique_ptr<nvinfer1::IPluginV3> create(
      nvinfer1::IPluginCreatorV3One& creator,
      nvinfer1::TensorRTPhase phase = nvinfer1::TensorRTPhase::kBUILD) const {
    std::vector<nvinfer1::PluginField> fields;
    fields.reserve(entries_.size());
    for (const Entry& each : entries_)
      fields.emplace_back(each.name.c_str(), each.bytes.data(), each.type, each.length);
    const nvinfer1::PluginFieldCollection collection{static_cast<std::int32_t>(fields.size()), fields.data()};
    return std::unique_ptr<nvinfer1::IPluginV3>(creator.createPlugin("layer", &collection, phase));
  }

 private:
  struct Entry {
    std::string name, bytes;
    Type type;
    std::int32_t length;
  };
  std::vector<Entry> entries_;
};

}  // namespace ks::test
