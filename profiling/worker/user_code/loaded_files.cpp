#include "profiling/worker/user_code/loaded_files.h"

#include <link.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ks {
namespace {

std::filesystem::file_time_type modificationTimeOf(const std::string& path) {
  std::error_code gone;
  return std::filesystem::last_write_time(path, gone);
}

}  // namespace

void LoadedFiles::update(const std::optional<Interpreter>& python) {
  using Paths = std::vector<std::string>;
  Paths paths = python ? python->ask("list_imported_files", Json::object()).get<Paths>() : Paths();
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<Paths*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  for (const std::string& path : paths) {
    if (!modified_.contains(path)) modified_[path] = modificationTimeOf(path);
  }
}

bool LoadedFiles::haveChanged() const {
  return std::ranges::any_of(modified_,
                             [](const auto& file) { return modificationTimeOf(file.first) != file.second; });
}

}  // namespace ks
