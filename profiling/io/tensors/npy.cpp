// The header is a Python dictionary of `descr`, `fortran_order` and `shape`.
#include <fmt/format.h>

#include <utility>

#include "kernels/core/error.h"
#include "profiling/base/text.h"
#include "profiling/io/tensors/tensor.h"

namespace ks {
namespace {

constexpr int kDeepest = 16;
constexpr std::size_t kMaxAxes = 32;
constexpr std::size_t kLargestItem = 1 << 24;

// A string or a bare word; or the items between brackets of any kind, with a dictionary's keys and values in
// turn.
struct Literal {
  std::string_view text;
  std::vector<Literal> items;
  bool isList = false;
};

[[noreturn]] void reportDamage() { throw InputError("its .npy header is damaged"); }

Literal takeLiteral(std::string_view& text, int depth) {
  text = trim(text);
  if (text.empty() || depth > kDeepest) reportDamage();
  Literal literal;
  if (const auto bracket = std::string_view("([{").find(text[0]); bracket != std::string_view::npos) {
    literal.isList = true;
    for (text.remove_prefix(1);;) {
      text.remove_prefix(std::min(text.find_first_not_of(" ,:\n"), text.size()));
      if (text.starts_with(std::string_view(")]}")[bracket])) break;
      literal.items.push_back(takeLiteral(text, depth + 1));
    }
    text.remove_prefix(1);
    return literal;
  }
  if (text.starts_with("u'")) text.remove_prefix(1);
  const bool quoted = text[0] == '\'' || text[0] == '"';
  const auto end = quoted ? text.find(text[0], 1) : text.find_first_of(" ,:)]}");
  if (end == std::string_view::npos || end == 0) reportDamage();
  literal.text = quoted ? text.substr(1, end - 1) : text.substr(0, end);
  text.remove_prefix(quoted ? end + 1 : end);
  return literal;
}

Shape shapeOf(const Literal& literal) {
  if (literal.items.size() > kMaxAxes) reportDamage();
  const auto extent = [](std::string_view text) {
    return toCount(text.substr(0, text.find('L')), "an extent of its shape");
  };
  if (!literal.isList) return {extent(literal.text)};
  Shape shape;
  for (const auto& item : literal.items) shape.push_back(extent(item.text));
  return shape;
}

// Nested fields keep their own names.
void addMembers(const Literal& descr, Tensor& tensor) {
  for (const auto& field : descr.items) {
    if (field.items.size() < 2) reportDamage();
    const std::size_t count = field.items.size() > 2 ? byteCount(DType::UInt8, shapeOf(field.items[2])) : 1;
    if (count > kLargestItem) reportDamage();
    const std::size_t start = tensor.itemBytes;
    if (field.items[1].isList) {
      addMembers(field.items[1], tensor);
    } else {
      const Scalar type = numpyScalar(field.items[1].text);
      const Literal& name = field.items[0].items.empty() ? field.items[0] : field.items[0].items.back();
      if (type.valid()) tensor.members.push_back({std::string(name.text), type, start, count});
      tensor.itemBytes += type.size;
    }
    tensor.itemBytes = start + (tensor.itemBytes - start) * count;
    if (tensor.itemBytes > kLargestItem) reportDamage();
    if (count == 0)
      std::erase_if(tensor.members, [&](const Tensor::Member& member) { return member.offset >= start; });
  }
}

}  // namespace

Scalar numpyScalar(std::string_view descr) {
  const bool bigEndian = descr.starts_with('>');
  if (descr.find_first_of("<>|=") == 0) descr.remove_prefix(1);
  if (descr.starts_with('O'))
    throw NotNumbers("it holds pickled Python objects, which are never loaded; save plain arrays");
  if (descr.empty()) reportDamage();
  const auto size = toCount(descr.substr(1, descr.find('[') - 1), "the size of its type");
  if (std::cmp_greater(size, kLargestItem)) reportDamage();
  const auto kind = std::string_view("fiub").find(descr[0]);
  return {kind == std::string_view::npos ? '?' : std::string_view("FIUU")[kind],
          static_cast<int>(size) * (descr[0] == 'U' ? 4 : 1), bigEndian};
}

Tensor parseNpyHeader(std::string_view bytes, std::size_t* headerBytes) {
  if (!bytes.starts_with("\x93NUMPY")) throw InputError("it is not a .npy file");
  const auto version = unsignedAt(bytes, 6, 1);
  if (version < 1 || version > 3)
    throw InputError(fmt::format("it is of .npy version {}, and only 1 to 3 are known", version));
  const int lengthBytes = version == 1 ? 2 : 4;
  const std::size_t length = unsignedAt(bytes, 8, lengthBytes);
  std::string_view text = bytes.substr(8 + lengthBytes, length);
  if (text.size() < length) throw InputError("it is cut short, within its header");
  if (length > kLargestItem / 16) reportDamage();
  if (headerBytes != nullptr) *headerBytes = 8 + lengthBytes + length;

  const Literal dictionary = takeLiteral(text, 0);
  const auto entry = [&](std::string_view key) -> const Literal& {
    for (std::size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
      if (dictionary.items[i].text == key) return dictionary.items[i + 1];
    }
    reportDamage();
  };
  Tensor tensor;
  tensor.shape = shapeOf(entry("shape"));
  tensor.columnMajor = entry("fortran_order").text == "True";
  const Literal& descr = entry("descr");
  tensor.structured = descr.isList;
  if (tensor.structured) {
    addMembers(descr, tensor);
    return tensor;
  }
  tensor.type = numpyScalar(descr.text);
  tensor.itemBytes = tensor.type.size;
  if (tensor.type.valid()) return tensor;
  const bool isOneString = descr.text.find_first_of("US") <= 1 && byteCount(DType::UInt8, tensor.shape) == 1;
  throw NotNumbers(fmt::format("its elements, of the type {}, are not real numbers", excerpt(descr.text)),
                   isOneString ? bytes.substr(8 + lengthBytes + length, tensor.itemBytes) : "");
}

Tensor parseNpy(std::string_view bytes) {
  std::size_t headerBytes = 0;
  Tensor tensor = parseNpyHeader(bytes, &headerBytes);
  tensor.bind(bytes.substr(headerBytes));
  return tensor;
}

}  // namespace ks
