#include "profiling/model/diagnosis_text.h"

#include <algorithm>
#include <cmath>

#include "profiling/base/language.h"
#include "profiling/model/listing.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

using Cause = Bottleneck::Cause;
using namespace evidence;

struct CauseText {
  std::string bound;  ///< what follows "Bound by"
  std::string finding, evidence, advice;
};

// The figures of a bottleneck's evidence, as text.
struct Figures {
  const Bottleneck& bottleneck;

  bool has(const char* name) const { return bottleneck.evidence.contains(name); }
  double number(const char* name) const {
    return has(name) ? std::fmin(std::fmax(bottleneck.evidence.at(name), 0), 1e18) : 0;
  }
  std::string count(const char* name) const { return formatCount(std::llround(number(name))); }
  std::string percent(const char* name) const { return count(name) + "%"; }
  std::string factor(const char* name) const { return fmt::format("{:.1f}×", number(name)); }
  std::string bytes(const char* name) const { return formatBytes(static_cast<std::size_t>(number(name))); }
};

CauseText ofBankConflicts(const Figures& of) {
  return {
      phrase("shared memory"),
      of.number(kWays) < 1.95 ? phrase("bank conflicts") : phrase("{}-way bank conflicts", of.count(kWays)),
      phrase("{} of shared memory's wavefronts are excess, and L1 is at {} of its peak.",
             of.percent(kExcessPercent), of.percent(kBusyPercent)),
      phrase("Pad each row of the array by one element, or swizzle its index, so that a warp's lanes reach "
             "different banks.")};
}

CauseText ofUncoalescedAccesses(const Figures& of) {
  return {
      phrase("global memory"), phrase("uncoalesced accesses"),
      phrase("The line touches {} the sectors that it needs, and {} of the kernel's sectors are excess.",
             of.factor(kFactor), of.percent(kExcessPercent)),
      phrase(
          "Let adjacent lanes access adjacent addresses: swap the indices, split an array of structures, or "
          "transpose through shared memory.")};
}

CauseText ofLowOccupancy(const Figures& of) {
  CauseText text{phrase("latency"),
                 phrase("an occupancy of {}, limited by {},", of.percent(kOccupancyPercent),
                        describe(of.bottleneck.limiter)),
                 phrase("A block has {} threads and {} of shared memory, and a thread has {} registers.",
                        of.count(kThreads), of.bytes(kBytes), of.count(kRegisters)),
                 phrase("Use 128 or 256 threads a block.")};
  if (of.bottleneck.limiter == OccupancyLimiter::Registers)
    text.advice = phrase("Unroll less, keep fewer values live, or cap the registers with __launch_bounds__.");
  if (of.bottleneck.limiter == OccupancyLimiter::SharedMemory)
    text.advice = phrase("Ask for less shared memory, or let more threads share it.");
  return text;
}

CauseText ofSmallGrid(const Figures& of) {
  return {phrase("the size of the grid"),
          of.number(kBlocks) == 1 ? phrase("one block for {} SMs", of.count(kSms))
                                  : phrase("{} blocks for {} SMs", of.count(kBlocks), of.count(kSms)),
          phrase("With {} threads a block, the grid fills {:.2g}% of the GPU's warp slots.",
                 of.count(kThreads), of.number(kOccupancyPercent)),
          phrase("Launch more blocks: give each thread less work, or put another axis into the grid.")};
}

CauseText ofRegisterSpills(const Figures& of) {
  return {
      phrase("local memory"), phrase("register spills or a local array"),
      of.has(kBytes) ? phrase("{} move to and from local memory, at {} registers a thread.", of.bytes(kBytes),
                              of.count(kRegisters))
                     : phrase("{} instructions load or store local memory, at {} registers a thread.",
                              of.count(kCount), of.count(kRegisters)),
      phrase(
          "Index a thread's arrays only with constants, by unrolling their loops; keep fewer values live; or "
          "relax __launch_bounds__.")};
}

CauseText ofDivergence(const Figures& of) {
  return {phrase("divergence"), phrase("{} of 32 lanes active", of.count(kActiveThreads)),
          phrase("Over the whole kernel, {} of the lanes of its instructions are idle.",
                 of.percent(kExcessPercent)),
          std::fmod(of.number(kThreads), 32) != 0 && of.number(kThreads) < 64
              ? phrase("A block has only {} threads: make that a multiple of 32.", of.count(kThreads))
              : phrase("Give a warp's lanes the same branches and trip counts: group like work, or let the "
                       "whole warp "
                       "share each item.")};
}

CauseText ofFp64(const Figures& of) {
  CauseText text{
      phrase("double precision"), phrase("FP64 instructions"),
      phrase(
          "Warps execute {} FP64 instructions and conversions, and the FP64 pipeline is at {} of its peak.",
          of.count(kCount), of.percent(kBusyPercent)),
      phrase("If float is enough, write literals as 0.5f, and call expf and sqrtf on floats.")};
  if (!of.has(kBusyPercent))
    text.evidence = phrase("Its SASS has {} FP64 instructions and conversions.", of.count(kCount));
  if (!of.has(kCount))
    text.evidence = phrase("The FP64 pipeline is at {} of its peak.", of.percent(kBusyPercent));
  return text;
}

CauseText ofAtomics(const Figures& of) {
  return {phrase("atomics"), phrase("serialised updates"),
          phrase("Threads execute {} atomic instructions.", of.count(kCount)),
          phrase("Sum in registers first, then across the warp or the block, so that few atomics reach one "
                 "address.")};
}

CauseText ofLaunchOverhead(const Figures& of) {
  const std::string mean = formatTime(of.number(kMeanNs) / 1e6);
  if (of.number(kCount) <= 1)
    return {phrase("launch overhead"), phrase("a kernel of only {}", mean),
            phrase("Most of that is the fixed cost of any launch."),
            phrase("Give the launch more work: batch calls, or fuse it with the kernel before or after it.")};
  return {phrase("launch overhead"), phrase("{} launches in one call", of.count(kCount)),
          phrase("On average, each runs for only {}.", mean),
          phrase("Put the loop into one kernel's grid, fuse the kernels, or replay them as a CUDA graph.")};
}

CauseText ofBarriers(const Figures& of) {
  return {phrase("synchronisation"), phrase("warps wait at the barrier"),
          phrase("{} of all samples are of warps that wait at a barrier.", of.percent(kStallPercent)),
          phrase("Even out the warps' work before it, synchronise less often, or use smaller blocks.")};
}

CauseText ofLoadImbalance(const Figures& of) {
  return {phrase("load imbalance"), phrase("a few blocks that outlast the rest"),
          phrase("The average SM is busy for {} as long as the busiest.", of.percent(kBusyPercent)),
          phrase("Split the longest blocks' work, or start those blocks first.")};
}

CauseText ofExcessTraffic(const Figures& of) {
  return {
      phrase("DRAM bandwidth"), phrase("{} the op's minimum traffic", of.factor(kFactor)),
      phrase("The call moves {}, with DRAM at {} of its peak.", of.bytes(kBytes), of.percent(kDramPercent)),
      phrase("Fuse the passes over the data, or tile them so that what is read again is still in L2.")};
}

CauseText ofDramBound(const Figures& of) {
  constexpr double kNearPeak = 80;
  CauseText text{
      phrase("DRAM bandwidth"), phrase("{} of its peak", of.percent(kBusyPercent)),
      phrase("No other flaw costs much."),
      phrase("Only moving fewer bytes helps: use a narrower dtype, or fuse it with a neighbouring op.")};
  if (of.has(kFactor))
    text.evidence =
        of.number(kFactor) < 1.05
            ? phrase("It moves {}, which is no more than the op's minimum traffic.", of.bytes(kBytes))
            : phrase("It moves {}, which is {} the op's minimum traffic.", of.bytes(kBytes),
                     of.factor(kFactor));
  if (of.number(kBusyPercent) < kNearPeak)
    text.advice = phrase(
        "Accesses of 16 bytes, if it has narrower ones, may gain a little. Beyond that, only moving fewer "
        "bytes helps.");
  return text;
}

CauseText ofBusyUnit(const Figures& of) {
  CauseText text{
      phrase("compute throughput"), phrase("{} of its peak", of.percent(kBusyPercent)),
      phrase("DRAM is at {} of its peak.", of.percent(kDramPercent)),
      phrase(
          "Execute fewer instructions: hoist index arithmetic out of loops, avoid 64-bit division, or give "
          "a thread several elements.")};
  if (of.bottleneck.cause == Cause::L2Bound) {
    text.bound = phrase("L2 bandwidth");
    text.advice = phrase("Reuse data within a block, through shared memory or registers.");
  } else if (of.bottleneck.cause == Cause::L1Bound) {
    text.bound = phrase("L1 and shared memory bandwidth");
    text.advice = phrase(
        "Reuse each loaded value in registers, by giving a thread several outputs, and load 16 bytes at a "
        "time.");
  }
  return text;
}

CauseText ofLatency(const Figures& of) {
  const std::string& stall = of.bottleneck.stall;
  return {
      phrase("latency"),
      stall.empty() ? phrase("no unit near its peak") : phrase("{} stalls", describeStall(stall).name),
      phrase("The busiest unit is at {} of its peak.", of.percent(kBusyPercent)) +
          (stall.empty() ? "" : " " + describeStall(stall).meaning),
      stall == "long_sb"
          ? phrase(
                "Keep more loads in flight: use 16-byte loads, and issue several before the first is used.")
          : phrase(
                "Give each thread independent work, so that one result's latency hides behind another's.")};
}

// In the order of Cause.
constexpr std::array kTextOfCause{ofBankConflicts,  ofUncoalescedAccesses,
                                  ofLowOccupancy,   ofSmallGrid,
                                  ofRegisterSpills, ofDivergence,
                                  ofFp64,           ofAtomics,
                                  ofLaunchOverhead, ofBarriers,
                                  ofLoadImbalance,  ofExcessTraffic,
                                  ofDramBound,      ofBusyUnit,
                                  ofBusyUnit,       ofBusyUnit,
                                  ofLatency};

std::string whereAndHowMuch(const Bottleneck& bottleneck, const std::string& finding) {
  const std::string line = SourceLine{bottleneck.file, bottleneck.line}.label();
  if (line.empty())
    return bottleneck.kernel.empty() ? finding : phrase("{} in {}", finding, bottleneck.kernel);
  // A store or an atomic delays later instructions more than its own, so a small share would mislead.
  if (!bottleneck.samples || *bottleneck.samples < 0.05) return phrase("{} at {}", finding, line);
  const double percent = 100 * *bottleneck.samples;
  if (!bottleneck.isFlaw() && bottleneck.cause != Cause::Latency)
    return phrase("{}, with {:.0f}% of samples at {}", finding, percent, line);
  return phrase("{} at {}, {:.0f}% of samples", finding, line, percent);
}

}  // namespace

BottleneckText describe(const Bottleneck& bottleneck) {
  const Figures figures{bottleneck};
  const auto [bound, finding, evidence, advice] =
      kTextOfCause.at(static_cast<std::size_t>(bottleneck.cause))(figures);
  const std::string what = whereAndHowMuch(bottleneck, finding);
  if (!bottleneck.isFlaw() && figures.has(kLacksSourceCounters))
    return {phrase("Bound by {}: {}.", bound, what),
            phrase("The report has no source counters, so bank conflicts, uncoalesced accesses, divergence "
                   "and atomics could not be checked."),
            phrase("Profile it again with --set full.")};
  if (!bottleneck.isFlaw()) return {phrase("Bound by {}: {}.", bound, what), evidence, advice};
  if (!bottleneck.atStake) return {phrase("Possible cause, not measured: {}.", what), evidence, advice};
  const double percent = 100 * *bottleneck.atStake;
  if (*bottleneck.atStake >= Bottleneck::kMinAtStake)
    return {phrase("Bound by {}: {}.", bound, what),
            evidence + " " + phrase("Up to {:.0f}% of the time is at stake.", percent), advice};
  return {phrase("Little time at stake: {}.", what),
          evidence + " " +
              phrase("Something else bounds the call, so mending this alone saves at most {:.0f}%.", percent),
          advice};
}

std::string nameOf(Cause cause) {
  return std::array{phrase("bank conflicts"),
                    phrase("uncoalesced accesses"),
                    phrase("low occupancy"),
                    phrase("a small grid"),
                    phrase("register spills"),
                    phrase("divergence"),
                    phrase("double precision"),
                    phrase("atomics"),
                    phrase("launch overhead"),
                    phrase("synchronisation"),
                    phrase("load imbalance"),
                    phrase("excess DRAM traffic"),
                    phrase("DRAM bandwidth"),
                    phrase("L2 bandwidth"),
                    phrase("L1 and shared memory bandwidth"),
                    phrase("compute throughput"),
                    phrase("latency")}
      .at(static_cast<std::size_t>(cause));
}

std::string describe(OccupancyLimiter limiter) {
  return std::array{phrase("the SM's warp slots"), phrase("registers"), phrase("shared memory"),
                    phrase("the number of blocks on an SM")}
      .at(static_cast<std::size_t>(limiter));
}

StallText describeStall(const std::string& reason) {
  const std::map<std::string, StallText> known{
      {"barrier", {"Barrier", phrase("The warp waits at a barrier for the rest of its block.")}},
      {"branch_resolving", {"Branch Resolving", phrase("The warp waits for a branch's target.")}},
      {"dispatch", {"Dispatch", phrase("The dispatcher holds back the warp's instruction.")}},
      {"drain", {"Drain", phrase("The warp has exited, and waits for its stores and atomics.")}},
      {"gmma", {"GMMA", phrase("The warp waits for its warpgroup's matrix instructions.")}},
      {"imc", {"IMC Miss", phrase("The warp waits for a miss in the constant cache.")}},
      {"lg", {"LG Throttle", phrase("The queue of global and local memory instructions is full.")}},
      {"long_sb", {"Long Scoreboard", phrase("The warp waits for a load from global or local memory.")}},
      {"math", {"Math Pipe Throttle", phrase("The instruction's pipeline is busy.")}},
      {"membar", {"Membar", phrase("The warp waits at a memory fence.")}},
      {"mio",
       {"MIO Throttle",
        phrase("The queue of shared memory, conversion and special function instructions is full.")}},
      {"no_inst", {"No Instruction", phrase("The warp waits for an instruction to be fetched.")}},
      {"not_selected", {"Not Selected", phrase("The warp is ready, but another one issues.")}},
      {"selected", {"Selected", phrase("The warp issues an instruction.")}},
      {"short_sb",
       {"Short Scoreboard", phrase("The warp waits for shared memory, a shuffle or a special function.")}},
      {"sleep", {"Sleeping", phrase("The warp sleeps or has yielded.")}},
      {"tex", {"Tex Throttle", phrase("The texture queue, which FP64 shares on some GPUs, is full.")}},
      {"wait", {"Wait", phrase("The warp waits for the fixed latency of its last instruction.")}}};
  const auto found = known.find(reason);
  return found != known.end() ? found->second : StallText{reason, ""};
}

std::vector<std::pair<std::string, double>> rankStalls(const Stalls& stalls) {
  std::vector<std::pair<std::string, double>> ranked;
  double total = 0;
  for (const auto& [reason, count] : stalls) total += count;
  for (const auto& [reason, count] : stalls) {
    if (count > 0) ranked.emplace_back(reason, count / total);
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.second; });
  return ranked;
}

}  // namespace ks
