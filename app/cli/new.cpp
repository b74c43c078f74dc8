#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "profiling/supervisor/supervisor.h"
#include "profiling/user_code/kernel_file.h"

namespace ks::cli {

int newKernel(const Arguments& arguments) {
  const std::string& op = arguments.request.ops.at(0);
  const auto& file = arguments.request.out;
  findSpec(queryCatalogue().specs, op);
  writeStarter(op, file);
  const std::string command =
      file.extension() == ".h" ? "" : forShell({"kernelscope", "run", op, "--kernel", file.string()});
  if (arguments.json) {
    fmt::print(
        "{}\n",
        dump({{"file", std::filesystem::absolute(file).string()}, {"op", op}, {"command", command}}, 2));
  } else {
    fmt::print("wrote {}\n", file.string());
    if (!command.empty()) fmt::print("Drop it on the window, or check and time it with:\n  {}\n", command);
  }
  return kFine;
}

}  // namespace ks::cli
