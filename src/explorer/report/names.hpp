// The short names that a trace gives to places in the code, to addresses and to values.
#pragma once

#include <map>

#include "explorer/core/event_log.hpp"
#include "explorer/program/program.hpp"
#include "explorer/program/symbols.hpp"
#include "explorer/report/memory_names.hpp"

namespace fastlock::explorer {

class Names {
 public:
  Names(std::span<const Module> modules, const EventLog& log) : modules_(modules), log_(log), memory_(*this, log) {}
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  // "push (queue.c:20)", or "sem_post, called from push (queue.c:21)" for code with no source of the user's.
  std::string site(Site site) const { return where(site).inner; }

  struct Where {
    std::string inner;
    std::string outer;        // The same, but with the library function that the user called: abort, not its helpers.
    bool has_source = false;  // The user's code is among the callers,
    bool in_library = false;  // and whether the site itself is outside it.
    SourcePlace source{};     // The innermost place in the user's code.
    Address pc = 0;           // Of the instruction there, which may be a call.
    std::string helper{};     // The functions of the compiler and of system headers that it led to.
    bool is_aside = false;    // It is in a VM's own thread, or in the harness.
  };
  const Where& where(Site site) const;

  // What a VM does for itself in the middle of a method, such as counting its calls.
  bool is_bookkeeping(const Event& event) const;
  const Runtime::Place* managed_place(Site site) const {
    return site.place == 0 ? nullptr : &log_.runtime()->place(site.place);
  }

  bool is_variable(Address address) const { return variable(address).has_value(); }
  bool is_global(Address address) const { return log_.is_global(address); }
  int handled_signal(Site site) const { return log_.handled_signal(site); }
  // What an event's address was called at the time, and a value that it saw.
  std::string memory(const Event& event) const;
  std::string value(const Event& event, std::uint64_t seen) const;
  std::string with_names(std::string_view ending) const;  // In place of its addresses, as the schedule left them.
  // Lines that explain the aliases which a text has from those three; or nothing.
  std::string legend(std::string_view text) const { return memory_.legend(text); }

  // A line for each call, innermost first, each indented.
  std::string stack(Site site) const;

  const EventLog& log() const { return log_; }
  const Module* module_at(Address address) const;
  const Symbols* symbols_at(Address address) const;
  const Symbols* program_symbols() const { return modules_.empty() ? nullptr : symbols_at(modules_[0].begin); }

 private:
  Where find(Site site) const;
  Where find_managed(Site site, const Runtime::Place& place) const;
  Strings library_calls(Site site) const;
  Strings lines_of_stack(Site site) const;
  std::vector<EventLog::Caller> callers_of(Site site) const;
  std::vector<SourcePlace> places_of(const EventLog::Caller& caller) const;
  std::optional<Symbols::Variable> variable(Address address) const;
  std::string code_address(Address pc) const;

  std::span<const Module> modules_;
  mutable std::map<const Module*, Symbols> symbols_;
  const EventLog& log_;
  mutable MemoryNames memory_;
  mutable std::map<std::tuple<Address, std::uint32_t, std::uint32_t, std::uint32_t>, Where> sites_;
};

// A demangled name without its return type, parameters, template arguments and Rust hash.
std::string short_name(std::string_view name);

}  // namespace fastlock::explorer
