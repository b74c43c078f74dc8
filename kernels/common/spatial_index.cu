#include <cub/device/device_radix_sort.cuh>

#include "kernels/common/lengths.h"
#include "kernels/common/spatial_index.cuh"

namespace ks {
namespace {

// The curve only has to gather groups of 1024 points; the splits inside a group do the fine work.
// Three times ten bits are four passes of the radix sort.
constexpr int kAxisBits = 10;
constexpr int kCodeBits = 3 * kAxisBits + 1;  // one more bit sends padding to the end
constexpr int kThreads = 256;
constexpr int kBoundsPointsPerThread = 8;

__device__ bool isFinite(Point p) { return isfinite(p.x) && isfinite(p.y) && isfinite(p.z); }

// Minima are stored complemented, so that all six bounds start at zero and grow by atomicMax.
__global__ void findBounds(const Point* clouds, const std::int64_t* lengths, int count, int blocksPerCloud,
                           unsigned* bounds) {
  const int cloud = blockIdx.x / blocksPerCloud;
  const int length = cloudLength(lengths, cloud, count);
  Box box = emptyBox();
  for (int i = blockIdx.x % blocksPerCloud * kThreads + threadIdx.x; i < length;
       i += blocksPerCloud * kThreads) {
    const Point p = clouds[cloud * count + i];
    if (isFinite(p)) box = grown(box, p);
  }
  box = warpUnion(box);
  if (laneId() != 0) return;
  const unsigned mine[6] = {~toOrdered(box.low.x), ~toOrdered(box.low.y), ~toOrdered(box.low.z),
                            toOrdered(box.high.x), toOrdered(box.high.y), toOrdered(box.high.z)};
  for (int i = 0; i < 6; ++i) atomicMax(bounds + cloud * 6 + i, mine[i]);
}

// A cell's place along the Hilbert curve, by Skilling's method (AIP Conf. Proc. 707, 2004).
__device__ unsigned hilbertCode(unsigned (&cell)[3]) {
  for (unsigned bit = 1U << (kAxisBits - 1); bit > 1; bit >>= 1) {
    for (unsigned& axis : cell) {
      if ((axis & bit) != 0) {
        cell[0] ^= bit - 1;
      } else {
        const unsigned exchange = (cell[0] ^ axis) & (bit - 1);
        cell[0] ^= exchange;
        axis ^= exchange;
      }
    }
  }
  unsigned code = 0;
  for (int bit = kAxisBits - 1; bit >= 0; --bit) {
    for (const unsigned axis : cell) code = code << 1 | (axis >> bit & 1);
  }
  for (int shift = 1; shift < 32; shift *= 2) code ^= code >> shift;  // undo the Gray code
  return code;
}

__global__ void encode(const Point* clouds, const std::int64_t* lengths, int count, const unsigned* bounds,
                       PairSort sort) {
  const int item = blockIdx.x * kThreads + threadIdx.x;
  if (item >= sort.count) return;
  const int cloud = item / count;
  const int index = item % count;
  const float coordinates[3] = {clouds[item].x, clouds[item].y, clouds[item].z};
  float low[3];
  float extent = 0;  // one for all axes: cubic cells keep the curve's pieces compact
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = fromOrdered(~bounds[cloud * 6 + axis]);
    extent = fmaxf(extent, fromOrdered(bounds[cloud * 6 + 3 + axis]) - low[axis]);
  }
  unsigned cell[3];
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] =
        __saturatef((coordinates[axis] - low[axis]) / extent) * ((1 << kAxisBits) - 1);  // NaN gives 0
  }
  const unsigned code =
      index < cloudLength(lengths, cloud, count) ? hilbertCode(cell) : 1U << (kCodeBits - 1);
  sort.keys[0][item] = static_cast<unsigned long long>(cloud) << kCodeBits | code;
  sort.values[0][item] = index;
}

__device__ Box boxOf(float4 point) {
  return __float_as_int(point.w) < 0 ? emptyBox() : grown(emptyBox(), {point.x, point.y, point.z});
}

// Bitonic sort of one key a thread, ascending within each run of `span` threads.
__device__ unsigned sortWithin(unsigned key, int span, unsigned (&exchange)[2][kGroupPoints]) {
  int side = 0;
  for (int size = 2; size <= span; size *= 2) {
    const bool ascending = size == span || (threadIdx.x & size) == 0;
    for (int step = size / 2; step > 0; step /= 2) {
      unsigned other;
      if (step >= kWarp) {
        exchange[side][threadIdx.x] = key;
        __syncthreads();
        other = exchange[side][threadIdx.x ^ step];
        side ^= 1;
      } else {
        other = __shfl_xor_sync(kAllLanes, key, step);
      }
      key = ((threadIdx.x & step) == 0) == ascending ? min(key, other) : max(key, other);
    }
  }
  return key;
}

// A block takes 1024 neighbours on the curve and halves them five times along the longest side, as a k-d
// tree would. Its buckets overlap less than the curve's own, so that fewer have to be visited.
__global__ void __launch_bounds__(kGroupPoints) fillGroups(const Point* clouds, const std::int64_t* lengths,
                                                           int count, const int* order, SpatialIndex index) {
  __shared__ float4 points[kGroupPoints];
  __shared__ unsigned exchange[2][kGroupPoints];
  __shared__ Box boxes[kGroupBuckets];

  const int cloud = blockIdx.x / index.groupsPerCloud;
  const int slot = blockIdx.x % index.groupsPerCloud * kGroupPoints + threadIdx.x;
  float4 point = make_float4(0, 0, 0, __int_as_float(-1));
  if (slot < cloudLength(lengths, cloud, count)) {
    const int source = order[cloud * count + slot];
    const Point p = clouds[cloud * count + source];
    point = make_float4(p.x, p.y, p.z, __int_as_float(source));
  }

  for (int span = kGroupPoints; span > kBucketPoints; span /= 2) {
    const Box bucket = warpUnion(boxOf(point));
    if (laneId() == 0) boxes[warpId()] = bucket;
    points[threadIdx.x] = point;
    __syncthreads();
    const int warps = span / kWarp;
    const Box box = warpUnion(boxes[warpId() / warps * warps + laneId() % warps]);
    if (span == kGroupPoints && threadIdx.x == 0) index.groupBoxes[blockIdx.x] = box;

    const Point side{box.high.x - box.low.x, box.high.y - box.low.y, box.high.z - box.low.z};
    const float longest = fmaxf(side.x, fmaxf(side.y, side.z));
    const float along = longest == side.x   ? point.x - box.low.x
                        : longest == side.y ? point.y - box.low.y
                                            : point.z - box.low.z;
    constexpr unsigned kPlaces = 1U << 20;
    const unsigned place = __float_as_int(point.w) < 0
                               ? kPlaces + 1
                               : static_cast<unsigned>(__saturatef(along / longest) * kPlaces);
    point = points[sortWithin(place * kGroupPoints + threadIdx.x, span, exchange) % kGroupPoints];
    __syncthreads();
  }

  const Box bucket = warpUnion(boxOf(point));
  if (laneId() == 0) index.bucketBoxes[blockIdx.x * kGroupBuckets + warpId()] = bucket;
  index.points[static_cast<std::size_t>(blockIdx.x) * kGroupPoints + threadIdx.x] = point;
}

}  // namespace

KsStatus PairSort::carve(Carver& carver, int items) {
  count = items;
  for (int side = 0; side < 2; ++side) {
    keys[side] = carver.take<unsigned long long>(count);
    values[side] = carver.take<int>(count);
  }
  cub::DoubleBuffer<unsigned long long> keyBuffers(keys[0], keys[1]);
  cub::DoubleBuffer<int> valueBuffers(values[0], values[1]);
  KS_TRY(status(cub::DeviceRadixSort::SortPairs(nullptr, scratchBytes, keyBuffers, valueBuffers, count)));
  scratch = carver.take<std::byte>(scratchBytes);
  return kOk;
}

KsStatus PairSort::run(int bits, cudaStream_t stream, const int** sorted) const {
  cub::DoubleBuffer<unsigned long long> keyBuffers(keys[0], keys[1]);
  cub::DoubleBuffer<int> valueBuffers(values[0], values[1]);
  std::size_t bytes = scratchBytes;
  KS_TRY(status(
      cub::DeviceRadixSort::SortPairs(scratch, bytes, keyBuffers, valueBuffers, count, 0, bits, stream)));
  *sorted = valueBuffers.Current();
  return kOk;
}

KsStatus SpatialIndex::carve(Carver& carver, int batch, int count) {
  groupsPerCloud = divideUp(count, kGroupPoints);
  const std::size_t groups = static_cast<std::size_t>(batch) * groupsPerCloud;
  points = carver.take<float4>(groups * kGroupPoints);
  bucketBoxes = carver.take<Box>(groups * kGroupBuckets);
  groupBoxes = carver.take<Box>(groups);
  cloudBounds = carver.take<unsigned>(batch * 6);
  return sort.carve(carver, batch * count);
}

KsStatus SpatialIndex::build(const Point* clouds, const std::int64_t* lengths, int batch, int count,
                             cudaStream_t stream) const {
  KS_TRY(status(cudaMemsetAsync(cloudBounds, 0, batch * 6 * sizeof(unsigned), stream)));
  const int blocksPerCloud = divideUp(count, kThreads * kBoundsPointsPerThread);
  findBounds<<<batch * blocksPerCloud, kThreads, 0, stream>>>(clouds, lengths, count, blocksPerCloud,
                                                              cloudBounds);
  encode<<<divideUp(sort.count, kThreads), kThreads, 0, stream>>>(clouds, lengths, count, cloudBounds, sort);
  KS_TRY(launchStatus());
  const int* order = nullptr;
  KS_TRY(sort.run(kCodeBits + bitsFor(batch), stream, &order));
  fillGroups<<<batch * groupsPerCloud, kGroupPoints, 0, stream>>>(clouds, lengths, count, order, *this);
  return launchStatus();
}

}  // namespace ks
