#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/api/error.h"
#include "profiling/inputs/cloud.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

struct Property {
  Scalar type;
  std::optional<Scalar> listLength;
  int axis = -1;
};

struct Element {
  std::string name;
  std::int64_t count;
  std::vector<Property> properties;
};

struct Header {
  std::string encoding;
  std::vector<Element> elements;
};

Scalar scalarNamed(std::string_view name) {
  static const std::map<std::string_view, Scalar> kTypes{
      {"char", {'I', 1}},   {"int8", {'I', 1}},   {"uchar", {'U', 1}},  {"uint8", {'U', 1}},
      {"short", {'I', 2}},  {"int16", {'I', 2}},  {"ushort", {'U', 2}}, {"uint16", {'U', 2}},
      {"int", {'I', 4}},    {"int32", {'I', 4}},  {"uint", {'U', 4}},   {"uint32", {'U', 4}},
      {"int64", {'I', 8}},  {"uint64", {'U', 8}}, {"float", {'F', 4}},  {"float32", {'F', 4}},
      {"double", {'F', 8}}, {"float64", {'F', 8}}};
  const auto found = kTypes.find(name);
  if (found == kTypes.end()) throw InputError("its header has the unknown type " + excerpt(name));
  return found->second;
}

Property parseProperty(const std::vector<std::string_view>& words) {
  if (words.size() >= 5 && words[1] == "list") return {scalarNamed(words[3]), scalarNamed(words[2])};
  const std::string name = lowerCase(words[2]);
  return {scalarNamed(words[1]), std::nullopt,
          name == "x" || name == "y" || name == "z" ? name[0] - 'x' : -1};
}

Header parseHeader(Lines& lines) {
  if (!lowerCase(trim(lines.next().value_or(""))).ends_with("ply"))
    throw InputError("it does not begin with 'ply'");
  Header header;
  while (const auto line = lines.next()) {
    const auto words = splitWords(*line);
    if (words.empty()) continue;
    if (words[0] == "end_header") return header;
    if (lines.rest().empty()) break;
    if (words[0] == "format" && words.size() >= 2) {
      header.encoding = words[1];
    } else if (words[0] == "element" && words.size() >= 3) {
      header.elements.push_back(
          {lowerCase(words[1]), toCount(words[2], fmt::format("the size of {}", excerpt(words[1]))), {}});
    } else if (words[0] == "property" && words.size() >= 3 && !header.elements.empty()) {
      header.elements.back().properties.push_back(parseProperty(words));
    } else if (words[0] == "element" || words[0] == "property") {
      throw InputError(
          fmt::format("line {} of its header is not understood: {}", lines.number(), excerpt(*line)));
    }
  }
  throw InputError("it is cut short: the header has no end_header");
}

class Body {
 public:
  Body(std::string_view bytes, const std::string& encoding)
      : rest_(bytes), text_(encoding == "ascii"), bigEndian_(encoding == "binary_big_endian") {
    if (!text_ && !bigEndian_ && encoding != "binary_little_endian")
      throw InputError("it has the unknown format " + excerpt(encoding));
  }

  bool atEnd() const { return (text_ ? trim(rest_) : rest_).empty(); }

  /// Nothing, if the file ends within the row.
  std::optional<Vector3> row(const Element& element) {
    Vector3 point{};
    for (const auto& property : element.properties) {
      const auto value = take(property.listLength.value_or(property.type));
      if (!value) return std::nullopt;
      if (property.axis >= 0) point[property.axis] = *value;
      if (!property.listLength) continue;
      if (std::isnan(*value) || *value < 0 || *value > 1e15)
        throw InputError(fmt::format("a list in '{}' has the length {}", element.name, *value));
      for (auto left = std::llround(*value); left > 0; --left) {
        if (!take(property.type)) return std::nullopt;
      }
    }
    return point;
  }

 private:
  std::optional<double> take(Scalar type) {
    if (text_) {
      const auto word = takeWord(rest_);
      if (word.empty()) return std::nullopt;
      if (const auto value = toNumber(word)) return type.rounded(*value);
      throw InputError(fmt::format("{} stands where a number should", excerpt(word)));
    }
    if (std::ssize(rest_) < type.size) return std::nullopt;
    const double value = type.read(&rest_.front(), bigEndian_);
    rest_.remove_prefix(type.size);
    return value;
  }

  std::string_view rest_;
  bool text_;
  bool bigEndian_;
};

}  // namespace

Cloud readPly(std::string_view bytes) {
  Lines lines(bytes);
  const Header header = parseHeader(lines);
  const auto vertices = std::ranges::find(header.elements, "vertex", &Element::name);
  if (vertices == header.elements.end()) throw InputError("it has no vertex element");
  for (int axis = 0; axis < 3; ++axis) {
    if (std::ranges::count(vertices->properties, axis, &Property::axis) == 0) {
      throw InputError(fmt::format("its vertices have no property {:c}", 'x' + axis));
    }
  }

  Cloud cloud{"PLY, " + header.encoding, {}, {}};
  Body body(lines.rest(), header.encoding);
  for (const auto& element : header.elements) {
    if (element.properties.empty() || element.count == 0) continue;
    if (&element > &*vertices && body.atEnd()) {
      cloud.notes.push_back(fmt::format("the header promises {} of {}, and there are none", element.count,
                                        excerpt(element.name)));
      break;
    }
    for (std::int64_t i = 0; i < element.count; ++i) {
      const auto point = body.row(element);
      if (!point)
        throw InputError(fmt::format("it is cut short: {} has {} of its {} rows", excerpt(element.name), i,
                                     element.count));
      if (&element == &*vertices) cloud.points.push_back(*point);
    }
  }
  return cloud;
}

}  // namespace ks
