// The tensors, NumPy arrays and numbers in a file from torch.save, at any depth of dictionaries, sequences
// and objects. They are recognised by the calls that would rebuild them, and no call is made.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "profiling/base/text.h"
#include "profiling/io/encoding.h"
#include "profiling/io/tensors/listing.h"
#include "profiling/io/tensors/pickle.h"
#include "profiling/io/tensors/zip.h"

namespace ks {
namespace {

using Value = Pickle::Value;
using Kind = Value::Kind;
using Fetch = decltype(ArrayListing::Entry::fetch);

// The magic number that begins the legacy format.
constexpr std::string_view kLegacyMark = "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19";

[[noreturn]] void reportDamagedTensor() { throw InputError("a tensor in it is damaged"); }

// The element type of a storage class or a dtype. For a type that is not a real number, the result is not
// valid() but has the right size.
Scalar typeNamed(std::string_view name) {
  static const std::map<std::string_view, Scalar> kTypes{{"FloatStorage", {'F', 4}},
                                                         {"DoubleStorage", {'F', 8}},
                                                         {"HalfStorage", {'F', 2}},
                                                         {"BFloat16Storage", {'B', 2}},
                                                         {"LongStorage", {'I', 8}},
                                                         {"IntStorage", {'I', 4}},
                                                         {"ShortStorage", {'I', 2}},
                                                         {"CharStorage", {'I', 1}},
                                                         {"ByteStorage", {'U', 1}},
                                                         {"BoolStorage", {'U', 1}},
                                                         {"uint16", {'U', 2}},
                                                         {"uint32", {'U', 4}},
                                                         {"uint64", {'U', 8}},
                                                         {"ComplexFloatStorage", {'?', 8}},
                                                         {"ComplexDoubleStorage", {'?', 16}},
                                                         {"QInt32Storage", {'?', 4}}};
  const auto found = kTypes.find(name);
  return found == kTypes.end() ? Scalar{'?', 1} : found->second;
}

struct Storage {
  std::size_t bytes;
  Fetch fetch;
  double bufferBytes = 0;
};

class Walker {
 public:
  Walker(const Pickle& pickle, std::map<std::string, Storage> storages, bool bigEndian)
      : pickle_(pickle), storages_(std::move(storages)), bigEndian_(bigEndian) {}

  ArrayListing list() {
    walk(pickle_.root(), "", 0);
    if (listing_.entries.size() == 1 && listing_.entries[0].name.empty()) listing_.entries[0].name = "array";
    return std::move(listing_);
  }

 private:
  const Value& item(const Value& value, std::size_t index) const { return pickle_.item(value, index); }
  void skip(const std::string& name, std::string reason) {
    listing_.skipped.push_back({name.empty() ? "the saved object" : name, std::move(reason)});
  }

  Shape integersIn(const Value& sequence) const {
    Shape integers;
    for (const auto id : sequence.items) {
      if (pickle_[id].kind != Kind::Integer || pickle_[id].integer < 0 || integers.size() == 32)
        reportDamagedTensor();
      integers.push_back(pickle_[id].integer);
    }
    return integers;
  }

  void walk(const Value& value, const std::string& name, int depth) {
    constexpr int kMaxDepth = 32;
    constexpr int kMaxVisits = 100'000;
    if (++visits_ > kMaxVisits || name.size() > 4096)
      throw InputError("it holds too many nested objects; save only the tensors");
    if (depth > kMaxDepth || !inside_.insert(&value).second) return;
    if (value.kind == Kind::Integer) addNumber(name, {'I', 8}, value.integer);
    if (value.kind == Kind::Real) addNumber(name, {'F', 8}, value.real);
    // A dtype such as torch.float16 is a global.
    if (value.kind == Kind::Text || value.kind == Kind::Bytes || value.kind == Kind::Global)
      listing_.addText(name.empty() ? "the saved object" : name, value.text);
    if (value.kind == Kind::Sequence) walkSequence(value, name, depth);
    if (value.kind == Kind::Call) walkCall(value, name, depth);
    for (std::size_t i = 0; i + 1 < value.members.size(); i += 2) {
      const Value& key = pickle_[value.members[i]];
      walk(pickle_[value.members[i + 1]],
           below(name, key.kind == Kind::Text ? std::string(key.text) : std::to_string(key.integer)),
           depth + 1);
    }
    inside_.erase(&value);
  }

  static std::string below(const std::string& name, const std::string& key) {
    return name.empty() ? key : name + "/" + key;
  }

  void walkSequence(const Value& sequence, const std::string& name, int depth) {
    const auto isPlain = [&](Pickle::Id id) { return pickle_[id].kind < Kind::Sequence; };
    const auto holdsNoArray = [&](Pickle::Id id) {
      return isPlain(id) ||
             (pickle_[id].kind == Kind::Sequence && std::ranges::all_of(pickle_[id].items, isPlain));
    };
    const auto isInteger = [&](Pickle::Id id) { return pickle_[id].kind == Kind::Integer; };
    const auto isNumber = [&](Pickle::Id id) { return isInteger(id) || pickle_[id].kind == Kind::Real; };
    if (!sequence.items.empty() && std::ranges::all_of(sequence.items, isNumber))
      return std::ranges::all_of(sequence.items, isInteger) ? addList<std::int64_t>(name, {'I', 8}, sequence)
                                                            : addList<double>(name, {'F', 8}, sequence);
    if (std::ranges::all_of(sequence.items, holdsNoArray))
      return skip(name, "it is a Python list or tuple, not a tensor");
    for (std::size_t i = 0; i < sequence.items.size(); ++i)
      walk(item(sequence, i), below(name, std::to_string(i)), depth + 1);
  }

  void walkCall(const Value& call, const std::string& name, int depth) {
    const std::string_view function = pickle_.callee(call);
    const Value& arguments = item(call, 1);
    if (function.starts_with("_rebuild_tensor")) return addTensor(name, arguments, function.ends_with("v3"));
    if (function.starts_with("_rebuild_parameter")) return walk(item(arguments, 0), name, depth + 1);
    if (function == "_rebuild_from_type_v2" && item(arguments, 0).text.starts_with("_rebuild_tensor"))
      return addTensor(name, item(arguments, 2), item(arguments, 0).text.ends_with("v3"));
    if (function == "_reconstruct") {
      const Value& state = item(call, 2);
      return addNumpy(name, item(state, 2), integersIn(item(state, 1)), item(state, 3).integer != 0,
                      item(state, 4));
    }
    if (function == "_frombuffer")
      return addNumpy(name, item(arguments, 1), integersIn(item(arguments, 2)),
                      item(arguments, 3).text == "F", item(arguments, 0));
    if (function == "scalar") return addNumpy(name, item(arguments, 0), {}, false, item(arguments, 1));
    // Any other object shows what it holds in its attributes, unless it is a kind of dictionary.
    if (!call.members.empty() || function == "OrderedDict") return;
    if (call.items.size() > 2) return walk(item(call, 2), name, depth + 1);
    skip(name, fmt::format("only {} could make it, and a pickle's code is never run",
                           excerpt(fmt::format("{}.{}", item(call, 0).module, function))));
  }

  // A list of numbers, such as a layer's radii or a batch's offsets, is an array with one axis.
  template <class T>
  void addList(const std::string& name, Scalar type, const Value& list) {
    constexpr std::size_t kMaxLength = 4096;
    if (list.items.size() > kMaxLength) return skip(name, "it is a long Python list, not a tensor");
    std::string bytes;
    for (const auto id : list.items) {
      const Value& value = pickle_[id];
      const T number =
          value.kind == Kind::Integer ? static_cast<T>(value.integer) : static_cast<T>(value.real);
      bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    }
    listing_.add({name, Tensor::plain(type, {std::ssize(list.items)}),
                  [bytes](std::string& buffer) { return std::string_view(buffer = bytes); }});
  }

  template <class T>
  void addNumber(const std::string& name, Scalar type, T number) {
    listing_.add({name, Tensor::plain(type, {}), [number](std::string& buffer) {
                    return std::string_view(
                        buffer.assign(reinterpret_cast<const char*>(&number), sizeof number));
                  }});
  }

  // The arguments are the storage, an offset, the shape and the strides.
  void addTensor(const std::string& name, const Value& arguments, bool namesDtype) {
    const Value& id = item(item(arguments, 0), 0);
    Scalar type = typeNamed(namesDtype ? item(arguments, 6).text : item(id, 1).text);
    type.bigEndian = bigEndian_;
    if (!type.valid()) return skip(name, "its elements are not real numbers of 8 bits or more");
    const auto storage = storages_.find(std::string(item(id, 2).text));
    if (storage == storages_.end()) throw InputError(fmt::format("the data of {} is missing", excerpt(name)));
    const Shape shape = integersIn(item(arguments, 2));
    const Shape strides = integersIn(item(arguments, 3));
    const std::int64_t offset = item(arguments, 1).integer;
    if (strides.size() != shape.size() || offset < 0) reportDamagedTensor();
    const Tensor tensor = Tensor::plain(type, shape);
    const std::size_t count = byteCount(DType::UInt8, shape);
    if (count == 0) return listing_.add({name, tensor});
    auto last = static_cast<double>(offset);
    bool contiguous = true;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      last += static_cast<double>(shape[axis] - 1) * static_cast<double>(strides[axis]);
      contiguous =
          contiguous && (shape[axis] == 1 || std::cmp_equal(strides[axis], tensor.stride(axis) / type.size));
    }
    if ((last + 1) * type.size > static_cast<double>(storage->second.bytes)) reportDamagedTensor();
    const auto fetch = [=, whole = storage->second.fetch](std::string& buffer) {
      std::string unpacked;
      const std::string_view elements = whole(contiguous ? buffer : unpacked).substr(offset * type.size);
      return contiguous ? elements
                        : std::string_view(buffer = compacted(elements, shape, strides, type.size));
    };
    listing_.add({name, tensor, fetch,
                  storage->second.bufferBytes + (contiguous ? 0 : static_cast<double>(count) * type.size)});
  }

  static std::string compacted(std::string_view elements, const Shape& shape, const Shape& strides,
                               int size) {
    const std::size_t count = byteCount(DType::UInt8, shape);
    std::string bytes;
    bytes.reserve(count * size);
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t place = 0;
      for (std::size_t axis = shape.size(), rest = i; axis-- > 0; rest /= shape[axis])
        place += (rest % shape[axis]) * strides[axis];
      bytes += elements.substr(place * size, size);
    }
    return bytes;
  }

  void addNumpy(const std::string& name, const Value& dtype, const Shape& shape, bool columnMajor,
                const Value& data) {
    const std::string_view code = item(item(dtype, 1), 0).text;
    if (code.find_first_of("US") == 0 && byteCount(DType::UInt8, shape) == 1)
      return listing_.addText(name,
                              pickle_.callee(data) == "encode" ? item(item(data, 1), 0).text : data.text);
    if (code.find_first_of("fiub") != 0) return skip(name, "its elements are not real numbers");
    Tensor tensor = Tensor::plain(numpyScalar(std::string(item(item(dtype, 2), 1).text).append(code)), shape);
    if (!tensor.type.valid()) reportDamagedTensor();
    tensor.columnMajor = columnMajor;
    // Protocol 2 has no bytes, so it stores them as text that is to be encoded as Latin-1.
    if (pickle_.callee(data) == "encode") {
      const std::string_view text = item(item(data, 1), 0).text;
      tensor.requireElementsIn(text.size());
      const auto decode = [text](std::string& buffer) {
        return std::string_view(buffer = convertText(text, "UTF-8", "ISO-8859-1", 1));
      };
      return listing_.add({name, tensor, decode, static_cast<double>(text.size())});
    }
    tensor.bind(data.text);
    listing_.add({name, tensor});
  }

  const Pickle& pickle_;
  std::map<std::string, Storage> storages_;
  bool bigEndian_;
  ArrayListing listing_{"torch.save"};
  std::set<const Value*> inside_;
  int visits_ = 0;
};

// The members are NAME/data.pkl, and NAME/data/KEY for each storage.
ArrayListing listArchive(Source& source) {
  std::map<std::string, Storage> storages;
  std::optional<ZipMember> pickled;
  bool bigEndian = false;
  for (const auto& member : listZip(source.bytes())) {
    const std::string name = member.name.substr(member.name.find('/') + 1);
    if (name == "data.pkl") pickled = member;
    if (name == "byteorder") bigEndian = member.start(3) == "big";
    if (name.starts_with("data/"))
      storages[name.substr(5)] = {
          member.size, [&source, member](std::string& buffer) { return member.unpack(source, buffer); },
          member.deflated ? static_cast<double>(member.size) : 0};
  }
  if (!pickled) throw InputError("it is a ZIP archive with no data.pkl, so it is not from torch.save");
  if (pickled->deflated) requireMemoryToRead(static_cast<double>(pickled->size));
  const auto buffer = std::make_shared<std::string>();
  std::string_view bytes = pickled->unpack(source, *buffer);
  ArrayListing listing = Walker(Pickle(bytes), std::move(storages), bigEndian).list();
  listing.owner = buffer;
  return listing;
}

// The legacy format is five pickles: a magic number, a version, system information, the object, and its
// storages' keys. Each storage's length and elements follow. Only the object's pickle gives the size of those
// elements.
ArrayListing listLegacy(std::string_view bytes) {
  for (int header = 0; header < 3; ++header) static_cast<void>(Pickle(bytes));
  const Pickle object(bytes);
  std::map<std::string_view, int> sizes;
  for (const Value& value : object.values()) {
    if (value.kind == Kind::Persistent && object.item(object.item(value, 0), 0).text == "storage")
      sizes[object.item(object.item(value, 0), 2).text] =
          typeNamed(object.item(object.item(value, 0), 1).text).size;
  }
  const Pickle keys(bytes);
  std::map<std::string, Storage> storages;
  for (const auto id : keys.root().items) {
    const auto size = sizes.find(keys[id].text);
    if (size == sizes.end()) reportDamagedTensor();
    const std::uint64_t count = unsignedAt(bytes, 0, 8);
    if (count > (bytes.size() - 8) / size->second) throw InputError("it is cut short, within a tensor");
    const std::string_view data = bytes.substr(8, count * size->second);
    storages[std::string(size->first)] = {data.size(), [data](std::string& /*buffer*/) { return data; }};
    bytes.remove_prefix(8 + data.size());
  }
  return Walker(object, std::move(storages), false).list();
}

}  // namespace

// The archive's first member is its pickle, or in TorchScript's, a storage.
bool isTorchSave(std::string_view bytes) {
  if (bytes.starts_with('\x80')) return bytes.substr(0, 32).find(kLegacyMark) != std::string_view::npos;
  if (!bytes.starts_with("PK\3\4") || bytes.size() < 30) return false;
  const std::string_view first = bytes.substr(30, unsignedAt(bytes, 26, 2));
  return first.ends_with("/data.pkl") || first.ends_with("/data/0");
}

ArrayListing listTorch(Source& source) {
  return source.bytes().starts_with("PK") ? listArchive(source) : listLegacy(source.bytes());
}

}  // namespace ks
