#include "profiling/model/redaction.h"

#include <algorithm>
#include <utility>

#include "kernels/core/error.h"
#include "profiling/base/process.h"

namespace ks {
namespace {

constexpr std::string_view kHidden = "...";
// A value such as 1 or true is looked for only after its name, since it stands in any text by chance.
constexpr std::size_t kShortestValue = 6;
constexpr auto kNotFound = std::string_view::npos;

bool isLetter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

// What is left of a word after the name of an option: of `--export=A=b`, or of ssh's `-o SetEnv=A=b`.
std::string_view argumentIn(std::string_view word, bool isOptionOfSsh) {
  const auto equals = word.find('=');
  if (equals == kNotFound) return word;
  const std::string_view name = word.substr(0, equals);
  const bool isLong =
      name.starts_with("--") && std::ranges::all_of(name, [](char c) { return isLetter(c) || c == '-'; });
  const bool isKeyword = isOptionOfSsh && std::ranges::all_of(name, isLetter);
  return isLong || isKeyword ? word.substr(equals + 1) : word;
}

// Whether a far shell, which is given the words joined, would take the next one as part of this text.
bool goesOn(const std::string& text) {
  try {
    splitAsShell(text);
    return text.ends_with('\\');
  } catch (const InputError&) {
    return true;
  }
}

struct Parts {
  Argv kept;
  std::vector<std::string> hidden;  ///< each holds one assignment or more
};

Parts partsOf(const std::string& launcher) {
  Argv words;
  try {
    words = splitAsShell(launcher);
  } catch (const InputError&) {
    return {{std::string(kHidden)}, {launcher}};
  }
  Parts parts;
  bool isSsh = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const bool joinsOption = isSsh && word.starts_with("-o");
    const std::string_view argument =
        argumentIn(word.substr(joinsOption ? 2 : 0), joinsOption || (isSsh && words[i - 1] == "-o"));
    isSsh = isSsh || std::filesystem::path(word).filename() == "ssh";
    if (argument.find('=') == kNotFound) {
      parts.kept.emplace_back(word);
      continue;
    }
    std::string& text = parts.hidden.emplace_back(argument);
    while (isSsh && goesOn(text) && i + 1 < words.size()) text += " " + words[++i];
    parts.kept.emplace_back(kHidden);
  }
  return parts;
}

// Where a value ends depends on the program that reads it, so every reading is taken.
void addReadings(std::string_view text, std::vector<std::string>& secrets) {
  secrets.emplace_back(text);
  for (auto equals = text.find('='); equals != kNotFound; equals = text.find('=', equals + 1)) {
    const auto gap = text.find_last_of(" \t,;'\"", equals);
    const std::size_t name = gap == kNotFound ? 0 : gap + 1;
    const std::size_t value = std::min(text.find_first_not_of("'\"\\", equals + 1), text.size());
    for (const char* ends : {"", "'\"", " \t;'\"", " \t;'\",\\"}) {
      const std::size_t end = std::min(text.find_first_of(ends, value), text.size());
      if (end > value && equals > name) secrets.emplace_back(text.substr(name, end - name));
      if (end - value >= kShortestValue) secrets.emplace_back(text.substr(value, end - value));
    }
  }
}

void hideLauncherIn(Argv& command) {
  for (std::size_t i = 1; i < command.size(); ++i) {
    if (command[i - 1] == "--launcher") command[i] = withoutVariables(command[i]);
  }
}

}  // namespace

std::string withoutVariables(const std::string& launcher) {
  const Parts parts = partsOf(launcher);
  return parts.hidden.empty() ? launcher : forShell(parts.kept);
}

Redaction::Redaction(const std::string& launcher) {
  for (const auto& text : partsOf(launcher).hidden) addReadings(text, secrets_);
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

void Redaction::hideIn(std::string& text) const {
  for (const auto& secret : secrets_) {
    for (auto at = text.find(secret); at != kNotFound; at = text.find(secret, at + kHidden.size()))
      text.replace(at, secret.size(), kHidden);
  }
}

RunManifest Redaction::operator()(RunManifest manifest) const {
  std::string& launcher = manifest.request.placement.launcher;
  launcher = withoutVariables(launcher);
  hideIn(manifest.traceProblem);
  hideIn(manifest.countersProblem);
  return manifest;
}

Case Redaction::operator()(Case row) const {
  hideIn(row.log);
  hideIn(row.judgement.reason);
  for (Audit& audit : row.audits) hideIn(audit.detail);
  if (auto& results = row.edgeCases) {
    for (auto& [name, reason] : results->leftOut) hideIn(reason);
    for (std::string reason : std::exchange(results->whyDeclined, {})) {
      hideIn(reason);
      results->whyDeclined.insert(reason);
    }
  }
  if (row.replay) hideLauncherIn(row.replay->command);
  return row;
}

}  // namespace ks
