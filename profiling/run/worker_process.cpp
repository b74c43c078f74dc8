#include "profiling/run/worker_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "kernels/api/error.h"

namespace ks {
namespace {

constexpr int kPollMs = 20;
constexpr std::size_t kLogBytes = 8192;
constexpr int kWorkerFd = 3;

std::filesystem::path workerProgram() {
  const char* chosen = std::getenv("KERNELSCOPE_WORKER");
  return chosen != nullptr && *chosen != '\0' ? chosen : siblingProgram("kernelscope-worker");
}

pid_t spawn(int socket, int log) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket, kWorkerFd);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // In a group of its own, it can be killed with its children, and Ctrl-C reaches only the supervisor.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::string program = workerProgram().string();
  std::string flag = fmt::format("--fd={}", kWorkerFd);
  const std::array<char*, 3> arguments{program.data(), flag.data(), nullptr};
  pid_t pid = -1;
  const int error = posix_spawn(&pid, program.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw MachineError(fmt::format("cannot start {}: {}", program, std::generic_category().message(error)));
  return pid;
}

bool hasExited(pid_t pid) {
  siginfo_t child{};
  return waitid(P_PID, pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid == pid;
}

}  // namespace

std::filesystem::path siblingProgram(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

WorkerProcess::WorkerProcess(StopCheck stopRequested) : stopRequested_(std::move(stopRequested)) {
  std::array<int, 2> ends{-1, -1};
  const bool paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  socket_ = Descriptor(ends[0]);
  const Descriptor theirSocket(ends[1]);
  if (!paired || pipe2(ends.data(), O_CLOEXEC) != 0)
    throw MachineError("cannot connect to a worker: " + lastSystemError());
  logPipe_ = Descriptor(ends[0]);
  const Descriptor theirLog(ends[1]);
  fcntl(logPipe_.get(), F_SETFL, O_NONBLOCK);
  pid_ = spawn(theirSocket.get(), theirLog.get());
}

WorkerProcess::~WorkerProcess() { reap(0); }

void WorkerProcess::send(const Message& message, double patienceSeconds) {
  const std::string frame = encode(message);
  for (std::string_view rest = frame; !rest.empty();) {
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
    if (got > 0) decoder_.feed({chunk.data(), static_cast<std::size_t>(got)});
  }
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
    if (stopRequested_()) throw Stopped();
    std::array<pollfd, 2> watched{{{socket_.get(), events, 0}, {logPipe_.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), kPollMs);
    if (watched[1].revents != 0) drainLog();
    if (watched[0].revents != 0) return;
    // A child of the worker's can keep the socket open after the worker has gone.
    if (hasExited(pid_)) reportExit();
    if (std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() > patienceSeconds) {
      reap(0);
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
  throw WorkerLost(Verdict::Crashed,
                   WIFSIGNALED(status)
                       ? fmt::format("the worker was ended by signal {} ({})", WTERMSIG(status),
                                     strsignal(WTERMSIG(status)))
                       : fmt::format("the worker exited with status {}", WEXITSTATUS(status)));
}

}  // namespace ks
