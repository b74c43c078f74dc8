// Each thread owns a range of points, and adds the entries whose index falls in that range. No atomics are
// needed, and every sum is in the order of the indices. The channels are vectorised with SIMD.
#include <algorithm>
#include <thread>

#include "kernels/common/scatter/launchers.h"

namespace ks::scatter {
namespace {

KS_SIMD_CLONES void sumPoints(const Args& args, int first, int end) {
  std::fill(args.sumsOf(first), args.sumsOf(end), 0.0F);
  const int channels = args.channels;
  for (int cloud = first / args.count; cloud * args.count < end; ++cloud) {
    for (int entry = cloud * args.entriesPerCloud; entry < (cloud + 1) * args.entriesPerCloud; ++entry) {
      const int index = args.indices.load(entry, args.count);
      const int target = (cloud * args.count) + index;
      if (index < 0 || target < first || target >= end) continue;
      const float weight = args.weight(entry);
      const float* row = args.rowOf(entry);
      float* sums = args.sumsOf(target);
#pragma omp simd
      for (int i = 0; i < channels; ++i) sums[i] += roundedProduct(weight, row[i]);
    }
  }
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  static const auto kParts = std::max<std::int64_t>(std::thread::hardware_concurrency(), 1);
  const auto start = [&](std::int64_t part) { return static_cast<int>((args.targets() * part) / kParts); };
#pragma omp parallel for
  for (std::int64_t part = 0; part < kParts; ++part) sumPoints(args, start(part), start(part + 1));
  return kOk;
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::scatter
