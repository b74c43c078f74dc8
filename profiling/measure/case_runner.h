#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "profiling/measure/check.h"
#include "profiling/measure/timing.h"

namespace ks {

struct CaseOptions {
  std::string run;  ///< its name, for NVTX
  std::string referenceDevice;
  std::string keep;  ///< "none", "views" or "full"
  Budget budget;
  bool plainEvents = false;
  bool captured = false;  ///< the input is tensors that are named after the ports
};

/// Checks and times cases, one after another. The cases of a group share its problem and the reference's
/// answer.
class CaseRunner {
 public:
  explicit CaseRunner(Activity& activity) : activity_(activity) {}

  /// Fills in the row, whatever the kernel does short of ending the process. Returns the arrays to keep,
  /// named "outputs/PORT" and "view/NAME".
  Arrays run(const Op& op, const Arrays& input, const CaseOptions& options, Case& row);

 private:
  Outputs checkAndTime(const Op& op, const CaseOptions& options, Case& row);
  void addFloor(const Op& op, Case& row);
  Device& device(const std::string& id);

  Activity& activity_;
  std::map<std::string, std::unique_ptr<Device>> devices_;
  std::map<std::string, double> copyRates_;  ///< by device
  int group_ = -1;
  Problem problem_;
  Outputs expected_;
};

}  // namespace ks
