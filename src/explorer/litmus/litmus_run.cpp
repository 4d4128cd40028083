// Runs a litmus test on the same machine as any program, and reports it as herd7 does.
#include "explorer/litmus/litmus_run.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "explorer/search/schedule_loop.hpp"

namespace fastlock::explorer::litmus {
namespace {

constexpr Address code_address = 0x10000;
constexpr std::uint64_t step_limit = 100'000;

std::uint64_t as_type(std::uint64_t value, Type type) {
  return type.is_signed ? static_cast<std::uint64_t>(sign_extend(value, type.size)) : value & low_bytes(type.size);
}

// A register with no type is an int, unless the test has locations of other types or the value needs 64 bits.
Type type_of(const Test& test, const Observed& place, std::uint64_t value) {
  if (place.thread == nobody) return test.find_location(place.location)->type;
  const auto& registers = test.threads[place.thread].registers;
  const auto declared = registers.find(place.slot);
  const bool all_ints = std::ranges::all_of(
      test.locations, [](const Location& each) { return each.type.size == 4 && each.type.is_signed; });
  const Type usual{all_ints && value <= UINT32_MAX ? 4U : 8U, true};
  return declared == registers.end() ? usual : declared->second.type.value_or(usual);
}

std::vector<Address> some_locations(const Test& test, std::uint64_t chosen) {
  std::vector<Address> addresses;
  for (std::size_t i = 0; i < test.locations.size(); ++i) {
    if ((chosen >> (i % 64)) & 1) addresses.push_back(test.locations[i].address);
  }
  return addresses;
}

class LitmusStrategy final : public RandomStrategy {
 public:
  LitmusStrategy(const Test& test, std::uint64_t seed) : RandomStrategy(mix(seed) - 1), test_(test) {}

  // In a program, contention is found as it runs. Some schedules here must find it too, so that herd7 checks that.
  std::uint64_t start_batch(std::uint64_t done) override {
    if (done % 16 == 0 || done % 16 >= 13) known_.contended = some_locations(test_, done % 16 == 0 ? ~0ULL : mix(done));
    return 1;
  }

  void learn(const Outcome& outcome) override {
    known_.expected_points = std::max(known_.expected_points, outcome.points);
  }

 private:
  const Test& test_;
};

State final_state(const Test& test, BareMachine& machine) {
  State state = test.observed;
  for (auto& [place, value] : state) {
    const Location* location = test.find_location(place.location);
    value = location ? machine.memory_value(location->address, 8) : machine.register_value(place.thread, place.slot);
    value = as_type(value, type_of(test, place, value));
  }
  return state;
}

}  // namespace

BareProgram assemble_test(const Test& test) {
  constexpr std::size_t gap = 16;  // After each thread's code, so that its end is no other thread's start.
  BareProgram assembled;
  Program& program = assembled.program;
  program.isa = test.isa;
  const std::string filler = assemble(*test.isa, "nop");
  for (const Thread& thread : test.threads) {
    BareThread& bare = assembled.threads.emplace_back();
    bare.entry = code_address + program.file.size();
    program.file += assemble(*test.isa, thread.source);
    bare.end = code_address + program.file.size();
    while (code_address + program.file.size() < bare.end + gap) program.file += filler;
    for (const auto& [slot, value] : thread.registers) {
      if (test.isa != &riscv64 || slot != 0) bare.registers.emplace_back(slot, value.initial);
    }
  }
  program.segments.push_back({code_address, program.file.size(), 0, program.file.size(), false, true});

  const std::size_t data_size = (test.locations.size() + 1) * location_spacing;
  program.segments.push_back({first_location, data_size, program.file.size(), data_size, true, false});
  program.file.append(data_size, '\0');
  for (const Location& location : test.locations) {
    std::memcpy(&program.file[program.segments.back().file_offset + location.address - first_location],
                &location.initial, location.type.size);
  }
  return assembled;
}

std::uint64_t default_schedules(const Test& test) {
  return test.threads.size() <= 2 ? 3000 : 6000 * (test.threads.size() - 2);
}

std::set<State> run_test(const Test& test, std::uint64_t schedules, std::uint64_t seed) {
  const BareProgram assembled = assemble_test(test);
  const Launch launch{&assembled.program, &test.isa->cpus.back(), {}, {}};
  BareMachine machine(launch, assembled.threads);
  std::set<State> states;
  LitmusStrategy strategy(test, seed);
  run_schedules(machine, strategy, {.schedules = schedules, .steps = step_limit}, [&](const Outcome& outcome) {
    if (outcome.ending.verdict != Verdict::passed)
      throw Error(concat("P", outcome.thread, " does not run to its end: ", outcome.ending.what));
    states.insert(final_state(test, machine));
    return true;
  });
  return states;
}

std::string format_state(const Test& test, const State& state) {
  std::string text;
  for (const auto& [place, value] : state) {
    std::string shown =
        type_of(test, place, value).is_signed ? concat(static_cast<std::int64_t>(value)) : concat(value);
    for (const Location& location : test.locations) {
      if (location.address == value) shown = location.name;
    }
    const std::string name = place.thread == nobody ? concat("[", place.location, "]")
                                                    : concat(place.thread, ":", test.isa->register_name(place.slot));
    text += concat(text.empty() ? "" : " ", name, "=", shown, ";");
  }
  return text;
}

std::string format_result(const Test& test, const std::set<State>& states) {
  const auto quantifier = static_cast<std::size_t>(test.quantifier);
  std::string text = concat("Test ", test.name, " ", std::array{"Allowed", "Forbidden", "Required"}.at(quantifier),
                            "\nStates ", states.size(), "\n");
  std::size_t meeting = 0;
  for (const State& state : states) {
    text += format_state(test, state) + "\n";
    if (test.condition.holds(state)) ++meeting;
  }
  const std::size_t others = states.size() - meeting;
  const bool ok = std::array{meeting != 0, meeting == 0, others == 0}.at(quantifier);
  std::string_view observation = others == 0 ? "Always" : "Sometimes";
  if (meeting == 0) observation = "Never";
  return concat(text, ok ? "Ok" : "No", "\nCondition ", test.condition_text, "\nObservation ", test.name, " ",
                observation, " ", meeting, " ", others, "\n\n");
}

std::vector<std::string> forbidden_states(const Test& test, const std::set<State>& states, const Allowed& allowed) {
  std::vector<std::string> forbidden;
  for (const State& state : states) {
    const std::string text = format_state(test, state);
    const StateKey key = parse_state(text);
    const auto same_name = [](const auto& a, const auto& b) { return a.first == b.first; };
    if (!allowed.states.empty() && !std::ranges::equal(key, *allowed.states.begin(), same_name)) {
      throw Error(
          concat("the log's test ", test.name, " lists other registers or locations; is it for another architecture?"));
    }
    if (!allowed.states.contains(key)) forbidden.push_back(text);
  }
  return forbidden;
}

}  // namespace fastlock::explorer::litmus
