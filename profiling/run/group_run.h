#pragma once

#include <chrono>

#include "profiling/own/extensions.h"
#include "profiling/run/plan.h"
#include "profiling/run/run_folder.h"
#include "profiling/run/supervisor.h"

namespace ks {

/// What the groups of one run share.
struct RunContext {
  const Request& request;
  const Observer& observer;
  const Extensions& extensions;
  Link& link;
  RunWriter& writer;
  std::string keep;
  std::chrono::steady_clock::time_point start;
  int total;
  int done = 0;

  /// What the worker is told with every question about cases.
  Json options() const;
};

/// Writes each variant's row as soon as it has a verdict. Then it has the right ones timed together, and
/// writes their rows again.
void runGroup(RunContext& context, const Group& group, int index);

/// Asks about a group's input, which it sends first if need be.
Message askAbout(Link& link, const Group& group, Message question, const Link::PhaseListener& onPhase = {});

}  // namespace ks
