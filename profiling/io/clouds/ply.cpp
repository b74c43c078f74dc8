#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "profiling/base/text.h"
#include "profiling/io/clouds/fields.h"
#include "profiling/io/clouds/readers.h"

namespace ks {
namespace {

constexpr double kFirstHarmonic = 0.28209479177387814;

struct Property {
  std::string name;
  Scalar type;  ///< of size 0 if it is unknown
  std::optional<Scalar> listLength;
  std::optional<Column> column;
  bool isHarmonic = false;  ///< a Gaussian splat's colour, as the first coefficient of a spherical harmonic
};

struct Element {
  std::string name;
  std::int64_t count;
  std::vector<Property> properties;
};

struct PlyHeader {
  std::string encoding;
  std::vector<Element> elements;
};

Scalar scalarNamed(std::string_view name) {
  static const std::map<std::string_view, Scalar> kTypes{
      {"char", {'I', 1}},   {"int8", {'I', 1}},    {"uchar", {'U', 1}},   {"uint8", {'U', 1}},
      {"short", {'I', 2}},  {"int16", {'I', 2}},   {"ushort", {'U', 2}},  {"uint16", {'U', 2}},
      {"int", {'I', 4}},    {"int32", {'I', 4}},   {"uint", {'U', 4}},    {"uint32", {'U', 4}},
      {"int64", {'I', 8}},  {"uint64", {'U', 8}},  {"float", {'F', 4}},   {"float32", {'F', 4}},
      {"double", {'F', 8}}, {"float64", {'F', 8}}, {"bool", {'U', 1}},    {"boolean", {'U', 1}},
      {"half", {'F', 2}},   {"float16", {'F', 2}}, {"bfloat16", {'B', 2}}};
  const auto found = kTypes.find(name);
  return found == kTypes.end() ? Scalar{'?', 0} : found->second;
}

Property parseProperty(const std::vector<std::string_view>& words, bool bigEndian) {
  const auto typeAt = [&](std::size_t word) {
    Scalar type = scalarNamed(lowerCase(words[word]));
    type.bigEndian = bigEndian;
    return type;
  };
  if (words.size() >= 5 && words[1] == "list") return {std::string(words[4]), typeAt(3), typeAt(2), {}};
  const std::string name(words[2]);
  if (name == "f_dc_0" || name == "f_dc_1" || name == "f_dc_2")
    return {name, typeAt(1), {}, static_cast<Column>(kRed + name.back() - '0'), true};
  const auto column = columnNamed(name);
  if (typeAt(1).valid()) return {name, typeAt(1), {}, column};
  if (column && *column <= kZ)
    throw InputError(fmt::format("its property {} has the unknown type {}", name, excerpt(words[1])));
  return {name, typeAt(1), {}, {}};
}

// Binary rows can be read only if every property's size is known. One unknown size can be derived from the
// file's size.
void sizeUnknownTypes(PlyHeader& header, std::size_t bodyBytes) {
  std::vector<std::pair<Property*, std::int64_t>> unknown;
  auto spare = static_cast<double>(bodyBytes);
  for (Element& element : header.elements) {
    for (Property& property : element.properties) {
      if (element.count == 0) continue;
      if (property.type.size == 0 || (property.listLength && property.listLength->size == 0))
        unknown.emplace_back(&property, element.count);
      spare -= property.listLength ? NAN : static_cast<double>(element.count) * property.type.size;
    }
  }
  if (unknown.empty()) return;
  const double size = spare / static_cast<double>(unknown[0].second);
  const bool isPlausible = size >= 1 && size <= 1024 && size == std::floor(size);
  if (unknown.size() > 1 || !isPlausible)
    throw InputError(fmt::format("its property {} has an unknown type, whose size the file's does not tell",
                                 excerpt(unknown[0].first->name)));
  unknown[0].first->type.size = static_cast<int>(size);
}

PlyHeader parseHeader(Lines& lines) {
  if (!lowerCase(trim(lines.next().value_or(""))).ends_with("ply"))
    throw InputError("it does not begin with 'ply'");
  PlyHeader header;
  while (const auto line = lines.next()) {
    const auto words = splitWords(*line);
    if (words.empty()) continue;
    if (words[0] == "end_header") return header;
    if (lines.rest().empty()) break;
    if (words[0] == "format" && words.size() >= 2) {
      if (!header.elements.empty()) throw InputError("its header gives the format after an element");
      header.encoding = words[1];
    } else if (words[0] == "element" && words.size() >= 3) {
      header.elements.push_back(
          {lowerCase(words[1]), toCount(words[2], fmt::format("the size of {}", excerpt(words[1]))), {}});
    } else if (words[0] == "property" && words.size() >= 3 && !header.elements.empty()) {
      header.elements.back().properties.push_back(
          parseProperty(words, header.encoding == "binary_big_endian"));
    } else if (words[0] == "element" || words[0] == "property") {
      throw InputError(
          fmt::format("line {} of its header is not understood: {}", lines.number(), excerpt(*line)));
    }
  }
  throw InputError("it is cut short: the header has no end_header");
}

[[noreturn]] void reportCut(const Element& element, std::int64_t present) {
  throw InputError(fmt::format("it is cut short: {} has {} of its {} rows", excerpt(element.name), present,
                               element.count));
}

class Body {
 public:
  Body(Source& source, Lines& lines, const std::string& encoding, Cloud& cloud)
      : source_(source), lines_(lines), cloud_(cloud), rest_(lines.rest()), text_(encoding == "ascii") {
    if (!text_ && encoding != "binary_big_endian" && encoding != "binary_little_endian")
      throw InputError("it has the unknown format " + excerpt(encoding));
  }

  /// Some writers end a binary file with a newline.
  bool atEnd() const { return text_ ? trim(lines_.rest()).empty() : rest_.size() < 3 && trim(rest_).empty(); }

  void read(const Element& element, bool isVertices) {
    Fields fields{};
    std::size_t rowBytes = 0;
    double white = 0;
    for (const auto& [name, type, listLength, column, isHarmonic] : element.properties) {
      if (column && fields.at(*column).first == nullptr) {
        fields.at(*column) = {type, rest_.data() + std::min(rowBytes, rest_.size()), 0,
                              isHarmonic ? kFirstHarmonic : 1, isHarmonic ? 0.5 : 0};
        white = isHarmonic ? 1 : white;
      } else if (isVertices) {
        cloud_.unused.column(name);
      }
      rowBytes += type.size;
    }
    if (text_ ||
        std::ranges::any_of(element.properties, [](const Property& p) { return p.listLength.has_value(); })) {
      Cloud::Contents contents = contentsOf(fields);
      contents.white = std::max(contents.white, white);
      if (isVertices) cloud_.begin(contents, std::min<std::size_t>(element.count, rest_.size() / 6));
      readRows(element, isVertices);
      return;
    }
    if (const auto present = static_cast<std::int64_t>(rest_.size() / rowBytes); present < element.count)
      reportCut(element, present);
    for (Field& field : fields) field.step = rowBytes;
    if (isVertices) addRows(source_, fields, element.count, cloud_, white);
    rest_.remove_prefix(rowBytes * element.count);
  }

 private:
  void readRows(const Element& element, bool isVertices) {
    for (std::int64_t i = 0; i < element.count; ++i) {
      source_.reached(text_ ? lines_.rest() : rest_);
      Row row{};
      const auto firstLine = lines_.number();
      if (!readRow(element, isVertices, row)) reportCut(element, i);
      if (isVertices) cloud_.add(row);
      if (trim(line_).empty()) continue;
      // A row may continue over several lines. If it then ends in the middle of a line, it has taken values
      // from the next row.
      if (linesOfRow_ > 1)
        throw InputError(fmt::format("line {} has fewer values than the header says", firstLine + 1));
      cloud_.note(fmt::format("rows of {} have more values than the header says; those are left out",
                              excerpt(element.name)));
    }
  }

  // False if the file ends within the row.
  bool readRow(const Element& element, bool isVertices, Row& row) {
    line_ = {};
    linesOfRow_ = 0;
    unsigned filled = 0;
    for (const auto& [name, type, listLength, column, isHarmonic] : element.properties) {
      const bool wanted = isVertices && column && (filled >> *column & 1U) == 0;
      const auto value = take(listLength.value_or(type), wanted || listLength);
      if (!value) return false;
      if (wanted) {
        row.at(*column) = isHarmonic ? *value * kFirstHarmonic + 0.5 : *value;
        filled |= 1U << *column;
      }
      if (!listLength) continue;
      if (std::isnan(*value) || *value < 0 || *value > 1e15)
        throw InputError(fmt::format("a list in {} has the length {}", excerpt(element.name), *value));
      for (auto left = std::llround(*value); left > 0; --left) {
        if (!take(type, false)) return false;
      }
    }
    return true;
  }

  std::optional<double> take(Scalar type, bool wanted) {
    if (!text_) {
      if (std::ssize(rest_) < type.size) return std::nullopt;
      const double value = wanted ? type.read(&rest_.front()) : 0;
      rest_.remove_prefix(type.size);
      return value;
    }
    auto word = takeWord(line_);
    if (word.empty()) ++linesOfRow_;
    while (word.empty()) {
      const auto line = lines_.next();
      if (!line) return std::nullopt;
      word = takeWord(line_ = *line);
    }
    return wanted ? type.rounded(requireNumber(word, lines_)) : 0;
  }

  Source& source_;
  Lines& lines_;
  Cloud& cloud_;
  std::string_view rest_;  ///< of binary data
  std::string_view line_;  ///< of text
  int linesOfRow_ = 0;
  bool text_;
};

}  // namespace

void readPly(Source& source, Cloud& cloud) {
  Lines lines(source.bytes());
  PlyHeader header = parseHeader(lines);
  if (header.encoding != "ascii") sizeUnknownTypes(header, lines.rest().size());
  const auto vertices = std::ranges::find_if(header.elements, [](const Element& element) {
    return element.name == "vertex" || element.name == "vertices";
  });
  if (vertices == header.elements.end()) throw InputError("it has no vertex element");
  if (std::ranges::count(vertices->properties, "packed_position", &Property::name) > 0)
    throw InputError(kCompressedSplatAdvice);
  for (const Column axis : {kX, kY, kZ}) {
    if (std::ranges::count(vertices->properties, std::optional(axis), &Property::column) == 0) {
      throw InputError(fmt::format("its vertices have no property {:c}", 'x' + axis));
    }
  }

  cloud.format = "PLY, " + header.encoding;
  Body body(source, lines, header.encoding, cloud);
  for (const auto& element : header.elements) {
    if (element.properties.empty() || element.count == 0) continue;
    if (&element > &*vertices && body.atEnd()) {
      cloud.note(fmt::format("the header promises {} of {}, and there are none", element.count,
                             excerpt(element.name)));
      return;
    }
    if (&element != &*vertices) cloud.unused.array(element.name);
    body.read(element, &element == &*vertices);
  }
  if (!body.atEnd()) cloud.note("it holds more than its header promises; the rest is left out");
}

}  // namespace ks
