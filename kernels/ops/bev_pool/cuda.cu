// The tuned variant. Down an image column, the points of one depth stay in one cell, or for a tilted camera
// in a few. So a thread walks down a column with four depths of a few channels, and adds a run's sum to the
// grid only when the cell changes. That needs no plan, and is right for any cells.
#include <algorithm>

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool {
namespace {

// A block's points, which take 32 KB of shared memory. Eight columns are one sector of each row that it
// reads.
constexpr int kColumns = 8;
constexpr int kThreadDepths = 4;
constexpr int kDepths = 16;
constexpr int kRows = 32;
constexpr int kWalks = kColumns * kDepths / kThreadDepths;
constexpr int kMostThreads = 512;

// The cells from `first` on, and their sums.
struct Window {
  int first, count;
  float* sums;
};

template <int Width, class T>
__global__ void __launch_bounds__(kMostThreads) poolColumns(Args<T> args, Window window) {
  __shared__ Vector<kThreadDepths, int> cells[kRows][kWalks];
  __shared__ Vector<kThreadDepths> depths[kRows][kWalks];
  int block = blockIdx.x;
  const auto nextOrigin = [&](int size, int step) {
    const int steps = divideUp(size, step);
    const int origin = block % steps * step;
    block /= steps;
    return origin;
  };
  const int nearest = nextOrigin(args.depths, kDepths);
  const int left = nextOrigin(args.width, kColumns);
  const int top = nextOrigin(args.height, kRows);
  const int camera = block;
  const int item = camera / args.cameras;
  const int rows = min(kRows, args.height - top);

#pragma unroll 4
  for (int i = threadIdx.x; i < rows * kDepths * kColumns; i += blockDim.x) {
    const int column = i % kColumns;
    const int d = i / kColumns % kDepths;
    const int row = i / (kColumns * kDepths);
    const bool inside = left + column < args.width && nearest + d < args.depths;
    const int point =
        inside ? (camera * args.depths + nearest + d) * args.area() + (top + row) * args.width + left + column
               : 0;
    const int cell = args.cellOf(point, item) - window.first;
    const int walk = d / kThreadDepths * kColumns + column;
    cells[row][walk].lane[d % kThreadDepths] = inside && cell >= 0 && cell < window.count ? cell : -1;
    depths[row][walk].lane[d % kThreadDepths] = widen(args.depth[point]);
  }
  __syncthreads();

  const int vectors = args.channels / Width;
  for (int task = threadIdx.x; task < kWalks * vectors; task += blockDim.x) {
    const int walk = task / vectors;
    const int channel = task % vectors * Width;
    const int column = left + walk % kColumns;
    if (column >= args.width) continue;
    const T* features =
        args.features + (camera * args.area() + top * args.width + column) * args.channels + channel;
    Vector<kThreadDepths, int> current = cells[0][walk];
    Vector<Width> sums[kThreadDepths] = {};
    const auto flush = [&](int d) {
      if (current.lane[d] >= 0) addTo(window.sums + current.lane[d] * args.channels + channel, sums[d]);
      sums[d] = {};
    };
    Vector<Width> ahead = loadWidened<Width>(features);
    for (int row = 0; row < rows; ++row) {
      const Vector<Width> feature = ahead;
      ahead = loadWidened<Width>(features + min(row + 1, rows - 1) * args.width * args.channels);
      const auto cell = cells[row][walk];
      const auto depth = depths[row][walk];
#pragma unroll
      for (int d = 0; d < kThreadDepths; ++d) {
        if (cell.lane[d] != current.lane[d]) flush(d);
        addScaled(sums[d], depth.lane[d], feature);
      }
      current = cell;
    }
#pragma unroll
    for (int d = 0; d < kThreadDepths; ++d) flush(d);
  }
}

// A 16-bit grid's float32 sums may be larger than all of the ports. They are then made half at a time.
template <class T>
int cellsAtOnce(const Args<T>& args, const KsCall& call) {
  const bool fits = kIsFloat<T> || sizeof(float) * args.allCells() * args.channels <= portBytes(call);
  return fits ? args.allCells() : divideUp(args.allCells(), 2);
}

template <int Width, class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  const int blocks = args.batch * args.cameras * divideUp(args.height, kRows) *
                     divideUp(args.width, kColumns) * divideUp(args.depths, kDepths);
  const int vectors = args.channels / Width;
  // Whole rounds of walks, and enough threads to load the points.
  const int threads =
      std::max(kWalks * divideUp(vectors, divideUp(vectors, kMostThreads / kWalks)), 4 * kWarp);
  const int atOnce = cellsAtOnce(args, call);
  for (int first = 0; first < args.allCells(); first += atOnce) {
    const int count = std::min(atOnce, args.allCells() - first);
    KS_TRY(sumInto(args.pooled + first * args.channels, count * args.channels, call, [&](float* sums) {
      poolColumns<Width><<<blocks, threads, 0, streamOf(call)>>>(args, Window{first, count, sums});
      return launchStatus();
    }));
  }
  return kOk;
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  return withArgs<Args>(*call, [&](const auto& args) {
    *bytes =
        sizeof *args.pooled == sizeof(float) ? 0 : sizeof(float) * cellsAtOnce(args, *call) * args.channels;
    return kOk;
  });
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) {
    return holdsVectors<4>(args.channels, args.features, args.pooled) ? run<4>(args, *call)
                                                                      : run<1>(args, *call);
  });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::bev_pool
