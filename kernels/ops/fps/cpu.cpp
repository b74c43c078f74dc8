// Farthest point sampling over a k-d tree. A pick visits only the nodes that it can lower, SIMD does a
// leaf at a time, and threads share the clouds of a batch.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "kernels/ops/fps/launchers.h"

namespace ks::fps {
namespace {

// A leaf costs about as much as one level of the tree when it is a few vectors long.
constexpr int kLeafPoints = 64;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct Entry {
  Point point;
  int index;
};

struct alignas(64) Leaf {
  std::array<float, kLeafPoints> x, y, z, distance;
  std::array<int, kLeafPoints> index;  ///< rising, so that the first farthest slot has the lowest index
};

struct Farthest {
  float distance;
  int index;
  int slot;  ///< leaf * kLeafPoints + place
};

struct Node {
  Box box;
  Farthest farthest;
};

// Lowers a leaf's distances, and returns the place of its farthest point.
KS_SIMD_CLONES int lowerLeaf(Leaf& leaf, Point pick) {
  // As integers, the bits of distances keep their order, and a maximum needs no care for NaN.
  int most = std::numeric_limits<int>::min();
#pragma omp simd reduction(max : most)
  for (int i = 0; i < kLeafPoints; ++i) {
    const float toPick = squaredDistance(Point{leaf.x[i], leaf.y[i], leaf.z[i]}, pick);
    const float distance = toPick < leaf.distance[i] ? toPick : leaf.distance[i];
    leaf.distance[i] = distance;
    const int bits = std::bit_cast<int>(distance);
    most = bits > most ? bits : most;
  }
  int place = kLeafPoints;
#pragma omp simd reduction(min : place)
  for (int i = 0; i < kLeafPoints; ++i) {
    const int candidate = std::bit_cast<int>(leaf.distance[i]) == most ? i : kLeafPoints;
    place = candidate < place ? candidate : place;
  }
  return place;
}

// Nodes are in pre-order: the node over leaves [begin, end) is followed by its left half's 2n - 1 nodes.
class Tree {
 public:
  Tree(Entry* entries, Leaf* leaves, Node* nodes) : entries_(entries), leaves_(leaves), nodes_(nodes) {}

  void sample(const Args& args, int cloud) {
    for (int step = args.picks(cloud); step < args.samples; ++step) args.store(cloud, step, -1);
    length_ = args.length(cloud);
    if (length_ == 0) return;
    for (int i = 0; i < length_; ++i) entries_[i] = {args.cloud(cloud)[i], i};
    const int leafCount = divideUp(length_, kLeafPoints);
    build(0, 0, leafCount);

    const auto* start = std::ranges::find(entries_, entries_ + length_, args.first(cloud), &Entry::index);
    Farthest next{kInfinity, start->index, static_cast<int>(start - entries_)};
    for (int step = 0; step < args.picks(cloud); ++step) {
      args.store(cloud, step, next.index);
      pick_ = entries_[next.slot].point;
      pickLeaf_ = next.slot / kLeafPoints;
      leaves_[pickLeaf_].distance[next.slot % kLeafPoints] = kPicked;
      lower(0, 0, leafCount);
      next = nodes_[0].farthest;
    }
  }

 private:
  static int rightChild(int node, int begin, int middle) { return node + 2 * (middle - begin); }

  static Farthest farther(const Farthest& a, const Farthest& b) {
    return b.distance > a.distance || (b.distance == a.distance && b.index < a.index) ? b : a;
  }

  // An order that holds for NaN too; std::nth_element may leave its range without one.
  static int rank(float value) {
    const int bits = std::bit_cast<int>(value);
    return bits < 0 ? bits ^ std::numeric_limits<int>::max() : bits;
  }

  template <float Point::* Axis>
  static void split(Entry* first, Entry* middle, Entry* last) {
    std::nth_element(first, middle, last, [](const Entry& a, const Entry& b) {
      return rank(a.point.*Axis) < rank(b.point.*Axis);
    });
  }

  void build(int node, int begin, int end) {
    Entry* first = entries_ + static_cast<std::ptrdiff_t>(begin) * kLeafPoints;
    Entry* last = entries_ + std::min(end * kLeafPoints, length_);
    Box box{{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};
    for (const Entry* entry = first; entry != last; ++entry) {
      const Point p = entry->point;
      box.low = {std::min(box.low.x, p.x), std::min(box.low.y, p.y), std::min(box.low.z, p.z)};
      box.high = {std::max(box.high.x, p.x), std::max(box.high.y, p.y), std::max(box.high.z, p.z)};
    }
    if (end - begin == 1) {
      fillLeaf(leaves_[begin], first, last);
      nodes_[node] = {box, {kInfinity, first->index, begin * kLeafPoints}};
      return;
    }

    const int middle = (begin + end) / 2;
    Entry* median = entries_ + static_cast<std::ptrdiff_t>(middle) * kLeafPoints;
    const Point side{box.high.x - box.low.x, box.high.y - box.low.y, box.high.z - box.low.z};
    if (side.x >= side.y && side.x >= side.z) {
      split<&Point::x>(first, median, last);
    } else if (side.y >= side.z) {
      split<&Point::y>(first, median, last);
    } else {
      split<&Point::z>(first, median, last);
    }
    const int right = rightChild(node, begin, middle);
    build(node + 1, begin, middle);
    build(right, middle, end);
    nodes_[node] = {box, farther(nodes_[node + 1].farthest, nodes_[right].farthest)};
  }

  static void fillLeaf(Leaf& leaf, Entry* first, Entry* last) {
    std::sort(first, last, [](const Entry& a, const Entry& b) { return a.index < b.index; });
    for (int i = 0; i < kLeafPoints; ++i) {
      const bool padding = i >= last - first;
      const Entry& entry = padding ? *first : first[i];
      leaf.x[i] = entry.point.x;
      leaf.y[i] = entry.point.y;
      leaf.z[i] = entry.point.z;
      leaf.index[i] = entry.index;
      leaf.distance[i] = padding ? kPicked : kInfinity;
    }
  }

  void lower(int node, int begin, int end) {
    Node& here = nodes_[node];
    const bool holdsPick = begin <= pickLeaf_ && pickLeaf_ < end;
    if (!holdsPick && !(squaredDistance(here.box, pick_) < here.farthest.distance)) return;
    if (end - begin == 1) {
      Leaf& leaf = leaves_[begin];
      const int place = lowerLeaf(leaf, pick_);
      here.farthest = {leaf.distance[place], leaf.index[place], begin * kLeafPoints + place};
      return;
    }
    const int middle = (begin + end) / 2;
    const int right = rightChild(node, begin, middle);
    lower(node + 1, begin, middle);
    lower(right, middle, end);
    here.farthest = farther(nodes_[node + 1].farthest, nodes_[right].farthest);
  }

  Entry* entries_;
  Leaf* leaves_;
  Node* nodes_;
  int length_ = 0;
  Point pick_{};
  int pickLeaf_ = 0;
};

struct Workspace {
  std::size_t count;
  std::size_t leavesPerCloud;
  Entry* entries;
  Leaf* leaves;
  Node* nodes;

  Workspace(Carver& carver, const Args& args)
      : count(args.count),
        leavesPerCloud(divideUp(args.count, kLeafPoints)),
        entries(carver.take<Entry>(args.batch * count)),
        leaves(carver.take<Leaf>(args.batch * leavesPerCloud)),
        nodes(carver.take<Node>(args.batch * leavesPerCloud * 2)) {}

  Tree tree(int cloud) const {
    return {entries + cloud * count, leaves + cloud * leavesPerCloud, nodes + cloud * leavesPerCloud * 2};
  }
};

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  Carver carver(nullptr);
  const Workspace counted(carver, args);
  *bytes = carver.used();
  return kOk;
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  Carver carver(call->workspace);
  const Workspace work(carver, args);
  KS_TRY(carver.fits(*call));
#pragma omp parallel for schedule(dynamic) if (args.batch > 1)
  for (int cloud = 0; cloud < args.batch; ++cloud) work.tree(cloud).sample(args, cloud);
  return kOk;
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, workspaceSize, launch};

}  // namespace ks::fps
