// What a case keeps of Nsight Compute's counters, and the bottlenecks that they show. docs/counters.md gives
// the method.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/json.h"

namespace ks {

/// Warp samples, by Nsight Compute's short name of the stall reason, such as "long_sb".
using Stalls = std::map<std::string, double>;

/// What keeps more blocks off an SM.
enum class OccupancyLimiter : std::uint8_t { Warps, Registers, SharedMemory, Blocks };
inline constexpr std::array kLimiterNames{"warps", "registers", "shared_memory", "blocks"};

/// Any of them may be absent, since GPUs and reports differ. counterDescriptions() says what each is.
struct CounterValues {
  using Value = std::optional<double>;

  Value durationNs, smPercent, memoryPercent, issuePercent, fp64Percent, l1Percent, l2Percent, dramPercent;
  Value l2AtomicPercent, busiestL2AtomicPercent, smActivePercent, smBalancePercent;
  Value globalBytes, localBytes, l2ReadBytes, l2WriteBytes, dramReadBytes, dramWriteBytes;
  Value l1HitPercent, l2HitPercent, excessSectorsPercent, excessWavefrontsPercent;
  Value theoreticalOccupancyPercent, achievedOccupancyPercent, waves, registers, sharedBytes;
  Value smCycles, instructions, activeThreads, flops;

  /// Read and written.
  Value dramBytes() const;
};

struct CounterDescription {
  enum class Unit : std::uint8_t { Nanoseconds, Percent, Bytes, Count, Ratio };
  /// How the kernels of one call make one value.
  enum class Total : std::uint8_t { Sum, MeanByTime, OfLongest };

  const char* name;  ///< for programs
  CounterValues::Value CounterValues::* value;
  Unit unit;
  Total total;
  std::string label{};  ///< blank for one that only the diagnosis uses
  std::string description{};

  /// Blank if the value is absent.
  std::string format(const CounterValues& values) const;
};

/// In the order shown, and in the language of the calling thread.
std::vector<CounterDescription> counterDescriptions();

struct KernelCounters {
  std::string name;  ///< demangled
  int launches = 1;  ///< in one call. The values are those of the first
  std::array<int, 3> grid{}, block{};
  OccupancyLimiter limiter = OccupancyLimiter::Warps;
  CounterValues values{};
  Stalls stalls{};

  double blocks() const { return 1.0 * grid[0] * grid[1] * grid[2]; }
  double threadsPerBlock() const { return 1.0 * block[0] * block[1] * block[2]; }
  /// Of all of its launches.
  double totalNs() const { return launches * values.durationNs.value_or(0); }
};

/// The totals of some instructions.
struct InstructionCosts {
  double samples = 0;
  Stalls stalls{};
  double executed = 0;                          ///< by warps
  double threads = 0;                           ///< active when it was executed
  double predicatedOnThreads = 0;               ///< of those
  double wavefronts = 0, excessWavefronts = 0;  ///< of shared memory
  double sectors = 0, excessSectors = 0;        ///< of global memory
  double localSectors = 0;

  InstructionCosts& operator+=(const InstructionCosts& other);
};

struct HotLine {
  std::string file{};
  int line = 0;
  std::string text{};
  double share = 0;  ///< of the call's samples
  InstructionCosts costs{};
};

struct CaseCounters {
  bool isMeasured = true;  ///< otherwise it has only what needs no hardware counters
  std::string report{};    ///< the .ncu-rep, inside the run folder
  std::string listing{};   ///< likewise, the file of its Listing
  int smCount = 0;
  double coverage = 1;  ///< the share of the time in the call's kernels that is in those profiled
  std::optional<double> minTrafficBytes{};
  std::vector<KernelCounters> kernels{};
  std::vector<HotLine> hotLines{};

  /// All of a call's kernels as one, under the name and shape of the longest.
  KernelCounters total() const;
};

/// One entry of a diagnosis.
struct Bottleneck {
  /// Those from DramBound on are no flaws: they say what a kernel without flaws waits for.
  enum class Cause : std::uint8_t {
    BankConflicts,
    UncoalescedGlobal,
    LowOccupancy,
    SmallGrid,
    RegisterSpills,
    Divergence,
    Fp64,
    Atomics,
    LaunchOverhead,
    Barriers,
    LoadImbalance,
    ExcessTraffic,
    DramBound,
    L2Bound,
    L1Bound,
    ComputeBound,
    Latency
  };

  /// A flaw with less at stake does not bound its call.
  static constexpr double kMinAtStake = 0.15;

  Cause cause = Cause::Latency;
  std::string kernel{};  ///< its short name
  std::string file{};    ///< blank, and the line 0, without line information
  int line = 0;
  /// The most that mending it could save, as a fraction of the call's time. None without counters.
  std::optional<double> atStake{};
  /// The fraction of the kernel's samples that are on the line, or wait for its results.
  std::optional<double> samples{};
  std::map<std::string, double> evidence{};  ///< under the names in `evidence`
  OccupancyLimiter limiter = OccupancyLimiter::Warps;
  std::string stall{};  ///< the commonest reason, for Latency

  bool isFlaw() const { return cause < Cause::DramBound; }
};

/// Keys of Bottleneck::evidence.
namespace evidence {
inline constexpr const char* kWays = "ways";
inline constexpr const char* kExcessPercent = "excess_percent";
inline constexpr const char* kBusyPercent = "busy_percent";
inline constexpr const char* kDramPercent = "dram_percent";
inline constexpr const char* kOccupancyPercent = "occupancy_percent";
inline constexpr const char* kRegisters = "registers";
inline constexpr const char* kBytes = "bytes";
inline constexpr const char* kBlocks = "blocks";
inline constexpr const char* kThreads = "threads";
inline constexpr const char* kActiveThreads = "active_threads";
inline constexpr const char* kSms = "sms";
inline constexpr const char* kCount = "count";
inline constexpr const char* kFactor = "factor";
inline constexpr const char* kMeanNs = "mean_ns";
inline constexpr const char* kStallPercent = "stall_percent";
inline constexpr const char* kLacksSourceCounters = "lacks_source_counters";
}  // namespace evidence

/// "bank_conflicts"
std::string toString(Bottleneck::Cause cause);

Json toJson(const InstructionCosts& costs);
void fromJson(const Json& json, InstructionCosts& costs);
Json toJson(const KernelCounters& kernel);
void fromJson(const Json& json, KernelCounters& kernel);
Json toJson(const CaseCounters& counters);
void fromJson(const Json& json, CaseCounters& counters);
Json toJson(const Bottleneck& bottleneck);
void fromJson(const Json& json, Bottleneck& bottleneck);

}  // namespace ks
