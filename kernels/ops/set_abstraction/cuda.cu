// The fused MLP, on the tensor cores of sm_80 and later.
//
// A ball's padding repeats its first neighbour and cannot change the maximum, so only the groups of 8 rows
// that hold a neighbour are listed and computed. Each product is three TF32 ones (split_tf32.cuh).
//
//   block   4 groups of 8 rows, from any balls, through all three layers
//   warp    those 32 rows by 32 output columns, as 2 by 4 m16n8k8 tiles
//   lane    row lane / 4 of each group, by the column pair lane % 4 of each tile
//
// The order of a product's terms is free, so a lane's column pair also serves as its two values of k in the
// next layer. An accumulator fragment is then an A fragment, with no exchange between lanes.
//
// Splitting an infinity gives NaN, where float32 arithmetic may give an infinity or, after a ReLU, zero. So a
// group whose maximum is NaN is computed again without the tensor cores.
#include <algorithm>
#include <climits>

#include "kernels/common/dense/split_tf32.cuh"
#include "kernels/common/dense/tensor_cores.cuh"
#include "kernels/ops/set_abstraction/fused_mlp.h"
#include "kernels/ops/set_abstraction/mlp.h"

namespace ks::set_abstraction {
namespace {

constexpr int kGroupRows = 8;
constexpr int kGroups = 4;
constexpr int kStep = 8;  // the k of one MMA, and its n
// A block has a thread for each hidden channel, and their activations must fit in 48 KB of shared memory.
constexpr int kMaxWidth = 384;
// The float4s that hold a step of the activations, or of a warp's weights: two for each lane.
constexpr int kStepVectors = 2 * kWarp;
constexpr int kPlanThreads = 256;

// A layer's matrix, and its copy in the order of the fragments. For each 32 columns, the copy has the bias
// and then each step's weights, padded with zeros.
struct Layer {
  const float* matrix;
  float4* packed;
  int inputs, outputs;

  __host__ __device__ int steps() const { return divideUp(inputs, kStep); }
  __host__ __device__ int vectors() const { return divideUp(outputs, kWarp) * (steps() + 1) * kStepVectors; }
};

struct Args {
  const float *points, *features, *centres;
  const int *picks, *indices, *counts;
  float* pooled;
  Layer layers[3];
  int* groups;  // for each listed group, centre * groupsPerBall() + its position in the ball
  int* groupCount;
  std::int64_t centreCount, cloudSize;
  int samples, neighbours, channels;

  __host__ __device__ int groupsPerBall() const { return divideUp(neighbours, kGroupRows); }
};

__device__ void packWeights(const Layer& layer, int vector) {
  const int lane = vector % kWarp;
  const int step = ((vector / kStepVectors) % (layer.steps() + 1)) - 1;
  const int firstColumn =
      (vector / kStepVectors / (layer.steps() + 1) * kWarp) + ((vector / kWarp) % 2 * 2 * kStep);
  const auto weight = [&](int tile, int ofPair) {
    const int inPair = (2 * (lane % 4)) + ofPair;
    const int row = step < 0 ? layer.inputs : (step * kStep) + inPair;
    const int column = firstColumn + (tile * kStep) + (step < 0 ? inPair : lane / 4);
    const bool exists = column < layer.outputs && (step < 0 || row < layer.inputs);
    return exists ? layer.matrix[(row * layer.outputs) + column] : 0.0F;
  };
  layer.packed[vector] = {weight(0, 0), weight(0, 1), weight(1, 0), weight(1, 1)};
}

// Lists the groups in any order, packs the weights, and clears the maxima.
__global__ void __launch_bounds__(kPlanThreads) setAbstractionPlanKernel(Args args) {
  const std::int64_t thread = (std::int64_t{blockIdx.x} * kPlanThreads) + threadIdx.x;
  const std::int64_t threads = std::int64_t{gridDim.x} * kPlanThreads;
  for (std::int64_t centre = thread; centre - laneId() < args.centreCount; centre += threads) {
    const bool exists = centre < args.centreCount && args.picks[centre] >= 0;
    const int groups = exists ? divideUp(max(args.counts[centre], 1), kGroupRows) : 0;
    const int end = warpInclusiveSum(groups);
    const int start = laneId() == kWarp - 1 ? atomicAdd(args.groupCount, end) : 0;
    int* listed = args.groups + __shfl_sync(kAllLanes, start, kWarp - 1) + end - groups;
    for (int group = 0; group < groups; ++group) listed[group] = (centre * args.groupsPerBall()) + group;
  }
#pragma unroll
  for (const Layer& layer : args.layers) {
    for (std::int64_t vector = threads - 1 - thread; vector < layer.vectors(); vector += threads)
      packWeights(layer, vector);
  }
  for (std::int64_t i = thread; i < args.centreCount * args.layers[2].outputs; i += threads)
    args.pooled[i] = 0;
}

#if __CUDA_ARCH__ >= 800

constexpr int kColumnTiles = kWarp / kStep;

// By group, column tile and column of the pair.
using Sums = float[kGroups][kColumnTiles][2];

// Unlike fmaxf, and like libtorch's ReLU and maximum, it keeps a NaN.
__device__ float maxOrNan(float a, float b) {
  float larger;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(larger) : "f"(a), "f"(b));
  return larger;
}

template <class... Values>
__device__ auto split(Values... values) {
  split_tf32::Fragment<sizeof...(Values), true> fragment;
  int i = 0;
  (fragment.set(i++, values), ...);
  return fragment;
}

// Adds the product of the first `steps` steps of the activations with the weights. Tensor cores truncate
// their sums, and that error would grow with the length, so each step's result is added outside them.
__device__ void addProducts(const float4* activations, const float4* weights, int steps, Sums& sums) {
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    const float4 near = __ldg(weights + (step * kStepVectors));
    const float4 far = __ldg(weights + (step * kStepVectors) + kWarp);
    const split_tf32::Fragment<2, true> b[kColumnTiles] = {split(near.x, near.y), split(near.z, near.w),
                                                           split(far.x, far.y), split(far.z, far.w)};
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const float4 rows = activations[(step * kStepVectors) + (half * kWarp)];
      const auto a = split(rows.x, rows.y, rows.z, rows.w);
#pragma unroll
      for (int tile = 0; tile < kColumnTiles; ++tile) {
        float product[4] = {};
        split_tf32::multiplyAdd(product, a.low, b[tile].high);
        split_tf32::multiplyAdd(product, a.high, b[tile].low);
        split_tf32::multiplyAdd(product, a.high, b[tile].high);
#pragma unroll
        for (int i = 0; i < 4; ++i) sums[(2 * half) + (i / 2)][tile][i % 2] += product[i];
      }
    }
  }
}

// Sets the sums to the bias of the layer's `part`-th 32 columns, and returns this lane's first weights.
__device__ const float4* startLayer(const Layer& layer, int part, Sums& sums) {
  const float4* packed = layer.packed + (part * (layer.steps() + 1) * kStepVectors) + laneId();
  const float4 near = __ldg(packed), far = __ldg(packed + kWarp);
  const float bias[kColumnTiles][2] = {{near.x, near.y}, {near.z, near.w}, {far.x, far.y}, {far.z, far.w}};
#pragma unroll
  for (int i = 0; i < kGroups * kColumnTiles * 2; ++i) sums[i / 8][i / 2 % 4][i % 2] = bias[i / 2 % 4][i % 2];
  return packed + kStepVectors;
}

// Stores `value(group, column of the pair)` as a step's two A fragments.
template <class Value>
__device__ void storeStep(float4* activations, int step, Value value) {
#pragma unroll
  for (int group = 0; group < kGroups; group += 2) {
    activations[(step * kStepVectors) + (group / 2 * kWarp)] = {value(group, 0), value(group + 1, 0),
                                                                value(group, 1), value(group + 1, 1)};
  }
}

__device__ void storeRelu(const Sums& sums, float4* activations) {
  __syncthreads();
#pragma unroll
  for (int tile = 0; tile < kColumnTiles; ++tile) {
    storeStep(activations, (warpId() * kColumnTiles) + tile,
              [&](int group, int ofPair) { return maxOrNan(sums[group][tile][ofPair], 0); });
  }
  __syncthreads();
}

// One of the MLP's inputs for a point of a ball, or zero past the last.
__device__ float inputAt(const Args& args, std::int64_t centre, std::int64_t point, int input) {
  const bool isCoordinate = input < 3;
  const float* from =
      isCoordinate ? args.points + (3 * point) + input : args.features + (point * args.channels) + input - 3;
  return (input < args.layers[0].inputs ? __ldg(from) : 0.0F) -
         (isCoordinate ? __ldg(args.centres + (3 * centre) + input) : 0.0F);
}

// `centre` and `point` are those of this lane's row when the lanes are taken as 4 groups of 8. The inputs
// pass through shared memory in chunks, since there may be more of them than of hidden channels.
__device__ void firstLayer(const Args& args, int centre, std::int64_t point, float4* activations,
                           Sums& sums) {
  const Layer& layer = args.layers[0];
  const float4* weights = startLayer(layer, warpId(), sums);
  const int chunk = blockDim.x / kStep;
  for (int first = 0; first < layer.steps(); first += chunk) {
    const int steps = min(chunk, layer.steps() - first);
    __syncthreads();
    for (int step = warpId(); step < steps; step += blockDim.x / kWarp) {
      storeStep(activations, step, [&](int group, int ofPair) {
        const int holder = (group * kGroupRows) + (laneId() / 4);
        return inputAt(args, __shfl_sync(kAllLanes, centre, holder), __shfl_sync(kAllLanes, point, holder),
                       ((first + step) * kStep) + (2 * (laneId() % 4)) + ofPair);
      });
    }
    __syncthreads();
    addProducts(activations, weights + (first * kStepVectors), steps, sums);
  }
}

// One step of a reduction that also scatters: of two lanes, the lower ends with the maximum of their `a`s,
// and the upper with that of their `b`s.
__device__ float exchangeMax(float a, float b, int distance) {
  const bool isUpper = (laneId() & distance) != 0;
  return maxOrNan(isUpper ? b : a, __shfl_xor_sync(kAllLanes, isUpper ? a : b, distance));
}

// Floats compare as integers here: a negative one loses to the initial zero, which is the ReLU, and the NaN
// that arithmetic gives wins.
__device__ void raiseTo(float* pooled, float value) {
  atomicMax(reinterpret_cast<int*>(pooled), __float_as_int(value));
}

// Each 8 lanes take the maxima of one group, whose ball's outputs are `pooled`. A maximum that is NaN is left
// out, and the lane then returns true.
__device__ bool poolColumns(const Sums& sums, int firstColumn, int columns, float* pooled) {
  bool hasNan = false;
#pragma unroll
  for (int tile = 0; tile < kColumnTiles; ++tile) {
    const auto ofGroup = [&](int ofPair) {
      return exchangeMax(exchangeMax(sums[0][tile][ofPair], sums[2][tile][ofPair], 16),
                         exchangeMax(sums[1][tile][ofPair], sums[3][tile][ofPair], 16), 8);
    };
    const float largest = exchangeMax(ofGroup(0), ofGroup(1), 4);
    const int column = firstColumn + (tile * kStep) + (2 * (laneId() % 4)) + ((laneId() / 4) % 2);
    hasNan |= isnan(largest);
    if (column < columns && !isnan(largest)) raiseTo(pooled + column, largest);
  }
  return hasNan;
}

// One output of a layer, before its ReLU.
template <class Input>
__device__ float affine(const Layer& layer, int column, Input input) {
  float sum = layer.matrix[(layer.inputs * layer.outputs) + column];
#pragma unroll 1
  for (int i = 0; i < layer.inputs; ++i)
    sum = fmaf(input(i), layer.matrix[(i * layer.outputs) + column], sum);
  return sum;
}

// Takes one row through the MLP, with a thread for each channel, and into its ball's maxima.
__device__ void poolTermByTerm(const Args& args, int centre, std::int64_t point, float* hidden) {
  const auto fromHidden = [&](int i) { return hidden[i]; };
  const auto hiddenLayer = [&](const Layer& layer, auto input) {
    const float sum = threadIdx.x < layer.outputs ? affine(layer, threadIdx.x, input) : 0;
    __syncthreads();
    hidden[threadIdx.x] = maxOrNan(sum, 0);
    __syncthreads();
  };
  hiddenLayer(args.layers[0], [&](int i) { return inputAt(args, centre, point, i); });
  hiddenLayer(args.layers[1], fromHidden);
  const Layer& last = args.layers[2];
  for (int column = threadIdx.x; column < last.outputs; column += blockDim.x)
    raiseTo(args.pooled + (std::int64_t{centre} * last.outputs) + column, affine(last, column, fromHidden));
}

#endif

// Fewer registers spill, and more gain nothing.
__global__ void __maxnreg__(96) setAbstractionMlpKernel(Args args) {
#if __CUDA_ARCH__ >= 800
  extern __shared__ float4 smem[];
  float4* activations = smem + laneId();
  const int listed = *args.groupCount;
  for (int first = blockIdx.x * kGroups; first < listed; first += gridDim.x * kGroups) {
    // A row past the end of the list or of a ball repeats another, which leaves the maximum as it is.
    const int group = args.groups[min(first + (laneId() / kGroupRows), listed - 1)];
    const int centre = group / args.groupsPerBall();
    const int neighbour =
        min((group % args.groupsPerBall() * kGroupRows) + (laneId() % kGroupRows), args.neighbours - 1);
    const std::int64_t point = (centre / args.samples * args.cloudSize) +
                               args.indices[(std::int64_t{centre} * args.neighbours) + neighbour];
    Sums sums;
    firstLayer(args, centre, point, activations, sums);
    storeRelu(sums, activations);
    addProducts(activations, startLayer(args.layers[1], warpId(), sums), args.layers[1].steps(), sums);
    storeRelu(sums, activations);
    const Layer& last = args.layers[2];
    float* pooled = args.pooled + (std::int64_t{centre} * last.outputs);
    bool hasNan = false;
    for (int part = warpId(); part * kWarp < last.outputs; part += blockDim.x / kWarp) {
      addProducts(activations, startLayer(last, part, sums), last.steps(), sums);
      hasNan |= poolColumns(sums, part * kWarp, last.outputs, pooled);
    }
    if (__syncthreads_or(hasNan) == 0) continue;
#pragma unroll 1
    for (int row = 0; row < kGroups * kGroupRows; ++row) {
      if (__syncthreads_or(hasNan && laneId() / kGroupRows == row / kGroupRows) == 0) continue;
      poolTermByTerm(args, __shfl_sync(kAllLanes, centre, row), __shfl_sync(kAllLanes, point, row),
                     reinterpret_cast<float*>(smem));
    }
  }
#endif
}

// All but the balls. A null workspace only counts its bytes.
Args argsOf(const KsCall& call, WorkspaceAllocator& workspace) {
  const KsTensor& centres = call.outputs[kCentres];
  Args args{};
  args.points = static_cast<const float*>(call.inputs[kPoints].data);
  args.features = static_cast<const float*>(call.inputs[kFeatures].data);
  args.centres = static_cast<const float*>(centres.data);
  args.pooled = static_cast<float*>(call.outputs[kPooled].data);
  for (int i = 0; i < 3; ++i) {
    const KsTensor& matrix = call.inputs[kFirstLayer + i];
    args.layers[i] = {static_cast<const float*>(matrix.data), nullptr, static_cast<int>(matrix.shape[0] - 1),
                      static_cast<int>(matrix.shape[1])};
    args.layers[i].packed = workspace.take<float4>(args.layers[i].vectors());
  }
  args.centreCount = centres.shape[0] * centres.shape[1];
  args.cloudSize = call.inputs[kPoints].shape[1];
  args.samples = static_cast<int>(centres.shape[1]);
  args.neighbours = static_cast<int>(call.params[kNeighbours].integer);
  args.channels = args.layers[0].inputs - 3;
  args.groups = workspace.take<int>(args.centreCount * args.groupsPerBall());
  args.groupCount = workspace.take<int>(1);
  return args;
}

bool covers(const KsCall& call) {
  bool canRun = false;
  if (tensor_cores::canRun(setAbstractionMlpKernel, &canRun).code != KS_OK || !canRun) return false;
  WorkspaceAllocator none(nullptr);
  const Args args = argsOf(call, none);
  return args.layers[0].outputs <= kMaxWidth && args.centreCount * args.groupsPerBall() <= INT_MAX / 2;
}

std::size_t fusedWorkspaceSize(const KsCall& call) {
  WorkspaceAllocator counter(nullptr);
  argsOf(call, counter);
  return counter.used();
}

KsStatus poolFused(const KsCall& call, const Balls& balls, void* workspace) {
  WorkspaceAllocator allocator(workspace);
  Args args = argsOf(call, allocator);
  args.picks = static_cast<const int*>(balls.picks.data);
  args.indices = static_cast<const int*>(balls.indices.data);
  args.counts = static_cast<const int*>(balls.counts.data);
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  const int threads = divideUp(args.layers[0].outputs, kWarp) * kWarp;
  const std::size_t sharedBytes = threads / kStep * kStepVectors * sizeof(float4);
  int blocksPerSm = 0;
  KS_TRY(status(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksPerSm, setAbstractionMlpKernel, threads,
                                                              sharedBytes)));
  const int blocks = std::min<std::int64_t>(
      blocksPerSm * limits.smCount, divideUp<std::int64_t>(args.centreCount * args.groupsPerBall(), kGroups));
  KS_TRY(status(cudaMemsetAsync(args.groupCount, 0, sizeof(int), streamOf(call))));
  setAbstractionPlanKernel<<<4 * limits.smCount, kPlanThreads, 0, streamOf(call)>>>(args);
  setAbstractionMlpKernel<<<blocks, threads, sharedBytes, streamOf(call)>>>(args);
  return launchStatus();
}

}  // namespace

const FusedMlp kFusedMlp{covers, fusedWorkspaceSize, poolFused};

}  // namespace ks::set_abstraction
