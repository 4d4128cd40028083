// A control: with no barrier, a flag can arrive before its message. The explorer must show that, except on x86.
#include <atomic>

#include "harness/lock_under_test.hpp"

namespace stress::message_passing {
namespace {

#if defined(__x86_64__) || defined(__i386__)
constexpr Expect overtaking = forbidden;
#else
constexpr Expect overtaking = reordering;
#endif

struct State {
  alignas(64) std::atomic<int> message{0};
  alignas(64) std::atomic<int> flag{0};
};

int send(State& state) {
  state.message.store(1, std::memory_order_relaxed);
  dawdle();  // Also keeps the compiler from reordering the stores.
  state.flag.store(1, std::memory_order_relaxed);
  return 0;
}

int receive(State& state) {
  const int flag = state.flag.load(std::memory_order_relaxed);
  dawdle();
  return 10 * flag + state.message.load(std::memory_order_relaxed);
}

const Scenario scenario(actors(send, receive), {{{0, 0}, acceptable, "the receiver goes first"},
                                                {{0, 11}, acceptable, "the sender goes first"},
                                                {{0, 1}, acceptable, "the message arrives between the loads"},
                                                {{0, 10}, overtaking, "the flag overtakes the message"}});

}  // namespace
}  // namespace stress::message_passing
