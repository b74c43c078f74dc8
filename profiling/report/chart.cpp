#include "profiling/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ks {
namespace {

std::string number(double value) { return fmt::format("{:.7g}", value); }

std::string duration(double milliseconds) {
  if (milliseconds >= 999.9999) return number(milliseconds / 1000) + " s";
  if (milliseconds == 0) return "0";
  return milliseconds >= 0.9999999 ? number(milliseconds) + " ms" : number(milliseconds * 1000) + " µs";
}

}  // namespace

void Extent::include(double value) {
  low = std::min(low, value);
  high = std::max(high, value);
}

Extent Extent::padded(double fraction) const {
  if (isWide()) return {low / std::pow(high / low, fraction), high * std::pow(high / low, fraction)};
  const double margin = std::max(high - low, high / 100) * fraction;
  return {std::max(low - margin, 0.0), high + margin};
}

ChartModel::Axis ChartModel::Axis::ofTime(Extent range, bool logarithmic) {
  return {.scale = logarithmic ? Scale::Log : Scale::Linear, .range = range, .format = duration};
}

std::string ChartModel::Axis::label(double value) const {
  if (rows.empty()) return format ? format(value) : number(value);
  const auto row = std::lround(value);
  return row >= 0 && row < std::ssize(rows) ? rows[row] : "";
}

ChartModel::Box ChartModel::Box::ofBaseline(Point from, Point to, Rgb colour, std::string legend) {
  return {from, to, {colour, 55}, std::move(legend), true};
}

void ChartModel::addVariant(const std::string& variant, Points points, Line::Style style) {
  using enum Line::Symbol;
  const std::map<std::string, Line::Symbol> builtIn{
      {"reference", Square}, {"cuda-basic", Triangle}, {"cuda", Dot}, {"cpu", Diamond}};
  constexpr std::array kOthers{DownTriangle, Star, RightTriangle, Hexagon, LeftTriangle};
  const std::size_t taken = std::ranges::count_if(marks, [&](const auto& mark) {
    const auto* line = std::get_if<Line>(&mark);
    return line != nullptr && std::ranges::count(kOthers, line->symbol) > 0;
  });
  const auto symbol = builtIn.contains(variant) ? builtIn.at(variant) : kOthers.at(taken % kOthers.size());
  const int size = symbol == Square || symbol == Dot ? 9 : 12;
  marks.emplace_back(Line{std::move(points), {colourOfVariant(variant)}, 2, style, symbol, size, variant});
}

void ChartModel::addWhisker(double from, double to, double y, Colour colour) {
  constexpr double kWidth = 1.4;
  constexpr double kHalfCap = 0.18;
  marks.emplace_back(Line{{{from, y}, {to, y}}, colour, kWidth});
  for (const double end : {from, to})
    marks.emplace_back(Line{{{end, y - kHalfCap}, {end, y + kHalfCap}}, colour, kWidth});
}

}  // namespace ks
