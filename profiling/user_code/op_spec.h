#pragma once

#include "profiling/user_code/op_folder.h"

namespace ks {

/// Fills in all that the op's spec.json says. Throws InputError, naming the key and what it must be.
void readOpSpec(const Json& json, OpFolder& op);

}  // namespace ks
