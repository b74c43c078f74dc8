#include "profiling/io/clouds/side_files.h"

#include <algorithm>

#include "profiling/base/text.h"
#include "profiling/io/clouds/readers.h"
#include "profiling/io/names.h"
#include "profiling/io/tensors/tensor_file.h"

namespace ks {
namespace {

bool isMatrixSide(std::int64_t length) { return length == 3 || length == 4; }

bool arraysAreMatrices(const TensorFile& file) {
  const auto isMatrix = [](const TensorFile::Entry& entry) {
    const Shape& shape = entry.tensor.shape;
    return !entry.tensor.structured && !isPositionName(entry.name) && shape.size() >= 2 &&
           isMatrixSide(shape.back()) && isMatrixSide(shape.end()[-2]);
  };
  // An image's size or a lens's distortion may go with them.
  const auto isMatrixOrSmall = [&](const TensorFile::Entry& entry) {
    constexpr std::size_t kMaxValues = 16;
    return isMatrix(entry) || (!entry.tensor.structured && !isPositionName(entry.name) &&
                               byteCount(DType::UInt8, entry.tensor.shape) <= kMaxValues);
  };
  return std::ranges::any_of(file.entries(), isMatrix) &&
         std::ranges::all_of(file.entries(), isMatrixOrSmall);
}

bool textHoldsNoPoints(std::string_view text) {
  constexpr std::size_t kBytesToCheck = 1 << 16;
  constexpr std::size_t kMaxMatrixRows = 4;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return false;  // UTF-16
  std::vector<std::int64_t> widths;  // of the rows that have three numbers or more
  Lines lines(withoutMark(text).substr(0, kBytesToCheck));
  while (const auto line = nextContent(lines)) {
    std::string spaced(*line);
    std::ranges::replace_if(
        spaced, [](char c) { return std::string_view(",;|\"[]").find(c) != std::string_view::npos; }, ' ');
    const auto numbers = std::ranges::count_if(
        splitWords(spaced), [](std::string_view word) { return toNumber(word).has_value(); });
    if (numbers >= 3) widths.push_back(numbers);
    if (widths.size() > kMaxMatrixRows) return false;
  }
  if (widths.size() == 1) return widths[0] == 9 || widths[0] == 12 || widths[0] == 16;
  return widths.empty() || (isMatrixSide(std::ssize(widths)) && std::ranges::all_of(widths, isMatrixSide));
}

}  // namespace

bool holdsNoPoints(const std::filesystem::path& path) {
  const std::string ending = lowerCase(path.extension().string());
  const bool isText = isTextEnding(ending);
  const bool isArrays = std::ranges::count(splitWords(".npy .npz .pt .pth"), ending) > 0;
  if ((!isText && !isArrays) || isPositionName(path.stem().string())) return false;
  try {
    const File file(path);
    if (isText) return textHoldsNoPoints(file.bytes());
    Source source(file.bytes());
    return arraysAreMatrices(TensorFile(source));
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace ks
