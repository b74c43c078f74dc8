#include "profiling/worker/server.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/utsname.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <mutex>
#include <thread>

#include <nlohmann/json.hpp>
#include "kernels/core/captured.h"
#include "kernels/core/error.h"
#include "kernels/core/footprint.h"
#include "kernels/core/precision.h"
#include "kernels/libtorch/library.h"
#include "profiling/base/descriptor.h"
#include "profiling/base/version.h"
#include "profiling/io/input.h"
#include "profiling/model/protocol.h"
#include "profiling/user_code/tools.h"
#include "profiling/worker/case_runner.h"
#include "profiling/worker/edge_cases.h"
#include "profiling/worker/ncu_recorder.h"
#include "profiling/worker/python/problem_op.h"
#include "profiling/worker/recorder.h"
#include "profiling/worker/user_code/loaded_files.h"
#include "profiling/worker/user_code/loader.h"

namespace ks {
namespace {

constexpr int kHeartbeatMs = 100;
// A larger one would make the run too large to mail.
constexpr std::size_t kMaxSavedEdgeCaseBytes = 10'000'000;

std::string processorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(std::min(line.size(), line.find(':') + 2));
  }
  return "CPU";
}

Catalogue catalogueOf(const std::vector<std::unique_ptr<Op>>& ops) {
  utsname system{};
  uname(&system);
  Catalogue catalogue{
      .machine = {kVersion, kBuild,
                  fmt::format("{} {} {}", &system.sysname[0], &system.release[0], &system.machine[0]),
                  torchVersion()}};
  catalogue.whyNoGpu = describeGpus(catalogue.machine);
  catalogue.machine.devices.push_back(
      {.id = DeviceId::cpu(), .name = processorName(), .threads = torchThreads()});
  for (const auto& op : ops) {
    for (auto& variant : catalogue.specs.emplace_back(op->spec).variants) {
      if (variant.device == DeviceKind::Cuda) variant.unavailable = catalogue.whyNoGpu;
    }
  }
  return catalogue;
}

// A problem's ports as a file holds them. A lone port gets its whole-number parameters beside it, or it would
// be opened as a cloud.
Message reproduction(const Op& op, const Problem& problem) {
  Arrays arrays;
  std::vector<std::string> sizes;
  for (std::size_t port = 0; port < problem.inputs.size(); ++port) {
    if (!problem.inputs[port]) continue;
    arrays[op.spec.inputs[port].name] = widened(problem.inputs[port]);
    sizes.push_back(op.spec.inputs[port].name + " " + toString(problem.inputs[port].shape()));
  }
  for (const auto& [name, value] : problem.params) {
    if (sizes.size() == 1 && std::holds_alternative<std::int64_t>(value))
      arrays.try_emplace(name, Array::of<std::int64_t>({1}, {std::get<std::int64_t>(value)}));
  }
  return {message::Reproduction{problem.params, fmt::format("{}", fmt::join(sizes, ", "))}, arrays};
}

class Server {
 public:
  /// A worker in the user's own program, as under `kernelscope.check`, must never end the process.
  Server(int in, int out, std::vector<std::unique_ptr<Op>> ops, std::optional<Interpreter> python,
         bool ownsProcess)
      : in_(in), out_(out), ownsProcess_(ownsProcess), ops_(std::move(ops)), python_(python) {}

  void run() {
    send({catalogue_});
    const std::jthread heart([this](const std::stop_token& stop) { beat(stop); });
    do {
      while (auto question = decoder_.next()) {
        if (question->as<message::Finish>() != nullptr) return;
        busy_ = true;
        handle(*question);
        busy_ = false;
      }
    } while (readMore());
  }

 private:
  // False once the supervisor has hung up.
  bool readMore() {
    const auto got = read(in_, chunk_.data(), chunk_.size());
    if (got > 0) decoder_.feed({chunk_.data(), static_cast<std::size_t>(got)});
    return got > 0 || (got < 0 && errno == EINTR);
  }

  // While a question is open, Cancel is all that the supervisor may send.
  bool isCancelled() {
    if (pollfd watched{in_, POLLIN, 0}; poll(&watched, 1, 0) > 0 && !readMore()) return true;
    return decoder_.next().has_value();
  }

  // Says whether one call of a kernel still lasts, which is how the supervisor times it out. If the
  // supervisor goes away meanwhile, nothing else would end a hung worker.
  void beat(const std::stop_token& stop) {
    std::uint64_t lastTicks = 0;
    while (!stop.stop_requested()) {
      pollfd watched{in_, POLLRDHUP, 0};
      if (poll(&watched, 1, kHeartbeatMs) > 0) {
        if (busy_ && ownsProcess_) std::_Exit(EXIT_FAILURE);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        continue;
      }
      const std::uint64_t ticks = activity_.ticks();
      const bool sameCall = ticks % 2 == 1 && ticks == lastTicks;
      lastTicks = ticks;
      if (busy_) send({message::Heartbeat{sameCall}});
    }
  }

  void send(const Message& message) {
    const std::string frame = encode(message);
    const std::scoped_lock lock(sending_);
    for (std::string_view rest = frame; !rest.empty();) {
      const auto sent = write(out_, rest.data(), rest.size());
      if (sent < 0 && errno != EINTR) {
        if (ownsProcess_) std::_Exit(EXIT_FAILURE);
        return;
      }
      if (sent > 0) rest.remove_prefix(sent);
    }
  }

  // Idle before the answer leaves, since the supervisor may hang up as soon as it arrives.
  void answer(const Message& message) {
    std::fflush(nullptr);
    busy_ = false;
    send(message);
  }

  void handle(const Message& question) {
    try {
      if (const auto* input = question.as<message::SetInput>()) {
        if (inputs_[input->kind] != question.arrays) runner_.forgetProblem();
        inputs_[input->kind] = question.arrays;
      } else if (question.as<message::Release>() != nullptr) {
        if (python_) python_->ask("release_memory", Json::object());
        loadedFiles_.update(python_);
        runner_.releaseMemory();
      } else if (question.as<message::Resume>() != nullptr) {
        answer({message::Resumed{!loadedFiles_.haveChanged() && runner_.isUsable(loadingDevice_)}});
      } else if (question.as<message::Cancel>() != nullptr) {
        return;  // the question had been answered already
      } else if (const auto* record = question.as<message::Record>()) {
        busy_ = false;  // the other worker has the stream meanwhile
        answer(record->tool == message::Record::Tool::Ncu ? profileAnotherWorker(in_, out_, record->launches)
                                                          : recordAnotherWorker(in_, out_));
      } else if (const auto* op = question.as<message::LoadOp>()) {
        answer({load(*op, question.arrays)});
      } else if (const auto* kernel = question.as<message::LoadKernel>()) {
        answer({load(*kernel, question.arrays)});
      } else if (const auto* unresolved = question.as<message::Resolve>()) {
        answer({message::Resolved{resolve(*unresolved)}});
      } else if (const auto* failure = question.as<message::Reproduce>()) {
        answer(reproduce(*failure));
      } else {
        answer(runCases(question.expect<message::RunCases>()));
      }
    } catch (const Cancelled&) {
      answer({message::Error{.isCancelled = true}});
    } catch (const InputError& error) {
      answer({message::Error{true, error.what()}});
    } catch (const MachineError& error) {
      answer({message::Error{false, error.what()}});
    } catch (const KernelError& error) {
      // From the user's reference, where no row is being run.
      answer({message::Error{true, error.what()}});
    }
  }

  message::Loaded load(const auto& request, const Arrays& files) {
    loadingDevice_ = request.device;
    message::Loaded loaded = loader_.load(request, files);
    loadedFiles_.update(python_);
    return loaded;
  }

  Params resolve(const message::Resolve& question) {
    const Op& op = findOp(ops_, question.subject.op);
    const Arrays& input = inputs_.at(question.subject.inputKind);
    if (question.subject.inputKind == kTensors) {
      const Problem problem = capturedProblem(op, input, question.given);
      requireMemoryFor(op, problem);
      return problem.params;
    }
    const Params resolved = op.resolve(input, question.given);
    requireMemoryFor(op, op.axesOf(input, resolved));
    return resolved;
  }

  CaseRunner::Task taskFor(const message::Subject& subject, const message::CaseSettings& settings) const {
    return {findOp(ops_, subject.op), inputs_.at(subject.inputKind), settings, subject.inputKind == kTensors};
  }

  Message reproduce(const message::Reproduce& question) {
    const auto task = taskFor(question.subject, question.settings);
    const Problem problem = runner_.failingProblem(task, question.failed, question.edgeCase, question.shrink);
    if (!question.edgeCase.empty() && problem.inputBytes() > kMaxSavedEdgeCaseBytes)
      throw InputError("it is too large, so run the same command to see it again");
    return reproduction(task.op, problem);
  }

  Message runCases(const message::RunCases& question) {
    using Step = message::RunCases::Step;
    const auto task = taskFor(question.subject, question.settings);
    message::Result result{question.cases};
    CaseArrays arrays;
    switch (question.step) {
      case Step::Check:
        arrays = runner_.check(task, result.cases.at(0));
        break;
      case Step::Audit:
        runner_.audit(task, result.cases.at(0));
        break;
      case Step::EdgeCases:
        runner_.tryEdgeCases(task, result.cases.at(0));
        break;
      case Step::Time:
        arrays = runner_.time(task, result.cases);
        result.sharedRanges = activity_.ranges();
        break;
      case Step::Trace:
        runner_.trace(task, result.cases.at(0));
        break;
      case Step::Profile:
        result.profile.counters.minTrafficBytes = runner_.profile(task, result.cases.at(0));
        break;
      case Step::Disassemble:
        result.profile = runner_.disassemble(task, result.cases.at(0));
        break;
    }
    return {result, arrays.outputs, arrays.picture};
  }

  int in_, out_;
  bool ownsProcess_;
  std::vector<std::unique_ptr<Op>> ops_;
  std::optional<Interpreter> python_;
  const Catalogue catalogue_ = catalogueOf(ops_);
  std::map<std::string, Arrays> inputs_;
  Activity activity_{[this](const Phase& phase) { send({phase}); }, [this] { return isCancelled(); }};
  Loader loader_{
      ops_, activity_, catalogue_.machine, catalogue_.whyNoGpu, python_, [this](const std::string& variant) {
        runner_.forget(variant);
      }};
  CaseRunner runner_{activity_};
  LoadedFiles loadedFiles_;
  /// The user's code may have broken it while it was imported, where that is only an input error.
  DeviceId loadingDevice_ = DeviceId::cpu();
  Decoder decoder_;
  std::vector<char> chunk_ = std::vector<char>(std::size_t{1} << 18U);
  std::mutex sending_;
  std::atomic<bool> busy_ = false;
};

void addPyTorchVariants(const Interpreter& python, Op& builtIn) {
  const Json functions = python.ask("load_pytorch_variants", {{"op", toJson(builtIn.spec)}});
  for (const auto& [variant, function] : functions.items())
    builtIn.userVariants[variant] = python.variantOf(function, builtIn.spec);
}

int serveOn(int in, int out, std::vector<std::unique_ptr<Op>> ops, const PythonCallbacks* callbacks) {
  std::optional<Interpreter> python;
  bool ownsProcess = true;
  if (callbacks != nullptr) {
    const Json started = python.emplace(*callbacks)
                             .ask("start", {{"cxx", findCxx().string()},
                                            {"nvcc", findNvcc().string()},
                                            {"cuda_root", built_with::kCudaRoot},
                                            {"sanitized", underSanitizer()}});
    ownsProcess = started.at("owns_process");
    if (!ownsProcess) ops.clear();
    for (const auto& op : ops) addPyTorchVariants(*python, *op);
    for (const Json& description : started.at("ops")) ops.push_back(makeProblemOp(*python, description));
  }
  // This is so that what a kernel printed survives its crash.
  if (ownsProcess) std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    Server(in, out, std::move(ops), python, ownsProcess).run();
  } catch (const DeviceLost&) {
    return EXIT_FAILURE;
  }
  return 0;
}

}  // namespace

int serve(std::span<char*> arguments, std::vector<std::unique_ptr<Op>> ops, const PythonCallbacks* python) {
  constexpr std::string_view kFlag = "--fd=";
  const std::string_view word = arguments.size() == 2 ? arguments[1] : "";
  if (!word.starts_with(kFlag) && word != "--stdio") {
    const bool asked = word == "--help" || word == "--version";
    fmt::print(asked ? stdout : stderr,
               "kernelscope-worker {}\nkernelscope starts this program, as: kernelscope-worker "
               "[--python=[PATH]] --fd=IN[,OUT] | --stdio\n",
               kVersion);
    return asked ? 0 : 2;
  }
  try {
    int in = -1;
    int out = -1;
    if (word == "--stdio") {
      // The stream moves out of the way of what kernels print or read.
      in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
      out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
      dup2(Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
      dup2(STDERR_FILENO, STDOUT_FILENO);
    } else {
      in = std::stoi(arguments[1] + kFlag.size());
      out = std::stoi(arguments[1] + word.find_last_of("=,") + 1);
      for (const int end : {in, out}) fcntl(end, F_SETFD, FD_CLOEXEC);
    }
    std::signal(SIGPIPE, SIG_IGN);
    return serveOn(in, out, std::move(ops), python);
  } catch (const std::exception& error) {
    fmt::print(stderr, "kernelscope-worker: {}\n", error.what());
    return 3;
  }
}

}  // namespace ks
