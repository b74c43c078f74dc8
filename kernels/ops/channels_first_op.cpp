#include "kernels/ops/channels_first_op.h"

#include <algorithm>

namespace ks {
namespace {

Shape moved(Shape shape, ChannelsTo where) {
  std::rotate(shape.begin() + 1, where == ChannelsTo::First ? shape.end() - 1 : shape.begin() + 2,
              shape.end());
  return shape;
}

// Transposes each of a batch's matrices, in bands of rows so that the writes fill whole cache lines.
template <class Bits>
void transposeEach(const Array& array, std::int64_t rows, std::int64_t columns, Array& result) {
  constexpr std::int64_t kBand = 32;
  const auto* from = reinterpret_cast<const Bits*>(array.bytes().data());
  auto* to = reinterpret_cast<Bits*>(result.bytes().data());
  for (std::int64_t item = 0; item < array.dim(0); ++item, from += rows * columns, to += rows * columns) {
    for (std::int64_t first = 0; first < rows; first += kBand) {
      for (std::int64_t column = 0; column < columns; ++column) {
        for (std::int64_t row = first; row < std::min(first + kBand, rows); ++row)
          to[(column * rows) + row] = from[(row * columns) + column];
      }
    }
  }
}

}  // namespace

Array moved(const Array& array, ChannelsTo where) {
  Array result(array.dtype(), moved(array.shape(), where));
  const std::int64_t each = array.size() / array.dim(0);
  const std::int64_t rows = where == ChannelsTo::Last ? array.dim(1) : each / array.shape().back();
  const auto transpose =
      info(array.dtype()).size == 2 ? transposeEach<std::uint16_t> : transposeEach<std::uint32_t>;
  transpose(array, rows, each / rows, result);
  return result;
}

Problem moved(Problem problem, ChannelsTo where) {
  problem.inputs[0] = moved(problem.inputs[0], where);
  problem.outputs[0].shape = moved(problem.outputs[0].shape, where);
  return problem;
}

Outputs moved(Outputs outputs, ChannelsTo where) {
  if (!outputs.empty()) outputs[0] = moved(outputs[0], where);
  return outputs;
}

std::vector<TestCase> withChannelsFirst(std::vector<TestCase> cases) {
  for (auto& [name, problem, known] : cases) {
    problem = moved(problem, ChannelsTo::First);
    known = moved(known, ChannelsTo::First);
  }
  return cases;
}

std::vector<LargeCase> withChannelsFirst(std::vector<LargeCase> cases) {
  for (LargeCase& large : cases)
    large.make = [make = large.make] { return moved(make(), ChannelsTo::First); };
  return cases;
}

Judgement withChannelsFirst(Judgement judgement, const Shape& shape) {
  const std::int64_t channels = shape[1];
  const auto places = static_cast<std::int64_t>(byteCount(DType::UInt8, {shape.begin() + 2, shape.end()}));
  for (auto& mismatch : judgement.worst) {
    const std::int64_t row = mismatch.index / channels;
    mismatch.index = ((((row / places) * channels) + (mismatch.index % channels)) * places) + (row % places);
  }
  return judgement;
}

}  // namespace ks
