#include "profiling/user_code/kinds/python_source.h"

#include <algorithm>
#include <regex>
#include <sstream>

#include <utility>
#include "profiling/base/files.h"
#include "profiling/base/text.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// Longer lines are not scanned, since std::regex recurses for each character.
constexpr std::size_t kMaxPythonLineLength = 1000;

std::vector<std::string> splitAtCommas(const std::string& list) {
  std::istringstream text(list);
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, ',');) items.emplace_back(trim(item));
  return items;
}

// Which quotes are open at the end of a line, if those were open at its start: three of a kind, or none.
std::string quotesOpenAfter(std::string_view line, std::string open) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view three = line.substr(at, 3);
    if (open.empty() && line[at] == '#') break;
    if (open.empty() ? three == R"(""")" || three == "'''" : three == open) {
      open = open.empty() ? three : "";
      at += 2;
    }
  }
  return open;
}

class PythonScanner {
 public:
  explicit PythonScanner(KernelFile& file) : file_(file) {}

  void scan(const fs::path& path) {
    static const std::regex kImport(R"(^\s*import\s+([^#;]+))");
    static const std::regex kFrom(R"(^\s*from\s+([.\w]+)\s+import\s+\(?([^#;)]*))");
    static const std::regex kSourceName(R"re(["']([-\w./]+\.(cu|cuh|cpp|cc|c|h|hpp|ptx))["'])re");
    const auto [entry, isNew] = file_.contents.try_emplace(path.string());
    if (!isNew) return;
    std::istringstream lines(entry->second = readFile(path));
    if (path.extension() != ".py") return;
    std::string quotes;
    std::smatch match;
    for (std::string line; std::getline(lines, line);) {
      const bool isInText = !std::exchange(quotes, quotesOpenAfter(line, quotes)).empty();
      if (line.size() > kMaxPythonLineLength) continue;
      for (std::sregex_iterator name(line.begin(), line.end(), kSourceName); name != std::sregex_iterator();
           ++name)
        scanIfThere(path.parent_path() / name->str(1));
      if (isInText) continue;
      if (std::regex_search(line, match, kImport)) {
        for (const auto& name : splitAtCommas(match[1])) follow(path, name);
      } else if (std::regex_search(line, match, kFrom)) {
        const std::string package = match[1];
        follow(path, package);
        const std::string prefix = package.ends_with('.') ? package : package + ".";
        for (const auto& name : splitAtCommas(match[2])) follow(path, prefix + name);
      } else if (path == file_.path) {
        readDefinition(line);
      }
    }
  }

 private:
  void scanIfThere(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) scan(path.lexically_normal());
  }

  // `name` is such as "tools.grid as g" or ".grid".
  void follow(const fs::path& importer, const std::string& name) {
    fs::path place = name.starts_with('.') ? importer : file_.path.parent_path();
    std::istringstream parts(name.substr(0, name.find(' ')));
    for (std::string part; std::getline(parts, part, '.');) {
      place = part.empty() ? place.parent_path() : place / part;
      scanIfThere(place / "__init__.py");
    }
    scanIfThere(place.string() + ".py");
  }

  void readDefinition(const std::string& line) {
    static const std::regex kDefinition(R"(^(?:def|class)\s+(\w+))");
    static const std::regex kAssignment(R"(^(\w[\w, ]*?)\s*(?::[^=]+)?=([^=#][^#]*))");
    static const std::regex kConstant(
        R"re((?:[\w.]*constexpr\()?(True|False|"[^"\\]*"|'[^'\\]*'|[-+(]*\.?\d[-+*/<(). \d_e]*?)\)?)re");
    std::smatch match;
    if (std::regex_search(line, match, kDefinition)) file_.definitions.push_back(match[1]);
    if (!std::regex_search(line, match, kAssignment)) return;
    const auto names = splitAtCommas(match[1]);
    const auto values = splitAtCommas(match[2]);
    std::ranges::copy(names, std::back_inserter(file_.definitions));
    for (std::size_t i = 0; i < names.size() && names.size() == values.size(); ++i) {
      if (!names[i].starts_with('_') && std::regex_match(values[i], match, kConstant))
        file_.constants[names[i]] = values[i].find("constexpr(") != std::string::npos ? match[1] : values[i];
    }
  }

  KernelFile& file_;
};

}  // namespace

void scanPython(KernelFile& file) { PythonScanner(file).scan(file.path); }

fs::path snapshotPython(const KernelFile& file, const Constants& /*constants*/, KernelHost& host) {
  return host.snapshot(file);
}

std::unique_ptr<UserModule> loadPython(const KernelFile& file, const fs::path& built,
                                       const Constants& constants, KernelHost& host) {
  return host.importPython(file, built, constants);
}

}  // namespace ks
