#pragma once

#include <functional>

#include "kernels/core/array.h"
#include "kernels/core/verdict.h"

namespace ks {

/// The largest number of mismatches that a judgement lists.
inline constexpr std::size_t kWorstKept = 32;

/// The absolute error divided by the tolerance, so that above 1 is wrong. A tolerance that is not finite
/// accepts any value.
double shareOfTolerance(double expected, double actual, double tolerance);

/// The tolerance of a float32 result near `value`, once it has been rounded to a 16-bit `dtype`. It is
/// infinite if that may overflow. For float32 it is `tolerance` itself.
double toleranceIn(DType dtype, double value, double tolerance);

/// Validates a float32 output element by element, each against its own tolerance.
class ErrorTally {
 public:
  /// The arrays must outlive the tally. `expected` may be float64.
  ErrorTally(std::string port, const Array& expected, const Array& actual);

  void add(std::int64_t index, double tolerance);
  /// For an output of the shape [batch,rows,width]. `rowName` says what a row is, such as "query".
  Judgement judgement(std::string_view rowName, std::int64_t rows, std::int64_t width) const;
  /// `place` says where an element is.
  Judgement judgement(const std::function<std::string(std::int64_t)>& place) const;
  double worstShare() const;
  /// How many tolerances were not finite.
  std::int64_t unchecked() const { return unchecked_; }

 private:
  struct Excess {
    double ratio;  ///< of the error to its tolerance
    std::int64_t index;

    /// The worse sorts first.
    bool operator<(const Excess& other) const {
      return ratio == other.ratio ? index < other.index : ratio > other.ratio;
    }
  };

  /// The largest error of one kind, with the tolerance of the element that has it.
  struct MaxError {
    double error = 0;
    double tolerance = 0;
  };

  std::string describeMaxErrors() const;
  double expectedAt(std::int64_t index) const { return exact_.empty() ? expected_[index] : exact_[index]; }

  std::string port_;
  std::span<const float> expected_;
  std::span<const double> exact_;
  std::span<const float> actual_;
  std::vector<Excess> worst_;  ///< a heap, with the mildest on top
  MaxError absolute_;
  /// Over the elements that are further from zero than their tolerance. Nearer to it, the ratio means
  /// nothing.
  MaxError relative_;
  std::int64_t beyond_ = 0;
  std::int64_t unchecked_ = 0;
};

}  // namespace ks
