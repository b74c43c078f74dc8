// What the ports of a user's op stand for: the part of a cloud or pair that an input takes, and how an output
// is ordered and drawn. docs/own-ops.md has the keys.
#pragma once

#include "kernels/core/spec.h"

namespace ks {

/// The values of PortSpec::source.
namespace port_source {
inline constexpr const char* kPoints = "points";
inline constexpr const char* kFeatures = "features";
inline constexpr const char* kLeft = "left";
inline constexpr const char* kRight = "right";
}  // namespace port_source

/// The positions of the axes of an input that has a source. A cloud's rows are its points.
struct DataAxes {
  std::optional<std::size_t> batch{};
  std::size_t row = 0;
  std::optional<std::size_t> column{}, channel{};
};

/// Throws InputError if the port's shape does not suit its source.
DataAxes dataAxesOf(const OpSpec& spec, const PortSpec& port);
/// The first input that has this source.
std::optional<std::size_t> findSource(const OpSpec& spec, std::string_view source);
/// The input that the outputs are drawn on: the points, or else a view of the pair.
std::optional<std::size_t> findBackground(const OpSpec& spec);
/// Whether the output's first axis is the batch axis of that input.
bool hasBatchAxis(const OpSpec& spec, const PortSpec& output);
/// The output that holds the length of this axis, if it depends on the data.
std::optional<std::size_t> findCount(const OpSpec& spec, std::string_view axis);
/// How many of the output's first axes divide it into slices that are each ordered by themselves along
/// `axis`.
std::size_t sliceAxesOf(const OpSpec& spec, const PortSpec& output, const std::string& axis);
/// The axis that counts the points of an output [...,M,3] or [...,3,M].
std::size_t pointAxisOf(const PortSpec& output);

enum class Drawing : std::uint8_t { Image, Points, Indices, Values, ArgMin, ArgMax };

struct OutputRole {
  Drawing drawing = Drawing::Image;
  std::optional<std::size_t> carrier{};  ///< the output whose points its values lie on; none for the cloud's
  std::string indexes{};                 ///< the axis that its values are positions along, if any

  bool is3d() const {
    return drawing == Drawing::Points || drawing == Drawing::Indices || drawing == Drawing::Values;
  }
};

struct OutputRoles {
  std::vector<OutputRole> byPort{};     ///< of the outputs that are returned; empty if all are images
  std::vector<std::string> anyOrder{};  ///< the axes along which entries may come in any order

  OutputRole of(std::size_t port) const { return port < byPort.size() ? byPort[port] : OutputRole(); }
};

/// The keys `draw` and `indexes` of an output, each blank where it is not given.
struct OutputKeys {
  std::string draw, indexes;
};

/// Where `draw` is not given, it follows from the shape. Throws InputError.
OutputRoles rolesOfOutputs(const OpSpec& spec, const std::vector<OutputKeys>& keys,
                           const std::vector<std::string>& anyOrder);

}  // namespace ks
