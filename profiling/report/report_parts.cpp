#include "profiling/report/report_parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <nlohmann/json.hpp>
#include "profiling/analysis/sweep.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

std::string textOf(const Json& value) {
  if (value.is_string()) return value;
  if (!value.is_structured()) return value.is_null() ? "" : dump(value);
  std::vector<std::string> parts;
  for (const auto& [key, each] : value.items())
    parts.push_back((value.is_object() ? key + "=" : "") + textOf(each));
  return fmt::format("{}", fmt::join(parts, value.is_object() ? " " : "; "));
}

}  // namespace

std::string titleOfProblem(const Run& run, const Case& row) {
  if (!row.workload.empty()) return row.workload;
  const std::string telling = toString(run.manifest.isImported() ? row.params : sweptIn(run, row));
  return telling.empty() ? row.op : row.op + ", " + telling;
}

std::string firstLine(const std::string& text) { return text.substr(0, text.find('\n')); }

void addTable(Report::Section& section, Table table) {
  if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
}

void addText(Report::Section& section, const std::string& text, Tone tone) {
  if (!text.empty()) section.blocks.emplace_back(Report::Text{text, tone});
}

std::string nameOf(const Run& run) {
  return std::filesystem::weakly_canonical(run.folder).filename().string();
}

Table machineOf(const Run& run) {
  Table table;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) table.rows.push_back({{name, Tone::Muted}, {value}});
  };
  const RunManifest& manifest = run.manifest;
  add("Started", manifest.started);
  add("Measured by", toString(manifest.origin));
  for (const DeviceInfo& device : manifest.machine.devices) {
    if (std::ranges::count(run.cases, device.id, &Case::device) > 0)
      add(device.id.isGpu() ? "GPU" : "Processor", device.name);
  }
  add("Driver", manifest.machine.driver);
  add("CUDA", manifest.machine.cudaRuntime);
  add("libtorch", manifest.machine.libtorch);
  add("System", manifest.machine.system);
  add("KernelScope", manifest.machine.kernelscope);
  add("Build", manifest.machine.build);
  for (const InputFacts& input : manifest.inputs)
    add("Input",
        input.name + (input.files.empty() ? "" : ", SHA-256 " + input.files[0].sha256.substr(0, 16) + "…"));
  return table;
}

Table flattened(const Json& objects, const std::vector<std::string>& keys) {
  Table table = Table::withLabels(keys);
  for (const auto& object : objects) {
    auto& row = table.rows.emplace_back();
    for (const auto& key : keys) row.push_back({textOf(object.value(key, Json()))});
  }
  return table;
}

}  // namespace ks
