// Farthest point sampling over a k-d tree. Each node stores its farthest point, so a pick visits only the
// nodes whose distances it can lower. Leaves are updated with SIMD, and the clouds of a batch are divided
// among threads.
#include <algorithm>
#include <bit>
#include <limits>

#include "kernels/common/points/kd_tree.h"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

using Distances = std::array<float, kLeafPoints>;

struct Farthest {
  float distance;
  int index;
  int leaf;
  int slot;
};

// Updates a leaf's distances for a new pick, and returns the slot of its farthest point. A tie goes to the
// first slot, which has the lowest index.
KS_SIMD_CLONES int updateLeaf(const KdTree::Leaf& leaf, Distances& distances, Point pick) {
  // Distances are compared by their bits, which have the same order. An integer maximum vectorises without
  // special cases for NaN.
  int maxBits = std::numeric_limits<int>::min();
#pragma omp simd reduction(max : maxBits)
  for (int i = 0; i < kLeafPoints; ++i) {
    const float toPick = squaredDistance(Point{leaf.x[i], leaf.y[i], leaf.z[i]}, pick);
    const float distance = toPick < distances[i] ? toPick : distances[i];
    distances[i] = distance;
    const int bits = std::bit_cast<int>(distance);
    maxBits = bits > maxBits ? bits : maxBits;
  }
  int slot = kLeafPoints;
#pragma omp simd reduction(min : slot)
  for (int i = 0; i < kLeafPoints; ++i) {
    const int candidate = std::bit_cast<int>(distances[i]) == maxBits ? i : kLeafPoints;
    slot = candidate < slot ? candidate : slot;
  }
  return slot;
}

class Sampler {
 public:
  /// `distances` has an entry for each leaf, and `farthest` one for each node.
  Sampler(KdTree tree, Distances* distances, Farthest* farthest)
      : tree_(tree), distances_(distances), farthest_(farthest) {}

  void sample(const Args& args, int cloud) {
    for (int step = args.picks(cloud); step < args.samples(cloud); ++step) args.store(cloud, step, -1);
    if (args.picks(cloud) == 0) return;
    reset(tree_.root());
    Farthest next = locate(args.first(cloud));
    for (int step = 0; step < args.picks(cloud); ++step) {
      args.store(cloud, step, next.index);
      pick_ = tree_.leaves[next.leaf].point(next.slot);
      pickLeaf_ = next.leaf;
      distances_[next.leaf][next.slot] = kPicked;
      update(tree_.root());
      next = farthest_[0];
    }
  }

 private:
  void join(Branch branch) {
    const Farthest& a = farthest_[branch.left().node];
    const Farthest& b = farthest_[branch.right().node];
    farthest_[branch.node] =
        b.distance > a.distance || (b.distance == a.distance && b.index < a.index) ? b : a;
  }

  void reset(Branch branch) {
    if (branch.isLeaf()) {
      const auto& indices = tree_.leaves[branch.begin].index;
      std::ranges::transform(indices, distances_[branch.begin].begin(),
                             [](int index) { return index < 0 ? kPicked : kInfinity; });
      farthest_[branch.node] = {kInfinity, indices[0], branch.begin, 0};
      return;
    }
    reset(branch.left());
    reset(branch.right());
    join(branch);
  }

  Farthest locate(int index) const {
    for (int leaf = 0;; ++leaf) {
      const auto& indices = tree_.leaves[leaf].index;
      const auto slot = std::ranges::find(indices, index) - indices.begin();
      if (slot < kLeafPoints) return {kInfinity, index, leaf, static_cast<int>(slot)};
    }
  }

  void update(Branch branch) {
    Farthest& here = farthest_[branch.node];
    const bool holdsPick = branch.begin <= pickLeaf_ && pickLeaf_ < branch.end;
    if (!holdsPick && !(squaredDistance(tree_.nodes[branch.node].box, pick_) < here.distance)) return;
    if (branch.isLeaf()) {
      const KdTree::Leaf& leaf = tree_.leaves[branch.begin];
      const int slot = updateLeaf(leaf, distances_[branch.begin], pick_);
      here = {distances_[branch.begin][slot], leaf.index[slot], branch.begin, slot};
      return;
    }
    update(branch.left());
    update(branch.right());
    join(branch);
  }

  KdTree tree_;
  Distances* distances_;
  Farthest* farthest_;
  Point pick_{};
  int pickLeaf_ = 0;
};

struct Workspace {
  KdForest forest;
  Distances* distances;
  Farthest* farthest;

  Workspace(WorkspaceAllocator& allocator, const Args& args)
      : forest(allocator, args),
        distances(allocator.take<Distances>(forest.leafCapacity())),
        farthest(allocator.take<Farthest>(forest.leafCapacity() * 2)) {}

  Sampler sampler(int cloud) const {
    const std::size_t firstLeaf = forest.firstLeaf(cloud);
    return {forest.tree(cloud), distances + firstLeaf, farthest + (firstLeaf * 2)};
  }
};

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return sampleOnCpuWorkspaceSize(args, bytes);
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return sampleOnCpu(args, *call);
}

}  // namespace

KsStatus sampleOnCpuWorkspaceSize(const Args& args, std::size_t* bytes) {
  WorkspaceAllocator allocator(nullptr);
  const Workspace counted(allocator, args);
  *bytes = allocator.used();
  return kOk;
}

KsStatus sampleOnCpu(const Args& args, const KsCall& call) {
  WorkspaceAllocator allocator(call.workspace);
  const Workspace work(allocator, args);
  KS_TRY(allocator.fits(call));
  work.forest.build();
#pragma omp parallel for schedule(dynamic) if (args.batch > 1)
  for (int cloud = 0; cloud < args.batch; ++cloud) work.sampler(cloud).sample(args, cloud);
  return kOk;
}

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, workspaceSize, launch};

}  // namespace ks::fps
