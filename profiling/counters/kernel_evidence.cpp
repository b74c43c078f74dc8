#include "profiling/counters/kernel_evidence.h"

#include <algorithm>
#include <numeric>

#include "profiling/base/text.h"
#include "profiling/counters/sass.h"
#include "profiling/trace/kernel_name.h"

namespace ks {
namespace {

double fractionOf(const CounterValues::Value& percent) { return percent.value_or(0) / 100; }

bool mentions(std::string_view line, std::string_view text) {
  return line.find(text) != std::string_view::npos;
}

// The lines after the bottleneck's own in its file, by number, without their comments.
std::map<int, std::string_view> linesAfter(const Bottleneck& bottleneck, const Listing& listing) {
  std::map<int, std::string_view> after;
  const auto source = listing.sources.find(bottleneck.file);
  Lines lines(source != listing.sources.end() ? std::string_view(source->second) : "");
  while (const auto line = lines.next()) {
    if (lines.number() > bottleneck.line)
      after[static_cast<int>(lines.number())] = line->substr(0, line->find("//"));
  }
  return after;
}

// Whether the line launches a kernel whose name, with any template arguments, begins so. Spaces do not count.
bool launches(std::string_view line, std::string start) {
  std::erase(start, ' ');
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool beginsName =
        at == 0 || (std::isalnum(static_cast<unsigned char>(line[at - 1])) == 0 && line[at - 1] != '_');
    if (!beginsName || line[at] != start[0]) continue;
    std::string rest(line.substr(at));
    std::erase(rest, ' ');
    if (rest.starts_with(start + "<") && mentions(rest, "<<<")) return true;
  }
  return false;
}

}  // namespace

KernelEvidence::KernelEvidence(const KernelProfile& profile, std::size_t index)
    : kernel(profile.counters.kernels.at(index)),
      values(kernel.values),
      code(profile.listing.kernels.at(index)),
      total(totalOf(code)),
      smCount(profile.counters.smCount),
      active(std::clamp(values.smActivePercent.value_or(100) / 100, 1e-6, 1.0)),
      sm(std::min(fractionOf(values.smPercent) / active, 1.0)),
      issue(std::min(fractionOf(values.issuePercent) / active, 1.0)),
      fp64(std::min(fractionOf(values.fp64Percent) / active, 1.0)),
      l1(fractionOf(values.l1Percent)),
      l2(fractionOf(values.l2Percent)),
      dram(fractionOf(values.dramPercent)),
      busiest(std::max(fractionOf(values.smPercent), fractionOf(values.memoryPercent))),
      listing_(profile.listing),
      delays_(sass::samplesByOrigin(code)) {
  const double all = std::reduce(delays_.begin(), delays_.end());
  for (double& each : delays_) each /= std::max(all, 1.0);
}

double KernelEvidence::sum(const Amount& amount) const {
  double all = 0;
  for (std::size_t index = 0; index < code.size(); ++index) all += amount(code[index], index);
  return all;
}

double KernelEvidence::stalled(std::initializer_list<const char*> reasons) const {
  double samples = 0;
  for (const char* reason : reasons) samples += total.stalls.contains(reason) ? total.stalls.at(reason) : 0;
  return samples / std::max(total.samples, 1.0);
}

double KernelEvidence::beyondLaunch() const {
  return 1 - (kLaunchNs / std::max(values.durationNs.value_or(0), kLaunchNs));
}

Bottleneck KernelEvidence::atHeaviestLine(Bottleneck::Cause cause, const Amount& weight) const {
  Bottleneck bottleneck = atDefinition(cause);
  std::map<SourceLine, double> weights;
  for (std::size_t index = 0; index < code.size(); ++index)
    weights[code[index].source] += weight(code[index], index);
  const auto heaviest = std::ranges::max_element(weights, {}, [](const auto& line) { return line.second; });
  if (heaviest == weights.end() || !(heaviest->second > 0)) return bottleneck;
  const SourceLine& place = heaviest->first;
  bottleneck.file = place.file;
  bottleneck.line = place.line;
  if (total.samples == 0 || place.file.empty()) return bottleneck;
  // A line whose own samples are few can still be what later lines wait for.
  const double own = sum(
      [&](const Instruction& each, std::size_t) { return each.source == place ? each.costs.samples : 0; });
  const double caused = sum(
      [&](const Instruction& each, std::size_t index) { return each.source == place ? delay(index) : 0; });
  const double ofOwn = own / total.samples;
  const double ofCaused = caused * (1 - stalled({"not_selected"}));
  bottleneck.samples = ofCaused > 2 * ofOwn ? ofCaused : ofOwn;
  return bottleneck;
}

InstructionCosts KernelEvidence::costsAt(const Bottleneck& bottleneck, const Amount& isCounted) const {
  const SourceLine place{bottleneck.file, bottleneck.line};
  InstructionCosts costs;
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (code[index].source == place && isCounted(code[index], index) > 0) costs += code[index].costs;
  }
  return costs;
}

Bottleneck KernelEvidence::atDefinition(Bottleneck::Cause cause) const {
  const SourceLine first = code.empty() ? SourceLine() : code.front().source;
  return {.cause = cause, .kernel = shortKernelName(kernel.name), .file = first.file, .line = first.line};
}

Bottleneck KernelEvidence::atLaunch(Bottleneck::Cause cause) const {
  Bottleneck bottleneck = atDefinition(cause);
  for (const std::string& name : {kernelFunctionName(kernel.name), bottleneck.kernel}) {
    auto lines = linesAfter(bottleneck, listing_);
    std::erase_if(lines, [&](const auto& line) { return !launches(line.second, name); });
    if (lines.size() != 1) continue;
    bottleneck.line = lines.begin()->first;
    break;
  }
  return bottleneck;
}

Bottleneck KernelEvidence::atSharedMemory(Bottleneck::Cause cause) const {
  Bottleneck bottleneck = atDefinition(cause);
  std::vector<int> arrays;
  for (const auto& [number, line] : linesAfter(bottleneck, listing_)) {
    if (line.starts_with('}')) break;
    if (!mentions(line, "__shared__") || !mentions(line, "[")) continue;
    if (mentions(line, "extern")) return atLaunch(cause);
    arrays.push_back(number);
  }
  if (arrays.size() == 1) bottleneck.line = arrays[0];
  return arrays.empty() ? atLaunch(cause) : bottleneck;
}

}  // namespace ks
