// Shares a time budget out among stress scenarios.
#include "runner/stress_run.hpp"

#include <set>

namespace fastlock::runner {
namespace {

void keep_scenarios(std::vector<Test>& tests, const Strings& wanted) {
  std::set<std::string> known;
  for (const auto& test : tests) {
    if (!test.stands_for_target()) known.insert(test.case_name());
  }
  for (const auto& name : wanted) {
    if (known.empty() || known.contains(name)) continue;
    throw Error(concat("unknown scenario '", name, "'. The scenarios are: ", join({known.begin(), known.end()})));
  }
  if (wanted.empty()) return;
  std::erase_if(tests,
                [&](const auto& test) { return !test.stands_for_target() && !contains(wanted, test.case_name()); });
}

// Starting a program costs time too, more under QEMU, so each batch's share allows for what the earlier ones overran.
class Budget {
 public:
  explicit Budget(Seconds total) : total_(total) {}

  Seconds next_share(std::size_t remaining) {
    if (remaining != remaining_) {
      const Seconds spent = Clock::now() - start_;
      const Seconds overhead = shares_ > 0 ? (spent - granted_) / shares_ : Seconds::zero();
      share_ = std::max(Seconds::zero(), (total_ - spent) / static_cast<double>(remaining) - overhead);
      remaining_ = remaining;
    }
    granted_ += share_;
    ++shares_;
    return share_;
  }

 private:
  Seconds total_;
  Clock::time_point start_ = Clock::now();
  Seconds granted_{};
  Seconds share_{};
  int shares_ = 0;
  std::size_t remaining_ = 0;
};

}  // namespace

ExitStatus run_stress(const Tree& tree, Filter filter, const StressOptions& stress, RunOptions options) {
  Budget budget(stress.budget);
  filter.suites = {std::string(stress_suite)};
  auto selection = select_tests(tree, filter);
  keep_scenarios(selection.tests, stress.scenarios);

  options.seed = stress.seed;
  options.print_every_output = true;
  options.batch_size = 8;
  options.prepare = [&](Test& test, std::size_t remaining) {
    const auto share = budget.next_share(remaining);
    if (test.command.arguments.empty()) return;
    auto& arguments = test.command.arguments;  // The last value of an option counts.
    arguments.insert(arguments.end(), {"--seconds", with_decimals(share.count(), 3), "--seed", concat(stress.seed)});
    test.time_limit += share;
    test.properties["RUN_SERIAL"] = {"TRUE"};
  };
  return run_tests(tree, std::move(selection), options);
}

}  // namespace fastlock::runner
