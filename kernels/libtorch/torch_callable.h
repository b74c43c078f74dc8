// A user's functions of tensors as variants: registered torch ops, and saved modules.
//
// An argument gets the port or parameter of its name; otherwise its default, or the next that is left of its
// kind. These all throw InputError for what cannot be loaded, or does not fit the spec.
#pragma once

#include <filesystem>

#include "kernels/core/op.h"

namespace ks {

/// Such as "mine::fps", for all that are registered now.
std::vector<std::string> torchOpNames();

struct TorchOp {
  UserVariant variant;
  DeviceKind device;
};
TorchOp torchOp(const std::string& name, const OpSpec& spec);

/// Its weights move to whichever device it is called on, and become float64 with its inputs.
TorchCallable savedModule(const std::filesystem::path& file, const OpSpec& spec);

}  // namespace ks
