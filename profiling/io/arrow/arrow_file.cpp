#include "profiling/io/arrow/arrow_file.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/feather.h>
#include <arrow/ipc/reader.h>
#include <arrow/util/float16.h>
#include <parquet/exception.h>

#include <cmath>

namespace ks {
namespace {

using Column = std::shared_ptr<arrow::ChunkedArray>;

struct Table {
  std::shared_ptr<arrow::Schema> schema;
  std::int64_t rows;
  std::function<Column(int field)> read;
};

std::shared_ptr<arrow::io::BufferReader> streamOf(std::string_view bytes) {
  return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes));
}

Table parquetTable(const std::shared_ptr<parquet::arrow::FileReader>& file) {
  Table table{nullptr, file->parquet_reader()->metadata()->num_rows(), [file](int field) {
                Column column;
                check(file->ReadColumn(field, &column));
                return column;
              }};
  check(file->GetSchema(&table.schema));
  return table;
}

// Only the second version is compressed, and can count its rows unread.
Table featherTable(std::string_view bytes) {
  const auto file = valueOf(arrow::ipc::feather::Reader::Open(streamOf(bytes)));
  const auto read = [file](int field) {
    std::shared_ptr<arrow::Table> table;
    check(file->Read(std::vector{field}, &table));
    return table->column(0);
  };
  if (file->schema()->num_fields() == 0) throw InputError("it has no columns");
  if (bytes.starts_with("FEA1")) return {file->schema(), read(0)->length(), read};
  return {file->schema(),
          valueOf(valueOf(arrow::ipc::RecordBatchFileReader::Open(streamOf(bytes)))->CountRows()), read};
}

template <class T>
void append(const arrow::Array& array, std::string& buffer) {
  for (std::int64_t i = 0; i < array.length(); ++i) {
    const double number = numberAt(array, i);
    const auto value = static_cast<T>(std::is_integral_v<T> && std::isnan(number) ? 0 : number);
    buffer.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

// `path` leads from a field of the table through the members of structs.
void addColumn(const Table& table, const std::string& name, const arrow::DataType& type,
               const std::vector<int>& path, ArrayListing& listing) {
  if (type.id() == arrow::Type::STRUCT) {
    for (int member = 0; member < type.num_fields(); ++member) {
      auto longer = path;
      longer.push_back(member);
      addColumn(table, name + "." + type.field(member)->name(), *type.field(member)->type(), longer, listing);
    }
    return;
  }
  const auto* list = dynamic_cast<const arrow::FixedSizeListType*>(&type);
  const arrow::Type::type element = list != nullptr ? list->value_type()->id() : type.id();
  if (!arrow::is_numeric(element) && element != arrow::Type::HALF_FLOAT)
    return listing.skipped.push_back({name, "its type is " + type.name()});
  const Scalar scalar =
      element == arrow::Type::UINT8
          ? Scalar{'U', 1}
          : Scalar{'F', element == arrow::Type::FLOAT || arrow::bit_width(element) < 32 ? 4 : 8};
  const Shape shape = list != nullptr ? Shape{table.rows, list->list_size()} : Shape{table.rows};
  const std::size_t count = byteCount(DType::UInt8, shape);
  const auto fetch = [read = table.read, path, scalar, count](std::string& buffer) {
    const Column column = read(path[0]);
    check(column->ValidateFull());
    buffer.reserve(count * scalar.size);
    for (auto chunk : column->chunks()) {
      for (const int member : std::span(path).subspan(1))
        chunk = valueOf(static_cast<const arrow::StructArray&>(*chunk).GetFlattenedField(member));
      if (chunk->type_id() == arrow::Type::FIXED_SIZE_LIST) {
        if (chunk->null_count() > 0) throw InputError("some of its rows are null");
        chunk = valueOf(static_cast<const arrow::FixedSizeListArray&>(*chunk).Flatten());
      }
      (scalar.size == 1 ? append<std::uint8_t> : (scalar.size == 4 ? append<float> : append<double>))(*chunk,
                                                                                                      buffer);
    }
    return std::string_view(buffer);
  };
  // Arrow holds a copy meanwhile.
  listing.add({name, Tensor::plain(scalar, shape), fetch, 2 * static_cast<double>(count) * scalar.size});
}

void list(Source& source, ArrayListing& listing) {
  const auto parquet = source.bytes().starts_with("PAR1") ? openParquet(source.bytes()) : nullptr;
  const Table table = parquet ? parquetTable(parquet) : featherTable(source.bytes());
  listing.format = parquet ? "Parquet" : "Feather";
  listing.isTable = true;
  if (parquet && isWaymoLidar(*table.schema)) return listWaymoFrame(source, *parquet, listing);
  for (int field = 0; field < table.schema->num_fields(); ++field)
    addColumn(table, table.schema->field(field)->name(), *table.schema->field(field)->type(), {field},
              listing);
}

}  // namespace

void check(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  if (!status.ok()) throw InputError("it is cut short or damaged: " + status.message());
}

std::shared_ptr<parquet::arrow::FileReader> openParquet(std::string_view bytes) {
  return valueOf(parquet::arrow::OpenFile(streamOf(bytes), arrow::system_memory_pool()));
}

double numberAt(const arrow::Array& array, std::int64_t index) {
  const auto as = [&]<class T>(T /*type*/) { return array.data()->GetValues<T>(1)[index]; };
  if (array.IsNull(index)) return NAN;
  // clang-format off
  switch (array.type_id()) {
    case arrow::Type::HALF_FLOAT: return arrow::util::Float16::FromBits(as(std::uint16_t())).ToDouble();
    case arrow::Type::FLOAT: return as(float());
    case arrow::Type::DOUBLE: return as(double());
    case arrow::Type::INT8: return as(std::int8_t());
    case arrow::Type::INT16: return as(std::int16_t());
    case arrow::Type::INT32: return as(std::int32_t());
    case arrow::Type::INT64: return static_cast<double>(as(std::int64_t()));
    case arrow::Type::UINT8: return as(std::uint8_t());
    case arrow::Type::UINT16: return as(std::uint16_t());
    case arrow::Type::UINT32: return as(std::uint32_t());
    case arrow::Type::UINT64: return static_cast<double>(as(std::uint64_t()));
    default: return NAN;
  }
  // clang-format on
}

}  // namespace ks

extern "C" void ksListArrow(ks::Source& source, ks::ArrayListing& listing) {
  try {
    ks::list(source, listing);
  } catch (const parquet::ParquetException& error) {
    ks::check(arrow::Status::Invalid(error.what()));
  }
}
