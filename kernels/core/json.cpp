#include "kernels/core/json.h"

#include <nlohmann/json.hpp>

namespace ks {

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ks
