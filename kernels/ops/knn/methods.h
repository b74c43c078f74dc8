// Chooses among the methods of the tuned search, by an estimate of each one's time.
//
// The estimates are in microseconds. They were fitted to uniform clouds on an H100, over the batch, the
// points, the queries and K, and are mostly within a quarter of the time. Another GPU is assumed to differ
// from that one by the same factor in every method, so only its SM count enters.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/common/device_limits.h"
#include "kernels/common/search.h"

namespace ks::knn {

enum class Method : std::uint8_t {
  WarpScan,    ///< A warp scans a cloud in shared memory for one query.
  ThreadScan,  ///< A thread does so.
  Index,       ///< A warp searches the spatial index for one query.
  Packets,     ///< A warp does so for 32 nearby queries.
};

/// The largest K of the methods that give a query one thread. With more neighbours, inserting them costs that
/// thread as much as it costs a whole warp.
inline constexpr int kMaxNeighboursPerThread = 4;

inline constexpr int kScanThreads = 256;
/// A scan pads its cloud to a multiple of this many points in shared memory, and each point to 16 bytes.
inline constexpr int kStagedMultiple = 128;
inline std::size_t stagedBytes(int count) {
  return std::size_t{16} * divideUp(count, kStagedMultiple) * kStagedMultiple;
}

class Methods {
 public:
  /// The methods for clouds of up to `count` points.
  Methods(const Search& search, int count, const DeviceLimits& limits)
      : count_(count),
        neighbours_(search.neighbours),
        rowsPerSm_(std::max<double>(search.rows(), 1) / limits.smCount),
        indexedPerSm_(std::max<double>(search.points.rows(), 1024.0 * search.points.batch) / limits.smCount),
        fitsShared_(stagedBytes(count) <= static_cast<std::size_t>(limits.sharedBytes)),
        fillsPackets_(search.rows() / search.queries.batch >= kMinPacketQueries) {}

  Method fastest() const { return faster(fastestScan(), fastestIndexed()); }
  Method fastestScan() const { return faster(Method::WarpScan, Method::ThreadScan); }
  Method fastestIndexed() const { return faster(Method::Index, Method::Packets); }
  /// It is infinite for a method that does not apply.
  double microseconds(Method method) const {
    const Cost cost = costOf(method);
    // The busiest SM sets the time of the thread scan, whose blocks are large.
    const double rows =
        method == Method::ThreadScan ? std::ceil(rowsPerSm_ / kScanThreads) * kScanThreads : rowsPerSm_;
    return cost.fixed + (cost.perPoint * indexedPerSm_) + std::max(cost.latency, cost.perRow * rows);
  }

  /// Whether this problem, or a smaller one with the same K, may be fastest with an index. Its workspace then
  /// has room for that, since TensorRT sizes one workspace for a range of problems.
  bool mayUseIndex() const {
    const auto least = [&](Method a, Method b) { return std::min(costOf(a).perRow, costOf(b).perRow); };
    return least(Method::WarpScan, Method::ThreadScan) > least(Method::Index, Method::Packets) &&
           microseconds(Method::WarpScan) > costOf(Method::Index).fixed;
  }
  /// Likewise with packets.
  bool mayUsePackets() const {
    const Cost index = costOf(Method::Index);
    const Cost packets = costOf(Method::Packets);
    return (index.perRow - packets.perRow) * rowsPerSm_ > packets.fixed - index.fixed;
  }

 private:
  // With fewer queries in a cloud, their index would be mostly padding.
  static constexpr int kMinPacketQueries = 1280;

  struct Cost {
    double fixed = 0;
    double perRow = INFINITY;  ///< of each query that an SM has
    double perPoint = 0;       ///< of each point that an SM adds to the index
    double latency = 0;        ///< of one query, if that is what few of them take
  };

  Method faster(Method a, Method b) const { return microseconds(a) <= microseconds(b) ? a : b; }

  Cost costOf(Method method) const {
    const double n = count_;
    const double staged = divideUp(count_, kStagedMultiple) * kStagedMultiple;
    const double k = neighbours_;
    const bool fitsThread = neighbours_ <= kMaxNeighboursPerThread;
    switch (method) {
      case Method::WarpScan:
        if (!fitsShared_) return {};
        // With more neighbours than lanes, it has no bound on the K-th distance.
        if (k > 32)
          return {11 + (0.003 * n), std::max(k, 56.0) / 64 * std::min(0.002 * n, 1.1 + (0.0003 * n))};
        return {5 + (0.001 * n), 0.045 + (0.00013 * k * k) + ((9e-5 + (1.5e-6 * k)) * staged)};
      case Method::ThreadScan:
        if (!fitsShared_ || !fitsThread) return {};
        if (k == 1) return {3.5 + (0.003 * n), 5.5e-5 * n};
        return {5.5 + (0.01 * n), (0.004 * std::max(k, 3.0)) + (5.7e-5 * n), 0, 0.007 * std::max(k, 3.0) * n};
      case Method::Index:
        return {26 + (0.15 * k), k > 32 ? 0.006 * k : 0.095 + (0.003 * k), 0.0125};
      case Method::Packets:
        if (!fillsPackets_ || !fitsThread) return {};
        // With K > 1, a quarter of the fixed cost allows for the packets that are given up on LiDAR scans.
        return k == 1 ? Cost{61, 0.027, 0.027} : Cost{88, 0.039, 0.039};
    }
    return {};
  }

  int count_;
  int neighbours_;
  double rowsPerSm_;
  double indexedPerSm_;
  bool fitsShared_;
  bool fillsPackets_;
};

}  // namespace ks::knn
