#include "profiling/io/clouds/packed.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "profiling/io/names.h"

namespace ks {
namespace {

// "new_offset" does, and Argoverse's "offset_ns" does not.
bool endsInWord(std::string_view name, std::initializer_list<std::string_view> endings) {
  const auto words = wordsOfName(name);
  return !words.empty() && std::ranges::count(endings, words.back()) > 0;
}

bool namesLengths(std::string_view name) { return endsInWord(name, {"lengths", "lens", "cnt"}); }
bool namesOffsets(std::string_view name) {
  return endsInWord(name, {"offset", "offsets", "ptr", "splits", "seqlens"});
}

}  // namespace

bool BatchRuns::startsCloud(double index) {
  if (index == current_) return false;
  if (index != std::floor(index) || !seen_.insert(index).second) {
    throw AmbiguousInput(
        index == std::floor(index)
            ? fmt::format("the rows with the batch index {} are not together; sort it by that index", index)
            : fmt::format("its batch index is {}, which is not a whole number", index),
        {{"all of it as one cloud", {"--batch-index=none"}}});
  }
  current_ = index;
  return true;
}

Lengths lengthsOfRuns(const Field& batchIndex, std::size_t rows) {
  Lengths lengths;
  BatchRuns runs;
  for (std::size_t row = 0; row < rows; ++row) {
    if (runs.startsCloud(batchIndex.type.read(batchIndex.first + (row * batchIndex.step))))
      lengths.push_back(0);
    ++lengths.back();
  }
  return lengths;
}

bool dividesBatch(std::string_view name) {
  return namesLengths(name) || namesOffsets(name) || isBatchIndexName(name) || endsInWord(name, {"batch"}) ||
         baseName(name) == "batch_x" || baseName(name) == "batch_y";
}

Lengths packedLengths(std::string_view name, const Field& values, std::size_t count, std::int64_t rows) {
  if (!namesLengths(name) && !namesOffsets(name))
    return std::cmp_equal(count, rows) ? lengthsOfRuns(values, count) : Lengths();
  Lengths numbers;
  for (std::size_t i = 0; i < count; ++i) {
    const double number = values.type.read(values.first + (i * values.step));
    if (const bool inRange = number >= 0 && number <= static_cast<double>(rows); !inRange) return {};
    numbers.push_back(static_cast<std::int64_t>(number));
  }
  if (numbers.empty()) return {};
  if (namesLengths(name)) return std::reduce(numbers.begin(), numbers.end()) == rows ? numbers : Lengths();
  // Pointcept lists the ends, PyTorch Geometric a 0 and the ends, and others the starts.
  if (numbers[0] == 0) {
    numbers.erase(numbers.begin());
    if (numbers.empty() || numbers.back() != rows) numbers.push_back(rows);
  }
  if (numbers.back() != rows || !std::ranges::is_sorted(numbers)) return {};
  std::adjacent_difference(numbers.begin(), numbers.end(), numbers.begin());
  return numbers;
}

Lengths packedLengths(std::string_view name, const Lengths& values, std::int64_t rows) {
  return packedLengths(name, {{'I', 8}, reinterpret_cast<const char*>(values.data()), sizeof(std::int64_t)},
                       values.size(), rows);
}

Lengths packedLengths(std::string_view name, const Lengths& values) {
  if (values.empty() || std::ranges::min(values) < 0 || std::ranges::max(values) > kMaxPoints) return {};
  if (namesLengths(name)) return values;
  return packedLengths(name, values, namesOffsets(name) ? values.back() : std::ssize(values));
}

void addPacked(Source& source, Fields fields, const Lengths& lengths, Cloud& cloud) {
  const auto rows = static_cast<std::size_t>(std::reduce(lengths.begin(), lengths.end()));
  if (rows == 0) return;
  if (lengths.size() > 1) cloud.begin(contentsOf(fields), rows);
  Source elements = source.derived({fields[kX].first, ((rows - 1) * fields[kX].step) + fields[kX].type.size});
  for (const std::int64_t length : lengths) {
    addRows(elements, fields, length, cloud);
    for (Field& field : fields) {
      if (field.first != nullptr) field.first += length * field.step;
    }
  }
}

}  // namespace ks
