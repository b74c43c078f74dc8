// The steps of the packed launchers on the CPU. The tables and the edge list take one pass each, which costs
// little beside the k-d trees.
#include "kernels/common/points/kd_search.h"
#include "kernels/ops/packed/calls.h"

namespace ks::packed {
namespace {

struct Cpu {
  static constexpr int kType = KS_DEVICE_CPU;

  static KsStatus fill(const Tables& tables, const KsCall& /*call*/) {
    unsigned faults = 0;
    for (int i = 0; i < tables.steps(); ++i) faults |= tables.faultsAt(i);
    for (int i = 0; i < tables.steps(); ++i) tables.fillAt(i, faults);
    int longest = 0;
    int total = 0;
    if (faults == 0 && tables.sampling.starts != nullptr) {
      const Division& points = tables.points;
      tables.sampling.starts[0] = 0;
      for (int b = 0; b < points.clouds; ++b) {
        longest = std::max(longest, points.starts[b + 1] - points.starts[b]);
        tables.sampling.starts[b + 1] = total += tables.sampling.samplesOf(points, b);
      }
      faults = tables.faultsOfSampling(longest, total);
      for (int i = 0; faults != 0 && i <= points.clouds; ++i) tables.fillAt(i, faults);
    }
    tables.summarise(faults, longest, total);
    return kOk;
  }

  static KsStatus workspaceSize(const fps::Args& args, std::size_t* bytes) {
    return fps::sampleOnCpuWorkspaceSize(args, bytes);
  }
  static KsStatus workspaceSize(const Search& args, std::size_t* bytes) {
    return kdSearchWorkspaceSize(args, bytes);
  }
  static KsStatus run(const fps::Args& args, const KsCall& call) { return fps::sampleOnCpu(args, call); }
  template <class Args>
  static KsStatus run(const Args& args, const KsCall& call) {
    return searchOnCpu(args, call);
  }

  static KsStatus compact(const Edges& edges, const KsCall& /*call*/) {
    int total = 0;
    for (int slot = 0; slot < edges.slots(); ++slot) total += edges.keeps(slot) ? 1 : 0;
    for (int slot = 0, edge = 0; slot < edges.slots(); ++slot) {
      if (edges.keeps(slot)) edges.store(slot, edge++, total);
    }
    edges.summary[kTotal] = total;
    return kOk;
  }
};

}  // namespace
}  // namespace ks::packed

namespace ks {

using packed::Cpu;
using packed::launcherOf;
using packed::Steps;

const KsKernel packed_sizes::kCpuKernel = launcherOf<Cpu, &Steps<Cpu>::sizes>();
const KsKernel packed_fps::kCpuKernel = launcherOf<Cpu, &Steps<Cpu>::fps>();
const KsKernel packed_ball_query::kCpuKernel = launcherOf<Cpu, &Steps<Cpu>::ballQuery>();
const KsKernel packed_knn::kCpuKernel = launcherOf<Cpu, &Steps<Cpu>::knn>();
const KsKernel packed_edges::kCpuKernel = launcherOf<Cpu, &Steps<Cpu>::edges>();

}  // namespace ks
