// Where a sample's location and weight come from. Every attention kernel is a template over one of these two
// policies:
//
//   GivenSamples   ms_deform_attn reads them from its inputs.
//   FusedSamples   fused_deform_attn computes them from reference points, offsets and logits.
//
// Each has two arrays with an entry for every sample. An Anchor, which is that of one query and level, turns
// `positions` into locations. A Normaliser, which is that of one row, turns `scores` into weights.
#pragma once

#include <cfloat>

#include "kernels/ops/ms_deform_attn/levels.h"

namespace ks::ms_deform_attn {

/// An aligned group of a warp's lanes that divide a loop. `count` is a power of two, and 1 on the CPU. If it
/// is more than 1, the whole warp must call the reductions, whose result every lane of the group receives.
struct Lanes {
  int index = 0, count = 1;

  KS_HOST_DEVICE float sum(float value) const {
#ifdef __CUDA_ARCH__
    for (int step = 1; step < count; step *= 2) value += __shfl_xor_sync(~0U, value, step);
#endif
    return value;
  }
  KS_HOST_DEVICE float max(float value) const {
#ifdef __CUDA_ARCH__
    for (int step = 1; step < count; step *= 2) value = fmaxf(value, __shfl_xor_sync(~0U, value, step));
#endif
    return value;
  }
};

/// Reads one element of an input as float32.
template <class T>
KS_HOST_DEVICE float readInput(const T* element) {
#ifdef __CUDA_ARCH__
  if constexpr (kIsFloat<T>) {
    return __ldg(element);
  } else {
    return widen(T{__ldg(&element->bits)});
  }
#else
  return widen(*element);
#endif
}

/// The default for a template parameter `Reader`. A CPU kernel passes its `Simd` instead, which converts a
/// float16 in one instruction.
struct InputReader {
  template <class T>
  static KS_HOST_DEVICE float loadOne(const T* element) {
    return readInput(element);
  }
};

/// A softmax in one pass. Whenever the largest logit grows, the sum of the exponentials is rescaled. As in
/// PyTorch, the weights are NaN if a logit is NaN or +inf, or if all are -inf.
struct Softmax {
  float largest = -FLT_MAX;
  float scale = 0;  ///< the sum of the exponentials, until `finish` inverts it

  /// Makes room for logits up to `logit`, which must precede their `add`.
  KS_HOST_DEVICE void raiseTo(float logit) {
    if (logit > largest) {
      scale *= exponential(largest - logit);
      largest = logit;
    }
  }
  KS_HOST_DEVICE void add(float logit) { scale += exponential(logit - largest); }
  /// Merges the parts that the lanes have added.
  KS_HOST_DEVICE void finish(Lanes lanes) {
    raiseTo(lanes.max(largest));
    scale = 1 / lanes.sum(scale);
  }
  KS_HOST_DEVICE float weightOf(float logit) const { return exponential(logit - largest) * scale; }

 private:
  static KS_HOST_DEVICE float exponential(float x) {
#ifdef __CUDA_ARCH__
    return __expf(x);
#else
    return std::exp(x);
#endif
  }
};

struct GivenSamples : Layout {
  using Element = float;
  static constexpr bool kFused = false;

  struct Anchor {
    static KS_HOST_DEVICE Sample place(float x, float y, float weight) { return {x, y, weight}; }
  };
  struct Normaliser {
    static KS_HOST_DEVICE float weightOf(float score) { return score; }
  };

  const float* positions;  ///< the locations, [batch, queries, heads, levels, points, 2]
  const float* scores;     ///< the weights, [batch, queries, heads, levels, points]

  /// `ports` are the value, shapes, locations and weights, followed by the starts if `count` is 5.
  GivenSamples(const KsTensor* ports, int count)
      : Layout(ports, count > 4 ? ports[4].data : nullptr),
        positions(static_cast<const float*>(ports[2].data)),
        scores(static_cast<const float*>(ports[3].data)) {}

  static KS_HOST_DEVICE Anchor anchorOf(int /*query*/, int /*index*/, LevelSpan /*level*/) { return {}; }
  template <class Reader = InputReader>
  static KS_HOST_DEVICE Normaliser normaliserOf(int /*row*/, Lanes /*lanes*/ = {}) {
    return {};
  }
};

/// A reference point is (x, y), and its offsets count the level's pixels. A reference box is (x, y, width,
/// height), and an offset of `points` reaches its edge.
/// @tparam T The type of the offsets and logits: float, Half or BFloat16.
template <class T>
struct FusedSamples : Layout {
  using Element = T;
  using Normaliser = Softmax;
  static constexpr bool kFused = true;

  struct Anchor {
    float u, v;
    float stepU, stepV;  ///< how far an offset of 1 moves the location

    KS_HOST_DEVICE Sample place(float x, float y, float weight) const {
      return {u + (x * stepU), v + (y * stepV), weight};
    }
  };

  const float* references;  ///< [batch, queries, levels, coordinates]
  const T* positions;       ///< the offsets, [batch, queries, heads, levels, points, 2]
  const T* scores;          ///< the logits, [batch, queries, heads, levels, points]
  int coordinates;          ///< 2 for points, or 4 for boxes
  float boxStep;            ///< the fraction of a box's side that an offset of 1 covers

  /// `ports` are the value, shapes, references, offsets and logits, followed by the starts if `count` is 6.
  FusedSamples(const KsTensor* ports, int count)
      : Layout(ports, count > 5 ? ports[5].data : nullptr),
        references(static_cast<const float*>(ports[2].data)),
        positions(static_cast<const T*>(ports[3].data)),
        scores(static_cast<const T*>(ports[4].data)),
        coordinates(extent(ports[2], 3)),
        boxStep(0.5F / static_cast<float>(points)) {}

  KS_HOST_DEVICE int referenceElements() const { return batch * queries * levels * coordinates; }

  /// `query` indexes [batch, queries], and `index` is the level's.
  KS_HOST_DEVICE Anchor anchorOf(int query, int index, LevelSpan level) const {
    const float* reference = references + (((query * levels) + index) * coordinates);
    const float u = readInput(reference);
    const float v = readInput(reference + 1);
    if (coordinates == 2) return {u, v, reciprocal(level.width), reciprocal(level.height)};
    return {u, v, readInput(reference + 2) * boxStep, readInput(reference + 3) * boxStep};
  }

  template <class Reader = InputReader>
  KS_HOST_DEVICE Softmax normaliserOf(int row, Lanes lanes = {}) const {
    Softmax softmax;
    for (int i = lanes.index; i < rowSamples(); i += lanes.count) {
      const float logit = Reader::loadOne(scores + (row * rowSamples()) + i);
      softmax.raiseTo(logit);
      softmax.add(logit);
    }
    softmax.finish(lanes);
    return softmax;
  }

 private:
  /// Within one unit in the last place.
  static KS_HOST_DEVICE float reciprocal(int size) {
#ifdef __CUDA_ARCH__
    return __fdividef(1, size);
#else
    return 1 / static_cast<float>(size);
#endif
  }
};

/// @tparam S GivenSamples or FusedSamples.
template <class Reader = InputReader, class S>
KS_HOST_DEVICE Sample sampleAt(const S& args, int sample, const typename S::Anchor& anchor,
                               const typename S::Normaliser& normaliser) {
  const auto* position = args.positions + (2 * sample);
  return anchor.place(Reader::loadOne(position), Reader::loadOne(position + 1),
                      normaliser.weightOf(Reader::loadOne(args.scores + sample)));
}

/// The policy of an op whose value has the element type T.
template <class T, bool Fused>
using SamplesOf = std::conditional_t<Fused, FusedSamples<T>, GivenSamples>;

inline KsStatus checkReferences(const KsTensor& references) {
  if (references.shape[3] == 2 || references.shape[3] == 4) return kOk;
  return {KS_UNSUPPORTED, "the last axis of references must be 2, for points, or 4, for boxes"};
}

/// Calls `body` with Arguments<T, S>(call), for the first output's type T and the op's policy S.
template <template <class, class> class Arguments, bool Fused, class Body>
KsStatus withSamples(const KsCall& call, Body body) {
  KS_TRY(checkSizes(call));
  return withElementType(call.outputs[0], [&](auto element) {
    using Args = Arguments<decltype(element), SamplesOf<decltype(element), Fused>>;
    if constexpr (Fused) KS_TRY(checkReferences(call.inputs[Args::kValuePort + 2]));
    return body(Args(call));
  });
}

}  // namespace ks::ms_deform_attn
