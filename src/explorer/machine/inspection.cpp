// What an Observer may see of a machine. None of it has any effect on the schedule.
#include "explorer/machine/machine.hpp"

namespace fastlock::explorer {

const Cpu& Machine::registers_of(ThreadId thread, Cpu& spare) {
  if (cores_.front().thread == thread) return cores_.front().executor.cpu();
  spare.restore(*threads_[thread].context);
  return spare;
}

std::vector<MemoryModel::LateRegister> Machine::late_registers(ThreadId thread) const {
  return phase_ == Phase::scheduling ? model_.late_registers(thread) : std::vector<MemoryModel::LateRegister>();
}

std::string Machine::memory_seen_by(ThreadId thread, Address address, std::size_t size) {
  const AddressSpace& space = kernel_.space(0);
  std::string bytes;
  while (bytes.size() < size) {
    const Address at = address + bytes.size();
    const std::uint8_t state = space.state(at);
    if ((state & (page::mapped | page::beyond_file)) != page::mapped) break;
    const auto part = static_cast<unsigned>(std::min(8 - at % 8, size - bytes.size()));
    std::uint64_t value = 0;
    if (state & page::touched) {
      value = model_.value_seen_by(thread, at, part);
    } else if (const std::string_view backing = space.backing(at - at % page::size); at % page::size < backing.size()) {
      backing.copy(reinterpret_cast<char*>(&value), part, at % page::size);
    }
    bytes.append(reinterpret_cast<const char*>(&value), part);
  }
  return bytes;
}

}  // namespace fastlock::explorer
