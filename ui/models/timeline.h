// Where things are on a timeline, apart from how they are painted.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "profiling/trace/trace.h"

namespace ks::ui {

/// The stretch of time that is in view, across a width in pixels.
struct TimeView {
  double left = 0;
  double right = 1;
  double width = 1;

  double xOf(double time) const { return (time - left) * width / (right - left); }
  double xOf(std::int64_t time) const { return xOf(static_cast<double>(time)); }
  double timeAt(double x) const { return left + x * (right - left) / width; }
  TimeSpan between(double fromX, double toX) const;
  /// Keeps its place where it can, but shows no more than a little round the extent, and no less than 20 ns.
  void confine(TimeSpan extent);
};

/// What is drawn as one box: an event, or a run of those that are too narrow to tell apart.
struct Piece {
  std::span<const Event> events;
  double from, to;
};

/// Its cost follows the pixels, not the events.
void forEachPiece(std::span<const Event> visible, const TimeView& view,
                  const std::function<void(const Piece&)>& visit);

/// A line of the timeline: a row of a lane, or the heading of the lane's owner.
struct TimelineLine {
  static constexpr std::size_t kHeading = SIZE_MAX;

  std::uint32_t lane;
  std::size_t row;
};

/// All that a timeline shows.
struct Timeline {
  std::shared_ptr<const Trace> trace;
  std::vector<TimelineLine> lines;
  TimeView view;
  std::uint32_t selected = kNoEvent;
  std::optional<TimeSpan> span;
  std::vector<bool> matches;  ///< by text, while a search lasts

  void setTrace(std::shared_ptr<const Trace> next);
  std::size_t lineOf(std::uint32_t event) const;
  /// The nearest within a few pixels, or kNoEvent.
  std::uint32_t eventAt(std::size_t line, double x) const;
  /// By the selected call, besides the first that it links to: the rest of a graph's kernels.
  bool isAlsoLaunched(const Event& event) const;
  /// The first match after the selected event, or else from the view's left on; it wraps round.
  std::uint32_t nextMatch() const;
  /// In lines, for a tool tip.
  std::string describe(std::uint32_t event) const;
};

}  // namespace ks::ui
