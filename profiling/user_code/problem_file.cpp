#include "profiling/user_code/problem_file.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "profiling/base/version.h"
#include "profiling/model/request.h"

namespace ks {

ProblemFile ProblemFile::read(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored))
    throw InputError(fmt::format("the problem file {} does not exist", path.string()));
  ProblemFile problem{KernelFile::read(path.string()), path.stem().string()};
  if (std::ranges::count(splitAsShell(kOpNames), problem.name) > 0) problem.name = path.filename().string();
  return problem;
}

bool ProblemFile::isAt(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!namesProblemFile(path) || !std::filesystem::is_regular_file(path, ignored)) return false;
  const KernelFile file = KernelFile::read(path.string());
  return file.defines("Model") && file.defines("get_inputs") && !file.defines("ModelNew");
}

OpSpec ProblemFile::outline() const {
  OpSpec spec;
  spec.name = spec.title = name;
  spec.input = kGenerated;
  for (const auto& [constant, value] : file.constants) {
    if (value.starts_with('"') || value.starts_with('\'')) continue;
    ParamSpec& param = spec.params.emplace_back();
    param.name = constant;
    param.fallback = value == "True" ? "1" : (value == "False" ? "0" : value);
  }
  spec.variants = {{std::string(kReference), DeviceKind::Any, "your reference", "", file.path.string()}};
  return spec;
}

}  // namespace ks
