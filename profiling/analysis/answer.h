#pragma once

#include <string>

#include "profiling/model/run_folder.h"

namespace ks {

/// A case in words.
struct Answer {
  std::string sentence;  ///< the verdict, the time, its place among its rivals, and the first bottleneck
  std::string detail;    ///< on what, where and how
};

/// `base` is the variant that speed-ups are taken over.
Answer answerFor(const Run& run, const Case& row, std::string_view base = kReference);

/// The case's own, or its reference's if it gave no output.
std::span<const TensorInfo> tensorsOf(const Run& run, const Case& row);

/// The row to show when the user has chosen none: the first failure, or else the fastest kernel of the first
/// problem, the user's own before ours. -1 if there are no rows.
int mostTellingRow(const Run& run);
/// Likewise, among some of the run's cases. There must be one.
const Case& mostTellingOf(std::span<const Case> cases);

/// The facts of the input that the case ran on; null if the run does not say.
const InputFacts* inputOf(const Run& run, const Case& row);

/// Of the files that the case's problem is made from. The built-in sample has none.
std::vector<std::string> inputHashesOf(const Run& run, const Case& row);

}  // namespace ks
