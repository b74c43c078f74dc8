#include "profiling/model/listing.h"

#include <fmt/format.h>

#include <filesystem>

#include "profiling/base/json_fields.h"
#include "profiling/base/text.h"

namespace ks {

std::string SourceLine::label() const {
  return file.empty() ? "" : fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

std::string Listing::textOf(const SourceLine& place) const {
  const auto source = sources.find(place.file);
  if (source == sources.end()) return "";
  Lines lines(source->second);
  while (const auto text = lines.next()) {
    if (lines.number() == place.line) return std::string(trim(*text));
  }
  return "";
}

InstructionCosts totalOf(std::span<const Instruction> instructions) {
  InstructionCosts total;
  for (const Instruction& instruction : instructions) total += instruction.costs;
  return total;
}

std::map<SourceLine, InstructionCosts> costsByLine(std::span<const Instruction> instructions) {
  std::map<SourceLine, InstructionCosts> lines;
  for (const Instruction& instruction : instructions) lines[instruction.source] += instruction.costs;
  return lines;
}

std::vector<HotLine> hottestLines(const KernelProfile& profile) {
  constexpr std::size_t kMaxLines = 5;
  constexpr double kMinShare = 0.02;
  const auto& [counters, listing] = profile;
  const double callNs = counters.total().totalNs();
  std::map<SourceLine, HotLine> lines;
  for (std::size_t kernel = 0; kernel < listing.kernels.size() && callNs > 0; ++kernel) {
    // Each kernel is sampled at a rate of its own, so its samples are weighted by its time.
    const double samples = totalOf(listing.kernels[kernel]).samples;
    for (const auto& [place, costs] : costsByLine(listing.kernels[kernel])) {
      if (place.file.empty() || costs.samples == 0) continue;
      lines[place].share += costs.samples / samples * counters.kernels.at(kernel).totalNs() / callNs;
      lines[place].costs += costs;
    }
  }
  std::vector<HotLine> hottest;
  for (const auto& [place, line] : lines) {
    if (line.share >= kMinShare)
      hottest.push_back({place.file, place.line, listing.textOf(place), line.share, line.costs});
  }
  std::ranges::stable_sort(hottest, std::greater(), &HotLine::share);
  hottest.resize(std::min(hottest.size(), kMaxLines));
  return hottest;
}

namespace {

// An instruction names its file by its place in a list, which keeps a listing small.
struct StoredInstruction {
  std::string sass;
  std::size_t file = 0;
  int line = 0;
  InstructionCosts costs;
};

struct StoredListing {
  std::vector<std::string> files;
  std::vector<std::vector<StoredInstruction>> kernels;
  std::map<std::string, std::string> sources;
};

void mapFields(auto& field, StoredInstruction& instruction) {
  field.required("sass", instruction.sass);
  field("file", instruction.file);
  field("line", instruction.line);
  field("costs", instruction.costs);
}

void mapFields(auto& field, StoredListing& listing) {
  field.required("files", listing.files);
  field.required("kernels", listing.kernels);
  field("sources", listing.sources);
}

}  // namespace

Json toJson(const Listing& listing) {
  StoredListing stored{{}, {}, listing.sources};
  for (const auto& kernel : listing.kernels) {
    auto& instructions = stored.kernels.emplace_back();
    for (const auto& [sass, source, costs] : kernel) {
      const std::size_t file = std::ranges::find(stored.files, source.file) - stored.files.begin();
      if (file == stored.files.size()) stored.files.push_back(source.file);
      instructions.push_back({sass, file, source.line, costs});
    }
  }
  return encodeFields(stored);
}

void fromJson(const Json& json, Listing& listing) {
  auto stored = decodeJson<StoredListing>(json);
  listing = {{}, std::move(stored.sources)};
  for (const auto& kernel : stored.kernels) {
    auto& instructions = listing.kernels.emplace_back();
    for (const auto& [sass, file, line, costs] : kernel)
      instructions.push_back({sass, {stored.files.at(file), line}, costs});
  }
}

}  // namespace ks
