#include "kernels/core/verdict.h"

#include <algorithm>
#include <array>

#include "kernels/core/error.h"

namespace ks {
namespace {
constexpr std::array<std::string_view, 7> kNames{"identical", "equivalent", "wrong",  "error",
                                                 "crashed",   "timeout",    "skipped"};
}

std::string toString(Verdict verdict) { return std::string(kNames.at(static_cast<std::size_t>(verdict))); }

Verdict parseVerdict(std::string_view text) {
  const auto index = std::ranges::find(kNames, text) - kNames.begin();
  if (index == std::ssize(kNames)) throw InputError("unknown verdict '" + std::string(text) + "'");
  return static_cast<Verdict>(index);
}

Judgement faulty(const char* fault, const std::string& evidence, std::vector<Mismatch> worst) {
  return {Verdict::Wrong, fault + (": " + evidence), std::move(worst), fault};
}

}  // namespace ks
