#include "profiling/trace/kernel_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <span>

#include "profiling/base/symbol.h"
#include "profiling/base/text.h"

namespace ks {
namespace {

constexpr std::size_t kLongestShortName = 80;
constexpr std::size_t kLongestPlainArguments = 32;
constexpr std::size_t kMostFunctors = 2;
constexpr int kDeepestTemplate = 8;

bool isInIdentifier(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string withoutAnonymousNamespaces(std::string_view name) {
  const std::string whole = demangled(std::string(name));
  constexpr std::array<std::string_view, 2> kAnonymous{"(anonymous namespace)::", "<unnamed>::"};
  std::string text;
  for (const char c : whole) {
    text += c;
    for (const std::string_view anonymous : kAnonymous) {
      if (text.ends_with(anonymous)) text.resize(text.size() - anonymous.size());
    }
  }
  return text;
}

// Removes what lies between the angle brackets at the start, and returns it in pieces. If the text ends
// first, the last piece is incomplete.
std::vector<std::string_view> takeTemplateArguments(std::string_view& text) {
  std::vector<std::string_view> arguments;
  std::size_t from = 1;
  std::size_t at = 0;
  for (int depth = 0; at < text.size(); ++at) {
    if (std::string_view("<([{").find(text[at]) != std::string_view::npos) ++depth;
    if (std::string_view(">)]}").find(text[at]) != std::string_view::npos && --depth == 0) break;
    if (text[at] != ',' || depth != 1) continue;
    arguments.push_back(trim(text.substr(from, at - from)));
    from = at + 1;
  }
  arguments.push_back(trim(text.substr(from, at - from)));
  text.remove_prefix(std::min(at + 1, text.size()));
  return arguments;
}

// A function or a type. A lambda counts as the function that it is written in, and a call operator as its
// class.
struct Entity {
  std::string_view name;
  std::vector<std::string_view> arguments;
  std::string_view rest;  ///< from the parameters on

  explicit Entity(std::string_view text) {
    while (true) {
      const std::string_view word(text.begin(), std::ranges::find_if_not(text, isInIdentifier));
      if (word.empty()) break;
      text.remove_prefix(word.size());
      if (word == "operator") {
        text = trim(text);
        break;
      }
      name = word;
      arguments = text.starts_with('<') ? takeTemplateArguments(text) : std::vector<std::string_view>();
      if (text.starts_with("::")) {
        text.remove_prefix(2);
      } else if (text.size() > 1 && text[0] == ' ' && isInIdentifier(text[1])) {
        text.remove_prefix(1);
      } else {
        break;
      }
    }
    rest = text;
  }

  bool isFunction() const { return rest.starts_with('('); }
};

// Not "Memcpy HtoD (Pageable -> Device)", "fusion.12" or "copy of x".
bool isCppFunction(std::string_view text, const Entity& entity) {
  if (entity.name.empty()) return false;
  return entity.isFunction() || (entity.rest.empty() && (text.starts_with("void ") ||
                                                         text.find_first_of(":<") != std::string_view::npos));
}

bool isFunctor(const Entity& entity) {
  constexpr std::array<std::string_view, 6> kStandard{"plus",    "minus",   "multiplies",
                                                      "divides", "maximum", "minimum"};
  const std::string_view name = entity.name;
  return entity.isFunction() || lowerCase(name).find("functor") != std::string::npos ||
         name.ends_with("Op") || name.ends_with("Ops") || name.ends_with("Epilogue") ||
         std::ranges::count(kStandard, name) > 0;
}

// The innermost, since the outer ones are wrappers that many kernels share.
std::vector<std::string_view> functorsAmong(const std::vector<std::string_view>& arguments, int depth) {
  std::vector<std::string_view> functors;
  if (depth == kDeepestTemplate) return functors;
  for (const std::string_view argument : arguments) {
    const Entity entity(argument);
    if (entity.name.empty()) continue;
    auto inner = functorsAmong(entity.arguments, depth + 1);
    if (inner.empty() && isFunctor(entity)) inner.push_back(entity.name);
    for (const std::string_view functor : inner) {
      if (functors.size() < kMostFunctors && std::ranges::count(functors, functor) == 0)
        functors.push_back(functor);
    }
  }
  return functors;
}

// A number, or a type without namespaces. Nsight writes "(int)4" and "(bool)0", and GCC "4u" and "false".
// Empty for anything else.
std::string plainArgument(std::string_view argument) {
  if (argument.starts_with("(bool)")) return argument.ends_with('0') ? "false" : "true";
  if (argument.starts_with('(')) argument.remove_prefix(argument.rfind(')') + 1);
  if (argument.find_first_of("<([{") != std::string_view::npos) return "";
  if (argument.find_first_of("-0123456789") == 0)
    return std::string(argument.substr(0, argument.find_last_not_of("ul") + 1));
  return std::string(argument.substr(argument.rfind(':') + 1));
}

std::string shortArguments(const std::vector<std::string_view>& arguments) {
  if (arguments.empty()) return "";
  std::vector<std::string> plain;
  std::ranges::transform(arguments, std::back_inserter(plain), plainArgument);
  std::string all = fmt::format("<{}>", fmt::join(plain, ", "));
  if (std::ranges::count(plain, "") == 0 && all.size() <= kLongestPlainArguments) return all;
  // CUTLASS's kernels are all called Kernel or device_kernel, and their one argument says what they do.
  if (arguments.size() == 1 && !Entity(arguments[0]).isFunction()) {
    Entity only(arguments[0]);
    if (only.arguments.size() == 1 && !Entity(only.arguments[0]).arguments.empty())
      only = Entity(only.arguments[0]);
    if (!only.name.empty()) return fmt::format("<{}>", only.name);
  }
  const auto functors = functorsAmong(arguments, 0);
  return functors.empty() ? "" : fmt::format("<{}>", fmt::join(functors, ", "));
}

// The identifiers and numbers outside parentheses, which hold parameters and casts. Left out too are the
// words that only one spelling has, and the suffixes of numbers.
std::vector<std::string> wordsOfKernel(std::string_view name) {
  const std::string whole = withoutAnonymousNamespaces(name);
  constexpr std::string_view kInstance = "(instance ";
  std::vector<std::string> words;
  int depth = 0;
  for (std::string_view rest = whole; !rest.empty();) {
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, isInIdentifier));
    std::size_t length = std::max<std::size_t>(word.size(), 1);
    if (depth == 0 && (rest.starts_with("(bool)0") || rest.starts_with("(bool)1"))) {
      length = std::string_view("(bool)0").size();
      words.push_back(plainArgument(rest.substr(0, length)));
    } else if (depth == 0 && rest.starts_with(kInstance)) {
      length = kInstance.size();
    } else if (word.empty()) {
      depth = std::max(depth + (rest[0] == '(' ? 1 : 0) - (rest[0] == ')' ? 1 : 0), 0);
      if (depth == 0 && rest[0] == '-') words.emplace_back("-");
    } else if (depth == 0 && word != "void") {
      words.push_back(plainArgument(word));
    }
    rest.remove_prefix(length);
  }
  return words;
}

// Its data types come first, since they say the most.
std::vector<std::string> tellingWordsOf(std::string_view name) {
  constexpr std::size_t kLongestWord = 24;
  const std::string whole = withoutAnonymousNamespaces(name);
  std::vector<std::string> words;
  for (const char* type : {"BFloat16", "Half", "double", "float"}) {
    if (whole.find(fmt::format("({}", type)) != std::string::npos ||
        whole.find(fmt::format("<{}", type)) != std::string::npos ||
        whole.find(fmt::format("c10::{}", type)) != std::string::npos)
      words.emplace_back(type);
  }
  std::set<std::string> seen{"at", "c10", "native", "std"};
  seen.insert(words.begin(), words.end());
  for (const auto& word : wordsOfKernel(name)) {
    if (word.size() <= kLongestWord && seen.insert(word).second) words.push_back(word);
  }
  return words;
}

// For each name, as few as will do of its words that not all of the names have.
std::vector<std::string> wordsApart(const std::set<std::string_view>& names) {
  constexpr std::size_t kMostWords = 3;
  std::vector<std::vector<std::string>> words;
  std::map<std::string, std::size_t> holders;
  for (const std::string_view name : names) {
    for (const auto& word : words.emplace_back(tellingWordsOf(name))) ++holders[word];
  }
  for (auto& own : words) std::erase_if(own, [&](const auto& word) { return holders[word] == names.size(); });
  std::vector<std::string> lists;
  for (std::size_t count = 1; count <= kMostWords; ++count) {
    lists.clear();
    for (const auto& own : words) {
      const auto first = std::span(own).first(std::min(count, own.size()));
      lists.push_back(own.empty() ? "" : fmt::format(" [{}]", fmt::join(first, ", ")));
    }
    if (std::set(lists.begin(), lists.end()).size() == lists.size()) break;
  }
  return lists;
}

}  // namespace

std::string cutName(const std::string& name, std::size_t longest) {
  if (name.size() <= longest) return name;
  std::size_t size = longest - 1;
  while (size > 0 && (static_cast<unsigned char>(name[size]) & 0xC0U) == 0x80U) --size;
  return name.substr(0, size) + "…";
}

std::string shortKernelName(std::string_view name) {
  const std::string whole = withoutAnonymousNamespaces(name);
  const Entity kernel(whole);
  return cutName(
      isCppFunction(whole, kernel) ? std::string(kernel.name) + shortArguments(kernel.arguments) : whole,
      kLongestShortName);
}

std::vector<std::string> distinctShortNames(const std::vector<std::string>& names) {
  std::map<std::string, std::set<std::string_view>> groups;
  for (const auto& name : names) groups[shortKernelName(name)].insert(name);
  std::map<std::string_view, std::string> labels;
  for (const auto& [brief, group] : groups) {
    const auto lists = group.size() > 1 ? wordsApart(group) : std::vector<std::string>(1);
    std::map<std::string, int> uses;
    std::map<std::string, int> numbers;
    for (const auto& list : lists) ++uses[list];
    auto list = lists.begin();
    for (const std::string_view name : group) {
      labels[name] =
          uses[*list] > 1 ? fmt::format("{}{} #{}", brief, *list, ++numbers[*list]) : brief + *list;
      ++list;
    }
  }
  std::vector<std::string> shortNames;
  shortNames.reserve(names.size());
  for (const auto& name : names) shortNames.push_back(labels.at(name));
  return shortNames;
}

std::string canonicalKernelName(std::string_view name) {
  return fmt::format("{}", fmt::join(wordsOfKernel(name), " "));
}

std::string kernelFunctionName(std::string_view name) {
  const std::string whole = withoutAnonymousNamespaces(name);
  const Entity kernel(whole);
  return isCppFunction(whole, kernel) ? std::string(kernel.name) : whole;
}

}  // namespace ks
