// A variable that is set in a launcher may be a secret, so nothing that is stored or reported holds one.
#pragma once

#include "profiling/model/case.h"

namespace ks {

/// The command, with "..." for each word that sets a variable: anything of the form NAME=value, other than
/// an option of the launcher's own.
std::string withoutVariables(const std::string& launcher);

/// Takes the variables of a run's launcher out of its header and its cases.
class Redaction {
 public:
  /// Learns the variables from run.json's contents.
  explicit Redaction(const Json& header);

  Json operator()(Json header) const;
  Case operator()(Case row) const;

 private:
  void hideIn(std::string& text) const;

  std::vector<std::string> secrets_;  ///< the longest first
};

}  // namespace ks
