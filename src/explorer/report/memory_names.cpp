// Names memory as its author does, or else by a short alias.
#include "explorer/report/memory_names.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "explorer/report/names.hpp"

namespace fastlock::explorer {
namespace {

using Region = MemoryLog::Region;

std::string plus(std::uint64_t offset) { return offset == 0 ? "" : concat("+", offset); }

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool has_word(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word_character(text[at - 1])) && (end == text.size() || !is_word_character(text[end])))
      return true;
  }
  return false;
}

// GCC numbers the static variables of a C function, as in count.0.
std::string variable_name(const std::string& symbol) {
  const std::string name = short_name(symbol);
  const std::size_t dot = name.rfind('.');
  return printable(dot != std::string::npos && dot != 0 && parse_integer(name.substr(dot + 1)) ? name.substr(0, dot)
                                                                                               : name);
}

std::string part_of(const Symbols& symbols, const Symbols::Variable& variable, std::uint64_t size) {
  const std::optional<Variables::Type> type = symbols.type_of(variable);
  return variable_name(variable.name) +
         (type ? printable(symbols.variables()->path(*type, variable.offset, size)) : plus(variable.offset));
}

}  // namespace

const std::string& MemoryNames::name(Address address, std::uint64_t size, const Origin& origin) {
  const auto [entry, added] = known_.try_emplace({address, size, origin.region, origin.frame, origin.pc});
  if (added) entry->second = find(address, size, origin);
  return entry->second;
}

std::string MemoryNames::find(Address address, std::uint64_t size, const Origin& origin) {
  const Region& region = log_.memory()[origin.region];
  if (origin.region != 0 && region.kind == Region::Kind::block)
    return in_block(origin.region, address - region.begin, size);
  if (names_.module_at(address)) return global(address, size);
  const bool is_stack = region.kind == Region::Kind::stack;
  if (std::string name = thread_local_variable(is_stack ? region.made.thread : 0, address, size); !name.empty())
    return name;
  if (is_stack) return on_stack(address, size, origin);
  // Two small numbers in one word can look like an address near the program's break.
  if (origin.region == 0 || (size == 0 && region.kind == Region::Kind::program_break)) return "";
  return alias(origin.region) + plus(address - region.begin);
}

std::string MemoryNames::global(Address address, std::uint64_t size) const {
  const Symbols& symbols = *names_.symbols_at(address);
  if (const auto variable = symbols.variable(address)) return part_of(symbols, *variable, size);
  const Module& module = *names_.module_at(address);
  if (&symbols == names_.program_symbols()) return "";  // Its addresses are short, and a value may as well be a number.
  return concat("[", printable(fs::path(module.path).filename().string()), "+", hex(address - module.bias), "]");
}

std::string MemoryNames::thread_local_variable(ThreadId thread, Address address, std::uint64_t size) const {
  const Address pointer = log_.memory().thread_pointer(thread);
  const Symbols* symbols = names_.program_symbols();
  if (pointer == 0 || !symbols) return "";
  const auto variable = symbols->thread_local_variable(static_cast<std::int64_t>(address - pointer));
  return variable ? concat(thread_name(thread), "'s ", part_of(*symbols, *variable, size)) : "";
}

std::string MemoryNames::on_stack(Address address, std::uint64_t size, const Origin& origin) {
  const Region& stack = log_.memory()[origin.region];
  const std::string owner = thread_name(stack.made.thread) + "'s ";
  std::vector<std::pair<std::string, std::string>> found;  // Variables, and paths in them.
  if (const Symbols* symbols = names_.symbols_at(origin.pc); symbols && origin.frame != 0) {
    for (const Variables::Local& local : symbols->locals_at(origin.pc)) {
      const std::uint64_t offset = address - origin.frame - static_cast<std::uint64_t>(local.frame_offset.value_or(0));
      if (local.frame_offset && !local.name.empty() && offset < local.type.size && size <= local.type.size - offset)
        found.emplace_back(owner + printable(local.name), symbols->variables()->path(local.type, offset, size));
    }
    if (found.size() == 1) {
      functions_of_local_[found[0].first].insert(printable(short_name(symbols->places(origin.pc).back().function)));
      return found[0].first + printable(found[0].second);
    }
  }
  return address < stack.stack_top ? concat(owner, "stack-", stack.stack_top - address)
                                   : concat(owner, "stack+", address - stack.stack_top);
}

// A slot of a frame may hold what an earlier call left there, so its type must fit the block exactly.
std::vector<MemoryNames::Object> MemoryNames::objects_seen_in(const Region& block) const {
  const std::uint64_t size = block.end - block.begin;
  std::vector<Object> seen;
  for (const MemoryLog::Sighting& sighting : block.sightings) {
    const Symbols* symbols = names_.symbols_at(sighting.pc);
    if (!symbols) continue;
    for (const Variables::Local& local : symbols->locals_at(sighting.pc)) {
      if (!local.pointee || local.pointee->size == 0 || local.pointee->name.empty() || local.pointee->name[0] == '_')
        continue;
      for (const auto& [number, held] : sighting.registers) {
        const std::uint64_t offset = held + static_cast<std::uint64_t>(local.addend);
        if (number == local.in_register && offset < size && local.pointee->size <= size - offset)
          seen.push_back({offset, *local.pointee, symbols->variables()});
      }
      if (local.pointee->size == size && std::ranges::count(sighting.slots, local.frame_offset) != 0)
        seen.push_back({0, *local.pointee, symbols->variables()});
    }
  }
  return seen;
}

// Two objects that overlap, neither as a part of the other, show that the memory has several uses. Both are dropped.
const MemoryNames::Layout& MemoryNames::layout_of(std::uint32_t number) {
  const auto [entry, added] = layouts_.try_emplace(number);
  Layout& layout = entry->second;
  if (!added) return layout;
  const Region& block = log_.memory()[number];
  const auto holds = [](const Object& whole, const Object& part) {
    return part.offset >= whole.offset && part.offset - whole.offset < whole.type.size &&
           whole.variables->has_part(whole.type, part.offset - whole.offset, part.type);
  };
  std::vector<Object> outermost;
  for (const Object& object : objects_seen_in(block)) {
    if (std::ranges::any_of(outermost, [&](const Object& other) { return holds(other, object); })) continue;
    std::erase_if(outermost, [&](const Object& other) { return holds(object, other); });
    outermost.push_back(object);
  }
  for (const Object& object : outermost) {
    const auto overlaps = [&](const Object& other) {
      return other.offset < object.offset + object.type.size && object.offset < other.offset + other.type.size;
    };
    if (std::ranges::count_if(outermost, overlaps) == 1) layout.objects.push_back(object);
  }
  layout.is_array = outermost.size() > 1 && std::ranges::all_of(outermost, [&](const Object& each) {
                      return each.type.name == outermost[0].type.name && each.type.size == outermost[0].type.size &&
                             each.offset % each.type.size == 0 && (block.end - block.begin) % each.type.size == 0;
                    });
  layout.is_array = layout.is_array && !layout.objects.empty();
  return layout;
}

// Among the blocks that the events touch or point to.
bool MemoryNames::is_only_one(const std::string& type) {
  if (!objects_of_type_) {
    std::set<std::uint32_t> regions;
    for (const Event& event : log_.events()) {
      if (event.origin.region != 0) regions.insert(event.origin.region);
      if (event.value_origin.region != 0) regions.insert(event.value_origin.region);
    }
    objects_of_type_.emplace();
    for (const std::uint32_t number : regions) {
      for (const Object& object : layout_of(number).objects) ++(*objects_of_type_)[object.type.name];
    }
  }
  return (*objects_of_type_)[type] == 1;
}

std::string MemoryNames::in_block(std::uint32_t number, std::uint64_t offset, std::uint64_t size) {
  std::string block = alias(number);
  const Layout& layout = layout_of(number);
  const Region& region = log_.memory()[number];
  if (offset == 0 && size == 0) return block;
  if (layout.is_array && offset < region.end - region.begin) {
    const Object& element = layout.objects[0];
    return concat(block, "[", offset / element.type.size, "]",
                  printable(element.variables->path(element.type, offset % element.type.size, size)));
  }
  for (const Object& object : layout.objects) {
    if (offset < object.offset || offset - object.offset >= object.type.size) continue;
    const std::string path = object.variables->path(object.type, offset - object.offset, size);
    if (!path.starts_with('.')) break;
    std::string member = printable(concat(object.type.name, "::", path.substr(1)));
    if (!is_only_one(object.type.name)) return concat(member, "@", block, plus(object.offset));
    region_of_word_[member] = number;
    return member;
  }
  return block + plus(offset);
}

std::string MemoryNames::alias(std::uint32_t number) {
  const auto [entry, added] = aliases_.try_emplace(number);
  if (!added) return entry->second;
  const Region::Kind kind = log_.memory()[number].kind;
  const std::string stem = kind == Region::Kind::block ? "block" : "map";
  entry->second = kind == Region::Kind::program_break ? "brk" : concat(stem, ++alias_counts_[stem]);
  region_of_word_[entry->second] = number;
  return entry->second;
}

std::string MemoryNames::explain(std::uint32_t number) const {
  const Region& region = log_.memory()[number];
  if (region.kind == Region::Kind::program_break) return "the memory that the brk system call gives";
  std::string what = count_of(region.end - region.begin, "byte");
  if (const auto layout = layouts_.find(number); layout != layouts_.end() && !layout->second.objects.empty()) {
    const Object& first = layout->second.objects[0];
    if (layout->second.is_array) what += concat(" (an array of ", printable(first.type.name), ")");
    if (layout->second.objects.size() == 1)
      what += concat(" (", printable(first.type.name), first.offset == 0 ? "" : concat(" at +", first.offset), ")");
  }
  return concat(what, " that ", thread_name(region.made.thread),
                region.kind == Region::Kind::block ? " allocated in " : " mapped in ",
                names_.where(region.made.site).outer);
}

std::string MemoryNames::legend(std::string_view text) const {
  constexpr std::size_t most_lines = 200;
  std::set<std::uint32_t> used;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && is_word_character(text[end]);) ++end;
    if (const auto found = region_of_word_.find(text.substr(begin, end - begin)); found != region_of_word_.end())
      used.insert(found->second);
  }
  for (const auto& [word, number] : region_of_word_) {
    if (contains(word, "::") && !used.contains(number) && has_word(text, word)) used.insert(number);
  }
  std::map<std::pair<std::size_t, std::string>, std::uint32_t> in_order;
  for (const std::uint32_t number : used) in_order[{aliases_.at(number).size(), aliases_.at(number)}] = number;
  std::string lines;
  std::size_t count = 0;
  for (const auto& [key, number] : in_order) {
    if (++count <= most_lines) lines += concat("  ", key.second, ": ", explain(number), "\n");
  }
  if (count > most_lines) lines += concat("  and ", count - most_lines, " more\n");
  for (const auto& [local, functions] : functions_of_local_) {
    if (has_word(text, local))
      lines += concat("  ", local, ": a variable in the frame of ",
                      join(Strings(functions.begin(), functions.end()), " or "), "\n");
  }
  return lines.empty() ? "" : concat("Memory:\n", lines, "\n");
}

}  // namespace fastlock::explorer
