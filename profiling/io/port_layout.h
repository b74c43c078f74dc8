// Brings captured tensors into the layout of an op's ports. What is changed goes to `notes`.
#pragma once

#include "kernels/core/spec.h"
#include "profiling/io/input.h"

namespace ks {

/// Pads the ports that hold a packed batch, [N,...], to [B,longest,...], and adds their lengths. Throws
/// InputError.
void unpackBatch(const Input& input, const OpSpec& spec, Arrays& ports, std::vector<std::string>& notes);
/// Transposes the ports that have their channels first, where their shapes, their indices or `layout` say so.
/// Throws InputError if most indices then point beyond the features.
void putChannelsLast(const OpSpec& spec, const std::string& layout, Arrays& ports,
                     std::vector<std::string>& notes);
/// [total,C]: the row of `features` for each point of the input's cloud. Empty if it has no row for each.
Array featuresOfCloud(const Input& input, const Array& features);

}  // namespace ks
