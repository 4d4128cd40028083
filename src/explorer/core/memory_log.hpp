// The heap blocks, mappings and stacks that a logged schedule has had, so that a report can name their addresses.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "explorer/core/basics.hpp"

namespace fastlock::explorer {

// An instruction, and the calls that led to it.
struct Site {
  Address pc = 0;
  std::uint32_t frame = 0;
  std::uint32_t jumps = 0;  // Names those that led to it within its frame, if they were kept.
  std::uint64_t step = 0;   // How many instructions the schedule had begun.
  std::uint32_t place = 0;  // The Runtime's number for it.
};

// What an address was part of, at one moment.
struct Origin {
  std::uint32_t region = 0;  // 0 if none.
  Address frame = 0;         // On a stack: the canonical address of the call's frame, and where its function was.
  Address pc = 0;
  std::uint32_t label = 0;  // The Runtime's number for it.
};

class MemoryLog {
 public:
  // The pointers to a block that an instruction had at hand when it accessed that block.
  struct Sighting {
    Address pc;
    std::vector<std::pair<unsigned, std::uint64_t>> registers;  // By DWARF's numbers, with offsets in the block.
    std::vector<std::int64_t> slots;                            // In its frame. They point to the block's start.
  };

  struct Deed {
    ThreadId thread = nobody;
    Site site{};
    std::uint64_t events_before = 0;
  };

  struct Region {
    enum class Kind : std::uint8_t { block, mapping, program_break, unused_stack, stack };

    Kind kind = Kind::mapping;
    Address begin = 0;
    Address end = 0;
    Deed made{};  // A stack's thread is the one that runs on it.
    Deed freed{};
    Address stack_top = 0;
    std::vector<Sighting> sightings{};
  };

  // Any of its sort that it overlaps no longer counts, except for the part of a freed block that comes before it.
  void add(Region region);
  // A block, or else whatever holds the address; or 0.
  std::uint32_t find(Address address) const;
  Region& operator[](std::uint32_t number) { return regions_[number]; }
  const Region& operator[](std::uint32_t number) const { return regions_[number]; }

  // The live block at this address, if it should get a sighting at this instruction. A few are enough.
  Region* wants_pointers(Address address, Address pc);
  void want_pointers_anew() { sightings_at_.clear(); }

  void add_thread(ThreadId thread, Address stack_top);
  void set_thread_pointer(ThreadId thread, Address pointer) { thread_pointers_[thread] = pointer; }
  Address thread_pointer(ThreadId thread) const {
    return thread_pointers_.contains(thread) ? thread_pointers_.at(thread) : 0;
  }

 private:
  using Layer = std::map<Address, std::uint32_t>;  // By the regions' ends.
  std::uint32_t find_in(const Layer& layer, Address address) const;

  std::deque<Region> regions_{1};
  Layer blocks_;
  Layer others_;
  std::unordered_map<Address, unsigned> sightings_at_;
  std::map<ThreadId, Address> thread_pointers_;
};

}  // namespace fastlock::explorer
