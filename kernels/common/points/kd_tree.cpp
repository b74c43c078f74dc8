#include "kernels/common/points/kd_tree.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <span>
#include <utility>

namespace ks {
namespace {

using Entry = KdForest::Entry;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
// A subtree with fewer points than this is not worth a task of its own.
constexpr int kPointsPerBranch = 512;
constexpr int kMinParallelBranches = 64;

// Maps floats to a total order that includes NaN. Without one, std::nth_element may read out of bounds.
int rank(float value) {
  const int bits = std::bit_cast<int>(value);
  return bits < 0 ? bits ^ std::numeric_limits<int>::max() : bits;
}

// Moves the `leftCount` entries with the lowest coordinates to the front. Ties go by index, which keeps
// the lowest indices of duplicate points in one leaf.
// @tparam Axis The coordinate to compare.
template <float Point::* Axis>
void split(std::span<Entry> entries, std::ptrdiff_t leftCount) {
  std::ranges::nth_element(entries, entries.begin() + leftCount, {}, [](const Entry& entry) {
    return (std::int64_t{rank(entry.point.*Axis)} << 32) | entry.index;
  });
}

// Also returns the highest index.
std::pair<KdTree::Node, int> nodeOver(std::span<const Entry> entries) {
  Box box{{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};
  int first = std::numeric_limits<int>::max();
  int last = 0;
  for (const auto& [p, index] : entries) {
    box.low = {std::min(box.low.x, p.x), std::min(box.low.y, p.y), std::min(box.low.z, p.z)};
    box.high = {std::max(box.high.x, p.x), std::max(box.high.y, p.y), std::max(box.high.z, p.z)};
    first = std::min(first, index);
    last = std::max(last, index);
  }
  return {{box, first}, last};
}

void fillLeaf(KdTree::Leaf& leaf, std::span<Entry> entries) {
  std::ranges::sort(entries, {}, &Entry::index);
  for (std::size_t i = 0; i < kLeafPoints; ++i) {
    const Entry entry = i < entries.size() ? entries[i] : Entry{entries[0].point, -1};
    leaf.x[i] = entry.point.x;
    leaf.y[i] = entry.point.y;
    leaf.z[i] = entry.point.z;
    leaf.index[i] = entry.index;
  }
}

// Computes one node's bounding box, and then fills its leaf or partitions its points along the longest axis.
void makeNode(KdTree tree, Branch branch, std::span<Entry> cloud, float indexExtent) {
  const std::size_t start = static_cast<std::size_t>(branch.begin) * kLeafPoints;
  const auto entries =
      cloud.first(std::min(cloud.size(), static_cast<std::size_t>(branch.end) * kLeafPoints)).subspan(start);
  const auto [node, last] = nodeOver(entries);
  tree.nodes[branch.node] = node;
  if (branch.isLeaf()) {
    fillLeaf(tree.leaves[branch.begin], entries);
    return;
  }
  const auto leftCount = static_cast<std::ptrdiff_t>(branch.middle() - branch.begin) * kLeafPoints;
  const Box& box = node.box;
  const Point side{box.high.x - box.low.x, box.high.y - box.low.y, box.high.z - box.low.z};
  const float indexSide =
      indexExtent * static_cast<float>(last - node.first) / static_cast<float>(cloud.size());
  if (indexSide >= std::max({side.x, side.y, side.z})) {
    std::ranges::nth_element(entries, entries.begin() + leftCount, {}, &Entry::index);
  } else if (side.x >= side.y && side.x >= side.z) {
    split<&Point::x>(entries, leftCount);
  } else if (side.y >= side.z) {
    split<&Point::y>(entries, leftCount);
  } else {
    split<&Point::z>(entries, leftCount);
  }
}

void buildSubtree(KdTree tree, Branch branch, std::span<Entry> cloud, float indexExtent) {
  makeNode(tree, branch, cloud, indexExtent);
  if (branch.isLeaf()) return;
  buildSubtree(tree, branch.left(), cloud, indexExtent);
  buildSubtree(tree, branch.right(), cloud, indexExtent);
}

// The branch that the low `depth` bits of `path` lead to from the root, if the tree is that deep there.
std::optional<Branch> branchAt(KdTree tree, int depth, unsigned path) {
  Branch branch = tree.root();
  for (; depth > 0 && branch.end - branch.begin > 1; --depth, path /= 2)
    branch = path % 2 == 0 ? branch.left() : branch.right();
  if (depth > 0 || tree.leafCount == 0) return std::nullopt;
  return branch;
}

}  // namespace

KdForest::KdForest(WorkspaceAllocator& allocator, const Clouds& clouds)
    : clouds_(clouds),
      entries_(allocator.take<Entry>(clouds.rows())),
      leaves_(allocator.take<KdTree::Leaf>(leafCapacity())),
      nodes_(allocator.take<KdTree::Node>(leafCapacity() * 2)) {}

KdTree KdForest::tree(int cloud) const {
  return {leaves_ + firstLeaf(cloud), nodes_ + (firstLeaf(cloud) * 2),
          divideUp(clouds_.length(cloud), kLeafPoints)};
}

// The top of the tree is built one level at a time, until there are enough subtrees to keep the threads busy.
// Each of those is then built recursively by one thread.
void KdForest::build(float indexExtent) const {
  int longest = 0;
  for (int cloud = 0; cloud < clouds_.batch; ++cloud) longest = std::max(longest, clouds_.length(cloud));
  const int largestBranch = std::max(kPointsPerBranch, clouds_.rows() / kMinParallelBranches);
  int lastDepth = 0;
  while ((longest >> lastDepth) > largestBranch) ++lastDepth;
  for (int depth = 0; depth <= lastDepth; ++depth) {
    const int branches = clouds_.batch << depth;
#pragma omp parallel for schedule(dynamic) if (branches > 1)
    for (int job = 0; job < branches; ++job) {
      const int cloud = job >> depth;
      const std::span entries(entries_ + clouds_.firstRow(cloud), clouds_.length(cloud));
      for (int i = 0; depth == 0 && i < std::ssize(entries); ++i) entries[i] = {clouds_.cloud(cloud)[i], i};
      if (const auto branch = branchAt(tree(cloud), depth, job))
        (depth == lastDepth ? buildSubtree : makeNode)(tree(cloud), *branch, entries, indexExtent);
    }
  }
}

}  // namespace ks
