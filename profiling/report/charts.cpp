#include "profiling/report/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "profiling/model/wording.h"
#include "profiling/pictures/colour_map.h"
#include "profiling/report/writers.h"

namespace ks {
namespace {

constexpr int kWidth = 720;
constexpr int kTop = 30;
constexpr int kRow = 22;
constexpr int kFoot = 26;
constexpr int kLine = 16;
constexpr double kLetter = 6.8;
constexpr std::size_t kLongestLabel = 48;
constexpr const char* kInk = "#22262b";
constexpr const char* kFaint = "#666d76";
constexpr const char* kGrid = "#e1e4e8";

// From values to pixels.
struct Scale {
  double low, high;
  bool logarithmic;
  double from, to;

  double operator()(double value) const {
    return std::lerp(from, to,
                     logarithmic ? std::log(std::max(value, low) / low) / std::log(high / low)
                                 : (value - low) / (high - low));
  }

  std::vector<double> ticks() const {
    constexpr int kMaxTicks = 7;
    std::vector<double> values;
    if (logarithmic && high > 30 * low) {
      const double decades = std::ceil(std::log10(high / low) / kMaxTicks);
      for (int i = 0; i <= kMaxTicks; ++i)
        values.push_back(std::pow(10, std::ceil(std::log10(low) - 1e-9) + i * decades));
    } else if (logarithmic) {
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
};

std::string hexOf(Rgb colour) { return fmt::format("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2]); }

std::string roundTime(double milliseconds) {
  if (milliseconds == 0) return "0";
  if (milliseconds >= 1000) return fmt::format("{:g} s", milliseconds / 1000);
  return milliseconds >= 1 ? fmt::format("{:g} ms", milliseconds)
                           : fmt::format("{:g} µs", milliseconds * 1000);
}

// Its end is what tells it from its neighbours.
std::string shortened(const std::string& label, std::size_t most = kLongestLabel) {
  if (label.size() <= most) return label;
  std::size_t cut = label.size() - most + 1;
  while (cut < label.size() && (label[cut] & 0xC0) == 0x80) ++cut;
  return "…" + label.substr(cut);
}

double widthOf(const std::string& label) {
  return kLetter * static_cast<double>(std::min(label.size(), kLongestLabel));
}

class Drawing {
 public:
  Drawing(std::string title, int height, int linesBelow = 0)
      : title_(std::move(title)), height_(height), below_(kLine * linesBelow) {
    body_ = fmt::format(R"(<text x="0" y="16" font-size="13" font-weight="bold" fill="{}">{}</text>)", kInk,
                        escapeHtml(shortened(title_, 90)));
  }

  void text(double x, double y, const std::string& words, const char* anchor = "start",
            const char* colour = kInk) {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)", x, y + 4,
                         anchor, colour, escapeHtml(shortened(words)));
  }
  void line(double x, double y, double toX, double toY, const std::string& colour, double width = 1) {
    body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{}"/>)", x, y,
                         toX, toY, colour, width);
  }
  void box(double x, double y, double width, double height, const std::string& colour) {
    body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x, y,
                         width, height, colour);
  }
  void dot(double x, double y, const std::string& colour) {
    body_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.6" fill="{}"/>)", x, y, colour);
  }
  void whisker(double from, double to, double y, const std::string& colour) {
    line(from, y, to, y, colour, 1.3);
    for (const double x : {from, to}) line(x, y - 4, x, y + 4, colour, 1.3);
  }
  void tick(double x, const std::string& label) {
    line(x, kTop - 4, x, height_ - kFoot, kGrid);
    text(x, height_ - kFoot + 11, label, "middle", kFaint);
  }

  Report::Chart chart() const {
    return {
        title_,
        fmt::format(
            R"(<svg role="img" aria-label="{}" viewBox="0 0 {} {}" font-family="sans-serif" font-size="12">{}</svg>)",
            escapeHtml(title_), kWidth, height_ + below_, body_),
        kWidth, height_ + below_};
  }

 private:
  std::string title_, body_;
  int height_, below_;
};

int heightFor(std::size_t rows) { return kTop + kRow * static_cast<int>(rows) + kFoot; }

}  // namespace

Report::Chart timesChart(const std::string& title, std::span<const Case> group) {
  std::vector<std::pair<const Case*, std::string>> bars;
  double least = INFINITY, most = 1e-6, margin = 0;
  for (const Case& row : group) {
    const Series* time = row.headline();
    if (time == nullptr) continue;
    bars.emplace_back(&row, row.isImported() ? row.variant : row.variant + ", " + describeMode(time->mode));
    least = std::min(least, std::max(time->summary.lowerQuartile, 1e-9));
    most = std::max(most, time->summary.upperQuartile);
    margin = std::max({margin, widthOf(bars.back().second) + 8, 190.0});
  }
  const bool logarithmic = most > 20 * least;
  const Scale x{logarithmic ? std::pow(10, std::floor(std::log10(least / 1.5))) : 0, most, logarithmic,
                margin, kWidth - 135};
  Drawing drawing(title + (logarithmic ? " (log scale)" : ""), heightFor(bars.size()));
  for (const double value : x.ticks()) drawing.tick(x(value), roundTime(value));
  double y = kTop + kRow / 2.0;
  for (const auto& [row, label] : bars) {
    const Summary& time = row->headline()->summary;
    drawing.text(margin - 8, y, label, "end");
    drawing.box(margin, y - 8, x(time.median) - margin, 16,
                hexOf(colourOfVariant(row->isImported() ? "cuda-basic" : row->variant)));
    if (time.count > 2) drawing.whisker(x(time.lowerQuartile), x(time.upperQuartile), y, kInk);
    drawing.text(x(time.upperQuartile) + 7, y, formatSpread(time));
    y += kRow;
  }
  return drawing.chart();
}

Report::Chart sweepChart(const std::string& title, const Sweep& sweep) {
  std::set<double> values, times;
  for (const auto& [variant, curve] : sweep.curves) {
    for (const auto& [value, time] : curve) {
      values.insert(value);
      times.insert(std::max(time.value, 1e-9));
    }
  }
  const int height = std::max(270, heightFor(sweep.curves.size()));
  const Scale x{*values.begin(), *values.rbegin(), *values.begin() > 0, 80, kWidth - 210};
  const Scale y{*times.begin() / 1.6, *times.rbegin() * 1.6, true, static_cast<double>(height - kFoot), kTop};
  Drawing drawing(title + (x.logarithmic ? " (log scales)" : " (log scale)"), height,
                  static_cast<int>(sweep.followers.size()));
  // Under each value of the parameter stand those of the parameters that changed with it.
  const auto lineOf = [&](const std::string& follower) {
    return height - kFoot + 11 +
           kLine * static_cast<double>(
                       1 + std::distance(sweep.followers.begin(), sweep.followers.find(follower)));
  };
  drawing.text(x.to + 36, height - kFoot + 11, sweep.parameter, "start", kFaint);
  for (const auto& [name, each] : sweep.followers) drawing.text(x.to + 36, lineOf(name), name);
  double free = 0;
  for (const double value : values) {
    if (x(value) < free) continue;
    drawing.tick(x(value), value == std::floor(value) && std::abs(value) < 1e15
                               ? formatCount(std::llround(value))
                               : fmt::format("{:g}", value));
    for (const auto& [name, each] : sweep.followers) {
      if (each.contains(value)) drawing.text(x(value), lineOf(name), each.at(value), "middle");
    }
    free = x(value) + 60;
  }
  for (const double time : y.ticks()) {
    drawing.line(x.from - 10, y(time), x.to + 10, y(time), kGrid);
    drawing.text(x.from - 16, y(time), roundTime(time), "end", kFaint);
  }
  double legend = kTop + 8;
  for (const auto& [variant, curve] : sweep.curves) {
    const std::string colour = hexOf(colourOfVariant(variant));
    for (auto point = curve.begin(); point != curve.end(); ++point) {
      if (const auto next = std::next(point); next != curve.end())
        drawing.line(x(point->first), y(point->second.value), x(next->first), y(next->second.value), colour,
                     2);
      drawing.dot(x(point->first), y(point->second.value), colour);
    }
    drawing.dot(x.to + 36, legend, colour);
    drawing.text(x.to + 46, legend, shortened(variant, 23));
    legend += kRow;
  }
  return drawing.chart();
}

Report::Chart changesChart(std::span<const NamedChange> changes, double threshold) {
  double reach = 1 + std::max(2 * threshold, 0.05), margin = 0;
  for (const auto& [name, ratio, outcome] : changes) {
    reach = std::clamp(std::max(ratio.high, 1 / ratio.low), reach, 1e6);
    margin = std::max(margin, widthOf(name) + 20);
  }
  const Scale x{1 / reach, reach, true, margin, kWidth - 90};
  const int height = heightFor(changes.size());
  Drawing drawing("New time over old, with its interval; the band is the threshold", height);
  drawing.box(x(1 / (1 + threshold)), kTop - 4, x(1 + threshold) - x(1 / (1 + threshold)),
              height - kFoot - kTop + 4, "#eef1f5");
  for (const double value : reach > 2 ? x.ticks() : Scale{x.low, x.high, false, 0, 1}.ticks())
    drawing.tick(x(value), fmt::format("{:g}×", value));
  drawing.line(x(1), kTop - 4, x(1), height - kFoot, kFaint);
  double y = kTop + kRow / 2.0;
  for (const auto& [name, ratio, outcome] : changes) {
    const char* otherwise = outcome == Change::Outcome::Faster ? "#00795a" : kFaint;
    const char* colour = outcome == Change::Outcome::Slower ? "#c23b1e" : otherwise;
    drawing.text(margin - 14, y, name, "end");
    drawing.whisker(x(ratio.low), x(std::min(ratio.high, reach)), y, colour);
    drawing.dot(x(ratio.value), y, colour);
    drawing.text(x.to + 14, y, toString(outcome), "start", colour);
    y += kRow;
  }
  return drawing.chart();
}

}  // namespace ks
