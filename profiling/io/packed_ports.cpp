// An op has up to two packed axes. The source axis holds the points that are searched or gathered from, and
// the query axis has a row for each result. pointops divides them with `offset` and `new_offset`, and
// OpenPCDet with counts that are named after the tensors, such as `features_batch_cnt` and `idx_batch_cnt`.
#include "profiling/io/packed_ports.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "profiling/base/text.h"
#include "profiling/io/captured_params.h"
#include "profiling/io/clouds/packed.h"
#include "profiling/io/names.h"
#include "profiling/io/port_layout.h"

namespace ks {
namespace {

std::int64_t totalOf(const Lengths& lengths) { return std::reduce(lengths.begin(), lengths.end()); }

// Short clouds repeat their first row.
Array padded(const Array& packed, const Lengths& lengths) {
  const std::int64_t longest = std::ranges::max(lengths);
  const std::size_t rowBytes = packed.bytes().size() / std::max<std::int64_t>(packed.dim(0), 1);
  requireMemoryToRead(static_cast<double>(lengths.size()) * static_cast<double>(longest) *
                      static_cast<double>(8 + rowBytes));
  std::vector<std::int64_t> rows;
  for (std::int64_t first = 0; const std::int64_t length : lengths) {
    for (std::int64_t i = 0; i < longest; ++i)
      rows.push_back(std::min(first + (i < length ? i : 0), packed.dim(0) - 1));
    first += length;
  }
  Shape shape = packed.shape();
  shape[0] = longest;
  shape.insert(shape.begin(), std::ssize(lengths));
  return packed.taken(rows).reshaped(shape);
}

// [B,S,K] indices that count within their own cloud, with -1 in the rows that pad a cloud. `packed` counts
// from the start of the whole batch if `isGlobal`. Empty if an index lies outside its cloud.
Array localIndices(const Array& packed, const Lengths& sources, const Lengths& queries, bool isGlobal) {
  const Array rows = padded(packed, queries);
  Lengths indices = integersOf(rows);
  auto index = indices.begin();
  for (std::int64_t cloud = 0, first = 0; cloud < rows.dim(0);
       first += isGlobal ? sources[cloud] : 0, ++cloud) {
    for (std::int64_t i = 0; i < rows.dim(1) * rows.dim(2); ++i, ++index) {
      const bool isPadding = *index < 0 || i / rows.dim(2) >= queries[cloud];
      if (!isPadding && (*index < first || *index >= first + sources[cloud])) return {};
      *index = isPadding ? -1 : *index - first;
    }
  }
  return packed.dtype() == DType::Int64
             ? Array::of(rows.shape(), indices)
             : Array::of(rows.shape(), std::vector<std::int32_t>(indices.begin(), indices.end()));
}

bool isNamedForQueries(const std::string& divider) {
  const auto words = wordsOfName(divider);
  return baseName(divider) == "batch_y" ||
         (!words.empty() &&
          std::ranges::count(splitWords("new query queries idx unknown center"), words[0]) > 0);
}

class Unpacker {
 public:
  Unpacker(const Input& input, const OpSpec& spec, const PortNames& names, Arrays& ports,
           std::vector<std::string>& notes)
      : input_(input),
        spec_(spec),
        names_(names),
        ports_(ports),
        notes_(notes),
        rowsParam_(indexedRowsParam(spec)) {}

  Unpacked unpack() {
    const bool startsWithCloud = names_.at(spec_.inputs[0].name) == input_.cloudArray;
    if (startsWithCloud) takeCoordinates();
    if (input_.options.batchIndex == kNone) return {};
    const std::string& sourceAxis = rowsParam_ != nullptr ? rowsParam_->axis : spec_.inputs[0].axes[1].name;
    for (const PortSpec& port : spec_.inputs) {
      if (lacksBatchAxis(port))
        (port.axes[1].name == sourceAxis ? sources_ : queries_).ports.push_back(port.name);
    }
    findDivider(sources_);
    // The cloud's reader also knows a batch index that is one of its columns.
    if (isCloudPacked() && !sources_.ports.empty() &&
        (startsWithCloud ||
         (sources_.lengths.empty() && rowsOf(sources_) == totalOf(lengthsOfCloud(input_)))))
      sources_.lengths = lengthsOfCloud(input_);
    findDivider(queries_);
    const std::size_t clouds = std::max(sources_.lengths.size(), queries_.lengths.size());
    if (clouds <= 1 || (sources_.ports.empty() && queries_.ports.empty())) return {};
    requireDivided(sources_, clouds, "offset");
    if (!queries_.ports.empty()) requireDivided(queries_, clouds, "new_offset");
    pad(sources_, "lengths");
    pad(queries_, "query_lengths");
    if (rowsParam_ != nullptr)
      ports_[rowsParam_->name] = Array::of<std::int64_t>({1}, {std::ranges::max(sources_.lengths)});
    notes_.push_back(fmt::format("the packed batch of {} clouds is padded to its longest cloud", clouds));
    return {true, {sources_.divider, queries_.divider}};
  }

 private:
  struct PackedAxis {
    std::vector<std::string> ports;
    std::string divider;
    Lengths lengths;
  };

  bool lacksBatchAxis(const PortSpec& port) const {
    return ports_.contains(port.name) && port.isBatched() && port.axes.size() >= 3 &&
           ports_.at(port.name).shape().size() + 1 == port.axes.size();
  }
  bool isCloudPacked() const {
    return input_.tensors.contains(input_.cloudArray) &&
           input_.tensors.at(input_.cloudArray).shape().size() == 2 && lengthsOfCloud(input_).size() > 1;
  }
  std::int64_t rowsOf(const PackedAxis& axis) const { return ports_.at(axis.ports[0]).dim(0); }

  // The reader has taken the coordinates out of a wider array. They serve unless it dropped or shifted any.
  void takeCoordinates() {
    const std::string& port = spec_.inputs[0].name;
    const Shape shape = ports_.at(port).shape();
    const bool isWhole =
        !input_.arrays.contains("rows") && input_.facts.cloud.value_or(CloudFacts()).origin == Vector3{};
    if (spec_.inputs[0].axes.back().length != 3 || shape.size() < 2 || shape.back() == 3 ||
        shape.end()[-2] == 3 || !isWhole)
      return;
    const Array& points = input_.arrays.at("points");
    ports_[port] = isCloudPacked() ? points : padded(points, lengthsOfCloud(input_));
    notes_.push_back(
        fmt::format("only the coordinates of {} are taken for '{}'", excerpt(input_.cloudArray), port));
  }

  // Empty if the tensor does not divide the axis. The source axis of a backward pass is in none of its ports.
  Lengths lengthsFrom(const std::string& name, const Array& tensor, const PackedAxis& axis) const {
    const Lengths values = integersOf(tensor);
    if (axis.ports.empty())
      return &axis == &sources_ && rowsParam_ != nullptr && !isNamedForQueries(name)
                 ? packedLengths(name, values)
                 : Lengths();
    // A "time_offset" has a value for each point, as only a batch index may.
    const bool isBatchIndex =
        name == input_.options.batchIndex || baseName(name).find("batch") != std::string::npos;
    if (values.empty() || (std::ssize(values) == rowsOf(axis) && !isBatchIndex)) return {};
    return packedLengths(name, values, rowsOf(axis));
  }

  // Several tensors fit where both axes have as many rows. The one that is named after a port comes first,
  // then one that is named for this axis, and then the one with the plainest name.
  void findDivider(PackedAxis& axis) const {
    std::optional<std::tuple<bool, bool, std::int64_t>> best;
    for (const auto& entry : input_.tensors) {
      const std::string& name = entry.first;
      if (!dividesBatch(name) && name != input_.options.batchIndex) continue;
      const bool isNamedAfterPort = std::ranges::any_of(axis.ports, [&](const std::string& port) {
        return baseName(name).starts_with(baseName(names_.at(port)) + "_");
      });
      Lengths lengths = lengthsFrom(name, entry.second, axis);
      if (lengths.empty() && isNamedAfterPort && entry.second.size() > 1 &&
          entry.second.dtype() != DType::Float32)
        refuse(fmt::format("{} does not divide the {} rows of {} into clouds", excerpt(name), rowsOf(axis),
                           excerpt(names_.at(axis.ports[0]))));
      const std::tuple rank(isNamedAfterPort, isNamedForQueries(name) == (&axis == &queries_),
                            -std::ssize(wordsOfName(name)));
      if (lengths.empty() || (best && rank <= *best)) continue;
      best = rank;
      axis.divider = name;
      axis.lengths = std::move(lengths);
    }
  }

  [[noreturn]] static void refuse(const std::string& cause) {
    throw AmbiguousInput(cause, {{"all of it as one cloud", {"--batch-index=none"}}});
  }

  void requireDivided(const PackedAxis& axis, std::size_t clouds, const char* example) const {
    if (axis.lengths.size() != clouds)
      refuse(fmt::format(
          "it is a packed batch of {} clouds, and no array such as '{}' divides {}", clouds, example,
          axis.ports.empty()
              ? std::string("the points that are indexed")
              : fmt::format("the {} rows of {}", rowsOf(axis), excerpt(names_.at(axis.ports[0])))));
    for (const std::string& port : axis.ports) {
      if (ports_.at(port).dim(0) != totalOf(axis.lengths))
        throw InputError(fmt::format("'{}' has {} rows, and the packed batch has {} finite points", port,
                                     ports_.at(port).dim(0), totalOf(axis.lengths)));
    }
  }

  void pad(const PackedAxis& axis, const std::string& lengthsPort) {
    for (const std::string& name : axis.ports) {
      Array& port = ports_.at(name);
      const bool holdsIndices = name == "indices" && !integersOf(port).empty();
      port = holdsIndices ? paddedIndices(port) : padded(withNeighboursFirst(name), axis.lengths);
    }
    if (!axis.ports.empty() && std::ranges::count(spec_.inputs, lengthsPort, &PortSpec::name) > 0)
      ports_[lengthsPort] = Array::of({std::ssize(axis.lengths)}, axis.lengths);
  }

  // OpenPCDet's grouping counts within each cloud, and pointops through the whole batch. Where the values
  // allow both, the divider's name tells which library it is.
  Array paddedIndices(const Array& indices) {
    Array local = localIndices(indices, sources_.lengths, queries_.lengths, false);
    Array global = localIndices(indices, sources_.lengths, queries_.lengths, true);
    if (!local && !global)
      refuse(
          "'indices' point outside their own clouds, whether they count from the start of each cloud or of "
          "the batch");
    if (local && (!global || sources_.divider.ends_with("cnt"))) return local;
    notes_.emplace_back(
        "'indices' count through the whole batch, and are changed to count within each cloud");
    return global;
  }

  // A packed gradient of grouping is [S,K,C] in pointops, and [S,C,K] in OpenPCDet.
  Array withNeighboursFirst(const std::string& name) {
    const Array& port = ports_.at(name);
    if (port.shape().size() != 3 || port.dtype() != DType::Float32 || !ports_.contains("indices") ||
        ports_.at("indices").shape().empty())
      return port;
    const std::int64_t neighbours = ports_.at("indices").shape().back();
    if (port.dim(2) != neighbours) return port;
    if (port.dim(1) == neighbours && neighbours > 1) {
      if (input_.options.layout.empty()) throw layoutQuestion(name, port.shape());
      if (input_.options.layout == kChannelsLast) return port;
    }
    notes_.push_back(transposedNote(name, port.shape()));
    return withChannelsLast(port, port.shape());
  }

  const Input& input_;
  const OpSpec& spec_;
  const PortNames& names_;
  Arrays& ports_;
  std::vector<std::string>& notes_;
  const ParamSpec* rowsParam_;
  PackedAxis sources_, queries_;
};

}  // namespace

Unpacked unpackBatch(const Input& input, const OpSpec& spec, const PortNames& names, Arrays& ports,
                     std::vector<std::string>& notes) {
  return Unpacker(input, spec, names, ports, notes).unpack();
}

}  // namespace ks
