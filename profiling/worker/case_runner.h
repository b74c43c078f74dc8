#pragma once

#include <set>

#include "profiling/worker/sampling.h"
#include "profiling/worker/setup.h"

namespace ks {

/// The arrays of a case that its run stores.
struct CaseArrays {
  Arrays outputs;  ///< by port
  Arrays picture;
};

/// Checks cases one by one, and times those of a group together. Whatever a kernel does short of ending the
/// process becomes its row's verdict.
class CaseRunner {
 public:
  struct Task {
    const Op& op;
    const Arrays& input;
    const message::CaseSettings& options;
    bool isCaptured;  ///< the input is tensors that are named after the ports
  };

  explicit CaseRunner(Activity& activity) : machine_(activity) {}

  CaseArrays check(const Task& task, Case& row);
  /// What an interactive check has left out.
  void audit(const Task& task, Case& row);
  /// Runs a right variant through the op's edge cases.
  void tryEdgeCases(const Task& task, Case& row);
  /// The rows must be right, and of one group. If one of them fails, `rows` is left with that one alone.
  CaseArrays time(const Task& task, std::vector<Case>& rows);
  /// Calls a right variant a few times, inside the range of its case, for a profiler round the worker to see.
  void trace(const Task& task, Case& row);
  /// Calls a right variant once, for an ncu round the worker to see. Returns the problem's minimum traffic in
  /// bytes, with the inputs of a point op.
  double profile(const Task& task, Case& row);
  /// What needs no counters. The variant must not have run in this worker.
  KernelProfile disassemble(const Task& task, Case& row);
  /// The input on which a row failed, as captured tensors: the edge case of that name, or else the group's
  /// own.
  Problem failingProblem(const Task& task, const Case& row, const std::string& edgeCase, bool shrink);

  /// These two drop what is remembered of an input, or of a variant, that has been replaced.
  void forgetProblem();
  void forget(const std::string& variant);
  void releaseMemory();
  bool isUsable(DeviceId device) { return machine_.isUsable(device); }

 private:
  /// Everything that a problem and its stored arrays depend on, but for the parameters and the input's
  /// values.
  using ProblemKey = std::tuple<std::string, std::string, const Arrays*, DeviceId, Keep>;
  struct CheckedCase {
    Case row;
    CaseArrays arrays;
  };

  bool holdsProblemOf(const Task& task, const Case& row) const;
  CaseArrays checkAnew(const Task& task, Case& row);
  Setup& setupFor(const Task& task, const Case& row);
  CaseArrays summarise(const Task& task, const Outputs& outputs, Case& row);
  void timeOnDevice(const Task& task, std::span<Case> rows, Outputs& wrong);

  Machine machine_;
  ProblemKey key_;
  Params askedParams_;
  std::unique_ptr<Setup> setup_;
  std::map<std::string, CheckedCase> provisionalCases_;  ///< of that problem, by variant
  std::set<std::string> calledReferences_;               ///< by op
  /// By variant, op, and whether it is the long set.
  std::map<std::string, std::map<std::pair<std::string, bool>, EdgeCaseResults>> passedEdgeCases_;
};

}  // namespace ks
