// The one model behind every format of report. All of its text is plain; a writer escapes it.
#pragma once

#include <functional>
#include <variant>

#include "profiling/analysis/compare.h"
#include "profiling/report/chart.h"
#include "profiling/report/table.h"

namespace ks {

struct Report {
  /// A paragraph.
  using Text = Cell;
  struct Heading {
    std::string text;
  };
  struct Command {
    std::string text;
  };
  struct Picture {
    std::string caption, png;
    int width, height;
  };
  using Pictures = std::vector<Picture>;
  using Block = std::variant<Text, Heading, Command, Table, ChartModel, Pictures>;
  struct Section {
    std::string title;
    std::vector<Block> blocks{};
  };

  std::string title, subtitle;
  Text verdict;
  std::vector<Section> sections;
  /// For programs, at full precision.
  Table summary, samples;
  std::string json;
};

/// Draws a case's result. It returns nothing for a case that it has no picture of, and may throw InputError.
using Illustrator = std::function<Report::Pictures(const Run&, const Case&)>;

struct ReportOptions {
  Illustrator illustrate{};
  const Run* baseline = nullptr;
  std::string_view base = kReference;  ///< the variant that speed-ups are taken over
};

/// For people. Like the next, it holds nothing of what a worker printed, which could be anything.
Report reportOn(const Run& run, const ReportOptions& options = {});
/// For programs: only the JSON, the summary and, if they are wanted, the samples.
Report dataOf(const Run& run, bool withSamples);
Report reportOn(const Run& before, const Run& after, double threshold);

/// A case as `--json` prints it: with its speed-up, and without its ranges.
Json describeCase(const Run& run, const Case& row, bool withSamples);
/// As the terminal shows it too.
Table tableOf(const Run& before, const Run& after, const Comparison& comparison);

}  // namespace ks
