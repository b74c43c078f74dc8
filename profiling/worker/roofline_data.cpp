#include "profiling/worker/roofline_data.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "kernels/common/launcher.h"
#include "kernels/core/error.h"
#include "kernels/libtorch/library.h"

namespace ks {
namespace {

constexpr int kRounds = 1 << 20;
// Independent, so that one's latency hides behind the others; and few enough for any CPU's registers.
constexpr int kChains = 12;

template <class Vector>
[[gnu::always_inline]] inline float multiplyAdd(float factor) {
  std::array<Vector, kChains> sums{};
  for (int i = 0; i < kChains; ++i) sums[i] += static_cast<float>(i);
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  float total = 0;
  for (const Vector& sum : sums) {
    for (std::size_t lane = 0; lane < sizeof(Vector) / sizeof(float); ++lane) total += sum[lane];
  }
  return total;
}

using Four [[gnu::vector_size(16)]] = float;
using Eight [[gnu::vector_size(32)]] = float;
using Sixteen [[gnu::vector_size(64)]] = float;

KS_SIMD_CLONES float multiplyAddOn(int lanes, float factor) {
  if (lanes == 16) return multiplyAdd<Sixteen>(factor);
  return lanes == 8 ? multiplyAdd<Eight>(factor) : multiplyAdd<Four>(factor);
}

int widestLanes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 16;
  if (__builtin_cpu_supports("avx2")) return 8;
#endif
  return 4;
}

std::map<std::string, double> sizesOf(const OpSpec& spec, const Problem& problem) {
  std::map<std::string, double> sizes;
  for (const auto& [name, value] : problem.params) {
    if (const auto* count = std::get_if<std::int64_t>(&value)) sizes[name] = static_cast<double>(*count);
  }
  const auto bind = [&](const PortSpec& port, const Shape& shape) {
    const auto& axes = port.axes;
    for (std::size_t i = 0; i < std::min(axes.size(), shape.size()); ++i)
      sizes.try_emplace(axes[i].name, static_cast<double>(shape[i]));
  };
  for (std::size_t i = 0; i < spec.inputs.size(); ++i) bind(spec.inputs[i], problem.inputs.at(i).shape());
  for (std::size_t i = 0; i < spec.outputs.size(); ++i) bind(spec.outputs[i], problem.outputs.at(i).shape);
  return sizes;
}

}  // namespace

double measureCpuOperationsPerMs() {
  const int count = torchThreads();
  double best = 0;
  for (int attempt = 0; attempt < 7; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::jthread> threads(count);
    for (auto& thread : threads) {
      thread = std::jthread([] {
        volatile float opaque = 0.5F;
        opaque = multiplyAddOn(widestLanes(), opaque);
      });
    }
    threads.clear();
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    best = std::max(best, 2.0 * widestLanes() * kRounds * kChains * count / taken.count());
  }
  return best;
}

void noteRooflineData(Setup& setup, Case& row, bool quick) {
  const auto operations = setup.op.spec.countOperations(sizesOf(setup.op.spec, setup.problem));
  if (!operations) return;
  RooflineData& work = row.roofline.emplace(
      RooflineData{*operations, static_cast<double>(setup.op.textbookBytes(setup.problem))});
  if (quick && row.device.isCpu()) return;
  try {
    work.peakBytesPerMs = setup.machine.copyBytesPerMs(row.device);
    work.peakOperationsPerMs = setup.machine.peakOperationsPerMs(row.device);
  } catch (const KernelError&) {
    work.peakBytesPerMs = 0;  // there is not enough free memory to measure it
  }
}

}  // namespace ks
