#pragma once

#include <arpa/inet.h>

#include <stdexcept>

#include "profiling/base/descriptor.h"

namespace ks::test {

/// On the loopback address.
inline int freePort() {
  const Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener.get(), generic, size) != 0 || getsockname(listener.get(), generic, &size) != 0)
    throw std::runtime_error("there is no free port");
  return ntohs(address.sin_port);
}

}  // namespace ks::test
