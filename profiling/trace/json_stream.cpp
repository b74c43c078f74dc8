#include "profiling/trace/json_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

namespace ks {
namespace {

constexpr unsigned kChunkBytes = 1U << 20U;
constexpr std::size_t kLongestStrayString = 1U << 16U;
constexpr std::size_t kLongestToken = std::size_t{256} << 20U;

bool isBlank(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
bool isOfWord(char c) {
  return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+' ||
         ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

}  // namespace

JsonStream::JsonStream(const std::filesystem::path& path, Progress progress)
    : file_(gzopen(path.c_str(), "rbe"), gzclose),
      fileBytes_(static_cast<double>(std::filesystem::file_size(path))),
      progress_(std::move(progress)) {
  if (!file_) throw InputError("it cannot be opened");
  gzbuffer(file_.get(), kChunkBytes / 4);
  if (more() && std::string_view(buffer_.data(), end_).starts_with("\xEF\xBB\xBF")) at_ = 3;
}

bool JsonStream::more() {
  if (at_ > 0) std::memmove(buffer_.data(), buffer_.data() + at_, end_ - at_);
  passed_ += at_;
  end_ -= std::exchange(at_, 0);
  if (end_ > kLongestToken) throw InputError("a string in it never ends");
  buffer_.resize(std::max(buffer_.size(), end_ + kChunkBytes));
  const int got = gzread(file_.get(), buffer_.data() + end_, kChunkBytes);
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error != Z_OK)
    throw InputError(error == Z_BUF_ERROR ? "it is cut short, in its gzip stream"
                                          : "its gzip stream is damaged");
  end_ += got;
  progress_(static_cast<double>(gzoffset(file_.get())) / fileBytes_);
  return got > 0;
}

void JsonStream::refuse() {
  if (at_ == end_ && !more()) throw InputError("it is cut short: its JSON does not end");
  throw InputError(fmt::format("its JSON is malformed at byte {}", passed_ + at_));
}

char JsonStream::peek() {
  for (; at_ < end_ || more(); ++at_) {
    if (!isBlank(buffer_[at_])) return buffer_[at_];
  }
  return 0;
}

bool JsonStream::take(char wanted) {
  if (peek() != wanted) return false;
  ++at_;
  return true;
}

char JsonStream::ahead(std::size_t distance) {
  while (at_ + distance >= end_) {
    if (!more()) return 0;
  }
  return buffer_[at_ + distance];
}

std::size_t JsonStream::nextQuote(std::size_t from) {
  while (true) {
    const char* text = buffer_.data() + at_;
    for (const std::size_t held = end_ - at_; from < held; from += text[from] == '\\' ? 2 : 1) {
      if (text[from] == '"') return from;
    }
    if (more()) continue;
    at_ = end_;
    refuse();
  }
}

bool JsonStream::endsString(std::size_t quote, Place place) {
  const auto next = [&] {
    for (++quote; isBlank(ahead(quote));) ++quote;
    return ahead(quote);
  };
  const char first = next();
  if (first == 0 || first == '}') return true;
  if (place == Place::Other) return first == ',' || first == ':' || first == ']';
  if (first != ',') return false;
  const char second = next();
  return second == '"' || second == '}' || second == 0;
}

std::size_t JsonStream::closingQuote(Place place) {
  const std::size_t first = nextQuote(1);
  if (endsString(first, place)) return first;
  // The string holds a stray quote. The profiler ends no line within a string, and follows a name by "pid".
  std::size_t length = 1;
  while (ahead(length) != '\n' && ahead(length) != 0 && length < kLongestStrayString) ++length;
  const std::size_t known = std::string_view(buffer_.data() + at_, length).find(R"(", "pid":)", 1);
  // So that a damaged file on one line does not lose an event to a name.
  const auto reachesNextEvent = [&](std::size_t end) {
    return std::string_view(buffer_.data() + at_, end).find(R"("ph":)") != std::string_view::npos;
  };
  if (known != std::string_view::npos && !reachesNextEvent(known)) return known;
  for (std::size_t quote = first + 1; quote < length; ++quote) {
    if (ahead(quote) == '"' && endsString(quote, place) && !reachesNextEvent(quote)) return quote;
  }
  return first;
}

std::string_view JsonStream::quoted(Place place) {
  const std::size_t length = closingQuote(place);
  const std::string_view whole(buffer_.data() + at_, length + 1);
  at_ += whole.size();
  if (whole.find('\\') != std::string_view::npos) {
    // Profilers write Windows paths without escaping them; such a string stays as it is.
    if (const auto parsed = nlohmann::json::parse(whole, nullptr, false); parsed.is_string())
      return unescaped_ = parsed.get<std::string>();
  }
  return whole.substr(1, length - 1);
}

void JsonStream::skipNested() {
  std::size_t depth = 0;
  do {
    const char c = peek();
    if (c == 0) refuse();
    if (c == '"') {
      quoted(Place::Other);
      continue;
    }
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    ++at_;
  } while (depth > 0);
}

std::string_view JsonStream::value() {
  const char first = peek();
  if (first == '"') return quoted(place_);
  if (first == '{' || first == '[') {
    skipNested();
    return {};
  }
  std::size_t length = 0;
  while ((at_ + length < end_ || more()) && isOfWord(buffer_[at_ + length])) ++length;
  if (length == 0 && first != ',' && first != '}') refuse();
  at_ += length;
  return {buffer_.data() + at_ - length, length};
}

}  // namespace ks
