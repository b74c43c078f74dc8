// How both passes gather. They are bound by L1, which gives 128 bytes a cycle, and only from distinct banks.
// So a block takes queries whose samples overlap; a warp works out each sample once, in shared memory; and
// eight lanes together load a whole line's worth, from adjacent heads if one head's channels are fewer.
#pragma once

#include <algorithm>

#include "kernels/ops/ms_deform_attn/level_check.cuh"
#include "kernels/ops/ms_deform_attn/staging.cuh"

namespace ks::ms_deform_attn {

constexpr int kTileThreads = 256;
constexpr int kLineBytes = 128;
/// Staged at once by a lane, and for a row.
constexpr int kLaneSamples = 4;
constexpr int kRowSamples = 16;
/// With fewer on each multiprocessor, latency bounds a kernel.
constexpr int kMinThreadsPerSm = 512;

/// The least number of bits whose power of two fails `more`.
template <class More>
int bitsWhile(More more) {
  int bits = 0;
  while (more(1 << bits)) ++bits;
  return bits;
}

/// How many adjacent heads fill a line, as a logarithm to base two.
inline int headBitsFor(int heads, int channelBytes) {
  return bitsWhile([&](int n) { return n * channelBytes < kLineBytes && heads % (2 * n) == 0; });
}

/// The counts that end in `Bits` are logarithms to base two.
struct Tiling {
  int laneBits;    ///< lanes that cover a pixel's channels, or a slice of them
  int splitBits;   ///< sets of such lanes that share a row's samples, where rows are too few to fill the GPU
  int headBits;    ///< adjacent heads in a block
  int columnBits;  ///< samples of a row that are staged at once
  int tiles;       ///< of queries, in one item of the batch

  /// For rows of so many pieces, one to a lane.
  KsStatus plan(const Samples& args, int pieces, int channelBytes) {
    if (args.pixels > kMaxStagedPixels) return {KS_UNSUPPORTED, "the levels have more than 2^27 pixels"};
    DeviceLimits limits;
    KS_TRY(deviceLimits(&limits));
    const int samples = args.levels * args.points;
    laneBits = bitsWhile([&](int n) { return n < pieces && n < kWarp; });
    splitBits = bitsWhile([&](int n) {
      return n << laneBits < kWarp && 2 * n <= std::min(samples, kRowSamples) &&
             (std::int64_t{args.rows()} * n << laneBits) < limits.smCount * kMinThreadsPerSm;
    });
    headBits = std::min(headBitsFor(args.heads, channelBytes),
                        bitsWhile([&](int n) { return n << rowBits() < kTileThreads; }));
    columnBits =
        bitsWhile([&](int n) { return n < std::min({samples, kRowSamples, kLaneSamples << rowBits()}); });
    tiles = divideUp(args.queries, queries());
    return kOk;
  }

  __host__ __device__ int rowBits() const { return laneBits + splitBits; }
  __host__ __device__ int queries() const { return kTileThreads >> (rowBits() + headBits); }
  /// One spare entry puts the rows of a warp in different banks.
  __host__ __device__ int pitch() const { return (1 << columnBits) + 1; }

  /// The kernel must begin with `checksLevels`.
  LaunchShape shape(const Samples& args) const {
    return {args.batch * tiles * (args.heads >> headBits) + kValidationBlocks, kTileThreads,
            (kTileThreads >> rowBits()) * pitch() * sizeof(StagedSample)};
  }
};

/// A thread's part in a tiling. Whole warps call its functions.
template <int Width, int LaneVectors>
class Gatherer {
 public:
  int row;     ///< a thread with none of its own has the last query's
  bool valid;  ///< whether the row is its own
  int valueOffset;

  __device__ Gatherer(const Samples& args, Tiling tiling) : args_(args), tiling_(tiling) {
    const int headGroups = args.heads >> tiling.headBits;
    const int item = blockIdx.x / headGroups / tiling.tiles;
    const int head = (blockIdx.x % headGroups << tiling.headBits) + lowBits(slot(), tiling.headBits);
    const int rank = blockIdx.x / headGroups % tiling.tiles * tiling.queries() + (slot() >> tiling.headBits);
    valid = rank < args.queries;
    row = (item * args.queries + queryAt(args, min(rank, args.queries - 1))) * args.heads + head;
    valueOffset = item * args.pixels * args.pixelStride() + head * args.channels;
  }

  __device__ int lanes() const { return 1 << tiling_.laneBits; }
  __device__ int lane() const { return lowBits(threadIdx.x, tiling_.laneBits); }
  __device__ int split() const { return lowBits(threadIdx.x >> tiling_.laneBits, tiling_.splitBits); }
  __device__ int sliceChannels() const { return LaneVectors * Width * lanes(); }
  /// Neighbouring sets of lanes take the parts in different orders, and so from different banks.
  __device__ int channelOf(int slice, int part) const {
    return slice +
           ((part + (threadIdx.x >> tiling_.laneBits >> tiling_.headBits)) % LaneVectors * lanes() + lane()) *
               Width;
  }

  /// Calls gather(staged, level's width) for this thread's share of its row's samples, some of them empty.
  /// Then one lane calls finish(staged, sample, level) for each true sample, with what `gather` left in it.
  template <bool FoldBorder, class Gather, class Finish>
  __device__ __forceinline__ void forEachSample(Gather gather, Finish finish) const {
    extern __shared__ float4 smem[];
    StagedSample* const rowSamples = reinterpret_cast<StagedSample*>(smem) + slot() * tiling_.pitch();
    const int samples = args_.levels * args_.points;
    const int warpRows = kWarp >> tiling_.rowBits();
    // A lane keeps one column, and so one level, over the rows that it stages.
    const int column = lowBits(laneId(), tiling_.columnBits);
    StagedSample* const columnTop =
        reinterpret_cast<StagedSample*>(smem) + warpId() * warpRows * tiling_.pitch() + column;
    const auto rowAt = [&](int i) { return (i * kWarp + laneId()) >> tiling_.columnBits; };

    for (int first = 0; first < samples; first += 1 << tiling_.columnBits) {
      int sampleIndices[kLaneSamples];
      float u[kLaneSamples], v[kLaneSamples], weights[kLaneSamples];
#pragma unroll
      for (int i = 0; i < kLaneSamples; ++i) {
        const int source = __shfl_sync(kAllLanes, valid ? row : -1, rowAt(i) << tiling_.rowBits());
        const bool exists = rowAt(i) < warpRows && source >= 0 && first + column < samples;
        sampleIndices[i] = exists ? source * samples + first + column : -1;
        u[i] = exists ? __ldcs(args_.locations + 2 * sampleIndices[i]) : NAN;
        v[i] = exists ? __ldcs(args_.locations + 2 * sampleIndices[i] + 1) : 0;
        weights[i] = exists ? __ldcs(args_.weights + sampleIndices[i]) : 0;
      }
      const LevelSpan level = findLevel(args_, min(first + column, samples - 1) / args_.points);
#pragma unroll
      for (int i = 0; i < kLaneSamples; ++i) {
        if (i * kWarp >= warpRows << tiling_.columnBits) break;
        const StagedSample staged = StagedSample::at(u[i], v[i], weights[i], level);
        if (rowAt(i) < warpRows)
          columnTop[rowAt(i) * tiling_.pitch()] = FoldBorder ? staged.withBorderFolded() : staged;
      }
      __syncwarp();
      const int steps = ((min(samples - first, 1 << tiling_.columnBits) - 1) >> tiling_.splitBits) + 1;
#pragma unroll 1
      for (int step = 0; step < steps; ++step) {
        const int at = (step << tiling_.splitBits) + split();
        gather(rowSamples[at], __shfl_sync(kAllLanes, level.width, at));
      }
      __syncwarp();
#pragma unroll
      for (int i = 0; i < kLaneSamples; ++i) {
        if (sampleIndices[i] >= 0) finish(columnTop[rowAt(i) * tiling_.pitch()], sampleIndices[i], level);
      }
    }
  }

 private:
  static __device__ int lowBits(int number, int bits) { return number & ((1 << bits) - 1); }
  __device__ int slot() const { return threadIdx.x >> tiling_.rowBits(); }

  const Samples& args_;
  Tiling tiling_;
};

}  // namespace ks::ms_deform_attn
