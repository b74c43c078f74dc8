#include "profiling/run/supervisor.h"

#include <fmt/format.h>

#include <chrono>
#include <ctime>
#include <map>
#include <optional>
#include <utility>

#include "kernels/api/error.h"
#include "profiling/run/plan.h"
#include "profiling/run/run_folder.h"
#include "profiling/run/wording.h"
#include "profiling/run/worker_process.h"

namespace ks {
namespace {

// Loading libtorch from a cold network disk can take this long.
constexpr double kStartSeconds = 180;
// A call may begin up to one heartbeat after the last one that was heard.
constexpr double kHeartbeatSlackSeconds = 0.5;

Catalogue awaitHello(WorkerProcess& worker) {
  try {
    const Json hello = worker.receive(kStartSeconds).body;
    Catalogue catalogue{{}, {}, hello.at("why_no_gpu"), hello.at("machine")};
    for (const auto& spec : hello.at("specs")) catalogue.specs.push_back(specFromJson(spec));
    for (const auto& device : catalogue.machine.at("devices"))
      catalogue.devices.push_back({device.at("id"), device.at("name")});
    return catalogue;
  } catch (const WorkerLost& lost) {
    throw MachineError(fmt::format("the worker could not start: {}\n{}", lost.what(), worker.takeLog()));
  }
}

std::string nowInUtc() {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::string text(32, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &utc)));
  return text;
}

Json describe(const Request& request, const Plan& plan, const Catalogue& catalogue) {
  Json inputs = Json::array();
  for (const auto& input : plan.inputs) inputs.push_back(input->facts);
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
            {"keep", request.bench ? "none" : (request.keepFull ? "full" : "views")}}},
          {"device_name", std::ranges::find(catalogue.devices, plan.device, &Catalogue::Device::id)->name},
          {"inputs", inputs},
          {"machine", catalogue.machine},
          {"specs", specs}};
}

class Supervisor {
 public:
  Supervisor(const Request& request, const Observer& observer) : request_(request), observer_(observer) {}

  std::filesystem::path run() {
    try {
      observer_.progress(0, 0, "worker", "starting");
      const Catalogue catalogue = startWorker();
      plan_ = makePlan(request_, catalogue);
      for (auto& group : plan_.groups) {
        if (!request_.bench) resolve(group);
        total_ += static_cast<int>(group.variants.size());
      }
      header_ = describe(request_, plan_, catalogue);
      writer_ = std::make_unique<RunWriter>(request_.out, labelOf(request_, plan_), header_);
      observer_.folderChanged(writer_->folder());
      for (int group = 0; group < std::ssize(plan_.groups); ++group) runGroup(group);
      writer_->finish("complete");
      if (worker_) worker_->close();
    } catch (const Stopped&) {
      if (!writer_) return {};
      writer_->finish("stopped");
    }
    return writer_->folder();
  }

 private:
  double patience() const { return request_.timeoutSeconds + kHeartbeatSlackSeconds; }

  Catalogue startWorker() {
    worker_ = std::make_unique<WorkerProcess>(observer_.stopRequested);
    inputsSent_.clear();
    return awaitHello(*worker_);
  }

  // Sends a message about an input, and waits for the answer through the heartbeats.
  Message ask(const Group& group, const Message& question, const std::string& subject) {
    phase_.clear();
    if (!worker_) startWorker();
    const std::string kind = group.inputKind();
    if (std::exchange(inputsSent_[kind], group.input.get()) != group.input.get()) {
      worker_->send(
          {"input", {{"kind", kind}}, kind == kTensors ? group.input->tensors : group.input->arrays},
          patience());
    }
    worker_->send(question, patience());
    while (true) {
      Message answer = worker_->receive(patience());
      if (answer.type == "refusal") throw InputError(answer.body.at("reason").get<std::string>());
      if (answer.type == "phase") {
        phase_ = answer.body.at("name");
        observer_.progress(done_, total_, subject, phase_);
      } else if (answer.type != "heartbeat") {
        return answer;
      }
    }
  }

  void resolve(Group& group) {
    const Message question{
        "resolve", {{"op", group.spec.name}, {"input", group.inputKind()}, {"params", toJson(group.params)}}};
    // A worker that is lost here has no row to cost, so it gets one more try.
    for (int attempt = 1;; ++attempt) {
      try {
        group.params = paramsFromJson(ask(group, question, group.spec.name).body);
        return;
      } catch (const WorkerLost& lost) {
        if (attempt == 2)
          throw MachineError(
              fmt::format("cannot prepare {}: {}\n{}", group.spec.name, lost.what(), worker_->takeLog()));
        worker_.reset();
      }
    }
  }

  void runGroup(int index) {
    const Group& group = plan_.groups[index];
    plainEvents_ = false;
    referenceFailure_.clear();
    for (const auto& variant : group.variants) {
      Case row;
      row.op = group.spec.name;
      row.variant = variant.name;
      row.device = deviceFor(variant);
      row.workload = group.workload;
      row.params = group.params;
      row.group = index;
      const double startMs =
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
      if (const std::string why = whySkipped(variant); !why.empty()) {
        row.judgement = {Verdict::Skipped, why, {}};
      } else {
        row = runCase(group, std::move(row));
      }
      row.startMs = startMs;
      if (row.isReference()) plainEvents_ = row.series(mode::kColdPlain) != nullptr;
      writer_->append(row);
      ++done_;
      observer_.folderChanged(writer_->folder());
    }
  }

  std::string deviceFor(const VariantSpec& variant) const {
    if (variant.device == "cuda" && plan_.device == "cpu") return "cuda";
    return variant.device == "cpu" ? "cpu" : plan_.device;
  }

  std::string whySkipped(const VariantSpec& variant) const {
    if (!variant.unavailable.empty()) return variant.unavailable;
    if (variant.device == "cuda" && plan_.device == "cpu") return "the chosen device is the CPU";
    return referenceFailure_.empty() ? "" : "there is no reference to judge it by: " + referenceFailure_;
  }

  Case runCase(const Group& group, Case row) {
    const Message question{"case",
                           {{"case", toJson(row)},
                            {"run", writer_->folder().filename().string()},
                            {"input", group.inputKind()},
                            {"reference_device", plan_.device},
                            {"quick", request_.quick},
                            {"keep", header_["request"]["keep"]},
                            {"plain_events", plainEvents_}}};
    bool workerIsSound = false;
    try {
      const std::string subject =
          fmt::format("{} {}", row.workload.empty() ? row.op : row.workload, row.variant);
      const Message answer = ask(group, question, subject);
      row = caseFromJson(answer.body.at("case"));

      storeArrays(answer.arrays, row);
      // After a failure, the CUDA context or the heap may be damaged in ways that would be blamed on the next
      // kernel.
      workerIsSound = !isFailure(row.judgement.verdict);
    } catch (const WorkerLost& lost) {
      const std::string what = lost.verdict == Verdict::Timeout
                                   ? fmt::format("no answer within {:g} s", request_.timeoutSeconds)
                                   : lost.what();
      row.judgement = {
          lost.verdict, phase_.empty() ? what : fmt::format("{}, in the phase '{}'", what, phase_), {}};
    }
    row.log = worker_->takeLog();
    if (!workerIsSound) worker_.reset();
    // A fresh worker runs the reference again. If that fails too, it is not this variant's fault.
    if (!row.isReference() && isFailure(row.judgement.verdict) && phase_ == kReference) {
      referenceFailure_ = row.judgement.reason;
      row.judgement = {Verdict::Skipped, whySkipped({}), {}};
    }
    return row;
  }

  void storeArrays(const Arrays& arrays, Case& row) {
    for (const auto& [key, array] : arrays) {
      const std::string name = key.substr(key.find('/') + 1);
      (key.starts_with("outputs/") ? row.outputs : row.view)[name] = writer_->store(name, array);
    }
  }

  const Request& request_;
  const Observer& observer_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Plan plan_;
  Json header_;
  std::unique_ptr<RunWriter> writer_;
  std::unique_ptr<WorkerProcess> worker_;
  std::map<std::string, const Input*> inputsSent_;
  std::string phase_;
  std::string referenceFailure_;
  bool plainEvents_ = false;
  int done_ = 0;
  int total_ = 0;
};

}  // namespace

Catalogue queryCatalogue(const Observer& observer) {
  WorkerProcess worker(observer.stopRequested);
  return awaitHello(worker);
}

std::filesystem::path execute(const Request& request, const Observer& observer) {
  return Supervisor(request, observer).run();
}

}  // namespace ks
