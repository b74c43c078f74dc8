#include "profiling/report/export.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "profiling/base/text.h"

namespace ks::cli {
namespace {

const Case& chosenCase(const Run& run, const Arguments& arguments) {
  if (arguments.row) {
    if (*arguments.row < run.cases.size()) return run.cases[*arguments.row];
    throw InputError(fmt::format("--case is {}, but the run has {} cases, counted from 0", *arguments.row,
                                 run.cases.size()));
  }
  const std::string ending = lowerCase(arguments.request.out.extension().string());
  if (ending != ".ply" && ending != ".pfm")
    throw InputError("--out must name a .ply file, for sampled points, or a .pfm file, for a disparity");
  for (const auto& row : run.cases) {
    if (isRight(row.judgement.verdict) && exportEnding(row) == ending) return row;
  }
  throw InputError(
      fmt::format("{} has no {}", run.folder.string(), ending == ".ply" ? "sampled points" : "disparity"));
}

}  // namespace

int exportResult(const Arguments& arguments) {
  const Run run = Run::load(arguments.paths.at(0));
  const Case& row = chosenCase(run, arguments);
  ks::exportResult(run, row, arguments.request.out);
  const std::string file = arguments.request.out.string();
  fmt::print("{}\n",
             arguments.json ? dump({{"file", file}, {"op", row.op}, {"variant", row.variant}}, 2) : file);
  return kFine;
}

}  // namespace ks::cli
