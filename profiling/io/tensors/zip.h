// As much of the ZIP format as NumPy and torch.save use: stored or deflated members, and ZIP64's sizes.
// Throws InputError.
#pragma once

#include <string>
#include <vector>

#include "profiling/io/source.h"

namespace ks {

struct ZipMember {
  std::string name;
  std::string_view packed;
  std::uint64_t size;
  std::uint32_t checksum;
  bool deflated;

  /// The member's first bytes, without verifying its checksum.
  std::string start(std::size_t count) const;
  /// The whole member, with its checksum verified. The result points into the archive or into `buffer`.
  std::string_view unpack(Source& archive, std::string& buffer) const;
};

std::vector<ZipMember> listZip(std::string_view bytes);

}  // namespace ks
