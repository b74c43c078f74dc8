// What the kernels of this folder share. Each has one flaw, which the constant MENDED takes out:
//   kernelscope run OP --kernel FILE --sweep MENDED=0,1 --ncu
// Those for bias_act and its backward pass also need --set activation=silu.
#pragma once

#include <kernelscope.h>

#ifndef MENDED
#define MENDED 0
#endif

constexpr int kThreads = 256;

inline int blocksFor(int items, int perBlock = kThreads) { return (items + perBlock - 1) / perBlock; }
inline cudaStream_t streamOf(const KsCall* call) { return static_cast<cudaStream_t>(call->stream); }

template <class T>
T* dataOf(const KsTensor& tensor) {
  return static_cast<T*>(tensor.data);
}

// These kernels take float32, and index with int.
inline bool isUnsupported(const KsCall* call) {
  return call->outputs[0].type_bits != 32 || ks_elements(&call->inputs[0]) > (1 << 30) ||
         ks_elements(&call->outputs[0]) > (1 << 30);
}
constexpr KsStatus kUnsupported{KS_UNSUPPORTED, "it takes only float32, and at most 2^30 elements"};
constexpr KsStatus kNotSilu{KS_UNSUPPORTED, "it takes only activation=silu"};
constexpr KsStatus kLaunched{KS_OK, nullptr};

inline bool isSilu(const KsCall* call) { return call->params[0].integer == 2; }

// y = silu(x + bias), where x is [rows,C].
struct BiasAct {
  const float* x;
  const float* bias;
  float* y;
  int C, items;

  explicit BiasAct(const KsCall* call)
      : x(dataOf<float>(call->inputs[0])),
        bias(dataOf<float>(call->inputs[1])),
        y(dataOf<float>(call->outputs[0])),
        C(call->inputs[1].shape[0]),
        items(ks_elements(&call->outputs[0])) {}
};

__device__ inline float silu(float z) { return z / (1 + expf(-z)); }

// volume[g,d,y,x] is the mean over the group's channels of left[c,y,x] * right[c,y,x-d], and 0 where x < d.
struct Correlation {
  const float* left;
  const float* right;
  float* volume;
  int groups, channels, D, H, W;  // the groups of the whole batch, and the channels of one

  explicit Correlation(const KsCall* call)
      : left(dataOf<float>(call->inputs[0])),
        right(dataOf<float>(call->inputs[1])),
        volume(dataOf<float>(call->outputs[0])),
        groups(call->outputs[0].shape[0] * call->outputs[0].shape[1]),
        channels(call->inputs[0].shape[1] / call->outputs[0].shape[1]),
        D(call->outputs[0].shape[2]),
        H(call->outputs[0].shape[3]),
        W(call->outputs[0].shape[4]) {}
};
