#include "ui/counters/editor.h"

#include <QString>

#include "ui/models/text.h"

namespace ks::ui {
namespace {

struct KnownEditor {
  const char* program;
  const char* arguments;
};

constexpr std::array kKnownEditors{KnownEditor{"code", "--goto {file}:{line}"},
                                   KnownEditor{"cursor", "--goto {file}:{line}"},
                                   KnownEditor{"codium", "--goto {file}:{line}"},
                                   KnownEditor{"zed", "{file}:{line}"},
                                   KnownEditor{"subl", "{file}:{line}"},
                                   KnownEditor{"clion", "--line {line} {file}"},
                                   KnownEditor{"kate", "--line {line} {file}"},
                                   KnownEditor{"gvim", "+{line} {file}"},
                                   KnownEditor{"emacs", "+{line} {file}"},
                                   KnownEditor{"gedit", "+{line} {file}"},
                                   KnownEditor{"gnome-text-editor", "+{line} {file}"}};

Argv editorPattern() {
  if (Argv chosen = splitAsShell(variable("KERNELSCOPE_EDITOR")); !chosen.empty()) {
    if (variable("KERNELSCOPE_EDITOR").find("{file}") == std::string::npos) chosen.emplace_back("{file}");
    return chosen;
  }
  Argv candidates;
  for (const char* name : {"VISUAL", "EDITOR"}) {
    if (const Argv words = splitAsShell(variable(name)); !words.empty()) candidates.push_back(words[0]);
  }
  for (const KnownEditor& editor : kKnownEditors) candidates.emplace_back(editor.program);
  for (const std::filesystem::path candidate : candidates) {
    const auto* known =
        std::ranges::find(kKnownEditors, candidate.filename().string(), &KnownEditor::program);
    if (known == kKnownEditors.end() || findProgram({candidate}).empty()) continue;
    Argv words = splitAsShell(known->arguments);
    words.insert(words.begin(), candidate);
    return words;
  }
  return {};
}

}  // namespace

Argv editorCommand(const SourceLine& place) {
  Argv words = editorPattern();
  // An absolute path cannot be taken for a flag.
  const QString file = qt(std::filesystem::absolute(place.file));
  for (std::string& word : words)
    word = qt(word).replace("{line}", QString::number(place.line)).replace("{file}", file).toStdString();
  return words;
}

}  // namespace ks::ui
