// What a run folder holds for the history of a kernel: notes.json, and the user's sources as they ran.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace ks {

inline constexpr const char* kRunNotesFile = "notes.json";

struct RunNotes {
  /// Where the window made it, if it did so unasked. A run that is anywhere else was placed by the user.
  std::string automaticAt{};
  std::string name{};        ///< that the user gave it
  bool wasBaseline = false;  ///< by the user's choice

  /// A missing or damaged file gives blank notes, with which a run is never deleted.
  static RunNotes read(const std::filesystem::path& folder);
  /// Throws MachineError.
  void write(const std::filesystem::path& folder) const;
};

/// Stores those of the sources, by their paths, that are text. Notes an automatic run as one.
void beginHistory(const std::filesystem::path& folder, const std::map<std::string, std::string>& sources,
                  bool isAutomatic);
/// The stored copy of a source, from its entry in the manifest's `userFiles`; none if the run has no copy.
std::optional<std::filesystem::path> storedSource(const std::filesystem::path& folder,
                                                  const std::string& path, const std::string& hash);

}  // namespace ks
