// A scenario: a few actors, an optional final check, and a table of outcomes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/features.hpp"

namespace stress {

// What each actor returned, in order, and then what the final check returned. The rest are 0.
using Outcome = std::array<int, 5>;

enum class Expect {
  acceptable,
  interesting,  // Acceptable, and shows that the window was reached. A search is inconclusive without it.
  forbidden,
  race,  // For a control: sampling is inconclusive without it, and it fails a single run, as a forbidden one does.
  reordering,  // As `race`, but sampling can do without it, since QEMU and many CPUs never show it.
};

struct Row {
  Outcome outcome;
  Expect expect;
  const char* reason;

  bool is_race() const { return expect == Expect::race || expect == Expect::reordering; }
};

// The actors, and the fresh states that they work through.
class ActorSet {
 public:
  virtual ~ActorSet() = default;
  virtual std::size_t actors() const = 0;
  virtual bool has_check() const = 0;
  virtual void renew(std::size_t states) = 0;
  virtual int act(std::size_t actor, std::size_t state) = 0;
  virtual int check(std::size_t state) = 0;

  std::size_t outcome_size() const { return actors() + (has_check() ? 1 : 0); }
};

template <class State>
struct Actors {
  using Step = int (*)(State&);

  Step steps[Outcome().size() - 1];
  std::size_t count;
  Step check = nullptr;

  // The check runs once every actor has returned.
  constexpr Actors then(Step final_check) && {
    check = final_check;
    return *this;
  }
};

// Each scenario instantiates it, and a unique_ptr for the slots would add a third to the time that they take to
// compile.
template <class State>
class CastOf final : public ActorSet {
 public:
  explicit CastOf(const Actors<State>& actors) : actors_(actors) {}
  CastOf(const CastOf&) = delete;
  CastOf& operator=(const CastOf&) = delete;
  ~CastOf() override { delete[] slots_; }

  std::size_t actors() const override { return actors_.count; }
  bool has_check() const override { return actors_.check != nullptr; }
  void renew(std::size_t states) override { delete[] std::exchange(slots_, new Slot[states]()); }
  int act(std::size_t actor, std::size_t state) override { return actors_.steps[actor](slots_[state].state); }
  int check(std::size_t state) override { return actors_.check(slots_[state].state); }

 private:
  struct alignas(64) Slot {
    State state;
  };

  Actors<State> actors_;
  Slot* slots_ = nullptr;
};

// Each actor is a function `int (State&)`, and runs on a thread of its own.
template <class State, class... More>
constexpr Actors<State> actors(int (*first)(State&), More... more) {
  static_assert(sizeof...(more) >= 1 && sizeof...(more) <= 3, "a scenario has two to four actors");
  return {{first, more...}, 1 + sizeof...(more)};
}

using conformance::Features;

struct Limits {
  Features needs = Features::none;  // For a lock that lacks one of these, the scenario is not applicable.
  unsigned schedules = 200;         // The explorer's budget in the matrix.
  bool first_use = false;           // The actors are the first to use the lock's library: nothing has set it up.
  bool throws = false;              // An actor throws, other than from an interrupted wait.
  bool has_fibers = false;          // Then legacy mode does not list it.
  std::uint64_t most_samples = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t enough_overlaps = 8;  // A run goes on past its time until it has seen this many.
};

// Constructing one lists it, under the name of its source file.
class Scenario {
 public:
  template <class State>
  Scenario(Actors<State> a_cast, std::initializer_list<Row> a_table, Limits a_limits = {},
           const char* file = __builtin_FILE())
      : Scenario(new CastOf<State>(a_cast), a_table, a_limits, file) {}
  Scenario(const Scenario&) = delete;
  Scenario& operator=(const Scenario&) = delete;
  ~Scenario();

  static std::vector<const Scenario*>& all();
  // Null for an outcome that is not listed.
  const Row* find(const Outcome& outcome) const;
  bool is_control() const;

  std::string name;
  std::unique_ptr<ActorSet> cast;
  std::vector<Row> table;
  Limits limits;

 private:
  Scenario(ActorSet* owned_cast, std::initializer_list<Row> a_table, Limits a_limits, const char* file);
};

}  // namespace stress
