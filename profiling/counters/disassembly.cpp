#include "profiling/counters/disassembly.h"

#include <charconv>

#include <fmt/format.h>
#include "profiling/base/files.h"
#include "profiling/base/scratch_folder.h"
#include "profiling/base/symbol.h"
#include "profiling/counters/sass.h"
#include "profiling/user_code/tools.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kFunctionMark = ".text.";
constexpr std::string_view kPlaceMark = "//## File \"";
constexpr std::string_view kLineMark = "\", line ";

// From `//## File "mine.cu", line 7 inlined at ...`.
SourceLine placeInComment(std::string_view comment) {
  comment.remove_prefix(kPlaceMark.size());
  const auto end = comment.find(kLineMark);
  if (end == std::string_view::npos) return {};
  SourceLine place{fs::path(comment.substr(0, end)).lexically_normal()};
  comment.remove_prefix(end + kLineMark.size());
  std::from_chars(comment.data(), comment.data() + comment.size(), place.line);
  return place;
}

// nvdisasm gives the target of a branch as "`(LABEL)". This makes it an offset from the function's start.
void resolveLabels(std::vector<Instruction>& code, const std::map<std::string_view, std::size_t>& labels) {
  for (Instruction& instruction : code) {
    std::string& text = instruction.sass;
    const auto at = text.rfind("`(");
    if (at == std::string::npos) continue;
    const auto label = labels.find(std::string_view(text).substr(at + 2, text.size() - at - 3));
    if (label != labels.end())
      text = fmt::format("{}{:#x}", text.substr(0, at), label->second * sass::kInstructionBytes);
  }
}

}  // namespace

fs::path findNvdisasm() {
  const fs::path nvcc = findNvcc();
  return findProgram({nvcc.parent_path() / "nvdisasm", "nvdisasm", "/usr/local/cuda/bin/nvdisasm"});
}

// Before an instruction whose line is new come the lines of its call chain, the innermost first.
Disassembly parseDisassembly(std::string_view text) {
  Disassembly functions;
  std::vector<Instruction>* code = nullptr;
  SourceLine place;
  bool isInChain = false;
  std::map<std::string_view, std::size_t> labels;
  Lines lines(text);
  while (const auto next = lines.next()) {
    const std::string_view line = trim(*next);
    if (line.starts_with(kFunctionMark) && line.ends_with(':')) {
      const std::string symbol(line.substr(kFunctionMark.size(), line.size() - kFunctionMark.size() - 1));
      code = &functions[plainKernelName(symbol)];
      place = {};
    } else if (code != nullptr && line.ends_with(':')) {
      labels[line.substr(0, line.size() - 1)] = code->size();
    } else if (line.starts_with(kPlaceMark)) {
      if (!isInChain || sass::isSystemHeader(place.file)) place = placeInComment(line);
      isInChain = true;
    } else if (code != nullptr && line.starts_with("/*") && line.ends_with(';')) {
      const auto start = line.find("*/") + 2;
      code->push_back({std::string(trim(line.substr(start, line.size() - start - 1))), place});
      isInChain = false;
    }
  }
  for (auto& [name, instructions] : functions) {
    resolveLabels(instructions, labels);
    sass::placeSubroutines(instructions);
  }
  return functions;
}

Disassembly disassemble(std::string_view cubin) {
  const fs::path nvdisasm = findNvdisasm();
  if (nvdisasm.empty()) return {};
  const ScratchFolder scratch(fs::temp_directory_path());
  writeAtomically(scratch.path / "module.cubin", cubin);
  return parseDisassembly(
      runToCompletion({nvdisasm, "--print-code", "--print-line-info-inline", "module.cubin"}, scratch.path)
          .output);
}

}  // namespace ks
