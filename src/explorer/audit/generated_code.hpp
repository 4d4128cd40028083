// Finds the barriers in code that a program has generated. That has no symbols, so they are found as they run.
#pragma once

#include <map>
#include <set>

#include "base/elf_segments.hpp"
#include "explorer/audit/sites.hpp"
#include "explorer/machine/machine.hpp"

namespace fastlock::explorer {

// What the schedules of one launch ran.
struct GeneratedBarriers {
  struct Barrier {
    Address pc = 0;
    Address mapping = 0;        // The start of the memory that it is in.
    std::size_t page_hash = 0;  // Another launch may have other code around the same instruction.
    Instruction instruction;
    std::string name;
  };
  std::vector<Barrier> early;  // They were there when schedules began. In the order of their addresses.
  std::set<Address> late;      // They were written since, so they may differ between schedules.
};

class GeneratedCodeWatch {
 public:
  struct Seen {
    Instruction instruction;
    Instruction weakened{};  // For the caller. It lasts as long as the watch.
    bool in_schedule = false;
  };

  // For an Interceptor. Null unless the thread is at an atomic or barrier instruction of generated code. It decodes the
  // instruction afresh, since the program may have patched it.
  Seen* notice(Machine& machine, Address pc, ThreadId thread);

  GeneratedBarriers barriers(Machine& machine, Launch launch) const;

 private:
  bool is_from_file(const Machine& machine, Address pc);

  std::map<const char*, std::vector<ElfSegment>> segments_;  // By the module's file.
  std::multimap<Address, Seen> seen_;
};

// Adds a site for each ordering of the early barriers. There is one GeneratedBarriers, and one name, for each trial.
void add_generated_sites(const std::vector<GeneratedBarriers>& trials, const std::vector<std::string>& names,
                         BarrierSites& sites);

}  // namespace fastlock::explorer
