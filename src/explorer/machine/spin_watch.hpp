// Notices that a thread is spinning, and proves that a spin can never end.
//
// After many yields with no progress, the machine probes: it runs fairly and sequentially consistent. A thread is then
// stuck once its registers and the memory that it wrote come back to an earlier state.
#pragma once

#include <array>
#include <vector>

#include "explorer/machine/state_cycle.hpp"

namespace fastlock::explorer {

class SpinWatch {
 public:
  static constexpr std::uint64_t patience = 200;  // The idle yields before a probe.

  // Whether this instruction of the running thread keeps reading the same value.
  bool repeats(Address pc, Address address, std::uint64_t value) {
    Read& read = reads_[mix(pc) % reads_.size()];
    if (read.pc != pc || read.address != address || read.value != value) read = {pc, address, value, 0};
    latest_count_ = ++read.count;
    return read.count > usual_reads;
  }
  bool is_about_to_yield() const { return latest_count_ >= usual_reads; }  // If it makes its latest read again.
  void forget_reads() {
    reads_ = {};
    latest_count_ = 0;
  }
  std::uint64_t hash_of_repeats() const {
    std::uint64_t hash = 0;
    for (const Read& read : reads_)
      hash += read.count != 0 ? hash_of(read.pc, read.address, read.value, read.count) : 0;
    return hash;
  }

  // Something happened that could end any thread's spin.
  void progress() {
    idle_yields_ = 0;
    probes_.clear();
  }
  std::uint64_t idle_yields() const { return idle_yields_; }
  void count_yield() { ++idle_yields_; }
  bool probing() const { return idle_yields_ > patience; }

  void note_change(ThreadId thread, std::uint64_t hash) {
    if (probing()) probe(thread).cycle.memory ^= hash;
  }

  // Reading the registers costs more than a turn of most spins, so only some yields are sampled.
  bool wants_sample(ThreadId thread) { return probe(thread).yields++ % 16 == 0; }

  void sample(ThreadId thread, std::uint64_t registers) { probe(thread).cycle.sample(registers); }
  bool stuck(ThreadId thread) const { return thread < probes_.size() && probes_[thread].cycle.repeats; }

 private:
  static constexpr unsigned usual_reads = 3;

  struct Read {
    Address pc;
    Address address;
    std::uint64_t value;
    unsigned count;
  };
  struct Probe {
    StateCycle cycle;
    std::uint64_t yields = 0;
  };

  Probe& probe(ThreadId thread) {
    if (probes_.size() <= thread) probes_.resize(thread + 1U);
    return probes_[thread];
  }

  std::array<Read, 8> reads_{};
  unsigned latest_count_ = 0;
  std::uint64_t idle_yields_ = 0;
  std::vector<Probe> probes_;
};

}  // namespace fastlock::explorer
