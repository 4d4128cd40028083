// The framing and the encodings of gdb's remote protocol.
#include "explorer/debugger/packets.hpp"

#include <charconv>

#include "base/text.hpp"

namespace fastlock::explorer::debugger {
namespace {

std::uint64_t checksum_of(std::string_view body) {
  std::uint64_t sum = 0;
  for (const char byte : body) sum += static_cast<unsigned char>(byte);
  return sum % 256;
}

}  // namespace

PacketReader::Found PacketReader::take(char byte) {
  if (byte == '$') {
    place_ = Place::body;
    packet_.clear();
    checksum_.clear();
  } else if (place_ == Place::outside) {
    if (byte == '\3') return Found::interrupt;
    if (byte == '-') return Found::request_to_repeat;
  } else if (place_ == Place::checksum) {
    checksum_ += byte;
    if (checksum_.size() < 2) return Found::nothing;
    place_ = Place::outside;
    const bool is_whole = packet_.size() <= longest_packet && hex_number(checksum_) == checksum_of(packet_);
    return is_whole ? Found::packet : Found::damaged;
  } else if (byte == '#') {
    place_ = Place::checksum;
  } else if (packet_.size() <= longest_packet) {
    packet_ += byte;
  }
  return Found::nothing;
}

std::string framed(std::string_view body, char start) {
  return concat(start, body, '#', hex_digits(checksum_of(body), 2));
}

std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    const bool is_special = byte == '#' || byte == '$' || byte == '}' || byte == '*';
    if (is_special) text += '}';
    text += is_special ? static_cast<char>(byte ^ 0x20) : byte;
  }
  return text;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes) {
    text += digits[static_cast<unsigned char>(byte) / 16];
    text += digits[static_cast<unsigned char>(byte) % 16];
  }
  return text;
}

std::optional<std::string> from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    const std::optional<std::uint64_t> byte = hex_number(digits.substr(0, 2));
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

std::optional<std::uint64_t> hex_number(std::string_view digits) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::vector<std::uint64_t>> hex_numbers(std::string_view text, std::size_t count) {
  std::vector<std::uint64_t> numbers;
  for (const std::string_view part : split(text, ',')) {
    const std::optional<std::uint64_t> number = hex_number(part);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers.size() == count ? std::optional(numbers) : std::nullopt;
}

}  // namespace fastlock::explorer::debugger
