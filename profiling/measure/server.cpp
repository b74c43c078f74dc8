#include "profiling/measure/server.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <thread>

#include "kernels/api/captured.h"
#include "kernels/api/error.h"
#include "kernels/torch/library.h"
#include "profiling/inputs/input.h"
#include "profiling/measure/case_runner.h"
#include "profiling/run/protocol.h"
#include "profiling/run/version.h"

namespace ks {
namespace {

constexpr int kHeartbeatMs = 100;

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

class Server {
 public:
  Server(int socket, const std::vector<std::unique_ptr<Op>>& ops) : socket_(socket), ops_(ops) {}

  void run() {
    send(hello(ops_));
    const std::jthread heart([this](const std::stop_token& stop) { beat(stop); });
    Decoder decoder;
    std::vector<char> chunk(std::size_t{1} << 18U);
    while (true) {
      const auto got = read(socket_, chunk.data(), chunk.size());
      if (got == 0 || (got < 0 && errno != EINTR)) return;
      if (got > 0) decoder.feed({chunk.data(), static_cast<std::size_t>(got)});
      while (auto message = decoder.next()) {
        busy_ = true;
        handle(*message);
        busy_ = false;
      }
    }
  }

 private:
  // Falls silent while one call of a kernel lasts, which is how the supervisor times it out. If the
  // supervisor goes away meanwhile, nothing else would end a hung worker.
  void beat(const std::stop_token& stop) {
    std::uint64_t lastTicks = 0;
    while (!stop.stop_requested()) {
      pollfd watched{socket_, POLLRDHUP, 0};
      if (poll(&watched, 1, kHeartbeatMs) > 0) {
        if (busy_) std::_Exit(EXIT_FAILURE);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        continue;
      }
      const std::uint64_t ticks = activity_.ticks();
      const bool sameCall = ticks % 2 == 1 && ticks == lastTicks;
      lastTicks = ticks;
      if (busy_ && !sameCall) send({"heartbeat"});
    }
  }

  void send(const Message& message) {
    const std::string frame = encode(message);
    const std::scoped_lock lock(sending_);
    for (std::string_view rest = frame; !rest.empty();) {
      const auto sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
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

  const Op& op(const std::string& name) const {
    const auto found = std::ranges::find_if(ops_, [&](const auto& op) { return op->spec.name == name; });
    if (found == ops_.end()) throw InputError(fmt::format("there is no op '{}'", name));
    return **found;
  }

  void handle(const Message& message) {
    const Json& body = message.body;
    try {
      if (message.type == "input") {
        inputs_[body.at("kind")] = message.arrays;
      } else if (message.type == "resolve") {
        const Params given = paramsFromJson(body.at("params"));
        const Op& asked = op(body.at("op"));
        const Arrays& input = inputs_.at(body.at("input"));
        answer({"resolved", toJson(body.at("input") == kTensors ? capturedProblem(asked, input, given).params
                                                                : asked.resolve(input, given))});
      } else {
        runCase(body);
      }
    } catch (const InputError& error) {
      answer({"refusal", {{"reason", error.what()}}});
    }
  }

  void runCase(const Json& body) {
    Case row = caseFromJson(body.at("case"));
    const Budget usual = row.workload.empty() ? Budget::interactive() : Budget::benchmark();
    const CaseOptions options{body.at("run"),          body.at("reference_device"),
                              body.at("keep"),         body.at("quick") ? Budget::quick() : usual,
                              body.at("plain_events"), body.at("input") == kTensors};
    Arrays arrays = runner_.run(op(row.op), inputs_.at(body.at("input")), options, row);
    answer({"result", {{"case", toJson(row)}}, std::move(arrays)});
  }

  int socket_;
  const std::vector<std::unique_ptr<Op>>& ops_;
  std::map<std::string, Arrays> inputs_;
  Activity activity_{[this](const std::string& name) { send({"phase", {{"name", name}}}); }};
  CaseRunner runner_{activity_};
  std::mutex sending_;
  std::atomic<bool> busy_ = false;
};

}  // namespace

int serve(std::span<char*> arguments, const std::vector<std::unique_ptr<Op>>& ops) {
  constexpr std::string_view kFlag = "--fd=";
  if (arguments.size() != 2 || !std::string_view(arguments[1]).starts_with(kFlag)) {
    const bool asked = arguments.size() == 2 && (std::string_view(arguments[1]) == "--help" ||
                                                 std::string_view(arguments[1]) == "--version");
    fmt::print(asked ? stdout : stderr,
               "kernelscope-worker {}\nkernelscope starts this program, as: kernelscope-worker --fd=SOCKET\n",
               kVersion);
    return asked ? 0 : 2;
  }
  try {
    const int socket = std::stoi(arguments[1] + kFlag.size());
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that what a kernel printed survives its crash
    Server(socket, ops).run();
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "kernelscope-worker: {}\n", error.what());
    return 3;
  }
}

}  // namespace ks
