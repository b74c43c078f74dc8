// The opcodes that protocols 2 to 5 write, as Python's pickletools documents them.
#include "profiling/io/tensors/pickle.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "kernels/core/error.h"
#include "profiling/io/scalar.h"

namespace ks {
namespace {

using Id = Pickle::Id;
using Value = Pickle::Value;
using Kind = Value::Kind;

constexpr std::size_t kMaxValues = 2'000'000;

// clang-format off
enum Opcode : std::uint8_t {
  kMark = '(', kStop = '.', kPop = '0', kPopMark = '1', kNone = 'N', kReduce = 'R', kBuild = 'b', kGlobal = 'c',
  kInt4 = 'J', kInt1 = 'K', kInt2 = 'M', kFloat = 'G', kString4 = 'T', kString1 = 'U', kUnicode4 = 'X',
  kBytes4 = 'B', kBytes1 = 'C', kPersistentId = 'Q', kAppend = 'a', kAppends = 'e', kSetItem = 's', kSetItems = 'u',
  kTuple = 't', kEmptyTuple = ')', kEmptyList = ']', kEmptyDict = '}', kGet1 = 'h', kGet4 = 'j', kPut1 = 'q', kPut4 = 'r',
  kProtocol = 0x80, kNewObject = 0x81, kTuple1 = 0x85, kTuple2 = 0x86, kTuple3 = 0x87, kTrue = 0x88, kFalse = 0x89,
  kLong1 = 0x8a, kUnicode1 = 0x8c, kUnicode8 = 0x8d, kBytes8 = 0x8e, kEmptySet = 0x8f, kAddItems = 0x90,
  kFrozenSet = 0x91, kNewObjectEx = 0x92, kStackGlobal = 0x93, kMemoize = 0x94, kFrame = 0x95, kByteArray8 = 0x96
};
// clang-format on

[[noreturn]] void reportDamagedPickle() { throw InputError("its pickle is damaged"); }

class Parser {
 public:
  Parser(std::string_view& bytes, std::vector<Value>& values) : bytes_(bytes), values_(values) {}

  Id parse() {
    for (auto opcode = count(1); opcode != kStop; opcode = count(1)) {
      if (!pushLiteral(opcode) && !combine(opcode) && !manageStack(opcode))
        throw InputError(
            fmt::format("its pickle is damaged, or older than protocol 2: it has the opcode {:#x}", opcode));
    }
    return pop(1)[0];
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > bytes_.size()) throw InputError("it is cut short, within its pickle");
    return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
  }
  std::uint64_t count(int size) { return unsignedAt(take(size), 0, size); }
  std::string_view line() {
    const std::string_view text = take(bytes_.find('\n'));
    take(1);
    return text;
  }

  bool push(Value value) {
    if (values_.size() == kMaxValues)
      throw InputError(
          fmt::format("its pickle has more than {} objects; save tensors, not lists", kMaxValues));
    stack_.push_back(static_cast<Id>(values_.size()));
    values_.push_back(std::move(value));
    return true;
  }
  bool pushInteger(std::int64_t integer) { return push({.kind = Kind::Integer, .integer = integer}); }
  bool pushText(Kind kind, int lengthBytes) { return push({.kind = kind, .text = take(count(lengthBytes))}); }
  bool pushLong() {
    const std::string_view digits = take(count(1));
    if (digits.size() > 8) return push({});
    std::string wide(8, !digits.empty() && (digits.back() & 0x80) != 0 ? '\xFF' : '\0');
    return pushInteger(Scalar{'I', 8}.readInteger(wide.replace(0, digits.size(), digits).data()));
  }

  std::vector<Id> pop(std::size_t size) {
    if (size > stack_.size()) reportDamagedPickle();
    std::vector<Id> items(stack_.end() - static_cast<std::ptrdiff_t>(size), stack_.end());
    stack_.resize(stack_.size() - size);
    return items;
  }
  std::vector<Id> popToMark() {
    if (marks_.empty()) reportDamagedPickle();
    const std::size_t mark = marks_.back();
    marks_.pop_back();
    return pop(stack_.size() - mark);
  }
  Id top() const {
    if (stack_.empty()) reportDamagedPickle();
    return stack_.back();
  }
  bool extend(std::vector<Id> Value::* list, const std::vector<Id>& more) {
    auto& held = values_[top()].*list;
    held.insert(held.end(), more.begin(), more.end());
    return true;
  }

  // clang-format off
  bool pushLiteral(std::uint64_t opcode) {
    switch (opcode) {
      case kNone: return push({});
      case kTrue: return pushInteger(1);
      case kFalse: return pushInteger(0);
      case kInt1: return pushInteger(static_cast<std::int64_t>(count(1)));
      case kInt2: return pushInteger(static_cast<std::int64_t>(count(2)));
      case kInt4: return pushInteger(static_cast<std::int32_t>(count(4)));
      case kLong1: return pushLong();
      case kFloat: return push({.kind = Kind::Real, .real = Scalar{'F', 8, true}.read(&take(8).front())});
      case kUnicode1: case kString1: return pushText(Kind::Text, 1);
      case kUnicode4: case kString4: return pushText(Kind::Text, 4);
      case kUnicode8: return pushText(Kind::Text, 8);
      case kBytes1: return pushText(Kind::Bytes, 1);
      case kBytes4: return pushText(Kind::Bytes, 4);
      case kBytes8: case kByteArray8: return pushText(Kind::Bytes, 8);
      case kEmptyTuple: case kEmptyList: case kEmptySet: return push({.kind = Kind::Sequence});
      case kEmptyDict: return push({.kind = Kind::Dictionary});
      default: return false;
    }
  }

  bool combine(std::uint64_t opcode) {
    switch (opcode) {
      case kTuple: case kFrozenSet: return push({.kind = Kind::Sequence, .items = popToMark()});
      case kTuple1: case kTuple2: case kTuple3: return push({.kind = Kind::Sequence, .items = pop(opcode - kTuple1 + 1)});
      case kAppend: case kBuild: return extend(&Value::items, pop(1));
      case kAppends: case kAddItems: return extend(&Value::items, popToMark());
      case kSetItem: return extend(&Value::members, pop(2));
      case kSetItems: return extend(&Value::members, popToMark());
      case kNewObjectEx: pop(1); [[fallthrough]];
      case kReduce: case kNewObject: return push({.kind = Kind::Call, .items = pop(2)});
      case kPersistentId: return push({.kind = Kind::Persistent, .items = pop(1)});
      case kGlobal: {
        const std::string_view module = line();
        return push({.kind = Kind::Global, .text = line(), .module = module});
      }
      case kStackGlobal: {
        const auto names = pop(2);
        return push({.kind = Kind::Global, .text = values_[names[1]].text, .module = values_[names[0]].text});
      }
      default: return false;
    }
  }

  bool manageStack(std::uint64_t opcode) {
    if (stack_.size() + marks_.size() + memo_.size() > 3 * kMaxValues) reportDamagedPickle();
    switch (opcode) {
      case kProtocol: take(1); break;
      case kFrame: take(8); break;
      case kMark: marks_.push_back(stack_.size()); break;
      case kPop: pop(1); break;
      case kPopMark: popToMark(); break;
      case kPut1: case kPut4: memo_[count(opcode == kPut1 ? 1 : 4)] = top(); break;
      case kMemoize: memo_.emplace(memo_.size(), top()); break;
      case kGet1: case kGet4: {
        const auto found = memo_.find(count(opcode == kGet1 ? 1 : 4));
        if (found == memo_.end()) reportDamagedPickle();
        stack_.push_back(found->second);
        break;
      }
      default: return false;
    }
    return true;
  }
  // clang-format on

  std::string_view& bytes_;
  std::vector<Value>& values_;
  std::vector<Id> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, Id> memo_;
};

}  // namespace

Pickle::Pickle(std::string_view& bytes) { root_ = Parser(bytes, values_).parse(); }

const Value& Pickle::item(const Value& value, std::size_t index) const {
  if (index >= value.items.size()) reportDamagedPickle();
  return values_.at(value.items[index]);
}

std::string_view Pickle::callee(const Value& value) const {
  return value.kind == Kind::Call ? item(value, 0).text : std::string_view();
}

}  // namespace ks
