#include "tests/ops/packed_cases.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/harness/points/scenes.h"
#include "kernels/ops/ball_query/op.h"
#include "kernels/ops/fps/op.h"
#include "kernels/ops/knn/op.h"
#include "kernels/ops/packed/tables.h"

namespace ks::test {
namespace {

using Integers = std::vector<std::int64_t>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

KsParam integer(std::int64_t value) { return {value, 0}; }
KsParam real(double value) { return {0, value}; }

struct Packed {
  std::vector<Point> points;
  Integers offsets{0};
  Integers batch;

  Packed(const Integers& lengths, Random& random) {
    for (const std::int64_t length : lengths) {
      batch.insert(batch.end(), length, clouds());
      offsets.push_back(offsets.back() + length);
      if (length == 0) continue;
      const Array cloud = clouds() % 3 == 1 ? makeScene(Scene::HeavyTail, 1, length, random)
                                            : makeClouds(anyLayout(random), 1, length, random);
      std::ranges::copy(asPoints(cloud), std::back_inserter(points));
    }
  }

  std::int64_t clouds() const { return std::ssize(offsets) - 1; }
  std::int64_t rows() const { return std::ssize(points); }
  std::int64_t length(std::int64_t b) const { return offsets[b + 1] - offsets[b]; }
  Array cloud(std::int64_t b) const { return asClouds(std::span(points).subspan(offsets[b], length(b)), 1); }
  Array tensor() const { return asClouds(points, 1).reshaped({rows(), 3}); }
  std::int64_t longest() const {
    std::int64_t most = 0;
    for (std::int64_t b = 0; b < clouds(); ++b) most = std::max(most, length(b));
    return most;
  }
};

// A padded op's indices of one cloud, as rows of the batch, in rows of `width`.
void appendRows(Integers& all, const Integers& found, std::int64_t rows, std::int64_t width,
                std::int64_t base) {
  const std::int64_t foundWidth = std::ssize(found) / rows;
  for (std::int64_t i = 0; i < rows * width; ++i) {
    const std::int64_t index = i % width < foundWidth ? found[(i / width * foundWidth) + (i % width)] : -1;
    all.push_back(index < 0 ? -1 : base + index);
  }
}

struct Neighbours {
  Integers indices;
  Integers counts;
  std::vector<float> distances;
};

class Maker {
 public:
  explicit Maker(const PaddedAnswer& answer) : answer_(answer) {}

  // The calls of one batch divide it by offsets and by batch vectors in turn.
  void addBatch(const std::string& name, const Integers& lengths, const Integers& queryLengths,
                std::int64_t width) {
    name_ = name;
    const Packed points(lengths, random_);
    const Packed queries(queryLengths, random_);
    addSampling(points, {.ratio = 0.1F});
    addSampling(points, {.ratio = 0.1F, .maxLength = points.longest()});
    addSampling(points, {.count = 9});
    addSampling(points, {.counts = queryLengths, .maxLength = points.longest() + 1});
    addSearches(points, queries, width);
    byOffsets_ = !byOffsets_;
  }

  // Offsets or a batch vector that do not describe the 3000 points in three clouds.
  void addInvalid(const std::string& name, const Integers& values, std::int64_t fault) {
    name_ = name;
    const Packed points({1000, 1, 1999}, random_);
    const bool areOffsets = values.size() == 4;
    const Array tensor = points.tensor();
    const Array offsets = areOffsets ? lengthsOf(values) : Array();
    const Array batch = areOffsets ? Array() : lengthsOf(values);
    const std::int64_t clouds = areOffsets ? 3 : std::clamp<std::int64_t>(values.back(), 0, kMaxRows - 1) + 1;
    const auto missing = [](const Shape& shape) {
      return Array::of(shape, Integers(byteCount(DType::UInt8, shape), -1));
    };
    add("packed_fps", {tensor, offsets, batch, {}}, {integer(3), real(0.5), integer(1501), {}, {}, {}},
        {missing({1501}), lengthsOf({0, fault, clouds, 0, 0})});
    add("packed_knn", {tensor, tensor, offsets, batch, lengthsOf(points.offsets), {}}, {integer(3)},
        {Array::of({3000, 2}, std::vector(6000, kInfinity)), missing({3000, 2}),
         lengthsOf({0, fault, std::max<std::int64_t>(clouds, 3), 0, 0})});
    add("packed_ball_query", {tensor, tensor, lengthsOf(points.offsets), {}, offsets, batch},
        {real(1), {}, integer(3)},
        {missing({3000, 2}), lengthsOf(Integers(3000, 0)),
         lengthsOf({0, fault << packed::kQueryFaultShift, std::max<std::int64_t>(clouds, 3), 0, 0})});
  }

  void addWrongSizes() {
    name_ = "wrong_sizes";
    const Packed points({20000, 10}, random_);
    for (const auto& [samples, maxLength] : {std::pair(10005, 100), {40, 0}}) {
      add("packed_fps", {points.tensor(), lengthsOf(points.offsets), {}, {}},
          {integer(2), real(0.5), integer(samples), integer(maxLength), {}, {}},
          {lengthsOf(Integers(samples, -1)), lengthsOf({0, packed::kWrongSizes, 2, 20000, 10005})});
    }
  }

  std::vector<PackedCase> cases;

 private:
  struct Amount {
    float ratio = 0;
    std::int64_t count = 0;
    Integers counts{};
    std::int64_t maxLength = 0;
  };

  void add(const std::string& launcher, std::vector<Array> inputs, std::vector<KsParam> params,
           Outputs expected) {
    Problem problem{{}, std::move(inputs), {}, {}};
    for (const Array& output : expected) problem.outputs.push_back({output.dtype(), output.shape()});
    cases.push_back({name_ + " " + launcher + " " + std::to_string(cases.size()), launcher,
                     std::move(problem), std::move(params), std::move(expected)});
  }

  // Adds a tensor's two ports, and returns the number of clouds that they show.
  std::int64_t divide(const Packed& rows, std::vector<Array>& inputs) const {
    inputs.push_back(byOffsets_ ? lengthsOf(rows.offsets) : Array());
    inputs.push_back(byOffsets_ ? Array() : lengthsOf(rows.batch));
    if (byOffsets_) return rows.clouds();
    return rows.batch.empty() ? 1 : rows.batch.back() + 1;
  }

  void addSampling(const Packed& points, const Amount& amount) {
    constexpr std::int64_t kStart = 5;
    Integers rows;
    for (std::int64_t b = 0; b < points.clouds(); ++b) {
      const std::int64_t length = points.length(b);
      const auto byRatio = static_cast<std::int64_t>(std::ceil(static_cast<float>(length) * amount.ratio));
      const auto slots = amount.counts.empty() ? amount.count + byRatio : std::min(amount.counts[b], length);
      Integers picks;
      if (std::min(slots, length) > 0) {
        picks = asIndices(answer_("fps", fps::makeProblem(points.cloud(b), std::min(slots, length),
                                                          std::min(kStart, length - 1)))[0]);
      }
      appendRows(rows, picks, 1, slots, points.offsets[b]);
    }
    byOffsets_ = !byOffsets_;
    std::vector inputs{points.tensor()};
    const Array summary = lengthsOf({1, 0, divide(points, inputs), points.longest(), std::ssize(rows)});
    inputs.push_back(amount.counts.empty() ? Array() : lengthsOf(amount.counts));
    const std::vector params{integer(points.clouds()),  real(amount.ratio), integer(std::ssize(rows)),
                             integer(amount.maxLength), integer(kStart),    integer(0)};
    add("packed_fps", inputs, params,
        {indexArray({std::ssize(rows)}, rows, byOffsets_ ? DType::Int64 : DType::Int32), summary});
    if (amount.count == 0) add("packed_sizes", inputs, params, {summary});
  }

  // Without a radius, the nearest neighbours.
  Neighbours search(const Packed& points, const Packed& queries, std::int64_t width, double radius,
                    const std::string& padding = "minus_one") const {
    Neighbours all;
    for (std::int64_t b = 0; b < points.clouds(); ++b) {
      const std::int64_t rows = queries.length(b);
      if (rows == 0) continue;
      // A padded cloud with the length of the packed one, so that it may be empty or shorter than a row.
      std::vector<Point> cloud(std::max(points.length(b), width));
      std::copy_n(points.points.begin() + points.offsets[b], points.length(b), cloud.begin());
      const SearchCase one{
          "", {asClouds(cloud, 1), queries.cloud(b), lengthsOf({points.length(b)}), {}}, width, radius};
      const Outputs found = radius < 0 ? answer_("knn", knn::makeProblem(one))
                                       : answer_("ball_query", ball_query::makeProblem(one, padding));
      appendRows(all.indices, asIndices(found[0]), rows, width, points.offsets[b]);
      if (radius < 0) {
        std::ranges::copy(found[1].values<float>(), std::back_inserter(all.distances));
      } else {
        std::ranges::copy(asIndices(found[1]), std::back_inserter(all.counts));
      }
    }
    return all;
  }

  void addSearches(const Packed& points, const Packed& queries, std::int64_t width) {
    constexpr double kRadius = 0.3;
    const Shape shape{queries.rows(), width};
    const KsParam clouds = integer(points.clouds());
    std::vector inputs{points.tensor(), queries.tensor()};
    const std::int64_t shown = divide(points, inputs);
    const Integers summary{1, 0, std::max(shown, divide(queries, inputs)), 0, 0};

    const Neighbours nearest = search(points, queries, width, -1);
    add("packed_knn", inputs, {clouds},
        {Array::of(shape, nearest.distances), Array::of(shape, nearest.indices), lengthsOf(summary)});
    const Neighbours balls = search(points, queries, width, kRadius, "first");
    add("packed_ball_query", inputs, {real(kRadius), integer(0), clouds},
        {indexArray(shape, balls.indices, DType::Int32), indexArray({shape[0]}, balls.counts, DType::Int32),
         lengthsOf(summary)});
    addEdges(inputs, {clouds, integer(width - 1), real(-1), integer(1), integer(1)}, nearest.indices,
             summary);
    addEdges(inputs, {clouds, integer(width), real(kRadius), integer(0), integer(0)},
             search(points, queries, width, kRadius).indices, summary);
  }

  void addEdges(const std::vector<Array>& inputs, const std::vector<KsParam>& params, const Integers& table,
                Integers summary) {
    const std::int64_t kept = params[1].integer;
    const bool skipsSame = params[3].integer != 0;
    const std::int64_t width = kept + (skipsSame ? 1 : 0);
    Integers ofQueries;
    Integers ofPoints;
    for (std::int64_t row = 0; row * width < std::ssize(table); ++row) {
      Integers found(table.begin() + (row * width), table.begin() + ((row + 1) * width));
      std::erase_if(found, [&](std::int64_t index) { return index < 0 || (skipsSame && index == row); });
      found.resize(std::min(std::ssize(found), kept));
      ofQueries.insert(ofQueries.end(), found.size(), row);
      std::ranges::copy(found, std::back_inserter(ofPoints));
    }
    summary[packed::kTotal] = std::ssize(ofPoints);
    Integers pairs = params[4].integer != 0 ? ofPoints : ofQueries;
    std::ranges::copy(params[4].integer != 0 ? ofQueries : ofPoints, std::back_inserter(pairs));
    add("packed_edges", inputs, params, {lengthsOf(pairs), lengthsOf(summary)});
    cases.back().problem.outputs[0].shape = {2, inputs[1].dim(0) * kept};
  }

  const PaddedAnswer& answer_;
  Random random_{21};
  std::string name_;
  bool byOffsets_ = false;
};

Integers crowd(std::int64_t clouds, std::int64_t longest, const Integers& others) {
  Random random(longest);
  Integers lengths = asIndices(anyLengths(clouds, longest, random));
  lengths.insert(lengths.begin() + 7, others.begin(), others.end());
  return lengths;
}

}  // namespace

std::vector<PackedCase> packedCases(const PaddedAnswer& answer) {
  Maker maker(answer);
  maker.addBatch("one_point", {1}, {1}, 2);
  maker.addBatch("no_points", {0, 0}, {3, 1}, 2);
  maker.addBatch("no_queries", {5, 40}, {0, 0}, 2);
  maker.addBatch("empty_clouds", {0, 33, 0, 0, 1, 200, 2, 0}, {4, 0, 0, 9, 1, 70, 33, 0}, 7);
  maker.addBatch("round_the_scan", {2047, 2048, 2049, 1024, 1025}, {31, 32, 33, 1, 130}, 40);
  maker.addBatch("in_one_block", {3000, 0, 7000, 1, 900}, {300, 5, 700, 2, 90}, 16);
  maker.addBatch("very_unequal", {3, 40000, 0, 1, 13000, 700}, {50, 200, 2, 1, 0, 9}, 24);
  maker.addBatch("many_queries", {500, 2500, 0, 30}, {9000, 50000, 1100, 3}, 3);
  maker.addBatch("many_short_clouds", crowd(1100, 12, {}), crowd(1100, 5, {}), 3);
  maker.addBatch("short_and_long_clouds", crowd(150, 90, {5000, 1025}), crowd(150, 9, {400, 30}), 5);
  maker.addBatch("short_and_longer_clouds", crowd(150, 90, {14000, 1024, 3000}), crowd(150, 9, {9, 300, 1}),
                 5);

  constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();
  constexpr std::int64_t kBoth = packed::kUnsorted | packed::kOutOfRange;
  maker.addInvalid("overlapping_offsets", {0, 3000, 0, 3000}, packed::kUnsorted);
  maker.addInvalid("offsets_past_the_end", {0, 1, 2, 3001}, packed::kOutOfRange);
  maker.addInvalid("offsets_leave_rows_out", {1, 1, 2, 2999}, packed::kOutOfRange);
  maker.addInvalid("wild_offsets", {-kHuge, kHuge, -1, 1L << 32U}, kBoth);
  const auto batchWith = [](std::int64_t row, std::int64_t value) {
    Integers batch(3000, 1);
    batch[row] = value;
    return batch;
  };
  maker.addInvalid("unsorted_batch", batchWith(2048, 0), packed::kUnsorted);
  maker.addInvalid("negative_batch", batchWith(0, -1), packed::kOutOfRange);
  maker.addInvalid("batch_past_its_size", batchWith(2999, kHuge), packed::kOutOfRange);
  maker.addWrongSizes();
  return std::move(maker.cases);
}

}  // namespace ks::test
