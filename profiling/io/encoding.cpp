#include "profiling/io/encoding.h"

#include <fmt/format.h>
#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <memory>

#include "profiling/io/source.h"

namespace ks {

std::string convertText(std::string_view bytes, const char* from, const char* to, double growth) {
  const double most = growth * static_cast<double>(bytes.size());
  requireMemoryToRead(most);
  std::string text(static_cast<std::size_t>(most), '\0');
  iconv_t opened = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw MachineError(fmt::format("iconv cannot convert {}", from));
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  char* in = const_cast<char*>(std::to_address(bytes.begin()));
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter.get(), &in, &unread, &out, &room);
  if (unread > 0)
    throw InputError(fmt::format("it is {} {}, at byte {}",
                                 errno == EINVAL ? "cut short, within a character of" : "not valid", from,
                                 bytes.size() - unread));
  text.resize(text.size() - room);
  return text;
}

}  // namespace ks
