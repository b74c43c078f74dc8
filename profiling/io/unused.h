#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace ks {

/// The names of what an input holds and nothing was taken from, for the `unused` of its facts.
class Unused {
 public:
  /// A longer list ends with an entry that says so.
  static constexpr std::size_t kMaxListed = 1000;

  void array(std::string name) { add(arrays_, std::move(name)); }
  void column(std::string name) { add(columns_, std::move(name)); }
  void file(std::string name) { add(files_, std::move(name)); }
  const std::vector<std::string>& arrays() const { return arrays_; }
  const std::vector<std::string>& columns() const { return columns_; }
  const std::vector<std::string>& files() const { return files_; }

 private:
  static void add(std::vector<std::string>& names, std::string name) {
    if (names.size() > kMaxListed || std::ranges::find(names, name) != names.end()) return;
    names.push_back(names.size() < kMaxListed ? std::move(name) : "and more");
  }

  std::vector<std::string> arrays_, columns_, files_;
};

}  // namespace ks
