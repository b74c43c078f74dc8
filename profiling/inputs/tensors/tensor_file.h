#pragma once

#include <list>
#include <optional>

#include "profiling/inputs/tensors/tensor.h"
#include "profiling/inputs/tensors/zip.h"

namespace ks {

/// The named arrays of a .npz or .safetensors file, or the one of a .npy. Throws InputError.
class TensorFile {
 public:
  struct Entry {
    std::string name;
    Tensor tensor;  ///< without its elements until `load` has given them
    std::optional<ZipMember> member;
  };

  static bool recognises(std::string_view bytes);
  /// The source must outlive the file, and the file its tensors.
  explicit TensorFile(Source& source);

  const std::string& format() const { return format_; }
  const std::vector<Entry>& entries() const { return entries_; }
  /// About members that are not arrays of numbers.
  const std::vector<std::string>& notes() const { return notes_; }
  /// Null if there is none, in any case.
  const Entry* find(std::string_view name) const;
  /// Throws unless these can be loaded, with `moreBytes` to spare for what is made of them. It unpacks
  /// nothing.
  void requireRoomFor(const std::vector<const Entry*>& entries, double moreBytes) const;
  const Tensor& load(const Entry& entry);
  /// "points [10, 3], labels [10]"
  std::string listing() const;

 private:
  void listNpz();
  void listSafetensors();

  Source& source_;
  std::string format_;
  std::vector<Entry> entries_;
  std::vector<std::string> notes_;
  std::list<std::string> buffers_;
  std::uint64_t unpackedBytes_ = 0;
};

}  // namespace ks
