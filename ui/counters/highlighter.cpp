#include "ui/counters/highlighter.h"

#include "profiling/base/files.h"
#include "profiling/base/process.h"
#include "profiling/base/scratch_folder.h"
#include "profiling/base/version.h"
#include "ui/models/text.h"

namespace ks::ui {

QStringList highlightedLines(const std::string& path, const std::string& text, bool isDark,
                             const std::function<void()>& waiting) {
  // The environment that built this program has one beside its compiler.
  const auto pygmentize =
      findProgram({siblingProgram("pygmentize"),
                   std::filesystem::path(built_with::kCxx).parent_path() / "pygmentize", "pygmentize"});
  if (pygmentize.empty() || text.empty()) return {};
  const ScratchFolder scratch(std::filesystem::temp_directory_path());
  writeAtomically(scratch.path / "source", qt(text).toStdString());
  const std::string options = std::string("nowrap,noclasses,stripnl=false,encoding=utf-8,style=") +
                              (isDark ? "github-dark" : "friendly");
  const Completed done = runToCompletion({pygmentize, "-l", path.ends_with(".py") ? "python" : "cuda", "-f",
                                          "html", "-O", options, "-o", "html", "source"},
                                         scratch.path, waiting);
  return done.succeeded() ? qt(readFile(scratch.path / "html")).split('\n') : QStringList();
}

}  // namespace ks::ui
