// From the gradients of the samples' locations and weights, which are in the workspace, to those of the fused
// op's references, offsets and logits. Every sum has a fixed order.
#pragma once

#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks::ms_deform_attn_backward {

/// Writes the gradients of one row's offsets and logits. The lanes divide its samples, and store only if
/// `stores` is set.
template <class T, class S>
KS_HOST_DEVICE void chainRow(const Args<T, S>& args, int row, Lanes lanes = {}, bool stores = true) {
  const ms_deform_attn::Softmax softmax = args.normaliserOf(row, lanes);
  const int first = row * args.rowSamples();
  const auto weightOf = [&](int sample) { return softmax.weightOf(readInput(args.scores + sample)); };
  float mean = 0;
  for (int i = lanes.index; i < args.rowSamples(); i += lanes.count)
    mean += weightOf(first + i) * args.weightGradient[first + i];
  mean = lanes.sum(mean);
  for (int i = lanes.index; stores && i < args.rowSamples(); i += lanes.count) {
    const int sample = first + i;
    const auto anchor = args.anchorOf(args.queryOf(row), i / args.points, findLevel(args, i / args.points));
    args.scoreGradient[sample] = narrow<T>(weightOf(sample) * (args.weightGradient[sample] - mean));
    args.positionGradient[2 * sample] = narrow<T>(args.locationGradient[2 * sample] * anchor.stepU);
    args.positionGradient[(2 * sample) + 1] =
        narrow<T>(args.locationGradient[(2 * sample) + 1] * anchor.stepV);
  }
}

/// Returns one element of the references' gradient, which is a sum over the heads and a level's points. The
/// lanes divide the heads.
template <class T, class S>
KS_HOST_DEVICE float chainReference(const Args<T, S>& args, int element, Lanes lanes = {}) {
  const int coordinate = element % args.coordinates;
  const int level = (element / args.coordinates) % args.levels;
  const int query = element / args.coordinates / args.levels;
  float sum = 0;
  for (int head = lanes.index; head < args.heads; head += lanes.count) {
    const int first = ((((query * args.heads) + head) * args.levels) + level) * args.points;
    for (int point = 0; point < args.points; ++point) {
      const int at = (2 * (first + point)) + (coordinate % 2);
      sum += args.locationGradient[at] * (coordinate < 2 ? 1 : readInput(args.positions + at) * args.boxStep);
    }
  }
  return lanes.sum(sum);
}

}  // namespace ks::ms_deform_attn_backward
