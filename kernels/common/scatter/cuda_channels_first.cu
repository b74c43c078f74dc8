// The tuned scatter-add with the channels first.
//
// In this layout a point's channels are far apart, so each atomic would add one float to a sector of its own.
// The sums are therefore kept in the workspace with the channels last, padded to whole vectors of 4. They are
// added as in cuda.cu, from strips of rows that each thread transposes in its registers. A second kernel
// transposes the sums into the result, which is far smaller than the gradient, and rounds them.
//
//   block   256 consecutive (strip, vector) pairs of one cloud and one group of up to 32 channels
//   warp    with 32 channels, 8 vectors by 4 strips: it reads those consecutive rows of each plane, and each
//           of its atomics covers 128 bytes of a point's sums
//   lane    4 channels of one strip
//
// Alignment: a strip is read as vectors only if every plane of the gradient is aligned for it.
#include <algorithm>

#include "kernels/common/scatter/sums.cuh"

namespace ks::scatter {
namespace {

constexpr int kWidth = 4;
constexpr int kMaxVectorsPerGroup = 8;
constexpr int kTile = 32;
constexpr int kTileThreads = 128;

int paddedChannels(const Entries& args) { return divideUp(args.channels, kWidth) * kWidth; }

// @tparam IndicesPerRow The entries for each row of the gradient: 1 for grouping, and 3 for interpolation.
template <class T, int IndicesPerRow>
struct ScatterChannelsFirstAtomic {
  static constexpr int kRows = kStripRows<IndicesPerRow>;
  static constexpr int kLoadRows = std::min(kRows, kMaxVectorWidth<T>);

  Args<T> args;
  float* sums;
  int stride;  ///< the padded channels
  int lanes;   ///< the vectors in a group of channels: a power of two
  int groups;  ///< of one cloud
  bool aligned;

  __device__ void operator()(int group, int pair, std::size_t /*element*/) const {
    const int cloud = group / groups;
    const int channel = (((group % groups) * lanes) + (pair & (lanes - 1))) * kWidth;
    if (channel >= args.channels) return;
    const int rows = args.entriesPerCloud / IndicesPerRow;
    const int first = (pair / lanes) * kRows;

    // Past the last row or channel, the last one is read again. Such a row gets no target, and such a channel
    // goes to the padding.
    Vector<kWidth> values[kRows];
#pragma unroll
    for (int j = 0; j < kWidth; ++j) {
      const int plane = (cloud * args.channels) + min(channel + j, args.channels - 1);
      const T* gradient = args.gradient + (static_cast<std::size_t>(plane) * rows);
      Vector<kRows, T> strip;
      if (aligned) {
#pragma unroll
        for (int i = 0; i < kRows; i += kLoadRows) {
          const auto part = loadReadOnly<kLoadRows, true>(gradient + first + i);
          memcpy(strip.data + i, &part, sizeof part);
        }
      } else {
#pragma unroll
        for (int i = 0; i < kRows; ++i)
          strip.data[i] = loadReadOnly<1>(gradient + min(first + i, rows - 1)).data[0];
      }
#pragma unroll
      for (int i = 0; i < kRows; ++i) values[i].data[j] = widen(strip.data[i]);
    }

    int targets[kRows][IndicesPerRow];
    float weights[kRows][IndicesPerRow];
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
#pragma unroll
      for (int k = 0; k < IndicesPerRow; ++k) {
        const int entry = (((cloud * rows) + min(first + i, rows - 1)) * IndicesPerRow) + k;
        const int index = args.indices.load(entry, args.count);
        targets[i][k] = first + i < rows ? index : -1;
        weights[i][k] = IndicesPerRow == 1 ? 1 : __ldg(args.weights + entry);
      }
    }
    addStrip(sums + (static_cast<std::size_t>(cloud) * args.count * stride) + channel, stride, values,
             targets, weights);
  }
};

// A block takes a tile of 32 points by 32 channels. The tile's odd stride avoids bank conflicts.
template <class T>
__global__ void __launch_bounds__(kTileThreads)
    transposeSumsKernel(Args<T> args, const float* sums, int stride) {
  __shared__ float tile[kTile][kTile + 1];
  const int pointTiles = divideUp(args.count, kTile);
  const int channelTiles = divideUp(args.channels, kTile);
  const int firstPoint = (blockIdx.x % pointTiles) * kTile;
  const int firstChannel = (blockIdx.x / pointTiles % channelTiles) * kTile;
  const std::size_t cloud = blockIdx.x / pointTiles / channelTiles;
  const int points = args.count - firstPoint;
  const int channels = args.channels - firstChannel;

  const float* from = sums + (((cloud * args.count) + firstPoint) * stride) + firstChannel;
  T* to = args.result + (((cloud * args.channels) + firstChannel) * args.count) + firstPoint + laneId();
  // Past the edges, the last point or vector is read again, so that the loads are unconditional.
  const int channel = (threadIdx.x % (kTile / kWidth)) * kWidth;
  const int readChannel = min(channel, stride - firstChannel - kWidth);
#pragma unroll
  for (int first = 0; first < kTile; first += kTileThreads * kWidth / kTile) {
    const int point = first + (threadIdx.x / (kTile / kWidth));
    const std::size_t readPoint = min(point, points - 1);
    const Vector<kWidth> values = loadReadOnly<kWidth>(from + (readPoint * stride) + readChannel);
#pragma unroll
    for (int i = 0; i < kWidth; ++i) tile[point][channel + i] = values.data[i];
  }
  __syncthreads();
#pragma unroll
  for (int first = 0; first < kTile; first += kTileThreads / kWarp) {
    const int plane = first + warpId();
    if (plane < channels && laneId() < points)
      to[static_cast<std::size_t>(plane) * args.count] = narrow<T>(tile[laneId()][plane]);
  }
}

template <int IndicesPerRow, class T>
KsStatus launchStrips(const Args<T>& args, float* sums, cudaStream_t stream) {
  const int stride = paddedChannels(args);
  const int lanes = lanesFor(stride / kWidth, kMaxVectorsPerGroup);
  const int groups = divideUp(stride / kWidth, lanes);
  const std::int64_t pairs = std::int64_t{divideUp(args.rowsPerCloud(), kStripRows<IndicesPerRow>)} * lanes;
  if (pairs > INT_MAX) return {KS_UNSUPPORTED, "a cloud has 2^30 indices"};
  const bool aligned = canVectorise<kStripRows<IndicesPerRow>>(args.rowsPerCloud(), args.gradient);
  return forEachElement(
      args.batch * groups, static_cast<int>(pairs), stream,
      ScatterChannelsFirstAtomic<T, IndicesPerRow>{args, sums, stride, lanes, groups, aligned});
}

template <class T>
KsStatus addWithAtomics(const Args<T>& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  const std::size_t count = static_cast<std::size_t>(args.targets()) * paddedChannels(args);
  float* sums = nullptr;
  KS_TRY(workspaceOf(call, count, &sums));
  KS_TRY(status(cudaMemsetAsync(sums, 0, sizeof(float) * count, stream)));
  KS_TRY(args.indicesPerRow == 1 ? launchStrips<1>(args, sums, stream) : launchStrips<3>(args, sums, stream));
  const int tiles = args.batch * divideUp(args.count, kTile) * divideUp(args.channels, kTile);
  transposeSumsKernel<<<tiles, kTileThreads, 0, stream>>>(args, sums, paddedChannels(args));
  return launchStatus();
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Entries args;
  KS_TRY(unpack(*call, Layout::ChannelsFirst, &args));
  *bytes = sizeof(float) * args.targets() * paddedChannels(args);
  return args.ordered ? orderedWorkspaceSize(args, bytes) : kOk;
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, Layout::ChannelsFirst, [&](const auto& args) {
    return args.ordered ? addInOrder(*call, args.layout) : addWithAtomics(args, *call);
  });
}

}  // namespace

const KsKernel channels_first::kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::scatter
