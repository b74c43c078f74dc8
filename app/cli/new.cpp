#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "profiling/supervisor/supervisor.h"
#include "profiling/user_code/starter.h"

namespace ks::cli {
namespace {

void requireBuiltIn(const std::string& op) {
  try {
    findSpec(queryCatalogue().specs, op);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. To start a new op, give --out a folder", error.what()));
  }
}

}  // namespace

int newKernel(const Arguments& arguments) {
  const auto& out = arguments.request.out;
  if (arguments.request.ops.empty() && !arguments.newProblem)
    throw InputError("OP is required, unless --problem is given");
  // As `run` takes it.
  std::string op = arguments.newProblem ? out.string() : arguments.request.ops[0];
  std::string command;
  if (arguments.newProblem) {
    writeStartingProblem(out);
    command = forShell({"kernelscope", "run", op});
  } else if (!out.has_extension() && op.find('/') == std::string::npos && !namesProblemFile(op)) {
    writeStartingOp(op, out);
    op = out.string();
    command = forShell({"kernelscope", "run", op});
  } else {
    if (!namesUserOp(op)) requireBuiltIn(op);
    writeStarter(op, out);
    if (out.extension() != ".h") command = forShell({"kernelscope", "run", op, "--kernel", out.string()});
  }
  if (arguments.json) {
    fmt::print(
        "{}\n",
        dump({{"file", std::filesystem::absolute(out).string()}, {"op", op}, {"command", command}}, 2));
    return kFine;
  }
  fmt::print("wrote {}\n", out.string());
  if (!command.empty()) fmt::print("Drop it on the window, or check and time it with:\n  {}\n", command);
  if (arguments.newProblem)
    fmt::print("Start a solution with:\n  {}\n",
               forShell({"kernelscope", "new", op, "--out", "solution.py"}));
  return kFine;
}

}  // namespace ks::cli
