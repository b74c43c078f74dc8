#include "profiling/io/clouds/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "profiling/base/text.h"
#include "profiling/io/clouds/column_names.h"
#include "profiling/io/clouds/packed.h"
#include "profiling/io/names.h"

namespace ks {
namespace {

using Choice = AmbiguousInput::Choice;

// The finite values of a column's first rows, and of others spread evenly over the rest, in order.
class Sample {
 public:
  Sample(const ColumnTable& table, std::size_t column) {
    constexpr std::size_t kFirstRows = 16;
    constexpr std::size_t kSpreadRows = 1024;
    if (column >= table.width || table.rows == 0) return;
    const Field field = table.column(column);
    for (std::size_t row = 0; row < table.rows;
         row += row < kFirstRows ? 1 : (table.rows / kSpreadRows) + 1) {
      if (const double value = field.type.read(field.first + (row * field.step)); std::isfinite(value))
        values_.push_back(value);
    }
  }

  std::size_t size() const { return values_.size(); }
  bool hasFractions() const {
    return std::ranges::any_of(values_, [](double value) { return value != std::floor(value); });
  }
  /// Above 2^23, every float32 is whole.
  bool isWhole() const { return !hasFractions() && within(0, 1 << 23); }
  bool within(double low, double high) const {
    return std::ranges::all_of(values_, [&](double value) { return value >= low && value <= high; });
  }
  /// Whether the values are whole and strictly increasing, as row numbers are.
  bool countsUp() const {
    return size() >= 3 && !hasFractions() && values_[0] >= 0 &&
           std::ranges::adjacent_find(values_, std::greater_equal()) == values_.end();
  }
  /// Whether the values run 0, 0, 0, ... 1, 1, 1, ..., as a batch index does.
  bool numbersClouds() const {
    constexpr std::size_t kMinPoints = 8;
    return size() > kMinPoints && isWhole() && values_[0] == 0 && values_[kMinPoints - 1] == 0 &&
           std::ranges::is_sorted(values_) && values_.back() > 0;
  }
  /// Whether the values rise, as a timestamp does. A LiDAR's may step back a little, since its lasers are not
  /// listed in firing order.
  bool rises() const {
    if (size() < 3 || values_.back() <= values_[0]) return false;
    const double slack = 0.02 * (values_.back() - values_[0]);
    double highest = values_[0];
    return std::ranges::all_of(values_, [&](double value) {
      highest = std::max(highest, value);
      return value >= highest - slack;
    });
  }
  /// Whether the values could be a Unix time, which may be the same in every row.
  bool isUnixTime() const {
    return size() >= 3 && values_[0] > 1e8 && (rises() || std::ranges::is_sorted(values_));
  }

 private:
  std::vector<double> values_;
};

class Chooser {
 public:
  Chooser(const ColumnTable& table, const InputOptions& options, Cloud& cloud)
      : table_(table),
        names_(table.names),
        options_(options),
        cloud_(cloud),
        hasNames_(!areGenericNames(names_)) {}

  ColumnChoice choose() {
    choice_.places.fill(-1);
    findBatchIndex();
    const Axes3 axes = !options_.xyz.empty() ? givenAxes() : (hasNames_ ? namedAxes() : unnamedAxes());
    hasNames_ ? findNamedAttributes() : guessAttributes(axes);
    std::ranges::copy(axes, choice_.places.begin());
    for (int column = 0; column < width(); ++column) {
      if (std::ranges::count(choice_.places, column) == 0 && column != choice_.batchIndex)
        cloud_.unused.column(nameOf(column));
    }
    if (hasNames_ && namesDegrees(names_[axes[kY]])) cloud_.note(kDegreesNote);
    return choice_;
  }

 private:
  int width() const { return static_cast<int>(table_.width); }
  std::string nameOf(int column) const {
    return hasNames_ && !names_[column].empty() ? names_[column] : std::to_string(column);
  }
  std::string namesOf(const Axes3& axes) const {
    return fmt::format("{}, {} and {}", nameOf(axes[0]), nameOf(axes[1]), nameOf(axes[2]));
  }
  Choice choiceOf(const Axes3& axes) const {
    return {"the coordinates in the columns " + namesOf(axes),
            {fmt::format("--xyz={}", fmt::join(axes, ","))}};
  }

  int columnCalled(std::string_view word, const char* flag) const {
    if (const auto named = std::ranges::find(names_, word); hasNames_ && named != names_.end())
      return static_cast<int>(named - names_.begin());
    const double number = toNumber(word).value_or(-1);
    if (number >= 0 && number < width() && number == std::floor(number)) return static_cast<int>(number);
    throw InputError(fmt::format("{} names the column {}, and its columns are 0 to {}{}", flag, excerpt(word),
                                 width() - 1, hasNames_ ? fmt::format(": {}", fmt::join(names_, ", ")) : ""));
  }

  void findBatchIndex() {
    if (options_.batchIndex == kNone) return;
    if (!options_.batchIndex.empty()) {
      choice_.batchIndex = columnCalled(options_.batchIndex, "--batch-index");
    } else if (const auto named = std::ranges::find_if(names_, isBatchIndexName); named != names_.end()) {
      choice_.batchIndex = static_cast<int>(named - names_.begin());
    }
  }

  Axes3 givenAxes() const {
    Cells words;
    splitCells(options_.xyz, ',', words);
    if (words.size() != 3)
      throw InputError(
          fmt::format("--xyz must name three columns, as in 1,2,3, not {}", excerpt(options_.xyz)));
    return {columnCalled(words[0], "--xyz"), columnCalled(words[1], "--xyz"),
            columnCalled(words[2], "--xyz")};
  }

  // Every three columns in a row that hold numbers; those with fractions, and not named as something else,
  // first.
  std::vector<Choice> everyRun() const {
    constexpr int kMaxTried = 40;
    std::vector<std::pair<int, int>> runs;
    for (int first = 0; first + 2 < std::min(width(), kMaxTried); ++first) {
      const std::array samples{Sample(table_, first), Sample(table_, first + 1), Sample(table_, first + 2)};
      const auto attributes =
          hasNames_ ? std::ranges::count_if(std::span(names_).subspan(first, 3), isAttributeName) : 0;
      if (std::ranges::count(samples, 0U, &Sample::size) == 0)
        runs.emplace_back(
            static_cast<int>(attributes - std::ranges::count_if(samples, &Sample::hasFractions)), first);
    }
    if (runs.empty())
      throw InputError(
          "no three of its columns in a row hold numbers, and none are named x, y and z; name them with "
          "--xyz");
    std::ranges::sort(runs);
    std::vector<Choice> choices;
    choices.reserve(runs.size());
    for (const auto& [rank, first] : runs) choices.push_back(choiceOf({first, first + 1, first + 2}));
    return choices;
  }

  Axes3 namedAxes() {
    auto candidates = axesNamed(names_);
    const int first = isRowIndexName(names_[0]) ? 1 : 0;
    if (candidates.empty() && width() - first == 3 && std::ranges::none_of(names_, isAttributeName))
      candidates = {{first, first + 1, first + 2}};
    if (candidates.empty()) {
      const auto shown = std::span(names_).first(std::min<std::size_t>(names_.size(), 20));
      throw AmbiguousInput(
          fmt::format("none of its columns ({}) are named x, y and z", fmt::join(shown, ", ")), everyRun());
    }
    if (candidates.size() > 1) {
      std::vector<Choice> choices;
      choices.reserve(candidates.size());
      for (const auto& axes : candidates) choices.push_back(choiceOf(axes));
      throw AmbiguousInput("several sets of its columns are named like x, y and z", choices);
    }
    if (lowerCase(namesOf(candidates[0])) != "x, y and z")
      cloud_.note("x, y and z are the columns " + namesOf(candidates[0]));
    return candidates[0];
  }

  Axes3 unnamedAxes() {
    int first = !names_.empty() && isRowIndexName(names_[0]) && width() > 3 ? 1 : 0;
    while (first == choice_.batchIndex || (width() > first + 3 && isBeforeCoordinates(first))) ++first;
    if (first + 3 > width())
      throw InputError(fmt::format("it has {} columns for x, y and z", width() - first));
    return {first, first + 1, first + 2};
  }

  // Whether a column that would be x is something else.
  bool isBeforeCoordinates(int column) {
    const Sample sample(table_, column);
    const std::array next{Sample(table_, column + 1), Sample(table_, column + 2), Sample(table_, column + 3)};
    if (sample.size() == 0 && next[2].size() > 0)
      throw AmbiguousInput(fmt::format("its column {} holds no numbers", column), everyRun());
    const auto withFractions = std::ranges::count_if(next, &Sample::hasFractions);
    const bool mayBeBatch = options_.batchIndex.empty() && choice_.batchIndex < 0 && sample.numbersClouds();
    // A grid has whole numbers in x as well, but then in y too.
    const bool coordinatesFollow = next[0].hasFractions() && withFractions >= 2;
    if (sample.countsUp() && coordinatesFollow) {
      cloud_.note(fmt::format("column {} counts the rows, so x, y and z are the next three", column));
      return true;
    }
    if (mayBeBatch && withFractions == 3) {
      cloud_.note(
          fmt::format("column {} numbers the clouds of a batch, so x, y and z are the next three", column));
      choice_.batchIndex = column;
      return true;
    }
    constexpr std::size_t kEnoughRows = 8;
    // In a cloud that is sorted by x, the first column rises too. It is taken for x without asking only if
    // the next three columns do not look like coordinates.
    const bool mayBeTime =
        sample.isUnixTime() || (sample.rises() && withFractions >= 2 && next[2].hasFractions());
    const bool isDoubtful = (sample.isWhole() && withFractions == 3) ||
                            (sample.countsUp() && withFractions == 0) ||
                            (mayBeBatch && (withFractions == 0 || coordinatesFollow)) || mayBeTime;
    if (!isDoubtful || sample.size() < kEnoughRows) return false;
    std::vector choices{choiceOf({column + 1, column + 2, column + 3}),
                        choiceOf({column, column + 1, column + 2})};
    if (mayBeBatch)
      choices.insert(choices.begin(), {fmt::format("a batch whose clouds column {} numbers", column),
                                       {fmt::format("--batch-index={}", column)}});
    throw AmbiguousInput(fmt::format("no header names its columns, and column {} could be x, or {}", column,
                                     mayBeTime && !sample.isWhole() ? "a time" : "an index or a label"),
                         choices);
  }

  void findNamedAttributes() {
    for (int column = width() - 1; column >= 0; --column) {
      const std::string_view name = names_[column];
      if (const auto kind = columnNamed(trim(name.substr(0, name.find_first_of("([")))); kind && *kind > kZ)
        choice_.places.at(*kind) = column;
    }
    if (const auto colours = std::span(choice_.places).subspan(kRed, 3); std::ranges::min(colours) < 0)
      std::ranges::fill(colours, -1);
  }

  // Three columns with negative values are normals, not colours.
  void guessAttributes(const Axes3& axes) {
    const int last = std::ranges::max(axes);
    const Places usual = usualColumns(width() - last + 2, table_.intensityFirst);
    bool isColour = usual[kRed] >= 0;
    for (const Column kind : {kRed, kGreen, kBlue, kIntensity}) {
      const int column = usual.at(kind) + last - 2;
      if (usual.at(kind) >= 0 && column != choice_.batchIndex) choice_.places.at(kind) = column;
      if (kind != kIntensity)
        isColour = isColour && column != choice_.batchIndex && Sample(table_, column).within(0, 65535);
    }
    if (!isColour) std::ranges::fill(std::span(choice_.places).subspan(kRed, 3), -1);
  }

  const ColumnTable& table_;
  const std::vector<std::string>& names_;
  const InputOptions& options_;
  Cloud& cloud_;
  bool hasNames_;
  ColumnChoice choice_{};
};

}  // namespace

ColumnTable ColumnTable::of(Scalar type, const char* first, std::size_t rows, std::size_t width,
                            std::size_t rowStep, std::size_t columnStep) {
  return {rows, width,
          [=](std::size_t column) { return Field{type, first + (column * columnStep), rowStep}; }};
}

ColumnChoice chooseColumns(const ColumnTable& table, const InputOptions& options, Cloud& cloud) {
  return Chooser(table, options, cloud).choose();
}

Fields fieldsOf(const ColumnTable& table, const Places& places) {
  Fields fields{};
  for (std::size_t kind = 0; kind < kColumns; ++kind) {
    if (places.at(kind) >= 0) fields.at(kind) = table.column(places.at(kind));
  }
  return fields;
}

void addTable(Source& source, const ColumnTable& table, const InputOptions& options, Cloud& cloud) {
  const auto [places, batchIndex] = chooseColumns(table, options, cloud);
  addPacked(source, fieldsOf(table, places),
            batchIndex < 0 ? Lengths{static_cast<std::int64_t>(table.rows)}
                           : lengthsOfRuns(table.column(batchIndex), table.rows),
            cloud);
}

bool isChannelsFirst(std::int64_t rows, std::int64_t columns, const InputOptions& options,
                     std::int64_t maxWidthOfThreePoints) {
  constexpr std::int64_t kMaxWidth = 64;
  if (rows < 3 || (columns == 3 && rows > 3)) return false;
  if (columns < 3) return true;
  if (!options.layout.empty()) return options.layout == kChannelsFirst;
  if (rows > kMaxChannels || columns <= (rows == 3 ? maxWidthOfThreePoints : kMaxChannels)) return false;
  if (columns > kMaxWidth || (rows == 3 && (columns > kMaxChannels || maxWidthOfThreePoints == 3)))
    return true;
  throw AmbiguousInput(
      fmt::format("it has {} rows of {} values, and either could be the points", rows, columns),
      {{fmt::format("{} points, one in each column", columns), {fmt::format("--layout={}", kChannelsFirst)}},
       {fmt::format("{} points, one in each row", rows), {fmt::format("--layout={}", kChannelsLast)}}});
}

}  // namespace ks
