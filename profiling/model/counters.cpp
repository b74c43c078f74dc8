#include "profiling/model/counters.h"

#include <algorithm>
#include <cmath>

#include "profiling/base/json_fields.h"
#include "profiling/base/language.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

constexpr std::array kCauseNames{"bank_conflicts",  "uncoalesced_global", "low_occupancy",  "small_grid",
                                 "register_spills", "divergence",         "fp64",           "atomics",
                                 "launch_overhead", "barriers",           "load_imbalance", "excess_traffic",
                                 "dram_bound",      "l2_bound",           "l1_bound",       "compute_bound",
                                 "latency"};

std::vector<CounterDescription> throughputCounters() {
  using enum CounterDescription::Unit;
  using enum CounterDescription::Total;
  using V = CounterValues;
  return {{"duration_ns", &V::durationNs, Nanoseconds, Sum, phrase("Duration"),
           phrase("Under Nsight Compute, with the caches flushed before each kernel.")},
          {"sm_percent", &V::smPercent, Percent, MeanByTime, phrase("Compute throughput"),
           phrase("The busiest pipeline of the SMs, against its peak.")},
          {"memory_percent", &V::memoryPercent, Percent, MeanByTime, phrase("Memory throughput"),
           phrase("The busiest part of the memory system, against its peak.")},
          {"issue_percent", &V::issuePercent, Percent, MeanByTime, phrase("Issue slots busy"),
           phrase("The share of cycles in which a warp scheduler issues an instruction.")},
          {"l1_percent", &V::l1Percent, Percent, MeanByTime, phrase("L1 and shared memory throughput"),
           phrase("Against its peak, over the cycles in which the SM is active.")},
          {"l2_percent", &V::l2Percent, Percent, MeanByTime, phrase("L2 throughput")},
          {"dram_percent", &V::dramPercent, Percent, MeanByTime, phrase("DRAM throughput")},
          {"fp64_percent", &V::fp64Percent, Percent, MeanByTime},
          {"l2_atomic_percent", &V::l2AtomicPercent, Percent, MeanByTime},
          {"busiest_l2_atomic_percent", &V::busiestL2AtomicPercent, Percent, MeanByTime},
          {"sm_active_percent", &V::smActivePercent, Percent, MeanByTime},
          {"sm_balance_percent", &V::smBalancePercent, Percent, MeanByTime},
          {"sm_cycles", &V::smCycles, Count, Sum}};
}

std::vector<CounterDescription> trafficCounters() {
  using enum CounterDescription::Unit;
  using enum CounterDescription::Total;
  using V = CounterValues;
  return {{"dram_read_bytes", &V::dramReadBytes, Bytes, Sum, phrase("Read from DRAM")},
          {"dram_write_bytes", &V::dramWriteBytes, Bytes, Sum, phrase("Written to DRAM"),
           phrase("Stores that are still in L2 when the kernel ends are not counted.")},
          {"l2_read_bytes", &V::l2ReadBytes, Bytes, Sum, phrase("Read from L2")},
          {"l2_write_bytes", &V::l2WriteBytes, Bytes, Sum, phrase("Written to L2")},
          {"l1_hit_percent", &V::l1HitPercent, Percent, MeanByTime, phrase("L1 hit rate")},
          {"l2_hit_percent", &V::l2HitPercent, Percent, MeanByTime, phrase("L2 hit rate")},
          {"excess_sectors_percent", &V::excessSectorsPercent, Percent, MeanByTime,
           phrase("Excess global sectors"),
           phrase("The share of 32-byte sectors that coalesced accesses would not have touched.")},
          {"excess_wavefronts_percent", &V::excessWavefrontsPercent, Percent, MeanByTime,
           phrase("Excess shared wavefronts"),
           phrase("The share of shared memory's wavefronts that bank conflicts cause.")},
          {"local_bytes", &V::localBytes, Bytes, Sum, phrase("Local memory traffic"),
           phrase("Register spills, and arrays that are indexed at run time.")},
          {"global_bytes", &V::globalBytes, Bytes, Sum}};
}

std::vector<CounterDescription> launchCounters() {
  using enum CounterDescription::Unit;
  using enum CounterDescription::Total;
  using V = CounterValues;
  return {
      {"theoretical_occupancy_percent", &V::theoreticalOccupancyPercent, Percent, MeanByTime,
       phrase("Theoretical occupancy")},
      {"achieved_occupancy_percent", &V::achievedOccupancyPercent, Percent, MeanByTime,
       phrase("Achieved occupancy")},
      {"waves", &V::waves, Ratio, OfLongest, phrase("Waves"),
       phrase("The grid's blocks, divided by those that fit on the GPU at once.")},
      {"registers", &V::registers, Count, OfLongest, phrase("Registers"),
       phrase("The registers of each thread.")},
      {"shared_bytes", &V::sharedBytes, Bytes, OfLongest, phrase("Shared memory"),
       phrase("The static and dynamic shared memory of each block.")},
      {"instructions", &V::instructions, Count, Sum, phrase("Warp instructions")},
      {"active_threads", &V::activeThreads, Ratio, MeanByTime, phrase("Active threads per warp")},
      {"flops", &V::flops, Count, Sum, phrase("FLOPs"),
       phrase("The adds, multiplies and tensor core operations that were executed. An FMA counts as two.")}};
}

// Zeros are left out, since a listing has thousands of these.
template <class Field>
void mapCount(Field& field, const char* key, double& count) {
  if (Field::kReads || count != 0) field(key, count);
}

// Blank text and line 0 are stored as null.
template <class Field>
void mapPlace(Field& field, std::string& file, int& line) {
  auto storedFile = file.empty() ? std::nullopt : std::optional(file);
  auto storedLine = line == 0 ? std::nullopt : std::optional(line);
  field("file", storedFile);
  field("line", storedLine);
  if constexpr (Field::kReads) {
    file = storedFile.value_or("");
    line = storedLine.value_or(0);
  }
}

}  // namespace

CounterValues::Value CounterValues::dramBytes() const {
  return dramReadBytes && dramWriteBytes ? Value(*dramReadBytes + *dramWriteBytes) : Value();
}

std::string CounterDescription::format(const CounterValues& values) const {
  const CounterValues::Value& number = values.*value;
  if (!number || std::isnan(*number) || *number < 0 || *number >= 1e18) return "";
  switch (unit) {
    case Unit::Nanoseconds:
      return formatTime(*number / 1e6);
    case Unit::Percent:
      return fmt::format("{:.{}f}%", *number, *number > 0 && *number < 9.95 ? 1 : 0);
    case Unit::Bytes:
      return formatBytes(static_cast<std::size_t>(*number));
    case Unit::Count:
      return formatCount(std::llround(*number));
    default:
      return fmt::format("{:.{}f}", *number, *number < 10 ? 2 : 1);
  }
}

std::vector<CounterDescription> counterDescriptions() {
  std::vector<CounterDescription> all = throughputCounters();
  for (const auto& more : {trafficCounters(), launchCounters()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

InstructionCosts& InstructionCosts::operator+=(const InstructionCosts& other) {
  using C = InstructionCosts;
  for (const auto count : {&C::samples, &C::executed, &C::threads, &C::predicatedOnThreads, &C::wavefronts,
                           &C::excessWavefronts, &C::sectors, &C::excessSectors, &C::localSectors})
    this->*count += other.*count;
  for (const auto& [reason, count] : other.stalls) stalls[reason] += count;
  return *this;
}

KernelCounters CaseCounters::total() const {
  using enum CounterDescription::Total;
  if (kernels.empty()) return {};
  KernelCounters all = *std::ranges::max_element(kernels, {}, &KernelCounters::totalNs);
  for (const CounterDescription& counter : counterDescriptions()) {
    if (counter.total == OfLongest) continue;
    double sum = 0;
    double weights = 0;
    for (const KernelCounters& kernel : kernels) {
      const CounterValues::Value& value = kernel.values.*counter.value;
      if (!value) continue;
      const double weight = counter.total == Sum ? kernel.launches : kernel.totalNs();
      sum += weight * *value;
      weights += weight;
    }
    if (weights > 0) all.values.*counter.value = counter.total == Sum ? sum : sum / weights;
  }
  all.launches = 1;
  all.stalls.clear();
  for (const KernelCounters& kernel : kernels) {
    for (const auto& [reason, count] : kernel.stalls) all.stalls[reason] += kernel.launches * count;
  }
  return all;
}

void mapFields(auto& field, InstructionCosts& costs) {
  mapCount(field, "samples", costs.samples);
  field.ifPresent("stalls", costs.stalls);
  mapCount(field, "executed", costs.executed);
  mapCount(field, "threads", costs.threads);
  mapCount(field, "predicated_on_threads", costs.predicatedOnThreads);
  mapCount(field, "wavefronts", costs.wavefronts);
  mapCount(field, "excess_wavefronts", costs.excessWavefronts);
  mapCount(field, "sectors", costs.sectors);
  mapCount(field, "excess_sectors", costs.excessSectors);
  mapCount(field, "local_sectors", costs.localSectors);
}

void mapFields(auto& field, KernelCounters& kernel) {
  field.required("name", kernel.name);
  field("launches", kernel.launches);
  field("grid", kernel.grid);
  field("block", kernel.block);
  field.named("occupancy_limiter", kernel.limiter, kLimiterNames);
  for (const CounterDescription& counter : counterDescriptions())
    field(counter.name, kernel.values.*counter.value);
  field("stalls", kernel.stalls);
}

void mapFields(auto& field, HotLine& line) {
  mapPlace(field, line.file, line.line);
  field("text", line.text);
  field("share", line.share);
  mapFields(field, line.costs);
}

void mapFields(auto& field, CaseCounters& counters) {
  field("measured", counters.isMeasured);
  field.ifPresent("report", counters.report);
  field.ifPresent("listing", counters.listing);
  field("sm_count", counters.smCount);
  field("coverage", counters.coverage);
  field("min_traffic_bytes", counters.minTrafficBytes);
  field("kernels", counters.kernels);
  field("hot_lines", counters.hotLines);
}

template <class Field>
void mapFields(Field& field, Bottleneck& bottleneck) {
  field.named("cause", bottleneck.cause, kCauseNames);
  mapPlace(field, bottleneck.file, bottleneck.line);
  field.derived("text", [&] { return describe(bottleneck).text(); });
  field("kernel", bottleneck.kernel);
  field("at_stake", bottleneck.atStake);
  field("samples", bottleneck.samples);
  field("evidence", bottleneck.evidence);
  if (bottleneck.cause == Bottleneck::Cause::LowOccupancy)
    field.named("limiter", bottleneck.limiter, kLimiterNames);
  field.ifPresent("stall", bottleneck.stall);
}

std::string toString(Bottleneck::Cause cause) { return kCauseNames.at(static_cast<std::size_t>(cause)); }

Json toJson(const InstructionCosts& costs) { return encodeFields(costs); }
void fromJson(const Json& json, InstructionCosts& costs) { decodeFields(json, costs); }
Json toJson(const KernelCounters& kernel) { return encodeFields(kernel); }
void fromJson(const Json& json, KernelCounters& kernel) { decodeFields(json, kernel); }
Json toJson(const CaseCounters& counters) { return encodeFields(counters); }
void fromJson(const Json& json, CaseCounters& counters) { decodeFields(json, counters); }
Json toJson(const Bottleneck& bottleneck) { return encodeFields(bottleneck); }
void fromJson(const Json& json, Bottleneck& bottleneck) { decodeFields(json, bottleneck); }

}  // namespace ks
