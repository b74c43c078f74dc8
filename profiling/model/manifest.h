#pragma once

#include <map>
#include <string>
#include <vector>

#include "profiling/model/machine.h"
#include "profiling/model/request.h"

namespace ks {

enum class RunStatus : std::uint8_t { Unfinished, Stopped, Disconnected, Complete };
/// The program whose results a run was imported from.
enum class Origin : std::uint8_t { KernelScope, Nvbench, GoogleBenchmark, NsightCompute };

/// The contents of run.json: what was asked for, on which inputs, and on which machine.
struct RunManifest {
  RunStatus status = RunStatus::Unfinished;
  std::string started{};  ///< ISO 8601
  Origin origin = Origin::KernelScope;
  RunArguments request{};
  DeviceId device{};  ///< that the reference ran on
  std::vector<InputFacts> inputs{};
  std::map<std::string, std::string> opFolders{};  ///< of the user's ops, by the op's name
  std::map<std::string, std::string> userFiles{};  ///< the SHA-256 of each source of the user's, by path
  MachineInfo machine{};
  std::vector<OpSpec> specs{};
  std::string traceProblem{};     ///< why there is no Nsight Systems trace, or what it lacks
  std::string countersProblem{};  ///< why a case that was to be profiled has no hardware counters

  bool isImported() const { return origin != Origin::KernelScope; }
  /// Blank if the machine's description lacks the device.
  std::string nameOf(const DeviceId& id) const;
  /// The command that repeats the run. Imported results have none.
  Argv command() const;
  /// The command that repeats one case, beside its reference.
  Argv command(const Case& row) const;
  /// What names the case's op on a command line: its folder, or else its name.
  const std::string& opArgument(const Case& row) const;
};

std::string toString(RunStatus status);
/// Such as "nvbench"; blank for KernelScope itself.
std::string toString(Origin origin);

Json toJson(const RunManifest& manifest);
void fromJson(const Json& json, RunManifest& manifest);

}  // namespace ks
