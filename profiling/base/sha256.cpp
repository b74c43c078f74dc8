#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <memory>

#include "profiling/base/files.h"

// OpenSSL's libcrypto, whose ABI is stable. GPU servers have the library but not its headers.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct evp_md_ctx_st;
struct evp_md_st;
evp_md_ctx_st* EVP_MD_CTX_new();
void EVP_MD_CTX_free(evp_md_ctx_st* context);
const evp_md_st* EVP_sha256();
int EVP_DigestInit(evp_md_ctx_st* context, const evp_md_st* type);
int EVP_DigestUpdate(evp_md_ctx_st* context, const void* bytes, std::size_t count);
int EVP_DigestFinal(evp_md_ctx_st* context, unsigned char* digest, unsigned* count);
}
// NOLINTEND(readability-identifier-naming)

namespace ks {

std::string sha256(std::string_view bytes, const Progress& progress) {
  constexpr std::size_t kPiece = std::size_t{1} << 22U;
  const std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestInit(context.get(), EVP_sha256()) != 1)
    throw MachineError("OpenSSL has no SHA-256");
  for (std::size_t at = 0; at < bytes.size(); at += kPiece) {
    if (progress) progress(static_cast<double>(at) / static_cast<double>(bytes.size()));
    EVP_DigestUpdate(context.get(), &bytes[at], std::min(kPiece, bytes.size() - at));
  }
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal(context.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace ks
