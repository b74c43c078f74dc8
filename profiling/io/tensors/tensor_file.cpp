#include "profiling/io/tensors/tensor_file.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "profiling/base/text.h"
#include "profiling/io/names.h"
#include "profiling/io/tensors/zip.h"

namespace ks {
namespace {

constexpr std::uint64_t kMaxUnpackedBytes = std::uint64_t{1} << 34U;

using Lister = ArrayListing (*)(Source&);

ArrayListing listNpy(Source& source) { return {"NPY", {{"array", parseNpy(source.bytes())}}}; }

Lister listerOf(std::string_view bytes) {
  constexpr std::string_view kHdf5 = "\x89HDF\r\n\x1A\n";
  constexpr std::size_t kMatlabHeader = 512;
  if (bytes.starts_with("\x93NUMPY")) return listNpy;
  if (isTorchSave(bytes)) return listTorch;
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6")) return listNpz;
  if (bytes.starts_with(kHdf5) || bytes.substr(std::min(bytes.size(), kMatlabHeader)).starts_with(kHdf5))
    return listHdf5;
  if (bytes.starts_with("PAR1") || bytes.starts_with("ARROW1") || bytes.starts_with("FEA1")) return listArrow;
  return isSafetensors(bytes) ? listSafetensors : nullptr;
}

ArrayListing list(Source& source) {
  if (const Lister lister = listerOf(source.bytes())) return lister(source);
  throw InputError(
      "it does not begin as an NPY, NPZ, safetensors, HDF5, Parquet, Feather or torch.save file does");
}

}  // namespace

ArrayListing listNpz(Source& source) {
  ArrayListing listing{"NPZ"};
  const auto members = listZip(source.bytes());
  if (members.size() > ArrayListing::kMaxArrays)
    throw InputError(
        fmt::format("it has {} members, and the limit is {}", members.size(), ArrayListing::kMaxArrays));
  for (const auto& member : members) {
    if (!member.name.ends_with(".npy")) {
      listing.skipped.push_back({member.name, "it is not a .npy file"});
      continue;
    }
    const std::string name = member.name.substr(0, member.name.size() - 4);
    try {
      std::size_t headerBytes = 0;
      const Tensor tensor = parseNpyHeader(member.start(1 << 16), &headerBytes);
      tensor.requireElementsIn(member.size - std::min<std::uint64_t>(member.size, headerBytes));
      listing.add(
          {name, tensor,
           [&source, member](std::string& buffer) { return parseNpy(member.unpack(source, buffer)).data; },
           member.deflated ? static_cast<double>(member.size) : 0});
    } catch (const NotNumbers& error) {
      error.text.empty() ? listing.skipped.push_back({name, error.what()})
                         : listing.addText(name, error.text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", excerpt(name), error.what()));
    }
  }
  return listing;
}

// Arrow's libraries take 75 ms to load, so they are linked to a module that only these files need.
ArrayListing listArrow(Source& source) {
  static void* const module = dlopen("libkernelscope_arrow.so", RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr)
    throw MachineError(source.name() +
                       " is Parquet or Feather, and this build has no Arrow; install libarrow and libparquet "
                       "and build again, or save it as .npy");
  ArrayListing listing;
  reinterpret_cast<void (*)(Source&, ArrayListing&)>(dlsym(module, "ksListArrow"))(source, listing);
  return listing;
}

bool TensorFile::recognises(std::string_view bytes) { return listerOf(bytes) != nullptr; }

TensorFile::TensorFile(Source& source) : TensorFile(list(source)) {}

TensorFile::TensorFile(ArrayListing listing) : listing_(std::move(listing)) {
  if (!entries().empty()) return;
  if (listing_.skipped.empty()) throw InputError("it holds no arrays");
  throw InputError(fmt::format("it holds no arrays of numbers. {} is left out: {}",
                               excerpt(listing_.skipped[0].name), listing_.skipped[0].reason));
}

const TensorFile::Entry* TensorFile::find(std::string_view name) const {
  auto found = std::ranges::find(entries(), name, &Entry::name);
  if (found == entries().end())
    found = std::ranges::find(entries(), name, [](const Entry& entry) { return baseName(entry.name); });
  return found == entries().end() ? nullptr : &*found;
}

void TensorFile::requireMemoryToLoad(const std::vector<const Entry*>& entries, double moreBytes) const {
  double unpacked = 0;
  for (const Entry* entry : entries) unpacked += entry->fetch ? entry->bufferBytes : 0;
  requireMemoryToRead(moreBytes + unpacked);
  if (unpackedBytes_ + unpacked > kMaxUnpackedBytes)
    throw InputError(fmt::format("it unpacks to more than {} bytes, which is the limit", kMaxUnpackedBytes));
}

const Tensor& TensorFile::load(const Entry& entry) {
  Entry& mine = listing_.entries.at(&entry - entries().data());
  if (!mine.fetch) return mine.tensor;
  try {
    requireMemoryToLoad({&entry}, 0);
    unpackedBytes_ += mine.bufferBytes;
    mine.tensor.bind(mine.fetch(buffers_.emplace_back()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", excerpt(mine.name), error.what()));
  }
  mine.fetch = nullptr;
  return mine.tensor;
}

std::string TensorFile::contents() const {
  std::vector<std::string> parts;
  for (const auto& entry : std::span(entries()).first(std::min<std::size_t>(entries().size(), 12))) {
    parts.push_back(fmt::format("{} {}", excerpt(entry.name), toString(entry.tensor.shape)));
  }
  return fmt::format("{}{}", fmt::join(parts, ", "), parts.size() < entries().size() ? ", ..." : "");
}

}  // namespace ks
