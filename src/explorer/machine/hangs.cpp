// How the machine finds out that spinning and sleeping threads will never get any further.
#include "explorer/kernel/rounds.hpp"
#include "explorer/kernel/time.hpp"
#include "explorer/machine/machine.hpp"

namespace fastlock::explorer {

void Machine::probe_for_livelock() {
  const std::uint64_t changes = count_changes();
  if (changes != changes_seen_) note_progress();
  changes_seen_ = changes;
  spins_.count_yield();
  if (spins_.probing() && !probing_) cores_.front().executor.complete_all_work();  // That may be progress.
  if (!spins_.probing()) return;
  if (!probing_) {
    probing_ = true;
    choices_.set_defaults_only(true);
    if (phase_ == Phase::scheduling) model_.set_sequential(true);
  }
  if (spins_.wants_sample(running_)) {
    executor().settle(all_registers);
    spins_.sample(running_, executor().cpu().hash_of_registers() + executor().pc());
  }
  const auto is_stuck = [this](ThreadId thread) {
    const KernelState::Thread& state = kernel_.state.threads[thread];
    return spins_.stuck(thread) && std::ranges::all_of(state.pending, [&](const SignalInfo& info) {
             return state.blocked & signal_bit(info.signal);
           });
  };
  if (!std::ranges::all_of(run_queue().runnable(), is_stuck)) {
    compute_for(kernel_, 1000);  // A spin that counts is never stuck, and may be waiting for a sleeper.
  } else if ((kernel_.state.rounds.round != 0 && next_deadline_of_test(kernel_.state) == never) ||
             (!sleepers_are_stuck() && !skip_to_deadline(kernel_))) {
    end({Verdict::livelock, 0, "livelock: a spin can never end, because no thread is left to change what it reads"});
  }
}

// The threads that a deadline has woken may race, so the schedule has its choices again, from before they run.
void Machine::end_probe_if_woken() {
  if (count_changes() == changes_seen_) return;
  note_progress();
  executor().request(Turn::point);
}

void Machine::watch_sleeper() {
  if (!launch_.revision.watches_sleepers) return;
  sleeps_.count_sleep();
  if (sleeps_.watching()) sleeps_.sample(running_, executor().cpu().hash_of_registers() + threads_[running_].pc);
}

// For when no thread can do anything until some time has passed. It ends the schedule if that will never help.
bool Machine::sleepers_are_stuck() {
  if (!sleeps_.watching()) return false;
  sleeps_.note_that_all_are_idle(model_.learnt().size());
  const auto is_hopeless = [this](const Wait& wait) { return wait.deadline == never || sleeps_.stuck(wait.thread); };
  if (run_queue().next_deadline() == never || !std::ranges::all_of(run_queue().waits(), is_hopeless) ||
      time_to_alarm(kernel_, true) != never)
    return false;
  end({Verdict::livelock, 0,
       "livelock: a thread keeps sleeping and looking, and no thread is left to change what it sees"});
  return true;
}

// A VM's timers never stop, and its interpreter counts the turns of a spin, so a hang there can seldom be proven.
// Linking a call can take as long as a spin, but it keeps taking more memory.
void Machine::watch_actors(Turn turn) {
  KernelState::Rounds& rounds = kernel_.state.rounds;
  const std::uint64_t steps = executor().steps() - std::exchange(steps_at_turn_, executor().steps());
  if (rounds.released_at == never) return;
  const bool is_idle = run_queue().runnable().empty();
  if (kernel_.now() - rounds.released_at > limits::seconds_of_round * one_second && (is_idle || turn == Turn::yield)) {
    end({is_idle ? Verdict::deadlock : Verdict::livelock, 0,
         concat(is_idle ? "deadlock" : "livelock", ": the actors have not finished after ", limits::seconds_of_round,
                " seconds of virtual time")});
  }
  if (running_ < rounds.first_thread) return;
  const std::size_t memory = kernel_.space(0).memory_in_use();
  rounds.idle_steps = std::exchange(rounds.memory_in_use, memory) == memory ? rounds.idle_steps + steps : 0;
  if (!spins_.probing() || turn != Turn::yield) return;
  const Nanoseconds deadline = next_deadline_of_test(kernel_.state);
  if (deadline == never && rounds.idle_steps > limits::steps_of_spin) {
    end({Verdict::livelock, 0,
         concat("livelock: the actors still spin after ", limits::steps_of_spin / 1'000'000, " million instructions")});
  } else if (deadline != never && rounds.idle_steps > limits::steps_of_spin / 5) {
    rounds.idle_steps = 0;
    compute_for(kernel_, deadline - std::min(deadline, kernel_.now()));  // The spin may be waiting for that sleeper.
  }
}

void Machine::shared_value_changed() {
  // With no other thread to see the change, it is only part of this thread's state.
  if (run_queue().runnable().size() < 2) return;
  spins_.forget_reads();
  note_progress();
}

void Machine::note_progress() {
  spins_.progress();
  if (!probing_) return;
  probing_ = false;
  choices_.set_defaults_only(false);
  model_.set_sequential(false);
}

}  // namespace fastlock::explorer
