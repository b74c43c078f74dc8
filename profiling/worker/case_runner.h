#pragma once

#include "profiling/worker/sampling.h"
#include "profiling/worker/setup.h"

namespace ks {

struct CaseOptions {
  std::string run;  ///< its name, for NVTX
  std::string referenceDevice;
  std::string keep;  ///< "none", "views" or "full"
  Budget budget;
  bool captured = false;  ///< the input is tensors that are named after the ports
  bool quick = false;
  bool sweep = false;  ///< the run varies a parameter
};

/// Checks cases one by one, and times those of a group together. Whatever a kernel does short of ending the
/// process becomes its row's verdict. The arrays that are returned are those to keep, named "outputs/PORT"
/// and "view/NAME".
class CaseRunner {
 public:
  struct Task {
    const Op& op;
    const Arrays& input;
    CaseOptions options;
  };

  explicit CaseRunner(Activity& activity) : machine_(activity) {}

  Arrays check(const Task& task, Case& row);
  /// Runs a right variant through the op's edge cases.
  void stress(const Task& task, Case& row);
  /// The rows must be right, and of one group. If one of them fails, `rows` is left with that one alone.
  Arrays time(const Task& task, std::vector<Case>& rows);
  /// Calls a right variant a few times, inside the range of its case, for a profiler round the worker to see.
  void trace(const Task& task, Case& row);
  /// The input on which a row failed, as captured tensors: the edge case of that name, or else the group's
  /// own.
  Problem failingProblem(const Task& task, const Case& row, const std::string& edgeCase, bool shrink);

 private:
  Setup& setupFor(const Task& task, const Case& row);
  Arrays summarise(const Task& task, const Outputs& outputs, Case& row);
  void timeOnDevice(const Task& task, std::span<Case> rows, Outputs& wrong);

  Machine machine_;
  int group_ = -1;
  std::unique_ptr<Setup> setup_;
  std::map<std::pair<std::string, std::string>, Stress> passedEdgeCases_;  ///< by op and variant
};

}  // namespace ks
