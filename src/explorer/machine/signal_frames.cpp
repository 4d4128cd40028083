// Enters and leaves a signal's handler, through a frame on the stack that has Linux's layout.
#include "explorer/machine/signal_frames.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint64_t has_own_restorer = 0x04000000;  // SA_RESTORER
constexpr unsigned stack_offset = 16;                   // In a ucontext.

template <typename Value>
void place(std::span<std::uint8_t> bytes, std::size_t offset, const Value& value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
}

template <typename Value>
Value value_at(std::span<const std::uint8_t> bytes, std::size_t offset) {
  Value value{};
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

}  // namespace

Address enter_handler(Kernel& kernel, Cpu& cpu, const Delivery& delivery, Address pc) {
  const LinuxAbi& abi = kernel.isa.abi;
  const bool pushes_return = abi.return_address == no_register;
  const Address frame = ((delivery.stack_top - abi.frame_size - 8) & ~Address{15}) + (pushes_return ? 8 : 0);
  const Address context_address = frame + abi.context_offset;
  const Address restorer =
      (delivery.action.flags & has_own_restorer) && abi.has_restorer ? delivery.action.restorer : layout::signal_return;

  std::vector<std::uint8_t> bytes(abi.frame_size);
  const std::span<std::uint8_t> context = std::span(bytes).subspan(abi.context_offset);
  if (pushes_return) place(bytes, 0, restorer);
  place(bytes, abi.info_offset, delivery.info);
  place(context, stack_offset, delivery.signal_stack);
  place(context, abi.mask_offset, delivery.mask);
  place(context, abi.pc_offset, pc);
  if (abi.fault_address_offset != 0 && delivery.info.code > 0)
    place(context, abi.fault_address_offset, delivery.info.source);
  cpu.write_context(context, context_address);
  kernel.copy_out(frame, bytes.data(), bytes.size());

  cpu.reset_modes();
  cpu.set(kernel.isa.stack_pointer, frame);
  cpu.set(abi.return_address, restorer);
  cpu.set(abi.handler_arguments[0], static_cast<std::uint64_t>(delivery.info.signal));
  cpu.set(abi.handler_arguments[1], frame + abi.info_offset);
  cpu.set(abi.handler_arguments[2], context_address);
  return delivery.action.handler;
}

Address leave_handler(Kernel& kernel, Cpu& cpu) {
  const LinuxAbi& abi = kernel.isa.abi;
  const Address frame = cpu.get(kernel.isa.stack_pointer) - (abi.return_address == no_register ? 8 : 0);
  std::vector<std::uint8_t> context(cpu.context_size());
  kernel.copy_in(frame + abi.context_offset, context.data(), context.size());
  cpu.read_context(context);
  return_from_handler(kernel, value_at<SignalSet>(context, abi.mask_offset),
                      value_at<SignalStack>(context, stack_offset), cpu.get(kernel.isa.stack_pointer));
  return value_at<Address>(context, abi.pc_offset);
}

}  // namespace fastlock::explorer
