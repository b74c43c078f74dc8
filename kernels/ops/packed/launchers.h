// Sampling and searching in packed batches: the launchers, and what they share. bindings.json has their
// ports and parameters.
//
// Points are [N,3], with the clouds' rows one after another, and an index is a row of that tensor. Each
// launcher makes the tables of the batch (tables.h), and then runs the kernels of fps, ball_query or knn. So
// every cloud gets exactly the result that those ops give for it.
#pragma once

#include "kernels/ops/ball_query/launchers.h"
#include "kernels/ops/fps/launchers.h"
#include "kernels/ops/knn/launchers.h"
#include "kernels/ops/packed/tables.h"

namespace ks::packed_fps {
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaKernel;
}  // namespace ks::packed_fps

namespace ks::packed_sizes {
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaKernel;
}  // namespace ks::packed_sizes

namespace ks::packed_ball_query {
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaKernel;
}  // namespace ks::packed_ball_query

namespace ks::packed_knn {
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaKernel;
}  // namespace ks::packed_knn

namespace ks::packed_edges {
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaKernel;
}  // namespace ks::packed_edges
