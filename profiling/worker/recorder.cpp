#include "profiling/worker/recorder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cstring>

#include <fstream>
#include "profiling/base/files.h"
#include "profiling/base/scratch_folder.h"
#include "profiling/trace/nsys.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// Above any descriptor that the stream can have here.
constexpr int kTheirIn = 40;
constexpr int kTheirOut = 41;

std::string whyNoReport(const fs::path& nsys, const fs::path& folder, const std::string& log) {
  constexpr std::size_t kTailBytes = 600;
  std::error_code ignored;
  if (fs::exists((folder / kNsysReport).replace_extension(".qdstrm"), ignored))
    return nsys.string() +
           " recorded, but its importer did not start, which usually lacks libdw.so.1: install libdw1 and "
           "libelf1.";
  return fmt::format("{} wrote no report. It says: {}", nsys.string(),
                     log.substr(log.size() - std::min(log.size(), kTailBytes)));
}

// A link in the scratch folder, since LD_PRELOAD cannot take a path with spaces.
std::vector<std::string> environmentForNsys(const fs::path& scratch) {
  std::vector<std::string> variables = trimmedEnvironment();
  const fs::path library = siblingProgram("kernelscope-nsys-env-shim.so");
  if (!fs::exists(library))
    throw MachineError(
        "nothing was recorded: kernelscope-nsys-env-shim.so is not beside the worker, and without it nsys "
        "copies the environment of other processes into its report");
  fs::create_symlink(library, scratch / "nsys_env_shim.so");
  variables.push_back("LD_PRELOAD=" + (scratch / "nsys_env_shim.so").string());
  return variables;
}

bool holdsOurEnvironment(std::string_view exported) {
  constexpr std::size_t kTelling = 12;
  const std::vector<std::string> given = trimmedEnvironment();
  for (char** variable = environ; *variable != nullptr; ++variable) {
    // As a process has it, with the zero that ends it.
    const std::string_view text(*variable, std::strlen(*variable) + 1);
    if (text.size() > kTelling && std::ranges::count(given, *variable) == 0 &&
        memmem(exported.data(), exported.size(), text.data(), text.size()) != nullptr)
      return true;
  }
  return false;
}

}  // namespace

std::string runAnotherWorker(Argv tool, const std::vector<std::string>& environment, int in, int out,
                             const fs::path& scratch) {
  // It is started as this one was, which may be through Python. The last word names the stream.
  std::ifstream own("/proc/self/cmdline");
  for (std::string word; std::getline(own, word, '\0');) tool.push_back(word);
  tool.back() = fmt::format("--fd={},{}", kTheirIn, kTheirOut);
  const Descriptor log(open((scratch / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  waitFor(spawn(tool, {.descriptors = {{STDOUT_FILENO, log.get()},
                                       {STDERR_FILENO, log.get()},
                                       {kTheirIn, in},
                                       {kTheirOut, out}},
                       .environment = environment}));
  if (pollfd stream{in, POLLRDHUP, 0}; poll(&stream, 1, 0) > 0) throw MachineError("the run was stopped");
  std::error_code ignored;
  return fs::file_size(scratch / "log", ignored) > 0 ? readFile(scratch / "log") : "";
}

Array bytesOfFile(const fs::path& path) {
  const File file(path);
  Array bytes(DType::UInt8, {std::ssize(file.bytes())});
  std::ranges::copy(file.bytes(), bytes.data<std::uint8_t>());
  return bytes;
}

Message recordAnotherWorker(int in, int out) {
  const fs::path nsys = findNsys();
  if (nsys.empty()) throw MachineError(howToGetNsys());
  const ScratchFolder scratch(fs::temp_directory_path());
  const fs::path report = scratch.path / kNsysReport;
  const std::string log = runAnotherWorker(recordingCommand(nsys, report), environmentForNsys(scratch.path),
                                           in, out, scratch.path);
  if (!fs::exists(report)) throw MachineError(whyNoReport(nsys, scratch.path, log));

  // The report leaves the scratch folder only once its export has shown that it holds nobody's environment.
  try {
    exportWithNsys(nsys, report, scratch.path / kNsysExport);
  } catch (const InputError& error) {
    throw MachineError(
        fmt::format("the recording was deleted, since it could not be checked for environment variables: {}",
                    error.what()));
  }
  if (holdsOurEnvironment(File(scratch.path / kNsysExport).bytes()))
    throw MachineError(
        "the recording was deleted, since nsys copied the environment of other processes into it");
  Message recording{message::Recording{}};
  for (const char* name : {kNsysReport, kNsysExport})
    recording.arrays[name] = bytesOfFile(scratch.path / name);
  return recording;
}

}  // namespace ks
