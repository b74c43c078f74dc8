#include "profiling/analysis/cliffs.h"

#include <algorithm>

namespace ks {
namespace {

double headlineMsOf(const Case& row) { return row.headline()->summary.median; }

void findCliffs(const CliffSweep& sweep, std::vector<SweptTimes::Step>& steps) {
  const auto hold = [](SweptTimes::Step& step, const Case* against, double limit) {
    step.against = against;
    step.ratio = headlineMsOf(*step.row) / headlineMsOf(*against);
    step.isCliff = step.ratio > limit;
  };
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (sweep.variesCloud()) {
      if (step != steps.begin() && steps[0].value == toString(sweep.values[0]))
        hold(*step, steps[0].row, kMaxCloudRatio);
    } else if (step + 1 != steps.end()) {
      const auto timeOf = [](const SweptTimes::Step& larger) { return headlineMsOf(*larger.row); };
      hold(*step, std::ranges::min_element(step + 1, steps.end(), {}, timeOf)->row, kMaxSmallerRatio);
    }
  }
}

}  // namespace

std::vector<SweptTimes> sweptTimesOf(const Run& run) {
  std::vector<SweptTimes> all;
  for (const OpSpec& spec : run.manifest.specs) {
    for (const CliffSweep& sweep : cliffSweepsOf(spec)) {
      const auto first = std::ssize(all);
      for (const ParamValue& value : sweep.values) {
        const std::string workload = spec.name + "/" + sweep.workloadOf(value);
        for (const Case& row : run.cases) {
          if (row.workload != workload || row.isReference() || row.headline() == nullptr) continue;
          const auto found =
              std::ranges::find(all.begin() + first, all.end(), row.variant, &SweptTimes::variant);
          SweptTimes& times = found != all.end()
                                  ? *found
                                  : all.emplace_back(SweptTimes{spec.name, row.variant, sweep.name, {}});
          times.steps.push_back({toString(value), &row});
        }
      }
      for (auto times = all.begin() + first; times != all.end(); ++times) findCliffs(sweep, times->steps);
    }
  }
  // One step alone is an ordinary workload.
  std::erase_if(all, [](const SweptTimes& times) { return times.steps.size() < 2; });
  return all;
}

}  // namespace ks
