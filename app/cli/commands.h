// The commands, once their arguments are parsed. Each returns the exit code, or throws InputError or
// MachineError.
#pragma once

#include <string>
#include <vector>

#include "app/exit_code.h"
#include "profiling/model/request.h"

namespace ks::cli {

inline constexpr std::size_t kDefaultTop = 15;

struct Arguments {
  bool json = false;
  std::vector<std::string> paths;
  InputOptions inputOptions;
  std::vector<std::string> sets;
  std::vector<std::string> sweeps;
  Request request;
  bool samples = false;
  bool newProblem = false;
  std::filesystem::path baseline;
  std::string speedupOver{kReference};
  std::string threshold;
  std::string shell;
  std::optional<double> fromMs, toMs;  ///< of a trace
  std::optional<std::size_t> top;      ///< rows in each table on traces
  std::string steps;
  bool projection = false;
  std::optional<std::size_t> row;        ///< of a run
  std::vector<std::string> windowFlags;  ///< passed on to kernelscope-gui
};

int list(const Arguments& arguments);
int inspect(const Arguments& arguments);
/// `run` and `bench`.
int run(Arguments arguments);
int newKernel(const Arguments& arguments);
int exportResult(const Arguments& arguments);
int report(const Arguments& arguments);
int compare(const Arguments& arguments);
int trace(const Arguments& arguments);
/// `doctor`.
int diagnose(const Arguments& arguments);
/// These two become kernelscope-gui, and return only by throwing.
int open(const Arguments& arguments);
int screenshot(const Arguments& arguments);

/// Says on standard error how far it is, once reading has taken a while.
Progress reportSlowReading(const std::filesystem::path& path);
/// The inputs that `paths` name. Throws InputError for an input option that applies to none of them.
std::vector<std::shared_ptr<const Input>> loadInputs(const Arguments& arguments);

}  // namespace ks::cli
