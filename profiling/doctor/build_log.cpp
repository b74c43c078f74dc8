#include "profiling/doctor/build_log.h"

#include <algorithm>
#include <regex>

#include "profiling/inputs/scan.h"
#include "profiling/run/symbol.h"

namespace ks::doctor {
namespace {

// std::regex recurses on each character, and a compiler's command line can be very long.
constexpr std::size_t kLongestLine = 1000;

struct Rule {
  const char* check;
  /// One of these must be in a line, in lower case, for the pattern to be tried: that is many times quicker.
  std::vector<std::string_view> words;
  const char* pattern;
  const char* cause;  ///< $1 and $2 are the pattern's groups
  const char* fix;
};

// Of the rules that match one line, the first counts.
std::vector<Rule> toolchainRules() {
  return {
      {"missing-objects",
       {".o"},
       R"((?:error: |cannot find |directory: )'?(\S+\.o)\b(?:: No such file or directory|'))",
       "ninja never compiled $1, so the linker has nothing to link. Either the compiler failed further up, "
       "or torch/utils/cpp_extension.py was edited to run `ninja --version` in the place of `ninja -v`, "
       "which builds nothing and hides the real error.",
       "Put ['ninja', '-v'] back or install torch again, delete the build folder, and build again. Then mend "
       "the first compiler error."},
      {"missing-ninja",
       {"ninja"},
       R"(Ninja is required|ninja: (?:command )?not found|No such file or directory: 'ninja')",
       "ninja is not on PATH.",
       "pip install ninja"},
      {"cuda-mismatch",
       {"cuda version"},
       // Some versions of torch leave the message unformatted, with its values after it.
       R"(detected CUDA version (?:\(([\d.]+)\) mismatches|\(%s\) mismatches.*?, '([\d.]+)'))",
       "nvcc is CUDA $1$2, and torch was built with another major version.",
       "Set CUDA_HOME to a toolkit of the version that `python -c 'import torch; print(torch.version.cuda)'` "
       "prints, or install a torch for CUDA $1$2."},
      {"cuda-mismatch",
       {"libcudart"},
       R"(libcudart\.so\.([\d.]+): cannot open shared object)",
       "It was built with CUDA $1, and this torch brings another version.",
       "Delete the build folder, and build again with a toolkit of torch's CUDA version."},
      {"missing-toolkit",
       {"cuda_home", "nvcc", "cuda_runtime"},
       R"(CUDA_HOME environment variable is not set|No such file or directory: '\S*nvcc'|nvcc: (?:command )?not found|)"
       R"(cuda_runtime(?:_api)?\.h: No such file)",
       "No CUDA toolkit was found. PyTorch's packages bring the runtime, but no compiler.",
       "Install the toolkit of torch's CUDA version, and set CUDA_HOME to its folder."},
      {"unsupported-architecture",
       {"arch", "sm_"},
       R"((?:Unsupported gpu architecture '|Unknown CUDA arch \(|fatal *: Value '(?=sm_))([\w.+]+))",
       "This nvcc or torch does not know the GPU architecture $1: it is too new for it, or has been dropped.",
       "Set TORCH_CUDA_ARCH_LIST to ones that `nvcc --list-gpu-code` names, and take any -gencode flags out "
       "of setup.py. 8.9 and 9.0 need CUDA 11.8, and 12.0 needs 12.8; CUDA 13 starts at 7.5."},
      {"unsupported-architecture",
       {"no kernel image"},
       "no kernel image is available for execution",
       "It holds no code for this GPU.",
       "Add the GPU's compute capability to TORCH_CUDA_ARCH_LIST, delete the build folder, and build again."},
      {"unsupported-architecture",
       {"arch_list"},
       R"(arch_list\[-1\] \+= '\+PTX')",
       "No GPU was visible during the build, so torch could not tell which architectures to compile for.",
       "Set TORCH_CUDA_ARCH_LIST, for example to \"8.6;9.0\"."},
      {"unsupported-compiler",
       {"version"},
       R"(unsupported (?:GNU|clang) version|is (?:greater|less) than the m..imum required version by CUDA)",
       "nvcc does not support this version of the host compiler.",
       "Install a g++ of a version that the message allows, and name it in CC and CXX; or use a newer CUDA."},
      {"unsupported-compiler",
       {"too old", "std_function"},
       R"(too old version of GCC|std_function\.h.*parameter packs not expanded)",
       "This g++ does not go with this torch or nvcc.",
       "Use g++ 9 or later, and with g++ 11 a CUDA of 11.6 or later."},
      {"out-of-memory",
       {"killed"},
       R"(Killed signal terminated program|^Killed$|cicc.*Killed)",
       "The compiler was killed, most likely for want of memory.",
       "Set MAX_JOBS=1, and name only your own GPU in TORCH_CUDA_ARCH_LIST."},
  };
}

std::vector<Rule> sourceRules() {
  return {
      {"type-dispatch",
       {"deprecatedtypeproperties"},
       R"(error.*DeprecatedTypeProperties.*ScalarType)",
       "An AT_DISPATCH macro is given tensor.type(), which this torch no longer converts.",
       "Write tensor.scalar_type() there, and tensor.is_cuda() for tensor.type().is_cuda()."},
      {"thc-headers",
       {"thc", "th/th"},
       R"((THC?/\w+\.(?:h|cuh))(?:: No such file|' file not found|")|error.*\b(THC(?:State|CeilDiv|uda\w+)))",
       "It uses $1$2, of the THC library, which PyTorch removed in 1.11.",
       "Include <ATen/cuda/CUDAContext.h>, and <ATen/cuda/Atomic.cuh> for atomics. Use C10_CUDA_CHECK for "
       "THCudaCheck, at::ceil_div for THCCeilDiv and at::cuda::getCurrentCUDAStream(), and drop THCState."},
      {"removed-macro",
       {"at_check"},
       R"(error.*\bAT_CHECK\b.*(?:not declared|undefined|undeclared)|undeclared identifier 'AT_CHECK')",
       "PyTorch removed AT_CHECK in 1.5.",
       "Write TORCH_CHECK."},
      {"cxx-standard",
       {"c++"},
       R"(#error.*(?:You need|requires at least) C\+\+ ?(\d\d)|#error.*C\+\+(\d\d) or later)",
       "These headers need C++$1$2, and an older standard was asked for.",
       "Take the -std=c++ flags out of setup.py, for nvcc too, or set them to -std=c++$1$2."},
      {"undefined-symbol",
       {"glibcxx_", "cxxabi_"},
       R"(version .((?:GLIBCXX|CXXABI)_[\d.]+). not found)",
       "It needs $1, and the libstdc++ that is loaded is older than its compiler's.",
       "Update that libstdc++ (in conda: libstdcxx), or build with the environment's own compiler."},
      {"undefined-symbol",
       {"undefined"},
       R"(undefined symbol: (_Z\w*?(?:3c10|2at|5torch|6caffe2)\w*(?:Ss|__cxx11)\w*))",
       "libtorch has no $1. It was built against another version of torch, or with the other C++ string ABI.",
       "Delete the build folder, and build again here with `pip install --no-build-isolation --no-cache-dir "
       ".` Do not set _GLIBCXX_USE_CXX11_ABI yourself."},
      {"undefined-symbol",
       {"undefined"},
       R"(undefined symbol: (_Z[A-Z]*(?:3c10|2at|5torch|6caffe2)\w*)|undefined reference to .((?:c10|at|torch)::[\w:]+))",
       "libtorch has no $1$2. It was built against another version of torch than the one that is used now.",
       "Delete the build folder, and build again here with "
       "`pip install --no-build-isolation --no-cache-dir .`"},
      {"undefined-symbol",
       {"undefined"},
       R"(undefined symbol: (\w+)|undefined reference to .([\w:]+))",
       "Nothing that was linked defines $1$2.",
       "If it is yours, add its .cu or .cpp file to the sources, and check that its declaration matches. If "
       "it is a library's, link that library, in the version that it was compiled against."},
      {"missing-torch",
       {"torch", "libc10"},
       R"(No module named 'torch'|lib(?:c10|torch)\w*\.so: cannot open shared object)",
       "torch is not there: pip hides it from an isolated build, and an extension finds its libraries only "
       "once torch is imported.",
       "Install torch first, and use `pip install --no-build-isolation .` Import torch before the "
       "extension."},
  };
}

std::string withoutColours(std::string_view line) {
  static const std::regex kEscape("\x1b\\[[0-9;]*[A-Za-z]");
  const std::size_t begin = std::min(line.find_first_not_of(" \t"), line.size());
  const std::string text(line.substr(begin, kLongestLine));
  return text.find('\x1b') == std::string::npos ? text : std::regex_replace(text, kEscape, "");
}

std::string withSymbolNamed(const std::string& text) {
  static const std::regex kSymbol(R"(_Z\w+)");
  std::smatch symbol;
  if (!std::regex_search(text, symbol, kSymbol)) return text;
  const std::string whole = demangled(symbol.str());
  return symbol.prefix().str().append(whole.substr(0, whole.find('('))) + symbol.suffix().str();
}

}  // namespace

Findings diagnoseLog(std::string_view log) {
  std::vector<std::pair<Rule, std::regex>> rules;
  for (const auto& some : {toolchainRules(), sourceRules()}) {
    for (const Rule& rule : some) rules.emplace_back(rule, std::regex(rule.pattern));
  }
  Findings findings, unknown;
  // Not by Lines, which would count each carriage return of a progress bar as a line.
  for (int number = 1; !log.empty(); ++number) {
    const std::string_view raw = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(log.size(), raw.size() + 1));
    const std::string line = withoutColours(raw.ends_with('\r') ? raw.substr(0, raw.size() - 1) : raw);
    const std::string lower = lowerCase(line);
    const auto has = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
    if (has("warning: ")) continue;
    for (const auto& [rule, pattern] : rules) {
      std::smatch match;
      if (std::ranges::none_of(rule.words, has) || !std::regex_search(line, match, pattern)) continue;
      if (std::ranges::count(findings, rule.check, &Finding::check) == 0)
        findings.push_back({rule.check, Finding::Status::Problem, line,
                            withSymbolNamed(match.format(rule.cause)), match.format(rule.fix), number});
      break;
    }
    // pip's own summary comes before the compiler's output.
    if (unknown.empty() && (has("error:") || has("fatal")) && !has("subprocess-exited-with-error"))
      unknown.push_back({"unknown", Finding::Status::Problem, line, "This is none of the usual causes.",
                         "Start from this line, which is the log's first error.", number});
  }
  return findings.empty() ? unknown : findings;
}

}  // namespace ks::doctor
