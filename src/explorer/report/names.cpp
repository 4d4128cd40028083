// The short names that a trace gives to places in the code, to addresses and to values.
#include "explorer/report/names.hpp"

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

// Not the standard library's headers, where an atomic's own line would hide the line that uses it.
bool is_users(const SourcePlace& place) {
  const std::string& file = place.file;
  const bool system_header = file.starts_with("/usr/") && file.find("/include/") != std::string::npos;
  return !file.empty() && !system_header && !file.starts_with("/rustc/") && file.find("/libgcc/") == std::string::npos;
}

// The compiler's out-of-line atomics are part of whichever function calls them.
bool is_atomic_helper(const SourcePlace& place) {
  return place.function.starts_with("__aarch64_") || place.function.starts_with("__atomic_") ||
         place.function.starts_with("__sync_");
}

std::string with_line(const SourcePlace& place) {
  const std::string line = concat(place.file.substr(place.file.rfind('/') + 1), ":", place.line);
  return printable(place.function.empty() ? line : concat(short_name(place.function), " (", line, ")"));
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
    } else if (c == '(' || c == '<') {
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

const Names::Where& Names::where(Site site) const {
  const auto [entry, added] = sites_.try_emplace({site.pc, site.frame});
  if (added) entry->second = find(site);
  return entry->second;
}

Names::Where Names::find(Site site) const {
  std::vector<std::string> library;  // Functions with no source at all, innermost first.
  std::string in_header;
  for (const Address pc : log_.backtrace(site)) {
    for (const SourcePlace& place : symbols_.places(pc)) {
      if (is_users(place) && library.empty()) return {with_line(place), with_line(place), true, false};
      if (is_users(place)) {
        const std::string caller = concat(", called from ", with_line(place));
        return {library.front() + caller, library.back() + caller, true, true};
      }
      if (place.function.empty() || is_atomic_helper(place)) continue;
      if (place.file.empty()) library.push_back(printable(short_name(place.function)));
      if (in_header.empty()) in_header = printable(short_name(place.function));
    }
  }
  const std::string& function = library.empty() ? in_header : library.front();
  const std::string text = function.empty() ? hex(site.pc) : concat(function, " (", hex(site.pc), ")");
  return {text, text, false, true};
}

std::string Names::address(Address address) const {
  const auto variable = symbols_.variable(address);
  if (!variable) return concat("[", hex(address), "]");
  return printable(short_name(variable->name)) + (variable->offset == 0 ? "" : concat("+", variable->offset));
}

std::string Names::value(std::uint64_t value, unsigned size) const {
  constexpr std::int64_t small = 65536;
  const std::int64_t as_signed = size >= 4 ? sign_extend(value, size) : static_cast<std::int64_t>(value);
  if (as_signed > -small && as_signed < small) return concat(as_signed);
  return size == 8 && is_variable(value) ? concat("&", address(value)) : hex(value);
}

}  // namespace fastlock::explorer
