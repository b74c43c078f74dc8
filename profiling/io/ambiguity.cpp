#include "profiling/io/ambiguity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiling/base/text.h"

namespace ks {
namespace {

std::string messageOf(const std::string& cause, const std::vector<AmbiguousInput::Choice>& choices) {
  std::vector<std::string> ways;
  for (const auto& [meaning, flags, path, array] : choices) {
    if (ways.size() == AmbiguousInput::kMaxChoices) break;
    ways.push_back(
        fmt::format("{} for {}", forShell(path.empty() ? flags : std::vector{path.string()}), meaning));
  }
  return fmt::format("{}. Give {}", cause, fmt::join(ways, "; or "));
}

}  // namespace

AmbiguousInput::AmbiguousInput(const std::string& cause, std::vector<Choice> choices)
    : InputError(messageOf(cause, choices)), cause(cause), choices(std::move(choices)) {
  this->choices.resize(std::min(this->choices.size(), kMaxChoices));
}

}  // namespace ks
