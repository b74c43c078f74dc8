// TensorRT's plugins. Nothing here throws: a failure is logged with its cause, and returned as TensorRT
// wants.
#pragma once

#include <NvInferRuntime.h>

#include "kernels/bindings/call.h"

namespace ks::tensorrt {

/// What TensorRT finds a plugin by, and what that runs.
struct Identity {
  const char* name;
  const char* space;
  const bind::Signature* op;
  const KsKernel* kernel;
  /// The attributes whose fields have other names, as in bind::PluginAlias.
  std::vector<std::pair<const char*, const char*>> renamedFields{};

  const char* fieldFor(const bind::Attribute& attribute) const;
  std::string_view attributeFor(std::string_view field) const;
};

inline constexpr const char* kPluginVersion = "1";

bind::Element elementOf(nvinfer1::DataType type);

/// One for each op that has a node, and then one for each alias.
std::vector<Identity> identities(const KsKernel* (*kernelOf)(std::string_view op));

/// Without one, failures go to standard error.
void useLoggerFinder(nvinfer1::ILoggerFinder* finder) noexcept;
void logFailure(const char* cause) noexcept;

/// What `body` returns, or `failed` if it throws.
template <class Result, class Body>
Result guarded(Result failed, Body body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    logFailure(error.what());
    return failed;
  }
}

/// The caller owns it. `settings` must be complete.
nvinfer1::IPluginV3* makePlugin(const Identity& identity, const bind::Settings& settings);

}  // namespace ks::tensorrt
