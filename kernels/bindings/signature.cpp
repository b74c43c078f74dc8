#include "kernels/bindings/signature.h"

#include <algorithm>
#include <string>

namespace ks::bind {

Port::Port(const char* portName, std::string_view portShape, Elements accepted, bool isOptional, bool isExtra)
    : name(portName), shape(portShape), elements(accepted), optional(isOptional), extra(isExtra) {
  for (std::size_t begin = 0; begin < shape.size();) {
    const std::string_view text = shape.substr(begin, shape.find(',', begin) - begin);
    const std::size_t sign = text.find_first_of("*/");
    const std::size_t plus = std::min(text.find('+'), text.size());
    axes.push_back(sign == std::string_view::npos
                       ? Axis{text.substr(0, plus), {}}
                       : Axis{text.substr(0, sign), text.substr(sign + 1, plus - sign - 1), text[sign]});
    if (plus < text.size()) axes.back().addend = std::stol(std::string(text.substr(plus + 1)));
    begin += text.size() + 1;
  }
}

bool Port::takes(Element element) const {
  using enum Elements;
  switch (element) {
    case Element::Float32:
      return elements == Float32 || elements == Floating;
    case Element::Float16:
    case Element::BFloat16:
      return elements == Floating;
    case Element::Int32:
      return elements == Int32 || elements == Index;
    case Element::Int64:
      return elements == Int64 || elements == Index;
    case Element::Other:
      break;
  }
  return false;
}

const Signature* findSignature(std::string_view name) {
  const auto found = std::ranges::find(signatures(), name, &Signature::name);
  return found == signatures().end() ? nullptr : &*found;
}

}  // namespace ks::bind
