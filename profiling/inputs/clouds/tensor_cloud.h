#pragma once

#include "profiling/inputs/clouds/cloud.h"
#include "profiling/inputs/tensors/tensor_file.h"

namespace ks {

/// Finds a cloud, or a batch of them, among a file's arrays and adds it. Returns why there is none, or
/// nothing.
std::string addTensorCloud(TensorFile& file, Source& source, Cloud& cloud);
/// The memory that its cloud would take, or 0. It reads only the headers.
double tensorCloudBytes(const TensorFile& file);

}  // namespace ks
