// What the specialised kernels of both passes share. They apply when the number of points per level is a
// multiple of 4, and a head's channels take 16, 32, 64, 128 or 256 bytes. A quad is four consecutive samples
// of one level, whose positions and scores a lane reads with vector loads.
//
//   block   256 / kLanes rows of one batch item: 2^headBits adjacent heads of neighbouring queries
//   warp    32 / kLanes of those rows, with kLanes = HeadVectors / kLaneVectors lanes for each
//   lane    one quad of its row, whose corners it computes; and kLaneVectors 16-byte vectors of the channels,
//           which it gathers for every sample of the row
//
// Alignment: the value is read 16 bytes at a time, which the launchers check, and hasQuads checks the
// positions and the scores.
#pragma once

#include "kernels/ops/ms_deform_attn/tiling.cuh"

namespace ks::ms_deform_attn {

constexpr int kQuad = 4;
constexpr int kQuadThreads = 256;
constexpr int kMaxHeadVectors = 16;
constexpr int kVectorBytes = 16;
/// The limit on gridDim.y and gridDim.z.
constexpr int kMaxGridSide = 65535;
/// The number of vectors that a lane loads from each corner. Passing a sample between lanes uses L1 bandwidth
/// too, so if a head's channels fill a cache line, half as many lanes each take two vectors.
KS_HOST_DEVICE constexpr int laneVectorsOf(int headVectors) {
  return headVectors * kVectorBytes >= kLineBytes ? 2 : 1;
}

/// Whether the samples of every level are whole quads that are aligned for vector loads.
template <class S>
bool hasQuads(const S& args) {
  return canVectorise<kQuad>(args.points, args.scores) && isVectorAligned<2 * kQuad>(args.positions);
}

/// Whether the specialised kernels apply. `vectors` is the number of 16-byte vectors in a head's channels.
template <class S>
bool hasSpecialisation(const S& args, int vectors) {
  return vectors <= kMaxHeadVectors && kMaxHeadVectors % vectors == 0 && hasQuads(args) &&
         std::max(args.batch, args.heads) <= kMaxGridSide;
}

/// A quad's inputs, as float32.
struct Quad {
  Vector<2 * kQuad> positions;
  Vector<kQuad> scores;

  /// @tparam Streaming Whether the loads are marked evict-first.
  template <bool Streaming, class S>
  static __device__ Quad load(const S& args, int first) {
    constexpr int kWidth = kMaxVectorWidth<typename S::Element>;
    Quad quad;
#pragma unroll
    for (int i = 0; i < 2 * kQuad; i += kWidth) {
      const Vector<kWidth> part = widened(loadReadOnly<kWidth, Streaming>(args.positions + (2 * first) + i));
#pragma unroll
      for (int j = 0; j < kWidth; ++j) quad.positions.data[i + j] = part.data[j];
    }
    quad.scores = widened(loadReadOnly<kQuad, Streaming>(args.scores + first));
    return quad;
  }

  template <class Anchor, class Normaliser>
  __device__ Sample sample(int point, const Anchor& anchor, const Normaliser& normaliser) const {
    return anchor.place(positions.data[2 * point], positions.data[(2 * point) + 1],
                        normaliser.weightOf(scores.data[point]));
  }
};

/// args.normaliserOf(row, lanes), with a vector load for each quad. `loaded` holds the scores of quad number
/// `known` of the row, which is one that this lane takes, or else the last.
template <class S>
__device__ typename S::Normaliser quadNormaliser(const S& args, int row, Lanes lanes,
                                                 const Vector<kQuad>& loaded, int known) {
  typename S::Normaliser normaliser{};
  if constexpr (S::kFused) {
    const int quads = args.rowSamples() / kQuad;
#pragma unroll 1
    for (int quad = lanes.index; quad < quads; quad += lanes.count) {
      const Vector<kQuad> logits =
          quad == known ? loaded
                        : widened(loadReadOnly<kQuad>(args.scores + (((row * quads) + quad) * kQuad)));
      normaliser.raiseTo(fmaxf(fmaxf(logits.data[0], logits.data[1]), fmaxf(logits.data[2], logits.data[3])));
#pragma unroll
      for (const float logit : logits.data) normaliser.add(logit);
    }
    normaliser.finish(lanes);
  }
  return normaliser;
}

/// The grid of a specialised kernel: tiles of queries along x, groups of heads along y, and the batch along
/// z. So the blocks that run together read the same few heads of the value, whose coarse levels stay in L1
/// and whose others stay in L2. The last block along x validates the levels.
struct QuadGrid {
  int headBits;  ///< log2 of the adjacent heads in a block
  dim3 blocks;

  QuadGrid(const Layout& args, int headVectors)
      : headBits(headBitsFor(args.heads, headVectors * kVectorBytes)),
        blocks(divideUp(args.queries, (kQuadThreads * laneVectorsOf(headVectors) / headVectors) >> headBits) +
                   kValidationBlocks,
               args.heads >> headBits, args.batch) {}
};

/// One thread's row and channels.
/// @tparam HeadVectors The number of 16-byte vectors in a head's channels: 1, 2, 4, 8 or 16.
/// @tparam T The element type: float, Half or BFloat16.
template <int HeadVectors, class T>
class QuadGatherer {
 public:
  static constexpr int kWidth = kMaxVectorWidth<T>;
  static constexpr int kLaneVectors = laneVectorsOf(HeadVectors);
  static constexpr int kLanes = HeadVectors / kLaneVectors;
  static_assert((HeadVectors & (HeadVectors - 1)) == 0,
                "a lane finds its second vector by an XOR of the offset");
  using Corners = Vector<kWidth, T>[4][kLaneVectors];

  int query;  ///< in [batch, queries]; clamped to the last, so that every lane can take part in shuffles
  int row;
  bool valid;  ///< false if `query` was clamped

  __device__ QuadGatherer(const Layout& args, const T* value, int headBits)
      : value_(reinterpret_cast<const char*>(value)), stride_(args.heads * HeadVectors * kVectorBytes) {
    const int item = blockIdx.z;
    const int head = (blockIdx.y << headBits) + (slot() & ((1 << headBits) - 1));
    // An encoder's last queries are those of the coarse levels. They miss the caches most, and so start
    // first.
    const int tile = gridDim.x - kValidationBlocks - 1 - blockIdx.x;
    const int rank = (tile * ((kQuadThreads / kLanes) >> headBits)) + (slot() >> headBits);
    valid = rank < args.queries;
    query = (item * args.queries) + queryAt(args, min(rank, args.queries - 1));
    row = (query * args.heads) + head;
    origin_ = (item * args.pixels * stride_) + (((head * HeadVectors) + vectorOf(0)) * kVectorBytes);
  }

  static __device__ int slot() { return threadIdx.x / kLanes; }
  static __device__ int lane() { return threadIdx.x % kLanes; }
  static __device__ Lanes lanes() { return {lane(), kLanes}; }
  /// The offset of this lane's vector number `part` in a tensor with one head's channels for each row.
  __device__ int channelsOf(int part) const { return ((row * HeadVectors) + vectorOf(part)) * kWidth; }
  /// What `load` needs to know of a level: half of the bytes in one of its image rows.
  __device__ unsigned pitchOf(LevelSpan level) const { return level.width * (stride_ / 2); }

  /// Issues all loads of a sample that touches its level. `code` is that of a StagedSample, whose flags serve
  /// as factors.
  __device__ __forceinline__ void load(unsigned code, unsigned pitch, Corners& corners) const {
    static_assert(StagedSample::kStepsRight == 1 && StagedSample::kStepsDown == 2);
    const unsigned upper = origin_ + ((code >> 4) * stride_);
    const unsigned lower = upper + ((code & StagedSample::kStepsDown) * pitch);
    const unsigned right = (code & StagedSample::kStepsRight) * stride_;
    const unsigned offsets[4] = {upper, upper + right, lower, lower + right};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int part = 0; part < kLaneVectors; ++part) {
        const char* address = value_ + (offsets[i] ^ (part * kLanes * kVectorBytes));
        corners[i][part] = loadReadOnly<kWidth>(reinterpret_cast<const T*>(address));
      }
    }
  }

 private:
  /// Rows that would read the same banks of L1 load their two vectors in opposite orders.
  static __device__ int vectorOf(int part) {
    constexpr int kLineRows = divideUp(kLineBytes, HeadVectors * kVectorBytes);
    return lane() + (((part + (slot() / kLineRows)) % kLaneVectors) * kLanes);
  }

  const char* value_;
  unsigned stride_;  ///< the bytes of a pixel
  unsigned origin_;  ///< the byte offset of this lane's first vector in the first pixel
};

}  // namespace ks::ms_deform_attn
