// Point cloud readers. Each throws InputError with the cause; the caller adds the file's name.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

using Vector3 = std::array<double, 3>;

/// A file's points, in its own coordinates, finite or not.
struct Cloud {
  std::string format;
  std::vector<Vector3> points;
  std::vector<std::string> notes;  ///< what was assumed or passed over
};

Cloud readPly(std::string_view bytes);
Cloud readPcd(std::string_view bytes);
Cloud readTextCloud(std::string_view bytes);
/// Rows of float32 with no header. Without `columns`, the name and the content say how long a row is.
Cloud readRawCloud(std::string_view bytes, const std::string& name, std::optional<int> columns);

/// Chooses the reader by the content, and failing that by the name.
Cloud readCloud(std::string_view bytes, const std::string& name, std::optional<int> columns);

/// What to subtract from finite points before they become float32. Zero, unless rounding would cost the
/// cloud its detail.
Vector3 chooseOrigin(const std::vector<Vector3>& points);

}  // namespace ks
