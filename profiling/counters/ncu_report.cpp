#include "profiling/counters/ncu_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <set>

#include <charconv>
#include <ranges>
#include "profiling/base/files.h"
#include "profiling/base/symbol.h"
#include "profiling/counters/ncu.h"
#include "profiling/counters/sass.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

using Value = CounterValues::Value;

constexpr double kSectorBytes = 32;

// ncu quotes every cell, and does not escape the quotes in one.
Cells cellsOfNcuLine(std::string_view line) {
  constexpr std::string_view kSeparator = "\",\"";
  Cells cells;
  if (line.ends_with(',')) line.remove_suffix(1);
  if (line.size() < 2 || !line.starts_with('"') || !line.ends_with('"')) return cells;
  line = line.substr(1, line.size() - 2);
  for (auto end = line.find(kSeparator); end != std::string_view::npos; end = line.find(kSeparator)) {
    cells.push_back(line.substr(0, end));
    line.remove_prefix(end + kSeparator.size());
  }
  cells.push_back(line);
  return cells;
}

// Calls `take` with the cells and the text of each line, but for ncu's warnings.
void forEachNcuRow(std::string_view page, const std::function<void(const Cells&, std::string_view)>& take) {
  // A source line from Windows keeps its carriage return, inside its cell.
  for (const auto part : std::views::split(page, '\n')) {
    const std::string_view line(part.begin(), part.end());
    if (const Cells cells = cellsOfNcuLine(line); cells.size() >= 2) take(cells, line);
  }
}

// A row under its heading.
struct NcuRow {
  const Cells& names;
  const Cells& cells;

  std::string_view text(std::string_view name) const {
    const std::size_t column = std::ranges::find(names, name) - names.begin();
    return column < std::min(names.size(), cells.size()) ? cells[column] : "";
  }
  // Of the first of these columns that has one.
  Value number(std::initializer_list<std::string_view> columns) const {
    for (const std::string_view column : columns) {
      if (const Value value = toNumber(text(column)); value && std::isfinite(*value)) return value;
    }
    return {};
  }
  double count(std::string_view column) const { return number({column}).value_or(0); }
  int integer(std::string_view column) const {
    return static_cast<int>(std::clamp(count(column), 0.0, 2147483647.0));
  }
  Value percentOfPeak(const std::string& metric) const {
    return number({metric + ".pct_of_peak_sustained_elapsed"});
  }
};

Value percentOf(Value part, Value whole) {
  return part && whole && *whole > 0 ? Value(100 * *part / *whole) : Value();
}

// Of equal limits the first is taken. The driver sets aside only as much shared memory as the other limits
// can use, so that one comes last.
OccupancyLimiter limiterIn(const NcuRow& row) {
  using enum OccupancyLimiter;
  constexpr std::array kLimits{std::pair(Warps, "launch__occupancy_limit_warps"),
                               std::pair(Blocks, "launch__occupancy_limit_blocks"),
                               std::pair(Registers, "launch__occupancy_limit_registers"),
                               std::pair(SharedMemory, "launch__occupancy_limit_shared_mem")};
  return std::ranges::min(kLimits, {},
                          [&](const auto& limit) { return row.number({limit.second}).value_or(HUGE_VAL); })
      .first;
}

KernelCounters kernelIn(const NcuRow& row) {
  KernelCounters kernel{.name = plainKernelName(std::string(row.text("Kernel Name"))),
                        .limiter = limiterIn(row)};
  for (std::size_t axis = 0; axis < kernel.grid.size(); ++axis) {
    const char name = std::string_view("xyz").at(axis);
    kernel.grid.at(axis) = row.integer(fmt::format("launch__grid_dim_{}", name));
    kernel.block.at(axis) = row.integer(fmt::format("launch__block_dim_{}", name));
  }
  CounterValues& values = kernel.values;
  values.durationNs = row.number({"gpu__time_duration.sum"});
  values.smPercent = row.percentOfPeak("sm__throughput.avg");
  values.memoryPercent = row.percentOfPeak("gpu__compute_memory_throughput.avg");
  values.issuePercent = row.percentOfPeak("sm__issue_active.avg");
  values.fp64Percent = row.percentOfPeak("sm__pipe_fp64_cycles_active.avg");
  values.l1Percent = row.number({"l1tex__throughput.avg.pct_of_peak_sustained_active"});
  values.l2Percent = row.percentOfPeak("lts__throughput.avg");
  values.dramPercent = row.percentOfPeak("gpu__dram_throughput.avg");
  values.l2AtomicPercent = row.percentOfPeak("lts__d_atomic_input_cycles_active.avg");
  values.busiestL2AtomicPercent = row.percentOfPeak("lts__d_atomic_input_cycles_active.max");
  values.smCycles = row.number({"sm__cycles_active.avg"});
  values.smActivePercent = percentOf(values.smCycles, row.number({"gpc__cycles_elapsed.max"}));
  values.smBalancePercent = percentOf(values.smCycles, row.number({"sm__cycles_active.max"}));
  values.l2ReadBytes = row.number({"l1tex__m_xbar2l1tex_read_bytes.sum"});
  values.l2WriteBytes = row.number({"l1tex__m_l1tex2xbar_write_bytes.sum"});
  values.dramReadBytes = row.number({"dram__bytes_read.sum", "dram__bytes_op_read.sum"});
  values.dramWriteBytes = row.number({"dram__bytes_write.sum", "dram__bytes_op_write.sum"});
  values.l1HitPercent = row.number({"l1tex__t_sector_hit_rate.pct"});
  values.l2HitPercent = row.number({"lts__t_sector_hit_rate.pct"});
  values.theoreticalOccupancyPercent = row.number({"sm__maximum_warps_per_active_cycle_pct"});
  values.achievedOccupancyPercent = row.number({"sm__warps_active.avg.pct_of_peak_sustained_active"});
  values.waves = row.number({"launch__waves_per_multiprocessor"});
  values.registers = row.number({"launch__registers_per_thread"});
  if (const Value fixed = row.number({"launch__shared_mem_per_block_static"}))
    values.sharedBytes = *fixed + row.count("launch__shared_mem_per_block_dynamic");
  return kernel;
}

void readRawPage(std::string_view page, NcuReport& report) {
  Cells names;
  forEachNcuRow(page, [&](const Cells& cells, std::string_view /*line*/) {
    if (cells[0] == "ID") names = cells;
    if (!toNumber(cells[0])) return;  // the names, or their units
    const NcuRow row{names, cells};
    report.profile.counters.kernels.push_back(kernelIn(row));
    report.profile.counters.smCount = row.integer("device__attribute_multiprocessor_count");
    report.device = {DeviceId::cuda(0), std::string(row.text("device__attribute_display_name")),
                     std::string(row.text("CC")), report.profile.counters.smCount};
  });
}

InstructionCosts costsIn(const NcuRow& row) {
  constexpr std::string_view kStall = "stall_";
  const auto excess = [&](const std::string& column) {
    return std::max(row.count(column) - row.number({column + " Ideal"}).value_or(HUGE_VAL), 0.0);
  };
  constexpr const char* kPredicatedOn = "Predicated-On Thread Instructions Executed";
  InstructionCosts costs{.executed = row.count("Instructions Executed"),
                         .threads = row.number({"Thread Instructions Executed", kPredicatedOn}).value_or(0),
                         .predicatedOnThreads = row.count(kPredicatedOn),
                         .wavefronts = row.count("L1 Wavefronts Shared"),
                         .excessWavefronts = excess("L1 Wavefronts Shared"),
                         .sectors = row.count("L2 Theoretical Sectors Global"),
                         .excessSectors = excess("L2 Theoretical Sectors Global"),
                         .localSectors = row.count("L2 Theoretical Sectors Local")};
  for (std::size_t column = 0; column < std::min(row.names.size(), row.cells.size()); ++column) {
    const std::string_view name = row.names[column];
    if (!name.starts_with(kStall) || name.ends_with(')') || row.cells[column] == "0") continue;
    costs.samples += costs.stalls[std::string(name.substr(kStall.size()))] =
        toNumber(row.cells[column]).value_or(0);
  }
  return costs;
}

// Launches from different processes can share an address, so the text is part of the key.
using InstructionKey = std::pair<std::string_view, std::string_view>;

// An inlined instruction is listed under each line of its call chain. The innermost has the fewest others.
std::map<InstructionKey, SourceLine> readCorrelatedPage(std::string_view page) {
  std::map<std::pair<std::string_view, SourceLine>, std::set<InstructionKey>> byLine;
  std::string_view function;
  SourceLine place;
  forEachNcuRow(page, [&](const Cells& cells, std::string_view /*line*/) {
    if (cells[0] == "File Path" || cells[0] == "File Name")
      place.file = fs::path(cells[1]).lexically_normal();
    if (cells[0] == "Function Name") function = cells[1];
    if (const Value line = toNumber(cells[0])) place.line = static_cast<int>(std::clamp(*line, 0.0, 1e9));
    if (cells[0].empty() && cells.size() > 3) byLine[{function, place}].emplace(cells[2], cells[3]);
  });
  std::map<InstructionKey, std::tuple<bool, std::size_t, SourceLine>> best;
  for (const auto& [line, instructions] : byLine) {
    const std::tuple rank(sass::isSystemHeader(line.second.file), instructions.size(), line.second);
    for (const InstructionKey& key : instructions) {
      auto& held = best.try_emplace(key, rank).first->second;
      held = std::min(held, rank);
    }
  }
  std::map<InstructionKey, SourceLine> places;
  for (const auto& [key, rank] : best) places[key] = std::get<SourceLine>(rank);
  return places;
}

std::uint64_t hexadecimalAt(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data() + 2, text.data() + text.size(), number, 16);
  return number;
}

// ncu gives the target of a branch as an address. This makes it an offset from the kernel's start.
std::string withRelativeTarget(std::string_view sass, std::uint64_t start) {
  constexpr std::uint64_t kMaxKernelBytes = 1U << 24U;
  const auto at = sass.rfind(" 0x");
  if (at == std::string_view::npos || start < kMaxKernelBytes) return std::string(sass);
  const std::uint64_t offset = hexadecimalAt(sass.substr(at + 1)) - start;
  return offset < kMaxKernelBytes ? fmt::format("{} {:#x}", sass.substr(0, at), offset) : std::string(sass);
}

// The page leaves out a launch that has no SASS, and repeats the heading for each function that a kernel
// calls.
void readSassPage(std::string_view page, const std::map<InstructionKey, SourceLine>& places,
                  KernelProfile& profile) {
  const auto& kernels = profile.counters.kernels;
  profile.listing.kernels.resize(kernels.size());
  auto next = kernels.begin();
  std::vector<Instruction>* code = nullptr;
  std::uint64_t start = 0;
  Cells names;
  forEachNcuRow(page, [&](const Cells& cells, std::string_view /*line*/) {
    if (cells[0] == "Kernel Name") {
      const auto found = std::ranges::find(next, kernels.end(), plainKernelName(std::string(cells[1])),
                                           &KernelCounters::name);
      if (found == kernels.end()) return;
      code = &profile.listing.kernels[found - kernels.begin()];
      next = found + 1;
    } else if (cells[0] == "Address") {
      names = cells;
    } else if (code != nullptr && cells[0].starts_with("0x")) {
      if (code->empty()) start = hexadecimalAt(cells[0]);
      const auto place = places.find({cells[0], cells[1]});
      code->push_back({withRelativeTarget(trim(cells[1]), start),
                       place != places.end() ? place->second : SourceLine(), costsIn({names, cells})});
    }
  });
}

// ncu lists some inlined functions of the system's, such as std::pow, without their call. They are put on the
// next line of the user's, which is the likeliest to use their result.
void placeSystemCode(std::vector<Instruction>& code) {
  const SourceLine* next = nullptr;
  for (Instruction& instruction : code | std::views::reverse) {
    if (!sass::isSystemHeader(instruction.source.file)) {
      next = &instruction.source;
    } else if (next != nullptr) {
      instruction.source = *next;
    }
  }
}

// Keeps the files that an instruction lies in. A file is listed again for each launch.
void readCudaPage(std::string_view page, Listing& listing) {
  std::set<std::string> wanted;
  for (const auto& kernel : listing.kernels) {
    for (const Instruction& instruction : kernel) wanted.insert(instruction.source.file);
  }
  std::string file;
  forEachNcuRow(page, [&](const Cells& cells, std::string_view line) {
    if (cells[0] == "File Path" || cells[0] == "File Name") {
      file = fs::path(cells[1]).lexically_normal();
      if (wanted.erase(file) == 0) file.clear();
    } else if (!file.empty() && toNumber(cells[0])) {
      const auto start = static_cast<std::size_t>(cells[1].data() - line.data());
      listing.sources[file].append(line.substr(start, line.rfind('"') - start)).push_back('\n');
    }
  });
}

void addInstructionTotals(std::span<const Instruction> code, KernelCounters& kernel) {
  const InstructionCosts total = totalOf(code);
  kernel.stalls = total.stalls;
  if (total.executed == 0) return;
  CounterValues& values = kernel.values;
  values.instructions = total.executed;
  values.activeThreads = total.threads / total.executed;
  values.excessSectorsPercent = percentOf(total.excessSectors, total.sectors);
  values.excessWavefrontsPercent = percentOf(total.excessWavefronts, total.wavefronts);
  values.localBytes = kSectorBytes * total.localSectors;
  if (total.sectors > 0) values.globalBytes = kSectorBytes * total.sectors;
  double flops = 0;
  for (const Instruction& instruction : code) flops += sass::flopsOf(instruction);
  values.flops = flops;
}

std::string importPage(const fs::path& ncu, const fs::path& report, const Argv& page,
                       const std::function<void()>& waiting) {
  constexpr std::size_t kMaxMessageBytes = 600;
  Argv command{ncu,     "--config-file=off",  "--import=" + fs::absolute(report).string(),
               "--csv", "--print-units=base", "--print-kernel-base=mangled"};
  command.insert(command.end(), page.begin(), page.end());
  // In another locale, ncu groups the digits of its numbers.
  Completed done = runToCompletion(command, {}, waiting, {"LC_ALL=C"});
  if (!done.succeeded() && page[0] == "--page=raw")
    throw InputError(fmt::format(
        "{} cannot be read: it is cut short, damaged, or from a later Nsight Compute. {} says:\n{}",
        report.string(), ncu.string(), trim(done.output).substr(0, kMaxMessageBytes)));
  return std::move(done.output);
}

}  // namespace

bool isNcuReport(const fs::path& path) {
  const std::string extension = lowerCase(path.extension().string());
  return extension == ".ncu-rep" || extension == ".ncu-repz" || extension == ".nsight-cuprof-report";
}

NcuReport parseNcuPages(const NcuPages& pages) {
  NcuReport report;
  readRawPage(pages.raw, report);
  auto& [counters, listing] = report.profile;
  if (counters.kernels.empty()) throw InputError("the report has no kernels");
  readSassPage(pages.sass, readCorrelatedPage(pages.correlated), report.profile);
  for (auto& code : listing.kernels) {
    placeSystemCode(code);
    sass::placeSubroutines(code);
  }
  readCudaPage(pages.cuda, listing);
  for (std::size_t kernel = 0; kernel < counters.kernels.size(); ++kernel)
    addInstructionTotals(listing.kernels[kernel], counters.kernels[kernel]);
  return report;
}

NcuReport readNcuReport(const fs::path& path, const std::function<void()>& waiting) {
  const File readable(path);
  const fs::path ncu = findNcu();
  if (ncu.empty()) throw MachineError(path.string() + " can only be read through ncu. " + howToGetNcu());
  const auto start = [&](const Argv& page) {
    return std::async(std::launch::async, importPage, ncu, path, page, waiting);
  };
  auto raw = start({"--page=raw"});
  auto sass = start({"--page=source", "--print-source=sass"});
  auto correlated = start({"--page=source", "--print-source=cuda,sass"});
  auto cuda = start({"--page=source", "--print-source=cuda"});
  return parseNcuPages({raw.get(), sass.get(), correlated.get(), cuda.get()});
}

}  // namespace ks
