// The cloud, or the batch of them, among a file's named arrays.
#pragma once

#include "profiling/io/clouds/cloud.h"
#include "profiling/io/options.h"
#include "profiling/io/tensors/tensor_file.h"

namespace ks {

/// One array, or several of one shape that are the columns of a table.
using CloudArrays = std::vector<const TensorFile::Entry*>;

/// It reads only the headers. Throws InputError if there is no cloud, and AmbiguousInput if several arrays
/// could be it.
CloudArrays findTensorCloud(const TensorFile& file, const InputOptions& options);
/// The memory that the cloud would take.
double tensorCloudBytes(const TensorFile& file, const CloudArrays& arrays);
/// Also takes the colours, intensities, lengths and offsets beside it, and lists the other arrays as unused.
void addTensorCloud(TensorFile& file, const CloudArrays& arrays, Source& source, const InputOptions& options,
                    Cloud& cloud);

}  // namespace ks
