#include "profiling/model/manifest.h"

#include "profiling/model/core_json.h"

namespace ks {
namespace {

constexpr std::array kStatusNames{"unfinished", "stopped", "disconnected", "complete"};
constexpr std::array kOriginNames{"", "nvbench", "Google Benchmark", "Nsight Compute"};

}  // namespace

std::string RunManifest::nameOf(const DeviceId& id) const {
  const DeviceInfo* found = machine.find(id);
  return found != nullptr ? found->name : "";
}

Argv RunManifest::command() const { return isImported() ? Argv() : commandFor(request); }

Argv RunManifest::command(const Case& row) const {
  return isImported() ? Argv() : commandFor(narrowedTo(request, opArgument(row), row));
}

const std::string& RunManifest::opArgument(const Case& row) const {
  const auto folder = opFolders.find(row.op);
  return folder != opFolders.end() ? folder->second : row.op;
}

std::string toString(RunStatus status) { return kStatusNames.at(static_cast<std::size_t>(status)); }
std::string toString(Origin origin) { return kOriginNames.at(static_cast<std::size_t>(origin)); }

template <class Field>
void mapFields(Field& field, RunManifest& manifest) {
  field.named("status", manifest.status, kStatusNames);
  field.ifPresent("started", manifest.started);
  if (Field::kReads || manifest.isImported()) field.named("imported_from", manifest.origin, kOriginNames);
  if (!manifest.isImported()) {
    field("request", manifest.request);
    field.derived("command", [&] { return manifest.command(); });
    field("device", manifest.device);
    field.derived("device_name", [&] { return manifest.nameOf(manifest.device); });
    field("inputs", manifest.inputs);
    field("op_folders", manifest.opFolders);
    field("own_files", manifest.userFiles);
  }
  field("machine", manifest.machine);
  field.required("specs", manifest.specs);
  field.ifPresent("trace_problem", manifest.traceProblem);
  field.ifPresent("counters_problem", manifest.countersProblem);
}

Json toJson(const RunManifest& manifest) { return encodeFields(manifest); }
void fromJson(const Json& json, RunManifest& manifest) { decodeFields(json, manifest); }

}  // namespace ks
