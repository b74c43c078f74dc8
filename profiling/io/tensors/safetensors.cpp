#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "profiling/base/text.h"
#include "profiling/io/options.h"
#include "profiling/io/tensors/listing.h"

namespace ks {
namespace {

std::optional<Scalar> safetensorsType(const std::string& name) {
  static const std::map<std::string, Scalar> kTypes{
      {"F64", {'F', 8}}, {"F32", {'F', 4}}, {"F16", {'F', 2}}, {"BF16", {'B', 2}}, {"I64", {'I', 8}},
      {"I32", {'I', 4}}, {"I16", {'I', 2}}, {"I8", {'I', 1}},  {"U64", {'U', 8}},  {"U32", {'U', 4}},
      {"U16", {'U', 2}}, {"U8", {'U', 1}},  {"BOOL", {'U', 1}}};
  return kTypes.contains(name) ? std::optional(kTypes.at(name)) : std::nullopt;
}

std::int64_t wholeNumber(const nlohmann::json& value) {
  if (!value.is_number_integer()) throw InputError("its header has a size that is not a whole number");
  return value.get<std::int64_t>();
}

void readMetadata(const nlohmann::json& metadata, ArrayListing& listing) {
  if (!metadata.is_object()) return;
  for (const auto& [key, value] : metadata.items()) {
    if (key == "layout" && (value == kChannelsLast || value == kChannelsFirst)) {
      listing.layout = value.get<std::string>();
    } else if (value.is_string() &&
               value.get_ref<const std::string&>().size() <= ArrayListing::kMaxTextBytes) {
      listing.texts[key] = value.get<std::string>();
    }
  }
}

}  // namespace

// The header is JSON, which may have white space anywhere.
bool isSafetensors(std::string_view bytes) {
  constexpr std::uint64_t kLongestHeader = 100'000'000;
  if (bytes.size() < 10 || unsignedAt(bytes, 0, 8) > kLongestHeader) return false;
  const std::string_view header = trim(bytes.substr(8, 4096));
  return header.starts_with('{') && trim(header.substr(1)).find_first_of("\"}") == 0;
}

ArrayListing listSafetensors(Source& source) {
  ArrayListing listing{"safetensors"};
  // A run's saved failures have the ports' layout, whether or not their metadata says so.
  if (std::error_code ignored;
      source.folder.filename() == "failures" && exists(source.folder.parent_path() / "run.json", ignored))
    listing.layout = kChannelsLast;
  const std::string_view bytes = source.bytes();
  const std::size_t length = unsignedAt(bytes, 0, 8);
  if (length > bytes.size() - 8) throw InputError("it is cut short, within its header");
  const std::string_view data = bytes.substr(8 + length);
  try {
    const auto header = nlohmann::json::parse(bytes.substr(8, length));
    if (header.size() > ArrayListing::kMaxArrays)
      throw InputError(
          fmt::format("it has {} tensors, and the limit is {}", header.size(), ArrayListing::kMaxArrays));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        readMetadata(entry, listing);
        continue;
      }
      const auto type = safetensorsType(entry.at("dtype").get<std::string>());
      if (!type) {
        listing.skipped.push_back({name, "its type is " + excerpt(entry.at("dtype").get<std::string>())});
        continue;
      }
      Tensor tensor = Tensor::plain(*type, {});
      for (const auto& extent : entry.at("shape")) tensor.shape.push_back(wholeNumber(extent));
      const auto begin = wholeNumber(entry.at("data_offsets").at(0));
      const auto end = wholeNumber(entry.at("data_offsets").at(1));
      if (end > std::ssize(data))
        throw InputError(
            fmt::format("it is cut short: {} ends at byte {} of {}", excerpt(name), end, data.size()));
      if (begin < 0 || end < begin || tensor.shape.size() > 32 ||
          (end - begin) / type->size != static_cast<std::int64_t>(byteCount(DType::UInt8, tensor.shape))) {
        throw InputError(fmt::format("the bytes of {} do not fit its shape", excerpt(name)));
      }
      tensor.bind(data.substr(begin));
      listing.add({name, tensor});
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("its header is damaged: {}", excerpt(error.what())));
  }
  return listing;
}

}  // namespace ks
