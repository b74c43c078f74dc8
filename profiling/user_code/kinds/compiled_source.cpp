#include "profiling/user_code/kinds/compiled_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/user_code/tools.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// Longer lines are not scanned, since std::regex recurses for each character.
constexpr std::size_t kMaxLineLength = 1000;

// Reads a source file and, recursively, the headers that it finds beside it or in its -I folders.
class Scanner {
 public:
  explicit Scanner(KernelFile& file) : file_(file) {}

  void scan(const fs::path& path) {
    static const std::regex kInclude(R"re(^\s*#\s*include\s*(["<])([^">]+))re");
    static const std::regex kDirective(R"(^\s*//\s*kernelscope:\s*(\w+)(.*?)\s*$)");
    static const std::regex kKernel(R"(^[^/#]*\bKS_KERNEL\s*\(\s*(\w+))");
    static const std::regex kGuard(R"(^\s*#\s*ifndef\s+(\w+))");
    static const std::regex kDefine(R"(^\s*#\s*define\s+(\w+)\s+([-+.\w]+)\s*(/.*)?\s*$)");
    const auto [entry, isNew] = file_.contents.try_emplace(path.string());
    if (!isNew) return;
    std::istringstream lines(entry->second = readFile(path));
    std::string guard;
    std::smatch match;
    for (std::string line; std::getline(lines, line);) {
      if (line.size() > kMaxLineLength) continue;
      if (std::regex_search(line, match, kInclude)) {
        include(path.parent_path(), match[2], match[1] == "\"");
      } else if (std::regex_search(line, match, kDirective)) {
        applyDirective(path, match[1], splitAsShell(match.str(2)));
      } else if (std::regex_search(line, match, kKernel)) {
        file_.addOp(match[1]);
      } else if (std::regex_search(line, match, kGuard)) {
        guard = match[1];
      } else if (std::regex_search(line, match, kDefine) && match[1] == guard) {
        file_.constants.try_emplace(guard, match[2]);
      }
    }
  }

 private:
  void include(const fs::path& folder, const std::string& name, bool isQuoted) {
    file_.usesTorch = file_.usesTorch || name.starts_with("torch/") || name.starts_with("ATen/") ||
                      name.starts_with("c10/");
    std::vector<fs::path> folders(isQuoted ? 1 : 0, folder);
    for (const auto& flag : file_.flags) {
      if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
    }
    std::error_code ignored;
    const auto found = std::ranges::find_if(
        folders, [&](const fs::path& each) { return fs::is_regular_file(each / name, ignored); });
    if (found != folders.end()) scan((*found / name).lexically_normal());
  }

  void applyDirective(const fs::path& path, const std::string& verb, const Argv& words) {
    if (verb != "flags" && verb != "omits")
      throw InputError(
          fmt::format("{}: 'kernelscope: {}' is not a directive; the directives are 'flags' and 'omits'",
                      path.string(), verb));
    for (const auto& word : words) {
      const bool namesFolder =
          verb == "flags" && word.size() > 2 && (word.starts_with("-I") || word.starts_with("-L"));
      (verb == "flags" ? file_.flags : file_.omitted)
          .push_back(namesFolder ? word.substr(0, 2) +
                                       (path.parent_path() / word.substr(2)).lexically_normal().string()
                                 : word);
    }
  }

  KernelFile& file_;
};

void append(Argv& words, const Argv& more) { words.insert(words.end(), more.begin(), more.end()); }

Argv torchFlags(bool isCuda) {
  const fs::path root = findLibtorch();
  Argv flags{"-isystem",
             (root / "include").string(),
             "-isystem",
             (root / "include/torch/csrc/api/include").string(),
             "-L" + (root / "lib").string(),
             "-ltorch_cpu",
             "-lc10"};
  if (*built_with::kCudaRoot != '\0' && fs::exists(root / "lib/libc10_cuda.so")) {
    append(flags, {"-ltorch_cuda", "-lc10_cuda"});
    if (!isCuda) append(flags, {"-isystem", (fs::path(built_with::kCudaRoot) / "include").string()});
  }
  // These are the flags that PyTorch's extension builder passes to nvcc.
  if (isCuda) {
    append(flags,
           {"--expt-relaxed-constexpr", "-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__",
            "-D__CUDA_NO_BFLOAT16_CONVERSIONS__", "-D__CUDA_NO_HALF2_OPERATORS__"});
  }
  return flags;
}

Argv trailingFlags(const KernelFile& file, bool isCuda) {
  Argv flags = file.usesTorch ? torchFlags(isCuda) : Argv();
  append(flags, file.flags);
  return flags;
}

std::string requireCxx(const KernelFile& file) {
  const fs::path cxx = findCxx();
  if (cxx.empty())
    throw MachineError(fmt::format(
        "there is no C++ compiler for {}; install g++, or name one in KERNELSCOPE_CXX", file.path.string()));
  return cxx.string();
}

// Hidden visibility keeps two builds of one file from sharing their inline functions and statics.
fs::path buildForCpu(const KernelFile& file, const Constants& constants, const Argv& language,
                     KernelHost& host) {
  Argv command{requireCxx(file), "-march=native", "-fopenmp", "-fPIC", "-fvisibility=hidden"};
  append(command, language);
  return host.compile(file, constants, {command, "unit.cpp", trailingFlags(file, /*isCuda=*/false)});
}

}  // namespace

void scanSource(KernelFile& file) { Scanner(file).scan(file.path); }

bool hasNvcc() { return !findNvcc().empty(); }

fs::path buildCuda(const KernelFile& file, const Constants& constants, KernelHost& host) {
  if (!hasNvcc())
    throw MachineError(
        fmt::format("there is no nvcc for {}; install the CUDA toolkit, or name one in KERNELSCOPE_NVCC",
                    file.path.string()));
  // The library shares the worker's CUDA runtime, so that the worker sees a launch that fails.
  Argv command{findNvcc().string(), "-ccbin", requireCxx(file), "-std=c++20", "-lineinfo"};
  append(command, {"-cudart", "shared", "-Xcompiler", "-fPIC,-fvisibility=hidden"});
  const auto namesArchitecture = [](const std::string& flag) {
    return flag.starts_with("-arch") || flag.starts_with("-gencode");
  };
  if (std::ranges::none_of(file.flags, namesArchitecture))
    command.push_back("-arch=sm_" + host.gpuArchitecture());
  return host.compile(file, constants, {command, "unit.cu", trailingFlags(file, /*isCuda=*/true)});
}

fs::path buildCpp(const KernelFile& file, const Constants& constants, KernelHost& host) {
  return buildForCpu(file, constants, {"-std=c++20"}, host);
}

fs::path buildC(const KernelFile& file, const Constants& constants, KernelHost& host) {
  return buildForCpu(file, constants, {"-x", "c"}, host);
}

}  // namespace ks
