// Starts a program as exec does: its segments and its interpreter's, its stack, and its first descriptors.
#include <elf.h>
#include <fcntl.h>

#include "explorer/kernel/io/descriptors.hpp"
#include "explorer/kernel/io/system_files.hpp"
#include "explorer/kernel/mappings.hpp"

namespace fastlock::explorer {
namespace {

// `file` has the program's bytes, and outlives the machine. `shift` is added to its addresses.
void map_segments(Kernel& kernel, const Program& program, std::string_view file, const std::string& path,
                  Address shift) {
  AddressSpace& space = kernel.space();
  for (const Segment& segment : program.segments) {
    const Address address = segment.address + shift;
    const std::uint8_t state =
        mapped_as(PROT_READ | (segment.writable ? PROT_WRITE : 0) | (segment.executable ? PROT_EXEC : 0));
    const std::string_view bytes = file.substr(segment.file_offset, segment.file_size);
    const Address whole_pages = page::round_up(address);
    const Address end = page::round_up(address + segment.size);
    const std::size_t head = std::min(whole_pages - address, bytes.size());
    if (whole_pages < end) map_range(kernel, whole_pages, end, state, Mapping{.bytes = bytes.substr(head)});
    if (whole_pages != address) {  // The segment before may end in that page.
      space.set_state(whole_pages - page::size, whole_pages,
                      static_cast<std::uint8_t>(state | (space.state(address) & ~page::touched)));
      kernel.poke(address, bytes.substr(0, head));
    }
    if (segment.writable) space.admit(address, bytes.size(), page::readable);
  }
  kernel.add_module({path, file, program.bias + shift, program.segments.front().address + shift,
                     program.segments.back().address + program.segments.back().size + shift});
}

InodeId look_up(Kernel& kernel, const std::string& path) {
  SystemFiles source(kernel);
  try {
    return kernel.state.tree.edit().resolve(source, kernel.process().directory, path, true).inode;
  } catch (const CallError&) {
    return no_inode;
  }
}

struct Interpreter {
  Address base = 0;
  Address entry = 0;
};

Interpreter map_interpreter(Kernel& kernel, const std::string& path) {
  const std::string problem = concat("the program needs the dynamic loader ", shell_word(printable(path)), ", and ");
  const InodeId inode = look_up(kernel, path);
  if (inode == no_inode || (*kernel.state.tree)[inode].facts.kind != FileKind::file)
    throw Error(concat(problem, "the sysroot does not have it. Name a root with ", kernel.isa.name,
                       " libraries by --sysroot DIR"));
  SystemFiles source(kernel);
  const std::string_view file = kernel.state.tree->contents(source, inode);
  try {
    const Program loader = parse_elf(std::string(file));
    if (loader.isa != &kernel.isa || loader.bias == 0)
      throw Error(concat("it is not a shared object for ", kernel.isa.name));
    const Address base =
        fresh_range(kernel, loader.segments.back().address + loader.segments.back().size - loader.bias);
    map_segments(kernel, loader, file, kernel.state.tree->path_of(inode), base - loader.bias);
    return {base, loader.entry + base - loader.bias};
  } catch (const Error& error) {
    throw Error(concat(problem, "cannot use the sysroot's: ", error.what()));
  }
}

Address build_stack(Kernel& kernel, Address interpreter_base) {
  const Launch& launch = kernel.launch;
  kernel.space().set_state(layout::stack_top - layout::stack_size, layout::stack_top, mapped_as(PROT_WRITE));
  Address top = layout::stack_top;
  const auto push = [&](const std::string& text) {
    if (layout::stack_top - top + text.size() > limits::arguments)
      throw Error("the arguments and environment are larger than the limit of 1 MiB");
    top -= text.size() + 8;  // The terminator, and room for its pointer to count against the limit.
    kernel.copy_out(top, text.data(), text.size());
    return top;
  };
  std::vector<std::uint64_t> table{launch.arguments.size()};
  for (const auto* strings : {&launch.arguments, &launch.environment}) {
    for (const std::string& text : *strings) table.push_back(push(text));
    table.push_back(0);
  }
  // There is no vDSO, so that reading a clock is a system call.
  table.insert(table.end(), {AT_PHDR,   launch.program->headers,
                             AT_PHENT,  sizeof(Elf64_Phdr),
                             AT_PHNUM,  launch.program->header_count,
                             AT_PAGESZ, page::size,
                             AT_ENTRY,  launch.program->entry,
                             AT_HWCAP,  launch.cpu->hardware_capabilities,
                             AT_CLKTCK, 100,
                             AT_UID,    user_id,
                             AT_EUID,   user_id,
                             AT_GID,    user_id,
                             AT_EGID,   user_id,
                             AT_SECURE, 0,
                             AT_RANDOM, push("the same each run")});
  if (launch.revision.whole_kernel) {
    table.insert(table.end(), {AT_BASE, interpreter_base, AT_EXECFN, push(launch.path)});
    top -= top % page::size;  // So that the program's addresses do not depend on the folder that it is in.
  }
  table.insert(table.end(), {AT_NULL, 0});
  top = (top - table.size() * 8) & ~Address{15};
  kernel.copy_out(top, table.data(), table.size() * 8);
  return top;
}

}  // namespace

Entry load_image(Kernel& kernel) {
  const Launch& launch = kernel.launch;
  const Program& program = *launch.program;
  map_segments(kernel, program, program.file, launch.path, 0);
  Interpreter interpreter{0, program.entry};
  if (launch.revision.whole_kernel) {
    const std::string_view return_code(reinterpret_cast<const char*>(&kernel.isa.abi.return_code),
                                       sizeof(std::uint64_t));
    map_range(kernel, layout::signal_return, layout::kernel_locks, mapped_as(PROT_READ | PROT_EXEC),
              Mapping{.bytes = return_code});
    if (const InodeId directory = look_up(kernel, launch.directory)) kernel.process().directory = directory;
    fs::path(launch.path).filename().string().copy(kernel.self().name.data(), kernel.self().name.size() - 1);
    add_descriptor(kernel, {OpenFile::Device::null, O_RDONLY}, 0);
    add_descriptor(kernel, {OpenFile::Device::output, O_WRONLY}, 0);
    add_descriptor(kernel, {OpenFile::Device::output, O_WRONLY}, 0);
    if (!program.interpreter.empty()) interpreter = map_interpreter(kernel, program.interpreter);
  }
  return {interpreter.entry, build_stack(kernel, interpreter.base)};
}

}  // namespace fastlock::explorer
