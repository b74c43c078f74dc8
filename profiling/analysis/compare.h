// What changed between two runs, case by case. docs/reports.md gives the method.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

/// The slowdown that counts as a regression, as a share.
inline constexpr double kDefaultThreshold = 0.05;

struct Change {
  enum class Outcome : std::uint8_t {
    Faster,
    Slower,
    Same,
    Undecided,
    NewlyWrong,
    StillWrong,
    Fixed,
    Added,
    Removed,
    NotRun
  };

  const Case* before = nullptr;  ///< at most one of the two is null
  const Case* after = nullptr;
  Outcome outcome = Outcome::NotRun;
  std::string mode{};               ///< that both were timed in
  std::optional<Estimate> ratio{};  ///< the new time over the old
  std::string advice{};             ///< what to do next, or why there is no ratio
  std::vector<std::string> warnings{};
  bool regressed = false;
  bool isOpen = false;  ///< the runs do not show whether it regressed

  const Case& row() const { return after != nullptr ? *after : *before; }
};

/// It points into both runs.
struct Comparison {
  std::vector<Change> changes;  ///< one for each of the new run's cases, in order; then those that it lacks
  std::vector<std::string> warnings;
  double threshold = kDefaultThreshold;
  bool isComplete = true;  ///< whether the new run is

  bool regressed() const;
  /// Whether every case was compared, and none is undecided.
  bool isDecided() const;
  /// "1 regression, at a threshold of 5%: 1 slower, 3 same."
  std::string tally() const;
};

Comparison compare(const Run& before, const Run& after, double threshold = kDefaultThreshold);

std::string toString(Change::Outcome outcome);
/// For people.
std::string describe(Change::Outcome outcome);
/// "+12% (+9% to +15%)", of the time; blank without a ratio.
std::string formatChange(const Change& change);
/// For the window's answer. Blank where there is nothing to say.
std::string sentenceOnBaseline(const Change& change);
Json toJson(const Comparison& comparison);

}  // namespace ks
