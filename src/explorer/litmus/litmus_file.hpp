// A litmus test, and the reader of herd's format for them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "explorer/isa/isa.hpp"

namespace fastlock::explorer::litmus {

struct Type {
  unsigned size = 4;
  bool is_signed = true;
};

struct Location {
  std::string name;
  Address address = 0;
  Type type{};
  std::uint64_t initial = 0;
};

struct Register {
  std::optional<Type> type;
  std::uint64_t initial = 0;
};

struct Thread {
  std::string source;                      // Assembly, with each instruction on the line that it has in the file.
  std::map<unsigned, Register> registers;  // By slot.
};

// A register or location that final states list. They sort as herd7 prints them.
struct Observed {
  ThreadId thread = nobody;  // nobody for a location.
  unsigned slot = 0;
  std::string location{};

  auto operator<=>(const Observed&) const = default;
};
using State = std::map<Observed, std::uint64_t>;

struct Condition {
  enum class Kind { equals, all, any, negation };
  Kind kind = Kind::all;
  Observed what{};
  std::uint64_t value = 0;
  std::vector<Condition> parts{};

  bool holds(const State& state) const;
};

struct Test {
  enum class Quantifier { exists, never, always };

  const Isa* isa = nullptr;
  std::string name;
  std::vector<Location> locations;
  std::vector<Thread> threads;
  Quantifier quantifier = Quantifier::exists;
  Condition condition;
  std::string condition_text;
  State observed;  // With every value zero.

  const Location* find_location(std::string_view wanted) const;
};

// Locations lie a cache line apart, from an address that no test is likely to use as a number.
constexpr Address first_location = 0x76543000;
constexpr Address location_spacing = 64;

// Throws Error, starting "line N: ".
Test parse_test(std::string_view text);

}  // namespace fastlock::explorer::litmus
