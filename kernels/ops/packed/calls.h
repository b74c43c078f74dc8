// Unpacks the calls of the packed launchers, and runs their steps on either device.
#pragma once

#include <algorithm>

#include "kernels/ops/packed/launchers.h"

namespace ks::packed {

/// Compacts a search's table of neighbours, which is padded with -1, to the pairs of a query and a point.
/// With E pairs, the output begins with a [2,E] tensor, and the rest of it is not written.
struct Edges {
  const int* table;
  int rows;
  int width;
  bool skipsSame;  ///< Each row loses its own index, or else its last slot.
  bool pointsFirst;
  std::int64_t* pairs;
  std::int64_t* summary;
  int* warpTotals;  ///< on the GPU, the pairs in each warp's span of the table
  int* blockTotals;

  KS_HOST_DEVICE int slots() const { return rows * width; }

  KS_HOST_DEVICE bool keeps(int slot) const {
    const int index = table[slot];
    if (index < 0 || !skipsSame) return index >= 0;
    const int row = slot / width;
    if (slot + 1 < (row + 1) * width) return index != row;
    bool hasLostOne = false;
    for (int earlier = row * width; earlier < slot; ++earlier) hasLostOne |= table[earlier] == row;
    return hasLostOne;
  }

  KS_HOST_DEVICE void store(int slot, int edge, int edges) const {
    pairs[pointsFirst ? edges + edge : edge] = slot / width;
    pairs[pointsFirst ? edge : edges + edge] = table[slot];
  }
};

inline constexpr int kMaxEdgeBlocks = 512;
inline constexpr int kEdgeWarps = 8;

/// One pass over a launcher's steps. Without a workspace it only adds up the bytes that they need.
/// @tparam Device The steps on one device: see cpu.cpp and cuda.cu.
template <class Device>
class Steps {
 public:
  /// @param bytes Receives the size of the workspace. If it is null, the steps run.
  Steps(const KsCall& call, std::size_t* bytes)
      : call_(call), bytes_(bytes), allocator_(bytes == nullptr ? call.workspace : nullptr) {}

  KsStatus sizes() {
    KS_TRY(unpackSampling(-1, 0));
    return run(
        [](std::size_t* bytes) {
          *bytes = 0;
          return kOk;
        },
        [](const KsCall&) { return kOk; });
  }

  KsStatus fps() {
    enum Param : std::uint8_t { kMaxLength = 3, kStart, kSeed };
    const std::int64_t total = call_.outputs[0].shape[0];
    if (total > kMaxRows) return {KS_UNSUPPORTED, "more than 2^30 samples in a batch"};
    if (integer(kStart) < 0 || integer(kStart) > kMaxRows) return {KS_FAILED, "start must be from 0 to 2^30"};
    KS_TRY(unpackSampling(static_cast<int>(total), integer(kMaxLength)));
    const Sampling& sampling = tables_.sampling;
    const int clouds = tables_.points.clouds;
    if (sampling.hasEqualShares() && total % clouds != 0)
      return {KS_FAILED, "without counts or a ratio, samples must be a multiple of clouds"};

    fps::Args args{cloudsOf(tables_.points, 0),
                   IndexArray::of(call_.outputs[0]),
                   {clouds, sampling.hasEqualShares() ? sampling.total / clouds : sampling.total,
                    sampling.total, sampling.starts},
                   static_cast<int>(integer(kStart)),
                   static_cast<unsigned>(integer(kSeed)),
                   sampling.longest};
    args.count = std::max(sampling.maxLength, 1);
    args.minLongest = integer(kMaxLength) > 0 ? args.count : divideUp(args.rows(), clouds);
    return run([&](std::size_t* bytes) { return Device::workspaceSize(args, bytes); },
               [&](const KsCall& rest) { return Device::run(args, rest); });
  }

  KsStatus ballQuery() {
    constexpr int kCloudsParam = 2;
    ball_query::Args args{};
    KS_TRY(unpackSearch(integer(kCloudsParam), call_.outputs[0].shape[1], &args));
    KS_TRY(ball_query::unpackBalls(call_, &args));
    args.indices = IndexArray::of(call_.outputs[0]);
    return search(args, nullptr);
  }

  KsStatus knn() {
    knn::Args args{};
    KS_TRY(unpackSearch(integer(0), call_.outputs[1].shape[1], &args));
    args.distances = static_cast<float*>(call_.outputs[0].data);
    args.indices = IndexArray::of(call_.outputs[1]);
    return search(args, nullptr);
  }

  KsStatus edges() {
    enum Param : std::uint8_t { kCloudsParam, kNeighbours, kRadius, kSkipsSame, kPointsFirst };
    const bool skipsSame = integer(kSkipsSame) != 0;
    Search common{};
    KS_TRY(unpackSearch(integer(kCloudsParam), integer(kNeighbours) + (skipsSame ? 1 : 0), &common));
    const std::size_t slots = static_cast<std::size_t>(common.rows()) * common.neighbours;
    if (slots >= kMaxRows) return {KS_UNSUPPORTED, "the queries times their neighbours must be under 2^30"};
    int* table = allocator_.take<int>(slots);
    common.indices = {table, false};
    const Edges edges{table,
                      common.rows(),
                      common.neighbours,
                      skipsSame,
                      integer(kPointsFirst) != 0,
                      static_cast<std::int64_t*>(call_.outputs[0].data),
                      tables_.summary,
                      allocator_.take<int>(std::size_t{kMaxEdgeBlocks} * kEdgeWarps),
                      allocator_.take<int>(kMaxEdgeBlocks)};
    // A negative radius asks for the nearest neighbours instead.
    const auto radius = static_cast<float>(call_.params[kRadius].real);
    if (radius < 0) return search(knn::Args{common, allocator_.take<float>(slots)}, &edges);
    return search(
        ball_query::Args{common, {allocator_.take<int>(common.rows()), false}, radius * radius, false},
        &edges);
  }

 private:
  std::int64_t integer(int param) const { return call_.params[param].integer; }
  const std::int64_t* integers(int port) const {
    return static_cast<const std::int64_t*>(call_.inputs[port].data);
  }

  // The input `port` holds points, and its division is in the input `offsets` or the next.
  KsStatus unpackDivision(int port, int offsets, std::int64_t clouds, Division* division) {
    const std::int64_t rows = call_.inputs[port].shape[0];
    if (clouds < 1) return {KS_FAILED, "the batch is empty"};
    if (clouds > kMaxClouds) return {KS_UNSUPPORTED, "more than 2^24 clouds in a batch"};
    if (rows > kMaxRows) return {KS_UNSUPPORTED, "more than 2^30 points in a batch"};
    if (integers(offsets) != nullptr && integers(offsets + 1) != nullptr)
      return {KS_FAILED, "give offsets or a batch vector, not both"};
    *division = {integers(offsets),
                 integers(offsets + 1),
                 static_cast<int>(rows),
                 static_cast<int>(clouds),
                 allocator_.take<int>(clouds + 1),
                 nullptr};
    return kOk;
  }

  Clouds cloudsOf(const Division& division, int port) const {
    return {{division.clouds, std::max(division.rows, 1), division.rows, division.starts, division.owners},
            static_cast<const Point*>(call_.inputs[port].data),
            nullptr};
  }

  // The inputs are points, offsets, batch and counts, and the first parameters are clouds and ratio.
  KsStatus unpackSampling(int total, std::int64_t maxLength) {
    KS_TRY(unpackDivision(0, 1, integer(0), &tables_.points));
    const auto ratio = static_cast<float>(call_.params[1].real);
    if (!(ratio >= 0) || ratio > 1) return {KS_FAILED, "ratio must be from 0 to 1"};
    const int rows = tables_.points.rows;
    tables_.sampling = {integers(3),
                        ratio,
                        total,
                        maxLength > 0 && maxLength < rows ? static_cast<int>(maxLength) : rows,
                        allocator_.take<int>(tables_.points.clouds + 1),
                        allocator_.take<int>(1)};
    return kOk;
  }

  // The inputs are points, queries, offsets, batch, query_offsets and query_batch.
  KsStatus unpackSearch(std::int64_t clouds, std::int64_t neighbours, Search* search) {
    KS_TRY(unpackDivision(0, 2, clouds, &tables_.points));
    KS_TRY(unpackDivision(1, 4, clouds, &tables_.queries));
    if (neighbours < 1 || neighbours > kMaxRows) return {KS_FAILED, "neighbours must be from 1 to 2^30"};
    tables_.queries.owners = allocator_.take<int>(tables_.queries.rows);
    *search = {cloudsOf(tables_.points, 0), cloudsOf(tables_.queries, 1), {}, static_cast<int>(neighbours)};
    return kOk;
  }

  template <class Args>
  KsStatus search(const Args& args, const Edges* edges) {
    return run([&](std::size_t* bytes) { return Device::workspaceSize(args, bytes); },
               [&](const KsCall& rest) {
                 if (args.rows() == 0) return kOk;
                 KS_TRY(Device::run(args, rest));
                 return edges != nullptr ? Device::compact(*edges, rest) : kOk;
               });
  }

  // Makes the tables, and then calls `launch` with the rest of the workspace, whose size `sizeOf` gives.
  template <class SizeOf, class Launch>
  KsStatus run(SizeOf sizeOf, Launch launch) {
    tables_.blockFaults = allocator_.take<unsigned>(kMaxTableBlocks);
    if (bytes_ != nullptr) {
      KS_TRY(sizeOf(bytes_));
      *bytes_ += allocator_.used();
      return kOk;
    }
    KS_TRY(allocator_.fits(call_));
    KS_TRY(Device::fill(tables_, call_));
    KsCall rest = call_;
    rest.workspace = allocator_.take<std::byte>(0);
    rest.workspace_bytes -= allocator_.used();
    return launch(rest);
  }

  const KsCall& call_;
  std::size_t* bytes_;
  WorkspaceAllocator allocator_;
  Tables tables_{{}, {}, {}, static_cast<std::int64_t*>(call_.outputs[call_.output_count - 1].data), nullptr};
};

/// @tparam Op The member function of Steps that is the launcher.
template <class Device, KsStatus (Steps<Device>::*Op)()>
constexpr KsKernel launcherOf() noexcept {
  return {KS_ABI_VERSION, Device::kType,
          [](const KsCall* call, std::size_t* bytes) { return (Steps<Device>(*call, bytes).*Op)(); },
          [](const KsCall* call) { return (Steps<Device>(*call, nullptr).*Op)(); }};
}

}  // namespace ks::packed
