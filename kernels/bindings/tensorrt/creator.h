#pragma once

#include "kernels/bindings/tensorrt/plugin.h"

namespace ks::tensorrt {

/// Makes a plugin from a node's attributes, or from the fields that an engine has stored.
class Creator final : public nvinfer1::IPluginCreatorV3One {
 public:
  explicit Creator(const Identity& identity);

  nvinfer1::IPluginV3* createPlugin(const char* layer, const nvinfer1::PluginFieldCollection* given,
                                    nvinfer1::TensorRTPhase phase) noexcept override;
  const nvinfer1::PluginFieldCollection* getFieldNames() noexcept override { return &collection_; }
  const char* getPluginName() const noexcept override { return identity_.name; }
  const char* getPluginVersion() const noexcept override { return kPluginVersion; }
  const char* getPluginNamespace() const noexcept override { return identity_.space; }

 private:
  Identity identity_;
  std::vector<nvinfer1::PluginField> fields_;
  nvinfer1::PluginFieldCollection collection_{};
};

}  // namespace ks::tensorrt
