#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <sstream>
#include <utility>

#include "app/cli/commands.h"
#include "app/cli/table.h"
#include "kernels/api/error.h"
#include "profiling/run/run_folder.h"
#include "profiling/run/supervisor.h"
#include "profiling/run/wording.h"

namespace ks::cli {
namespace {

volatile std::sig_atomic_t interruption = 0;

Request::Setting parseSetting(const std::string& text, bool sweep) {
  const auto equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw InputError(
        fmt::format("{}, not '{}'", sweep ? "--sweep takes NAME=A,B,C" : "--set takes NAME=VALUE", text));
  }
  Request::Setting setting{text.substr(0, equals), {}};
  std::istringstream values(text.substr(equals + 1));
  for (std::string value; std::getline(values, value, sweep ? ',' : '\0');) setting.second.push_back(value);
  return setting;
}

std::vector<std::string> inputNames(const Run& run) {
  std::vector<std::string> names;
  for (const auto& input : run.header.at("inputs")) names.push_back(input.at("name"));
  return names;
}

void printJson(const Run& run) {
  Json cases = Json::array();
  for (const auto& row : run.cases) {
    Json json = toJson(row);
    // The raw samples and the ranges stay in the run folder.
    for (auto& series : json["timings"]) {
      series["samples"] = series["samples_ms"].size();
      series.erase("samples_ms");
    }
    for (auto& stage : json["stages"]) stage.erase("samples_ms");
    json.erase("ranges");
    const auto gain = speedupOverReference(run.cases, row);
    json["speedup"] = gain ? Json{{"factor", gain->factor}, {"mode", gain->mode}} : Json();
    cases.push_back(std::move(json));
  }
  const bool onGpu = run.header.at("request").at("device") != "cpu";
  fmt::print("{}\n", dump({{"folder", run.folder.string()},
                           {"status", run.header.at("status")},
                           {"card", onGpu ? run.header.at("device_name") : Json()},
                           {"input", inputNames(run).front()},
                           {"inputs", run.header.at("inputs")},
                           {"machine", run.header.at("machine")},
                           {"cases", cases}},
                          2));
}

void printStages(std::span<const Case> group) {
  Table table;
  for (const auto& row : group) {
    if (row.stages.empty()) continue;
    if (table.empty()) {
      table.push_back({"by stage"});
      for (const auto& stage : row.stages) table.back().push_back(stage.name);
    }
    table.push_back({row.variant});
    for (const auto& [name, time] : row.stages) {
      table.back().push_back(
          fmt::format("{} ({})", formatTime(time.summary.median), describeMode(time.mode)));
    }
  }
  if (!table.empty()) printTable(table, 2);
}

void printGroup(const Run& run, std::span<const Case> group) {
  const Case& first = group.front();
  fmt::print("\n{}  {}\n", first.workload.empty() ? first.op : first.workload, toString(first.params));
  Table table{{"variant", "device", "verdict", "median", "timed as", "warm", "speed-up", "metrics"}};
  for (const auto& row : group) {
    const Series* headline = row.headline();

    table.push_back({row.variant, row.device, toString(row.judgement.verdict),
                     headline != nullptr ? formatSpread(headline->summary) : "",
                     headline != nullptr ? describeMode(headline->mode) : "",
                     row.warm() != nullptr ? formatTime(row.warm()->summary.median) : "",
                     formatSpeedup(speedupOverReference(run.cases, row), row), formatMetrics(row)});
  }
  printTable(table, 2);
  printStages(group);
  for (const auto& row : group) {
    if (!row.judgement.reason.empty()) fmt::print("  {}: {}\n", row.variant, row.judgement.reason);
    if (row.isReference() && !row.timingNote.empty()) fmt::print("  {}: {}\n", row.variant, row.timingNote);
    if (isFailure(row.judgement.verdict) && !row.log.empty())
      fmt::print("  {} printed:\n{}\n", row.variant, row.log);
  }
}

void printText(const Run& run) {
  for (const auto& name : inputNames(run)) fmt::print("input   {}\n", name);
  fmt::print("device  {}\n", run.header.at("device_name").get<std::string>());
  for (std::span<const Case> rest = run.cases; !rest.empty();) {
    const auto size = std::ranges::count(rest, rest.front().group, &Case::group);
    printGroup(run, rest.first(size));
    rest = rest.subspan(size);
  }
  fmt::print("\nfolder  {}\n", run.folder.string());
}

}  // namespace

int run(Arguments arguments) {
  Request& request = arguments.request;
  if (!(request.timeoutSeconds > 0))
    throw InputError(fmt::format("--timeout must be above 0 seconds, not {}", request.timeoutSeconds));
  for (const auto& text : arguments.sets) request.settings.push_back(parseSetting(text, false));
  for (const auto& text : arguments.sweeps) request.settings.push_back(parseSetting(text, true));
  request.inputs = loadInputs(arguments);
  for (const auto& input : request.inputs) {
    requireRunnable(*input);
    for (const auto& note : input->facts.at("notes"))
      fmt::print(stderr, "{}: {}\n", input->name, note.get<std::string>());
  }
  if (request.inputs.empty()) fmt::print(stderr, "no --input: using the built-in street scene\n");

  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int number) { interruption = number; });
  std::signal(SIGXFSZ, SIG_IGN);  // so that a quota is reported as a failed write
  Observer observer;
  observer.stopRequested = [] { return interruption != 0; };
  observer.progress = [announced = -1](int done, int total, const std::string& subject,
                                       const std::string& /*phase*/) mutable {
    if (total > 0 && std::exchange(announced, done) != done)
      fmt::print(stderr, "[{}/{}] {}\n", done + 1, total, subject);
  };
  if (const auto folder = execute(request, observer); !folder.empty()) {
    const Run run = Run::load(folder);
    (arguments.json ? printJson : printText)(run);
    if (interruption == 0) {
      return std::ranges::any_of(run.cases, [](const Case& row) { return isFailure(row.judgement.verdict); })
                 ? kKernelFailed
                 : kFine;
    }
  }
  fmt::print(stderr, "kernelscope: stopped\n");
  return 128 + interruption;
}

}  // namespace ks::cli
