// Writes the picks that the rounds made (cuda_rounds.cuh) in their sequential order.
//
// A pick's step is the number of picks with larger keys. The list is nearly sorted already, so most of its
// chunks of 32 keys lie wholly above or below a given one, and are counted from their extremes alone.
//
//   block   one chunk of a cloud's picks at a time; a cloud's last block writes the steps that have no pick
//   warp    every 8th chunk that the block's chunk is compared with
//   lane    one pick of the block's chunk; while culling, one of the other chunks
//
// Alignment: all vector accesses are to the workspace, whose arrays the WorkspaceAllocator aligns.
#include "kernels/ops/fps/cuda_rounds.cuh"

namespace ks::fps {
namespace {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarp;
// The last rounds make more picks than are wanted, though seldom a quarter more. So there is a block for
// every 25 samples, and a spare one.
constexpr int kSamplesPerBlock = 25;

// One cloud's part of the PickLists.
struct List {
  const Key* keys;
  const PickLists::Extremes* chunks;
  int size;
};

// The number of keys in this warp's chunks that exceed this lane's key.
__device__ int countLarger(const List& list, Key key, PickLists::Extremes own) {
  const int size = list.size;
  int larger = 0;
  for (int base = warpId(); base * kWarp < size; base += kThreads) {
    const int chunk = base + (laneId() * kWarps);
    const auto other = chunk * kWarp < size ? list.chunks[chunk] : PickLists::Extremes{};
    const bool isAbove = other.low > own.high && (chunk + 1) * kWarp <= size;
    larger += kWarp * __popc(__ballot_sync(kAllLanes, isAbove));
    for (unsigned mixed = __ballot_sync(kAllLanes, !isAbove && other.high > own.low); mixed != 0;) {
      const int i = ((base + (popLane(mixed) * kWarps)) * kWarp) + laneId();
      const Key theirs = i < size ? list.keys[i] : 0;
#pragma unroll
      for (int lane = 0; lane < kWarp; ++lane) larger += __shfl_sync(kAllLanes, theirs, lane) > key ? 1 : 0;
    }
  }
  return larger;
}

__device__ void storeChunk(const Args& args, const List& list, int cloud, int chunk) {
  __shared__ int counts[kWarps][kWarp];
  const int i = (chunk * kWarp) + laneId();
  const Key key = list.keys[min(i, list.size - 1)];
  counts[warpId()][laneId()] = countLarger(list, key, list.chunks[chunk]);
  __syncthreads();
  if (warpId() == 0) {
    int step = 1;
#pragma unroll
    for (const auto& ofWarp : counts) step += ofWarp[laneId()];
    if (i < list.size && step < args.picks(cloud)) args.store(cloud, step, keyedIndex(key));
  }
  __syncthreads();
}

// Appends the points that were not picked, in index order. Enough of them have indices below `picks`.
__device__ void storeDuplicates(const Args& args, const PickLists& lists, int cloud, int size) {
  const int picks = args.picks(cloud);
  const int words = divideUp(picks, kWarp);
  unsigned* taken = lists.taken + lists.firstChunk(cloud);
  for (int word = threadIdx.x; word < words; word += kThreads) taken[word] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i <= size; i += kThreads) {
    const int index = i < size ? keyedIndex(lists.keysOf(cloud)[i]) : args.first(cloud);
    if (index < picks) atomicOr(taken + (index / kWarp), 1U << (index % kWarp));
  }
  __syncthreads();
  // Every warp counts through all of the words, 32 at a time, and stores the points of every 8th word.
  for (int base = 0, made = size + 1; base < words && made < picks; base += kWarp) {
    const unsigned unpicked = base + laneId() < words ? ~taken[base + laneId()] : 0;
    const int end = made + warpInclusiveSum(__popc(unpicked));
    for (int word = warpId(); word < kWarp; word += kWarps) {
      const unsigned bits = __shfl_sync(kAllLanes, unpicked, word);
      const int step = __shfl_sync(kAllLanes, end, word) - __popc(bits) + lanesBefore(bits);
      if (((bits >> laneId()) & 1) != 0 && step < picks)
        args.store(cloud, step, ((base + word) * kWarp) + laneId());
    }
    made = __shfl_sync(kAllLanes, end, kWarp - 1);
  }
}

__global__ void __launch_bounds__(kThreads, 4)
    fpsStoreInOrderKernel(Args args, PickLists lists, Selection selection) {
  const auto [cloud, rank, blocks] = args.slots.tileAt(blockIdx.x, kSamplesPerBlock, 1);
  if (!selection.takes(args, cloud)) return;
  const int chunkBlocks = blocks - 1;
  const int picks = args.picks(cloud);
  const int size = picks > 1 ? lists.sizes[cloud] : 0;
  if (rank < chunkBlocks) {
    const List list{lists.keysOf(cloud), lists.chunksOf(cloud), size};
    for (int chunk = rank; chunk * kWarp < size; chunk += chunkBlocks) storeChunk(args, list, cloud, chunk);
    return;
  }
  if (picks > 0 && threadIdx.x == 0) args.store(cloud, 0, args.first(cloud));
  for (int step = picks + threadIdx.x; step < args.samples(cloud); step += kThreads)
    args.store(cloud, step, -1);
  if (size + 1 < picks) storeDuplicates(args, lists, cloud, size);
}

}  // namespace

void PickLists::allocate(WorkspaceAllocator& allocator, const Args& args) {
  clouds = args;
  const std::size_t chunkCount = (args.rows() / kWarp) + args.batch;
  keys = allocator.take<Key>(args.rows());
  chunks = allocator.take<Extremes>(chunkCount);
  sizes = allocator.take<int>(args.batch);
  taken = allocator.take<unsigned>(chunkCount);
}

KsStatus PickLists::storeInOrder(const Args& args, Selection selection, cudaStream_t stream) const {
  fpsStoreInOrderKernel<<<args.slots.tiles(kSamplesPerBlock, 1), kThreads, 0, stream>>>(args, *this,
                                                                                        selection);
  return launchStatus();
}

}  // namespace ks::fps
