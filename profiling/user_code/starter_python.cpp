#include "profiling/user_code/starter_python.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <regex>
#include <sstream>

#include "kernels/core/error.h"
#include "profiling/base/text.h"
#include "profiling/base/version.h"

namespace ks {
namespace {

constexpr const char* kWriteHere = "# Write the computation here, in the place of the next line.";

bool isPythonKeyword(const std::string& name) {
  constexpr std::string_view kKeywords =
      "False None True and as assert async await break class continue def del elif else except finally for "
      "from global if import in is lambda nonlocal not or pass raise return try while with yield";
  return std::ranges::count(splitWords(kKeywords), name) > 0;
}

/// The arguments, as written but without comments, of the `def` whose parenthesis opens at `open`.
std::vector<std::string> argumentsAt(std::string_view text, std::size_t open) {
  std::vector<std::string> arguments(1);
  int depth = 0;
  char quote = 0;
  for (std::size_t at = open + 1; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote != 0) {
      if (letter == '\\') arguments.back() += text[at++];
      if (letter == quote) quote = 0;
      arguments.back() += text.substr(std::min(at, text.size()), 1);
    } else if (letter == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else if (letter == ',' && depth == 0) {
      arguments.emplace_back();
    } else {
      if (letter == '"' || letter == '\'') quote = letter;
      if (letter == '(' || letter == '[' || letter == '{') ++depth;
      if ((letter == ')' || letter == ']' || letter == '}') && --depth < 0) break;
      arguments.back() += letter;
    }
  }
  for (auto& argument : arguments) argument = std::string(trim(argument));
  std::erase(arguments, "");
  return arguments;
}

/// What hands those arguments on to a function of the same signature.
std::string passedOn(std::span<const std::string> arguments) {
  std::vector<std::string> passed;
  bool byKeyword = false;
  for (const std::string& argument : arguments) {
    const std::string name(trim(argument.substr(0, argument.find_first_of(":="))));
    if (name != "*" && name != "/")
      passed.push_back(byKeyword && !name.starts_with('*') ? fmt::format("{0}={0}", name) : name);
    byKeyword = byKeyword || name.starts_with('*');
  }
  return fmt::format("{}", fmt::join(passed, ", "));
}

/// Where the last module-level `def` or `class` of that name begins, or npos.
std::size_t findDefinition(const std::string& text, const std::string& keyword, const std::string& name) {
  std::size_t found = std::string::npos;
  for (const char* after : {"(", ":", " "}) {
    const auto at = ("\n" + text).rfind(fmt::format("\n{} {}{}", keyword, name, after));
    if (at != std::string::npos && (found == std::string::npos || at > found)) found = at;
  }
  return found;
}

// The one named `reference`, or else the last function that takes arguments, or the last module.
std::string referenceName(const KernelFile& file, const std::string& text) {
  if (file.defines("reference")) return "reference";
  for (const std::string& name : file.definitions | std::views::reverse) {
    if (const auto at = findDefinition(text, "def", name); at != std::string::npos) {
      if (!argumentsAt(text, text.find('(', at)).empty()) return name;
    } else if (const auto at = findDefinition(text, "class", name); at != std::string::npos) {
      if (text.find("def forward", at) != std::string::npos) return name;
    }
  }
  throw InputError(
      fmt::format("it is not clear from the text of {} which function is the reference; name it "
                  "`reference`",
                  file.path.string()));
}

/// Renames what the text defines or imports under `name`, since the kernel takes that name.
std::string withNameFreed(const std::string& text, const std::string& name, const std::string& other,
                          bool isDefined) {
  const std::regex imported(R"((\bimport\s+(?:[\w, (]*[, (])?))" + name + R"((?=\s*(?:[,)#]|$)))");
  const std::regex aliased(R"(\bas\s+)" + name + R"(\b)");
  const std::regex used(R"((^|[^\w."']))" + name + R"(\b)");
  std::istringstream lines(text);
  std::string renamed;
  bool isBound = isDefined;
  for (std::string line; std::getline(lines, line);) {
    const bool imports = trim(line).starts_with("import ") || trim(line).starts_with("from ");
    if (imports && std::regex_search(line, aliased)) {
      line = std::regex_replace(line, aliased, fmt::format("as {}", other));
      isBound = true;
    } else if (imports && std::regex_search(line, imported)) {
      line = std::regex_replace(line, imported, fmt::format("$& as {}", other));
      isBound = true;
    } else if (!imports && line.find(name) != std::string::npos) {
      line = std::regex_replace(line, used, fmt::format("$1{}", other));
    }
    renamed += line + "\n";
  }
  return isBound ? renamed : text;
}

std::string textOf(const KernelFile& file) {
  return std::string(withoutMark(file.contents.at(file.path.string())));
}

std::string assembled(const std::string& op, std::string_view target, std::string_view start,
                      std::string_view kernel) {
  return fmt::format(fmt::runtime(resource("user_op.py.txt")), fmt::arg("op", op), fmt::arg("target", target),
                     fmt::arg("start", trim(start)), fmt::arg("kernel", kernel));
}

std::string copyOf(const KernelFile& file, std::string_view text) {
  return fmt::format("# It begins with a copy of {:?}, so it is right as it stands.\n{}",
                     file.path.filename().string(), text);
}

std::string decliningStarter(const OpSpec& spec) {
  const auto argument = [](const std::string& name, std::string_view type) {
    return fmt::format("    {}{}: {},", name, isPythonKeyword(name) ? "_" : "", type);
  };
  std::string arguments;
  for (const PortSpec& port : spec.inputs)
    arguments += fmt::format("{}  # {}\n", argument(port.name, "torch.Tensor"), port.notation());
  for (const ParamSpec& param : spec.params) {
    const char* number = param.type == ParamSpec::Type::Real ? "float" : "int";
    arguments += argument(param.name, param.type == ParamSpec::Type::Choice ? "str" : number) + "\n";
  }
  std::vector<std::string> outputs;
  outputs.reserve(spec.outputs.size());
  for (const PortSpec& port : std::span(spec.outputs).first(spec.returnedOutputs()))
    outputs.push_back(port.name + " " + port.notation());
  return assembled(spec.name, "OP_FOLDER", "import torch",
                   fmt::format("def {}(\n{}):\n    \"\"\"Returns {}.\"\"\"\n    {}\n"
                               "    raise NotImplementedError(\"it computes nothing yet\")",
                               spec.name, arguments, fmt::join(outputs, ", "), kWriteHere));
}

}  // namespace

void requirePythonName(const std::string& op) {
  if (isPythonKeyword(op))
    throw InputError(fmt::format("'{}' is a keyword of Python, so the op needs another name", op));
}

std::string pythonStarter(const OpFolder& op) {
  const std::string& name = op.spec.name;
  requirePythonName(name);
  if (!op.referenceKind->needsPython) return decliningStarter(op.spec);
  const KernelFile file = op.readReference();
  const std::string other = "reference_" + name;
  std::string reference = referenceName(file, textOf(file));
  if (reference == name) reference = other;
  const std::string text = withNameFreed(textOf(file), name, other, file.defines(name));

  std::string kernel = fmt::format(
      "# Write the computation in the place of the next line, as a function or a module of this name.\n{} = "
      "{}",
      name, reference);
  if (const auto at = findDefinition(text, "def", reference); at != std::string::npos) {
    const auto arguments = argumentsAt(text, text.find('(', at));
    kernel = fmt::format("def {}({}):\n    {}\n    return {}({})", name, fmt::join(arguments, ", "),
                         kWriteHere, reference, passedOn(arguments));
  }
  return assembled(name, "OP_FOLDER", copyOf(file, text), kernel);
}

std::string pythonStarter(const ProblemFile& problem) {
  const std::string text = textOf(problem.file);
  std::vector<std::string> arguments;
  const auto model = findDefinition(text, "class", "Model");
  // A `forward` that comes after the next class is not the model's.
  if (const auto at = text.find("def forward(", model); at < text.find("\nclass ", model))
    arguments = argumentsAt(text, text.find('(', at));
  if (arguments.empty()) arguments = {"self", "*inputs"};
  return assembled(
      fmt::format("{:?}", problem.file.path.filename().string()), "PROBLEM_FILE", copyOf(problem.file, text),
      fmt::format(
          "class ModelNew(Model):\n    def forward({}):\n        {}\n        return super().forward({})",
          fmt::join(arguments, ", "), kWriteHere, passedOn(std::span(arguments).subspan(1))));
}

}  // namespace ks
