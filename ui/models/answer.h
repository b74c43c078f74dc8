#pragma once

#include <string>

#include "profiling/run/run_folder.h"

namespace ks::ui {

/// A case in words.
struct Answer {
  std::string sentence;  ///< the verdict, the time with its spread, and the speed-up
  std::string detail;    ///< on what, where and how
};

/// `baseline` may be null.
Answer answerFor(const Run& run, const Case& row, const Run* baseline = nullptr);

/// Whether the variant is a kernel of the user's.
bool isOwn(const Run& run, const Case& row);

/// The row to show when the user has chosen none: the first failure, or else the fastest kernel of the first
/// problem, the user's own before ours. -1 if there are no rows.
int mostTellingRow(const Run& run);

/// The facts of the input that the case ran on; null if the run does not say.
Json inputOf(const Run& run, const Case& row);

/// The same variant on the same problem and input in another run, or null.
const Case* counterpart(const Run& run, const Case& row, const Run& other);

}  // namespace ks::ui
