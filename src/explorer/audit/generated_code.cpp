// Finds the barriers in code that a program has generated. That has no symbols, so they are found as they run.
#include "explorer/audit/generated_code.hpp"

#include <elf.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

using GeneratedBarrier = GeneratedBarriers::Barrier;

// The explorer's kernel leaves a gap between mappings, unless the program chooses their addresses.
Address start_of_mapping(Machine& machine, Address page) {
  while (page != 0 && !machine.memory_seen_by(nobody, page - page::size, 1).empty()) page -= page::size;
  return page;
}

// The other half of an LL/SC pair, or null.
const GeneratedBarrier* partner_of(const std::vector<GeneratedBarrier>& barriers, std::size_t index) {
  constexpr Address longest_loop = 128;
  const bool is_store = barriers[index].instruction.operation == Operation::store_exclusive;
  if (is_store ? index == 0 : index + 1 == barriers.size()) return nullptr;
  const GeneratedBarrier& load = barriers[is_store ? index - 1 : index];
  const GeneratedBarrier& store = barriers[is_store ? index : index + 1];
  if (load.instruction.operation != Operation::load_exclusive ||
      store.instruction.operation != Operation::store_exclusive || store.pc - load.pc > longest_loop)
    return nullptr;
  return is_store ? &load : &store;
}

// By the mapping, the address, the ordering, and the code around it.
using GeneratedSites = std::map<std::tuple<Address, Address, Ordering, std::size_t>, BarrierSite>;

void add_sites_of_trial(const std::vector<GeneratedBarrier>& barriers, std::size_t trial, GeneratedSites& sites) {
  for (std::size_t index = 0; index < barriers.size(); ++index) {
    const GeneratedBarrier& barrier = barriers[index];
    const GeneratedBarrier* partner = partner_of(barriers, index);
    for (const Ordering ordering : orderings_of(barrier.instruction)) {
      if (ordering == Ordering::none) continue;
      // The two halves of an LL/SC pair are one site, since either may supply an ordering that both have.
      const bool is_second = partner != nullptr && partner->pc < barrier.pc &&
                             std::ranges::count(orderings_of(partner->instruction), ordering) != 0;
      const GeneratedBarrier& first = is_second ? *partner : barrier;
      BarrierSite& site = sites[{first.mapping, first.pc, ordering, first.page_hash}];
      site.generated.trials.insert(trial);
      if (!site.generated.instructions.emplace(barrier.pc, barrier.instruction).second) continue;
      site.instruction += concat(is_second ? " " : "", barrier.name);
      site.ordering = ordering;
      site.is_lone = is_lone(barrier.instruction, partner != nullptr ? partner->instruction.order : Order{}) &&
                     (ordering == Ordering::acquire) == (barrier.instruction.operation == Operation::store_exclusive);
    }
  }
}

}  // namespace

// A program may also generate code into one of its own variables.
bool GeneratedCodeWatch::is_from_file(const Machine& machine, Address pc) {
  for (const Module& module : machine.modules()) {
    if (pc < module.begin || pc >= module.end) continue;
    const auto [known, is_new] = segments_.try_emplace(module.file.data());
    if (is_new) known->second = elf_segments(module.file);
    for (const ElfSegment& segment : known->second) {
      if (segment.type == PT_LOAD && (segment.flags & PF_X) && pc - module.bias - segment.address < segment.size)
        return true;
    }
  }
  return false;
}

GeneratedCodeWatch::Seen* GeneratedCodeWatch::notice(Machine& machine, Address pc, ThreadId thread) {
  // A machine shows only the code of the program's own process.
  if (is_from_file(machine, pc) || machine.kernel_state().threads[thread].process != 0) return nullptr;
  const Instruction instruction = machine.hand_to_interceptor(pc);
  if (orderings_of(instruction).empty()) return nullptr;
  auto [entry, end] = seen_.equal_range(pc);
  while (entry != end && entry->second.instruction != instruction) ++entry;
  if (entry == end) entry = seen_.emplace(pc, Seen{instruction});
  entry->second.in_schedule |= machine.has_snapshot();
  return &entry->second;
}

GeneratedBarriers GeneratedCodeWatch::barriers(Machine& machine, Launch launch) const {
  if (std::ranges::none_of(seen_, [](const auto& entry) { return entry.second.in_schedule; })) return {};
  launch.interceptor = nullptr;
  const auto at_start = std::make_unique<Machine>(launch, machine.snapshot());
  const Isa& isa = *launch.program->isa;
  const Disassembler disassembler(isa);
  GeneratedBarriers all;
  for (const auto& [pc, seen] : seen_) {
    if (!seen.in_schedule) continue;
    const std::string text = at_start->memory_seen_by(nobody, pc, CodeCache::longest_instruction);
    const std::vector<std::uint8_t> bytes(text.begin(), text.end());
    if (bytes.empty() || isa.decode(disassembler, bytes) != seen.instruction) {
      all.late.insert(pc);
      continue;
    }
    const Address page = pc - pc % page::size;
    all.early.push_back({pc, start_of_mapping(*at_start, page),
                         std::hash<std::string>()(at_start->memory_seen_by(nobody, page, page::size)), seen.instruction,
                         mnemonic_of(disassembler, bytes, seen.instruction)});
  }
  return all;
}

void add_generated_sites(const std::vector<GeneratedBarriers>& trials, const std::vector<std::string>& names,
                         BarrierSites& sites) {
  GeneratedSites found;
  for (std::size_t trial = 0; trial < trials.size(); ++trial) {
    add_sites_of_trial(trials[trial].early, trial, found);
    sites.generated_late.insert(trials[trial].late.begin(), trials[trial].late.end());
  }
  std::map<Address, std::size_t> numbers;
  std::map<std::pair<Address, Ordering>, std::size_t> versions;
  for (const auto& [key, site] : found) {
    numbers.emplace(std::get<0>(key), numbers.size() + 1);
    ++versions[{std::get<1>(key), site.ordering}];
  }
  for (auto& [key, site] : found) {
    const auto [mapping, pc, ordering, page_hash] = key;
    site.file = concat("generated", numbers.size() == 1 ? "" : concat("#", numbers[mapping]), "+", hex(pc - mapping),
                       versions[{pc, ordering}] == 1 ? "" : " in " + names[*site.generated.trials.begin()]);
    sites.all.push_back(std::move(site));
  }
}

}  // namespace fastlock::explorer
