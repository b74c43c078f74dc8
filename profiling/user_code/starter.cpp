#include "profiling/user_code/starter.h"

#include <fmt/format.h>

#include <regex>
#include <sstream>

#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/base/version.h"
#include "profiling/user_code/starter_cpp.h"
#include "profiling/user_code/starter_python.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// The 16-bit floats would need a second instantiation of the kernel.
constexpr const char* kDeclinesHalves = R"(  const KsTensor& first = call->outputs[0];
  if (first.type_bits == 16) return {KS_UNSUPPORTED, "it does not support 16-bit floats"};
)";
constexpr const char* kDeclinesUntilWritten =
    R"(  if (!kIsWritten) return {KS_UNSUPPORTED, "it computes nothing yet: write work(), and set kIsWritten"};
)";

void replaceAll(std::string& text, std::string_view mark, std::string_view with) {
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + with.size()))
    text.replace(at, mark.size(), with);
}

// Puts a launcher round `body`, which defines Args and work().
std::string framed(const std::string& op, const std::string& body, const std::string& ending, bool isUsers) {
  // The frame's lines that begin with a plus are for the ops that add to their output.
  const bool adds = !isUsers && body.find("addTo(") != std::string::npos;
  std::istringstream frame(resource("frame" + ending + ".txt"));
  std::string text;
  for (std::string line; std::getline(frame, line);) {
    if (adds || !line.starts_with('+')) text += line.substr(line.starts_with('+') ? 1 : 0) + "\n";
  }
  replaceAll(text, "@DECLINE@\n", isUsers ? kDeclinesUntilWritten : kDeclinesHalves);
  replaceAll(text, "@BODY@\n", body);
  replaceAll(text, "run @OP@", isUsers ? "run OP_FOLDER" : "run " + op);
  replaceAll(text, "@OP@", op);
  replaceAll(text, "@WHERE@", ending == ".cu" ? "__device__ " : "");
  return text;
}

std::string builtInStarter(const std::string& op, const std::string& ending) {
  if (const char* whole = resource(op + "/starter" + ending + ".txt")) return whole;
  if (ending == ".py") throw InputError(fmt::format("{} has no starting kernel in Python", op));
  const char* body = resource(op + "/starter.txt");
  if (body == nullptr)
    throw InputError(fmt::format(
        "{} chains other ops, and has no kernel of its own; start from one of its stages, or from a .py file",
        op));
  return framed(op, body, ending, /*isUsers=*/false);
}

std::string solutionStarter(const fs::path& path, const std::string& ending) {
  const ProblemFile problem = ProblemFile::read(path);
  if (!ProblemFile::isAt(path))
    throw InputError(fmt::format(
        "{} is not a problem file: it must define Model and get_inputs, and no ModelNew", path.string()));
  if (ending != ".py")
    throw InputError(
        fmt::format("the solution of {} must be a .py file, which can build CUDA or C++ with load_inline",
                    path.string()));
  return pythonStarter(problem);
}

void requireNewPath(const fs::path& path, const char* kind) {
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored)))
    throw InputError(
        fmt::format("{} already exists, and is never overwritten; name a new {}", path.string(), kind));
  if (!fs::is_directory(fs::absolute(path, ignored).parent_path(), ignored))
    throw InputError(fmt::format("the folder of {} does not exist", path.string()));
}

void requireNewOpName(const std::string& name) {
  if (std::ranges::count(splitAsShell(kOpNames), name) > 0)
    throw InputError(fmt::format(
        "{} is a built-in op. For a kernel of it, --out must end in .py, .cu or .cpp; a new op needs another "
        "name",
        name));
  if (name.size() > 64 || !std::regex_match(name, std::regex("[A-Za-z_]\\w*")))
    throw InputError(fmt::format(
        "the name '{}' must be up to 64 letters, digits and underscores, and not begin with a digit", name));
  requirePythonName(name);
}

}  // namespace

bool namesUserOp(const std::string& op) {
  return op.find('/') != std::string::npos || isOpFolder(op) || namesProblemFile(op);
}

std::string starterFor(const std::string& op, const fs::path& file) {
  const std::string ending = file.extension().string();
  if (ending == ".h") return resource("kernelscope.h");
  if (ending != ".py" && ending != ".cu" && ending != ".cpp")
    throw InputError(fmt::format("{} must end in .py, .cu or .cpp, or in .h for the header", file.string()));
  if (!namesUserOp(op)) return builtInStarter(op, ending);
  if (namesProblemFile(op)) return solutionStarter(op, ending);
  const OpFolder folder = OpFolder::read(op);
  if (ending == ".py") return pythonStarter(folder);
  return framed(folder.spec.name, cppStarterBody(folder.spec, ending == ".cu"), ending, /*isUsers=*/true);
}

void writeStarter(const std::string& op, const fs::path& file) {
  requireNewPath(file, "file");
  writeAtomically(file, starterFor(op, file));
}

void writeStartingOp(const std::string& name, const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error) || !fs::is_empty(folder, error))
    requireNewPath(folder.has_filename() ? folder : folder.parent_path(), "folder");
  requireNewOpName(name);
  fs::create_directory(folder, error);
  if (error) throw MachineError(fmt::format("{} cannot be made: {}", folder.string(), error.message()));
  for (const std::string file : {"spec.json", "reference.py"}) {
    std::string text = resource("op_" + file + ".txt");
    replaceAll(text, "@OP@", name);
    writeAtomically(folder / file, text);
  }
  writeStarter(folder.string(), folder / "mine.py");
}

void writeStartingProblem(const fs::path& file) {
  requireNewPath(file, "file");
  if (file.extension() != ".py")
    throw InputError(fmt::format("the problem file {} must end in .py", file.string()));
  writeAtomically(file, resource("problem.py.txt"));
}

}  // namespace ks
