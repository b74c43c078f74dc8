// Samples three of five points on a line, through an installed KernelScope.
#include <kernelscope_ops.h>

#include <array>
#include <cstdio>
#include <cstdlib>

int main() {
  std::array<float, 15> points{0, 0, 0, 1, 0, 0, 9, 0, 0, 4, 0, 0, 8, 0, 0};
  std::array<int32_t, 3> picks{};
  const std::array<int64_t, 3> pointsShape{1, 5, 3};
  const std::array<int64_t, 2> picksShape{1, 3};
  const std::array<KsTensor, 2> inputs{
      KsTensor{points.data(), KS_DEVICE_CPU, 0, 3, KS_TYPE_FLOAT, 32, 1, pointsShape.data(), nullptr, 0},
      KsTensor{}};
  const KsTensor output{picks.data(), KS_DEVICE_CPU, 0, 2, KS_TYPE_INT, 32, 1, picksShape.data(), nullptr, 0};
  const std::array<KsParam, 2> params{KsParam{3, 0}, KsParam{0, 0}};
  KsCall call{inputs.data(), &output, params.data(), 2, 1, 2, nullptr, 0, nullptr};

  const KsKernel* kernel = ks_find_kernel("fps", KS_DEVICE_CPU);
  if (kernel->workspace_size(&call, &call.workspace_bytes).code != KS_OK) return 1;
  call.workspace = std::aligned_alloc(256, (call.workspace_bytes / 256 + 1) * 256);
  const KsStatus status = kernel->launch(&call);
  std::free(call.workspace);
  std::printf("%d %d %d\n", picks[0], picks[1], picks[2]);
  return status.code;
}
