// Brings captured tensors into the channels-last layout of an op's ports.
#pragma once

#include "kernels/core/spec.h"
#include "profiling/io/input.h"

namespace ks {

/// Transposes the ports that have their channels first, where the shapes, the indices, the cloud in the same
/// file or
/// `--layout` say so, and adds that to `notes`. Throws AmbiguousInput if both layouts fit, or if over 5% of
/// the indices point beyond the features in both.
void putChannelsLast(const Input& input, const OpSpec& spec, Arrays& ports, std::vector<std::string>& notes);

/// Whether a tensor has a row, or a column, for each point of the input's cloud.
bool mayBeFeaturesOfCloud(const Input& input, const Array& features);
/// [total,C]: the row of `features` for each point of the input's cloud. Empty if it has no row for each.
/// Throws AmbiguousInput if it is square.
Array featuresOfCloud(const Input& input, const Array& features);

/// A float32 tensor that is taken to have the shape [B,C,...], as [B,...,C].
Array withChannelsLast(const Array& tensor, const Shape& shape);
std::string transposedNote(const std::string& port, const Shape& shape);
AmbiguousInput layoutQuestion(const std::string& port, const Shape& shape);

/// Empty for a tensor of floats.
std::vector<std::int64_t> integersOf(const Array& array);
/// The number of points in each cloud of the input's batch.
std::vector<std::int64_t> lengthsOfCloud(const Input& input);

}  // namespace ks
