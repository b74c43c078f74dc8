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

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kMaxMessageLines = 40;

void append(Argv& words, const Argv& more) { words.insert(words.end(), more.begin(), more.end()); }

Argv torchFlags(const KernelFile& file) {
  const fs::path root = built_with::kTorchRoot;
  Argv flags{"-isystem",
             (root / "include").string(),
             "-isystem",
             (root / "include/torch/csrc/api/include").string(),
             "-L" + (root / "lib").string(),
             "-ltorch_cpu",
             "-lc10"};
  if (*built_with::kCudaRoot != '\0' && fs::exists(root / "lib/libc10_cuda.so")) {
    append(flags, {"-ltorch_cuda", "-lc10_cuda"});
    if (!file.isCuda()) append(flags, {"-isystem", (fs::path(built_with::kCudaRoot) / "include").string()});
  }
  // As PyTorch's own extension builder has them.
  if (file.isCuda()) {
    append(flags,
           {"--expt-relaxed-constexpr", "-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__",
            "-D__CUDA_NO_BFLOAT16_CONVERSIONS__", "-D__CUDA_NO_HALF2_OPERATORS__"});
  }
  return flags;
}

// Hidden symbols keep two builds of one file from sharing their inline functions and statics.
Argv commandFor(const KernelFile& file, const std::string& unit, const Target& target) {
  const fs::path cxx = findCxx();
  if (cxx.empty())
    throw MachineError(fmt::format(
        "there is no C++ compiler for {}; install g++, or name one in KERNELSCOPE_CXX", file.path.string()));
  Argv words;
  if (file.isCuda()) {
    // The shared runtime is the worker's own, which so sees a launch that fails.
    words = {findNvcc().string(),
             "-ccbin",
             cxx.string(),
             "-std=c++20",
             "-lineinfo",
             "-cudart",
             "shared",
             "-Xcompiler",
             "-fPIC,-fvisibility=hidden"};
    const auto namesCard = [](const std::string& flag) {
      return flag.starts_with("-arch") || flag.starts_with("-gencode");
    };
    if (std::ranges::none_of(file.flags, namesCard)) words.push_back("-arch=sm_" + target.architecture);
  } else {
    words = {cxx.string(), "-march=native", "-fopenmp", "-fPIC", "-fvisibility=hidden"};
    append(words, file.path.extension() == ".c" ? Argv{"-x", "c"} : Argv{"-std=c++20"});
  }
  append(words, {"-O3", "-shared", "-I.", "-MD", "-MF", "unit.d", unit, "-o", "unit.so"});
  if (file.usesTorch) append(words, torchFlags(file));
  append(words, file.flags);
  return words;
}

// nvcc hands its arguments to a shell, so the user's path and values reach it only inside this file.
std::string unitFor(const KernelFile& file, const std::map<std::string, std::string>& constants) {
  if (file.path.string().find_first_of("\"\n\r") != std::string::npos)
    throw InputError(
        fmt::format("{} cannot be compiled, since its path has a double quote or a line break in it",
                    file.path.string()));
  std::string text;
  for (const auto& [name, value] : constants) text += fmt::format("#define {} {}\n", name, value);
  return text + fmt::format("#include \"{}\"\n", file.path.string());
}

// The absolute paths in a rule for make, less those that only the compiler had.
Argv dependenciesIn(const std::string& rule) {
  Argv paths(1);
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

// One that is missing or cannot be read counts as empty.
std::string hashOf(const Argv& paths) {
  std::string hashes;
  for (const auto& path : paths) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    hashes += sha256(bytes.str());
  }
  return sha256(hashes).substr(0, 24);
}

// "file(12): error" becomes "file:12: error", which editors follow, and the wrapper is left out.
std::string tidied(const std::string& messages) {
  static const std::regex kPlace(R"(^([^ ].*?)\((\d+)\): )");
  std::istringstream lines(messages);
  Argv kept;
  for (std::string line; std::getline(lines, line) && kept.size() < kMaxMessageLines;) {
    line.resize(std::min<std::size_t>(line.size(), 600));
    const bool isOurs =
        line.find("unit.c") != std::string::npos &&
        (line.find("from ") != std::string::npos || line.find("detected in") != std::string::npos);
    if (!isOurs && !line.empty()) kept.push_back(std::regex_replace(line, kPlace, "$1:$2: "));
  }
  return fmt::format("{}", fmt::join(kept, "\n"));
}

// For headers that extensions include, and that need Python or that some builds of libtorch leave out.
void writePlaceholders(const fs::path& folder) {
  for (const auto& [name, text] :
       {std::pair<fs::path, const char*>("torch/extension.h", resource("torch_extension.txt")),
        {"THC/THCAtomics.cuh", "#include <ATen/cuda/Atomic.cuh>\n"}}) {
    fs::create_directory(folder / name.parent_path());
    writeAtomically(folder / name, text);
  }
}

// A compiler removes its files when it fails, so there may be room again; but it says why, in English.
std::string lackOfRoomIn(const std::string& messages) {
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(' ') || line.find("#error") != std::string::npos) continue;  // the user's own words
    for (const char* cause :
         {"No space left on device", "Disk quota exceeded", "File too large", "File size limit exceeded"}) {
      if (line.find(cause) != std::string::npos) return line;
    }
  }
  return "";
}

// Some of nvcc's programs give no cause. So a failure that blames no line is followed by a trial write.
void requireMemoryToRead(const std::string& messages, const fs::path& folder) {
  constexpr std::size_t kTrialBytes = 8 << 20;
  static const std::regex kBlame(R"(:\d+: (fatal )?error|undefined reference)");
  if (const std::string line = lackOfRoomIn(messages); !line.empty()) throw MachineError(line);
  if (std::regex_search(tidied(messages), kBlame)) return;
  writeAtomically(folder / "trial", std::string(kTrialBytes, 'x'));
  const ScratchFolder temporary(fs::temp_directory_path());
  writeAtomically(temporary.path / "trial", std::string(kTrialBytes, 'x'));
}

fs::path build(const KernelFile& file, const Argv& command, const std::map<std::string, std::string>& sources,
               const fs::path& entry) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on the size of files is reported as a failed write
  const ScratchFolder scratch(cacheDirectory(), "KERNELSCOPE_CACHE names another folder");
  for (const auto& [name, text] : sources) writeAtomically(scratch.path / name, text);
  if (file.usesTorch) writePlaceholders(scratch.path);
  const auto [code, messages] =
      runToCompletion(command, scratch.path, {}, {"LC_ALL=", "LC_MESSAGES=C", "LANGUAGE="});
  if (code != 0) {
    requireMemoryToRead(messages, scratch.path);
    throw InputError(fmt::format("{} does not compile:\n{}", file.path.string(), tidied(messages)));
  }
  if (!messages.empty()) fmt::print(stderr, "{}\n", tidied(messages));
  const Argv dependencies = dependenciesIn(readFile(scratch.path / "unit.d"));
  // A build during which a file was saved serves this once, under a name that is never looked for.
  const bool raced = KernelFile::read(file.name()).contents != file.contents;
  fs::path library = entry / ((raced ? scratch.path.filename().string() : hashOf(dependencies)) + ".so");
  fs::create_directories(entry);
  fs::rename(scratch.path / "unit.so", library);
  fs::rename(scratch.path / "unit.d", entry / "unit.d");
  return library;
}

}  // namespace

fs::path cacheDirectory() {
  if (const std::string chosen = variable("KERNELSCOPE_CACHE"); !chosen.empty()) return fs::absolute(chosen);
  const fs::path cache = variable("XDG_CACHE_HOME");
  return (cache.empty() ? fs::path(variable("HOME")) / ".cache" : cache) / "kernelscope/kernels";
}

fs::path compile(const KernelFile& file, const std::map<std::string, std::string>& constants,
                 const Target& target) {
  const std::string unit = file.isCuda() ? "unit.cu" : "unit.cpp";
  const Argv command = commandFor(file, unit, target);
  const std::string text = unitFor(file, constants);
  const std::string header = resource("kernelscope.h");
  std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", kVersion, forShell(command), text, header, target.processor,
                  torchVersion(), fs::last_write_time(command[0]).time_since_epoch().count());
  for (const auto& [path, bytes] : file.contents) key += sha256(bytes);
  const fs::path entry = cacheDirectory() / sha256(key).substr(0, 24);
  std::error_code ignored;
  if (fs::exists(entry / "unit.d", ignored)) {
    fs::path library = entry / (hashOf(dependenciesIn(readFile(entry / "unit.d"))) + ".so");
    if (fs::exists(library, ignored)) return library;
  }
  try {
    return build(file, command, {{"kernelscope.h", header}, {unit, text}}, entry);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw MachineError(
        fmt::format("this machine cannot build {}: {}\nA build needs room in {} and in the temporary folder; "
                    "KERNELSCOPE_CACHE and TMPDIR name others",
                    file.path.string(), error.what(), cacheDirectory().string()));
  }
}

}  // namespace ks
