// Tells the story of the block that a schedule used after it was freed.
#pragma once

#include <span>

#include "explorer/report/names.hpp"

namespace fastlock::explorer {

// The stacks of the access, the free and the allocation; or nothing, if the schedule used no freed block.
std::string stacks_of_freed_block(const Names& names);

// Indices of the events that concern that block.
struct FreedBlock {
  std::size_t misuse;
  std::optional<std::size_t> allocation;  // The log may lack any of these.
  std::optional<std::size_t> free;
  std::optional<std::size_t> pointer;  // The load by which the thread at fault last learnt the block's address.
};
std::optional<FreedBlock> find_freed_block(std::span<const Event* const> events, const EventLog& log);

}  // namespace fastlock::explorer
