#include "profiling/report/report_parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "profiling/analysis/answer.h"
#include "profiling/analysis/sweep.h"
#include "profiling/base/process.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

std::string textOf(const Json& value) {
  if (value.is_string()) return value;
  if (!value.is_structured()) return value.is_null() ? "" : dump(value);
  Argv parts;
  for (const auto& [key, each] : value.items())
    parts.push_back((value.is_object() ? key + "=" : "") + textOf(each));
  return fmt::format("{}", fmt::join(parts, value.is_object() ? " " : "; "));
}

}  // namespace

Report::Table Report::Table::withoutBlankColumns() const {
  Table table = *this;
  for (auto column = std::ssize(head) - 1; column >= 0; --column) {
    if (!std::ranges::all_of(rows, [&](const auto& row) { return row[column].text.empty(); })) continue;
    table.head.erase(table.head.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

std::string titleOfProblem(const Run& run, const Case& row) {
  if (!row.workload.empty()) return row.workload;
  const std::string telling = toString(run.fact("/imported_from").empty() ? sweptIn(run, row) : row.params);
  return telling.empty() ? row.op : row.op + ", " + telling;
}

Report::Table machineOf(const Run& run) {
  Report::Table table;
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) table.rows.push_back({{name, Report::Tone::Muted}, {value}});
  };
  add("Started", run.fact("/started"));
  add("Measured by", run.fact("/imported_from"));
  Argv devices;
  for (const Case& row : run.cases) {
    const std::string name = deviceName(run, row);
    if (name.empty() || std::ranges::count(devices, row.device + name) > 0) continue;
    devices.push_back(row.device + name);
    add(row.device.starts_with("cuda") ? "GPU" : "Processor", name);
  }
  for (const auto& [name, key] : {std::pair("Driver", "driver"),
                                  {"CUDA", "cuda_runtime"},
                                  {"libtorch", "libtorch"},
                                  {"System", "system"},
                                  {"KernelScope", "kernelscope"},
                                  {"Build", "build"}})
    add(name, run.fact(std::string("/machine/") + key));
  for (std::size_t i = 0; i < run.header.value("inputs", Json::array()).size(); ++i) {
    const std::string hash = run.fact(fmt::format("/inputs/{}/files/0/sha256", i));
    add("Input", run.fact(fmt::format("/inputs/{}/name", i)) +
                     (hash.empty() ? "" : ", SHA-256 " + hash.substr(0, 16) + "…"));
  }
  return table;
}

Report::Table flattened(const Json& objects, const std::vector<std::string>& keys) {
  Report::Table table{keys};
  for (const auto& object : objects) {
    auto& row = table.rows.emplace_back();
    for (const auto& key : keys) row.push_back({textOf(object.value(key, Json()))});
  }
  return table;
}

}  // namespace ks
