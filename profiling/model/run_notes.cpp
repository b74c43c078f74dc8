#include "profiling/model/run_notes.h"

#include <fmt/format.h>

#include "profiling/base/files.h"
#include "profiling/base/json_fields.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kMaxSourceBytes = 2'000'000;

// Like every other file in a run's subfolders, it has the start of its SHA-256 before its ending.
fs::path sourcePathIn(const fs::path& folder, const fs::path& source, const std::string& hash) {
  const std::string name = fmt::format("{}-{}{}", source.stem().string().substr(0, 100), hash.substr(0, 16),
                                       source.extension().string());
  return folder / "sources" / fs::path(name).filename();
}

}  // namespace

void mapFields(auto& field, RunNotes& notes) {
  field("automatic_at", notes.automaticAt);
  field("name", notes.name);
  field("was_baseline", notes.wasBaseline);
}

RunNotes RunNotes::read(const fs::path& folder) {
  if (std::error_code ignored; !fs::is_regular_file(folder / kRunNotesFile, ignored)) return {};
  try {
    return decodeJson<RunNotes>(Json::parse(readFile(folder / kRunNotesFile)));
  } catch (const std::exception&) {
    return {};
  }
}

void RunNotes::write(const fs::path& folder) const {
  writeAtomically(folder / kRunNotesFile, dump(encodeJson(*this), 2) + "\n");
}

void beginHistory(const fs::path& folder, const std::map<std::string, std::string>& sources,
                  bool isAutomatic) {
  std::error_code reportedByTheWrite;
  for (const auto& [path, text] : sources) {
    if (text.size() > kMaxSourceBytes || text.find('\0') != std::string::npos) continue;
    const fs::path file = sourcePathIn(folder, path, sha256(text));
    fs::create_directory(file.parent_path(), reportedByTheWrite);
    writeAtomically(file, text);
  }
  if (isAutomatic) RunNotes{.automaticAt = fs::canonical(folder, reportedByTheWrite).string()}.write(folder);
}

std::optional<fs::path> storedSource(const fs::path& folder, const std::string& path,
                                     const std::string& hash) {
  const fs::path file = sourcePathIn(folder, path, hash);
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? std::optional(file) : std::nullopt;
}

}  // namespace ks
