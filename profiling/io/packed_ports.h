// Turns the ports of a packed batch, [N1+N2+...,C], into the padded batch that the ops take, [B,longest,C].
#pragma once

#include "profiling/io/port_names.h"

namespace ks {

struct Unpacked {
  bool wasPacked = false;             ///< the ports were padded, and have their channels last
  std::vector<std::string> dividers;  ///< the tensors, such as `offset`, that divided them into clouds
};

/// Pads the ports, adds their lengths, and makes indices count within their own cloud. What is changed goes
/// to `notes`. Throws InputError, and AmbiguousInput if only some of the ports can be divided.
Unpacked unpackBatch(const Input& input, const OpSpec& spec, const PortNames& names, Arrays& ports,
                     std::vector<std::string>& notes);

}  // namespace ks
