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

/// These two are in markup that Qt's text engine knows too, unless the block is a chart or pictures. Tones
/// are the classes good, bad and muted.
std::string htmlOf(const Report::Block& block);
std::string htmlOfTitle(const Report& report);
std::string escapeHtml(std::string_view text);

}  // namespace ks
