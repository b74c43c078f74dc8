// A variable that is set in a remote command may be a secret, so nothing that is stored or reported holds
// one.
#pragma once

#include "profiling/model/manifest.h"

namespace ks {

/// The command, with "..." for each word that sets a variable: anything of the form NAME=value, other than
/// an option of the remote command's own.
std::string withoutVariables(const std::string& launcher);

/// Takes the variables of a run's remote command out of its manifest and its cases.
class Redaction {
 public:
  explicit Redaction(const std::string& launcher);

  RunManifest operator()(RunManifest manifest) const;
  Case operator()(Case row) const;

 private:
  void hideIn(std::string& text) const;

  std::vector<std::string> secrets_;  ///< the longest first
};

}  // namespace ks
