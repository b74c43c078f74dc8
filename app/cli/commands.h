// The commands, once their arguments are parsed. Each returns the exit code, or throws InputError or
// MachineError.
#pragma once

#include <string>
#include <vector>

#include "app/exit_code.h"
#include "profiling/run/request.h"

namespace ks::cli {

struct Arguments {
  bool json = false;
  std::vector<std::string> paths;
  InputOptions inputOptions;
  std::vector<std::string> sets;
  std::vector<std::string> sweeps;
  Request request;
  std::optional<std::size_t> row;        ///< of a run
  std::vector<std::string> windowFlags;  ///< passed on to kernelscope-gui
};

int list(const Arguments& arguments);
int inspect(const Arguments& arguments);
/// `run` and `bench`.
int run(Arguments arguments);
int newKernel(const Arguments& arguments);
int exportResult(const Arguments& arguments);
/// These two become kernelscope-gui, and return only by throwing.
int open(const Arguments& arguments);
int screenshot(const Arguments& arguments);

/// The inputs that `paths` name. Throws InputError for an input option that applies to none of them.
std::vector<std::shared_ptr<const Input>> loadInputs(const Arguments& arguments);

}  // namespace ks::cli
