#pragma once

#include "kernels/bindings/settings.h"

namespace ks::bind {

/// A compact, row-major tensor.
struct Tensor {
  Element element = Element::Other;
  std::vector<std::int64_t> shape;
  void* data = nullptr;

  bool isEmpty() const;
};

/// One call of an op: it checks the inputs, says what to allocate, and launches.
class Call {
 public:
  /// Absent inputs at the end may be left out. Reads no data. Throws ArgumentError.
  Call(const Settings& settings, std::vector<std::optional<Tensor>> inputs);

  /// The caller gives each its data.
  std::vector<Tensor>& outputs() { return outputs_; }
  /// These throw ArgumentError if the launcher declines, and std::runtime_error if it fails.
  std::size_t workspaceBytes(const KsKernel& kernel) const;
  /// The workspace needs no alignment. Nothing is launched if all outputs are empty.
  void launch(const KsKernel& kernel, void* workspace, std::size_t workspaceBytes,
              void* stream = nullptr) const;

 private:
  struct Size {
    std::string_view name;
    std::int64_t value;
    const char* source;
  };

  void checkInput(const Port& port, const Tensor& tensor);
  const Size* findSize(std::string_view name) const;
  std::int64_t sizeOf(const Axis& axis) const;
  template <class Use>
  void withCall(const KsKernel& kernel, Use use) const;

  const Signature& op_;
  std::vector<std::optional<Tensor>> inputs_;
  std::vector<Tensor> outputs_;
  std::vector<Size> sizes_;
  std::vector<KsParam> params_;
  const char* firstFloating_ = nullptr;
  Element floating_ = Element::Float32;
};

}  // namespace ks::bind
