// The CPU's spatial index: a k-d tree for each cloud of a batch, in the caller's workspace.
#pragma once

#include <array>

#include "kernels/common/clouds.h"

namespace ks {

// At a few SIMD vectors long, a leaf costs about as much to scan as one level of the tree costs to descend.
inline constexpr int kLeafPoints = 64;

/// A node, with the range [begin, end) of the leaves under it. Nodes are stored in pre-order, so a node is
/// followed by the 2n - 1 nodes of its left subtree, where n is that subtree's number of leaves.
struct Branch {
  int node;
  int begin;
  int end;

  bool isLeaf() const { return end - begin == 1; }
  int middle() const { return (begin + end) / 2; }
  Branch left() const { return {node + 1, begin, middle()}; }
  Branch right() const { return {node + (2 * (middle() - begin)), middle(), end}; }
};

struct KdTree {
  struct alignas(64) Leaf {
    std::array<float, kLeafPoints> x, y, z;
    std::array<int, kLeafPoints> index;  ///< ascending, and padded with -1

    Point point(int slot) const { return {x[slot], y[slot], z[slot]}; }
  };
  struct Node {
    Box box;
    int first;  ///< the lowest point index in the subtree
  };

  Leaf* leaves;
  Node* nodes;
  int leafCount;  ///< zero for an empty cloud, which has no root

  Branch root() const { return {0, 0, leafCount}; }
};

class KdForest {
 public:
  KdForest(WorkspaceAllocator& allocator, const Clouds& clouds);

  /// Builds the trees in parallel, over the clouds and over the subtrees of a large cloud.
  ///
  /// A point's index is a fourth coordinate, which spans `indexExtent` over its cloud. Points that lie closer
  /// together than that are split by index, so that a search for the lowest indices visits few of their
  /// leaves. With 0, that holds only for duplicates.
  void build(float indexExtent = 0) const;
  KdTree tree(int cloud) const;
  /// Where a cloud's leaves begin among those of all clouds.
  std::size_t firstLeaf(int cloud) const { return (clouds_.firstRow(cloud) / kLeafPoints) + cloud; }
  std::size_t leafCapacity() const { return (clouds_.rows() / kLeafPoints) + clouds_.batch; }

  struct Entry {
    Point point;
    int index;
  };

 private:
  Clouds clouds_;
  Entry* entries_;
  KdTree::Leaf* leaves_;
  KdTree::Node* nodes_;
};

}  // namespace ks
