#include "profiling/io/clouds/tensor_cloud.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "profiling/base/text.h"
#include "profiling/io/clouds/column_names.h"
#include "profiling/io/clouds/columns.h"
#include "profiling/io/clouds/packed.h"
#include "profiling/io/names.h"

namespace ks {
namespace {

using Entry = TensorFile::Entry;

// Rows longer than this are taken for features, or an image, and not for points.
constexpr std::int64_t kMaxWidth = 64;

struct MemberColumn {
  std::string name;
  Scalar type;
  std::size_t offset;
};

// A member that is an array, such as "position" or "rgb", has a column for each of its values.
std::vector<MemberColumn> columnsOfMembers(const Tensor& tensor) {
  std::vector<MemberColumn> columns;
  for (const auto& [name, type, offset, count] : tensor.members) {
    for (std::size_t i = 0; i < std::min<std::size_t>(count, kMaxWidth); ++i) {
      std::string column = count == 1 ? name : fmt::format("{}[{}]", name, i);
      if (count >= 3 && i < 3 && isPositionName(name)) column = std::string_view("xyz").substr(i, 1);
      if (count >= 3 && i < 3 && isColourName(name)) column = std::string_view("rgb").substr(i, 1);
      columns.push_back({column, type, offset + (i * type.size)});
    }
  }
  return columns;
}

bool holdsCloud(const Entry& entry) {
  const Shape& shape = entry.tensor.shape;
  if (entry.tensor.structured) return columnsOfMembers(entry.tensor).size() >= 3;
  if (shape.size() < 2 || shape.size() > 3) return false;
  const auto rows = shape.end()[-2];
  return (shape.back() >= 3 && shape.back() <= kMaxWidth) ||
         (rows >= 3 && rows <= kMaxChannels && (rows == 3 || shape.back() > kMaxWidth));
}

bool hasOnlyCoordinates(const Entry* entry) {
  const Shape& shape = entry->tensor.shape;
  return !entry->tensor.structured && (shape.back() == 3 || shape.end()[-2] == 3);
}

template <class Test>
CloudArrays arraysWhere(const TensorFile& file, Test test) {
  CloudArrays arrays;
  for (const Entry& entry : file.entries()) {
    if (test(entry)) arrays.push_back(&entry);
  }
  return arrays;
}

// The arrays x, y and z with all others of their shape, or a table's columns. Empty if it has neither.
CloudArrays findColumns(const TensorFile& file) {
  const Entry* x = file.find("x");
  if (file.listing().isTable) {
    const auto columns = arraysWhere(file, [](const Entry& entry) { return entry.tensor.shape.size() == 1; });
    const auto isCloud = [](const Entry& entry) { return holdsCloud(entry) && isPositionName(entry.name); };
    return columns.size() >= 3 && std::ranges::none_of(file.entries(), isCloud) ? columns : CloudArrays();
  }
  if (x == nullptr || file.find("y") == nullptr || file.find("z") == nullptr) return {};
  const auto columns = arraysWhere(file, [&](const Entry& entry) {
    return !entry.tensor.structured && entry.tensor.shape == x->tensor.shape &&
           entry.tensor.columnMajor == x->tensor.columnMajor;
  });
  if (std::ranges::count(columns, file.find("y")) + std::ranges::count(columns, file.find("z")) < 2)
    throw InputError("its arrays x, y and z differ in shape");
  return columns;
}

// By name, or else the arrays of floats that are not named as something else.
CloudArrays findCandidates(const TensorFile& file) {
  // Beside a cost volume or the gradient of its samples, "coordinates" are disparities.
  for (const Entry* volume : {file.find("volume"), file.find("gradient")}) {
    if (volume != nullptr && volume->tensor.shape.size() >= 5 && file.find("coordinates") != nullptr)
      return {};
  }
  auto named = arraysWhere(file, [&](const Entry& entry) {
    return holdsCloud(entry) && (isPositionName(entry.name) || file.entries().size() == 1);
  });
  // PointNet++ code calls the coordinates "xyz", and their features "points".
  if (std::ranges::any_of(named, hasOnlyCoordinates)) std::erase_if(named, std::not_fn(hasOnlyCoordinates));
  if (const auto port = std::ranges::find(named, "points", &Entry::name); port != named.end()) return {*port};
  if (!named.empty() || file.find("bias") != nullptr) return named;
  return arraysWhere(file, [](const Entry& entry) {
    const Shape& shape = entry.tensor.shape;
    const bool isTransform = shape.size() == 2 && shape[0] <= 4 && shape[1] <= 4;
    return holdsCloud(entry) && (entry.tensor.structured || entry.tensor.type.isFloat()) &&
           !isAttributeName(entry.name) && !isTransform;
  });
}

class Adder {
 public:
  Adder(TensorFile& file, Source& source, InputOptions options, Cloud& cloud)
      : file_(file), source_(source), options_(std::move(options)), cloud_(cloud) {
    if (options_.layout.empty()) options_.layout = file.listing().layout;
  }

  void add(const CloudArrays& arrays) {
    used_.insert(arrays.begin(), arrays.end());
    const Tensor& first = arrays[0]->tensor;
    const std::size_t count = byteCount(DType::UInt8, first.shape);
    if (count > 0 && arrays.size() > 1) {
      ColumnTable table{count, arrays.size(), [&](std::size_t column) { return fieldOf(*arrays[column]); }};
      for (const Entry* array : arrays)
        table.names.push_back(array->name.substr(file_.listing().isTable ? 0 : array->name.rfind('/') + 1));
      addPackedTable(table);
    } else if (count > 0 && first.structured) {
      addMembers(file_.load(*arrays[0]), count);
    } else if (count > 0) {
      addMatrices(*arrays[0]);
    }
    for (const Entry& entry : file_.entries()) {
      if (!used_.contains(&entry)) cloud_.unused.array(entry.name);
    }
  }

 private:
  Field fieldOf(const Entry& entry) {
    const Tensor& tensor = file_.load(entry);
    return {tensor.type, std::to_address(tensor.data.begin()), tensor.itemBytes};
  }

  void addMembers(const Tensor& tensor, std::size_t count) {
    const auto members = columnsOfMembers(tensor);
    ColumnTable table{count, members.size(), [&](std::size_t column) {
                        return Field{members[column].type, &tensor.data[members[column].offset],
                                     tensor.itemBytes};
                      }};
    for (const auto& member : members) table.names.push_back(member.name);
    addPackedTable(table);
  }

  void addMatrices(const Entry& entry) {
    const Shape shape = entry.tensor.shape;
    const bool transposed = isChannelsFirst(shape.end()[-2], shape.back(), options_);
    const std::size_t ofPoints = shape.size() - (transposed ? 1 : 2);
    const std::size_t ofValues = shape.size() - (transposed ? 2 : 1);
    const std::int64_t count = shape[ofPoints];
    const std::int64_t batch = shape.size() == 3 ? shape[0] : 1;
    if (transposed || count == 3 || batch > 1) {
      cloud_.note(fmt::format("the shape {} is taken for {}{} points, with x, y and z along axis {}",
                              toString(shape), batch > 1 ? fmt::format("{} clouds of ", batch) : "", count,
                              ofValues));
    }
    const Tensor& tensor = file_.load(entry);
    const auto tableOf = [&](std::int64_t item) {
      return ColumnTable::of(tensor.type, &tensor.data[item * tensor.stride(0)], count, shape[ofValues],
                             tensor.stride(ofPoints), tensor.stride(ofValues));
    };
    const Entry* lengths = file_.find("lengths");
    if (lengths != nullptr && (lengths->tensor.shape != Shape{batch} || lengths->tensor.structured))
      lengths = nullptr;
    if (shape.size() == 2 && lengths == nullptr) return addPackedTable(tableOf(0));
    const Places places = chooseColumns(tableOf(0), options_, cloud_).places;
    for (std::int64_t item = 0; item < batch; ++item) {
      Fields fields = fieldsOf(tableOf(item), places);
      addAttributes(fields, shape.size() == 3 ? Shape{batch, count} : Shape{count}, item);
      addPacked(source_, fields, {lengths != nullptr ? lengthOf(*lengths, item, count) : count}, cloud_);
    }
  }

  std::int64_t lengthOf(const Entry& lengths, std::int64_t item, std::int64_t count) {
    used_.insert(&lengths);
    const Field field = fieldOf(lengths);
    const double length = field.type.read(field.first + (item * field.step));
    if (length >= 0 && length <= static_cast<double>(count)) return static_cast<std::int64_t>(length);
    throw InputError(fmt::format("'lengths' gives cloud {} {} points, of {}", item, length, count));
  }

  void addPackedTable(const ColumnTable& table) {
    // `--batch-index` may name an array beside the table.
    const Entry* divider = options_.batchIndex.empty() ? nullptr : file_.find(options_.batchIndex);
    InputOptions options = options_;
    if (divider != nullptr && !used_.contains(divider)) options.batchIndex = kNone;
    const auto [places, batchIndex] = chooseColumns(table, options, cloud_);
    Fields fields = fieldsOf(table, places);
    const auto rows = static_cast<std::int64_t>(table.rows);
    addAttributes(fields, {rows}, 0);
    addPacked(
        source_, fields,
        batchIndex >= 0 ? lengthsOfRuns(table.column(batchIndex), table.rows) : lengthsBeside(divider, rows),
        cloud_);
  }

  Lengths lengthsBeside(const Entry* given, std::int64_t rows) {
    if (options_.batchIndex == kNone) return {rows};
    CloudArrays dividers = arraysWhere(file_, [&](const Entry& entry) {
      const Shape& shape = entry.tensor.shape;
      if (entry.tensor.structured || shape.empty() ||
          std::cmp_not_equal(byteCount(DType::UInt8, shape), shape[0]))
        return false;
      // A "time_offset" has a value for each point, as only a batch index may.
      const bool isPerPoint = shape[0] == rows && baseName(entry.name).find("batch") == std::string::npos &&
                              !isBatchIndexName(entry.name);
      return given != nullptr ? &entry == given : dividesBatch(entry.name) && !isPerPoint;
    });
    std::ranges::stable_sort(dividers, {},
                             [](const Entry* entry) { return wordsOfName(entry->name).size(); });
    const Entry* misfit = nullptr;
    for (const Entry* divider : dividers) {
      const Entry& entry = *divider;
      const Tensor& tensor = entry.tensor;
      const std::size_t count = tensor.shape[0];
      if (Lengths lengths = packedLengths(entry.name, fieldOf(entry), count, rows); !lengths.empty()) {
        used_.insert(&entry);
        if (lengths.size() > 1)
          cloud_.note(fmt::format("{} divides it into {} clouds", excerpt(entry.name), lengths.size()));
        return lengths;
      }
      // An "offset" of floats is a translation, and a "new_offset" is another array's.
      if (given != nullptr || (!tensor.type.isFloat() && count > 1 && wordsOfName(entry.name).size() == 1))
        misfit = &entry;
    }
    if (misfit == nullptr) return {rows};
    throw AmbiguousInput(
        fmt::format("{} does not divide its {} rows into clouds", excerpt(misfit->name), rows),
        {{"all of it as one cloud", {"--batch-index=none"}}});
  }

  // Colours and intensities may be arrays of their own, whose first axes are `leading`.
  void addAttributes(Fields& fields, const Shape& leading, std::int64_t item) {
    const std::size_t rank = leading.size();
    for (const Entry& entry : file_.entries()) {
      const Shape& shape = entry.tensor.shape;
      if (entry.tensor.structured || shape.size() < rank || shape.size() > rank + 1 ||
          !std::equal(leading.begin(), leading.end(), shape.begin()))
        continue;
      const std::int64_t width = shape.size() > rank ? shape.back() : 1;
      const bool isColour = isColourName(entry.name) && (width == 3 || width == 4);
      if (!isColour && (columnNamed(baseName(entry.name)) != kIntensity || width != 1)) continue;
      used_.insert(&entry);
      const Tensor& tensor = file_.load(entry);
      for (std::size_t i = 0; i < (isColour ? 3U : 1U); ++i) {
        fields.at(isColour ? kRed + i : std::size_t{kIntensity}) = {
            tensor.type, &tensor.data[(item * tensor.stride(0)) + (i * tensor.stride(shape.size() - 1))],
            tensor.stride(rank - 1)};
      }
    }
  }

  TensorFile& file_;
  Source& source_;
  InputOptions options_;
  Cloud& cloud_;
  std::set<const Entry*> used_;
};

}  // namespace

CloudArrays findTensorCloud(const TensorFile& file, const InputOptions& options) {
  const auto given = options.arrayFor("points");
  if (given && file.find(*given) == nullptr)
    throw InputError(fmt::format("it has no array {}. It has {}", excerpt(*given), file.contents()));
  if (auto columns = given ? CloudArrays() : findColumns(file); !columns.empty()) return columns;
  CloudArrays candidates = given ? CloudArrays{file.find(*given)} : findCandidates(file);
  if (candidates.size() == 1 && holdsCloud(*candidates[0])) return candidates;
  if (candidates.size() > 1) {
    std::vector<AmbiguousInput::Choice> choices;
    for (const Entry* entry : candidates)
      choices.push_back({fmt::format("the array {} {}", excerpt(entry->name), toString(entry->tensor.shape)),
                         {"--port=points=" + entry->name}});
    throw AmbiguousInput("it is not clear which of its arrays is the cloud", choices);
  }
  if (!given && file.entries().size() > 1)
    throw InputError(
        "none of its arrays looks like a cloud; name that one with --port points=ARRAY. It has " +
        file.contents());
  throw InputError(
      fmt::format("an array of the shape {} is not a cloud. A cloud is N × 3 or more, 3 × N, a batch of "
                  "those, or has the "
                  "fields x, y and z",
                  toString((given ? *candidates[0] : file.entries()[0]).tensor.shape)));
}

double tensorCloudBytes(const TensorFile& file, const CloudArrays& arrays) {
  const Tensor& tensor = arrays[0]->tensor;
  std::size_t rows = byteCount(DType::UInt8, tensor.shape);
  const auto members = columnsOfMembers(tensor);
  Cloud::Contents contents{.wide = isWide(members.empty() ? tensor.type : members[0].type)};
  if (!tensor.structured && arrays.size() == 1) {
    const auto width = std::max<std::int64_t>(std::min(tensor.shape.back(), tensor.shape.end()[-2]), 3);
    rows /= width;
    contents.colour = usualColumns(width)[kRed] >= 0;
    contents.intensity = usualColumns(width)[kIntensity] >= 0;
  }
  const auto count = [&](const std::string& name) {
    contents.colour = contents.colour || isColourName(name) || columnNamed(name) == kRed;
    contents.intensity = contents.intensity || columnNamed(name) == kIntensity;
  };
  for (const Entry& entry : file.entries()) count(entry.name);
  for (const auto& member : members) count(member.name);
  return Cloud::bytesFor(contents, rows);
}

void addTensorCloud(TensorFile& file, const CloudArrays& arrays, Source& source, const InputOptions& options,
                    Cloud& cloud) {
  file.requireMemoryToLoad({arrays.begin(), arrays.begin() + std::min<std::ptrdiff_t>(std::ssize(arrays), 3)},
                           tensorCloudBytes(file, arrays));
  const ArrayListing& listing = file.listing();
  cloud.format = listing.format;
  for (const auto& note : listing.notes) cloud.note(note);
  for (const auto& [name, reason] : listing.skipped)
    listing.isTable ? cloud.unused.column(name) : cloud.unused.array(name);
  if (arrays.size() == 1 && file.entries().size() > 1)
    cloud.note(fmt::format("the cloud is its array {}", excerpt(arrays[0]->name)));
  Adder(file, source, options, cloud).add(arrays);
}

}  // namespace ks
