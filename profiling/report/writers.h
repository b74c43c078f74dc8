// A report in each of its formats.
#pragma once

#include "profiling/report/report.h"

namespace ks {

/// One page that needs no other file, and can run no script.
std::string toHtml(const Report& report);
/// Without charts and pictures.
std::string toMarkdown(const Report& report);
/// No cell can be taken for a formula.
std::string toCsv(const Table& table);

struct Svg {
  std::string text;
  int width, height;
};
Svg toSvg(const ChartModel& chart);

/// How charts and pictures enter the page.
struct Figures {
  std::function<std::string(const ChartModel&)> chart;
  std::function<std::string(const Report::Pictures&)> pictures;
};
/// In markup that Qt's text engine knows too. Tones are the classes good, bad and muted.
std::string htmlBodyOf(const Report& report, const Figures& figures);
std::string escapeHtml(std::string_view text);

}  // namespace ks
