#pragma once

#include <array>
#include <limits>
#include <string>
#include <vector>

#include "kernels/core/array.h"
#include "profiling/io/unused.h"

namespace ks {

using Vector3 = std::array<double, 3>;

enum Column : std::uint8_t { kX, kY, kZ, kRed, kGreen, kBlue, kIntensity, kColumns };
/// What a file says of one point.
using Row = std::array<double, kColumns>;

inline constexpr std::int64_t kMaxPoints = 1 << 30;

inline constexpr const char* kDegreesNote =
    "x and y look like degrees, so distances mix degrees with heights; project the cloud first, as to UTM";

struct Bounds {
  static constexpr double kFar = std::numeric_limits<double>::infinity();
  Vector3 low{kFar, kFar, kFar};
  Vector3 high{-kFar, -kFar, -kFar};
};

/// Gathers the points of a file, or of a batch of them, as the readers find them. Throws InputError.
class Cloud {
 public:
  /// What the rows of one cloud hold besides coordinates.
  struct Contents {
    bool colour = false;
    bool intensity = false;
    double white =
        0;  ///< the value of a full colour; 0 where the largest must tell whether it is 1, 255 or 65535
    bool wide = false;  ///< its coordinates may be finer than float32
  };

  /// The bytes that this many rows take. Throws InputError if the rows exceed the limit.
  static double bytesFor(Contents contents, std::size_t rows);

  /// Ends the previous cloud, if there is one, and begins another. `expected` is a number of rows that the
  /// file is known to be large enough for. It throws if they would not fit in memory.
  void begin(Contents contents, std::size_t expected);
  /// A row that is not finite is dropped and counted.
  void add(const Row& row);
  /// The same note is kept once.
  void note(std::string text);

  /// The rows of the current cloud, including those that were dropped.
  std::int64_t rows() const { return part_.rows; }
  const Bounds& bounds() const { return part_.bounds; }

  struct Finished {
    /// `points` [N,3] float32, relative to the origin. Where there are any: `colours` [N,3] uint8;
    /// `intensity` [N] float32; `rows` [N] int32, each point's row in its own file; and `lengths` [B] int64,
    /// of a batch's clouds.
    Arrays arrays;
    std::int64_t rows = 0;
    Bounds bounds;
    Vector3 mean{};
    Vector3 origin{};
    std::vector<std::string> notes;
  };
  Finished finish();

  std::string format;
  Unused unused;

 private:
  void end();
  void endColours();
  void carrySums();
  Vector3 chooseOrigin() const;
  std::size_t size() const { return points_.size() / 3; }

  struct Part {
    Contents contents;
    std::size_t first = 0;
    std::int64_t rows = 0;
    Bounds bounds;
    std::vector<float> colours;  ///< unscaled, until their range is known
  };

  Part part_;
  Finished finished_;
  std::array<long double, 3> sums_{};
  Vector3 recentSums_{};
  // Until the origin is known, a coordinate is stored as its nearest float plus a float residual. That takes
  // no more memory than a double, and nothing extra for a file of floats.
  std::vector<float> points_, remainders_;
  std::vector<std::uint8_t> colours_;
  std::vector<float> intensity_;
  std::vector<std::int32_t> rows_;
  std::vector<std::int64_t> lengths_;
  bool dropped_ = false;
};

}  // namespace ks
