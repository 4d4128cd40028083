// Finds the atomic and barrier instructions of a program's machine code, and the source lines that they come from.
#include "explorer/audit/sites.hpp"

#include <elf.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <tuple>

#include "base/elf_segments.hpp"
#include "base/text.hpp"
#include "explorer/program/symbols.hpp"

namespace fastlock::explorer {
namespace {

bool is_exclusive(const Instruction& instruction) {
  return instruction.operation == Operation::load_exclusive || instruction.operation == Operation::store_exclusive;
}

bool is_one_step_update(const Instruction& instruction) {
  return instruction.operation >= Operation::update && instruction.operation <= Operation::swap_as_store;
}

struct Decoded {
  Address pc = 0;
  Instruction instruction;
  Order partner{};  // Of the other half of an LL/SC pair.
};

bool is_atomic_function(std::string_view name) {
  return name.starts_with("__aarch64_") || name.starts_with("__atomic_") || name.starts_with("__sync_");
}

bool is_under(const std::string& file, const std::string& directory) {
  const auto normal = [](const std::filesystem::path& path) { return absolute(path).lexically_normal().string(); };
  return normal(file).starts_with(normal(std::filesystem::path(directory) / ""));
}

class Scan {
 public:
  Scan(const Isa& isa, const Module& module, const CpuModel& cpu, const std::vector<std::string>& ignored)
      : module_(module),
        isa_(isa),
        cpu_(cpu),
        ignored_(ignored),
        segments_(elf_segments(module.file)),
        symbols_(module.file, module.bias),
        disassembler_(isa_) {}

  BarrierSites run() {
    if (!symbols_.has_debug_information()) return {};
    const auto functions = symbols_.functions();
    for (const auto& function : functions) {
      if (is_atomic_function(function.name)) atomic_functions_.emplace(function.address, function);
    }
    for (const auto& function : functions) {
      if (!atomic_functions_.contains(function.address) && has_source(function.address)) scan(function);
    }
    for (auto& [key, site] : found_) {
      if (is_for_this_cpu(site)) sites_.all.push_back(std::move(site.site));
    }
    return std::move(sites_);
  }

 private:
  using Key = std::tuple<std::string, unsigned, std::string, Ordering, bool>;
  struct Found {
    BarrierSite site;
    std::pair<std::string, unsigned> statement;
    Instruction instruction;
  };

  bool has_source(Address pc) const {
    const auto places = symbols_.places(pc);
    return !places.empty() && !places[0].file.empty();
  }

  std::span<const std::uint8_t> bytes_at(Address pc) const {
    for (const ElfSegment& segment : segments_) {
      const std::uint64_t offset = pc - module_.bias - segment.address;
      if (segment.type != PT_LOAD || offset >= segment.file_size || segment.file_offset + offset >= module_.file.size())
        continue;
      const std::string_view bytes =
          module_.file.substr(segment.file_offset + offset, std::min<std::size_t>(15, segment.file_size - offset));
      return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
    }
    return {};
  }

  // A load-exclusive is paired with the store-exclusive that follows it.
  std::vector<Decoded> decode(const Symbols::Function& function) const {
    std::vector<Decoded> all;
    std::optional<std::size_t> load;
    for (Address pc = function.address; pc - function.address < function.size && !bytes_at(pc).empty();) {
      const Instruction instruction = isa_.decode(disassembler_, bytes_at(pc));
      all.push_back({pc, instruction});
      if (instruction.operation == Operation::load_exclusive) load = all.size() - 1;
      if (instruction.operation == Operation::store_exclusive && load) {
        all.back().partner = all[*load].instruction.order;
        all[*load].partner = instruction.order;
        load.reset();
      }
      pc += instruction.size != 0 ? instruction.size : isa_.smallest_instruction;
    }
    return all;
  }

  void scan(const Symbols::Function& function) {
    for (const Decoded& outer : decode(function)) {
      add(outer, 0);
      if (!isa_.jump_target) continue;
      const Address pc = outer.pc;
      const auto callee =
          atomic_functions_.find(isa_.jump_target(pc, first_word(bytes_at(pc - 4)), first_word(bytes_at(pc))));
      if (callee == atomic_functions_.end()) continue;
      sites_.instructions.emplace(pc, outer.instruction);
      for (const Decoded& inner : decode(callee->second)) {
        if (inner.pc == callee->first && sites_.instructions.emplace(inner.pc, inner.instruction).second)
          sites_.entries.push_back(inner.pc);
        add(inner, pc);
      }
    }
  }

  // The line that chose the ordering: the innermost that is neither a system header's nor a marked wrapper's. Without
  // optimisation <atomic> may not have been inlined, and then its own line stands for all of its callers.
  std::optional<SourcePlace> choosing_line(Address pc) {
    auto places = symbols_.places(pc);
    std::erase_if(places, [](const SourcePlace& place) { return place.file.empty(); });
    if (places.empty()) return std::nullopt;
    for (SourcePlace& place : places) {
      place.file = std::filesystem::path(place.file).lexically_normal();
      const auto holds_it = [&](const std::string& directory) { return is_under(place.file, directory); };
      if (std::ranges::any_of(ignored_, holds_it)) return std::nullopt;
      if (!is_system_header(place.file) && !notes_.at(place.file, place.line).is_wrapper) return place;
    }
    const bool from_atomic = places.back().file.ends_with("/atomic") || places.back().file.ends_with("/atomic_base.h");
    return from_atomic || !(places.back().file.starts_with("/usr/") || is_system_header(places.back().file))
               ? std::optional(places.back())
               : std::nullopt;
  }

  void add(const Decoded& decoded, Address call) {
    const Copy copy{decoded.pc, call};
    const Instruction& instruction = decoded.instruction;
    const auto orderings = orderings_of(instruction);
    if (orderings.empty()) return;
    const auto place = choosing_line(copy.call != 0 ? copy.call : copy.pc);
    if (!place) return;
    const auto bytes = bytes_at(copy.pc);
    const std::string name = mnemonic_of(disassembler_, {bytes.begin(), bytes.end()}, instruction);
    const unsigned line = notes_.line_in_asm(place->file, place->line, name);
    const bool lone = is_lone(instruction, decoded.partner);
    sites_.instructions.emplace(copy.pc, instruction);
    for (const Ordering ordering : orderings) {
      // The two halves of an LL/SC pair are one site, since either may supply an ordering that both have.
      const Key key{place->file, line, is_exclusive(instruction) ? "" : name, ordering, lone};
      const Found fresh{{place->file, line, name, ordering, {}, notes_.at(place->file, line), lone},
                        {place->file, place->line},
                        instruction};
      BarrierSite& site = found_.try_emplace(key, fresh).first->second.site;
      site.copies.push_back(copy);
      if (is_exclusive(instruction) && std::ranges::count(words(site.instruction), name) == 0)
        site.instruction += " " + name;
    }
    if (is_one_step_update(instruction)) statements_with_updates_.emplace(place->file, place->line);
    if (is_exclusive(instruction)) statements_with_exclusives_.emplace(place->file, place->line);
  }

  // A statement that has both LL/SC and LSE picks one as it runs.
  bool is_for_this_cpu(const Found& found) const {
    if (isa_.cpus.size() == 1) return true;
    if (&cpu_ == &isa_.cpus.front())
      return !is_one_step_update(found.instruction) || !statements_with_exclusives_.contains(found.statement);
    return !is_exclusive(found.instruction) || !statements_with_updates_.contains(found.statement);
  }

  const Module& module_;
  const Isa& isa_;
  const CpuModel& cpu_;
  const std::vector<std::string>& ignored_;
  std::vector<ElfSegment> segments_;
  Symbols symbols_;
  Disassembler disassembler_;
  SourceNotes notes_;
  std::map<Address, Symbols::Function> atomic_functions_;
  std::map<Key, Found> found_;
  std::set<std::pair<std::string, unsigned>> statements_with_updates_;
  std::set<std::pair<std::string, unsigned>> statements_with_exclusives_;
  BarrierSites sites_;
};

}  // namespace

BarrierSites find_sites(const Isa& isa, std::span<const Module> modules, const CpuModel& cpu,
                        const std::vector<std::string>& ignored) {
  BarrierSites all;
  all.looks_at_generated_code = true;
  for (const Module& module : modules) {
    try {
      BarrierSites own = Scan(isa, module, cpu, ignored).run();
      all.all.insert(all.all.end(), own.all.begin(), own.all.end());
      all.instructions.merge(own.instructions);
      all.entries.insert(all.entries.end(), own.entries.begin(), own.entries.end());
    } catch (const Error& error) {
      if (&module == modules.data()) throw;
      all.left_out.push_back(concat(printable(module.path), ": ", error.what()));
    }
  }
  return all;
}

std::vector<Ordering> orderings_of(const Instruction& instruction) {
  if (instruction.order.locked) return {Ordering::lock};
  if (instruction.operation == Operation::fence) {
    if (instruction.fence == Fence{}) return {};
    return {Ordering::fence};
  }
  std::vector<Ordering> orderings;
  if (instruction.order.acquire) orderings.push_back(Ordering::acquire);
  if (instruction.order.release) orderings.push_back(Ordering::release);
  if (orderings.empty() && (is_exclusive(instruction) || is_one_step_update(instruction))) return {Ordering::none};
  return orderings;
}

bool is_lone(const Instruction& instruction, Order partner) {
  const Order order = instruction.order;
  if (instruction.operation == Operation::store_exclusive) return order.acquire && !order.release && !partner.acquire;
  return instruction.operation == Operation::load_exclusive && order.release && !order.acquire && !partner.release;
}

std::string mnemonic_of(const Disassembler& disassembler, std::vector<std::uint8_t> bytes,
                        const Instruction& instruction) {
  // LLVM prints a lock prefix as an instruction of its own.
  const auto prefix = std::ranges::find(bytes, 0xf0);
  const bool has_prefix = instruction.order.locked && prefix - bytes.begin() < 2;
  if (has_prefix) bytes.erase(prefix);
  std::string text = disassembler.text(bytes);
  if (instruction.operation == Operation::fence && !instruction.order.locked) return text;
  return concat(has_prefix ? "lock " : "", words(text).at(0));
}

Instruction without(Ordering ordering, Instruction instruction) {
  if (ordering == Ordering::acquire) instruction.order.acquire = instruction.order.after_releases = false;
  if (ordering == Ordering::release) instruction.order.release = false;
  if (ordering == Ordering::fence || ordering == Ordering::lock) {
    instruction.operation = Operation::ordinary;
    instruction.order.locked = false;
  }
  return instruction;
}

}  // namespace fastlock::explorer
