// The specialised forward pass. It applies when the number of points per level is a multiple of 4, and a
// head's channels take 16, 32, 64, 128 or 256 bytes.
#pragma once

#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn {

/// Whether the specialised kernel applies. `vectors` is the number of 16-byte vectors in a head's channels.
bool hasSpecialisation(const Samples& args, int vectors);
/// The rows of the value and of the output must be 16-byte aligned.
KsStatus launchSpecialised(const KsCall& call);

}  // namespace ks::ms_deform_attn
