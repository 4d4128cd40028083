// Disassembles and assembles through LLVM MC.
#include "explorer/isa/machine_code.hpp"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>

#include <cstring>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

const llvm::Target& find_target(const Isa& isa) {
  [[maybe_unused]] static const bool registered = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    LLVMInitializeX86AsmParser();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
    LLVMInitializeAArch64AsmParser();
    LLVMInitializeRISCVTargetInfo();
    LLVMInitializeRISCVTargetMC();
    LLVMInitializeRISCVDisassembler();
    LLVMInitializeRISCVAsmParser();
    return true;
  }();
  std::string why;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(isa.llvm_triple, why);
  if (!target) throw Error(concat("this LLVM has no ", isa.name, " target: ", why));
  return *target;
}

// What both the disassembler and the assembler need to know of a target.
struct Tables {
  explicit Tables(const Isa& isa)
      : target(find_target(isa)),
        triple(isa.llvm_triple),
        registers(target.createMCRegInfo(isa.llvm_triple)),
        syntax(target.createMCAsmInfo(*registers, isa.llvm_triple, options)),
        subtarget(target.createMCSubtargetInfo(isa.llvm_triple, "", isa.llvm_features)),
        instructions(target.createMCInstrInfo()),
        context(triple, syntax.get(), registers.get(), subtarget.get(), &sources, &options) {}

  const llvm::Target& target;
  llvm::Triple triple;
  llvm::MCTargetOptions options;
  llvm::SourceMgr sources;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  llvm::MCContext context;
};

llvm::MCStreamer* new_streamer(Tables& tables, llvm::raw_pwrite_stream& stream) {
  const llvm::Target& target = tables.target;
  std::unique_ptr<llvm::MCAsmBackend> backend(
      target.createMCAsmBackend(*tables.subtarget, *tables.registers, tables.options));
  auto writer = backend->createObjectWriter(stream);
#if LLVM_VERSION_MAJOR >= 15
  std::unique_ptr<llvm::MCCodeEmitter> emitter(target.createMCCodeEmitter(*tables.instructions, tables.context));
#else
  std::unique_ptr<llvm::MCCodeEmitter> emitter(
      target.createMCCodeEmitter(*tables.instructions, *tables.registers, tables.context));
#endif
#if LLVM_VERSION_MAJOR >= 19
  return target.createMCObjectStreamer(tables.triple, tables.context, std::move(backend), std::move(writer),
                                       std::move(emitter), *tables.subtarget);
#else
  return target.createMCObjectStreamer(tables.triple, tables.context, std::move(backend), std::move(writer),
                                       std::move(emitter), *tables.subtarget, false, false, false);
#endif
}

template <typename Handle>
auto owned(Handle* handle, void (*dispose)(Handle*)) {
  return std::unique_ptr<Handle, void (*)(Handle*)>(handle, dispose);
}

// The number of the first line that holds `word`, from 1.
std::size_t line_with(std::string_view source, std::string_view word) {
  return split(source.substr(0, source.find(word)), '\n').size();
}

Assembly read_object(llvm::StringRef object, const std::string& source) {
  const auto buffer =
      owned(LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), ""), LLVMDisposeMemoryBuffer);
  char* why = nullptr;
  const auto binary = owned(LLVMCreateBinary(buffer.get(), nullptr, &why), LLVMDisposeBinary);
  if (!binary) throw Error(concat("line 1: ", owned(why, LLVMDisposeMessage).get()));
  Assembly assembly;
  const auto section = owned(LLVMObjectFileCopySectionIterator(binary.get()), LLVMDisposeSectionIterator);
  for (; !LLVMObjectFileIsSectionIteratorAtEnd(binary.get(), section.get()); LLVMMoveToNextSection(section.get())) {
    const auto relocation = owned(LLVMGetRelocations(section.get()), LLVMDisposeRelocationIterator);
    if (!LLVMIsRelocationIteratorAtEnd(section.get(), relocation.get())) {
      const auto symbol = owned(LLVMGetRelocationSymbol(relocation.get()), LLVMDisposeSymbolIterator);
      const char* name =
          LLVMObjectFileIsSymbolIteratorAtEnd(binary.get(), symbol.get()) ? "" : LLVMGetSymbolName(symbol.get());
      throw Error(
          concat("line ", line_with(source, name), ": '", name, "' is not a label that this thread can branch to"));
    }
    const char* name = LLVMGetSectionName(section.get());
    if (name && std::string_view(name) == ".text")
      assembly.code.assign(LLVMGetSectionContents(section.get()), LLVMGetSectionSize(section.get()));
  }
  const auto label = owned(LLVMObjectFileCopySymbolIterator(binary.get()), LLVMDisposeSymbolIterator);
  if (!label) return assembly;
  for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary.get(), label.get()); LLVMMoveToNextSymbol(label.get()))
    assembly.labels[LLVMGetSymbolName(label.get())] = LLVMGetSymbolAddress(label.get());
  return assembly;
}

}  // namespace

struct Disassembler::Parts : Tables {
  explicit Parts(const Isa& isa)
      : Tables(isa),
        decoder(target.createMCDisassembler(*subtarget, context)),
        printer(target.createMCInstPrinter(triple, 0, *syntax, *instructions, *registers)) {}

  // The instruction's size, or 0.
  unsigned decode(std::span<const std::uint8_t> code, llvm::MCInst& instruction) const {
    std::uint64_t size = 0;
    const auto status = decoder->getInstruction(instruction, size, {code.data(), code.size()}, 0, llvm::nulls());
    return status == llvm::MCDisassembler::Fail ? 0 : static_cast<unsigned>(size);
  }

  std::unique_ptr<llvm::MCDisassembler> decoder;
  std::unique_ptr<llvm::MCInstPrinter> printer;
};

Disassembler::Disassembler(const Isa& isa) : parts_(std::make_unique<Parts>(isa)) {}
Disassembler::~Disassembler() = default;

Disassembly Disassembler::disassemble(std::span<const std::uint8_t> code) const {
  llvm::MCInst instruction;
  Disassembly result;
  result.size = parts_->decode(code, instruction);
  if (result.size == 0) return result;
  const llvm::MCInstrDesc& description = parts_->instructions->get(instruction.getOpcode());
  result.opcode = parts_->instructions->getName(instruction.getOpcode());
  result.is_call = description.isCall();
  const auto name = [this](unsigned id) { return parts_->registers->getName(id); };
  for (unsigned i = 0; i < instruction.getNumOperands(); ++i) {
    const llvm::MCOperand& operand = instruction.getOperand(i);
    result.operands.push_back({operand.isReg(), operand.isReg() ? name(operand.getReg()) : "",
                               operand.isImm() ? static_cast<std::uint64_t>(operand.getImm()) : 0});
    if (!operand.isReg() || operand.getReg() == 0) continue;
    (i < description.getNumDefs() ? result.outputs : result.inputs).emplace_back(name(operand.getReg()));
  }
#if LLVM_VERSION_MAJOR >= 16
  const auto uses = description.implicit_uses();
  const auto definitions = description.implicit_defs();
#else
  const std::span uses(description.getImplicitUses(), description.getNumImplicitUses());
  const std::span definitions(description.getImplicitDefs(), description.getNumImplicitDefs());
#endif
  for (const unsigned id : uses) result.inputs.emplace_back(name(id));
  for (const unsigned id : definitions) result.outputs.emplace_back(name(id));
  return result;
}

std::string Disassembler::text(std::span<const std::uint8_t> code) const {
  llvm::MCInst instruction;
  if (parts_->decode(code, instruction) == 0) return concat(".word ", hex(first_word(code)));
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  parts_->printer->printInst(&instruction, 0, "", *parts_->subtarget, stream);
  std::string text;
  for (const std::string_view word : words(stream.str())) text += concat(text.empty() ? "" : " ", word);
  return text;
}

Instruction with_registers(const Disassembly& disassembly, unsigned (*slot_of)(std::string_view)) {
  Instruction instruction;
  for (const std::string_view name : disassembly.inputs) instruction.reads |= only(slot_of(name));
  for (const std::string_view name : disassembly.outputs) instruction.writes |= only(slot_of(name));
  instruction.loaded = instruction.writes;
  instruction.size = static_cast<std::uint8_t>(disassembly.size);
  instruction.is_call = disassembly.is_call;
  if (disassembly.opcode.empty()) instruction.operation = Operation::unsupported;
  return instruction;
}

std::uint32_t first_word(std::span<const std::uint8_t> code) {
  std::uint32_t word = 0;
  std::memcpy(&word, code.data(), std::min(code.size(), sizeof word));
  return word;
}

std::string assemble(const Isa& isa, const std::string& source) { return assemble_with_labels(isa, source).code; }

Assembly assemble_with_labels(const Isa& isa, const std::string& source) {
  Tables tables(isa);
  std::string first_error;
  const auto note = [](const llvm::SMDiagnostic& diagnostic, void* error) {
    auto& text = *static_cast<std::string*>(error);
    if (!text.empty() || diagnostic.getKind() != llvm::SourceMgr::DK_Error) return;
    text = concat("line ", std::max(1, diagnostic.getLineNo()), ": ", diagnostic.getMessage().str(), " in '",
                  printable(trim(diagnostic.getLineContents())), "'");
  };
  tables.sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source), {});
  tables.sources.setDiagHandler(note, &first_error);
  tables.context.setDiagnosticHandler(
      [&](const llvm::SMDiagnostic& diagnostic, bool, const auto&, auto&) { note(diagnostic, &first_error); });
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(tables.target.createMCObjectFileInfo(tables.context, false));
  tables.context.setObjectFileInfo(sections.get());

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  const std::unique_ptr<llvm::MCStreamer> streamer(new_streamer(tables, stream));
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(tables.sources, tables.context, *streamer, *tables.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> target_parser(
      tables.target.createMCAsmParser(*tables.subtarget, *parser, *tables.instructions, tables.options));
  parser->setTargetParser(*target_parser);
  if (parser->Run(false) || !first_error.empty()) throw Error(first_error);
  return read_object(object, source);
}

}  // namespace fastlock::explorer
