// An interceptor's state is a part of the machine's.
#include <set>

#include "explorer/core/scripted_policy.hpp"
#include "explorer/machine/states/state_space.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

struct IdleInterceptor final : Interceptor {
  const Instruction* intercept(Address, ThreadId, bool) override { return nullptr; }
};

class InterceptorState : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, InterceptorState, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(InterceptorState, IsHashedSavedAndRestored) {
  const Program program = load_program(guest_path(GetParam(), "barriers"));
  IdleInterceptor interceptor;
  Launch launch{&program, &program.isa->cpus.front(), {"barriers", "correct"}, {}};
  launch.interceptor = &interceptor;
  const auto machine = std::make_unique<Machine>(launch);
  machine->start_up();

  // The state gets a word at each turn, and the second turn is saved.
  StateSpace::Checkpoint checkpoint;
  std::set<std::uint64_t> hashes;
  StateSpace space(*machine, [&](Turn turn) {
    space.take_stock(turn);
    const bool is_second = interceptor.state.size() == 1;
    if (is_second) hashes.insert(space.hash_of_machine(true));
    interceptor.state.push_back(1);
    if (is_second) hashes.insert(space.hash_of_machine(true));
    if (is_second) space.save(checkpoint);
    return true;
  });
  ScriptedPolicy in_turn({});
  space.run(in_turn, limits::most_steps);
  const std::size_t turns = interceptor.state.size();
  ASSERT_GT(turns, 2U);
  EXPECT_EQ(hashes.size(), 2U);
  space.resume(checkpoint);
  EXPECT_EQ(interceptor.state.size(), turns);
  space.run(in_turn, limits::most_steps);
  EXPECT_EQ(interceptor.state.size(), turns);
}

}  // namespace
}  // namespace fastlock::explorer
