// Image readers. Each throws InputError with the cause; the caller adds the file's name.
#pragma once

#include <string_view>

#include "kernels/api/array.h"

namespace ks {

struct Image {
  Array samples;  ///< [H,W,3] uint16, as stored: no gamma, no scaling. Grey is repeated and alpha dropped.
  int bitDepth = 8;
};

bool isPng(std::string_view bytes);
Image readPng(std::string_view bytes);

bool isPfm(std::string_view bytes);
/// The first channel, as [H,W] float32 from the top row down.
Array readPfm(std::string_view bytes);

}  // namespace ks
