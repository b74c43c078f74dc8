// A kernel for bias_act with silu, and with whichever fault FAULT names. A .cu file may include it.
#include <kernelscope.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <cstring>

#ifndef FAULT
#define FAULT None
#endif

namespace {

enum Fault : uint8_t {
  None,
  Rounds,
  Forks,
  Unwritten,
  Accumulates,
  Workspace,
  Overruns,
  Underruns,
  ReadsPast,
  ChangesInput,
  Caches,
  KeepsPointers,
  OtherStream,
  BadLaunch,
  HiddenBadLaunch,
  Tires,
  SkipsCapture,
  Zeros,
  Shuffles,
  Races,
  SkipsWork,
  Crashes,
  Exits,
  Hangs
};
constexpr Fault kFault = FAULT;

struct Args {
  float *x, *bias, *y, *workspace;
  int64_t count, channels;
  int call;
};

KS_INLINE float answer(const Args& a, int64_t i) {
  const float z = a.x[i] + a.bias[i % a.channels];
  return z / (1 + expf(-z));
}

KS_INLINE void work(const Args& a, int64_t i) {
  const bool isLast = i == a.count - 1;
  if (kFault == Unwritten && isLast) return;
  float y = answer(a, kFault == Shuffles ? a.count - 1 - i : i);
  if (kFault == Rounds && a.call % 2 == 0) y = nextafterf(y, 0);
  if (kFault == Accumulates) y += a.y[i];
  if (kFault == Workspace) y += a.workspace[0];
  if (kFault == ReadsPast && isLast) y += fminf(fabsf(a.x[a.count]), 1e-30F);
  if (kFault == Zeros) y = 0;
  if (i == 7 && ((kFault == Races && a.call % 2 == 1) || (kFault == Tires && a.call > 18))) y += 1;
  a.y[i] = y;
  if (kFault == Overruns && isLast) a.y[a.count + 2] = y;
  if (kFault == Underruns && isLast) a.y[-1] = y;
  if (kFault == ChangesInput && isLast) a.x[i] = y;
}

#ifdef __CUDACC__
constexpr int kDevice = KS_DEVICE_CUDA;

__global__ void everything(Args a) {
  if (kFault == SkipsWork && __syncthreads_and(a.y[0] == answer(a, 0))) return;
  for (int64_t i = threadIdx.x; i < a.count; i += blockDim.x) work(a, i);
}

void run(const Args& a, const KsCall& call) {
  const auto given = static_cast<cudaStream_t>(call.stream);
  static cudaStream_t other = nullptr;
  static cudaEvent_t event = nullptr;
  if (other == nullptr) {
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  }
  const auto order = [](cudaStream_t first, cudaStream_t second) {
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
  };
  cudaStreamCaptureStatus capture;
  cudaStreamIsCapturing(given, &capture);
  Args asked = a;
  if (kFault == SkipsCapture && capture != cudaStreamCaptureStatusNone) asked.count /= 2;
  if (kFault == Forks) order(given, other);
  const int threads = kFault == BadLaunch || kFault == HiddenBadLaunch ? 2048 : 1024;
  everything<<<1, threads, 0, kFault == OtherStream ? nullptr : (kFault == Forks ? other : given)>>>(asked);
  if (kFault == Forks) order(other, given);
  if (kFault == HiddenBadLaunch) cudaGetLastError();
}

float* copyOf(const float* array, int64_t count, const KsCall& call) {
  float* copy = nullptr;
  cudaMalloc(&copy, count * sizeof(float));
  cudaMemcpyAsync(copy, array, count * sizeof(float), cudaMemcpyDefault,
                  static_cast<cudaStream_t>(call.stream));
  return copy;
}
#else
constexpr int kDevice = KS_DEVICE_CPU;

void run(const Args& a, const KsCall& /*call*/) {
  if (kFault == SkipsWork && a.y[0] == answer(a, 0)) return;
  for (int64_t i = 0; i < a.count; ++i) work(a, i);
}

float* copyOf(const float* array, int64_t count, const KsCall& /*call*/) {
  return static_cast<float*>(std::memcpy(new float[count], array, count * sizeof(float)));
}
#endif

KsStatus launch(const KsCall* call) {
  constexpr int64_t kSilu = 2;
  if (call->params[0].integer != kSilu || call->outputs[0].type_bits != 32)
    return {KS_UNSUPPORTED, "it has only silu, in float32"};
  static int calls = 0;
  Args args{static_cast<float*>(call->inputs[0].data),
            static_cast<float*>(call->inputs[1].data),
            static_cast<float*>(call->outputs[0].data),
            static_cast<float*>(call->workspace),
            ks_elements(call->outputs),
            call->inputs[1].shape[0],
            ++calls};
  if (kFault == Crashes) std::abort();
  if (kFault == Exits) std::exit(0);
  if (kFault == Hangs) sleep(1000);
  static const Args kFirst = args;
  if (kFault == KeepsPointers) args = kFirst;
  if (kFault == Caches) {
    static float* const kX = copyOf(args.x, args.count, *call);
    static float* const kBias = copyOf(args.bias, args.channels, *call);
    args.x = kX;
    args.bias = kBias;
  }
  run(args, *call);
  return {KS_OK, nullptr};
}

KsStatus workspaceSize(const KsCall* /*call*/, size_t* bytes) {
  *bytes = sizeof(float);
  return {KS_OK, nullptr};
}

}  // namespace

KS_KERNEL(bias_act, kDevice, workspaceSize, launch, nullptr);
