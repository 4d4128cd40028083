// How the kernel reads and writes guest memory: through the memory model, once there is one. Also the initial image.
#include <elf.h>

#include "base/text.hpp"
#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

void Kernel::copy_in(Address address, void* bytes, std::size_t size) {
  if (!space_.admit(address, size, page::readable)) throw BadAddress{};
  for_each_cell(address, size, [&](Address part, unsigned part_size, std::size_t offset) {
    const std::uint64_t value =
        model_ ? model_->load({current(), part, part_size, {.kernel = true}}).value : space_.read(part, part_size);
    std::memcpy(static_cast<char*>(bytes) + offset, &value, part_size);
  });
}

void Kernel::copy_out(Address address, const void* bytes, std::size_t size) {
  if (!space_.admit(address, size, page::writable)) throw BadAddress{};
  for_each_cell(address, size, [&](Address part, unsigned part_size, std::size_t offset) {
    std::uint64_t value = 0;
    std::memcpy(&value, static_cast<const char*>(bytes) + offset, part_size);
    if (model_) model_->store({current(), part, part_size, {.kernel = true}}, value);
    space_.write(part, part_size, value);
  });
}

// No system call drains another CPU's store buffer, so a waker that lacks its fence can be missed here.
std::uint32_t Kernel::read_futex(Address address) {
  if (!model_) return get<std::uint32_t>(address);
  if (!space_.admit(address, 4, page::readable)) throw BadAddress{};
  return static_cast<std::uint32_t>(model_->load({current(), address, 4, {.kernel = true, .futex = true}}).value);
}

std::string Kernel::read_path(Address address) {
  std::string path;
  while (path.size() < page::size) {
    const auto c = get<char>(address + path.size());
    if (c == '\0') break;
    path += c;
  }
  return path;
}

// Whatever their permissions.
void Kernel::zero_pages(Address begin, Address end) {
  for (begin = space_.next_touched(begin, end); begin < end; begin = space_.next_touched(begin + page::size, end)) {
    if (model_) model_->synchronize_all();  // As the shoot-down of the pages does.
    for (Address cell = begin; cell < begin + page::size; cell += 8) {
      if ((model_ ? model_->newest_value(cell, 8) : space_.read(cell, 8)) == 0) continue;
      if (model_) model_->store({current(), cell, 8, {.kernel = true}}, 0);
      space_.write(cell, 8, 0);
    }
    if (model_) model_->synchronize_all();
  }
}

Address Kernel::load_program() {
  const Program& program = *launch_.program;
  for (const Segment& segment : program.segments) {
    const auto permissions =
        static_cast<std::uint8_t>(page::mapped | page::readable | (segment.writable ? page::writable : 0) |
                                  (segment.executable ? page::executable : 0));
    const Address begin = segment.address & ~(page::size - 1);
    const std::uint8_t shared_page = space_.state(begin);  // The segment before may end in it.
    space_.set_state(begin, page::round_up(segment.address + segment.size), permissions);
    space_.set_state(begin, begin + page::size, permissions | shared_page);
    if (segment.writable) space_.admit(segment.address, segment.file_size, page::readable);
    program.file.copy(reinterpret_cast<char*>(space_.host(segment.address)), segment.file_size, segment.file_offset);
  }
  space_.set_state(layout::stack_top - layout::stack_size, layout::stack_top,
                   page::mapped | page::readable | page::writable);

  Address top = layout::stack_top;
  const auto push = [&](const std::string& text) {
    if (layout::stack_top - top + text.size() > limits::arguments)
      throw Error("the arguments and environment are larger than the limit of 1 MiB");
    top -= text.size() + 8;  // The terminator, and room for its pointer to count against the limit.
    copy_out(top, text.data(), text.size());
    return top;
  };
  std::vector<std::uint64_t> table{launch_.arguments.size()};
  for (const auto* strings : {&launch_.arguments, &launch_.environment}) {
    for (const std::string& text : *strings) table.push_back(push(text));
    table.push_back(0);
  }
  // There is no vDSO, so that reading a clock is a system call.
  table.insert(table.end(), {AT_PHDR,   program.headers,
                             AT_PHENT,  sizeof(Elf64_Phdr),
                             AT_PHNUM,  program.header_count,
                             AT_PAGESZ, page::size,
                             AT_ENTRY,  program.entry,
                             AT_HWCAP,  launch_.cpu->hardware_capabilities,
                             AT_CLKTCK, 100,
                             AT_UID,    process_id,
                             AT_EUID,   process_id,
                             AT_GID,    process_id,
                             AT_EGID,   process_id,
                             AT_SECURE, 0,
                             AT_RANDOM, push("the same each run"),
                             AT_NULL,   0});
  top = (top - table.size() * 8) & ~Address{15};
  copy_out(top, table.data(), table.size() * 8);
  return top;
}

}  // namespace fastlock::explorer
