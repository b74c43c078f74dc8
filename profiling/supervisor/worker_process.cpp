#include "profiling/supervisor/worker_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <random>
#include <thread>
#include <utility>

#include <sys/un.h>
#include <algorithm>
#include "profiling/base/version.h"
#include "profiling/model/redaction.h"

namespace ks {
namespace {

constexpr int kPollMs = 20;
constexpr std::size_t kLogBytes = 8192;
constexpr int kWorkerFd = 3;

// The far shell prints this, and then the worker's exit status.
constexpr std::string_view kEnded = "kernelscope-worker ended with status ";
// Without padding, a read past one buffer can land in the next.
constexpr std::array kSanitizerFlags{"--tool=memcheck",        "--padding=4096",
                                     "--print-limit=3",        "--show-backtrace=no",
                                     "--report-api-errors=no", "--log-file=/dev/stderr"};

std::string workerOf(const Placement& placement) {
  const std::string chosen = placement.worker.empty() ? variable("KERNELSCOPE_WORKER") : placement.worker;
  return chosen.empty() ? siblingProgram("kernelscope-worker").string() : chosen;
}

Argv pythonFlag(const Placement& placement) {
  return placement.needsPython || !placement.python.empty() ? Argv{"--python=" + placement.python} : Argv();
}

Descriptor connectTo(const std::string& path) {
  Descriptor stream(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX, {}};
  path.copy(&address.sun_path[0], sizeof(address.sun_path) - 1);
  if (connect(stream.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0)
    throw MachineError("cannot connect to the Python program: " + lastSystemError());
  return stream;
}

Argv localCommand(const Placement& placement) {
  Argv words;
  if (placement.sanitize) {
    const auto sanitizer =
        findProgram({std::filesystem::path(built_with::kNvcc).replace_filename("compute-sanitizer").string(),
                     "compute-sanitizer"});
    if (sanitizer.empty())
      throw MachineError("--sanitize needs compute-sanitizer on PATH; it comes with the CUDA toolkit");
    words = {sanitizer.string()};
    words.insert(words.end(), kSanitizerFlags.begin(), kSanitizerFlags.end());
  }
  words.push_back(workerOf(placement));
  std::ranges::copy(pythonFlag(placement), std::back_inserter(words));
  words.push_back(fmt::format("--fd={}", kWorkerFd));
  return words;
}

// The remote command only ever starts `sh`, which reads this line. So it does not matter that ssh hands its
// words to a shell, and srun does not.
std::string farCommand(const Placement& placement) {
  Argv candidates{workerOf(placement)};
  if (placement.worker.empty()) candidates.emplace_back("kernelscope-worker");
  const std::string prefix =
      placement.sanitize ? "compute-sanitizer " + forShell({kSanitizerFlags.begin(), kSanitizerFlags.end()})
                         : "";
  return fmt::format(
      R"(for w in {}; do if command -v "$w" >/dev/null; then {} "$w" {} --stdio; s=$?; echo "{}$s" >&2; exit $s; fi; done; )"
      "echo {} >&2; exit 127\n",
      forShell(candidates), prefix, forShell(pythonFlag(placement)), kEnded,
      forShell({fmt::format("there is no {} there; install KernelScope on that machine, and put it on PATH "
                            "or name it with --worker",
                            candidates[0])}));
}

std::string describeEnd(bool signalled, int number) {
  return signalled ? fmt::format("the worker was ended by signal {} ({})", number, strsignal(number))
                   : fmt::format("the worker exited with status {}", number);
}

bool hasExited(pid_t pid) {
  siginfo_t child{};
  return waitid(P_PID, pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid == pid;
}

}  // namespace

WorkerProcess::WorkerProcess(const Placement& placement, StopCheck stopRequested)
    : launcher_(placement.launcher), stopRequested_(std::move(stopRequested)) {
  if (!placement.socket.empty()) {
    socket_ = connectTo(placement.socket);
    return;
  }
  std::array<int, 2> ends{-1, -1};
  const bool paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  socket_ = Descriptor(ends[0]);
  const Descriptor theirSocket(ends[1]);
  if (!paired || pipe2(ends.data(), O_CLOEXEC) != 0)
    throw MachineError("cannot connect to a worker: " + lastSystemError());
  logPipe_ = Descriptor(ends[0]);
  const Descriptor theirLog(ends[1]);
  fcntl(logPipe_.get(), F_SETFL, O_NONBLOCK);
  if (launcher_.empty()) {
    pid_ = spawn(
        localCommand(placement),
        {{{STDOUT_FILENO, theirLog.get()}, {STDERR_FILENO, theirLog.get()}, {kWorkerFd, theirSocket.get()}},
         {},
         true});
    return;
  }
  Argv words = splitAsShell(launcher_);
  words.emplace_back("sh");
  // Random, so that no message holds it.
  const std::string greeting = fmt::format("kernelscope-task-{:08x}", std::random_device()());
  greeting_ = greeting + '\n';
  write(fmt::format("echo {}; {}", greeting, farCommand(placement)), 1);
  pid_ = spawn(words, {{{STDIN_FILENO, theirSocket.get()},
                        {STDOUT_FILENO, theirSocket.get()},
                        {STDERR_FILENO, theirLog.get()}},
                       {},
                       true});
}

WorkerProcess::~WorkerProcess() {
  if (launcher_.empty() || pid_ < 0) {
    reap(0);
    return;
  }
  // A remote command must get the chance to give its machine back.
  socket_ = Descriptor();
  kill(pid_, SIGTERM);
  reap(2);
}

void WorkerProcess::send(const Message& message, double patienceSeconds) {
  write(encode(message), patienceSeconds);
}

void WorkerProcess::write(std::string_view bytes, double patienceSeconds) {
  for (std::string_view rest = bytes; !rest.empty();) {
    await(POLLOUT, patienceSeconds);
    const auto sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) reportExit();
    if (sent > 0) rest.remove_prefix(sent);
  }
}

Message WorkerProcess::receive(double patienceSeconds) {
  std::vector<char> chunk(std::size_t{1} << 18U);
  while (true) {
    if (auto message = decoder_.next()) return std::move(*message);
    await(POLLIN, patienceSeconds);
    const auto got = recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) reportExit();
    if (got <= 0) continue;
    const std::string_view received(chunk.data(), got);
    if (!launcher_.empty()) countTasks(received);
    decoder_.feed(received);
  }
}

// A second task's greeting may land inside a frame of the first, but it comes before any frame of its own.
void WorkerProcess::countTasks(std::string_view received) {
  unsearched_ += received;
  for (auto at = unsearched_.find(greeting_); at != std::string::npos;
       at = unsearched_.find(greeting_, at + 1))
    ++tasks_;
  unsearched_.erase(0, unsearched_.size() - std::min(unsearched_.size(), greeting_.size() - 1));
  if (tasks_ > 1)
    throw MachineError(
        "the remote command started more than one task, and workers cannot share a stream; make it start "
        "one, as "
        "srun does with --ntasks=1");
}

bool WorkerProcess::hasEnded() const {
  pollfd stream{socket_.get(), POLLRDHUP, 0};
  return pid_ < 0 || hasExited(pid_) || poll(&stream, 1, 0) > 0;
}

bool WorkerProcess::hasSpoken(int waitMs) const {
  pollfd stream{socket_.get(), POLLIN, 0};
  return poll(&stream, 1, waitMs) > 0 || hasEnded();
}

void WorkerProcess::close() {
  socket_ = Descriptor();
  reap(10);
}

std::string WorkerProcess::takeLog() {
  drainLog();
  return std::exchange(log_, {});
}

void WorkerProcess::await(short events, double patienceSeconds) {
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    if ((pid_ >= 0 || launcher_.empty()) && stopRequested_()) throw Stopped();
    std::array<pollfd, 2> watched{{{socket_.get(), events, 0}, {logPipe_.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), kPollMs);
    if (watched[1].revents != 0) drainLog();
    if (watched[0].revents != 0) return;
    // A child of the worker's can keep the socket open after the worker has gone.
    if (pid_ >= 0 && hasExited(pid_)) reportExit();
    if (std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() > patienceSeconds) {
      reap(0);
      if (!launcher_.empty())
        throw ConnectionLost(fmt::format("the connection through '{}' was lost: nothing came for {:g} s",
                                         withoutVariables(launcher_), patienceSeconds));
      throw WorkerLost(Verdict::Timeout, "the worker did not answer in time");
    }
  }
}

void WorkerProcess::drainLog() {
  // Bounded, so that a kernel that prints without end cannot keep the timeout from being noticed.
  std::array<char, kLogBytes> chunk{};
  for (int reads = 0; logPipe_ && reads < 16; ++reads) {
    const auto got = read(logPipe_.get(), chunk.data(), chunk.size());
    if (got == 0) logPipe_ = Descriptor();
    if (got <= 0) return;
    log_.append(chunk.data(), got);
    log_.erase(0, log_.size() - std::min(log_.size(), kLogBytes));
  }
}

int WorkerProcess::reap(double graceSeconds) {
  if (pid_ < 0) return 0;
  for (int waitedMs = 0; waitedMs < graceSeconds * 1000 && !hasExited(pid_); waitedMs += kPollMs) {
    drainLog();
    std::this_thread::sleep_for(std::chrono::milliseconds(kPollMs));
  }
  kill(-pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  return status;
}

void WorkerProcess::reportExit() {
  const int status = reap(5);
  if (launcher_.empty())
    throw WorkerLost(
        Verdict::Crashed,
        describeEnd(WIFSIGNALED(status), WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)));
  drainLog();
  const auto ended = log_.rfind(kEnded);
  if (ended == std::string::npos)
    throw ConnectionLost(fmt::format("the connection through '{}' was lost{}{}", withoutVariables(launcher_),
                                     log_.empty() ? "" : ":\n", log_));
  const auto code = static_cast<int>(std::strtol(log_.c_str() + ended + kEnded.size(), nullptr, 10));
  log_.resize(ended);
  throw WorkerLost(Verdict::Crashed, describeEnd(code > 128, code > 128 ? code - 128 : code));
}

}  // namespace ks
