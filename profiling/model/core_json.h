// Extends json_fields.h to the types of kernels/core that have a JSON form of their own.
#pragma once

#include "kernels/core/spec.h"
#include "profiling/base/json_fields.h"

namespace ks {

inline void fromJson(const Json& json, OpSpec& spec) { spec = specFromJson(json); }

// Params is made of standard types alone, so argument-dependent lookup cannot find its functions.
template <>
inline Json encodeJson(const Params& value) {
  return toJson(value);
}

template <>
inline void decodeJson(const Json& json, Params& value) {
  value = paramsFromJson(json);
}

}  // namespace ks
