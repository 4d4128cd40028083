// Names memory as its author does, or else by a short alias. docs/explorer.md has a table of the forms.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "explorer/core/event_log.hpp"
#include "explorer/program/variables.hpp"

namespace fastlock::explorer {

class Names;

class MemoryNames {
 public:
  MemoryNames(const Names& names, const EventLog& log) : names_(names), log_(log) {}

  // Of `size` bytes; or with 0, of what a pointer with this value points to. Empty if there is no name.
  const std::string& name(Address address, std::uint64_t size, const Origin& origin);
  // A line for each alias that `text` uses.
  std::string legend(std::string_view text) const;

 private:
  // An object of a known class in a heap block.
  struct Object {
    std::uint64_t offset;
    Variables::Type type;
    const Variables* variables;
  };
  struct Layout {
    std::vector<Object> objects;  // None overlaps another.
    bool is_array = false;        // Of the first object's class, from end to end.
  };

  std::string find(Address address, std::uint64_t size, const Origin& origin);
  std::string global(Address address, std::uint64_t size) const;
  std::string thread_local_variable(ThreadId thread, Address address, std::uint64_t size) const;
  std::string on_stack(Address address, std::uint64_t size, const Origin& origin);
  std::string in_block(std::uint32_t number, std::uint64_t offset, std::uint64_t size);
  std::vector<Object> objects_seen_in(const MemoryLog::Region& block) const;
  const Layout& layout_of(std::uint32_t number);
  bool is_only_one(const std::string& type);
  std::string alias(std::uint32_t number);
  std::string explain(std::uint32_t number) const;

  const Names& names_;
  const EventLog& log_;
  std::map<std::tuple<Address, std::uint64_t, std::uint32_t, Address, Address>, std::string> known_;
  std::map<std::uint32_t, Layout> layouts_;
  std::optional<std::map<std::string, std::size_t>> objects_of_type_;
  std::map<std::uint32_t, std::string> aliases_;
  std::map<std::string, unsigned> alias_counts_;
  std::map<std::string, std::uint32_t, std::less<>> region_of_word_;  // An alias, or a member's name that needs none.
  std::map<std::string, std::set<std::string>> functions_of_local_;
};

}  // namespace fastlock::explorer
