#include "profiling/analysis/command.h"

#include <algorithm>

#include "profiling/analysis/answer.h"
#include "profiling/base/process.h"

namespace ks {
namespace {

Argv wordsIn(const Json& list) {
  return list.is_array() && std::ranges::all_of(list, &Json::is_string) ? list.get<Argv>() : Argv();
}

// A swept constant is in the variant's name, as in "mine[BLOCK=64,UNROLL=2]".
Argv assignmentsOf(const Run& run, const Case& row) {
  Argv assignments;
  for (const auto& [name, values] : settingsOf(run)) {
    const bool isConstant = std::ranges::none_of(
        run.specs, [&name = name](const OpSpec& spec) { return spec.findParam(name) != nullptr; });
    if (row.params.contains(name)) {
      assignments.push_back(name + "=" + toString(row.params.at(name)));
    } else if (isConstant && isOwn(run, row)) {
      for (const auto& value : values) {
        const std::string assignment = std::string(name).append("=").append(value);
        const auto isNamed = [&](char before, char after) {
          return row.variant.find(before + assignment + after) != std::string::npos;
        };
        if (values.size() == 1 || isNamed('[', ']') || isNamed('[', ',') || isNamed(',', ',') ||
            isNamed(',', ']'))
          assignments.push_back(assignment);
      }
    }
  }
  return assignments;
}

}  // namespace

Argv commandOf(const Run& run) { return wordsIn(run.header.value("command", Json())); }

Argv commandOf(const Run& run, const Case& row) {
  const Argv whole = commandOf(run);
  if (whole.size() < 2) return {};
  Argv words(whole.begin(), whole.begin() + 2);
  const auto options = std::find_if(whole.begin() + 2, whole.end(),
                                    [](const std::string& word) { return word.starts_with("--"); });
  const OpSpec& spec = findSpec(run.specs, row.op);
  if (spec.input == kGenerated) {
    std::copy_if(whole.begin() + 2, options, std::back_inserter(words),
                 [](const std::string& op) { return op.starts_with('/'); });
  } else {
    words.push_back(row.op);
  }
  const std::filesystem::path file = isOwn(run, row) ? spec.findVariant(row.variant)->file : "";
  bool isGiven = false;
  for (auto word = options; word != whole.end(); ++word) {
    const bool narrows =
        std::ranges::count(Argv{"--set", "--sweep", "--variant", "--workload", "--kernel"}, *word) > 0;
    if (!narrows || word + 1 == whole.end()) {
      words.push_back(*word);
      continue;
    }
    if (*word == "--kernel" && std::filesystem::path(word[1]).filename() == file.filename()) {
      words.insert(words.end(), word, word + 2);
      isGiven = true;
    }
    ++word;
  }
  for (const auto& assignment : assignmentsOf(run, row)) words.insert(words.end(), {"--set", assignment});
  if (!row.workload.empty()) words.insert(words.end(), {"--workload", row.workload});
  words.insert(words.end(), {"--variant", isGiven ? std::string(kReference)
                                                  : row.variant.substr(0, row.variant.find('['))});
  return words;
}

std::vector<Request::Setting> settingsOf(const Run& run) {
  std::vector<Request::Setting> settings;
  if (const Json::json_pointer path("/request/settings");
      run.header.contains(path) && run.header.at(path).is_object()) {
    for (const auto& [name, values] : run.header.at(path).items())
      settings.emplace_back(name, wordsIn(values));
  }
  return settings;
}

}  // namespace ks
