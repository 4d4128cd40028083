// 100,000 fibers on four threads wait at one gate. Each then makes a payment, and yields while it holds both accounts.
#include <unistd.h>

#include <array>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/fixedsize_stack.hpp>
#include <boost/fiber/operations.hpp>
#include <cstdio>
#include <thread>
#include <vector>

#include "owners.hpp"

namespace {

constexpr std::size_t fibers = 100'000;
constexpr std::size_t carriers = 4;

struct Account {
  fastlock::Header header;
  std::size_t payments = 0;
};
std::array<Account, 1000> accounts;

struct Gate {
  fastlock::Header header;
  std::size_t arrived = 0;
  std::size_t finished = 0;
  std::size_t moved = 0;
} gate;

void wait_for_all() {
  const fastlock::Guard held(gate.header);
  if (++gate.arrived == fibers) gate.header.notify_all();
  gate.header.wait([] { return gate.arrived == fibers; });
}

// Returns whether the fiber changed thread with both locks held.
bool pay(Account& from, Account& to) {
  const fastlock::Guard first(from.header);
  const fastlock::Guard second(to.header);
  const std::size_t before = to.payments;
  const pid_t carrier = gettid();
  boost::this_fiber::yield();
  to.payments = before + 1;  // Another fiber in here would lose a payment.
  return gettid() != carrier;
}

// Each carrier's own first fiber sleeps here, and so leaves the thread to the others.
std::mutex end_mutex;
boost::fibers::condition_variable_any end_has_come;
bool is_over = false;

void await_end() {
  std::unique_lock lock(end_mutex);
  end_has_come.wait(lock, [] { return is_over; });
}

void live(std::size_t number) {
  owners::become_owner();
  wait_for_all();
  const std::size_t half = accounts.size() / 2;
  const bool has_moved = pay(accounts.at(number % half), accounts.at(half + number / 3 % half));
  const fastlock::Guard held(gate.header);
  gate.moved += has_moved ? 1 : 0;
  if (++gate.finished < fibers) return;
  const std::lock_guard lock(end_mutex);
  is_over = true;
  end_has_come.notify_all();
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  std::vector<std::jthread> threads(carriers);
  for (std::size_t carrier = 0; carrier < carriers; ++carrier) {
    threads[carrier] = std::jthread([carrier] {
      boost::fibers::use_scheduling_algorithm<owners::SharedWork>(true);  // It sleeps when it has no fiber to run.
      for (std::size_t number = carrier; number < fibers; number += carriers)
        boost::fibers::fiber(std::allocator_arg, boost::fibers::fixedsize_stack(16 << 10), live, number).detach();
      await_end();
    });
  }
  threads.clear();

  std::size_t payments = 0;
  for (const Account& account : accounts) payments += account.payments;
  std::printf("%zu fibers made %zu payments, and %zu changed thread in the middle of one\n", fibers, payments,
              gate.moved);
  return payments == fibers && fastlock::stats().live_monitors == 0 ? 0 : 1;
}
