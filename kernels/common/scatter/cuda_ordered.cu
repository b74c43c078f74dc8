// The scatter-add without atomics. A stable radix sort orders the entries by target point, and one thread for
// each element of the result finds that point's entries by binary search and adds them in order.
#include "kernels/common/pair_sort.cuh"
#include "kernels/common/scatter/sums.cuh"

namespace ks::scatter {
namespace {

// The sort key of an entry. An invalid index sorts after the last point.
__device__ unsigned sortedTarget(const Entries& args, int entry) {
  return min(static_cast<unsigned>(args.target(entry)), static_cast<unsigned>(args.targets()));
}

struct ScatterBackwardSortKeys {
  Entries args;
  PairSort sort;

  __device__ void operator()(int entry, int /*channel*/, std::size_t /*element*/) const {
    sort.keys[0][entry] = sortedTarget(args, entry);
    sort.values[0][entry] = entry;
  }
};

template <class T>
struct ScatterBackwardOrdered {
  Args<T> args;
  const int* entries;

  __device__ void operator()(int target, int channel, std::size_t /*element*/) const {
    int first = 0;
    for (int end = args.entries(); first < end;) {
      const int middle = (first + end) / 2;
      if (sortedTarget(args, entries[middle]) < static_cast<unsigned>(target)) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    float sum = 0;
    for (int i = first; i < args.entries() && args.target(entries[i]) == target; ++i) {
      const T term = args.gradient[args.gradientOffset(entries[i] / args.indicesPerRow, channel)];
      sum += roundedProduct(args.weight(entries[i]), widen(term));
    }
    args.result[args.resultOffset(target, channel)] = narrow<T>(sum);
  }
};

template <class T>
KsStatus sortAndAdd(const Args<T>& args, const KsCall& call) {
  const cudaStream_t stream = streamOf(call);
  WorkspaceAllocator allocator(call.workspace);
  PairSort sort;
  KS_TRY(sort.allocate(allocator, args.entries()));
  KS_TRY(allocator.fits(call));
  KS_TRY(forEachElement(args.entries(), 1, stream, ScatterBackwardSortKeys{args, sort}));
  const int* entries = nullptr;
  KS_TRY(sort.run(bitsFor(args.targets() + 1), stream, &entries));
  return forEachElement(args.targets(), args.channels, stream, ScatterBackwardOrdered<T>{args, entries});
}

}  // namespace

KsStatus addInOrder(const KsCall& call, Layout layout) {
  return withArgs(call, layout, [&](const auto& args) { return sortAndAdd(args, call); });
}

KsStatus orderedWorkspaceSize(const Entries& args, std::size_t* bytes) {
  WorkspaceAllocator allocator(nullptr);
  KS_TRY(PairSort().allocate(allocator, args.entries()));
  *bytes = allocator.used();
  return kOk;
}

}  // namespace ks::scatter
