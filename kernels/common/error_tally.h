#pragma once

#include "kernels/api/array.h"
#include "kernels/api/verdict.h"

namespace ks {

/// The mismatches that a judgement names at most.
inline constexpr std::size_t kWorstKept = 32;

/// Judges a float32 output element by element, each against its own tolerance.
class ErrorTally {
 public:
  /// The arrays must outlive the tally.
  ErrorTally(std::string port, const Array& expected, const Array& actual);

  void add(std::int64_t index, double tolerance);
  /// Each of the batch has `rows` of what `rowName` says, and each of those `width` elements.
  Judgement judgement(std::string_view rowName, std::int64_t rows, std::int64_t width) const;

 private:
  struct Excess {
    double ratio;  ///< of the error to its tolerance
    std::int64_t index;

    /// The worse sorts first.
    bool operator<(const Excess& other) const { return ratio > other.ratio; }
  };

  std::string port_;
  std::span<const float> expected_;
  std::span<const float> actual_;
  std::vector<Excess> worst_;  ///< a heap, with the mildest on top
  std::int64_t beyond_ = 0;
};

}  // namespace ks
