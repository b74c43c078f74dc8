#include "profiling/supervisor/supervisor.h"

#include <fmt/format.h>

#include <ctime>

#include "profiling/model/run_notes.h"
#include "profiling/supervisor/counters_pass.h"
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

RunManifest manifestOf(const Request& request, const Plan& plan, const Catalogue& catalogue,
                       const Extensions& extensions) {
  RunManifest manifest{.started = nowInUtc(),
                       .request = request.portable(),
                       .device = plan.device,
                       .inputs = plan.inputFacts,
                       .opFolders = extensions.opFolders(),
                       .userFiles = extensions.fileHashes(),
                       .machine = catalogue.machine};
  for (const auto& group : plan.groups) {
    if (manifest.specs.empty() || manifest.specs.back().name != group.spec.name)
      manifest.specs.push_back(group.spec);
  }
  return manifest;
}

void resolve(Connection& connection, Group& group) {
  // A worker that is lost here has no row to cost, so it gets one more try.
  for (int attempt = 1;; ++attempt) {
    try {
      const Message answer = askAbout(connection, group, message::Resolve{.given = group.params});
      group.params = answer.expect<message::Resolved>().params;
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

Catalogue queryCatalogue(const Placement& placement, const Observer& observer, WorkerPool* pool) {
  return Connection(placement, Request().timeoutSeconds, observer.stopRequested, pool).start();
}

std::filesystem::path execute(const Request& given, const Observer& observer, WorkerPool* pool) {
  const auto start = std::chrono::steady_clock::now();
  if ((given.nsys || given.ncu) && given.placement.sanitize)
    throw InputError(
        fmt::format("{} and compute-sanitizer cannot both watch one run", given.nsys ? "nsys" : "ncu"));
  Extensions extensions(given);
  // The user's code may read files that nothing here knows of, so a run that the user starts loads it afresh.
  if (pool != nullptr && !given.isAutomatic && extensions.hasUserCode()) pool->dropLast();
  Connection connection(extensions.placement(), given.timeoutSeconds, observer.stopRequested, pool,
                        extensions.fixedCode());
  std::unique_ptr<RunWriter> writer;
  try {
    observer.progress({RunProgress::Step::StartingWorker, "worker",
                       given.placement.launcher.empty()
                           ? "starting"
                           : "starting through " + withoutVariables(given.placement.launcher)});
    Catalogue catalogue = connection.start();
    const Request request = extensions.install(connection, catalogue, [&](const std::string& file) {
      observer.progress({RunProgress::Step::Building, file, "building"});
    });
    Plan plan = makePlan(request, catalogue);
    int total = 0;
    for (auto& group : plan.groups) {
      if (!request.bench) resolve(connection, group);
      total += static_cast<int>(group.variants.size());
    }
    const RunManifest manifest = manifestOf(given, plan, catalogue, extensions);
    writer = std::make_unique<RunWriter>(request.out, labelOf(request, plan), manifest);
    beginHistory(writer->folder(), extensions.sourceTexts(), given.isAutomatic && given.out.empty());
    observer.folderChanged(writer->folder());
    RunContext context{request, manifest, observer, extensions, connection, *writer, start, total};
    for (int group = 0; group < std::ssize(plan.groups); ++group)
      runGroup(context, plan.groups[group], group);
    if (request.ncu) collectCounters(context, plan);
    if (request.nsys) recordTrace(context, plan);
    writer->finish(RunStatus::Complete);
    connection.close();
    // A profiler runs in the spare worker. Another is started only now, so that it disturbs no recording.
    if (connection.hasPool() && (request.ncu || request.nsys)) pool->startSpare(extensions.placement());
  } catch (const Stopped&) {
    if (!writer) return {};
    writer->finish(RunStatus::Stopped);
  } catch (const ConnectionLost& lost) {
    if (!writer) throw;
    writer->finish(RunStatus::Disconnected);
    observer.folderChanged(writer->folder());
    throw ConnectionLost(
        fmt::format("{}\nThe cases so far are kept in {}", lost.what(), writer->folder().string()));
  }
  return writer->folder();
}

}  // namespace ks
