#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

enum class Verdict : std::uint8_t { Identical, Equivalent, Wrong, Error, Crashed, Timeout, Skipped };

std::string toString(Verdict verdict);
Verdict parseVerdict(std::string_view text);

/// Only these verdicts get a speed-up.
inline bool isRight(Verdict verdict) {
  return verdict == Verdict::Identical || verdict == Verdict::Equivalent;
}
/// These make the command line exit with 1.
inline bool isFailure(Verdict verdict) { return !isRight(verdict) && verdict != Verdict::Skipped; }

/// One element where an output departs from what it should be.
struct Mismatch {
  std::string port;
  std::int64_t index = 0;  ///< into the whole, flattened output
  double expected = 0;
  double actual = 0;
};

struct Judgement {
  Verdict verdict = Verdict::Identical;
  std::string reason;
  std::vector<Mismatch> worst;  ///< the worst first
};

}  // namespace ks
