#include "profiling/model/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "profiling/base/language.h"
#include "profiling/model/measurements.h"

namespace ks {
namespace {

std::string threeDigits(double value) {
  if (value >= 99.95) return formatCount(std::llround(value));
  return fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : 2);
}

}  // namespace

std::string formatTime(double milliseconds) {
  if (milliseconds >= 999.5) return threeDigits(milliseconds / 1000) + " s";
  return milliseconds >= 0.9995 ? threeDigits(milliseconds) + " ms"
                                : threeDigits(milliseconds * 1000) + " µs";
}

std::string formatSpread(const Summary& summary) {
  if (summary.count < 3 || summary.median <= 0) {
    return summary.count == 1 ? phrase("{} (1 sample)", formatTime(summary.median))
                              : phrase("{} ({} samples)", formatTime(summary.median), summary.count);
  }
  return fmt::format("{} ± {:.1f}%", formatTime(summary.median),
                     50 * (summary.upperQuartile - summary.lowerQuartile) / summary.median);
}

std::string formatKnown(const Estimate& figure, int maxDigits) {
  const int place = figure.lastKnownPlace(maxDigits);
  if (place < 0) return fmt::format("{:.{}f}", figure.rounded(maxDigits), -place);
  const std::string whole = formatCount(std::llround(figure.rounded(maxDigits)));
  return place == 0 ? whole : phrase("about {}", whole);
}

std::string formatOfTime(double figure, const Case& row) {
  const Estimate time = timeOf(row, *row.headline());
  return formatKnown(Estimate::exactly(figure * time.value) / time);
}

std::string formatFactor(const Estimate& factor) { return formatKnown(factor) + "×"; }

std::string formatGain(const Estimate& factor) {
  const Estimate times = factor.atLeastOne();
  if (std::abs(times.rounded() - 1) < 1e-9) return factor.value >= 1 ? phrase("faster") : phrase("slower");
  return factor.value >= 1 ? phrase("{} faster", formatFactor(times))
                           : phrase("{} slower", formatFactor(times));
}

std::string formatSpeedup(const std::optional<Speedup>& gain, const Case& row) {
  if (!gain) return "";
  const bool isPlain = row.series(gain->mode) != row.headline();
  const std::string factor = formatFactor(gain->factor);
  if (gain->different) return isPlain ? phrase("{} (with launch overhead)", factor) : factor;
  const std::string doubt = gain->tooFewSamples ? phrase("too few samples") : phrase("within noise");
  return isPlain ? phrase("{} (with launch overhead, {})", factor, doubt) : phrase("{} ({})", factor, doubt);
}

double roundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double times : {1, 2, 5}) {
    if (times * power >= least) return times * power;
  }
  return 10 * power;
}

std::string formatCount(std::int64_t count) {
  std::string text = std::to_string(count);
  for (auto place = std::ssize(text) - 3; place > (count < 0 ? 1 : 0); place -= 3) text.insert(place, ",");
  return text;
}

std::string formatBytes(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size < 999.5) return fmt::format("{} B", bytes);
  if (size < 999.5e3) return threeDigits(size / 1e3) + " kB";
  return size < 999.5e6 ? threeDigits(size / 1e6) + " MB" : threeDigits(size / 1e9) + " GB";
}

std::string formatRate(double perSecond, const std::string& unit) {
  const int thousands = std::clamp(static_cast<int>(std::log10(std::max(perSecond * 1.0005, 1.0)) / 3), 0, 6);
  return fmt::format("{:.3g} {}{}", perSecond / std::pow(1000, thousands),
                     std::array{"", "k", "M", "G", "T", "P", "E"}.at(thousands), unit);
}

std::string formatMeasurement(const Measurement& measurement, const Case& row) {
  const auto value = measurement.valueIn(row);
  if (!value || !std::isfinite(*value)) return "";
  switch (measurement.unit) {
    case Measurement::Unit::Milliseconds:
      return *value < 1e-5 ? "< 0.01 µs" : formatTime(*value);
    case Measurement::Unit::Bytes:
      return formatBytes(static_cast<std::size_t>(*value));
    case Measurement::Unit::BytesPerSecond:
      return formatRate(*value, "B/s");
    case Measurement::Unit::Count:
      return formatCount(std::llround(*value));
    default:
      if (*value < 1e-3) return "< 0.1%";
      return (row.headline() != nullptr ? formatOfTime(100 * *value, row) : threeDigits(100 * *value)) + "%";
  }
}

std::string formatError(double error) {
  return std::isfinite(error) ? fmt::format("{:.2g}", error) : phrase("not finite");
}

std::string formatTensors(std::span<const TensorInfo> tensors) {
  std::array<std::vector<std::string>, 2> sides;
  for (const auto& [name, shape, dtype, isOutput] : tensors)
    sides.at(isOutput ? 1 : 0).push_back(fmt::format("{} {} {}", name, toString(shape), dtype));
  return tensors.empty() ? ""
                         : fmt::format("{}  →  {}", fmt::join(sides[0], ",  "), fmt::join(sides[1], ",  "));
}

std::string formatMetrics(const Case& row) {
  std::vector<std::string> parts;
  parts.reserve(row.metrics.size());
  for (const auto& [name, value] : row.metrics) {
    if (isMeasurement(name)) continue;
    const bool isCount = value >= 999.5 && value < 1e12;
    parts.push_back(fmt::format("{} {}", name,
                                isCount ? formatCount(std::llround(value)) : fmt::format("{:.3g}", value)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describeProblem(const Case& row, const OpSpec& spec) {
  if (!row.workload.empty()) return row.workload;
  Params telling = row.params;
  std::erase_if(telling, [&](const auto& param) {
    const ParamSpec* known = spec.findParam(param.first);
    return known != nullptr && known->fallback == param.second;
  });
  return toString(telling);
}

std::string rangeNameOf(const Case& row) {
  return fmt::format("{} {} #{}", row.workload.empty() ? row.op : row.workload, row.variant, row.group + 1);
}

std::string onEdgeCase(const std::string& name, const std::string& reason) {
  return "it is right on your input, but on the edge case '" + name + "', " + reason;
}

std::string describe(Verdict verdict) {
  return std::array{phrase("identical"), phrase("equivalent"), phrase("wrong"),  phrase("error"),
                    phrase("crashed"),   phrase("timeout"),    phrase("skipped")}
      .at(static_cast<std::size_t>(verdict));
}

std::string describeVerdict(const Case& row) {
  if (row.isProvisional) return phrase("{} so far", describe(row.judgement.verdict));
  return row.isImported() ? phrase("not checked") : describe(row.judgement.verdict);
}

std::string describeMode(std::string_view name) {
  if (name == mode::kReported) return phrase("as reported");
  if (name == mode::kWall) return phrase("CPU wall clock");
  if (name == mode::kColdPlain) return phrase("cold, with launch overhead");
  if (name == mode::kWarmPlain) return phrase("warm, with launch overhead");
  if (name == mode::kCold) return phrase("cold");
  if (name == mode::kWarm) return phrase("warm");
  if (name == mode::kGraph) return phrase("graph");
  return name == mode::kHost ? phrase("host") : std::string(name);
}

}  // namespace ks
