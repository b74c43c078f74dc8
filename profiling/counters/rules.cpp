#include "profiling/counters/rules.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "profiling/counters/sass.h"

namespace ks {
namespace {

using Cause = Bottleneck::Cause;
using namespace evidence;

constexpr double kWarpSize = 32;
constexpr double kSectorsPerWavefront = 4;
// No kernel gets much more than this of a unit's peak.
constexpr double kPracticalPeak = 0.92;
// Nsight Compute's rule: a kernel with no unit this busy is bound by latency.
constexpr double kLatencyBoundBelow = 0.6;
// From this share of the SM's warp slots on, more warps seldom help much.
constexpr double kEnoughOccupancy = 0.4;
// A grid of this many waves has about as many blocks as fit at once, so more would not help.
constexpr double kFullWave = 0.8;

double ratioOf(double part, double whole) { return whole > 0 ? part / whole : 0; }

// The share of the SMs' active cycles that so many wavefronts take, at one a cycle.
double cyclesOf(const KernelEvidence& of, double wavefronts) {
  return ratioOf(wavefronts, of.smCount * of.values.smCycles.value_or(0));
}

// The share of L1's work that so many sectors of global or local memory are.
double shareOfL1(const KernelEvidence& of, double sectors) {
  return ratioOf(sectors,
                 of.total.sectors + of.total.localSectors + (kSectorsPerWavefront * of.total.wavefronts));
}

// DRAM's utilisation, without the bytes that coalesced accesses and no spills would not have moved.
double unavoidableDram(const KernelEvidence& of) {
  const double needed = 32 * (of.total.sectors - of.total.excessSectors);
  return of.dram * std::min(needed / std::max(of.values.dramBytes().value_or(0), 1.0), 1.0);
}

// The lines of compare-and-swap loops. Their conflicts and divergence are the cost of an atomic.
std::set<SourceLine> linesOfAtomicLoops(const KernelEvidence& of) {
  std::set<SourceLine> lines;
  for (const Instruction& each : of.code) {
    if (sass::isAtomic(each) && each.sass.find(".CAS") != std::string::npos && !each.source.file.empty())
      lines.insert(each.source);
  }
  return lines;
}

// The share of warp slots that the whole grid would fill.
double gridFill(const KernelEvidence& of) {
  if (!of.values.waves) return 1;
  // Nsight Compute rounds the waves to two places, and no GPU has more than 64 slots on an SM.
  const double warps = of.kernel.blocks() * std::ceil(of.kernel.threadsPerBlock() / kWarpSize);
  return std::max(*of.values.waves * of.values.theoreticalOccupancyPercent.value_or(100) / 100,
                  ratioOf(warps, 64.0 * of.smCount));
}

Flaw bankConflicts(const KernelEvidence& of) {
  // A conflict adds this little to the latency of an access that has none.
  constexpr double kWavefrontsPerLatency = 15;
  const auto loops = linesOfAtomicLoops(of);
  const auto excess = [&](const Instruction& each, std::size_t) {
    return sass::isAtomic(each) || loops.contains(each.source) ? 0 : each.costs.excessWavefronts;
  };
  Bottleneck found = of.atHeaviestLine(Cause::BankConflicts, excess);
  const InstructionCosts line = of.costsAt(found, excess);
  found.evidence = {{kWays, ratioOf(line.wavefronts, line.wavefronts - line.excessWavefronts)},
                    {kExcessPercent, 100 * ratioOf(of.sum(excess), of.total.wavefronts)},
                    {kBusyPercent, 100 * of.l1}};
  const double delays = of.sum([&](const Instruction& each, std::size_t index) {
    const double extra = ratioOf(excess(each, index), each.costs.executed);
    return of.delay(index) * extra / (extra + kWavefrontsPerLatency);
  });
  return {found, std::max(cyclesOf(of, of.sum(excess)), delays),
          headroomAt(std::max({of.dram, of.issue, of.fp64}))};
}

Flaw uncoalescedAccesses(const KernelEvidence& of) {
  // A coalesced load has latency too, so only this much of the wait for an uncoalesced one is put down to it.
  constexpr double kOfDelay = 0.5;
  const auto excess = [](const Instruction& each, std::size_t) {
    return sass::isAtomic(each) ? 0 : each.costs.excessSectors;
  };
  Bottleneck found = of.atHeaviestLine(Cause::UncoalescedGlobal, excess);
  const InstructionCosts line = of.costsAt(found, excess);
  const double sectors = of.sum(excess);
  found.evidence = {{kFactor, ratioOf(line.sectors, line.sectors - line.excessSectors)},
                    {kExcessPercent, 100 * ratioOf(sectors, of.total.sectors)}};
  const double delays = of.sum([&](const Instruction& each, std::size_t index) {
    return of.delay(index) * ratioOf(excess(each, index), each.costs.sectors);
  });
  // A misaligned access touches one more sector, which the next warp's access uses.
  const double beyondMisalignment = of.sum([&](const Instruction& each, std::size_t index) {
    return std::max(excess(each, index) - each.costs.executed, 0.0);
  });
  const double behindL1 =
      std::max(of.l2, of.dram) * ratioOf(sectors, of.total.sectors + of.total.localSectors);
  const double cost = std::max({of.l1 * shareOfL1(of, sectors), behindL1, kOfDelay * delays});
  return {found, cost * ratioOf(beyondMisalignment, sectors),
          headroomAt(std::max({unavoidableDram(of), of.issue, cyclesOf(of, of.total.wavefronts)}))};
}

Flaw registerSpills(const KernelEvidence& of) {
  const auto executed = [](const Instruction& each, std::size_t) {
    return sass::isLocalAccess(each) ? each.costs.executed : 0;
  };
  const auto delay = [&](const Instruction& each, std::size_t index) {
    return sass::isLocalAccess(each) ? of.delay(index) : 0;
  };
  Bottleneck found = of.atHeaviestLine(Cause::RegisterSpills, executed);
  const double sectors = of.total.localSectors;
  found.evidence = {{kBytes, 32 * sectors}, {kRegisters, of.values.registers.value_or(0)}};
  const double ofIssue = ratioOf(of.sum(executed), of.total.executed);
  const double behindL1 = std::max(of.l2, of.dram) * ratioOf(sectors, of.total.sectors + sectors);
  return {found, std::max({of.l1 * shareOfL1(of, sectors), behindL1, of.sum(delay), of.issue * ofIssue}),
          headroomAt(std::max(unavoidableDram(of), of.issue * (1 - ofIssue)))};
}

Flaw divergence(const KernelEvidence& of) {
  // With all lanes busy, a warp would still wait, though for more work at a time.
  constexpr double kOfDelay = 0.7;
  const auto loops = linesOfAtomicLoops(of);
  const auto idle = [&](const Instruction& each, std::size_t) {
    return loops.contains(each.source) ? 0 : each.costs.executed - (each.costs.threads / kWarpSize);
  };
  const double ofIssue = ratioOf(of.sum(idle), of.total.executed);
  const auto delay = [&](const Instruction& each, std::size_t index) {
    const bool waitsForOthers = sass::isBarrier(each) || sass::isAtomic(each);
    return waitsForOthers ? 0 : of.delay(index) * ratioOf(idle(each, index), each.costs.executed);
  };
  // Lanes can be idle on purpose, as while one stores a sum. That is no flaw unless much of the work is so.
  const double delays =
      std::min(kOfDelay * of.sum(delay) / std::max(1 - of.stalled({"barrier"}), 0.1), 1.5 * ofIssue);
  Bottleneck found = of.atHeaviestLine(Cause::Divergence, idle);
  const InstructionCosts line = of.costsAt(found, idle);
  found.evidence = {{kActiveThreads, ratioOf(line.threads, line.executed)},
                    {kExcessPercent, 100 * ofIssue},
                    {kThreads, of.kernel.threadsPerBlock()}};
  return {found, std::max(of.sm * ofIssue, delays), headroomAt(std::max(of.dram, of.l2))};
}

Flaw doublePrecision(const KernelEvidence& of) {
  const auto executed = [](const Instruction& each, std::size_t) {
    return sass::isFp64(each) ? each.costs.executed : 0;
  };
  const auto delay = [&](const Instruction& each, std::size_t index) {
    return sass::isFp64(each) ? of.delay(index) : 0;
  };
  const double ofIssue = ratioOf(of.sum(executed), of.total.executed);
  // The compiler may put a conversion on the line of its operand, but the arithmetic is what asked for it.
  const auto arithmetic = [&](const Instruction& each, std::size_t index) {
    return sass::opcode(each).starts_with('D') ? executed(each, index) : 0;
  };
  Bottleneck found = of.sum(arithmetic) > 0 ? of.atHeaviestLine(Cause::Fp64, arithmetic)
                                            : of.atHeaviestLine(Cause::Fp64, executed);
  found.evidence = {{kBusyPercent, 100 * of.fp64}};
  if (ofIssue > 0) found.evidence[kCount] = of.sum(executed);
  return {found,
          ofIssue > 0 || of.total.executed == 0 ? std::max({of.fp64, of.sum(delay), of.issue * ofIssue}) : 0,
          headroomAt(std::max({of.dram, of.l2, of.l1}))};
}

Flaw atomics(const KernelEvidence& of) {
  // Updates of one address keep the atomic unit of its L2 slice busy in one cycle of three. Well below that,
  // they hardly queue, so their cost is taken to grow with the square of the load.
  constexpr double kSaturatedPercent = 100.0 / 3;
  const auto loops = linesOfAtomicLoops(of);
  const auto only = [&](double InstructionCosts::* count) {
    return [count](const Instruction& each, std::size_t) {
      return sass::isAtomic(each) ? each.costs.*count : 0;
    };
  };
  const double sectors = of.sum(only(&InstructionCosts::sectors));
  const double delays = of.sum([&](const Instruction& each, std::size_t index) {
    return sass::isAtomic(each) || (loops.contains(each.source) && each.costs.sectors == 0) ? of.delay(index)
                                                                                            : 0;
  });
  const double hotSlice =
      (of.values.busiestL2AtomicPercent.value_or(0) - of.values.l2AtomicPercent.value_or(0)) /
      kSaturatedPercent;
  Bottleneck found = of.atHeaviestLine(Cause::Atomics, only(&InstructionCosts::predicatedOnThreads));
  found.evidence = {{kCount, of.sum(only(&InstructionCosts::predicatedOnThreads))}};
  const double cost = std::max({hotSlice * hotSlice, of.l2 * ratioOf(sectors, of.total.sectors),
                                cyclesOf(of, of.sum(only(&InstructionCosts::wavefronts))), delays});
  return {found, found.evidence.at(kCount) > 0 ? cost : 0, headroomAt(of.dram)};
}

Flaw barriers(const KernelEvidence& of) {
  Bottleneck found = of.atHeaviestLine(Cause::Barriers, [&](const Instruction& each, std::size_t index) {
    return sass::isBarrier(each) ? of.delay(index) : 0;
  });
  const double waiting = of.stalled({"barrier"});
  found.evidence = {{kStallPercent, 100 * waiting}};
  // Other warps can use the SM meanwhile, so a wait costs only as far as its units are idle.
  return {found, waiting * headroomAt(std::max({of.busiest, of.issue, of.l1}))};
}

Bottleneck occupancyLimit(const KernelEvidence& of) {
  const OccupancyLimiter limiter = of.kernel.limiter;
  Bottleneck found = limiter == OccupancyLimiter::Registers      ? of.atDefinition(Cause::LowOccupancy)
                     : limiter == OccupancyLimiter::SharedMemory ? of.atSharedMemory(Cause::LowOccupancy)
                                                                 : of.atLaunch(Cause::LowOccupancy);
  found.limiter = limiter;
  found.evidence = {{kOccupancyPercent, of.values.theoreticalOccupancyPercent.value_or(100)},
                    {kThreads, of.kernel.threadsPerBlock()},
                    {kBytes, of.values.sharedBytes.value_or(0)},
                    {kRegisters, of.values.registers.value_or(0)}};
  return found;
}

// Blocks of one warp reach half of the slots, which a block of two mends at no cost.
bool hasLowOccupancy(const KernelEvidence& of) {
  const double occupancy = of.values.theoreticalOccupancyPercent.value_or(100) / 100;
  return of.values.waves.value_or(0) >= kFullWave &&
         (occupancy < kEnoughOccupancy ||
          (occupancy <= 0.5 && of.kernel.limiter == OccupancyLimiter::Blocks));
}

Bottleneck gridLimit(const KernelEvidence& of) {
  Bottleneck found = of.atLaunch(Cause::SmallGrid);
  found.evidence = {{kBlocks, of.kernel.blocks()},
                    {kSms, of.smCount},
                    {kThreads, of.kernel.threadsPerBlock()},
                    {kOccupancyPercent, 100 * gridFill(of)}};
  return found;
}

bool hasSmallGrid(const KernelEvidence& of) {
  return of.values.waves.value_or(1) < kFullWave &&
         (of.kernel.blocks() < of.smCount || gridFill(of) < kEnoughOccupancy);
}

// More warps help only a kernel whose units are idle. `contended` is the utilisation that its atomics amount
// to.
void addLaunchFlaws(const KernelEvidence& of, double contended, std::vector<Flaw>& flaws) {
  const bool usesAllSms = of.kernel.blocks() >= of.smCount;
  // Blocks of less than a warp multiply the instructions and the atomics, so busy units do not excuse them.
  if (const double lanes = of.kernel.threadsPerBlock() / kWarpSize; lanes < 1 && hasLowOccupancy(of)) {
    flaws.push_back({occupancyLimit(of), std::min(1 - lanes, headroomAt(std::max(of.dram, of.l2)))});
    return;
  }
  const double busiest = std::max(of.busiest, contended);
  if (!of.values.smPercent || (busiest >= kLatencyBoundBelow && usesAllSms)) return;
  if (hasLowOccupancy(of)) {
    const double fill = of.values.theoreticalOccupancyPercent.value_or(100) / 100;
    const double throttled = of.stalled({"not_selected", "math", "mio", "lg", "tex"});
    flaws.push_back({occupancyLimit(of), std::min(1 - fill, headroomAt(busiest)) * (1 - throttled)});
  }
  // Work that is spent in synchronising does not spread over more blocks.
  if (hasSmallGrid(of))
    flaws.push_back(
        {gridLimit(of), std::min(1 - gridFill(of), headroomAt(busiest)) * (1 - of.stalled({"barrier"}))});
  if (const double balance = of.values.smBalancePercent.value_or(100) / 100; usesAllSms && balance < 0.7) {
    Bottleneck found = of.atDefinition(Cause::LoadImbalance);
    found.evidence = {{kBusyPercent, 100 * balance}};
    flaws.push_back({found, std::min(1 - balance, headroomAt(busiest))});
  }
}

// sinf, cosf and tanf reduce a huge argument with a local array and a few doubles, in code that seldom runs.
std::set<SourceLine> linesOfTrigonometry(const KernelEvidence& of) {
  std::set<SourceLine> lines;
  for (const Instruction& each : of.code) {
    if (sass::mnemonic(each) == "I2F.F64.S64") lines.insert(each.source);
  }
  for (const Instruction& each : of.code) {
    if (sass::isFp64(each) && sass::opcode(each) != "DMUL" && sass::mnemonic(each) != "I2F.F64.S64" &&
        sass::mnemonic(each) != "F2F.F32.F64")
      lines.erase(each.source);
  }
  return lines;
}

// One for each line that has such instructions, those with the most first.
void addSuspectedLines(const KernelEvidence& of, Cause cause, bool (*isSuspect)(const Instruction&),
                       std::vector<Bottleneck>& suspects) {
  constexpr std::size_t kMaxLines = 3;
  std::set<SourceLine> skipped = linesOfTrigonometry(of);
  for (std::size_t line = 0; line < kMaxLines; ++line) {
    const auto count = [&](const Instruction& each, std::size_t) {
      return isSuspect(each) && !skipped.contains(each.source) ? 1.0 : 0.0;
    };
    if (of.sum(count) == 0) return;
    Bottleneck& found = suspects.emplace_back(of.atHeaviestLine(cause, count));
    const double all = of.sum(count);
    skipped.insert({found.file, found.line});
    found.evidence = {{kCount, all - of.sum(count)}, {kRegisters, of.values.registers.value_or(0)}};
  }
}

}  // namespace

double headroomAt(double utilisation) { return std::max(1 - (utilisation / kPracticalPeak), 0.0); }

std::vector<Flaw> measuredFlaws(const KernelEvidence& evidence) {
  std::vector<Flaw> flaws{atomics(evidence)};
  addLaunchFlaws(evidence, flaws[0].cost, flaws);
  for (const auto rule :
       {bankConflicts, uncoalescedAccesses, registerSpills, divergence, doublePrecision, barriers})
    flaws.push_back(rule(evidence));
  return flaws;
}

std::vector<Bottleneck> suspectedFlaws(const KernelEvidence& evidence) {
  std::vector<Bottleneck> suspects;
  if (hasSmallGrid(evidence)) suspects.push_back(gridLimit(evidence));
  addSuspectedLines(evidence, Cause::RegisterSpills, sass::isLocalAccess, suspects);
  addSuspectedLines(evidence, Cause::Fp64, sass::isFp64, suspects);
  if (hasLowOccupancy(evidence)) suspects.push_back(occupancyLimit(evidence));
  return suspects;
}

}  // namespace ks
