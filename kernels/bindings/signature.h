// The ops as a model calls them: data that the bindings for PyTorch, ONNX Runtime and TensorRT all follow.
// Nothing in this folder needs a library, so that a binding builds with only its framework's headers.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ks::bind {

enum class Element : std::uint8_t { Float32, Float16, BFloat16, Int32, Int64, Other };

/// What a port's elements may be.
enum class Elements : std::uint8_t {
  Float32,
  Floating,  ///< float32, float16 or bfloat16, and the same in all such ports of a call
  Int32,
  Int64,
  Index,  ///< either; in an output, as the attribute `index_type` says
};

/// `first`, `first*second` or `first/second` rounded up. Each is a number or the name of a size.
struct Axis {
  std::string_view first, second;
  char operation = 0;
};

struct Port {
  const char* name;
  std::string_view shape;  ///< "B,Q,heads*C"
  Elements elements;
  bool optional = false;
  /// An optional input that the launchers take after those of the op's spec. It ends a PyTorch schema.
  bool extra = false;

  std::vector<Axis> axes() const;
  bool takes(Element element) const;
};

struct Attribute {
  enum class Type : std::uint8_t { Integer, Real, Choice };

  const char* name;
  Type type;
  std::string_view axis{};  ///< the size that it sets, if any
  int param = -1;           ///< its place among the launcher's parameters, if it has one
  /// None if it must be given. A choice's default is its first.
  const char* fallback = nullptr;
  std::vector<std::string_view> choices{};
};

struct Signature {
  const char* name;
  std::vector<Port> inputs, outputs;  ///< in the launcher's order
  std::vector<Attribute> attributes{};
  /// The type of its node in ONNX and of its plugin in TensorRT; none if it has neither.
  const char* node = nullptr;
};

/// The domain of those nodes and the namespace of those plugins.
inline constexpr const char* kDomain = "kernelscope";

std::span<const Signature> signatures();
/// Null if there is none.
const Signature* findSignature(std::string_view name);

}  // namespace ks::bind
