#include "profiling/counters/ncu.h"

#include <fmt/format.h>

#include <charconv>

#include "profiling/trace/nsys.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// Half of the passes of `--set full`.
constexpr std::array kSections{
    "SpeedOfLight", "ComputeWorkloadAnalysis",      "MemoryWorkloadAnalysis", "LaunchStats",
    "Occupancy",    "MemoryWorkloadAnalysis_Chart", "SourceCounters"};
// ncu passes over those that a GPU lacks.
constexpr const char* kExtraMetrics =
    "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed,sm__cycles_active.max,"
    "dram__bytes_read.sum,dram__bytes_write.sum,dram__bytes_op_read.sum,dram__bytes_op_write.sum,"
    "l1tex__m_xbar2l1tex_read_bytes.sum,l1tex__m_l1tex2xbar_write_bytes.sum";

// The number after `key` in a file of /proc, or 0.
std::uint64_t procValue(std::string_view text, std::string_view key, int base) {
  const auto at = text.find(key);
  if (at == std::string_view::npos) return 0;
  text.remove_prefix(at + key.size());
  const std::string_view word = takeWord(text);
  std::uint64_t value = 0;
  std::from_chars(word.data(), word.data() + word.size(), value, base);
  return value;
}

}  // namespace

fs::path findNcu() {
  if (const std::string chosen = variable("KERNELSCOPE_NCU"); !chosen.empty()) return findProgram({chosen});
  if (fs::path found = findNsight("ncu"); !found.empty()) return found;
  // Nsight Compute has an nsys in host/target-linux-x64.
  std::error_code ignored;
  const fs::path nsys = fs::canonical(findNsys(), ignored);
  return nsys.empty() ? nsys : findProgram({nsys.parent_path().parent_path().parent_path() / "ncu"});
}

fs::path findNcuUi() {
  const fs::path ncu = findNcu();
  const fs::path beside = ncu.empty() ? ncu : findProgram({ncu.parent_path() / "ncu-ui"});
  return beside.empty() ? findNsight("ncu-ui") : beside;
}

std::string howToGetNcu() {
  if (!variable("KERNELSCOPE_NCU").empty())
    return "KERNELSCOPE_NCU names no program; set it to the ncu of Nsight Compute, or unset it.";
  return "No ncu was found. Install NVIDIA's Nsight Compute (conda-forge's nsight-compute will do); then put "
         "it on "
         "PATH, or name it in KERNELSCOPE_NCU or in the window's File menu.";
}

std::string howToAllowCounters() {
  return "To allow them for all users, run `echo 'options nvidia NVreg_RestrictProfilingToAdminUsers=0' | "
         "sudo tee "
         "/etc/modprobe.d/nvidia-profiling.conf`, then `sudo update-initramfs -u` (or `sudo dracut -f`), and "
         "reboot. "
         "A process may also have them as root, with CAP_SYS_ADMIN (`docker run --cap-add=SYS_ADMIN`), or "
         "from driver "
         "565 on with CAP_PERFMON. Under WSL, allow them in the NVIDIA Control Panel's developer settings.";
}

bool areCountersDenied(std::string_view parameters, std::string_view status) {
  constexpr std::uint64_t kSysAdminOrPerfmon = (1ULL << 21U) | (1ULL << 38U);
  return procValue(parameters, "RmProfilingAdminOnly:", 10) != 0 &&
         (procValue(status, "CapEff:", 16) & kSysAdminOrPerfmon) == 0;
}

Argv profilingCommand(const fs::path& ncu, const fs::path& report, int launches) {
  Argv command{ncu,
               "--config-file=off",
               "--clock-control=none",
               "--pipeline-boost-state=dynamic",
               "--profile-from-start=off",
               "--import-source=yes",
               fmt::format("--metrics={}", kExtraMetrics),
               fmt::format("--launch-count={}", kMaxProfiledLaunches)};
  for (const char* section : kSections) command.push_back(fmt::format("--section={}", section));
  if (launches > kMaxProfiledLaunches)
    command.insert(command.end(), {"--kernel-name-base=mangled", "--kernel-id=:::1"});
  command.push_back("--export=" + report.string());
  return command;
}

std::string whyNoCounters(const fs::path& ncu, std::string_view log) {
  constexpr std::size_t kMaxBytes = 600;
  const auto says = [&](std::string_view text) { return log.find(text) != std::string_view::npos; };
  if (says("ERR_NVGPUCTRPERM"))
    return "The driver denies this user the GPU's performance counters (ERR_NVGPUCTRPERM). " +
           howToAllowCounters();
  if (says("driver resource was unavailable"))
    return "Another program holds the GPU's performance counters. End any other profiler, or pause DCGM with "
           "`dcgmi profile --pause`.";
  const auto error = log.find("==ERROR==");
  return fmt::format(
      "{} collected no counters. It says: {}", ncu.string(),
      trim(log.substr(error != std::string_view::npos ? error : log.size() - std::min(log.size(), kMaxBytes),
                      kMaxBytes)));
}

}  // namespace ks
