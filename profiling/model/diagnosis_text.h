// A diagnosis in words, in the language of the calling thread.
#pragma once

#include "profiling/model/counters.h"

namespace ks {

struct BottleneckText {
  std::string headline;  ///< "Bound by shared memory: 32-way bank conflicts at mine.cu:30, 55% of samples."
  std::string evidence;
  std::string advice;

  std::string text() const { return headline + " " + evidence + " " + advice; }
};

BottleneckText describe(const Bottleneck& bottleneck);
/// "bank conflicts"
std::string nameOf(Bottleneck::Cause cause);
/// "registers"
std::string describe(OccupancyLimiter limiter);

struct StallText {
  std::string name;  ///< as Nsight Compute shows it: "Long Scoreboard"
  std::string meaning;
};
StallText describeStall(const std::string& reason);
/// Each reason with its share of the samples, the commonest first.
std::vector<std::pair<std::string, double>> rankStalls(const Stalls& stalls);

}  // namespace ks
