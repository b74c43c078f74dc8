// The Waymo Open Dataset 2 stores a range image for each frame and LiDAR: [H,W,4] of range, intensity,
// elongation and a flag. Its rows run from the highest beam down, and its columns clockwise from behind the
// vehicle.
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "profiling/io/arrow/arrow_file.h"
#include "profiling/io/options.h"

namespace ks {
namespace {

constexpr const char* kFrame = "key.frame_timestamp_micros";
constexpr const char* kLaser = "key.laser_name";
constexpr const char* kValues = "[LiDARComponent].range_image_return1.values";
constexpr const char* kShape = "[LiDARComponent].range_image_return1.shape";
constexpr std::size_t kChannels = 4;

// A row's list of numbers, or its one number, by the column's name.
using Record = std::map<std::string, std::vector<double>>;

// Calls `take` with each row until it returns false.
void readRecords(parquet::arrow::FileReader& file, const std::function<bool(const std::string&)>& wanted,
                 const std::function<bool(Record&)>& take) {
  const auto metadata = file.parquet_reader()->metadata();
  std::vector<int> columns;
  for (int column = 0; column < metadata->num_columns(); ++column) {
    if (wanted(metadata->schema()->GetColumnRoot(column)->name())) columns.push_back(column);
  }
  file.set_batch_size(1);
  for (int group = 0; group < file.num_row_groups(); ++group) {
    const auto reader = valueOf(file.GetRecordBatchReader({group}, columns));
    while (const auto batch = valueOf(reader->Next())) {
      check(batch->ValidateFull());
      Record record;
      for (int column = 0; column < batch->num_columns(); ++column) {
        auto array = batch->column(column);
        if (array->IsNull(0)) continue;
        if (arrow::is_list(array->type_id()))
          array = static_cast<arrow::BaseListScalar&>(*valueOf(array->GetScalar(0))).value;
        requireMemoryToRead(static_cast<double>(array->length()) * 32);
        auto& numbers = record[batch->column_name(column)];
        for (std::int64_t i = 0; i < array->length(); ++i) numbers.push_back(numberAt(*array, i));
      }
      if (!take(record)) return;
    }
  }
}

std::span<const double> numbersIn(Record& record, const std::string& name, double count) {
  if (static_cast<double>(record[name].size()) == count) return record[name];
  throw InputError(
      fmt::format("its column {} has {} numbers in a row, not {}", name, record[name].size(), count));
}

void addPoints(Record& image, Record& calibration, std::vector<float>& points) {
  const std::string prefix = "[LiDARCalibrationComponent].";
  const auto shape = numbersIn(image, kShape, 3);
  const auto values = numbersIn(image, kValues, shape[0] * shape[1] * kChannels);
  if (const bool hasPixels = shape[0] >= 1 && shape[1] >= 1; !hasPixels) return;
  const auto height = static_cast<std::size_t>(shape[0]);
  const auto width = static_cast<std::size_t>(shape[1]);
  const auto toVehicle = numbersIn(calibration, prefix + "extrinsic.transform", 16);
  const auto inclinationOf = [&](std::size_t beam) {
    if (const std::string listed = prefix + "beam_inclination.values"; !calibration[listed].empty())
      return numbersIn(calibration, listed, shape[0])[beam];
    return std::lerp(numbersIn(calibration, prefix + "beam_inclination.min", 1)[0],
                     numbersIn(calibration, prefix + "beam_inclination.max", 1)[0],
                     (static_cast<double>(beam) + 0.5) / shape[0]);
  };
  const double yaw = std::atan2(toVehicle[4], toVehicle[0]);
  for (std::size_t row = 0; row < height; ++row) {
    const double inclination = inclinationOf(height - 1 - row);
    for (std::size_t column = 0; column < width; ++column) {
      const double* pixel = &values[((row * width) + column) * kChannels];
      if (!(pixel[0] > 0)) continue;
      const double azimuth =
          (std::numbers::pi * (1 - ((2 * static_cast<double>(column) + 1) / shape[1]))) - yaw;
      const double planar = pixel[0] * std::cos(inclination);
      const std::array point{planar * std::cos(azimuth), planar * std::sin(azimuth),
                             pixel[0] * std::sin(inclination), 1.0};
      for (std::size_t axis = 0; axis < 3; ++axis)
        points.push_back(
            static_cast<float>(std::inner_product(point.begin(), point.end(), &toVehicle[4 * axis], 0.0)));
      points.push_back(static_cast<float>(pixel[1]));
    }
  }
}

}  // namespace

bool isWaymoLidar(const arrow::Schema& schema) { return schema.GetFieldIndex(kValues) >= 0; }

void listWaymoFrame(Source& source, parquet::arrow::FileReader& file, ArrayListing& listing) {
  const auto path = source.folder.parent_path() / "lidar_calibration" / source.name();
  if (std::error_code ignored; !is_regular_file(path, ignored))
    throw InputError(
        fmt::format("it holds Waymo's range images, which become points only with the segment's calibration; "
                    "put that at {}",
                    path.string()));
  std::map<double, Record> calibrations;
  parseFile(path, [&](std::string_view bytes) {
    readRecords(
        *openParquet(bytes), [](const std::string& /*name*/) { return true; },
        [&](Record& record) {
          calibrations[numbersIn(record, kLaser, 1)[0]] = record;
          return true;
        });
  });
  const auto wanted = [](const std::string& name) {
    return name == kFrame || name == kLaser || name == kValues || name == kShape;
  };
  const auto points = std::make_shared<std::vector<float>>();
  std::optional<double> frame;
  int lidars = 0;
  readRecords(file, wanted, [&](Record& image) {
    if (!frame) frame = numbersIn(image, kFrame, 1)[0];
    if (frame != numbersIn(image, kFrame, 1)[0]) return false;
    const auto calibration = calibrations.find(numbersIn(image, kLaser, 1)[0]);
    if (calibration == calibrations.end())
      throw InputError(fmt::format("{} has no LiDAR {}", path.string(), image[kLaser][0]));
    addPoints(image, calibration->second, *points);
    ++lidars;
    return true;
  });
  Tensor tensor = Tensor::plain({'F', 4}, {std::ssize(*points) / 4, 4});
  tensor.bind({reinterpret_cast<const char*>(points->data()), points->size() * sizeof(float)});
  listing.add({"points", tensor});
  listing.owner = points;
  listing.layout = kChannelsLast;
  listing.notes.push_back(
      fmt::format("these are the first returns of {} LiDARs in the first frame, {:.0f}, in the vehicle's "
                  "coordinates and not corrected for its motion; later frames are not read",
                  lidars, frame.value_or(0)));
  std::shared_ptr<arrow::Schema> schema;
  check(file.GetSchema(&schema));
  for (const auto& name : schema->field_names()) {
    if (!wanted(name)) listing.skipped.push_back({name, ""});
  }
}

}  // namespace ks
