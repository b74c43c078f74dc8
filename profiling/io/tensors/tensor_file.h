#pragma once

#include <list>

#include "profiling/io/tensors/listing.h"

namespace ks {

/// The named arrays of a file in any of the formats, loaded within the limits on memory. Throws InputError.
class TensorFile {
 public:
  using Entry = ArrayListing::Entry;

  static bool recognises(std::string_view bytes);
  /// The source must outlive the file, and the file its tensors.
  explicit TensorFile(Source& source);
  explicit TensorFile(ArrayListing listing);

  const ArrayListing& listing() const { return listing_; }
  const std::vector<Entry>& entries() const { return listing_.entries; }
  /// Finds an array by its whole name, or else by the last part of its name, ignoring case. Null if there is
  /// none.
  const Entry* find(std::string_view name) const;
  /// Throws unless there is memory to load these entries, plus `moreBytes` for what is made from them. It
  /// decompresses nothing.
  void requireMemoryToLoad(const std::vector<const Entry*>& entries, double moreBytes) const;
  const Tensor& load(const Entry& entry);
  /// "'points' [10, 3], 'labels' [10]"
  std::string contents() const;

 private:
  ArrayListing listing_;
  std::list<std::string> buffers_;
  double unpackedBytes_ = 0;
};

}  // namespace ks
