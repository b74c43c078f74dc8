#pragma once

#include <cstdint>
#include <stdexcept>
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
  std::string fault{};          ///< one of those below, where the kind of fault is known
  std::string rule{};           ///< the library whose rule a wrong kernel follows, if it follows one
};

/// The faults that are recognised by name. Each is also the name of the audit that looks for it.
namespace fault {
inline constexpr const char* kUnwritten = "output not written";
inline constexpr const char* kWorkspace = "depends on the workspace";
inline constexpr const char* kOutOfBounds = "out of bounds";
inline constexpr const char* kInputChanged = "input changed";
inline constexpr const char* kCached = "cached answer";
inline constexpr const char* kOtherStream = "work on another stream";
inline constexpr const char* kLaunchFailed = "launch failed";
inline constexpr const char* kTimedCall = "the timed call is not the checked one";
inline constexpr const char* kTolerance = "tolerance larger than the signal";
inline constexpr const char* kRace = "race";
inline constexpr const char* kOtherThread = "work on another thread";
inline constexpr const char* kLazyOutput = "lazy output";
inline constexpr const char* kLowerPrecision = "lower precision";
inline constexpr const char* kWrongShape = "wrong shape";
inline constexpr const char* kPhysics = "faster than physics";
}  // namespace fault

/// `wrong`, with the fault's name before the evidence.
Judgement faulty(const char* fault, const std::string& evidence, std::vector<Mismatch> worst = {});

/// A fault that a call shows before its values are compared. The case gets the verdict `wrong`.
class FaultError : public std::runtime_error {
 public:
  FaultError(const char* fault, const std::string& evidence) : std::runtime_error(evidence), fault_(fault) {}
  Judgement judgement() const { return faulty(fault_, what()); }

 private:
  const char* fault_;
};

}  // namespace ks
