#include "kernels/libtorch/script_source.h"

#include <algorithm>
#include <cstdint>
#include <regex>

#include "kernels/core/error.h"

namespace ks {
namespace {

constexpr auto kNone = std::string_view::npos;

// A logical line of Python, which brackets, backslashes and triple quotes can spread over several.
struct Statement {
  std::string_view text;
  /// Without comments, with one space for any run of them, and with "" for each string.
  std::string code;
};

std::size_t endOfString(std::string_view source, std::size_t start) {
  const std::string triple(3, source[start]);
  const std::string quote = source.substr(start).starts_with(triple) ? triple : triple.substr(2);
  for (std::size_t i = start + quote.size(); i < source.size(); i += source[i] == '\\' ? 2 : 1) {
    if (source.substr(i).starts_with(quote)) return i + quote.size();
    if (source[i] == '\n' && quote.size() == 1) return i;
  }
  return source.size();
}

Statement firstStatement(std::string_view source) {
  std::string code;
  int depth = 0;
  std::size_t i = 0;
  while (i < source.size() && (source[i] != '\n' || depth > 0)) {
    const char c = source[i];
    if (c == '#') {
      i = std::min(source.find('\n', i), source.size());
    } else if (c == '"' || c == '\'') {
      i = endOfString(source, i);
      code += "\"\"";
    } else if (c == '\\' || std::isspace(static_cast<unsigned char>(c)) != 0) {
      if (!code.empty() && code.back() != ' ') code += ' ';
      i += c == '\\' ? 2 : 1;
    } else {
      if (std::string_view("([{").find(c) != kNone) ++depth;
      if (std::string_view(")]}").find(c) != kNone) --depth;
      code += source[i++];
    }
  }
  if (code.ends_with(' ')) code.pop_back();
  return {source.substr(0, i + 1), code};
}

// TorchScript has these names with the same meaning, or else refuses them where they are used. And a
// reference always runs in inference mode.
bool changesNothing(const std::string& code) {
  constexpr std::size_t kLongest = 500;  // std::regex recurses for each character
  static const std::regex kHarmless(
      R"re([rRuU]?"")re"
      R"(|import ((torch(\.nn(\.functional)?)?|torch\.nn as nn|torch\.nn\.functional as F|math|typing)( ?, ?|$))+)"
      R"(|from torch import \(? ?((Tensor|nn) ?,? ?)+\)?|from torch\.nn import functional as F)"
      R"(|from typing import \(? ?([A-Z]\w+ ?(, ?|\)|$))+\)?|from __future__ import annotations)"
      R"(|@torch\.(no_grad|inference_mode)(\(\))?)");
  return code.size() <= kLongest && std::regex_match(code, kHarmless);
}

// Python does not run this block either, in a file that it imports.
bool isMainGuard(const Statement& statement) {
  return statement.code.starts_with("if __name__ == \"\":") &&
         statement.text.substr(0, 30).find("__main__") != kNone;
}

[[noreturn]] void refuse(const std::string& file, std::ptrdiff_t line, const Statement& statement) {
  constexpr std::size_t kMaxQuoted = 80;
  const std::string quoted(statement.text.substr(0, std::min(statement.text.find('\n'), kMaxQuoted)));
  throw InputError(
      file + ":" + std::to_string(line) + ": `" + quoted +
      "` cannot be honoured, since only the file's functions are read, as unfused TorchScript, and no "
      "Python runs. Remove it" +
      (statement.code.starts_with('@') ? "" : ", or move it into the function"));
}

}  // namespace

std::string functionsIn(const std::string& file, std::string source) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (source.starts_with(kByteOrderMark)) source.erase(0, kByteOrderMark.size());
  std::erase(source, '\r');
  const std::regex functional(R"(\b(torch\.nn\.functional|F)\.)");
  enum class Block : std::uint8_t { None, Function, Main };
  Block block = Block::None;
  std::string kept;
  std::ptrdiff_t line = 1;
  for (std::string_view rest = source; !rest.empty();) {
    const Statement statement = firstStatement(rest);
    const bool isInBlock = block != Block::None && (rest[0] == ' ' || rest[0] == '\t');
    if (!statement.code.empty() && !isInBlock) {
      block = statement.code.starts_with("def ") ? Block::Function
                                                 : (isMainGuard(statement) ? Block::Main : Block::None);
      if (block == Block::None && !changesNothing(statement.code)) refuse(file, line, statement);
    }
    const auto lines = std::ranges::count(statement.text, '\n');
    if (block == Block::Function) {
      kept += std::regex_replace(std::string(statement.text), functional, "torch.");
    } else {
      for (std::ptrdiff_t i = 0; i < lines; ++i) kept += "#\n";
    }
    line += lines;
    rest.remove_prefix(statement.text.size());
  }
  return kept + "\n";
}

}  // namespace ks
