// The textbook kernels: a thread for each query scans the cloud. It keeps its neighbours in a heap in local
// memory, or in registers if K <= 3.
#include "kernels/common/device.cuh"
#include "kernels/common/key_heap.h"
#include "kernels/ops/knn/few_nearest.cuh"

namespace ks::knn {
namespace {

constexpr int kThreads = 128;
// The heap takes 1 KB per thread, which is about what the driver reserves for local memory in any case.
constexpr int kHeapKeys = 128;
constexpr int kInFlight = 4;

__global__ void knnBasicHeapKernel(Args args) {
  const int row = (blockIdx.x * kThreads) + threadIdx.x;
  if (row >= args.rows()) return;
  const Point* __restrict__ points = args.points.cloud(args.cloudOf(row));
  const Point query = args.queries.points[row];
  const int length = args.candidates(row);
  searchRowByThread<kHeapKeys>(args, row, [&](auto& heap) {
    Args::Key worst = heap.worst();  // This copy stays in a register; the heap is in local memory.
    for (int base = 0; base < length; base += kInFlight) {
      float distances[kInFlight];
#pragma unroll
      for (int i = 0; i < kInFlight; ++i)
        distances[i] = squaredDistance(points[min(base + i, length - 1)], query);
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const Args::Key key = args.key(distances[i], base + i < length ? base + i : -1);
        if (key >= worst) continue;
        heap.offer(key);
        worst = heap.worst();
      }
    }
  });
}

__global__ void knnBasicTop3Kernel(Args args) {
  const int row = (blockIdx.x * kThreads) + threadIdx.x;
  if (row >= args.rows()) return;
  const Point* __restrict__ points = args.points.cloud(args.cloudOf(row));
  const Point query = args.queries.points[row];
  const int length = args.candidates(row);
  FewNearest<3> nearest;
  for (int i = 0; i < length; ++i) nearest.offer(squaredDistance(points[i], query), i);
  nearest.store(args, row);
}

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  return searchBasic(args, *call);
}

}  // namespace

KsStatus searchBasic(const Args& args, const KsCall& call) {
  const auto kernel = args.neighbours <= 3 ? knnBasicTop3Kernel : knnBasicHeapKernel;
  kernel<<<divideUp(args.rows(), kThreads), kThreads, 0, streamOf(call)>>>(args);
  return launchStatus();
}

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::knn
