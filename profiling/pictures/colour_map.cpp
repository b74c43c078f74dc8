#include "profiling/pictures/colour_map.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

namespace ks {
namespace {

constexpr std::size_t kStops = 6;
constexpr std::array<std::array<Rgb, kStops>, 5> kRamps{{
    {{{48, 18, 92}, {56, 72, 146}, {38, 122, 150}, {38, 170, 132}, {128, 208, 82}, {250, 232, 60}}},
    {{{8, 6, 20}, {68, 18, 108}, {148, 40, 104}, {220, 80, 60}, {250, 164, 30}, {252, 250, 176}}},
    // Kept dark, so that picks stand out on a dense surface.
    {{{66, 72, 132}, {52, 88, 150}, {40, 108, 160}, {32, 128, 160}, {40, 146, 150}, {70, 162, 136}}},
    // For dots on a cloud in those colours: light enough throughout to stand out from it.
    {{{136, 70, 200}, {186, 84, 190}, {226, 112, 140}, {250, 152, 84}, {252, 204, 60}, {250, 250, 170}}},
    // For a cloud alone, whose lowest points must still show on the dark background.
    {{{88, 84, 190}, {62, 124, 206}, {44, 162, 186}, {66, 194, 140}, {160, 218, 84}, {250, 232, 80}}},
}};

}  // namespace

Rgb ColourMap::operator()(float value) const {
  if (std::isnan(value)) return {110, 110, 110};
  const float fraction =
      logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  const float place = std::fmin(std::fmax(fraction, 0.0F), 1.0F) * (kStops - 1);
  const auto& stops = kRamps.at(static_cast<std::size_t>(ramp));
  const auto below = std::min(static_cast<std::size_t>(place), kStops - 2);
  Rgb colour{};
  for (std::size_t c = 0; c < 3; ++c) {
    colour[c] = static_cast<std::uint8_t>(std::lerp(static_cast<float>(stops[below][c]),
                                                    static_cast<float>(stops[below + 1][c]),
                                                    place - static_cast<float>(below)));
  }
  return colour;
}

Array ColourMap::paint(const Array& values) const {
  Array image(DType::UInt8, {values.dim(0), values.dim(1), 3});
  auto* pixel = image.data<std::uint8_t>();
  for (const float value : values.values<float>()) pixel = std::ranges::copy((*this)(value), pixel).out;
  return image;
}

Rgb colourOfVariant(const std::string& variant) {
  constexpr std::array<unsigned, 6> kForUserVariants{0xCC79A7, 0x0072B2, 0xD55E00,
                                                     0xA83A6B, 0x999933, 0x6A5ACD};
  static std::map<std::string, unsigned> colours{{"reference", 0x8A8F98},
                                                 {"reference-cpu", 0xB8A98F},
                                                 {"cuda-basic", 0x56B4E9},
                                                 {"cuda", 0x009E73},
                                                 {"cpu", 0xE69F00}};
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!colours.contains(variant)) {
    const auto isTaken = [](unsigned colour) {
      return std::ranges::any_of(colours, [&](const auto& entry) { return entry.second == colour; });
    };
    std::size_t place = 0;
    for (const unsigned char letter : variant) place = (31 * place + letter) % 1009;
    for (std::size_t tried = 0;
         tried < kForUserVariants.size() && isTaken(kForUserVariants.at(place % kForUserVariants.size()));
         ++tried)
      ++place;
    colours[variant] = kForUserVariants.at(place % kForUserVariants.size());
  }
  const auto channel = [&](unsigned shift) {
    return static_cast<std::uint8_t>(colours.at(variant) >> shift);
  };
  return {channel(16), channel(8), channel(0)};
}

float percentile(std::span<const float> values, double fraction) {
  std::vector<float> finite;
  std::ranges::copy_if(values, std::back_inserter(finite), [](float value) { return std::isfinite(value); });
  if (finite.empty()) return 0;
  const auto at = finite.begin() + std::lround(fraction * static_cast<double>(finite.size() - 1));
  std::ranges::nth_element(finite, at);
  return *at;
}

}  // namespace ks
