// The gradients of the samples, specialised for the shapes that models usually have. quads.cuh has the table
// from threads to data.
//
// A lane owns one quad. For each of its points in turn, the row's lanes gather the corners of every lane's
// sample, and take their dot products with the row's gradient. A reduce-scatter by shuffles hands each
// sample's four sums to its owner. So a sample's gradients are computed once, nothing passes through shared
// memory, and a quad's results are stored as vectors.
//
// The fused op also applies the chain rule here, while the results are in registers. Only the references'
// gradient needs a second kernel, since it is a sum over the heads. For it, each quad leaves its part in the
// workspace.
#include "kernels/ops/ms_deform_attn_backward/cuda_quads.cuh"

namespace ks::ms_deform_attn_backward {
namespace {

using ms_deform_attn::kQuad;
using ms_deform_attn::kQuadThreads;
using ms_deform_attn::laneVectorsOf;
using ms_deform_attn::Quad;
using ms_deform_attn::QuadGrid;
using ms_deform_attn::StagedSample;

// Gathers the samples of the `Count` lanes from `First` on. A lane receives the dot products of the one whose
// number equals its own modulo `Count`, summed over its group of `Count` lanes. The whole warp must call it.
template <int First, int Count, class Thread, int Width, int LaneVectors>
__device__ __forceinline__ Vector<4> cornerDots(const Thread& thread, int code, unsigned pitch,
                                                const Vector<Width> (&gradients)[LaneVectors]) {
  Vector<4> dots{};
  if constexpr (Count == 1) {
    if constexpr (Thread::kLanes > 1) {
      code = __shfl_sync(kAllLanes, code, First, Thread::kLanes);
      pitch = __shfl_sync(kAllLanes, pitch, First, Thread::kLanes);
    }
    if (code < 0) return dots;
    typename Thread::Corners corners;
    thread.load(code, pitch, corners);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
#pragma unroll
      for (int part = 0; part < LaneVectors; ++part)
        dots.data[i] = addDot(dots.data[i], gradients[part], widened(corners[i][part]));
    }
  } else {
    constexpr int kHalf = Count / 2;
    const Vector<4> low = cornerDots<First, kHalf>(thread, code, pitch, gradients);
    const Vector<4> high = cornerDots<First + kHalf, kHalf>(thread, code, pitch, gradients);
    const bool keepsHigh = (Thread::lane() & kHalf) != 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      dots.data[i] = (keepsHigh ? high.data[i] : low.data[i]) +
                     __shfl_xor_sync(kAllLanes, keepsHigh ? low.data[i] : high.data[i], kHalf);
    }
  }
  return dots;
}

// Stores the gradient of a quad's offsets, and its part of the reference's, from that of its locations.
template <class T, class S>
__device__ void storeOffsetGradient(const Args<T, S>& args, int quad, const typename S::Anchor& anchor,
                                    Vector<2 * kQuad> gradient) {
  float* part = args.locationGradient + (quad * args.coordinates);
  Vector<2> ofCentre{};
#pragma unroll
  for (int i = 0; i < 2 * kQuad; ++i) ofCentre.data[i % 2] += gradient.data[i];
  storeNarrowed(part, ofCentre);
  if (args.coordinates == 4) {
    const Vector<2 * kQuad> offsets = loadWidened<2 * kQuad>(args.positions + (2 * kQuad * quad));
    Vector<2> ofSize{};
#pragma unroll
    for (int i = 0; i < 2 * kQuad; ++i)
      ofSize.data[i % 2] += gradient.data[i] * (offsets.data[i] * args.boxStep);
    storeNarrowed(part + 2, ofSize);
  }
#pragma unroll
  for (int i = 0; i < 2 * kQuad; ++i) gradient.data[i] *= i % 2 == 0 ? anchor.stepU : anchor.stepV;
  storeNarrowed(args.positionGradient + (2 * kQuad * quad), gradient);
}

// Stores the gradient of a quad's logits, from that of its weights and from the row's weighted mean of that.
template <class T, class S>
__device__ void storeLogitGradient(const Args<T, S>& args, int quad, const Vector<kQuad>& weights,
                                   Vector<kQuad> gradient, float mean) {
#pragma unroll
  for (int i = 0; i < kQuad; ++i) gradient.data[i] = weights.data[i] * (gradient.data[i] - mean);
  storeNarrowed(args.scoreGradient + (kQuad * quad), gradient);
}

// @tparam HeadVectors The number of 16-byte vectors in a head's channels: 1, 2, 4, 8 or 16.
// @tparam T The element type: float, Half or BFloat16.
// @tparam S GivenSamples or FusedSamples.
template <int HeadVectors, class T, class S>
__global__ void __launch_bounds__(kQuadThreads,
                                  clampBlocksPerSm(laneVectorsOf(HeadVectors) == 1 ? 4 : 3, kQuadThreads))
    msDeformAttnBackwardSpecialisedKernel(Args<T, S> args, int headBits) {
  using Thread = ms_deform_attn::QuadGatherer<HeadVectors, T>;
  if (ms_deform_attn::validateLevelsInLastBlock(args)) return;
  const Thread thread(args, args.value, headBits);
  Vector<Thread::kWidth> gradients[Thread::kLaneVectors];
#pragma unroll
  for (int part = 0; part < Thread::kLaneVectors; ++part)
    gradients[part] = widened(loadReadOnly<Thread::kWidth, true>(args.gradient + thread.channelsOf(part)));

  const int levelQuads = args.points / kQuad;
  const int quads = args.levels * levelQuads;
  typename S::Normaliser normaliser;
  Vector<kQuad> weights, ofWeights;
  float mean = 0;
  int first = 0;
  for (;; first += Thread::kLanes) {
    const bool owns = thread.valid && first + Thread::lane() < quads;
    const int own = min(first + Thread::lane(), quads - 1);
    const int at = (thread.row * quads) + own;
    const Quad quad = Quad::load<true>(args, at * kQuad);
    const int index = levelQuads == 1 ? own : own / levelQuads;
    const LevelSpan level = findLevel(args, index);
    const auto anchor = args.anchorOf(thread.query, index, level);
    if (first == 0) normaliser = quadNormaliser(args, thread.row, Thread::lanes(), quad.scores, own);
    Vector<2 * kQuad> ofLocations;
#pragma unroll
    for (int point = 0; point < kQuad; ++point) {
      const StagedSample staged = StagedSample::at(quad.sample(point, anchor, normaliser), level);
      Vector<4> dots =
          cornerDots<0, Thread::kLanes>(thread, owns ? staged.code : -1, thread.pitchOf(level), gradients);
#pragma unroll
      for (int i = 0; i < 4; ++i) dots.data[i] = staged.has(i) ? dots.data[i] : 0;
      const BilinearGradient bilinear = bilinearGradientOf(staged.right, staged.lower, dots.data);
      const bool touches = owns && staged.touches();
      ofLocations.data[2 * point] = touches ? staged.weight * bilinear.x * level.width : 0;
      ofLocations.data[(2 * point) + 1] = touches ? staged.weight * bilinear.y * level.height : 0;
      ofWeights.data[point] = touches ? bilinear.value : 0;
      weights.data[point] = staged.weight;
    }
    const bool isLast = first + Thread::kLanes >= quads;
    if constexpr (S::kFused) {
      mean = addDot(mean, weights, ofWeights);
      if (owns) storeOffsetGradient(args, at, anchor, ofLocations);
      if (owns && !isLast) storeNarrowed(args.weightGradient + (kQuad * at), ofWeights);
    } else if (owns) {
      storeNarrowed(args.positionGradient + (2 * kQuad * at), ofLocations);
      storeStreaming(args.scoreGradient + (kQuad * at), ofWeights);
    }
    if (isLast) break;
  }
  if constexpr (S::kFused) {
    // If the row has more quads than lanes, a lane's earlier ones have waited in the workspace for the mean.
    mean = Thread::lanes().sum(mean);
    if (!thread.valid) return;
    const int last = first + Thread::lane();
    if (last < quads) storeLogitGradient(args, (thread.row * quads) + last, weights, ofWeights, mean);
#pragma unroll 1
    for (int own = Thread::lane(); own < first; own += Thread::kLanes) {
      const int at = (thread.row * quads) + own;
      weights = loadWidened<kQuad>(args.scores + (kQuad * at));
#pragma unroll
      for (float& weight : weights.data) weight = normaliser.weightOf(weight);
      storeLogitGradient(args, at, weights, loadWidened<kQuad>(args.weightGradient + (kQuad * at)), mean);
    }
  }
}

// Sums the quads' parts of one element of the references' gradient, over the heads and a level's quads.
struct FusedDeformAttnBackwardSumHeads {
  const float* parts;
  float* referenceGradient;
  int heads, levels, levelQuads, coordinates;

  // `query` indexes [batch, queries], and `within` [levels, coordinates].
  __device__ void operator()(int query, int within, std::size_t element) const {
    const int levelParts = levelQuads * coordinates;
    const int level = within >> (coordinates / 2);
    const float* part =
        parts + (((query * heads * levels) + level) * levelParts) + (within & (coordinates - 1));
    float sum = 0;
    for (int quad = 0; quad < levelQuads; ++quad) {
#pragma unroll 8
      for (int head = 0; head < heads; ++head)
        sum += part[(head * levels * levelParts) + (quad * coordinates)];
    }
    referenceGradient[element] = sum;
  }
};

template <int HeadVectors = ms_deform_attn::kMaxHeadVectors, class T, class S>
KsStatus run(const Args<T, S>& args, cudaStream_t stream) {
  if constexpr (HeadVectors > 1) {
    if (args.channels < HeadVectors * kMaxVectorWidth<T>) return run<HeadVectors / 2>(args, stream);
  }
  const QuadGrid grid(args, HeadVectors);
  msDeformAttnBackwardSpecialisedKernel<HeadVectors>
      <<<grid.blocks, kQuadThreads, 0, stream>>>(args, grid.headBits);
  KS_TRY(launchStatus());
  if constexpr (S::kFused) {
    return forEachElement(
        args.batch * args.queries, args.levels * args.coordinates, stream,
        FusedDeformAttnBackwardSumHeads{args.locationGradient, args.referenceGradient, args.heads,
                                        args.levels, args.points / kQuad, args.coordinates});
  } else {
    return kOk;
  }
}

}  // namespace

template <bool Fused>
KsStatus launchSpecialised(const KsCall& call) {
  return withSamples<Args, Fused>(call, [&](const auto& args) { return run(args, streamOf(call)); });
}

template KsStatus launchSpecialised<false>(const KsCall&);
template KsStatus launchSpecialised<true>(const KsCall&);

}  // namespace ks::ms_deform_attn_backward
