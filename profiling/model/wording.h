// How times and cases are put into words, the same in the terminal, the window and reports.
#pragma once

#include <string>

#include "profiling/model/case.h"

namespace ks {

struct Measurement;

/// Three significant digits and a fitting unit: "41.2 µs", "2.19 s".
std::string formatTime(double milliseconds);
/// "1.52 ms ± 0.4%": the median, and half the distance between the quartiles.
std::string formatSpread(const Summary& summary);
/// Only the digits that are known, and at most three: "1.25", "8.2", "about 300".
std::string formatKnown(const Estimate& figure, int maxDigits = 3);
/// Likewise, of a figure that is inversely proportional to the row's time, which it must have.
std::string formatOfTime(double figure, const Case& row);
/// "8.2×"
std::string formatFactor(const Estimate& factor);
/// "8.2× faster" or "1.25× slower", of how many times faster something is.
std::string formatGain(const Estimate& factor);
/// Names the mode where it is not that of the row's own time; blank without a speed-up.
std::string formatSpeedup(const std::optional<Speedup>& gain, const Case& row);
/// The least of 1, 2 and 5 times a power of ten that is no less: for the ticks of an axis.
double roundStep(double least);
/// "120,268"
std::string formatCount(std::int64_t count);
std::string formatBytes(std::size_t bytes);
/// "2.51 TFLOP/s", from the unit "FLOP/s".
std::string formatRate(double perSecond, const std::string& unit);
/// With its unit; blank if the case does not have it.
std::string formatMeasurement(const Measurement& measurement, const Case& row);
/// Two digits: "0.5", "3.1e-05"; or "not finite".
std::string formatError(double error);
/// "points [1, 4096, 3] float32 → indices [1, 512] int64"
std::string formatTensors(std::span<const TensorInfo> tensors);
/// What the op reports about its output, such as "bad2 0.05".
std::string formatMetrics(const Case& row);
/// What the case ran on: its workload, or else its parameters, less those that are at a fixed default.
std::string describeProblem(const Case& row, const OpSpec& spec);
/// "fps cuda #2", where the number is the problem's. It names the case's range in a trace.
std::string rangeNameOf(const Case& row);
/// The reason for a failure on an edge case, which a variant gets only once it is right on the user's input.
std::string onEdgeCase(const std::string& name, const std::string& reason);
/// For people.
std::string describe(Verdict verdict);
/// The verdict, or for an imported time "not checked".
std::string describeVerdict(const Case& row);
/// "cold", "cold, with launch overhead", "CPU wall clock"
std::string describeMode(std::string_view name);

}  // namespace ks
