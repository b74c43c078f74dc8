#include "profiling/counters/sass.h"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <initializer_list>

#include "profiling/base/text.h"

namespace ks::sass {
namespace {

using Registers = std::bitset<256>;
using Opcodes = std::initializer_list<std::string_view>;

// How far before an instruction the producer of its operand is looked for.
constexpr std::size_t kMaxDistance = 600;

bool isAnyOf(const Instruction& instruction, Opcodes opcodes) {
  return std::ranges::find(opcodes, opcode(instruction)) != opcodes.end();
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

int numberAt(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

struct Operands {
  Registers written, read;
};

// The first register is the result, unless it is an address or the instruction has no result.
Operands operandsOf(const Instruction& instruction) {
  const std::string_view name = mnemonic(instruction);
  const std::string_view text =
      std::string_view(instruction.sass).substr(instruction.sass.find(name) + name.size());
  const int width = contains(name, ".128") ? 4 : (contains(name, ".64") || isFp64(instruction) ? 2 : 1);
  bool isResult = !contains(name, "SETP");
  Operands operands;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '[') isResult = false;
    if (text[at] != 'R' || std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0) continue;
    if (std::isdigit(static_cast<unsigned char>(text[at + 1])) != 0) {
      const int first = numberAt(text.substr(at + 1));
      for (int part = 0; part < (isResult ? width : 1); ++part)
        (isResult ? operands.written : operands.read).set((first + part) % Registers().size());
    }
    isResult = false;
  }
  return operands;
}

bool usesLongScoreboard(const Instruction& instruction) {
  return isAnyOf(instruction, {"LDG", "LD", "LDL", "ATOM", "ATOMG", "TEX", "TLD", "TLD4", "SULD"});
}

bool usesShortScoreboard(const Instruction& instruction) {
  return isFp64(instruction) || isAnyOf(instruction, {"LDS", "LDSM", "LD", "ATOMS", "SHFL", "MUFU", "F2F",
                                                      "F2I", "I2F", "S2R", "LDC"});
}

// The nearest earlier instruction of that kind whose result `consumer` reads, or else `consumer` itself.
std::size_t producerOf(std::span<const Instruction> code, std::span<const Operands> operands,
                       std::size_t consumer, bool (*isOfKind)(const Instruction&)) {
  Registers wanted = operands[consumer].read;
  for (std::size_t distance = 1; distance <= std::min(consumer, kMaxDistance) && wanted.any(); ++distance) {
    const std::size_t at = consumer - distance;
    if (code[at].costs.executed == 0 || (operands[at].written & wanted).none()) continue;
    if (isOfKind(code[at])) return at;
    wanted &= ~operands[at].written;
  }
  return consumer;
}

// A warp that waits at a barrier is sampled at an instruction just after it.
std::size_t barrierBefore(std::span<const Instruction> code, std::size_t waiting) {
  constexpr std::size_t kMaxAfterBarrier = 8;
  for (std::size_t distance = 1; distance <= std::min(waiting, kMaxAfterBarrier); ++distance) {
    if (isBarrier(code[waiting - distance])) return waiting - distance;
  }
  return waiting;
}

// A warp that has exited waits for its last store or atomic.
std::size_t writeBefore(std::span<const Instruction> code, std::size_t waiting) {
  for (std::size_t at = waiting; at-- > 0;) {
    if (code[at].costs.sectors > 0 && (isAnyOf(code[at], {"STG", "ST"}) || isAtomic(code[at]))) return at;
  }
  return waiting;
}

// Of one execution by one warp. HMMA's shape reads as in .16816, and HGMMA's as in .64x128x16.
double tensorFlopsOf(const Instruction& instruction) {
  constexpr double kWarpsPerWarpgroup = 4;
  const std::string_view name = mnemonic(instruction);
  if (isAnyOf(instruction, {"HMMA", "QMMA"})) {
    for (const auto& [shape, products] :
         {std::pair(".16832", 4096), {".16816", 2048}, {".1688", 1024}, {".1684", 512}, {".884", 256}}) {
      if (contains(name, shape)) return 2.0 * products;
    }
  }
  if (!isAnyOf(instruction, {"HGMMA", "QGMMA", "DMMA"})) return 0;
  double products = 1;
  for (std::size_t at = name.find('.'), axis = 0; at != std::string_view::npos && axis < 3; ++axis) {
    products *= numberAt(name.substr(at + 1));
    at = name.find('x', at + 1);
  }
  return 2 * products / (opcode(instruction) == "DMMA" ? 1 : kWarpsPerWarpgroup);
}

}  // namespace

std::string_view mnemonic(const Instruction& instruction) {
  std::string_view text = instruction.sass;
  const std::string_view first = takeWord(text);
  return first.starts_with('@') ? takeWord(text) : first;
}

std::string_view opcode(const Instruction& instruction) {
  const std::string_view name = mnemonic(instruction);
  return name.substr(0, name.find('.'));
}

bool isLocalAccess(const Instruction& instruction) { return isAnyOf(instruction, {"LDL", "STL"}); }
bool isBarrier(const Instruction& instruction) { return isAnyOf(instruction, {"BAR", "UCGABAR_WAIT"}); }

bool isAtomic(const Instruction& instruction) {
  return isAnyOf(instruction, {"ATOM", "ATOMG", "ATOMS", "RED", "REDG"});
}

bool isFp64(const Instruction& instruction) {
  return isAnyOf(instruction, {"DADD", "DMUL", "DFMA", "DSETP", "DMNMX"}) ||
         (isAnyOf(instruction, {"F2F", "F2I", "I2F", "FRND"}) && contains(mnemonic(instruction), ".F64")) ||
         (opcode(instruction) == "MUFU" && contains(mnemonic(instruction), "64H"));
}

double flopsOf(const Instruction& instruction) {
  // The compiler also uses these two to move a constant, and to widen a half.
  if (contains(instruction.sass, "-RZ, RZ") || mnemonic(instruction) == "HADD2.F32") return 0;
  const double threads = instruction.costs.predicatedOnThreads;
  if (isAnyOf(instruction, {"FADD", "FMUL", "DADD", "DMUL"})) return threads;
  if (isAnyOf(instruction, {"FFMA", "DFMA", "HADD2", "HMUL2", "FADD2", "FMUL2"})) return 2 * threads;
  if (isAnyOf(instruction, {"HFMA2", "FFMA2"})) return 4 * threads;
  return tensorFlopsOf(instruction) * instruction.costs.executed;
}

std::vector<double> samplesByOrigin(std::span<const Instruction> code) {
  std::vector<Operands> operands(code.size());
  std::ranges::transform(code, operands.begin(), operandsOf);
  std::vector<double> samples(code.size());
  for (std::size_t at = 0; at < code.size(); ++at) {
    for (const auto& [reason, count] : code[at].costs.stalls) {
      std::size_t origin = at;
      if (reason == "long_sb") origin = producerOf(code, operands, at, usesLongScoreboard);
      if (reason == "short_sb") origin = producerOf(code, operands, at, usesShortScoreboard);
      if (reason == "barrier") origin = barrierBefore(code, at);
      if (reason == "drain") origin = writeBefore(code, at);
      if (reason != "not_selected") samples[origin] += count;
    }
  }
  return samples;
}

void placeSubroutines(std::span<Instruction> code) {
  std::map<std::size_t, std::size_t> callerByStart;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::string_view text = code[at].sass;
    if (!mnemonic(code[at]).starts_with("CALL.REL") || !contains(text, "0x")) continue;
    std::size_t offset = 0;
    std::from_chars(text.data() + text.rfind("0x") + 2, text.data() + text.size(), offset, 16);
    if (offset / kInstructionBytes >= code.size()) continue;
    std::size_t& caller = callerByStart.try_emplace(offset / kInstructionBytes, at).first->second;
    if (code[at].costs.executed > code[caller].costs.executed) caller = at;
  }
  for (auto call = callerByStart.begin(); call != callerByStart.end(); ++call) {
    const std::size_t end = std::next(call) == callerByStart.end() ? code.size() : std::next(call)->first;
    const std::span body = code.subspan(call->first, end - call->first);
    if (!std::ranges::all_of(body,
                             [&](const Instruction& each) { return each.source == body.front().source; }))
      continue;
    const SourceLine place = code[call->second].source;
    for (Instruction& each : body) each.source = place;
  }
}

bool isSystemHeader(std::string_view path) {
  if (path.starts_with("/usr/include/") || contains(path, "/include/c++/") ||
      contains(path, "-linux/include/") || contains(path, "/triton/language/"))
    return true;
  const auto include = path.rfind("/include/");
  if (include == std::string_view::npos) return false;
  const std::string_view name = path.substr(include + std::string_view("/include/").size());
  return std::ranges::any_of(
      Opcodes{"crt/", "cccl/", "cub/", "cuda/", "cuda_", "thrust/", "cooperative_groups", "sm_", "device_",
              "math_", "ATen/", "c10/", "torch/"},
      [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace ks::sass
