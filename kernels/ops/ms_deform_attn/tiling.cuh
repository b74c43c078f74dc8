// The gather that the tuned kernels of both passes share. A row is one (batch item, query, head).
//
// The gather is bound by L1, which delivers 128 bytes per cycle, and only without bank conflicts. Three
// things follow. A block takes neighbouring queries, whose samples overlap and so hit in L1. A warp computes
// each sample's corners once and stages them in shared memory, instead of once per channel. And adjacent
// lanes together load a whole 128-byte line, from adjacent heads if one head's channels are narrower than
// that.
//
//   block   256 >> rowBits() rows of one batch item: 2^headBits adjacent heads of neighbouring queries
//   warp    32 >> rowBits() of those rows; it stages up to 16 samples of each at a time
//   lane    while staging, the same sample of up to 4 rows, so positions and scores are read coalesced;
//           while gathering, LaneVectors vectors of Width channels, for every 2^splitBits-th sample of a row
//
// From its lowest bit up, threadIdx.x holds the lane within the channels, the split, the head and the query.
// If a row has more channels than its lanes cover, the kernel loops over slices of them.
//
// Alignment: positions and scores are read as scalars here. The launcher checks the value's alignment when
// it chooses Width.
#pragma once

#include <algorithm>

#include "kernels/ops/ms_deform_attn/level_check.cuh"
#include "kernels/ops/ms_deform_attn/staging.cuh"

namespace ks::ms_deform_attn {

constexpr int kTileThreads = 256;
constexpr int kLineBytes = 128;
/// The largest number of samples that are staged at once by one lane, and for one row.
constexpr int kLaneSamples = 4;
constexpr int kRowSamples = 16;
/// With fewer threads per SM than this, the kernel is bound by latency.
constexpr int kMinThreadsPerSm = 512;

/// Returns the smallest `bits` for which more(1 << bits) is false.
template <class More>
int bitsWhile(More more) {
  int bits = 0;
  while (more(1 << bits)) ++bits;
  return bits;
}

/// Returns log2 of the number of adjacent heads that together fill a cache line. That number divides `heads`.
inline int headBitsFor(int heads, int channelBytes) {
  return bitsWhile([&](int n) { return n * channelBytes < kLineBytes && heads % (2 * n) == 0; });
}

/// The division of the work, which is chosen at run time. A member that ends in `Bits` is log2 of a count.
struct Tiling {
  int laneBits;    ///< lanes that cover a pixel's channels, or a slice of them
  int splitBits;   ///< sets of such lanes that divide a row's samples, if rows are too few to fill the GPU
  int headBits;    ///< adjacent heads in a block
  int columnBits;  ///< samples of a row that are staged at once
  int tiles;       ///< blocks that cover the queries of one batch item

  /// Chooses the tiling for rows whose channels would occupy `pieces` lanes.
  KsStatus plan(const Layout& args, int pieces, int channelBytes) {
    if (args.pixels > kMaxStagedPixels) return {KS_UNSUPPORTED, "the levels have more than 2^27 pixels"};
    DeviceLimits limits;
    KS_TRY(deviceLimits(&limits));
    const int samples = args.levels * args.points;
    laneBits = bitsWhile([&](int n) { return n < pieces && n < kWarp; });
    splitBits = bitsWhile([&](int n) {
      return (n << laneBits) < kWarp && 2 * n <= std::min(samples, kRowSamples) &&
             ((std::int64_t{args.rows()} * n) << laneBits) < limits.smCount * kMinThreadsPerSm;
    });
    headBits = std::min(headBitsFor(args.heads, channelBytes),
                        bitsWhile([&](int n) { return (n << rowBits()) < kTileThreads; }));
    columnBits =
        bitsWhile([&](int n) { return n < std::min({samples, kRowSamples, kLaneSamples << rowBits()}); });
    tiles = divideUp(args.queries, queries());
    return kOk;
  }

  __host__ __device__ int rowBits() const { return laneBits + splitBits; }
  __host__ __device__ int queries() const { return kTileThreads >> (rowBits() + headBits); }
  /// One entry of padding per row avoids bank conflicts between the rows of a warp.
  __host__ __device__ int pitch() const { return (1 << columnBits) + 1; }

  /// The grid includes the block that validates the levels, so the kernel must begin with
  /// `validateLevelsInLastBlock`.
  LaunchShape shape(const Layout& args) const {
    return {(args.batch * tiles * (args.heads >> headBits)) + kValidationBlocks, kTileThreads,
            (kTileThreads >> rowBits()) * pitch() * sizeof(StagedSample)};
  }
};

/// One thread's part of a Tiling.
/// @tparam Width The number of channels in one vector access.
/// @tparam LaneVectors The number of vectors that a lane loads from each corner: 1 or 2.
/// @tparam S GivenSamples or FusedSamples.
template <int Width, int LaneVectors, class S>
class Gatherer {
 public:
  int row;     ///< clamped to the last query, so that every lane can take part in shuffles
  bool valid;  ///< false if `row` was clamped
  int valueOffset;

  __device__ Gatherer(const S& args, Tiling tiling) : args_(args), tiling_(tiling) {
    const int headGroups = args.heads >> tiling.headBits;
    const int item = blockIdx.x / headGroups / tiling.tiles;
    const int head = ((blockIdx.x % headGroups) << tiling.headBits) + lowBits(slot(), tiling.headBits);
    const int rank =
        (((blockIdx.x / headGroups) % tiling.tiles) * tiling.queries()) + (slot() >> tiling.headBits);
    valid = rank < args.queries;
    row = (((item * args.queries) + queryAt(args, min(rank, args.queries - 1))) * args.heads) + head;
    valueOffset = (item * args.pixels * args.pixelStride()) + (head * args.channels);
    normaliser_ = args.normaliserOf(row, {lowBits(threadIdx.x, tiling.rowBits()), 1 << tiling.rowBits()});
  }

  __device__ int lanes() const { return 1 << tiling_.laneBits; }
  __device__ int lane() const { return lowBits(threadIdx.x, tiling_.laneBits); }
  __device__ int split() const { return lowBits(threadIdx.x >> tiling_.laneBits, tiling_.splitBits); }
  __device__ int sliceChannels() const { return LaneVectors * Width * lanes(); }
  /// The first channel of this lane's vector number `part`. Adjacent sets of lanes take their vectors in
  /// different orders, which avoids bank conflicts in L1.
  __device__ int channelOf(int slice, int part) const {
    return slice +
           (((((part + (threadIdx.x >> tiling_.laneBits >> tiling_.headBits)) % LaneVectors) * lanes()) +
             lane()) *
            Width);
  }

  /// Stages the row's samples, and calls gather(staged, levelWidth) for those that this thread's split takes.
  /// Some of them may be empty padding. The lane that staged a real sample then calls finish(staged,
  /// sampleIndex, level), with whatever `gather` left in that entry. The whole warp must call this.
  /// @tparam FoldBorder Whether to stage StagedSample::withBorderFolded(), so that `gather` need not test
  ///     corners.
  template <bool FoldBorder, class Gather, class Finish>
  __device__ __forceinline__ void forEachSample(Gather gather, Finish finish) const {
    extern __shared__ float4 smem[];
    StagedSample* const rowSamples = reinterpret_cast<StagedSample*>(smem) + (slot() * tiling_.pitch());
    const int samples = args_.levels * args_.points;
    const int warpRows = kWarp >> tiling_.rowBits();
    // The staged samples form a matrix of rows by samples. A lane fills one column of it, and so needs only
    // one level.
    const int column = lowBits(laneId(), tiling_.columnBits);
    StagedSample* const columnTop =
        reinterpret_cast<StagedSample*>(smem) + (warpId() * warpRows * tiling_.pitch()) + column;
    const auto rowAt = [&](int i) { return ((i * kWarp) + laneId()) >> tiling_.columnBits; };

    for (int first = 0; first < samples; first += 1 << tiling_.columnBits) {
      int rows[kLaneSamples], sampleIndices[kLaneSamples];
      float x[kLaneSamples], y[kLaneSamples], scores[kLaneSamples];
      const auto read = [](const auto* element) { return widen(loadReadOnly<1, true>(element).data[0]); };
#pragma unroll
      for (int i = 0; i < kLaneSamples; ++i) {
        rows[i] = __shfl_sync(kAllLanes, valid ? row : -1, rowAt(i) << tiling_.rowBits());
        const bool exists = rowAt(i) < warpRows && rows[i] >= 0 && first + column < samples;
        sampleIndices[i] = exists ? (rows[i] * samples) + first + column : -1;
        x[i] = exists ? read(args_.positions + (2 * sampleIndices[i])) : NAN;
        y[i] = exists ? read(args_.positions + (2 * sampleIndices[i]) + 1) : 0;
        scores[i] = exists ? read(args_.scores + sampleIndices[i]) : 0;
      }
      const int index = min(first + column, samples - 1) / args_.points;
      const LevelSpan level = findLevel(args_, index);
#pragma unroll
      for (int i = 0; i < kLaneSamples; ++i) {
        if (i * kWarp >= (warpRows << tiling_.columnBits)) break;
        const float weight = normaliserOf(rowAt(i) << tiling_.rowBits()).weightOf(scores[i]);
        const Sample sample =
            args_.anchorOf(args_.queryOf(max(rows[i], 0)), index, level).place(x[i], y[i], weight);
        if (rowAt(i) < warpRows) {
          columnTop[rowAt(i) * tiling_.pitch()] =
              FoldBorder ? StagedSample::withBorderFolded(sample, level) : StagedSample::at(sample, level);
        }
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
  /// The normaliser of another lane's row. The whole warp must call it.
  __device__ typename S::Normaliser normaliserOf(int lane) const {
    if constexpr (S::kFused) {
      return {__shfl_sync(kAllLanes, normaliser_.largest, lane),
              __shfl_sync(kAllLanes, normaliser_.scale, lane)};
    } else {
      return {};
    }
  }
  __device__ int slot() const { return threadIdx.x >> tiling_.rowBits(); }

  const S& args_;
  Tiling tiling_;
  typename S::Normaliser normaliser_;
};

}  // namespace ks::ms_deform_attn
