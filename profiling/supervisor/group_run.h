#pragma once

#include <chrono>

#include "profiling/model/run_folder.h"
#include "profiling/supervisor/extensions.h"
#include "profiling/supervisor/plan.h"
#include "profiling/supervisor/supervisor.h"

namespace ks {

/// What the groups of one run share.
struct RunContext {
  const Request& request;
  const Observer& observer;
  const Extensions& extensions;
  Connection& connection;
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
Message askAbout(Connection& connection, const Group& group, Message question,
                 const Connection::PhaseListener& onPhase = {});

}  // namespace ks
