// GCC, the linker, the shell, make and the C library translate their messages; Python, PyTorch, ninja, nvcc
// and Clang do not. A rule knows a message of the former by its form, and by the files and symbols that it
// names.
#include "app/doctor/build_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>
#include <span>

#include "profiling/base/symbol.h"
#include "profiling/base/text.h"

namespace ks::doctor {
namespace {

// std::regex recurses on each character, and a compiler's command line can be very long.
constexpr std::size_t kLongestLine = 1000;

// How many of the lines after a match `unless` sees.
constexpr std::size_t kLinesAfter = 3;

// How a compiler's driver and the linker begin a message, and GCC one about a place in a source. The driver
// and GCC then have a label, such as "error: ".
constexpr const char* kDriver = R"((?:g\+\+|c\+\+|\bg?cc|collect2)(?:-[\d.]+)?: [^:']+: )";
constexpr const char* kLinker = R"(\bld(?:\.\w+)?: )";
constexpr const char* kPlace = R"(\w:\d+:\d+: [^\s:'][^:']*: )";

struct Rule {
  const char* check;
  /// One of these must be in a line, in lower case, for the pattern to be tried: that is many times quicker.
  std::vector<std::string_view> words;
  std::string pattern;
  const char* cause;  ///< $1 and so on are the pattern's groups
  const char* fix;
  /// The rule does not count if the line, with the next few, matches this.
  const char* unless = nullptr;
};

std::string afterAnError(const char* pattern) { return fmt::format("(?:error|{}).*{}", kPlace, pattern); }

// From Python, a shell, env or make.
std::string cannotStart(const char* program) {
  return fmt::format(
      R"((?:\[Errno 2\].*|No such file or directory: |unable to execute )'\S*{0}'|command '\S*{0}' failed: |)"
      R"({0}: (?:command )?not found|not found: {0}$|)"
      R"((?:sh|env|make(?:\[\d+\])?|[ :]\d+[^\d:]{{0,8}}): '?(?:\S*/)?{0}'?: (?!Permission|build |no work|error|fatal|Entering))",
      program);
}

// From the loader, which gives the bare name and then two reasons.
std::string cannotLoad(const char* library) {
  return fmt::format(R"((?:^|[\s'"(]){}: (?:cannot open shared|(?!undefined|symbol|version)[^:]+: ))",
                     library);
}

// The linker's reference to a symbol that nothing defines, which is the pattern's one group.
std::string undefinedReference(const char* symbol) {
  return fmt::format(
      R"((?:undefined reference to '|(?:\+0x[0-9a-f]+\)|\.(?:c|cc|cpp|cxx|cu|cuh|h|hpp):\d+|{}\S+\.so[\d.]*): )"
      R"((?:[^:']*["'] ?|[^:'\w]+ ))({}))",
      kLinker, symbol);
}
// Its other complaints of that form name a second place, or a relocation.
constexpr const char* kNoReference = R"(^.*(?:; ?\S+:|multiple definition|\bR_[A-Z]))";

// Of the rules that match one line, the first counts.
std::vector<Rule> toolchainRules() {
  return {
      {"missing-objects",
       {".o"},
       fmt::format(R"((?:{0}|error: |directory: )'?([^\s:']+\.o)(?:: |'$)|)"
                   R"({1}(?:[^:]+ '?([^\s:']+\.o)'?|(?:[^:]+ (?=.*: ))?([^\s:']+\.o) [^:]+)(?:: [^:]+)?$)",
                   kDriver, kLinker),
       "ninja never compiled $1$2$3, so the linker has nothing to link. Either the compiler failed further "
       "up, "
       "or torch/utils/cpp_extension.py was edited to run `ninja --version` in the place of `ninja -v`, "
       "which builds nothing and hides the real error.",
       "Put ['ninja', '-v'] back or install torch again, delete the build folder, and build again. Then mend "
       "the first compiler error.",
       "^.*(?:Permission denied|not recognized|output file|relocation)"},
      {"missing-ninja",
       {"ninja"},
       "Ninja is required|" + cannotStart("ninja"),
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
       cannotLoad(R"(libcudart\.so\.([\d.]+))"),
       "It was built with CUDA $1, and this torch brings another version.",
       "Delete the build folder, and build again with a toolkit of torch's CUDA version."},
      {"missing-toolkit",
       {"cuda_home", "nvcc", "cuda_runtime"},
       R"(CUDA_HOME environment variable is not set|: cuda_runtime(?:_api)?\.h: |)" + cannotStart("nvcc"),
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
       R"(too old version of GCC|std_function\.h.*(?:parameter packs not expanded|' ?\.\.\. ?'))",
       "This g++ does not go with this torch or nvcc.",
       "Use g++ 9 or later, and with g++ 11 a CUDA of 11.6 or later."},
  };
}

std::vector<Rule> memoryRules() {
  const char* cause = "The compiler was killed, most likely for want of memory.";
  const char* fix = "Set MAX_JOBS=1, and name only your own GPU in TORCH_CUDA_ARCH_LIST.";
  return {
      {"out-of-memory",
       {"killed"},
       R"(Killed signal terminated program|Killed \(program|^Killed$|cicc.*Killed)",
       cause,
       fix},
      // A shell may print nothing but the signal's name, in the C library's translation.
      {"out-of-memory",
       {"getötet", "killed", "arrêté", "durduruldu", "Убито", "強制", "杀死", "죽었음"},
       "^(?:Getötet|Terminado \\(killed\\)|Processus arrêté|Süreç "
       "durduruldu|Убито|強制終了|強制結束|已杀死|죽었음)$",
       cause,
       fix},
      // The driver names the compiler proper, without quotes, when a signal has ended it. If that was a
      // crash, it goes on to say where bugs are reported.
      {"out-of-memory",
       {"cc1"},
       kDriver + std::string(R"([^:']*\bcc1(?:plus)?\b)"),
       cause,
       fix,
       "<(?:https?|file):|^.*(?:internal compiler|Interrupt|Terminated)"},
      {"out-of-memory",
       {"137", "-9", "signal"},
       R"((?:exit (?:code|status):? |code=)(?:137|-9)\b|\*\*\* \[.*\] \D+137$|due to signal 9\b|Signals\.SIGKILL)",
       cause,
       fix},
  };
}

std::vector<Rule> sourceRules() {
  return {
      {"type-dispatch",
       {"deprecatedtypeproperties"},
       afterAnError("(?:DeprecatedTypeProperties.*ScalarType|ScalarType.*DeprecatedTypeProperties)"),
       "An AT_DISPATCH macro is given tensor.type(), which this torch no longer converts.",
       "Write tensor.scalar_type() there, and tensor.is_cuda() for tensor.type().is_cuda()."},
      {"thc-headers",
       {"thc", "th/th"},
       R"([\s'"](THC?/\w+\.(?:h|cuh))(?:: |' file not found|")|)" +
           afterAnError(R"(\b(THC(?:State|CeilDiv|uda\w+)))"),
       "It uses $1$2, of the THC library, which PyTorch removed in 1.11.",
       "Include <ATen/cuda/CUDAContext.h>, and <ATen/cuda/Atomic.cuh> for atomics. Use C10_CUDA_CHECK for "
       "THCudaCheck, at::ceil_div for THCCeilDiv and at::cuda::getCurrentCUDAStream(), and drop THCState."},
      {"removed-macro",
       {"at_check"},
       afterAnError(R"(['"] ?AT_CHECK ?['"])"),
       "PyTorch removed AT_CHECK in 1.5.",
       "Write TORCH_CHECK."},
      {"cxx-standard",
       {"c++"},
       R"(#error.*(?:You need|requires at least) C\+\+ ?(\d\d)|#error.*C\+\+(\d\d) or later)",
       "These headers need C++$1$2, and an older standard was asked for.",
       "Take the -std=c++ flags out of setup.py, for nvcc too, or set them to -std=c++$1$2."},
      {"undefined-symbol",
       {"glibcxx_", "cxxabi_"},
       R"(['"] ?((?:GLIBCXX|CXXABI)_[\d.]+) ?['"])",
       "It needs $1, and the libstdc++ that is loaded is older than its compiler's.",
       "Update that libstdc++ (in conda: libstdcxx), or build with the environment's own compiler."},
      {"undefined-symbol",
       {"undefined"},
       R"(undefined symbol: (_Z\w*?(?:3c10|2at|5torch|6caffe2)\w*(?:Ss|__cxx11)\w*))",
       "libtorch has no $1. It was built against another version of torch, or with the other C++ string ABI.",
       "Delete the build folder, and build again here with `pip install --no-build-isolation --no-cache-dir "
       ".` Do not set _GLIBCXX_USE_CXX11_ABI yourself."},
      {"undefined-symbol",
       {"undefined", "::"},
       R"(undefined symbol: (_Z[A-Z]*(?:3c10|2at|5torch|6caffe2)\w*)|)" +
           undefinedReference(R"((?:c10|at|torch)::[\w:]+)"),
       "libtorch has no $1$2. It was built against another version of torch than the one that is used now.",
       "Delete the build folder, and build again here with "
       "`pip install --no-build-isolation --no-cache-dir .`",
       kNoReference},
      {"undefined-symbol",
       {": "},
       R"(undefined symbol: (\w+)|)" + undefinedReference(R"([\w:]+)"),
       "Nothing that was linked defines $1$2.",
       "If it is yours, add its .cu or .cpp file to the sources, and check that its declaration matches. If "
       "it is a library's, link that library, in the version that it was compiled against.",
       kNoReference},
      {"missing-torch",
       {"torch", "libc10"},
       "No module named 'torch'|" + cannotLoad(R"(lib(?:c10|torch)\w*\.so)"),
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

// With ASCII's spaces, colons, brackets and quotes, in the place of those of UTF-8 and of GBK's colon.
std::string withPlainPunctuation(std::string line) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kMarks{{{"\u00a0", " "},
                                                                                  {"： ", ": "},
                                                                                  {"：", ": "},
                                                                                  {"\xA3\xBA", ": "},
                                                                                  {"；", "; "},
                                                                                  {" : ", ": "},
                                                                                  {"‘", "'"},
                                                                                  {"’", "'"},
                                                                                  {"“", "'"},
                                                                                  {"”", "'"},
                                                                                  {"„", "'"},
                                                                                  {"«", "'"},
                                                                                  {"»", "'"},
                                                                                  {"「", "'"},
                                                                                  {"」", "'"},
                                                                                  {"`", "'"},
                                                                                  {"（", "("},
                                                                                  {"）", ")"}}};
  for (const auto& [mark, plain] : kMarks) {
    for (auto at = line.find(mark); at != std::string::npos; at = line.find(mark, at + plain.size()))
      line.replace(at, mark.size(), plain);
  }
  return line;
}

// Most warnings end with their flag. The others, and notes, differ from an error only by their label, so
// these are the labels of GCC's translations.
bool isHarmless(std::string_view raw, const std::string& lower) {
  constexpr std::array kLabels{"advarsel",  "attention",  "avertissement", "aviso",        "cảnh báo",
                               "let op",    "peringatan", "upozorenje",    "uyari",        "varning",
                               "varoitus",  "warnung",    "προειδοποίηση", "попередження", "предупреждение",
                               "упозорење", "警告",       "anm",           "anmerkung",    "bemærk",
                               "bilgi",     "catatan",    "ghi chú",       "huom",         "napomena",
                               "nota",      "note",       "σημείωση",      "замечание",    "зауваження",
                               "напомена",  "備考",       "附注",          "附註"};
  const std::size_t flag = raw.rfind("-W");
  const bool flagged = flag != std::string_view::npos && raw.ends_with(']') &&
                       raw.find(' ', flag) == std::string_view::npos &&
                       !raw.substr(flag).starts_with("-Werror");
  return flagged || lower.find("warning: ") != std::string::npos ||
         std::ranges::any_of(kLabels, [&](const char* label) {
           return lower.find(fmt::format(": {}: ", label)) != std::string::npos;
         });
}

bool isError(const std::string& plain, const std::string& lower) {
  static const std::regex kLabelled(fmt::format("{}|{}", kPlace, kDriver));
  // pip's own summary comes before the compiler's output.
  if (lower.find("subprocess-exited-with-error") != std::string::npos) return false;
  return lower.find("error:") != std::string::npos || lower.find("fatal") != std::string::npos ||
         (plain.find(": ") != std::string::npos && std::regex_search(plain, kLabelled));
}

// Not by Lines, which would count each carriage return of a progress bar as a line.
std::vector<std::string_view> linesOf(std::string_view log) {
  std::vector<std::string_view> lines;
  while (!log.empty()) {
    const std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(log.size(), line.size() + 1));
    lines.push_back(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
  }
  return lines;
}

// `lines` begin with the one that matched.
bool isRuledOut(const Rule& rule, std::span<const std::string_view> lines) {
  if (rule.unless == nullptr) return false;
  std::string text;
  for (const std::string_view line : lines.first(std::min(lines.size(), 1 + kLinesAfter)))
    text += withPlainPunctuation(withoutColours(line)) + '\n';
  return std::regex_search(text, std::regex(rule.unless));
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
  for (const auto& some : {toolchainRules(), memoryRules(), sourceRules()}) {
    for (const Rule& rule : some) rules.emplace_back(rule, std::regex(rule.pattern));
  }
  Findings findings, unknown;
  const auto lines = linesOf(log);
  for (int number = 1; number <= std::ssize(lines); ++number) {
    const std::string line = withoutColours(lines[number - 1]);
    const std::string plain = withPlainPunctuation(line);
    const std::string lower = lowerCase(plain);
    const auto has = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
    if (isHarmless(lines[number - 1], lower)) continue;
    for (const auto& [rule, pattern] : rules) {
      std::smatch match;
      if (std::ranges::none_of(rule.words, has) || !std::regex_search(plain, match, pattern)) continue;
      if (std::ranges::count(findings, rule.check, &Finding::check) > 0) break;
      if (isRuledOut(rule, std::span(lines).subspan(number - 1))) continue;
      findings.push_back({rule.check, Finding::Status::Problem, line,
                          withSymbolNamed(match.format(rule.cause)), match.format(rule.fix), number});
      break;
    }
    if (unknown.empty() && isError(plain, lower))
      unknown.push_back({"unknown", Finding::Status::Problem, line, "This is none of the usual causes.",
                         "Start from this line, which is the log's first error.", number});
  }
  return findings.empty() ? unknown : findings;
}

}  // namespace ks::doctor
