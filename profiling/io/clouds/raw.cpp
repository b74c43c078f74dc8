// Rows of floats with no header. Their type and length are worked out from the values.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "profiling/base/text.h"
#include "profiling/io/clouds/columns.h"
#include "profiling/io/clouds/readers.h"

namespace ks {
namespace {

constexpr int kMinColumns = 3;
constexpr int kMaxGuessedColumns = 20;
constexpr Scalar kHalf{'F', 2};
constexpr Scalar kSingle{'F', 4};
constexpr Scalar kDouble{'F', 8};

// Runs of values from all over the file, each with its place.
struct Sample {
  std::vector<double> values;
  std::vector<std::size_t> places;
};

Sample sampleOf(std::string_view bytes, Scalar type) {
  constexpr std::size_t kRuns = 12;
  constexpr std::size_t kRunLength = 2520;
  const std::size_t count = bytes.size() / type.size;
  Sample sample;
  for (std::size_t start = 0; start < count; start += std::max(kRunLength, count / kRuns)) {
    for (std::size_t i = start; i < std::min(start + kRunLength, count); ++i) {
      sample.values.push_back(type.read(&bytes[i * type.size]));
      sample.places.push_back(i);
    }
  }
  return sample;
}

template <class Test>
double shareOf(const Sample& sample, Test test) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < sample.values.size(); ++i)
    count += test(sample.values[i], sample.places[i]) ? 1 : 0;
  return static_cast<double>(count) / std::max<double>(sample.values.size(), 1);
}

// Data of another type, when read as floats, has values of every magnitude.
double absurdShare(const Sample& sample) {
  return shareOf(sample, [](double value, std::size_t /*place*/) {
    return std::isfinite(value) && value != 0 && (std::abs(value) > 1e12 || std::abs(value) < 1e-20);
  });
}

// How many powers of two the middle 80% of the magnitudes span.
double octavesOf(const Sample& sample) {
  std::vector<double> logs;
  for (const double value : sample.values) {
    if (std::isfinite(value) && value != 0) logs.push_back(std::log2(std::abs(value)));
  }
  std::ranges::sort(logs);
  return logs.empty() ? 0 : logs[logs.size() * 9 / 10] - logs[logs.size() / 10];
}

// The low half of a float32 is zero or noise, and as a float16 spans 19 octaves or more. In a file of float16
// it is a coordinate, and the other half, read as a float32's exponent, spans eight times its own range.
bool holdsHalves(std::string_view bytes, const Sample& singles) {
  const Sample halves = sampleOf(bytes, kHalf);
  const double lowHalvesUsed =
      2 * shareOf(halves, [](double value, std::size_t place) { return place % 2 == 0 && value != 0; });
  const double octaves = octavesOf(halves);
  return halves.values.size() >= 48 && lowHalvesUsed > 0.6 && octaves < 14 &&
         octavesOf(singles) > 1.5 * octaves;
}

Scalar guessType(std::string_view bytes, bool columnsAreGiven) {
  const Sample singles = sampleOf(bytes, kSingle);
  const bool isText = std::ranges::all_of(bytes.substr(0, 512), [](char c) { return c >= '\t' && c <= '~'; });
  if (isText && bytes.size() > 16 && !columnsAreGiven)
    throw InputError("it is text, not raw floats; name it .xyz or .txt");
  if (holdsHalves(bytes, singles)) return kHalf;
  const bool mayBeDoubles = bytes.size() % 8 == 0 && absurdShare(sampleOf(bytes, kDouble)) <= 0.001;
  // A double that was a float32 has only three bits in its low half, and any other has noise there.
  const bool wereSingles =
      singles.values.size() >= 48 &&
      shareOf(singles, [](double value, std::size_t place) {
        return place % 2 == 0 && (std::bit_cast<std::uint32_t>(static_cast<float>(value)) << 3U) != 0;
      }) == 0;
  if (mayBeDoubles && (wereSingles || absurdShare(singles) > 0.02)) return kDouble;
  // One column in four may be a packed colour or a label, which is not a float.
  if (columnsAreGiven || absurdShare(singles) <= 0.3) return kSingle;
  throw InputError(
      "it does not look like raw little-endian floats (--columns and --dtype read it all the same)");
}

// The columns of a cloud differ in their distributions, whatever the order of its rows. For each row length,
// this is the mutual information of a value's column and its quantile, less what chance would give.
std::vector<double> informationByLength(const Sample& sample) {
  std::vector<double> sorted = sample.values;
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  std::ranges::sort(sorted);
  const std::size_t bins = std::clamp<std::size_t>(sorted.size() / 80, 4, 16);
  std::vector<std::size_t> binOf;
  binOf.reserve(sample.values.size());
  for (const double value : sample.values)
    binOf.push_back(std::isnan(value)
                        ? 0
                        : (std::ranges::lower_bound(sorted, value) - sorted.begin()) * bins / sorted.size());
  const auto total = static_cast<double>(binOf.size());
  std::vector<double> information(kMaxGuessedColumns + 1);
  for (std::size_t length = kMinColumns; length < information.size(); ++length) {
    std::vector<double> joint(length * bins);
    std::vector<double> ofColumn(length);
    std::vector<double> ofBin(bins);
    for (std::size_t i = 0; i < binOf.size(); ++i) {
      ++joint[((sample.places[i] % length) * bins) + binOf[i]];
      ++ofColumn[sample.places[i] % length];
      ++ofBin[binOf[i]];
    }
    double statistic = 0;  // of the G-test, which is about chi-squared by chance
    for (std::size_t cell = 0; cell < joint.size(); ++cell) {
      if (joint[cell] > 0)
        statistic +=
            2 * joint[cell] * std::log(joint[cell] * total / ofColumn[cell / bins] / ofBin[cell % bins]);
    }
    const auto freedom = static_cast<double>((length - 1) * (bins - 1));
    if (statistic > freedom + (8 * std::sqrt(freedom)))
      information[length] = (statistic - freedom) / (2 * total);
  }
  return information;
}

// Whether three columns of the first rows have unit length.
bool holdsNormals(const Sample& sample, std::size_t length, std::size_t first) {
  constexpr std::size_t kRows = 16;
  for (std::size_t row = 0; row < kRows; ++row) {
    const std::size_t at = (row * length) + first;
    if (at + 3 > sample.values.size() ||
        !(std::abs(std::hypot(sample.values[at], sample.values[at + 1], sample.values[at + 2]) - 1) < 0.01))
      return false;
  }
  return true;
}

// The row lengths that the values allow. The file's size is used only if the values do not decide, since it
// often fits several lengths, and a truncated file may fit a wrong one.
std::vector<int> likelyLengths(const Sample& sample, std::size_t count, int usual) {
  constexpr std::size_t kMinValues = 100;
  std::vector<int> lengths;
  const auto information = count < kMinValues ? std::vector<double>(1) : informationByLength(sample);
  const double most = std::ranges::max(information);
  if (most > 0) {
    // A multiple of the true length scores slightly higher where a LiDAR's beams alternate from row to row.
    const auto first =
        static_cast<int>(std::ranges::find_if(information, [&](double each) { return 1.5 * each >= most; }) -
                         information.begin());
    lengths.push_back(first);
    for (int multiple = 2 * first; multiple <= kMaxGuessedColumns && first != usual; multiple += first) {
      if (information[multiple] > 1.15 * information[lengths.back()] && count % multiple == 0)
        lengths.push_back(multiple);
    }
  } else if (count < kMinValues && count % usual == 0) {
    lengths.push_back(usual);
  } else {
    for (const int length : {3, 4, 5, 6}) {
      if (count % length == 0) lengths.push_back(length);
    }
  }
  if (lengths.empty()) return {usual};
  for (const int length : {6, 9}) {
    const bool hasNormals = holdsNormals(sample, length, 3) || holdsNormals(sample, length, length - 3);
    if (length % lengths[0] == 0 && hasNormals && !holdsNormals(sample, length, 0)) return {length};
  }
  return lengths;
}

int guessColumns(const Source& source, Scalar type) {
  const int nuScenesOrKitti = lowerCase(source.name()).ends_with(".pcd.bin") ? 5 : 4;
  const auto lengths =
      likelyLengths(sampleOf(source.bytes(), type), source.bytes().size() / type.size, nuScenesOrKitti);
  if (lengths.size() == 1) return lengths[0];
  if (nuScenesOrKitti == 5 && std::ranges::count(lengths, 5) > 0) return 5;
  std::vector<AmbiguousInput::Choice> choices;
  choices.reserve(lengths.size());
  for (const int length : lengths)
    choices.push_back({fmt::format("rows of {} floats", length), {fmt::format("--columns={}", length)}});
  throw AmbiguousInput("neither its name nor its values tell how many floats a row has", choices);
}

}  // namespace

int readRawCloud(Source& source, const InputOptions& options, Cloud& cloud) {
  const std::optional<int>& columns = options.columns;
  if (columns && *columns < kMinColumns)
    throw InputError(fmt::format("--columns must be at least 3, not {}", *columns));
  const std::string_view bytes = source.bytes();
  const Scalar type = options.dtype.empty() ? guessType(bytes, columns.has_value())
                                            : Scalar{'F', std::stoi(options.dtype.substr(5)) / 8};
  const int width = columns ? *columns : guessColumns(source, type);
  const std::size_t rowBytes = static_cast<std::size_t>(width) * type.size;
  if (const auto spare = bytes.size() % rowBytes; spare != 0 || bytes.empty()) {
    throw InputError(
        fmt::format("it is cut short, or its rows are not {} floats long: {} bytes are left over{}", width,
                    spare, columns ? "" : " (--columns sets another row length)"));
  }
  cloud.format = fmt::format("raw float{}, {} columns", 8 * type.size, width);
  if (!columns) cloud.note(fmt::format("rows of {} floats are assumed, from the name and content", width));
  addTable(source, ColumnTable::of(type, &bytes.front(), bytes.size() / rowBytes, width, rowBytes, type.size),
           options, cloud);
  return width;
}

}  // namespace ks
