#include "profiling/supervisor/supervisor.h"

#include <fmt/format.h>

#include <ctime>

#include "profiling/supervisor/trace_pass.h"

namespace ks {
namespace {

std::string nowInUtc() {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::string text(32, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &utc)));
  return text;
}

Json describe(const Request& request, const Plan& plan, const Catalogue& catalogue,
              const Extensions& extensions) {
  Json specs = Json::array();
  std::vector<std::string> ops;
  for (const auto& group : plan.groups) {
    if (!ops.empty() && ops.back() == group.spec.name) continue;
    ops.push_back(group.spec.name);
    specs.push_back(toJson(group.spec));
  }
  Json settings = Json::object();
  for (const auto& [name, values] : request.settings) settings[name] = values;
  return {{"started", nowInUtc()},
          {"request",
           {{"command", request.bench ? "bench" : "run"},
            {"ops", ops},
            {"settings", settings},
            {"variants", request.variants},
            {"workloads", request.workloads},
            {"device", plan.device},
            {"timeout_s", request.timeoutSeconds},
            {"quick", request.quick},
            {"stress", request.stress},
            {"edge_cases", request.edgeCases},
            {"nsys", request.nsys},
            {"sanitize", request.placement.sanitize},
            {"launcher", request.placement.launcher},
            {"kernels", request.kernels},
            {"keep", request.bench ? "none" : (request.keepFull ? "full" : "views")}}},
          {"command", commandFor(request)},
          {"device_name", std::ranges::find(catalogue.devices, plan.device, &Catalogue::Device::id)->name},
          {"inputs", plan.inputFacts},
          {"own_files", extensions.describe()},
          {"machine", catalogue.machine},
          {"specs", specs}};
}

void resolve(Connection& connection, Group& group) {
  // A worker that is lost here has no row to cost, so it gets one more try.
  for (int attempt = 1;; ++attempt) {
    try {
      group.params =
          paramsFromJson(askAbout(connection, group, {"resolve", {{"params", toJson(group.params)}}}).body);
      return;
    } catch (const WorkerLost& lost) {
      if (attempt == 2)
        throw MachineError(
            fmt::format("cannot prepare {}: {}\n{}", group.spec.name, lost.what(), connection.takeLog()));
      connection.drop();
    }
  }
}

}  // namespace

Catalogue queryCatalogue(const Placement& placement, const Observer& observer) {
  return Connection(placement, Request().timeoutSeconds, observer.stopRequested).start();
}

std::filesystem::path execute(const Request& given, const Observer& observer) {
  const auto start = std::chrono::steady_clock::now();
  if (given.nsys && given.placement.sanitize)
    throw InputError("nsys and compute-sanitizer cannot both watch one run");
  Extensions extensions(given);
  Connection connection(given.placement, given.timeoutSeconds, observer.stopRequested);
  std::unique_ptr<RunWriter> writer;
  try {
    observer.progress(0, 0, "worker",
                      given.placement.launcher.empty()
                          ? "starting"
                          : "starting through " + withoutVariables(given.placement.launcher));
    Catalogue catalogue = connection.start();
    const Request request = extensions.install(
        connection, catalogue, [&](const std::string& file) { observer.progress(0, 0, file, "building"); });
    Plan plan = makePlan(request, catalogue);
    int total = 0;
    for (auto& group : plan.groups) {
      if (!request.bench) resolve(connection, group);
      total += static_cast<int>(group.variants.size());
    }
    const Json header = describe(given, plan, catalogue, extensions);
    writer = std::make_unique<RunWriter>(request.out, labelOf(request, plan), header);
    observer.folderChanged(writer->folder());
    RunContext context{request, observer, extensions, connection, *writer, header.at("request").at("keep"),
                       start,   total};
    for (int group = 0; group < std::ssize(plan.groups); ++group)
      runGroup(context, plan.groups[group], group);
    if (request.nsys) recordTrace(context, plan);
    writer->finish("complete");
    connection.close();
  } catch (const Stopped&) {
    if (!writer) return {};
    writer->finish("stopped");
  } catch (const ConnectionLost& lost) {
    if (!writer) throw;
    writer->finish("disconnected");
    observer.folderChanged(writer->folder());
    throw ConnectionLost(
        fmt::format("{}\nThe cases so far are kept in {}", lost.what(), writer->folder().string()));
  }
  return writer->folder();
}

}  // namespace ks
