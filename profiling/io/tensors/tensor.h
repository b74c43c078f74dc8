#pragma once

#include "kernels/core/array.h"
#include "kernels/core/error.h"
#include "profiling/io/scalar.h"

namespace ks {

/// An array as a file stores it, over that file's bytes.
struct Tensor {
  /// One field of a structured element. A field that is itself an array has its values one after another.
  struct Member {
    std::string name;
    Scalar type;
    std::size_t offset;
    std::size_t count;
  };

  Scalar type;                  ///< unless there are members
  std::vector<Member> members;  ///< those that are numbers
  bool structured = false;
  std::size_t itemBytes = 0;
  Shape shape;
  bool columnMajor = false;
  std::string_view data;

  /// Row-major, of plain numbers, and without its elements.
  static Tensor plain(Scalar type, Shape shape) {
    return {type, {}, false, static_cast<std::size_t>(type.size), std::move(shape), false, {}};
  }
  /// In bytes.
  std::size_t stride(std::size_t axis) const;
  /// Throws InputError unless so many bytes hold all of its elements.
  void requireElementsIn(std::size_t bytes) const;
  /// Takes the elements from the front of `bytes`. Throws InputError if they are not all there.
  void bind(std::string_view bytes);
  /// Converts to row-major float32 or int64; int32 stays int32.
  Array toArray() const;
  /// The bytes that `toArray` allocates.
  double arrayBytes() const;
};

/// Thrown for a valid array whose elements are not numbers, such as strings or Python objects.
class NotNumbers : public InputError {
 public:
  explicit NotNumbers(const std::string& message, std::string_view text = {})
      : InputError(message), text(text) {}

  std::string text;  ///< its bytes, if it is a single string
};

/// Parses a NumPy type such as "<f4". For a type that is not a real number, the result is not valid() but has
/// the right size.
Scalar numpyScalar(std::string_view descr);
/// NumPy's .npy format, versions 1 to 3. Throws InputError.
Tensor parseNpy(std::string_view bytes);
/// The same, without the elements.
Tensor parseNpyHeader(std::string_view bytes, std::size_t* headerBytes = nullptr);

}  // namespace ks
