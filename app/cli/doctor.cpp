#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <iterator>

#include <nlohmann/json.hpp>
#include "app/cli/commands.h"
#include "app/cli/table.h"
#include "app/doctor/build_log.h"
#include "app/doctor/checks.h"
#include "profiling/base/files.h"

namespace ks::cli {
namespace {

using doctor::Finding;

const char* statusOf(const Finding& finding) {
  return std::array{"ok", "absent", "problem"}.at(static_cast<int>(finding.status));
}

Json toJson(const doctor::Findings& findings) {
  const auto orNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"check", finding.check},
                    {"status", statusOf(finding)},
                    {"found", finding.found},
                    {"cause", orNull(finding.cause)},
                    {"fix", orNull(finding.fix)}});
    if (finding.line > 0) list.back()["line"] = finding.line;
  }
  return list;
}

void print(const Finding& finding) {
  if (finding.line > 0) {
    fmt::print("{}, at line {}: {}\n", finding.check, finding.line, finding.found);
  } else {
    fmt::print("{:9}{:15}{}\n", statusOf(finding), finding.check, finding.found);
  }
  const std::size_t indent = finding.line > 0 ? 2 : 24;
  printWrapped(finding.status == Finding::Status::Absent ? "Note:" : "Cause:", finding.cause, indent);
  printWrapped("Fix:", finding.fix, indent);
}

std::string readLog(const std::string& path) {
  return path == "-" ? std::string(std::istreambuf_iterator<char>(std::cin), {}) : readFile(path);
}

}  // namespace

int diagnose(const Arguments& arguments) {
  const bool ofLog = !arguments.paths.empty();
  const auto findings = ofLog
                            ? doctor::diagnoseLog(readLog(arguments.paths[0]))
                            : doctor::checkMachine(doctor::surveyMachine(arguments.request.placement.python));
  if (arguments.json) {
    fmt::print("{}\n", dump({{"findings", toJson(findings)}}, 2));
  } else if (findings.empty()) {
    fmt::print("This log shows no error. Keep standard error too: pip install -v . > build.log 2>&1\n");
  } else {
    std::ranges::for_each(findings, print);
  }
  return !ofLog && std::ranges::count(findings, Finding::Status::Problem, &Finding::status) > 0
             ? kMachineLacks
             : kFine;
}

}  // namespace ks::cli
