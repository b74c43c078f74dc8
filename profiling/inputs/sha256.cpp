// FIPS 180-4. OpenSSL's uses the processor's own instructions, and is several times faster; the one written
// out here is for GPU servers, which lack its headers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#ifdef KS_WITH_OPENSSL
#include <openssl/evp.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>

#include "profiling/inputs/file.h"

namespace ks {
namespace {

// A multiple of the hash's block.
constexpr std::size_t kPiece = std::size_t{1} << 22U;

template <class Take>
void inPieces(std::string_view bytes, const Progress& progress, Take take) {
  for (std::size_t at = 0; at < bytes.size(); at += kPiece) {
    if (progress) progress(static_cast<double>(at) / static_cast<double>(bytes.size()));
    take(bytes.substr(at, kPiece));
  }
}

#ifndef KS_WITH_OPENSSL
using State = std::array<std::uint32_t, 8>;
constexpr std::size_t kBlock = 64;

// The first 32 bits of the fractions of the square or cube roots of the first primes.
template <std::size_t Count>
std::array<std::uint32_t, Count> rootFractions(bool cube) {
  std::array<std::uint32_t, Count> words{};
  int prime = 1;
  for (auto& word : words) {
    for (int divisor = 0; divisor != prime;) {
      ++prime;
      for (divisor = 2; prime % divisor != 0;) ++divisor;
    }
    const double root = cube ? std::cbrt(prime) : std::sqrt(prime);
    word = static_cast<std::uint32_t>(std::ldexp(root - std::floor(root), 32));
  }
  return words;
}

void compress(State& state, std::string_view block) {
  using std::rotr;
  static const auto kRounds = rootFractions<64>(true);
  std::array<std::uint32_t, 64> w{};
  for (std::size_t i = 0; i < kBlock; ++i) w[i / 4] = w[i / 4] << 8U | static_cast<unsigned char>(block[i]);
  for (int i = 16; i < 64; ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3U) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10U);
  }
  State v = state;
#pragma GCC unroll 8
  for (int i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = v;
    const auto one = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + kRounds[i] + w[i];
    const auto two = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    v = {one + two, a, b, c, d + one, e, f, g};
  }
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += v[i];
}

#endif

}  // namespace

#ifdef KS_WITH_OPENSSL
std::string sha256(std::string_view bytes, const Progress& progress) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) != 1)
    throw MachineError("OpenSSL has no SHA-256");
  inPieces(bytes, progress,
           [&](std::string_view piece) { EVP_DigestUpdate(context.get(), piece.data(), piece.size()); });
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}
#else
std::string sha256(std::string_view bytes, const Progress& progress) {
  State state = rootFractions<8>(false);
  const std::size_t whole = bytes.size() / kBlock * kBlock;
  std::string tail(bytes.substr(whole));
  tail.push_back('\x80');
  while (tail.size() % kBlock != kBlock - 8) tail.push_back('\0');
  for (int shift = 56; shift >= 0; shift -= 8)
    tail.push_back(static_cast<char>(std::uint64_t{bytes.size()} * 8 >> shift));
  const auto take = [&](std::string_view part) {
    for (std::size_t at = 0; at < part.size(); at += kBlock) compress(state, part.substr(at, kBlock));
  };
  inPieces(bytes.substr(0, whole), progress, take);
  take(tail);
  return fmt::format("{:08x}", fmt::join(state, ""));
}
#endif

}  // namespace ks
