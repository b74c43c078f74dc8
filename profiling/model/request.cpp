#include "profiling/model/request.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profiling/base/process.h"
#include "profiling/model/redaction.h"

namespace ks {

bool isOpFolder(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path / "spec.json", ignored);
}

Argv commandFor(const Request& request) {
  const auto absolute = [](const std::string& path) {
    return std::filesystem::absolute(path).lexically_normal().string();
  };
  Argv words{"kernelscope", request.bench ? "bench" : "run"};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  for (const auto& op : request.ops) words.push_back(isOpFolder(op) ? absolute(op) : op);
  for (const auto& input : request.inputs)
    words.insert(words.end(), input->words.begin(), input->words.end());
  for (const auto& [name, values] : request.settings)
    add(values.size() > 1 ? "--sweep" : "--set", fmt::format("{}={}", name, fmt::join(values, ",")));
  for (const auto& workload : request.workloads) add("--workload", workload);
  for (const auto& variant : request.variants) add("--variant", variant);
  for (const auto& kernel : request.kernels) add("--kernel", absolute(kernel));
  add("--device", request.device);
  add("--launcher", withoutVariables(request.placement.launcher));
  add("--worker", request.placement.worker);
  if (request.timeoutSeconds != Request().timeoutSeconds)
    add("--timeout", fmt::format("{}", request.timeoutSeconds));
  if (request.keepFull) add("--keep", "full");
  for (const auto& [flag, given] : {std::pair("--quick", request.quick),
                                    {"--stress", request.stress},
                                    {"--no-stress", !request.edgeCases},
                                    {"--sanitize", request.placement.sanitize},
                                    {"--nsys", request.nsys}}) {
    if (given) words.emplace_back(flag);
  }
  return words;
}

}  // namespace ks
