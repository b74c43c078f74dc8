#include "kernels/common/points/kd_search.h"

namespace ks {

KS_SIMD_CLONES void leafDistances(const KdTree::Leaf& leaf, Point query,
                                  std::array<float, kLeafPoints>& distances) {
#pragma omp simd
  for (int i = 0; i < kLeafPoints; ++i)
    distances[i] = squaredDistance(Point{leaf.x[i], leaf.y[i], leaf.z[i]}, query);
}

KsStatus kdSearchWorkspaceSize(const Search& search, std::size_t* bytes) {
  WorkspaceAllocator allocator(nullptr);
  const KdForest counted(allocator, search.points);
  *bytes = allocator.used();
  return kOk;
}

}  // namespace ks
