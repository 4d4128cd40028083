// The vocabulary and the limits that every part of the explorer shares.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/error.hpp"
#include "base/hashes.hpp"

namespace fastlock::explorer {

using Address = std::uint64_t;
using ThreadId = std::uint16_t;  // In order of creation; the main thread is 0.
constexpr ThreadId nobody = 0xffff;

// A place in the one global order of a schedule's memory accesses.
using Position = std::uint32_t;

// A value whose low `size` bytes are all ones.
constexpr std::uint64_t low_bytes(unsigned size) { return size >= 8 ? ~0ULL : (1ULL << (8 * size)) - 1; }

constexpr std::int64_t sign_extend(std::uint64_t value, unsigned size) {
  const unsigned spare = 64 - 8 * size;
  return static_cast<std::int64_t>(value << spare) >> spare;
}

// For telling states apart. The order of the values counts.
template <typename... Values>
constexpr std::uint64_t hash_of(Values... values) {
  std::uint64_t hash = sizeof...(values);
  const auto add = [&hash](std::uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
    hash = hash * 0xbf58476d1ce4e5b9 + 1;
  };
  (add(static_cast<std::uint64_t>(values)), ...);
  return mix(hash);
}

template <typename... Flags>
constexpr unsigned bits_of(Flags... flags) {
  unsigned bits = 0;
  ((bits = 2 * bits + (flags ? 1 : 0)), ...);
  return bits;
}

// docs/explorer.md states each of these.
namespace limits {
constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::uint64_t steps = 50'000'000;  // Instructions in each schedule. Options change this one and the next.
constexpr std::size_t touched_memory = 256 * mebibyte;
constexpr std::uint64_t most_steps = 1'000'000'000;  // So that a Position cannot overflow.
constexpr std::uint64_t millisecond = 1'000'000;
constexpr std::uint64_t horizon = 10 * millisecond;  // A deadline this near may pass while threads can run.
constexpr std::uint64_t widest_horizon = 86'400'000 * millisecond;
constexpr Address address_space = Address{64} << 30;
constexpr Address image_end = Address{4} << 30;
constexpr std::uint64_t seconds_of_round = 10;  // A harness's actors hang if they take this long, or spin for so many.
constexpr std::uint64_t steps_of_spin = 5'000'000;
constexpr std::uint64_t cue_factor = 40;  // Warming a test up may take this many times the instructions of a schedule.
constexpr std::size_t threads = 1000;
constexpr std::size_t output = mebibyte;
constexpr std::size_t reported_outcomes = 1000;  // In one schedule.
constexpr std::size_t choices = 200'000;         // After this many, a schedule takes only default choices.
constexpr std::size_t stores_to_cell = 32;       // In one buffer.
constexpr std::size_t arguments = mebibyte;
constexpr std::size_t descriptors = 1024;
constexpr std::size_t file_names = 100'000;
constexpr std::size_t timers = 1024;
constexpr std::size_t pending_signals = 1024;          // For one thread.
constexpr std::size_t child_processes = 16;            // At once.
constexpr std::size_t program_file = 1024 * mebibyte;  // Also any file that the program reads.
constexpr std::size_t pack_file = 2048 * mebibyte;
constexpr std::size_t replay_file = 64 * mebibyte;
constexpr std::size_t source_file = 64 * mebibyte;
constexpr std::size_t class_file = 16 * mebibyte;  // Also any other file on a class path.
constexpr std::size_t actors = 64;
constexpr std::size_t litmus_file = mebibyte;
constexpr std::size_t litmus_threads = 16;
constexpr std::size_t herd_log = 64 * mebibyte;
}  // namespace limits

}  // namespace fastlock::explorer
