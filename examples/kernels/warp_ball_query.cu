// Ball query with one warp per query: the first K points, by index, that are strictly inside a radius.
// The 32 lanes test 32 consecutive points, so their loads are contiguous, and a ballot orders the hits.
#include <kernelscope.h>

// A constant inside an #ifndef can be swept: --sweep WARPS=2,4,8
#ifndef WARPS
#define WARPS 4
#endif

// The call, unpacked. Inputs, outputs and parameters come in the order that `kernelscope list` prints.
struct Args {
  const float* points;          // [B,N,3]
  const float* queries;         // [B,S,3]
  const int64_t* lengths;       // [B], or null if every cloud has N points
  const int64_t* queryLengths;  // [B], or null if every cloud has S queries
  void* indices;                // [B,S,K]
  void* counts;                 // [B,S]
  int indexBits;                // both outputs are int32, or both int64
  float radius;
  bool padsWithFirst;
  int64_t B, N, S, K;
};

// These intrinsics are never fused into an FMA, so the result has the same bits as the reference's.
__device__ static float squaredDistance(const float* p, float3 q) {
  const float dx = p[0] - q.x, dy = p[1] - q.y, dz = p[2] - q.z;
  return __fadd_rn(__fadd_rn(__fmul_rn(dx, dx), __fmul_rn(dy, dy)), __fmul_rn(dz, dz));
}

__global__ void warpBallQuery(Args a) {
  const int lane = threadIdx.x;
  const int64_t row = (int64_t{blockIdx.x} * WARPS) + threadIdx.y;  // this warp's query, of B * S
  if (row >= a.B * a.S) return;
  const int64_t b = row / a.S;
  const float* cloud = a.points + (3 * b * a.N);
  const float3 query{a.queries[3 * row], a.queries[(3 * row) + 1], a.queries[(3 * row) + 2]};
  int64_t length = a.lengths != nullptr && a.lengths[b] < a.N ? a.lengths[b] : a.N;
  if (a.queryLengths != nullptr && row % a.S >= a.queryLengths[b]) length = 0;

  int64_t found = 0, first = 0;
  for (int64_t base = 0; base < length && found < a.K; base += 32) {
    const int64_t i = base + lane;
    const bool inside = i < length && squaredDistance(cloud + (3 * i), query) < a.radius * a.radius;
    const unsigned hits = __ballot_sync(0xffffffff, inside);
    if (found == 0 && hits != 0) first = base + __ffs(hits) - 1;
    const int64_t slot = found + __popc(hits & ((1U << lane) - 1));  // after the hits of lower lanes
    if (inside && slot < a.K) ks_set_index(a.indices, a.indexBits, (row * a.K) + slot, i);
    found += __popc(hits);
  }

  // The outputs start as garbage, so the unused slots must be written too.
  const int64_t padding = a.padsWithFirst && length > 0 ? first : -1;
  for (int64_t slot = found + lane; slot < a.K; slot += 32)
    ks_set_index(a.indices, a.indexBits, (row * a.K) + slot, padding);
  if (lane == 0) ks_set_index(a.counts, a.indexBits, row, found < a.K ? found : a.K);
}

// Queues all of its work on call->stream, and neither allocates nor synchronises.
static KsStatus launch(const KsCall* call) {
  const KsTensor* in = call->inputs;
  const KsTensor* out = call->outputs;
  Args a;
  a.points = static_cast<const float*>(in[0].data);
  a.queries = static_cast<const float*>(in[1].data);
  a.lengths = static_cast<const int64_t*>(in[2].data);
  a.queryLengths = static_cast<const int64_t*>(in[3].data);
  a.indices = out[0].data;
  a.counts = out[1].data;
  a.indexBits = out[0].type_bits;
  a.radius = static_cast<float>(call->params[0].real);
  a.padsWithFirst = call->params[1].integer == 0;  // a choice is passed as its index: first, minus_one
  a.B = in[0].shape[0];
  a.N = in[0].shape[1];
  a.S = in[1].shape[1];
  a.K = out[0].shape[2];
  const auto blocks = static_cast<unsigned>(((a.B * a.S) + WARPS - 1) / WARPS);
  warpBallQuery<<<blocks, dim3(32, WARPS), 0, static_cast<cudaStream_t>(call->stream)>>>(a);
  return {KS_OK, nullptr};
}

// The op, the device, the workspace's size (none here), the launcher, and the plan (none here).
KS_KERNEL(ball_query, KS_DEVICE_CUDA, nullptr, launch, nullptr);
