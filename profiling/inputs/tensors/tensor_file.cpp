#include "profiling/inputs/tensors/tensor_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "profiling/inputs/scan.h"

namespace ks {
namespace {

constexpr std::uint64_t kLongestHeader = 100'000'000;
constexpr std::uint64_t kMostUnpacked = std::uint64_t{1} << 34U;
constexpr std::size_t kMostArrays = 4096;

bool isZip(std::string_view bytes) { return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6"); }
bool isSafetensors(std::string_view bytes) {
  return bytes.size() > 9 && bytes.substr(8).starts_with("{\"") && unsignedAt(bytes, 0, 8) <= kLongestHeader;
}

std::optional<Scalar> safetensorsType(const std::string& name) {
  static const std::map<std::string, Scalar> kTypes{
      {"F64", {'F', 8}}, {"F32", {'F', 4}}, {"F16", {'F', 2}}, {"BF16", {'B', 2}}, {"I64", {'I', 8}},
      {"I32", {'I', 4}}, {"I16", {'I', 2}}, {"I8", {'I', 1}},  {"U64", {'U', 8}},  {"U32", {'U', 4}},
      {"U16", {'U', 2}}, {"U8", {'U', 1}},  {"BOOL", {'U', 1}}};
  return kTypes.contains(name) ? std::optional(kTypes.at(name)) : std::nullopt;
}

std::int64_t wholeNumber(const nlohmann::json& value) {
  if (!value.is_number_integer()) throw InputError("its header has a size that is no whole number");
  return value.get<std::int64_t>();
}

}  // namespace

bool TensorFile::recognises(std::string_view bytes) {
  return bytes.starts_with("\x93NUMPY") || isZip(bytes) || isSafetensors(bytes);
}

TensorFile::TensorFile(Source& source) : source_(source) {
  if (isZip(source.bytes())) {
    listNpz();
  } else if (isSafetensors(source.bytes())) {
    listSafetensors();
  } else if (recognises(source.bytes())) {
    format_ = "NPY";
    entries_.push_back({"array", parseNpy(source.bytes()), {}});
  } else {
    throw InputError("it does not begin as a .npy, .npz or .safetensors file does");
  }
  if (entries_.empty()) throw InputError(notes_.empty() ? "it holds no arrays" : notes_.front());
}

void TensorFile::listNpz() {
  format_ = "NPZ";
  const auto members = listZip(source_.bytes());
  if (members.size() > kMostArrays)
    throw InputError(fmt::format("it has {} members, and the limit is {}", members.size(), kMostArrays));
  for (const auto& member : members) {
    if (member.name.ends_with("data.pkl"))
      throw InputError(
          "it is from torch.save, whose pickles are never loaded; save it as .npz or .safetensors");
    if (!member.name.ends_with(".npy")) continue;
    const std::string name = member.name.substr(0, member.name.size() - 4);
    try {
      std::size_t headerBytes = 0;
      const Tensor tensor = parseNpyHeader(member.start(1 << 16), &headerBytes);
      tensor.requireElementsIn(member.size - std::min<std::uint64_t>(member.size, headerBytes));
      entries_.push_back({name, tensor, member});
    } catch (const NotNumbers& error) {
      notes_.push_back(fmt::format("{} is left out: {}", excerpt(name), error.what()));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", excerpt(name), error.what()));
    }
  }
}

void TensorFile::listSafetensors() {
  format_ = "safetensors";
  const std::string_view bytes = source_.bytes();
  const std::size_t length = unsignedAt(bytes, 0, 8);
  if (length > bytes.size() - 8) throw InputError("it is cut short, within its header");
  const std::string_view data = bytes.substr(8 + length);
  try {
    const auto header = nlohmann::json::parse(bytes.substr(8, length));
    if (header.size() > kMostArrays)
      throw InputError(fmt::format("it has {} tensors, and the limit is {}", header.size(), kMostArrays));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") continue;
      const auto type = safetensorsType(entry.at("dtype").get<std::string>());
      if (!type) {
        notes_.push_back(fmt::format("{} is left out: its type is {}", excerpt(name),
                                     excerpt(entry.at("dtype").get<std::string>())));
        continue;
      }
      Tensor tensor{*type, {}, false, static_cast<std::size_t>(type->size), {}, false, {}};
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
      entries_.push_back({name, tensor, {}});
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("its header is damaged: {}", excerpt(error.what())));
  }
}

const TensorFile::Entry* TensorFile::find(std::string_view name) const {
  const auto found =
      std::ranges::find(entries_, name, [](const Entry& entry) { return lowerCase(entry.name); });
  return found == entries_.end() ? nullptr : &*found;
}

void TensorFile::requireRoomFor(const std::vector<const Entry*>& entries, double moreBytes) const {
  auto unpacked = static_cast<double>(unpackedBytes_);
  for (const Entry* entry : entries) {
    const std::optional<ZipMember>& member = entry->member;
    if (!member) continue;
    unpacked += static_cast<double>(member->size);
    if (member->deflated) moreBytes += static_cast<double>(member->size);
  }
  requireRoom(moreBytes);
  if (unpacked > kMostUnpacked)
    throw InputError(
        fmt::format("the archive unpacks to more than {} bytes, which is the limit", kMostUnpacked));
}

const Tensor& TensorFile::load(const Entry& entry) {
  Entry& mine = entries_.at(&entry - entries_.data());
  if (!mine.member) return mine.tensor;
  try {
    requireRoomFor({&entry}, 0);
    unpackedBytes_ += mine.member->size;
    mine.tensor = parseNpy(mine.member->unpack(source_, buffers_.emplace_back()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", excerpt(mine.name), error.what()));
  }
  mine.member.reset();
  return mine.tensor;
}

std::string TensorFile::listing() const {
  std::vector<std::string> parts;
  for (const auto& entry : std::span(entries_).first(std::min<std::size_t>(entries_.size(), 12))) {
    parts.push_back(fmt::format("{} {}", excerpt(entry.name), toString(entry.tensor.shape)));
  }
  return fmt::format("{}{}", fmt::join(parts, ", "), parts.size() < entries_.size() ? ", ..." : "");
}

}  // namespace ks
