#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace ks {

/// The names of the arrays, columns and files of an input that were not used.
struct Unused {
  /// A longer list ends with an entry that says so.
  static constexpr std::size_t kMaxListed = 1000;

  std::vector<std::string> arrays, columns, files;

  void array(std::string name) { add(arrays, std::move(name)); }
  void column(std::string name) { add(columns, std::move(name)); }
  void file(std::string name) { add(files, std::move(name)); }

 private:
  static void add(std::vector<std::string>& names, std::string name) {
    if (names.size() > kMaxListed || std::ranges::find(names, name) != names.end()) return;
    names.push_back(names.size() < kMaxListed ? std::move(name) : "and more");
  }
};

}  // namespace ks
