#include "profiling/supervisor/connection.h"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include <algorithm>
#include "kernels/core/memory.h"
#include "profiling/base/version.h"
#include "profiling/model/redaction.h"

namespace ks {
namespace {

// Loading libtorch from a cold network disk can take this long, and a scheduler's queue far longer.
constexpr double kStartSeconds = 180;
constexpr double kQueueSeconds = 24 * 3600;
// A call may begin up to one heartbeat after the last one that was heard.
constexpr double kHeartbeatSlackSeconds = 0.5;
// A busy worker speaks ten times a second, so this much silence is the network's.
constexpr double kDeadLineSeconds = 30;
// After this long a worker is ended, and the spare takes over, which costs about as much.
constexpr std::chrono::milliseconds kCancelPatience{500};
// For nsys to write and export a large trace.
constexpr double kExportSeconds = 1800;
// Under ncu a kernel is replayed some 20 times, and in some passes runs a hundred times slower.
constexpr double kReplaySeconds = 600;

// It comes in the place of any answer, once the worker under a tool has ended.
struct Recorded : std::exception {
  explicit Recorded(Message recording) : message(std::move(recording)) {}
  Message message;
};

// A worker that knows why it cannot start prints that on a line of its own. Blank if it did not.
std::string ownExplanation(const std::string& log) {
  constexpr std::string_view kStart = "\nkernelscope: ";
  const std::string lines = '\n' + log;
  const auto found = lines.rfind(kStart);
  if (found == std::string::npos) return {};
  const auto start = found + kStart.size();
  return lines.substr(start, lines.find('\n', start) - start);
}

}  // namespace

double Connection::silenceSeconds() const {
  return placement_.launcher.empty() ? timeoutSeconds_ + kHeartbeatSlackSeconds : kDeadLineSeconds;
}

Connection::~Connection() { park(); }

bool Connection::park() noexcept {
  if (!hasPool() || !worker_ || !isIdle_ || isLender_) return false;
  try {
    worker_->process->setStopCheck([] { return false; });
    if (worker_->fixedCode) worker_->process->send({message::Release{}}, silenceSeconds());
    worker_->process->takeLog();
    pool_->put(std::move(worker_));
  } catch (const std::exception&) {
    return false;
  }
  return true;
}

bool Connection::resume() {
  worker_->process->setStopCheck(stopRequested_);
  isIdle_ = true;
  try {
    return exchange({message::Resume{}}, {}).expect<message::Resumed>().isFit;
  } catch (const std::runtime_error&) {
    return false;
  }
}

Catalogue Connection::spawnWorker(const std::optional<std::string>& fixedCode) {
  worker_ = hasPool() ? pool_->take(placement_, fixedCode) : nullptr;
  if (worker_ && worker_->fixedCode && !resume()) worker_ = pool_->take(placement_, std::nullopt);
  if (!worker_)
    worker_ =
        std::make_unique<Worker>(std::make_unique<WorkerProcess>(placement_, stopRequested_), placement_);
  worker_->process->setStopCheck(stopRequested_);
  isLender_ = isUnderNcu_ = false;
  // One that is still starting when the run is stopped is a good spare.
  isIdle_ = true;
  if (const auto& known = worker_->catalogue) return *known;
  const std::string where =
      placement_.launcher.empty() ? "" : fmt::format(" through '{}'", withoutVariables(placement_.launcher));
  try {
    Catalogue catalogue =
        worker_->process->receive(placement_.launcher.empty() ? kStartSeconds : kQueueSeconds)
            .expect<Catalogue>();
    if (const std::string& version = catalogue.machine.kernelscope; version != kVersion) {
      drop();
      throw MachineError(fmt::format(
          "the worker{} is version {}, and this program {}: install the same KernelScope on both sides",
          where, version, kVersion));
    }
    return worker_->catalogue.emplace(std::move(catalogue));
  } catch (const WorkerLost& lost) {
    const std::string log = takeLog();
    if (const std::string why = ownExplanation(log); !why.empty())
      throw MachineError(where.empty() ? why : fmt::format("the worker could not start{}: {}", where, why));
    throw MachineError(fmt::format("the worker could not start{}: {}\n{}", where, lost.what(), log));
  } catch (const ConnectionLost&) {
    throw ConnectionLost(fmt::format("the worker could not start{}:\n{}", where, takeLog()));
  }
}

Catalogue Connection::start() {
  Catalogue catalogue = spawnWorker(fixedCode_);
  worker_->fixedCode = fixedCode_;
  if (hasPool() && fixedCode_) pool_->startSpare(placement_);
  try {
    for (const auto& setupMessage : setupMessages_) exchange(setupMessage, {});
  } catch (const WorkerLost& lost) {
    throw MachineError(
        fmt::format("a fresh worker could not load your code: {}\n{}", lost.what(), takeLog()));
  }
  return catalogue;
}

// On a busy machine, nsys now and then fails to reach its own agent.
void Connection::startUnder(const message::Record& tool) {
  for (int attempt = 1;; ++attempt) {
    try {
      exchange({tool}, {}, kStartSeconds);
      return;
    } catch (const ConnectionLost&) {
      throw;
    } catch (const MachineError&) {
      if (attempt == 3) throw;
    }
  }
}

Message Connection::record(const message::Record& tool, const std::function<void()>& questions) {
  if (!worker_ || !isLender_) {
    close();
    spawnWorker(std::nullopt);
  }
  worker_->inputs.clear();
  isLender_ = true;
  isUnderNcu_ = tool.tool == message::Record::Tool::Ncu;
  const char* name = isUnderNcu_ ? "ncu" : "nsys";
  bool finished = false;
  try {
    startUnder(tool);
    for (const auto& setupMessage : setupMessages_) exchange(setupMessage, {});
    questions();
    finished = true;
    exchange({message::Finish{}}, {}, kExportSeconds);
  } catch (Recorded& recorded) {
    if (std::string& problem = std::get<message::Recording>(recorded.message.body).problem;
        !finished && problem.empty())
      problem = fmt::format("The worker ended early under {}{}, so the recording lacks what came later.",
                            name, phase_.label.empty() ? "" : ", in '" + phase_.label + "'");
    isIdle_ = false;
    isLender_ = finished;  // or it may yet read what was meant for the other
    return std::move(recorded.message);
  } catch (const WorkerLost& lost) {
    close();
    throw MachineError(fmt::format("Nothing was recorded: under {}, {}.", name, lost.what()));
  } catch (const Stopped&) {
    close();  // an nsys that is killed leaves its agent running, and its raw data in /tmp
    throw;
  }
  throw MachineError("The worker sent no recording.");
}

void Connection::provide(const std::string& kind, const std::shared_ptr<const Arrays>& input) {
  phase_ = {};
  if (worker_ && worker_->inputs[kind] == input) return;
  double bytes = 0;
  for (const auto& [name, array] : *input) bytes += static_cast<double>(array.bytes().size());
  // It is copied into a frame. A worker holds both that frame and the arrays from it.
  requireMemory(placement_.launcher.empty() ? 3 * bytes : bytes, "handing the input to the worker");
  if (!worker_) start();
  if (stopRequested_()) throw Stopped();
  worker_->inputs[kind] = input;
  isIdle_ = false;
  worker_->process->send({message::SetInput{kind}, *input}, silenceSeconds());
  isIdle_ = true;
}

Message Connection::ask(const Message& question, const PhaseListener& onPhase) {
  if (!worker_) start();
  return exchange(question, onPhase);
}

Message Connection::exchange(const Message& question, const PhaseListener& onPhase,
                             double minTimeoutSeconds) {
  phase_ = {};
  if (stopRequested_()) throw Stopped();
  isIdle_ = false;
  worker_->process->send(question, silenceSeconds());
  try {
    return awaitAnswer(onPhase,
                       isUnderNcu_ ? std::max(minTimeoutSeconds, kReplaySeconds) : minTimeoutSeconds);
  } catch (const Stopped&) {
    isIdle_ = hasPool() && !isLender_ && cancel();
    throw;
  }
}

bool Connection::cancel() {
  const auto deadline = std::chrono::steady_clock::now() + kCancelPatience;
  WorkerProcess& process = *worker_->process;
  process.setStopCheck([deadline] { return std::chrono::steady_clock::now() > deadline; });
  try {
    process.send({message::Cancel{}}, silenceSeconds());
    while (true) {
      const Message answer = process.receive(silenceSeconds());
      if (answer.as<message::Heartbeat>() != nullptr || answer.as<Phase>() != nullptr) continue;
      if (const auto* error = answer.as<message::Error>()) return error->isCancelled || error->isInputError;
      if (const auto* result = answer.as<message::Result>())
        return std::ranges::none_of(result->cases,
                                    [](const Case& row) { return isFailure(row.judgement.verdict); });
      return answer.as<message::Reproduction>() == nullptr;
    }
  } catch (const std::exception&) {
    return false;
  }
}

Message Connection::awaitAnswer(const PhaseListener& onPhase, double minTimeoutSeconds) {
  using Clock = std::chrono::steady_clock;
  for (auto advanced = Clock::now();;) {
    Message answer = worker_->process->receive(std::max(silenceSeconds(), minTimeoutSeconds));
    if (answer.as<message::Recording>() != nullptr) throw Recorded(std::move(answer));
    if (const auto* error = answer.as<message::Error>()) {
      isIdle_ = error->isInputError;
      if (error->isInputError) throw InputError(error->reason);
      throw MachineError(error->reason);
    }
    const auto* heartbeat = answer.as<message::Heartbeat>();
    if (heartbeat != nullptr && heartbeat->isSameCall) {
      if (std::chrono::duration<double>(Clock::now() - advanced).count() >
          std::max(timeoutSeconds_ + kHeartbeatSlackSeconds, isUnderNcu_ ? kReplaySeconds : 0))
        throw WorkerLost(Verdict::Timeout, "the worker did not answer in time");
      continue;
    }
    advanced = Clock::now();
    if (const auto* phase = answer.as<Phase>()) {
      if (std::exchange(phase_, *phase).label != phase->label && onPhase) onPhase(phase_);
    } else if (heartbeat == nullptr) {
      isIdle_ = true;
      return answer;
    }
  }
}

void Connection::close() {
  if (park() || !worker_) return;
  isIdle_ = false;
  worker_->process->close();
}

}  // namespace ks
