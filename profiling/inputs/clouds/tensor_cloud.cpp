#include "profiling/inputs/clouds/tensor_cloud.h"

#include <fmt/format.h>

#include "profiling/inputs/clouds/fields.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

using Entry = TensorFile::Entry;

// Rows longer than this are taken for features, or an image, and not for points.
constexpr std::int64_t kWidestRow = 64;
constexpr std::int64_t kMostPlanes = 16;

bool isPositionName(const std::string& name) {
  constexpr std::array<std::string_view, 14> kNames{
      "points",    "xyz",   "vertices", "vertex",      "pts",        "pos", "position",
      "positions", "coord", "coords",   "point_cloud", "pointcloud", "pc",  "cloud"};
  return std::ranges::count(kNames, lowerCase(name)) > 0;
}

// Which axis counts the points, which their values, and which the clouds of a batch.
struct Axes {
  std::size_t points, values;
  std::optional<std::size_t> clouds;
};

std::optional<Axes> axesOf(const Shape& shape) {
  if (shape.size() < 2 || shape.size() > 3) return std::nullopt;
  const std::size_t first = shape.size() - 2;
  const auto batch = first == 1 ? std::optional<std::size_t>(0) : std::nullopt;
  const auto rows = shape[first];
  const auto columns = shape[first + 1];
  if (columns != 3 && rows >= 3 && rows <= kMostPlanes && (rows == 3 || columns > kWidestRow))
    return Axes{first + 1, first, batch};
  if (columns >= 3 && columns <= kWidestRow) return Axes{first, first + 1, batch};
  return std::nullopt;
}

Fields membersOf(const Tensor& tensor, const char* base) {
  Fields fields{};
  for (const auto& [name, type, offset, count] : tensor.members) {
    const auto place = [&](std::size_t column, std::size_t i) {
      fields.at(column) = {type, base + offset + i * type.size, tensor.itemBytes};
    };
    if (const auto column = columnNamed(name)) place(*column, 0);
    const bool isColour = lowerCase(name).starts_with("rgb") || lowerCase(name).starts_with("colo");
    for (std::size_t i = 0; i < 3 && count >= 3 && (isColour || isPositionName(name)); ++i)
      place((isColour ? kRed : kX) + i, i);
  }
  return fields;
}

bool holdsCloud(const Entry& entry) {
  if (!entry.tensor.structured) return axesOf(entry.tensor.shape).has_value();
  const std::string element(entry.tensor.itemBytes, '\0');
  const Fields fields = membersOf(entry.tensor, element.data());
  return fields[kX].first != nullptr && fields[kY].first != nullptr && fields[kZ].first != nullptr;
}

// By name, or else the only array of floats that could be one.
const Entry* findCloud(const TensorFile& file) {
  std::vector<const Entry*> fitting;
  for (const auto& entry : file.entries()) {
    if (!holdsCloud(entry)) continue;
    if (isPositionName(entry.name) || file.entries().size() == 1) return &entry;
    constexpr std::array kOthers{"feat", "grad", "colo", "norm", "disp", "depth", "value", "weight"};
    const bool isOther =
        std::ranges::any_of(kOthers, [&](const char* start) { return entry.name.starts_with(start); }) ||
        file.find("bias") != nullptr;
    if (entry.tensor.type.isFloat() && !isOther) fitting.push_back(&entry);
  }
  return fitting.size() == 1 ? fitting[0] : nullptr;
}

bool isColourName(const std::string& name) { return name == "rgb" || name.starts_with("colo"); }

// From the headers alone. `arrays` are the cloud's one, or its x, y and z.
double bytesOfCloud(const TensorFile& file, const std::vector<const Entry*>& arrays) {
  const Tensor& tensor = arrays[0]->tensor;
  for (const Entry* other : arrays) {
    if (arrays.size() > 1 && (other->tensor.shape != tensor.shape || other->tensor.structured ||
                              other->tensor.columnMajor != tensor.columnMajor))
      throw InputError("its arrays x, y and z differ in shape");
  }
  std::size_t rows = byteCount(DType::UInt8, tensor.shape);
  Cloud::Contents contents{.wide = isWide(tensor.type)};
  if (tensor.structured) {
    const std::string element(tensor.itemBytes, '\0');
    contents = contentsOf(membersOf(tensor, element.data()));
  } else if (arrays.size() == 1) {
    const auto width = tensor.shape[axesOf(tensor.shape).value_or(Axes{}).values];
    rows /= width;
    contents.colour = usualColumns(width)[kRed] >= 0;
    contents.intensity = usualColumns(width)[kIntensity] >= 0;
  }
  for (const Entry& entry : file.entries()) {
    contents.colour = contents.colour || isColourName(lowerCase(entry.name));
    contents.intensity = contents.intensity || columnNamed(entry.name) == kIntensity;
  }
  return Cloud::bytesFor(contents, rows);
}

// Empty if there is no cloud.
std::vector<const Entry*> arraysOfCloud(const TensorFile& file) {
  std::vector arrays{file.find("x"), file.find("y"), file.find("z")};
  if (std::ranges::count(arrays, nullptr) > 0) arrays = {findCloud(file)};
  std::erase(arrays, nullptr);
  return arrays;
}

class Adder {
 public:
  Adder(TensorFile& file, Source& source, Cloud& cloud) : file_(file), source_(source), cloud_(cloud) {}

  void addNamedAxes(const std::vector<const Entry*>& axes) {
    Fields fields{};
    const Shape shape = axes[0]->tensor.shape;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Tensor& tensor = file_.load(*axes.at(axis));
      fields.at(axis) = {tensor.type, std::to_address(tensor.data.begin()), tensor.itemBytes};
    }
    add(axes[0]->tensor, fields, static_cast<std::int64_t>(byteCount(DType::UInt8, shape)), true);
  }

  void addArray(const Entry& entry) {
    const Tensor& tensor = file_.load(entry);
    if (tensor.data.empty()) return;
    if (tensor.structured) {
      add(tensor, membersOf(tensor, &tensor.data.front()),
          static_cast<std::int64_t>(tensor.data.size() / tensor.itemBytes), true);
      return;
    }
    const Axes axes = axesOf(tensor.shape).value_or(Axes{});
    const auto count = tensor.shape[axes.points];
    const auto batch = axes.clouds ? tensor.shape[0] : 1;
    if (axes.values < axes.points || count == 3 || batch > 1) {
      cloud_.note(fmt::format("the shape {} is taken for {}{} points, with x, y and z along axis {}",
                              toString(tensor.shape), batch > 1 ? fmt::format("{} clouds of ", batch) : "",
                              count, axes.values));
    }
    const auto places = usualColumns(tensor.shape[axes.values]);
    const Entry* lengths = file_.find("lengths");
    const bool hasLengths =
        lengths != nullptr && lengths->tensor.shape == Shape{batch} && !lengths->tensor.structured;
    for (std::int64_t b = 0; b < batch; ++b) {
      Fields fields{};
      for (std::size_t column = 0; column < kColumns; ++column) {
        if (places.at(column) < 0) continue;
        fields.at(column) = {
            tensor.type, &tensor.data[b * tensor.stride(0) + places.at(column) * tensor.stride(axes.values)],
            tensor.stride(axes.points)};
      }
      add(tensor, fields, hasLengths ? lengthOf(file_.load(*lengths), b, count) : count,
          batch == 1 && !hasLengths);
    }
  }

 private:
  static std::int64_t lengthOf(const Tensor& lengths, std::int64_t cloud, std::int64_t count) {
    const double length = lengths.type.read(&lengths.data[cloud * lengths.itemBytes]);
    if (length >= 0 && length <= static_cast<double>(count)) return static_cast<std::int64_t>(length);
    throw InputError(fmt::format("'lengths' gives cloud {} {} points, of {}", cloud, length, count));
  }

  // Colours and intensities may be arrays of their own.
  void add(const Tensor& tensor, Fields fields, std::int64_t count, bool withCompanions) {
    if (count == 0) return;
    for (const auto& entry : file_.entries()) {
      if (!withCompanions || entry.tensor.structured) continue;
      const std::string name = lowerCase(entry.name);
      if (isColourName(name) && entry.tensor.shape == Shape{count, 3}) {
        const Tensor& colours = file_.load(entry);
        for (std::size_t i = 0; i < 3; ++i)
          fields.at(kRed + i) = {colours.type, &colours.data[i * colours.stride(1)], colours.stride(0)};
      } else if (columnNamed(name) == kIntensity && entry.tensor.shape == Shape{count}) {
        const Tensor& intensity = file_.load(entry);
        fields[kIntensity] = {intensity.type, &intensity.data.front(), intensity.itemBytes};
      }
    }
    Source elements = source_.derived(tensor.data);
    addRows(elements, fields, count, cloud_);
  }

  TensorFile& file_;
  Source& source_;
  Cloud& cloud_;
};

}  // namespace

double tensorCloudBytes(const TensorFile& file) {
  const auto arrays = arraysOfCloud(file);
  return arrays.empty() ? 0 : bytesOfCloud(file, arrays);
}

std::string addTensorCloud(TensorFile& file, Source& source, Cloud& cloud) {
  const auto arrays = arraysOfCloud(file);
  if (arrays.empty()) {
    if (file.entries().size() > 1)
      return fmt::format(
          "it is not clear which of its arrays is the cloud; name that one 'points'. It has {}",
          file.listing());
    return fmt::format(
        "an array of the shape {} is no cloud: that is N × 3 or more, 3 × N, a batch of those, or has the "
        "fields x, y and z",
        toString(file.entries()[0].tensor.shape));
  }
  file.requireRoomFor(arrays, bytesOfCloud(file, arrays));
  cloud.format = file.format();
  for (const auto& note : file.notes()) cloud.note(note);
  Adder adder(file, source, cloud);
  if (arrays.size() > 1) {
    adder.addNamedAxes(arrays);
  } else {
    if (file.entries().size() > 1)
      cloud.note(fmt::format("the cloud is its array {}", excerpt(arrays[0]->name)));
    adder.addArray(*arrays[0]);
  }
  return "";
}

}  // namespace ks
