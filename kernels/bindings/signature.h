// The ops as a model calls them: data that the bindings for PyTorch, ONNX Runtime and TensorRT all follow.
// generate.cmake makes it from the ops' specs.
// Nothing in this folder needs a library, so that a binding builds with only its framework's headers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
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

/// `first`, `first*second` or `first/second` rounded up. Each is a number or the name of a size. Any
/// form may end in `+addend`.
struct Axis {
  std::string_view first, second;
  char operation = 0;
  std::int64_t addend = 0;
};

inline bool isNumber(std::string_view term) { return term[0] >= '0' && term[0] <= '9'; }

struct Port {
  Port(const char* portName, std::string_view portShape, Elements accepted, bool isOptional = false,
       bool isExtra = false);

  const char* name;
  std::string_view shape;  ///< "B,Q,heads*C"
  std::vector<Axis> axes;
  Elements elements;
  bool optional;
  /// An optional input that the launchers take after those of the op's spec. It ends a PyTorch schema.
  bool extra;

  bool takes(Element element) const;
};

struct Attribute {
  enum class Type : std::uint8_t { Integer, Real, Choice };

  const char* name;
  Type type;
  std::string_view axis;  ///< the axis whose length it sets, if any
  int param;              ///< its index among the launcher's parameters
  double min;
  const char* fallback;  ///< its default, or null if it must be given
  std::vector<std::string_view> choices;
};

/// Another library's name for a TensorRT plugin, so that graphs that were made for that library load.
struct PluginAlias {
  const char* name;
  /// An attribute, and that library's name for its field.
  std::vector<std::pair<const char*, const char*>> fields;
};

/// The length of one axis must divide that of another. The nouns are for the error message.
struct Divisibility {
  const char *divisor, *divisorNoun, *dividend, *dividendNoun;
};

struct Signature {
  const char* name;
  std::vector<Port> inputs, outputs;  ///< in the launcher's order
  std::vector<Attribute> attributes{};
  /// The type of its node in ONNX and of its plugin in TensorRT; none if it has neither.
  const char* node = nullptr;
  std::optional<PluginAlias> pluginAlias{};
  std::optional<Divisibility> divisibility{};
  /// Its last output holds sizes that the caller needs at once. PyTorch's op therefore has the GPU write that
  /// to pinned host memory, and waits for the stream, which has less latency than a copy.
  bool isAwaited = false;
};

/// The domain of those nodes and the namespace of those plugins.
inline constexpr const char* kDomain = "kernelscope";

std::span<const Signature> signatures();
/// Null if there is none.
const Signature* findSignature(std::string_view name);

}  // namespace ks::bind
