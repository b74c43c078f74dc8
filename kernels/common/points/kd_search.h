// Neighbour search on the CPU. The queries are divided among threads. Each query descends the k-d tree, and
// visits the child with the lower bound on its keys first (see search.h).
#pragma once

#include <cmath>
#include <utility>

#include "kernels/common/key_heap.h"
#include "kernels/common/points/kd_tree.h"

namespace ks {

void leafDistances(const KdTree::Leaf& leaf, Point query, std::array<float, kLeafPoints>& distances);

/// Offers the heap every point under `branch`, except for subtrees whose bound shows that none can enter it.
/// @tparam Heap A KeyHeap.
template <class Args, class Heap>
void offerBranch(const Args& args, const KdTree& tree, Branch branch, Point query, Heap& heap) {
  if (branch.isLeaf()) {
    const KdTree::Leaf& leaf = tree.leaves[branch.begin];
    std::array<float, kLeafPoints> distances;
    leafDistances(leaf, query, distances);
    for (int i = 0; i < kLeafPoints; ++i) heap.offer(args.key(distances[i], leaf.index[i]));
    return;
  }
  const auto bounded = [&](Branch child) {
    const KdTree::Node& node = tree.nodes[child.node];
    return std::pair(args.key(squaredDistance(node.box, query), node.first), child);
  };
  std::array children{bounded(branch.left()), bounded(branch.right())};
  if (children[1].first < children[0].first) std::swap(children[0], children[1]);
  for (const auto& [bound, child] : children) {
    if (bound < heap.worst()) offerBranch(args, tree, child, query, heap);
  }
}

KsStatus kdSearchWorkspaceSize(const Search& search, std::size_t* bytes);

template <class Args>
KsStatus kdSearch(const Args& args, const KsCall& call) {
  constexpr int kRowsPerChunk = 64;
  WorkspaceAllocator allocator(call.workspace);
  const KdForest forest(allocator, args.points);
  KS_TRY(allocator.fits(call));
  if constexpr (Args::kOrdersByDistance) {
    forest.build();
  } else {
    // More radii speed up dense balls further, but slow down those that hold fewer than K points.
    constexpr float kRadii = 4;
    forest.build(kRadii * std::sqrt(args.squaredRadius));
  }
#pragma omp parallel for schedule(dynamic, kRowsPerChunk) if (args.rows() > kRowsPerChunk)
  for (int row = 0; row < args.rows(); ++row) {
    const KdTree tree = forest.tree(args.cloudOf(row));
    searchRowByThread<kKeysPerPass>(
        args, row, [&](auto& heap) { offerBranch(args, tree, tree.root(), args.queries.points[row], heap); });
  }
  return kOk;
}

/// The CPU launcher of an op that consists of a search alone.
/// @tparam Args The op's arguments, which define its keys.
/// @tparam Unpack The function that validates a call and fills in Args.
template <class Args, KsStatus (*Unpack)(const KsCall&, Args*)>
constexpr KsKernel kdSearchKernel() noexcept {
  const auto workspaceSize = [](const KsCall* call, std::size_t* bytes) {
    Args args{};
    KS_TRY(Unpack(*call, &args));
    return kdSearchWorkspaceSize(args, bytes);
  };
  const auto launch = [](const KsCall* call) {
    Args args{};
    KS_TRY(Unpack(*call, &args));
    return kdSearch(args, *call);
  };
  return {KS_ABI_VERSION, KS_DEVICE_CPU, workspaceSize, launch};
}

}  // namespace ks
