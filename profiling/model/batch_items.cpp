#include "profiling/model/batch_items.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ks {
namespace {

// Null unless the case has that output, with a batch axis.
const Shape* batchedOutputShape(const OpSpec& spec, const Case& row, const std::string& name) {
  const auto port = std::ranges::find(spec.outputs, name, &PortSpec::name);
  const auto tensor = std::ranges::find_if(
      row.tensors, [&](const TensorInfo& each) { return each.isOutput && each.name == name; });
  const bool isBatched = port != spec.outputs.end() && hasItems(spec, *port) && tensor != row.tensors.end() &&
                         !tensor->shape.empty() && byteCount(DType::UInt8, tensor->shape) > 0;
  return isBatched ? &tensor->shape : nullptr;
}

// 0 for an output that the whole batch shares.
std::int64_t elementsOfAnItem(const OpSpec& spec, const Case& row, const std::string& port) {
  const Shape* shape = batchedOutputShape(spec, row, port);
  return shape != nullptr ? static_cast<std::int64_t>(byteCount(DType::UInt8, *shape)) / shape->front() : 0;
}

std::map<std::string, std::string> arraysUnder(const Case& row, const std::string& prefix) {
  std::map<std::string, std::string> arrays;
  for (auto at = row.view.lower_bound(prefix); at != row.view.end() && at->first.starts_with(prefix); ++at)
    arrays[at->first.substr(prefix.size())] = at->second;
  return arrays;
}

Case caseAtItem(const OpSpec& spec, Case row, std::int64_t item) {
  row.view = arraysUnder(row, itemPrefix(item));
  for (Mismatch mismatch : std::exchange(row.judgement.worst, {})) {
    const std::int64_t elements = elementsOfAnItem(spec, row, mismatch.port);
    if (elements > 0 && mismatch.index / elements != item) continue;
    mismatch.index -= item * elements;
    row.judgement.worst.push_back(mismatch);
  }
  return row;
}

}  // namespace

bool hasItems(const OpSpec& spec, const PortSpec& port) {
  for (const PortSpec& input : spec.inputs) {
    if (input.source.empty() || input.source == "features") continue;
    return input.axes.size() == (input.source == "points" ? 3 : 4) && port.findAxis(input.axes[0].name) == 0;
  }
  return port.isBatched();
}

std::string itemPrefix(std::int64_t item, bool ofReference) {
  return fmt::format("item {}{}/", item, ofReference ? " of the reference" : "");
}

std::int64_t batchSizeOf(const OpSpec& spec, const Case& row) {
  if (arraysUnder(row, itemPrefix(0)).empty()) return 1;
  for (const PortSpec& port : spec.outputs) {
    if (const Shape* shape = batchedOutputShape(spec, row, port.name)) return shape->front();
  }
  return 1;
}

std::optional<std::int64_t> failingItemOf(const OpSpec& spec, const Case& row) {
  if (!isFailure(row.judgement.verdict) || row.judgement.worst.empty()) return std::nullopt;
  const Mismatch& worst = row.judgement.worst.front();
  const std::int64_t elements = elementsOfAnItem(spec, row, worst.port);
  return elements > 0 && worst.index >= 0 ? std::optional(worst.index / elements) : std::nullopt;
}

std::optional<PicturedCases> casesAtItem(const OpSpec& spec, const Case& reference, const Case& kernel,
                                         std::int64_t item) {
  if (batchSizeOf(spec, kernel) == 1) return PicturedCases{reference, kernel};
  PicturedCases cases{caseAtItem(spec, reference, item), caseAtItem(spec, kernel, item)};
  if (cases.reference.view.empty()) cases.reference.view = arraysUnder(kernel, itemPrefix(item, true));
  if (cases.reference.view.empty() || cases.kernel.view.empty()) return std::nullopt;
  return cases;
}

}  // namespace ks
