// Draws a chart as SVG, which needs no Qt. Every symbol becomes a dot, since the legend has the colours.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "profiling/model/wording.h"
#include "profiling/report/writers.h"

namespace ks {
namespace {

using ChartAxis = ChartModel::Axis;
using Line = ChartModel::Line;

constexpr int kWidth = 720;
constexpr int kTop = 28;
constexpr int kRowHeight = 22;
constexpr int kPlotHeight = 220;
constexpr int kLineHeight = 16;
constexpr double kLetterWidth = 6.8;
constexpr std::size_t kLongestLabel = 48;
constexpr Rgb kInk{34, 38, 43};
constexpr Rgb kFaint{102, 109, 118};
constexpr Rgb kGrid{225, 228, 232};

// From an axis's values to pixels.
struct Mapping {
  ChartAxis::Scale scale;
  Extent range;
  double from, to;

  double transformed(double value) const {
    if (scale == ChartAxis::Scale::Log) return std::log(std::max(value, range.low));
    return scale == ChartAxis::Scale::Asinh ? std::asinh(value) : value;
  }
  double operator()(double value) const {
    const double low = transformed(range.low);
    return std::lerp(from, to, (transformed(value) - low) / (transformed(range.high) - low));
  }
};

Extent rangeOf(const ChartModel& chart, const ChartAxis& axis, double ChartModel::Point::* coordinate) {
  if (!axis.rows.empty()) return {static_cast<double>(axis.rows.size()) - 0.4, -0.6};
  if (axis.range) return *axis.range;
  Extent range{.high = -HUGE_VAL};
  for (const auto& mark : chart.marks) {
    const auto* line = std::get_if<Line>(&mark);
    for (const auto& point : line != nullptr ? line->points : ChartModel::Points())
      range.include(point.*coordinate);
  }
  return range;
}

std::vector<double> ticksOf(const ChartAxis& axis, Extent range) {
  constexpr int kMaxTicks = 7;
  const auto [low, high] = range;
  std::vector<double> values = axis.ticks;
  for (std::size_t row = 0; row < axis.rows.size(); ++row) values.push_back(static_cast<double>(row));
  if (!values.empty()) return values;
  if (axis.scale == ChartAxis::Scale::Log && high > 30 * low) {
    const double decades = std::ceil(std::log10(high / low) / kMaxTicks);
    for (int i = 0; i <= kMaxTicks; ++i)
      values.push_back(std::pow(10, std::ceil(std::log10(low) - 1e-9) + (i * decades)));
  } else if (axis.scale == ChartAxis::Scale::Log && high > 5 * low) {
    for (const double times : {1, 2, 5, 10, 20, 50, 100, 200})
      values.push_back(times * std::pow(10, std::floor(std::log10(low))));
  } else {
    const double step = roundStep((high - low) / (kMaxTicks - 1));
    for (int i = 0; i <= kMaxTicks; ++i) values.push_back((std::ceil(low / step) + i) * step);
  }
  std::erase_if(values, [&](double value) {
    return !std::isfinite(value) || value < low * (1 - 1e-9) || value > high;
  });
  return values;
}

std::string paint(const char* property, const ChartModel::Colour& colour) {
  const Rgb rgb = colour.rgb.value_or(kInk);
  return fmt::format(R"({0}="#{1:02x}{2:02x}{3:02x}" {0}-opacity="{4:.2g}")", property, rgb[0], rgb[1],
                     rgb[2], colour.alpha / 255.0);
}

// A label's end is what tells it from its neighbours.
std::string shortened(const std::string& label, std::size_t maxBytes = kLongestLabel) {
  if (label.size() <= maxBytes) return label;
  std::size_t cut = label.size() - maxBytes + 1;
  while (cut < label.size() && (label[cut] & 0xC0) == 0x80) ++cut;
  return "…" + label.substr(cut);
}

double widthOf(const std::string& label) {
  return kLetterWidth * static_cast<double>(shortened(label).size());
}

class SvgWriter {
 public:
  explicit SvgWriter(const ChartModel& chart)
      : chart_(chart),
        x_{chart.x.scale, rangeOf(chart, chart.x, &ChartModel::Point::x), chart.y.rows.empty() ? 70.0 : 190.0,
           kWidth - 45},
        y_{chart.y.scale, rangeOf(chart, chart.y, &ChartModel::Point::y),
           kTop + (chart.y.rows.empty() ? kPlotHeight
                                        : kRowHeight * (static_cast<double>(chart.y.rows.size()) + 0.2)),
           kTop} {
    for (const auto& name : chart.y.rows) x_.from = std::max(x_.from, widthOf(name) + 12);
  }

  Svg write() {
    body_ = fmt::format(R"(<text x="0" y="16" font-size="13" font-weight="bold" {}>{}</text>)",
                        paint("fill", {}), escapeHtml(shortened(chart_.title, 80) + chart_.qualifier));
    double bottom = drawAxes();
    for (const auto& mark : chart_.marks) std::visit([this](const auto& each) { draw(each); }, mark);
    bottom = drawLegend(bottom);
    const int height = static_cast<int>(bottom) + 4;
    return {fmt::format(R"(<svg role="img" aria-label="{}" viewBox="0 0 {} {}" font-family="sans-serif" )"
                        R"(font-size="12">{}</svg>)",
                        escapeHtml(chart_.title), kWidth, height, body_),
            kWidth, height};
  }

 private:
  void text(double x, double y, const std::string& label, const char* anchor, Rgb colour = kInk) {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y + 4, anchor,
                         paint("fill", {colour}), escapeHtml(label));
  }
  void dot(double x, double y, double radius, const std::string& style) {
    body_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" {}/>)", x, y, radius, style);
  }
  void gridLine(double x, double y, double toX, double toY) {
    body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" {}/>)", x, y, toX, toY,
                         paint("stroke", {kGrid}));
  }

  // Returns the lowest pixel that it has used.
  double drawAxes() {
    for (const double value : ticksOf(chart_.y, y_.range)) {
      if (chart_.y.rows.empty()) gridLine(x_.from, y_(value), x_.to, y_(value));
      text(x_.from - 8, y_(value), shortened(chart_.y.label(value)), "end",
           chart_.y.rows.empty() ? kFaint : kInk);
    }
    double line = y_.from + 11;
    for (const double value : ticksOf(chart_.x, x_.range)) {
      gridLine(x_(value), y_.to, x_(value), y_.from);
      text(x_(value), line, chart_.x.label(value), "middle", kFaint);
    }
    if (!chart_.x.title.empty()) {
      line += kLineHeight;
      text(std::midpoint(x_.from, x_.to), line, shortened(chart_.x.title), "middle");
    }
    // Each follower's values stand under their points, as far as there is space for them.
    for (const auto& [name, values] : chart_.x.followers) {
      line += kLineHeight;
      text(0, line, shortened(name, 12), "start", kFaint);
      double free = 0;
      for (const auto& [at, value] : values) {
        if (x_(at) - (widthOf(value) / 2) < free) continue;
        text(x_(at), line, shortened(value), "middle");
        free = x_(at) + (widthOf(value) / 2) + kLetterWidth;
      }
    }
    return line + (kLineHeight / 2.0);
  }

  double drawLegend(double bottom) {
    double x = kWidth;
    for (const auto& [label, colour] : legend_) {
      const double width = widthOf(label) + 30;
      if (x + width > kWidth) {
        x = x_.from;
        bottom += kRowHeight;
      }
      dot(x + 4, bottom - 8, 4, paint("fill", colour));
      text(x + 14, bottom - 8, shortened(label), "start");
      x += width;
    }
    return bottom;
  }

  void draw(const ChartModel::Box& box) {
    const double left = std::min(x_(box.from.x), x_(box.to.x));
    const double top = std::min(y_(box.from.y), y_(box.to.y));
    body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {} {}/>)", left, top,
                         std::abs(x_(box.to.x) - x_(box.from.x)), std::abs(y_(box.to.y) - y_(box.from.y)),
                         paint("fill", box.colour),
                         box.hasDashedEdge ? paint("stroke", {kFaint}) + R"( stroke-dasharray="4 3")" : "");
    if (!box.legend.empty()) legend_.emplace_back(box.legend, box.colour);
  }

  void draw(const Line& line) {
    constexpr std::array kDashes{"none", "5 3", "1 3"};
    std::string path;
    for (const auto& [x, y] : line.points) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x_(x), y_(y));
      if (line.symbol == Line::Symbol::Ring) {
        dot(x_(x), y_(y), line.symbolSize / 2.0, R"(fill="none" )" + paint("stroke", line.colour));
      } else if (line.symbol != Line::Symbol::None) {
        dot(x_(x), y_(y), std::min(line.symbolSize, 10) / 2.0, paint("fill", line.colour));
      }
    }
    if (line.style != Line::Style::None && line.points.size() > 1)
      body_ += fmt::format(R"(<path d="{}" fill="none" {} stroke-width="{}" stroke-dasharray="{}"/>)", path,
                           paint("stroke", line.colour), line.width,
                           kDashes.at(static_cast<std::size_t>(line.style)));
    if (!line.legend.empty()) legend_.emplace_back(line.legend, line.colour);
  }

  void draw(const ChartModel::Label& label) {
    constexpr std::array kShifts{0, -10, 10};
    // Renderers drop the spaces that keep a label clear of its mark.
    const std::size_t spaces = std::min(label.text.find_first_not_of(' '), label.text.size());
    text(x_(label.at.x) + (label.isOnLeft ? -7 : 7) + (3 * static_cast<double>(spaces)),
         y_(label.at.y) + kShifts.at(static_cast<std::size_t>(label.vertical)), label.text.substr(spaces),
         label.isOnLeft ? "end" : "start");
  }

  const ChartModel& chart_;
  Mapping x_, y_;
  std::string body_;
  std::vector<std::pair<std::string, ChartModel::Colour>> legend_;
};

}  // namespace

Svg toSvg(const ChartModel& chart) { return SvgWriter(chart).write(); }

}  // namespace ks
