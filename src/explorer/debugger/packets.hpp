// The framing and the encodings of gdb's remote protocol. What arrives may be anything.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fastlock::explorer::debugger {

constexpr std::size_t longest_packet = 0x10000;

class PacketReader {
 public:
  enum class Found {
    nothing,
    packet,
    damaged,  // Its checksum is wrong, or it is too long.
    interrupt,
    request_to_repeat,
  };

  Found take(char byte);
  const std::string& packet() const { return packet_; }

 private:
  enum class Place { outside, body, checksum } place_ = Place::outside;
  std::string packet_;
  std::string checksum_;
};

std::string framed(std::string_view body, char start = '$');
std::string escaped(std::string_view bytes);

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view digits);
std::optional<std::uint64_t> hex_number(std::string_view digits);
// Exactly `count` of them, with commas between.
std::optional<std::vector<std::uint64_t>> hex_numbers(std::string_view text, std::size_t count);

}  // namespace fastlock::explorer::debugger
