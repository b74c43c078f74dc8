// What the readers found out about an input. `inspect --json` prints it, and run.json keeps it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/array.h"
#include "kernels/core/calibration.h"
#include "kernels/core/json.h"
#include "profiling/io/unused.h"

namespace ks {

/// One of the files that an input was read from.
struct InputFile {
  enum class Role : std::uint8_t { Cloud, Left, Right, GroundTruth, Calibration };

  Role role = Role::Cloud;
  std::string path{};
  std::uint64_t bytes = 0;
  std::string sha256{};
};

struct CloudFacts {
  using Point = std::array<double, 3>;

  std::int64_t points = 0;  ///< the file's rows, with those that are not finite
  std::int64_t finitePoints = 0;
  std::optional<Point> min{}, max{}, mean{};  ///< none for a cloud without finite points
  Point origin{};                             ///< subtracted from the coordinates, so that float32 holds them
  std::int64_t clouds = 1;
  bool hasColour = false;
  bool hasIntensity = false;
  std::optional<int> rawColumns{};  ///< the row length of a raw .bin file
};

struct GroundTruthFacts {
  std::int64_t validPixels = 0;
  double min = 0, max = 0, mean = 0;
  std::optional<bool> fits{};  ///< whether it agrees with the images; none if they cannot tell
};

struct CalibrationFacts {
  std::string format;
  Calibration values;
};

struct PairFacts {
  std::int64_t width = 0, height = 0;
  std::optional<GroundTruthFacts> groundTruth{};
  std::optional<CalibrationFacts> calibration{};
  bool sideBySide = false;
};

struct InputFacts {
  std::string kind{};  ///< kCloud, kPair, kTensors or kGenerated
  std::string name{};
  std::string format{};
  std::optional<CloudFacts> cloud{};
  std::optional<PairFacts> pair{};
  /// The shapes of a file's named arrays, in the file's order.
  std::vector<std::pair<std::string, Shape>> tensors{};
  std::vector<std::string> notes{};
  /// How the ops of a run took their ports and parameters from the named arrays.
  std::vector<std::string> portNotes{};
  Unused unused{};
  std::vector<InputFile> files{};
};

Json toJson(const InputFacts& facts);
void fromJson(const Json& json, InputFacts& facts);

/// The facts in a few short lines, notes included.
std::vector<std::string> describeInput(const InputFacts& facts);

}  // namespace ks
