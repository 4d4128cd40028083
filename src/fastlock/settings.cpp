#include "settings.hpp"

#include <strings.h>

#include <atomic>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "fatal.hpp"

namespace fastlock_internal {
namespace {

using fastlock::Mode;
using fastlock::Options;

// Never freed, so that locks work in static destructors.
constinit std::atomic<const Options*> fixed_options{nullptr};

bool try_fix(const Options& options) {
  auto copy = std::make_unique<const Options>(options);
  const Options* none = nullptr;
  // Pairs with the load in fetch_settings(). Without it another thread reads the options before they are written.
  // Scenario: first_use_race, configure_race.
  if (!cas<std::memory_order_release>(fixed_options, none, copy.get())) return false;
  return copy.release() != nullptr;
}

// An empty or absent value means the first choice.
template <class Value>
Value choose(std::string_view variable, const char* text,
             std::initializer_list<std::pair<const char*, Value>> choices) {
  constexpr std::string_view blanks = " \t\r\n";
  std::string_view word = text != nullptr ? text : "";
  const std::size_t first = word.find_first_not_of(blanks);
  if (first == std::string_view::npos) return choices.begin()->second;
  word = word.substr(first, word.find_last_not_of(blanks) + 1 - first);

  std::string valid;
  for (const auto& [name, value] : choices) {
    if (strcasecmp(name, std::string(word).c_str()) == 0) return value;
    valid.append(valid.empty() ? "" : ", ").append(name);
  }
  throw std::invalid_argument(
      std::string("fastlock: ").append(variable).append(" is '").append(word).append("'; valid values: ") + valid);
}

}  // namespace

Options options_from_environment(const char* mode, const char* verify_heavy) {
  Options options;
  options.mode = choose<Mode>("FASTLOCK_MODE", mode,
                              {{"lightweight", Mode::lightweight}, {"legacy", Mode::legacy}, {"heavy", Mode::heavy}});
  options.verify_heavy = choose<bool>("FASTLOCK_VERIFY_HEAVY", verify_heavy,
                                      {{"0", false}, {"1", true}, {"false", false}, {"true", true}});
  if (options.verify_heavy && options.mode != Mode::heavy) {
    throw std::invalid_argument("fastlock: FASTLOCK_VERIFY_HEAVY needs FASTLOCK_MODE=heavy");
  }
  return options;
}

constinit thread_local const Options* own_options __attribute__((tls_model("initial-exec"))) = nullptr;

const Options& fetch_settings() {
  for (;;) {
    // Pairs with the CAS in try_fix(). Scenario: first_use_race.
    // audit(acquire fence): C++ needs it, but these CPUs order a load after the one that gave its address.
    own_options = fixed_options.load(std::memory_order_acquire);
    if (own_options != nullptr) return *own_options;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): unsafe only against setenv().
    try_fix(options_from_environment(std::getenv("FASTLOCK_MODE"), std::getenv("FASTLOCK_VERIFY_HEAVY")));
  }
}

void require_not_thin(const Word& word) {
  const fastlock::State state = word.load().state();
  if (state == fastlock::State::fast_locked) fatal("verify_heavy found a fast-locked header in heavy mode", &word);
  if (state == fastlock::State::stack_locked) fatal("verify_heavy found a stack-locked header in heavy mode", &word);
}

}  // namespace fastlock_internal

void fastlock::configure(const Options& options) {
  if (options.mode != Mode::lightweight && options.mode != Mode::legacy && options.mode != Mode::heavy) {
    throw std::invalid_argument("fastlock: Options::mode must be lightweight, legacy or heavy");
  }
  if (options.verify_heavy && options.mode != Mode::heavy) {
    throw std::invalid_argument("fastlock: Options::verify_heavy needs Mode::heavy");
  }
  if (!fastlock_internal::try_fix(options)) {
    throw std::logic_error("fastlock: configure() may be called only once, and before the first use of a lock");
  }
}
