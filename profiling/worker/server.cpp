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

#include "kernels/core/captured.h"
#include "kernels/core/error.h"
#include "kernels/core/footprint.h"
#include "kernels/core/precision.h"
#include "kernels/libtorch/library.h"
#include "profiling/base/descriptor.h"
#include "profiling/base/version.h"
#include "profiling/io/input.h"
#include "profiling/worker/case_runner.h"
#include "profiling/worker/recorder.h"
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

Message hello(const std::vector<std::unique_ptr<Op>>& ops) {
  utsname system{};
  uname(&system);
  Json machine{
      {"kernelscope", kVersion},
      {"build", kBuild},
      {"system", fmt::format("{} {} {}", &system.sysname[0], &system.release[0], &system.machine[0])},
      {"libtorch", torchVersion()}};
  Json devices = Json::array();
  const std::string whyNoGpu = describeGpus(devices, machine);
  devices.push_back({{"id", "cpu"}, {"name", processorName()}, {"threads", torchThreads()}});
  machine["devices"] = devices;

  Json specs = Json::array();
  for (const auto& op : ops) {
    OpSpec spec = op->spec;
    for (auto& variant : spec.variants) {
      if (variant.device == "cuda") variant.unavailable = whyNoGpu;
    }
    specs.push_back(toJson(spec));
  }
  return {"hello", {{"specs", specs}, {"why_no_gpu", whyNoGpu}, {"machine", machine}}};
}

// A problem's ports as a file holds them. A lone port gets its whole-number parameters beside it, or it would
// be opened as a cloud.
Message reproduction(const Op& op, const Problem& problem) {
  Message message{"reproduction", {{"params", toJson(problem.params)}}};
  Argv sizes;
  for (std::size_t port = 0; port < problem.inputs.size(); ++port) {
    if (!problem.inputs[port]) continue;
    message.arrays[op.spec.inputs[port].name] = widened(problem.inputs[port]);
    sizes.push_back(op.spec.inputs[port].name + " " + toString(problem.inputs[port].shape()));
  }
  message.body["sizes"] = fmt::format("{}", fmt::join(sizes, ", "));
  for (const auto& [name, value] : problem.params) {
    if (sizes.size() == 1 && std::holds_alternative<std::int64_t>(value))
      message.arrays.try_emplace(name, Array::of<std::int64_t>({1}, {std::get<std::int64_t>(value)}));
  }
  return message;
}

class Server {
 public:
  Server(int in, int out, std::vector<std::unique_ptr<Op>> ops) : in_(in), out_(out), ops_(std::move(ops)) {}

  void run() {
    send(hello_);
    const std::jthread heart([this](const std::stop_token& stop) { beat(stop); });
    Decoder decoder;
    std::vector<char> chunk(std::size_t{1} << 18U);
    while (true) {
      const auto got = read(in_, chunk.data(), chunk.size());
      if (got == 0 || (got < 0 && errno != EINTR)) return;
      if (got > 0) decoder.feed({chunk.data(), static_cast<std::size_t>(got)});
      while (auto message = decoder.next()) {
        if (message->type == "finish") return;
        busy_ = true;
        handle(*message);
        busy_ = false;
      }
    }
  }

 private:
  // Says "waiting" while one call of a kernel lasts, which is how the supervisor times it out. If the
  // supervisor goes away meanwhile, nothing else would end a hung worker.
  void beat(const std::stop_token& stop) {
    std::uint64_t lastTicks = 0;
    while (!stop.stop_requested()) {
      pollfd watched{in_, POLLRDHUP, 0};
      if (poll(&watched, 1, kHeartbeatMs) > 0) {
        if (busy_) std::_Exit(EXIT_FAILURE);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        continue;
      }
      const std::uint64_t ticks = activity_.ticks();
      const bool sameCall = ticks % 2 == 1 && ticks == lastTicks;
      lastTicks = ticks;
      if (busy_) send({sameCall ? "waiting" : "heartbeat"});
    }
  }

  void send(const Message& message) {
    const std::string frame = encode(message);
    const std::scoped_lock lock(sending_);
    for (std::string_view rest = frame; !rest.empty();) {
      const auto sent = write(out_, rest.data(), rest.size());
      if (sent < 0 && errno != EINTR) std::_Exit(EXIT_FAILURE);
      if (sent > 0) rest.remove_prefix(sent);
    }
  }

  // Idle before the answer leaves, since the supervisor may hang up as soon as it arrives.
  void answer(const Message& message) {
    std::fflush(nullptr);
    busy_ = false;
    send(message);
  }

  void handle(const Message& message) {
    const Json& body = message.body;
    try {
      if (message.type == "input") {
        inputs_[body.at("kind")] = message.arrays;
      } else if (message.type == "record") {
        busy_ = false;  // the other worker has the stream meanwhile
        answer(recordAnotherWorker(in_, out_));
      } else if (message.type.starts_with("load")) {
        answer({"loaded", loader_.load(message)});
      } else if (message.type == "resolve") {
        answer({"resolved", toJson(resolve(body))});
      } else {
        answer(runCases(message.type, body));
      }
    } catch (const InputError& error) {
      answer({"refusal", {{"reason", error.what()}}});
    } catch (const MachineError& error) {
      answer({"lack", {{"reason", error.what()}}});
    }
  }

  Params resolve(const Json& body) {
    const Params given = paramsFromJson(body.at("params"));
    const std::string name = body.at("op");
    const Op& op = findOp(ops_, name);
    const Arrays& input = inputs_.at(body.at("input"));
    if (body.at("input") == kTensors) {
      const Problem problem = capturedProblem(op, input, given);
      requireMemoryFor(op, problem);
      return problem.params;
    }
    const Params resolved = op.resolve(input, given);
    requireMemoryFor(op, op.axesOf(input, resolved));
    return resolved;
  }

  Message runCases(const std::string& type, const Json& body) {
    std::vector<Case> rows;
    for (const auto& json : body.at("cases")) rows.push_back(caseFromJson(json));
    const Budget usual = rows[0].workload.empty() ? Budget::interactive() : Budget::benchmark();
    const CaseRunner::Task task{findOp(ops_, body.at("op")),
                                inputs_.at(body.at("input")),
                                {body.at("run"), body.at("reference_device"), body.at("keep"),
                                 body.at("quick") ? Budget::quick() : usual, body.at("input") == kTensors,
                                 body.at("quick"), body.at("sweep")}};
    if (type == "reproduce") {
      const std::string edgeCase = body.at("edge_case");
      const Problem problem = runner_.failingProblem(task, rows[0], edgeCase, body.at("shrink"));
      if (!edgeCase.empty() && problem.inputBytes() > kMaxSavedEdgeCaseBytes)
        throw InputError("it is too large, so run the same command to see it again");
      return reproduction(task.op, problem);
    }
    Message result{"result", {{"cases", Json::array()}, {"ranges", Json::array()}}};
    if (type == "check") {
      result.arrays = runner_.check(task, rows[0]);
    } else if (type == "stress") {
      runner_.stress(task, rows[0]);
    } else if (type == "trace") {
      runner_.trace(task, rows[0]);
    } else {
      result.arrays = runner_.time(task, rows);
      for (const auto& [name, depth, start, end] : activity_.ranges())
        result.body["ranges"].push_back({name, depth, start, end});
      result.body["ms"] = activity_.ranges().front().endMs;
    }
    for (const Case& row : rows) result.body["cases"].push_back(toJson(row));
    return result;
  }

  int in_, out_;
  std::vector<std::unique_ptr<Op>> ops_;
  const Message hello_ = hello(ops_);
  std::map<std::string, Arrays> inputs_;
  Activity activity_{[this](const std::string& name, const std::string& variant) {
    send({"phase", {{"name", name}, {"variant", variant}}});
  }};
  Loader loader_{ops_, activity_, hello_.body.at("machine"), hello_.body.at("why_no_gpu")};
  CaseRunner runner_{activity_};
  std::mutex sending_;
  std::atomic<bool> busy_ = false;
};

}  // namespace

int serve(std::span<char*> arguments, std::vector<std::unique_ptr<Op>> ops) {
  constexpr std::string_view kFlag = "--fd=";
  const std::string_view word = arguments.size() == 2 ? arguments[1] : "";
  if (!word.starts_with(kFlag) && word != "--stdio") {
    const bool asked = word == "--help" || word == "--version";
    fmt::print(
        asked ? stdout : stderr,
        "kernelscope-worker {}\nkernelscope starts this program, as: kernelscope-worker --fd=IN[,OUT] | "
        "--stdio\n",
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
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that what a kernel printed survives its crash
    Server(in, out, std::move(ops)).run();
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "kernelscope-worker: {}\n", error.what());
    return 3;
  }
}

}  // namespace ks
