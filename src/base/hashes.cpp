// Hashes that are the same on every host and under every compiler.
#include "base/hashes.hpp"

#include "base/text.hpp"

namespace fastlock::inline base {

std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hex_digits(hash);
}

}  // namespace fastlock::inline base
