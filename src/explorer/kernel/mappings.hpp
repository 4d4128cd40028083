// What other parts of the kernel need of a process's memory mappings.
#pragma once

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

constexpr std::uint8_t mapped_as(std::uint64_t protection) {
  const std::uint64_t implied = (protection & PROT_WRITE) ? PROT_READ : 0;
  return static_cast<std::uint8_t>(page::mapped | implied | (protection & (PROT_READ | PROT_WRITE | PROT_EXEC)));
}

using Mappings = std::map<Address, Mapping>;
const Mappings::value_type* mapping_at(const KernelState::Process& process, Address address);
std::string_view backing_of(const KernelState::Process& process, Address page);

// An address for a new mapping, which no earlier one has had.
Address fresh_range(Kernel& kernel, std::uint64_t size);
// Replaces whatever was there. Without a Mapping, the memory is private and holds zeros.
void map_range(Kernel& kernel, Address begin, Address end, std::uint8_t state,
               std::optional<Mapping> mapping = std::nullopt);
// Gives touched pages the bytes that back them again.
void reset_pages(Kernel& kernel, Address begin, Address end);
// Throws what Linux returns for a range that is misaligned or out of bounds. Returns its end.
Address end_of_range(Kernel& kernel, Address begin, std::uint64_t size);

// While a file has a shared mapping, that holds its bytes. These keep the two alike around a read or a write.
struct FilePart {
  std::uint64_t offset = 0;
  std::uint64_t size = INT64_MAX;
};
void update_file_from_mappings(Kernel& kernel, InodeId inode, FilePart part = {});
void update_mappings_from_file(Kernel& kernel, InodeId inode, FilePart part = {});

// For after a change to the mappings in a range, or to the size of a file.
void mark_ends_of_files(Kernel& kernel, Address begin = 0, Address end = limits::address_space);

// Maps the program, its interpreter and its stack, as exec does.
struct Entry {
  Address pc;
  Address stack;
};
Entry load_image(Kernel& kernel);

}  // namespace fastlock::explorer
