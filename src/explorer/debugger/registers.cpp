// Each architecture's registers, as gdb wants them described and sent.
#include "explorer/debugger/registers.hpp"

#include "explorer/debugger/packets.hpp"

namespace fastlock::explorer::debugger {
namespace {

struct Register {
  enum class Source { context, x87_stack, pc, thread_pointer, zero, unknown };

  std::string name;
  std::string_view type;
  unsigned size;
  Source source;
  unsigned offset = 0;  // In what Cpu::write_context() writes.
  unsigned slot = no_register;
  unsigned stored = size;  // How many of its bytes are there.
};

struct Feature {
  std::string_view name;
  std::string types;
  std::vector<Register> registers{};
};

struct Description {
  std::string_view architecture;
  std::vector<Feature> features;
};

constexpr unsigned x87_status_offset = 434;

// A 128-bit union, with a field for each lane's name and type.
std::string vector_type(std::initializer_list<std::tuple<std::string_view, std::string_view, int>> lanes) {
  std::string vectors;
  std::string fields;
  for (const auto& [name, type, count] : lanes) {
    vectors += concat("<vector id='lanes_", type, "' type='", type, "' count='", count, "'/>");
    fields += concat("<field name='", name, "' type='lanes_", type, "'/>");
  }
  return concat(vectors, "<union id='vec128'>", fields, "<field name='uint128' type='uint128'/></union>");
}

Description describe_x86_64() {
  using enum Register::Source;
  Feature core{"i386.core", "<flags id='i386_eflags' size='4'>"};
  for (const auto& [name, bit] :
       {std::pair{"CF", 0}, {"PF", 2}, {"AF", 4}, {"ZF", 6}, {"SF", 7}, {"DF", 10}, {"OF", 11}})
    core.types += concat("<field name='", name, "' start='", bit, "' end='", bit, "'/>");
  core.types += "</flags>";
  core.registers = {{"rax", "int64", 8, context, 144},    {"rbx", "int64", 8, context, 128},
                    {"rcx", "int64", 8, context, 152},    {"rdx", "int64", 8, context, 136},
                    {"rsi", "int64", 8, context, 112},    {"rdi", "int64", 8, context, 104},
                    {"rbp", "data_ptr", 8, context, 120}, {"rsp", "data_ptr", 8, context, 160}};
  for (unsigned i = 0; i < 8; ++i) core.registers.push_back({concat("r", 8 + i), "int64", 8, context, 40 + 8 * i});
  core.registers.push_back({"rip", "code_ptr", 8, pc});
  core.registers.push_back({"eflags", "i386_eflags", 4, context, 176});
  for (const char* name : {"cs", "ss", "ds", "es", "fs", "gs"}) core.registers.push_back({name, "int32", 4, zero});
  for (unsigned i = 0; i < 8; ++i) core.registers.push_back({concat("st", i), "i387_ext", 10, x87_stack, 464, i});
  core.registers.push_back({"fctrl", "int32", 4, context, x87_status_offset - 2, no_register, 2});
  core.registers.push_back({"fstat", "int32", 4, context, x87_status_offset, no_register, 2});
  core.registers.push_back({"ftag", "int32", 4, context, x87_status_offset + 2, no_register, 2});
  for (const char* name : {"fiseg", "fioff", "foseg", "fooff", "fop"})
    core.registers.push_back({name, "int32", 4, unknown});

  Feature sse{"i386.sse", vector_type({{"v4_float", "ieee_single", 4},
                                       {"v2_double", "ieee_double", 2},
                                       {"v16_int8", "int8", 16},
                                       {"v8_int16", "int16", 8},
                                       {"v4_int32", "int32", 4},
                                       {"v2_int64", "int64", 2}})};
  for (unsigned i = 0; i < 16; ++i) sse.registers.push_back({concat("xmm", i), "vec128", 16, context, 592 + 16 * i});
  sse.registers.push_back({"mxcsr", "int32", 4, context, 456});
  // Without orig_rax, gdb does not take the target for Linux.
  return {"i386:x86-64",
          {core,
           sse,
           {"i386.linux", "", {{"orig_rax", "int64", 8, unknown}}},
           {"i386.segments", "", {{"fs_base", "int64", 8, thread_pointer}, {"gs_base", "int64", 8, zero}}}}};
}

Description describe_aarch64() {
  using enum Register::Source;
  Feature core{"aarch64.core", ""};
  for (unsigned i = 0; i < 31; ++i) core.registers.push_back({concat("x", i), "int64", 8, context, 184 + 8 * i, i});
  core.registers.push_back({"sp", "data_ptr", 8, context, 432});
  core.registers.push_back({"pc", "code_ptr", 8, pc});
  core.registers.push_back({"cpsr", "uint32", 4, context, 448});

  Feature fpu{"aarch64.fpu", vector_type({{"f32", "ieee_single", 4},
                                          {"f64", "ieee_double", 2},
                                          {"u8", "uint8", 16},
                                          {"u16", "uint16", 8},
                                          {"u32", "uint32", 4},
                                          {"u64", "uint64", 2}})};
  for (unsigned i = 0; i < 32; ++i) fpu.registers.push_back({concat("v", i), "vec128", 16, context, 480 + 16 * i});
  fpu.registers.push_back({"fpsr", "uint32", 4, context, 472});
  fpu.registers.push_back({"fpcr", "uint32", 4, context, 476});
  return {"aarch64", {core, fpu, {"aarch64.tls", "", {{"tpidr", "data_ptr", 8, thread_pointer}}}}};
}

Description describe_riscv64() {
  using enum Register::Source;
  Feature cpu{"riscv.cpu", "", {{"x0", "int64", 8, zero}}};
  for (unsigned i = 1; i < 32; ++i) {
    const char* type = i <= 4 ? "data_ptr" : "int64";
    cpu.registers.push_back({concat("x", i), i == 1 ? "code_ptr" : type, 8, context, 176 + 8 * i, i});
  }
  cpu.registers.push_back({"pc", "code_ptr", 8, pc});

  Feature fpu{"riscv.fpu", ""};
  for (unsigned i = 0; i < 32; ++i) fpu.registers.push_back({concat("f", i), "ieee_double", 8, context, 432 + 8 * i});
  fpu.registers.push_back({"fcsr", "int", 4, context, 688});
  return {"riscv:rv64", {cpu, fpu}};
}

const Description& describe(const Isa& isa) {
  static const std::array<Description, 3> all{describe_x86_64(), describe_aarch64(), describe_riscv64()};
  return all.at(static_cast<std::size_t>(isa.architecture));
}

std::string word_in_hex(std::uint64_t value, unsigned size) {
  return to_hex({reinterpret_cast<const char*>(&value), size});
}

}  // namespace

std::string target_description(const Isa& isa) {
  const Description& description = describe(isa);
  std::string text = concat("<?xml version='1.0'?><target version='1.0'><architecture>", description.architecture,
                            "</architecture><osabi>GNU/Linux</osabi>");
  for (const Feature& feature : description.features) {
    text += concat("<feature name='org.gnu.gdb.", feature.name, "'>", feature.types);
    for (const Register& each : feature.registers)
      text += concat("<reg name='", each.name, "' bitsize='", 8 * each.size, "' type='", each.type, "'/>");
    text += "</feature>";
  }
  return text + "</target>";
}

std::string registers_in_hex(Playback& playback, ThreadId thread) {
  const Cpu& cpu = playback.registers(thread);
  std::vector<std::uint8_t> context(cpu.context_size());
  cpu.write_context(context, 0);
  const auto from_context = [&](const Register& each, unsigned offset) {
    return to_hex({reinterpret_cast<const char*>(&context[offset]), each.stored}) +
           std::string(2UL * (each.size - each.stored), '0');
  };
  const std::vector<MemoryModel::LateRegister> waiting = playback.late_registers(thread);

  const auto in_hex = [&](const Register& each) {
    switch (each.source) {
      case Register::Source::context: {
        const auto late = std::ranges::find(waiting, each.slot, &MemoryModel::LateRegister::slot);
        if (late == waiting.end()) return from_context(each, each.offset);
        if (const std::optional<std::uint64_t> value = late->value) return word_in_hex(*value, each.size);
        break;
      }
      case Register::Source::x87_stack:
        return from_context(each, each.offset + 16 * (((context[x87_status_offset + 1] >> 3U) + each.slot) % 8));
      case Register::Source::pc:
        return word_in_hex(playback.pc(thread), each.size);
      case Register::Source::thread_pointer:
        return word_in_hex(cpu.thread_pointer(), each.size);
      case Register::Source::zero:
        return word_in_hex(0, each.size);
      case Register::Source::unknown:
        break;
    }
    return std::string(2UL * each.size, 'x');
  };
  std::string text;
  for (const Feature& feature : describe(*playback.launch().program->isa).features) {
    for (const Register& each : feature.registers) text += in_hex(each);
  }
  return text;
}

}  // namespace fastlock::explorer::debugger
