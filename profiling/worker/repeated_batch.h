// Checks a variant on gigabytes for the price of a small problem. The problem's batch is repeated on the
// device, and each copy of the outputs is judged against the one answer.
#pragma once

#include "profiling/worker/setup.h"

namespace ks {

/// How many times the case asks for its problem's batch.
std::int64_t copiesFor(const OpSpec& spec, const Problem& problem, const LargeCase& edge);

/// Calls the variant once. Throws MemoryError if the copies or its workspace do not fit the device.
Judgement checkRepeated(Setup& setup, std::int64_t copies, const std::string& variant, DeviceId deviceId);

}  // namespace ks
