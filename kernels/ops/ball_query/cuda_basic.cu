// The textbook kernel: a thread for each query walks the cloud until its ball is full.
#include "kernels/common/device.cuh"
#include "kernels/ops/ball_query/launchers.h"

namespace ks::ball_query {
namespace {

constexpr int kThreads = 256;

__global__ void ballQueryBasicKernel(Args args) {
  const int row = (blockIdx.x * kThreads) + threadIdx.x;
  if (row >= args.rows()) return;
  const Point* __restrict__ points = args.points.cloud(args.cloudOf(row));
  const Point query = args.queries.points[row];
  const int length = args.candidates(row);
  int found = 0;
  Args::Key first = kNoKey<Args::Key>;
  for (int i = 0; i < length; ++i) {
    if (squaredDistance(points[i], query) < args.squaredRadius) {
      if (found == 0) first = i;
      args.store(row, found, i);
      if (++found == args.neighbours) break;
    }
  }
  for (int slot = found; slot < args.neighbours; ++slot) args.pad(row, slot, first);
  args.finish(row, found);
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  ballQueryBasicKernel<<<divideUp(args.rows(), kThreads), kThreads, 0, streamOf(*call)>>>(args);
  return launchStatus();
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::ball_query
