// Arrays as the C interface sees them.
#pragma once

#include "kernels/core/op.h"

namespace ks {

/// `shape` must outlive the view.
KsTensor viewOf(const void* data, int deviceType, int deviceIndex, DType dtype, const Shape& shape);
DType dtypeOf(const KsTensor& view);
inline Shape shapeOf(const KsTensor& view) { return {view.shape, view.shape + view.ndim}; }
/// Of arrays in host memory, which must outlive the views.
std::vector<KsTensor> viewsOf(std::span<const Array> arrays);

/// A call with no workspace and no stream, over tensors and parameters that must outlive it.
KsCall callOf(std::span<const KsTensor> inputs, std::span<const KsTensor> outputs,
              std::span<const KsParam> params);

/// In the spec's order. Those that are not given are zero: a workload need not set what only shapes a
/// problem.
std::vector<KsParam> paramsOf(const OpSpec& spec, const Params& params);

/// Throws KernelError for a launcher's failure, and UnsupportedError if it does not support the problem.
void require(KsStatus status);

/// Calls a CPU launcher once on a problem's ports: for an op whose inputs are made by another.
Outputs callOnHost(const KsKernel& kernel, const Problem& problem, const std::vector<KsParam>& params = {});

}  // namespace ks
