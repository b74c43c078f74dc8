#pragma once

#include "profiling/io/clouds/fields.h"

namespace ks {

/// What LAS and LAZ files have in common.
struct LasHeader {
  std::uint64_t start;  ///< of the points, in the file
  std::uint64_t recordBytes;
  std::uint64_t count;
  std::uint64_t end;   ///< of the room that there is for them
  std::size_t colour;  ///< its offset in a record; 0 for none
  bool compressed;
  Vector3 scale;
  Vector3 offset;
};

/// Throws MachineError in a build without LASzip.
void readLaz(Source& source, const LasHeader& header, Cloud& cloud);

}  // namespace ks
