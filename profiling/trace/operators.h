// Which operator launched each piece of GPU work, and the GPU time of each operator.
#pragma once

#include "profiling/trace/trace.h"

namespace ks {

/// Pairs of GPU work and the operator that the file names for it, as indices of events.
using NamedOperators = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// Pairs of a correlation id and PyTorch's "External id" of the operator that launched its work.
using ExternalIds = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// While links are still ids: an operator's is its external id, and that of GPU work is a correlation id.
NamedOperators namedOperators(const Trace& trace, ExternalIds externalIds);

/// Sets the trace's `operatorCalls`, `callOfWork` and `steps`, once launches are linked. Only the operators
/// and ranges of the lanes that are marked count.
void linkOperators(Trace& trace, const std::vector<bool>& lanes, const NamedOperators& named);

/// The GPU work inside a span that was launched under one name. Times are nanoseconds.
struct OperatorTime {
  OperatorCall::Kind kind{};
  std::uint32_t name = 0;
  std::int64_t calls = 0;     ///< that launched any of it, without those inside a call of the same name
  std::int64_t launches = 0;  ///< the kernels, copies and fills in `total`
  std::int64_t self = 0;      ///< over all operators, these add up to all GPU work in the span
  std::int64_t total = 0;     ///< with the operators that it called
  double selfShare = 0, totalShare = 0;  ///< of all GPU work in the span
};

/// The longest self time first. Empty if no work in the whole trace has an operator or a range.
std::vector<OperatorTime> timeByOperator(const Trace& trace, TimeSpan span);

}  // namespace ks
