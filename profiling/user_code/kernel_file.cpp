#include "profiling/user_code/kernel_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/base/version.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// std::regex recurses for each character.
constexpr std::size_t kLongestLine = 1000;

void addOnce(Argv& words, const std::string& word) {
  if (std::ranges::count(words, word) == 0) words.push_back(word);
}

class Scanner {
 public:
  explicit Scanner(KernelFile& file) : file_(file) {}

  void scan(const fs::path& path) {
    static const std::regex kInclude(R"re(^\s*#\s*include\s*(["<])([^">]+))re");
    static const std::regex kDirective(R"(^\s*//\s*kernelscope:\s*(\w+)(.*?)\s*$)");
    static const std::regex kOffer(R"(^[^/#]*\bKS_KERNEL\s*\(\s*(\w+))");
    static const std::regex kGuard(R"(^\s*#\s*ifndef\s+(\w+))");
    static const std::regex kDefine(R"(^\s*#\s*define\s+(\w+)\s+([-+.\w]+)\s*(/.*)?\s*$)");
    const auto [entry, isNew] = file_.contents.try_emplace(path.string());
    if (!isNew) return;
    std::istringstream lines(entry->second = readFile(path));
    std::string guard;
    std::smatch match;
    for (std::string line; std::getline(lines, line);) {
      if (line.size() > kLongestLine) continue;
      if (std::regex_search(line, match, kInclude)) {
        include(path.parent_path(), match[2], match[1] == "\"");
      } else if (std::regex_search(line, match, kDirective)) {
        obey(path, match[1], splitAsShell(match.str(2)));
      } else if (std::regex_search(line, match, kOffer)) {
        addOnce(file_.ops, match[1]);
      } else if (std::regex_search(line, match, kGuard)) {
        guard = match[1];
      } else if (std::regex_search(line, match, kDefine) && match[1] == guard) {
        file_.constants.try_emplace(guard, match[2]);
      }
    }
  }

 private:
  void include(const fs::path& folder, const std::string& name, bool nearby) {
    file_.usesTorch = file_.usesTorch || name.starts_with("torch/") || name.starts_with("ATen/") ||
                      name.starts_with("c10/");
    std::vector<fs::path> folders(nearby ? 1 : 0, folder);
    for (const auto& flag : file_.flags) {
      if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
    }
    std::error_code ignored;
    const auto found = std::ranges::find_if(
        folders, [&](const fs::path& each) { return fs::is_regular_file(each / name, ignored); });
    if (found != folders.end()) scan((*found / name).lexically_normal());
  }

  void obey(const fs::path& path, const std::string& verb, const Argv& words) {
    if (verb != "flags" && verb != "omits")
      throw InputError(fmt::format("{}: 'kernelscope: {}' means nothing; there are 'flags' and 'omits'",
                                   path.string(), verb));
    for (const auto& word : words) {
      const bool namesFolder =
          verb == "flags" && word.size() > 2 && (word.starts_with("-I") || word.starts_with("-L"));
      (verb == "flags" ? file_.flags : file_.omitted)
          .push_back(namesFolder ? word.substr(0, 2) +
                                       (path.parent_path() / word.substr(2)).lexically_normal().string()
                                 : word);
    }
  }

  KernelFile& file_;
};

void replaceAll(std::string& text, std::string_view mark, std::string_view with) {
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + with.size()))
    text.replace(at, mark.size(), with);
}

}  // namespace

bool isKernelFile(const fs::path& path) {
  constexpr std::array kEndings{".cu", ".cpp", ".cc", ".cxx", ".c", ".so"};
  return std::ranges::count(kEndings, path.extension().string()) > 0;
}

fs::path KernelFile::pathIn(const std::string& name) {
  std::error_code ignored;
  return fs::exists(name, ignored) ? name : name.substr(0, name.find(':', name.rfind('/') + 1));
}

KernelFile KernelFile::read(const std::string& name) {
  KernelFile file;
  std::error_code ignored;
  const std::string path = pathIn(name).string();
  if (path != name) file.torchOp = name.substr(path.size() + 1);
  file.path = fs::absolute(path, ignored).lexically_normal();
  if (!fs::exists(file.path, ignored)) throw InputError(fmt::format("the kernel {} does not exist", name));
  if (!isKernelFile(file.path))
    throw InputError(fmt::format("{} is no kernel: that is a .cu, .cpp, .c or .so file", name));
  if (!file.isLibrary()) {
    Scanner(file).scan(file.path);
    return file;
  }
  constexpr std::string_view kSymbol = "ks_kernel_";
  const std::string& bytes = file.contents[file.path.string()] = readFile(file.path);
  for (auto at = bytes.find(kSymbol); at != std::string::npos; at = bytes.find(kSymbol, at + 1))
    addOnce(file.ops, bytes.c_str() + at + kSymbol.size());
  return file;
}

std::string starterFor(const std::string& op, const fs::path& file) {
  const std::string ending = file.extension().string();
  if (ending == ".h") return resource("kernelscope.h");
  if (ending != ".cu" && ending != ".cpp")
    throw InputError(fmt::format("{} must end in .cu or .cpp, or in .h for the header", file.string()));
  if (const char* whole = resource(op + ending + ".txt")) return whole;
  const char* body = resource(op + ".txt");
  if (body == nullptr)
    throw InputError(
        fmt::format("{} chains other ops, and has no kernel of its own; start from one of its stages", op));
  // The frame's lines that begin with a plus are for the ops that add to their output.
  const bool adds = std::string_view(body).find("addTo(") != std::string_view::npos;
  std::istringstream frame(resource("frame" + ending + ".txt"));
  std::string text;
  for (std::string line; std::getline(frame, line);) {
    if (adds || !line.starts_with('+')) text += line.substr(line.starts_with('+') ? 1 : 0) + "\n";
  }
  replaceAll(text, "@BODY@\n", body);
  replaceAll(text, "@OP@", op);
  replaceAll(text, "@WHERE@", ending == ".cu" ? "__device__ " : "");
  return text;
}

void writeStarter(const std::string& op, const fs::path& file) {
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(file, ignored)))
    throw InputError(
        fmt::format("{} already exists, and is never overwritten; name a new file", file.string()));
  if (!fs::is_directory(fs::absolute(file, ignored).parent_path(), ignored))
    throw InputError(fmt::format("the folder of {} does not exist", file.string()));
  writeAtomically(file, starterFor(op, file));
}

}  // namespace ks
