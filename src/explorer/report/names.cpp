// The short names that a trace gives to places in the code, to addresses and to values.
#include "explorer/report/names.hpp"

#include <utility>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

// Not the standard library's headers, where an atomic's own line would hide the line that uses it.
bool is_users(const SourcePlace& place) {
  const std::string& file = place.file;
  return !file.empty() && !is_system_header(file) && !file.starts_with("/rustc/") &&
         file.find("/libgcc/") == std::string::npos;
}

// The compiler's out-of-line atomics are part of whichever function calls them.
bool is_atomic_helper(const SourcePlace& place) {
  return place.function.starts_with("__aarch64_") || place.function.starts_with("__atomic_") ||
         place.function.starts_with("__sync_");
}

std::string with_line(const SourcePlace& place) {
  const std::string line = concat(place.file.substr(place.file.rfind('/') + 1), ":", place.line);
  const bool is_java = place.function.ends_with(".<init>") || place.function.ends_with(".<clinit>");
  return printable(
      place.function.empty() ? line : concat(is_java ? place.function : short_name(place.function), " (", line, ")"));
}

Names::Where reached_from(const SourcePlace& users, Address pc, const Strings& named, const Strings& nameless,
                          const std::string& helper) {
  const Strings& library = named.empty() ? nameless : named;
  if (library.empty()) return {with_line(users), with_line(users), true, false, users, pc, helper};
  const std::string from = concat(", called from ", with_line(users));
  return {library.front() + from, library.back() + from, true, true, users};
}

}  // namespace

std::string short_name(std::string_view name) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  constexpr std::string_view call = "operator()";
  std::string bare;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (name.substr(i).starts_with(anonymous)) {
      i += anonymous.size() - 1;
    } else if (depth == 0 && name.substr(i).starts_with(call)) {
      bare += call;
      i += call.size() - 1;
    } else if (depth == 0 && bare.ends_with("operator") && (c == '<' || c == '>' || c == '-')) {
      const std::size_t end = std::min(name.find_first_not_of("<>=-*", i), name.size());
      // The last of these may open a template's arguments.
      const std::size_t length =
          end - i - (end - i > 1 && end < name.size() && name[end] != '(' && name[end - 1] == '<');
      bare += name.substr(i, length);
      i += length - 1;
    } else if (c == '(' || c == '<') {
      // Only a template's name has a return type.
      if (depth == 0 && c == '(' && i != 0 && name[i - 1] == '>' && !bare.ends_with('>'))
        bare.erase(0, bare.rfind(' ', bare.rfind("operator")) + 1);
      ++depth;
    } else if ((c == ')' || c == '>') && depth > 0) {
      --depth;
    } else if (depth == 0) {
      bare += c;
    }
  }
  // The compiler's copies of a function are named like push.part.0.
  for (const std::string_view suffix : {" const", ".part.", ".constprop.", ".isra.", ".cold"})
    bare.resize(std::min(bare.size(), bare.find(suffix)));
  bare = trim(bare);
  const std::size_t hash = bare.rfind("::h");  // Rust ends a name with this and 16 digits.
  if (hash != std::string::npos && hash + 19 == bare.size() && parse_integer("0x" + bare.substr(hash + 3)))
    bare.resize(hash);
  return bare.empty() ? std::string(name) : bare;
}

// The last one loaded, since an address may have been used before.
const Module* Names::module_at(Address address) const {
  for (std::size_t i = modules_.size(); i-- > 0;) {
    if (address >= modules_[i].begin && address < modules_[i].end) return &modules_[i];
  }
  return nullptr;
}

const Symbols* Names::symbols_at(Address address) const {
  const Module* module = module_at(address);
  return module ? &symbols_.try_emplace(module, module->file, module->bias).first->second : nullptr;
}

std::optional<Symbols::Variable> Names::variable(Address address) const {
  const Symbols* symbols = symbols_at(address);
  return symbols ? symbols->variable(address) : std::nullopt;
}

// In a library it is as objdump has it.
std::string Names::code_address(Address pc) const {
  const Module* module = module_at(pc);
  if (!module || module == modules_.data()) return hex(pc);
  return concat(printable(fs::path(module->path).filename().string()), "+", hex(pc - module->bias));
}

// A stripped library names only the functions that it exports, and those often jump to others.
std::vector<SourcePlace> Names::places_of(const EventLog::Caller& caller) const {
  const auto places_at = [this](Address pc) {
    return symbols_at(pc) ? symbols_at(pc)->places(pc) : std::vector<SourcePlace>();
  };
  std::vector<SourcePlace> places = places_at(caller.pc);
  if (caller.entry == 0 || (!places.empty() && !places.back().file.empty())) return places;
  const std::vector<SourcePlace> entered = places_at(caller.entry);
  if (!entered.empty()) places.push_back({entered.back().function, "", 0});
  return places;
}

// The last jump in the user's code is one too, since it must have been a tail call.
std::vector<EventLog::Caller> Names::callers_of(Site site) const {
  std::vector<EventLog::Caller> callers = log_.backtrace(site);
  const std::vector<Address>& jumps = log_.jumps_to(site);
  for (std::size_t i = jumps.size(); i-- > 0;) {
    if (std::ranges::none_of(places_of({jumps[i], 0, 0}), is_users)) continue;
    callers.insert(callers.begin() + 1, {jumps[i], 0, std::exchange(callers[0].callee, 0)});
    break;
  }
  return callers;
}

const Names::Where& Names::where(Site site) const {
  const auto [entry, added] = sites_.try_emplace({site.pc, site.frame, site.jumps, site.place});
  if (!added) return entry->second;
  const Runtime::Place* place = managed_place(site);
  entry->second = place && !place->calls.empty() ? find_managed(site, *place) : find(site);
  if (place && place->calls.empty()) entry->second = {"the harness", "the harness", false, true};
  entry->second.is_aside = log_.runtime() && !entry->second.has_source;
  return entry->second;
}

// Those that generated code has led to, innermost first.
Strings Names::library_calls(Site site) const {
  Strings functions;
  if (managed_place(site)->is_generated) return functions;
  for (const EventLog::Caller& caller : log_.backtrace(site)) {
    if (!module_at(caller.pc) && caller.pc != site.pc) break;
    for (const SourcePlace& place : places_of(caller)) {
      if (!place.function.empty() && !is_atomic_helper(place))
        functions.push_back(printable(short_name(place.function)));
    }
  }
  functions.erase(std::ranges::unique(functions).begin(), functions.end());
  if (functions.empty() && module_at(site.pc)) functions.push_back(code_address(site.pc));
  return functions;
}

Names::Where Names::find_managed(Site site, const Runtime::Place& place) const {
  const auto chooser = std::ranges::find(place.calls, false, &Runtime::Call::is_accessor);
  const Runtime::Call& call = chooser == place.calls.end() ? place.calls.front() : *chooser;
  return reached_from({call.method, call.file, call.line}, site.pc, library_calls(site), {}, "");
}

bool Names::is_bookkeeping(const Event& event) const {
  const Runtime::Place* place = managed_place(event.site);
  return place && place->is_generated && event.size != 0 && event.origin.label == 0;
}

Names::Where Names::find(Site site) const {
  std::vector<std::string> library;  // Functions with no source at all, innermost first.
  std::string in_header;
  std::string helper;
  Strings nameless;  // At most one: the innermost address in a library that no symbol covers.
  for (const EventLog::Caller& caller : callers_of(site)) {
    for (const SourcePlace& place : places_of(caller)) {
      if (is_users(place)) return reached_from(place, caller.pc, library, nameless, helper);
      if (place.function.empty() && library.empty() && nameless.empty() && module_at(caller.pc) != modules_.data())
        nameless = {code_address(caller.pc)};
      helper += short_name(place.function);
      if (place.function.empty() || is_atomic_helper(place)) continue;
      if (place.file.empty()) library.push_back(printable(short_name(place.function)));
      if (in_header.empty()) in_header = printable(short_name(place.function));
    }
  }
  const std::string& function = library.empty() ? in_header : library.front();
  const std::string text =
      function.empty() ? code_address(site.pc) : concat(function, " (", code_address(site.pc), ")");
  return {text, text, false, true};
}

std::string Names::stack(Site site) const {
  const Runtime::Place* managed = managed_place(site);
  Strings lines = managed ? library_calls(site) : lines_of_stack(site);
  if (managed) {
    for (const Runtime::Call& call : managed->calls) lines.push_back(with_line({call.method, call.file, call.line}));
  }
  std::string text;
  for (const std::string& line : lines) text += concat("    ", line, "\n");
  return text;
}

// A run of calls inside libraries is one line, which names the outermost.
Strings Names::lines_of_stack(Site site) const {
  Strings lines;
  std::string library;
  std::string inner;
  for (const EventLog::Caller& caller : callers_of(site)) {
    std::vector<SourcePlace> places = places_of(caller);
    const std::vector<SourcePlace> called = places_of({caller.callee, 0, 0});
    if (!called.empty() && is_users(called.back())) places.push_back(called.back());
    // The compiler may have split a function, and made one part call the other.
    const auto is_one_function = [](const SourcePlace& a, const SourcePlace& b) {
      return short_name(a.function) == short_name(b.function);
    };
    places.erase(std::ranges::unique(places, is_one_function).begin(), places.end());
    for (const SourcePlace& place : places) {
      if (contains(std::exchange(inner, place.function), ".part.") && !lines.empty() &&
          lines.back().starts_with(short_name(inner) + " ("))
        continue;
      if (is_users(place)) {
        if (!library.empty()) lines.push_back(std::exchange(library, ""));
        lines.push_back(with_line(place));
      } else if (!where(site).has_source) {
        lines.push_back(place.function.empty() ? code_address(caller.pc) : printable(short_name(place.function)));
      } else if (!place.function.empty() && !is_atomic_helper(place)) {
        library = printable(short_name(place.function));
      }
    }
  }
  return lines;
}

// A note has no size. It is about the smallest thing at its address, or about a whole block.
std::string Names::memory(const Event& event) const {
  if (event.address == 0) return "[0]";
  if (event.origin.label != 0) return printable(log_.runtime()->label(event.origin.label).name);
  const std::string& name = memory_.name(event.address, event.is_of_block ? 0 : std::max(event.size, 1U), event.origin);
  return name.empty() ? concat("[", hex(event.address), "]") : name;
}

std::string Names::value(const Event& event, std::uint64_t seen) const {
  constexpr std::int64_t small = 65536;
  if (event.value_origin.label != 0 && seen == event.value)
    return "&" + printable(log_.runtime()->label(event.value_origin.label).name);
  const std::int64_t as_signed = event.size >= 4 ? sign_extend(seen, event.size) : static_cast<std::int64_t>(seen);
  if (as_signed > -small && as_signed < small) return concat(as_signed);
  if (event.size != 8) return hex(seen);
  const std::string& name = memory_.name(seen, 0, seen == event.value ? event.value_origin : Origin{});
  return name.empty() ? hex(seen) : "&" + name;
}

std::string Names::with_names(std::string_view ending) const {
  if (const auto& misuse = log_.misuse())
    return replace_all(std::string(ending), hex(misuse->address), memory(*misuse));
  std::string text;
  for (std::size_t at = 0; (at = ending.find(" 0x")) != std::string_view::npos && at < ending.find('`');) {
    const std::size_t end = std::min(ending.find_first_not_of("0123456789abcdef", at + 3), ending.size());
    const std::string_view number = ending.substr(at + 1, end - at - 1);
    const Address address = parse_integer(std::string(number)).value_or(0);
    const std::string& name = memory_.name(address, 1, log_.origin_of(address));
    text += concat(ending.substr(0, at + 1), name.empty() ? number : name);
    ending.remove_prefix(end);
  }
  return concat(text, ending);
}

}  // namespace fastlock::explorer
