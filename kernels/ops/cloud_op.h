// What the ops on point clouds share: making their inputs from a user's cloud or a standard workload.
#pragma once

#include "kernels/core/random.h"
#include "kernels/harness/points/selection.h"

namespace ks {

/// A standard workload.
struct Variation {
  std::string clouds;  ///< the name of a standard set of them
  Params params;
};

/// An op whose parameters include `points`, `batch` and `samples`, and perhaps `radius` and `neighbours`.
class CloudOp : public Op {
 public:
  Params resolve(const Arrays& input, Params params) const override;
  Axes axesOf(const Arrays& input, const Params& params) const override;
  Problem problem(const Arrays& input, const Params& params) const override;
  /// The name is that of a standard set of clouds (docs/workloads.md), unless `variation` says otherwise.
  /// The ending _fp16 sets the precision, and `variation` does not see it.
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  /// The outputs alone, since a search or a gather may leave most of its input unread.
  std::size_t minTrafficBytes(const Problem& problem) const override;
  std::size_t textbookBytes(const Problem& problem) const override;

 protected:
  /// The problem's parameters are filled in afterwards.
  virtual Problem problemOn(const Batch& clouds, const Params& params) const = 0;
  virtual Variation variation(const std::string& workload) const { return {workload, {}}; }
  /// Throws InputError if the resolved parameters do not suit the op.
  virtual void checkParams(const Params& /*params*/) const {}

  /// For captured tensors: `params` with the sizes of `clouds` and the defaults that follow them. Throws
  /// InputError.
  Params resolveOn(const Array& clouds, Params params) const;

  /// A float32 problem, with the ports that accept 16-bit floats in the dtype of `precision`, if `params` has
  /// it.
  Problem inPrecision(Problem problem, const Params& params) const;
  /// Float32 cases, followed by 16-bit copies of those that vary the channels or the kernels' paths.
  std::vector<TestCase> withHalfCases(std::vector<TestCase> cases) const;

  /// Limits the default of `samples`: the number of pairwise distances that the reference computes in a few
  /// seconds on a laptop's CPU.
  std::int64_t defaultPairs = 250'000'000;
};

/// Throws InputError if the product of these parameters is more than 2^30 elements.
void requireElementLimit(const Params& params, std::initializer_list<const char*> factors);

/// For a picture of captured tensors that hold no positions themselves: `points` or `known`, if one is
/// [batch,count,3].
Array positionsFor(const Arrays& tensors, std::int64_t batch, std::int64_t count);

/// Those of the parameters that have these names.
Params only(Params params, std::initializer_list<std::string_view> names);

/// [B,S,3]: the first S points of farthest point sampling. A cloud with fewer is padded with its first point.
Array centresOf(const Batch& clouds, std::int64_t samples);
/// [B,S,K]: ball_query's indices, padded with the first, for the parameters `radius` and `neighbours`.
Array ballsOf(const Batch& clouds, const Array& centres, const Params& params);
/// [B,S,K] float32: knn's squared distances.
Array nearestDistances(const Array& clouds, const Array& queries, std::int64_t neighbours);

/// No point of the cloud is farther than this from a centre. NaN without centres.
float coverageRadius(std::span<const Point> cloud, std::span<const Point> centres);

/// [B,N,channels]: seeded waves through space, of about the cloud's size, after the coordinates if they are
/// wanted.
Array featuresOf(const Array& clouds, std::int64_t channels, bool coordinatesFirst);
/// Seeded values in [-scale, scale).
Array noise(Shape shape, Random& random, float scale = 1);

}  // namespace ks
