#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ks::doctor {

struct Finding {
  enum class Status : std::uint8_t {
    Ok,
    Absent,   ///< something is not installed, and the rest works without it
    Problem,  ///< something is broken, or two things do not go together
  };

  std::string check;
  Status status;
  std::string found;  ///< what was seen: a version, or a log's line
  std::string cause{}, fix{};
  int line = 0;  ///< of a log, from 1
};

using Findings = std::vector<Finding>;

}  // namespace ks::doctor
