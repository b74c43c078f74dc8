#include "profiling/worker/user_code/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <regex>
#include <sstream>

#include "kernels/core/error.h"
#include "kernels/libtorch/library.h"
#include "profiling/base/scratch_folder.h"
#include "profiling/base/version.h"
#include "profiling/io/source.h"
#include "profiling/worker/user_code/build_cache.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kMaxMessageLines = 40;

Argv commandFor(const Compilation& compilation) {
  Argv command = compilation.command;
  command.insert(command.end(),
                 {"-O3", "-shared", "-I.", "-MD", "-MF", "unit.d", compilation.unitName, "-o", "unit.so"});
  std::ranges::copy(compilation.trailingFlags, std::back_inserter(command));
  return command;
}

// nvcc hands its arguments to a shell, so the user's path and values reach it only inside this file.
std::string unitFor(const KernelFile& file, const Constants& constants) {
  if (file.path.string().find_first_of("\"\n\r") != std::string::npos)
    throw InputError(
        fmt::format("{} cannot be compiled, since its path has a double quote or a line break in it",
                    file.path.string()));
  std::string text;
  for (const auto& [name, value] : constants) text += fmt::format("#define {} {}\n", name, value);
  return text + fmt::format("#include \"{}\"\n", file.path.string());
}

// The absolute paths in a make rule. Its relative paths are of the files that were generated for the build.
std::vector<std::string> dependenciesIn(const std::string& rule) {
  std::vector<std::string> paths(1);
  for (std::size_t i = 0; i < rule.size(); ++i) {
    const bool escapes =
        i + 1 < rule.size() &&
        ((rule[i] == '\\' && (rule[i + 1] == ' ' || rule[i + 1] == '#')) || rule.substr(i, 2) == "$$");
    if (escapes || (rule[i] != ' ' && rule[i] != '\n')) {
      paths.back() += rule[escapes ? ++i : i];
    } else if (!paths.back().empty()) {
      paths.emplace_back();
    }
  }
  std::erase_if(paths, [](const std::string& path) { return !path.starts_with('/'); });
  return paths;
}

// A file that is missing or cannot be read counts as empty.
std::string hashOf(const std::vector<std::string>& paths) {
  std::string hashes;
  for (const auto& path : paths) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    hashes += sha256(bytes.str());
  }
  return sha256(hashes).substr(0, kCacheHashLength);
}

// "file(12): error" becomes "file:12: error", which editors follow, and lines about the generated unit are
// left out.
std::string tidied(const std::string& messages) {
  static const std::regex kPlace(R"(^([^ ].*?)\((\d+)\): )");
  std::istringstream lines(messages);
  std::vector<std::string> kept;
  for (std::string line; std::getline(lines, line) && kept.size() < kMaxMessageLines;) {
    line.resize(std::min<std::size_t>(line.size(), 600));
    const bool isAboutUnit =
        line.find("unit.c") != std::string::npos &&
        (line.find("from ") != std::string::npos || line.find("detected in") != std::string::npos);
    if (!isAboutUnit && !line.empty()) kept.push_back(std::regex_replace(line, kPlace, "$1:$2: "));
  }
  return fmt::format("{}", fmt::join(kept, "\n"));
}

// Replaces the headers that PyTorch extensions include but that need Python, or that some builds of libtorch
// leave out.
void writePlaceholders(const fs::path& folder) {
  for (const auto& [name, text] :
       {std::pair<fs::path, const char*>("torch/extension.h", resource("torch_extension.txt")),
        {"THC/THCAtomics.cuh", "#include <ATen/cuda/Atomic.cuh>\n"}}) {
    fs::create_directory(folder / name.parent_path());
    writeAtomically(folder / name, text);
  }
}

// The line in which the compiler reports a full disk, or blank. The disk itself cannot be asked, since a
// compiler removes its files when it fails.
std::string diskFullMessage(const std::string& messages) {
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(' ') || line.find("#error") != std::string::npos)
      continue;  // it quotes the user's source
    for (const char* cause :
         {"No space left on device", "Disk quota exceeded", "File too large", "File size limit exceeded"}) {
      if (line.find(cause) != std::string::npos) return line;
    }
  }
  return "";
}

// Throws MachineError if a build failed for lack of disk space. Some of nvcc's programs give no cause, so a
// failure that names no source line is followed by a trial write.
void requireDiskSpace(const std::string& messages, const fs::path& folder) {
  constexpr std::size_t kTrialBytes = 8 << 20;
  static const std::regex kBlame(R"(:\d+: (fatal )?error|undefined reference)");
  if (const std::string line = diskFullMessage(messages); !line.empty()) throw MachineError(line);
  if (std::regex_search(tidied(messages), kBlame)) return;
  writeAtomically(folder / "trial", std::string(kTrialBytes, 'x'));
  const ScratchFolder temporary(fs::temp_directory_path());
  writeAtomically(temporary.path / "trial", std::string(kTrialBytes, 'x'));
}

fs::path build(const KernelFile& file, const Argv& command, const std::map<std::string, std::string>& sources,
               const fs::path& entry, const std::function<void()>& waiting) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on the size of files is reported as a failed write
  const ScratchFolder scratch(cacheDirectory(), "KERNELSCOPE_CACHE names another folder");
  for (const auto& [name, text] : sources) writeAtomically(scratch.path / name, text);
  if (file.usesTorch) writePlaceholders(scratch.path);
  const auto [code, messages] =
      runToCompletion(command, scratch.path, waiting, {"LC_ALL=", "LC_MESSAGES=C", "LANGUAGE="});
  if (code != 0) {
    requireDiskSpace(messages, scratch.path);
    throw InputError(fmt::format("{} does not compile:\n{}", file.path.string(), tidied(messages)));
  }
  if (!messages.empty()) fmt::print(stderr, "{}\n", tidied(messages));
  const auto dependencies = dependenciesIn(readFile(scratch.path / "unit.d"));
  // If a file was saved during the build, the library is used this once, under a name that no lookup finds.
  const bool raced = KernelFile::read(file.path, *file.kind).contents != file.contents;
  fs::path library = entry / ((raced ? scratch.path.filename().string() : hashOf(dependencies)) + ".so");
  fs::create_directories(entry);
  fs::rename(scratch.path / "unit.so", library);
  fs::rename(scratch.path / "unit.d", entry / "unit.d");
  pruneBuildCache(cacheDirectory());
  return library;
}

}  // namespace

fs::path cacheDirectory() {
  if (const std::string chosen = variable("KERNELSCOPE_CACHE"); !chosen.empty()) return fs::absolute(chosen);
  const fs::path cache = variable("XDG_CACHE_HOME");
  return (cache.empty() ? fs::path(variable("HOME")) / ".cache" : cache) / "kernelscope/kernels";
}

fs::path compileCached(const KernelFile& file, const Constants& constants, const Compilation& compilation,
                       const std::string& processor, const std::function<void()>& waiting) {
  const Argv command = commandFor(compilation);
  const std::string text = unitFor(file, constants);
  const std::string header = resource("kernelscope.h");
  std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", kVersion, forShell(command), text, header, processor,
                  torchVersion(), fs::last_write_time(command[0]).time_since_epoch().count());
  for (const auto& [path, bytes] : file.contents) key += sha256(bytes);
  const fs::path entry = cacheDirectory() / sha256(key).substr(0, kCacheHashLength);
  markBuildUsed(entry);
  std::error_code ignored;
  if (fs::exists(entry / "unit.d", ignored)) {
    fs::path library = entry / (hashOf(dependenciesIn(readFile(entry / "unit.d"))) + ".so");
    if (fs::exists(library, ignored)) return library;
  }
  try {
    return build(file, command, {{"kernelscope.h", header}, {compilation.unitName, text}}, entry, waiting);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw MachineError(fmt::format(
        "this machine cannot build {}: {}\nA build needs free space in {} and in the temporary folder; "
        "KERNELSCOPE_CACHE and TMPDIR name others",
        file.path.string(), error.what(), cacheDirectory().string()));
  }
}

}  // namespace ks
