// The one model of a chart. The window draws it with Qwt, and the reports as SVG. All of its text is plain.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "profiling/analysis/sweep.h"
#include "profiling/pictures/colour_map.h"

namespace ks {

/// The least and the greatest of some values.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = 0;

  void include(double value);
  /// Whether they span enough for a log axis.
  bool isWide() const { return low > 0 && high > 20 * low; }
  /// By a fraction of its length, on the axis that suits it.
  Extent padded(double fraction) const;
};

struct ChartModel {
  struct Point {
    double x, y;
  };
  using Points = std::vector<Point>;

  struct Colour {
    std::optional<Rgb> rgb{};  ///< none: the colour of text, which follows the window's theme
    int alpha = 255;
  };

  struct Axis {
    /// Asinh is linear near zero, and logarithmic in both tails.
    enum class Scale : std::uint8_t { Linear, Log, Asinh };

    std::string title{};
    Scale scale = Scale::Linear;
    std::optional<Extent> range{};                ///< none: that of the marks
    std::function<std::string(double)> format{};  ///< of a tick; by default as a number
    int maxTicks = 0;                             ///< 0: whatever suits the scale
    std::vector<double> ticks{};                  ///< none: round values
    std::vector<std::string> rows{};              ///< names the values 0, 1, ... of a y axis, from the top
    Followers followers{};                        ///< of an x axis

    /// An axis of milliseconds, labelled in a fitting unit.
    static Axis ofTime(Extent range, bool logarithmic);
    std::string label(double value) const;
  };

  struct Box {
    Point from, to;
    Colour colour;
    std::string legend{};
    bool hasDashedEdge = false;

    /// Faint and dashed, as everything of the baseline's is.
    static Box ofBaseline(Point from, Point to, Rgb colour, std::string legend = {});
  };

  struct Line {
    enum class Style : std::uint8_t { Solid, Dashed, Dotted, None };
    enum class Symbol : std::uint8_t {
      None,
      Dot,
      Ring,
      Square,
      Triangle,
      Diamond,
      DownTriangle,
      Star,
      RightTriangle,
      Hexagon,
      LeftTriangle
    };

    Points points;
    Colour colour{};
    double width = 1;
    Style style = Style::Solid;
    Symbol symbol = Symbol::None;
    int symbolSize = 0;
    std::string legend{};  ///< with one, the window also tells each point's values
  };

  /// Text beside a point.
  struct Label {
    enum class Vertical : std::uint8_t { Level, Above, Below };

    Point at;
    std::string text;
    Vertical vertical = Vertical::Level;
    bool isOnLeft = false;
  };

  /// What the window tells of a box or a point. A click there selects the case, if there is one.
  struct Tip {
    Point from, to;
    std::string text;
    int caseIndex = -1;
  };

  std::string title{};
  Axis x{}, y{};
  std::vector<std::variant<Box, Line, Label>> marks{};  ///< drawn in this order
  std::vector<Tip> tips{};
  std::string qualifier{};  ///< follows the title where the chart is drawn, such as ", on a log scale"

  /// A series in the variant's own colour and symbol.
  void addVariant(const std::string& variant, Points points, Line::Style style);
  /// A horizontal error bar.
  void addWhisker(double from, double to, double y, Colour colour);
};

}  // namespace ks
