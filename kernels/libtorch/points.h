// What the references of the point ops share. As slow to compile as tensor.h.
#pragma once

#include "kernels/libtorch/tensor.h"

namespace ks {

/// [B,count] bool: the slots past each cloud's length.
at::Tensor pastLength(const at::Tensor& lengths, std::int64_t count);

/// Some queries of some clouds.
struct Chunk {
  std::int64_t firstCloud, clouds, firstQuery, queries;

  /// The chunk's part of a tensor [B,S,...].
  at::Tensor of(const at::Tensor& tensor) const {
    return tensor.narrow(0, firstCloud, clouds).narrow(1, firstQuery, queries);
  }
};

/// Visits a search's squared distances [clouds,queries,N], a bounded number at a time. They come from
/// differences, since `cdist`'s matrix product loses those of near points. A point past its cloud's length is
/// at NaN.
void forEachChunk(const KsCall& call, const std::function<void(const Chunk&, const at::Tensor&)>& visit);

/// knn's rule, for any number of neighbours.
void findNearest(const KsCall& call, const at::Tensor& indices, const at::Tensor& distances);

/// `indices` [B,S,K] into clouds of `count` points, as one list of rows of the whole batch. What is no
/// point's index becomes the row after the last, so that a spare row serves for it and no large tensor needs
/// a mask.
at::Tensor flatRows(const at::Tensor& indices, std::int64_t count);

/// The same for features [B,C,N]: `indices` as [B,C,S*K] int64, for `gather` and `scatter_add` along the
/// points. What is no point's index becomes `count`.
at::Tensor planeIndices(const at::Tensor& indices, std::int64_t channels, std::int64_t count);

/// Writes the rows of `features` [B,N,C] that `flatRows` named, or zeros, to `result` [B,S,K,C].
void gatherRows(const at::Tensor& features, const at::Tensor& rows, const at::Tensor& result);

}  // namespace ks
