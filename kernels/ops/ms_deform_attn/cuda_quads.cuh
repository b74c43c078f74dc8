// The forward pass where a level's points come in fours, and a head's channels are 16 to 256 bytes.
#pragma once

#include "kernels/ops/ms_deform_attn/launchers.h"

namespace ks::ms_deform_attn {

/// `vectors` are those of 16 bytes in a head's channels.
bool hasSpecialisation(const Samples& args, int vectors);
KsStatus launchSpecialised(const KsCall& call);

}  // namespace ks::ms_deform_attn
