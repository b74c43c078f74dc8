// Parquet and Feather, through Arrow. This folder is a module of its own; see listArrow.
#pragma once

#include <arrow/api.h>
#include <parquet/arrow/reader.h>

#include "profiling/io/tensors/listing.h"

namespace ks {

/// These throw InputError with Arrow's message.
void check(const arrow::Status& status);
template <class T>
T valueOf(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

/// The bytes must outlive the reader.
std::shared_ptr<parquet::arrow::FileReader> openParquet(std::string_view bytes);
/// An element of a numeric array; NaN for a null, and for any other type.
double numberAt(const arrow::Array& array, std::int64_t index);

/// Whether it is a file of the `lidar` component of the Waymo Open Dataset 2.
bool isWaymoLidar(const arrow::Schema& schema);
/// The points and intensities of its first frame. It needs the segment's `lidar_calibration` file.
void listWaymoFrame(Source& source, parquet::arrow::FileReader& file, ArrayListing& listing);

}  // namespace ks
