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
  const RunManifest& manifest;
  const Observer& observer;
  const Extensions& extensions;
  Connection& connection;
  RunWriter& writer;
  std::chrono::steady_clock::time_point start;
  int total;
  int done = 0;

  message::CaseSettings caseSettings() const;
};

/// Writes each variant's row as soon as it has a verdict. Then it has the right ones timed together, and
/// writes their rows again.
void runGroup(RunContext& context, const Group& group, int index);

/// Asks about a group's input, which it sends first if need be.
template <class Question>
Message askAbout(Connection& connection, const Group& group, Question question,
                 const Connection::PhaseListener& onPhase = {}) {
  connection.provide(group.inputKind, group.arrays);
  question.subject = {group.spec.name, group.inputKind};
  return connection.ask({std::move(question)}, onPhase);
}

}  // namespace ks
