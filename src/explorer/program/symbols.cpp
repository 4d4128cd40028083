// Names code and data through LLVM. This file is C++17, because Clang rejects LLVM 14's object headers as C++20.
#include "explorer/program/symbols.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/SHA256.h>
#if LLVM_VERSION_MAJOR >= 15
#include <llvm/DebugInfo/Symbolize/SymbolizableObjectFile.h>
#endif

#include <map>
#include <set>

namespace fastlock::explorer {
namespace {

std::string known(const std::string& name) { return name == llvm::DILineInfo::BadString ? "" : name; }

// LLVM would print its complaints, and it has many about the harmless gaps that GCC leaves in RISC-V's range tables.
std::unique_ptr<llvm::DWARFContext> read_debug_information(const llvm::object::ObjectFile& object) {
  return llvm::DWARFContext::create(object, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
                                    llvm::consumeError, llvm::consumeError);
}

// Finds the symbol that holds an address.
class SymbolTable {
 public:
#if LLVM_VERSION_MAJOR >= 15
  // Here LLVMSymbolizer would also read all the debug information, and print its complaints. So this gives it none.
  std::optional<llvm::DIGlobal> find(const llvm::object::ObjectFile& object, llvm::object::SectionedAddress address) {
    if (!module_) {
      auto made = llvm::expectedToOptional(llvm::symbolize::SymbolizableObjectFile::create(
          &object, llvm::DWARFContext::create(llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>>(), 8), false));
      if (!made) return std::nullopt;
      module_ = std::move(*made);
    }
    llvm::DIGlobal symbol = module_->symbolizeData(address);
    symbol.Name = llvm::symbolize::LLVMSymbolizer::DemangleName(symbol.Name, module_.get());
    return symbol;
  }

 private:
  std::unique_ptr<llvm::symbolize::SymbolizableModule> module_;
#else
  llvm::Optional<llvm::DIGlobal> find(const llvm::object::ObjectFile& object, llvm::object::SectionedAddress address) {
    return llvm::expectedToOptional(symbolizer_.symbolizeData(object, address));
  }

 private:
  llvm::symbolize::LLVMSymbolizer symbolizer_;
#endif
};

struct ThreadLocal {
  std::string symbol;
  std::int64_t from_thread_pointer;
  std::uint64_t size;
};

// The program's segment of them ends at the thread pointer on x86, starts there on RISC-V, and follows a header on Arm.
std::vector<ThreadLocal> thread_locals_of(const llvm::object::ObjectFile* object) {
  const auto* elf = llvm::dyn_cast_or_null<llvm::object::ELF64LEObjectFile>(object);
  if (!elf) return {};
  const auto segments = llvm::expectedToOptional(elf->getELFFile().program_headers());
  if (!segments) return {};
  const auto* segment = llvm::find_if(*segments, [](const auto& each) { return each.p_type == llvm::ELF::PT_TLS; });
  if (segment == segments->end() || segment->p_align == 0 || segment->p_vaddr % segment->p_align != 0) return {};
  std::uint64_t start = 0;
  if (elf->getArch() == llvm::Triple::x86_64) start = -llvm::alignTo(segment->p_memsz, segment->p_align);
  if (elf->getArch() == llvm::Triple::aarch64) start = llvm::alignTo(16, segment->p_align);
  std::vector<ThreadLocal> found;
  for (const llvm::object::ELFSymbolRef symbol : elf->symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_TLS) continue;
    const auto name = llvm::expectedToOptional(symbol.getName());
    const auto entry = llvm::expectedToOptional(elf->getSymbol(symbol.getRawDataRefImpl()));
    if (name && entry)
      found.push_back({name->str(), static_cast<std::int64_t>(start + (*entry)->st_value), symbol.getSize()});
  }
  return found;
}

}  // namespace

bool is_system_header(const std::string& file) {
  const std::size_t usr = file.find("/usr/");
  return usr != std::string::npos && file.find("/include/", usr) != std::string::npos;
}

struct Symbols::Parts {
  std::uint64_t bias = 0;
  std::unique_ptr<llvm::object::ObjectFile> object;  // Null if its sections are damaged: then nothing has a name.
  SymbolTable table;
  std::unique_ptr<llvm::DWARFContext> debug;  // These are read at first use.
  std::unique_ptr<Variables> variables;
  std::optional<std::vector<Function>> functions;
  std::optional<std::vector<ThreadLocal>> thread_locals;
};

Symbols::Symbols(std::string_view file, std::uint64_t bias) : parts_(std::make_unique<Parts>()) {
  parts_->bias = bias;
  auto object = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile({file, "program"}));
  if (object) parts_->object = std::move(*object);
}

Symbols::~Symbols() = default;

std::vector<SourcePlace> Symbols::places(std::uint64_t pc) const {
  std::vector<SourcePlace> found;
  if (!parts_->object) return found;
  if (!parts_->debug) parts_->debug = read_debug_information(*parts_->object);
  using Wanted = llvm::DILineInfoSpecifier;
  const llvm::object::SectionedAddress address{pc - parts_->bias};
  const llvm::DIInliningInfo frames = parts_->debug->getInliningInfoForAddress(
      address, {Wanted::FileLineInfoKind::AbsoluteFilePath, Wanted::FunctionNameKind::LinkageName});
  for (std::uint32_t i = 0; i < frames.getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& frame = frames.getFrame(i);
    found.push_back(
        {llvm::demangle(known(frame.FunctionName)), frame.Line == 0 ? "" : known(frame.FileName), frame.Line});
  }
  // The symbol table also knows functions without debug information, and the whole names of local ones.
  if (found.empty()) found.emplace_back();
  const auto symbol = parts_->table.find(*parts_->object, address);
  if (symbol && symbol->Name.rfind('$', 0) == 0) {  // LLVM 14 takes RISC-V's marks of code and data for functions.
    auto& all = parts_->functions;
    if (!all) all = functions();
    for (const Function& function : *all) {
      if (pc - function.address < function.size) found.back().function = llvm::demangle(function.name);
    }
    return found;
  }
  // One with no size reaches to the next, but a stripped file has lost the symbols between.
  if (symbol && !known(symbol->Name).empty() &&
      (address.Address - symbol->Start < symbol->Size || !parts_->object->symbols().empty()))
    found.back().function = symbol->Name == "cfree" ? "free" : symbol->Name;  // glibc's old alias comes first.
  return found;
}

std::vector<Symbols::Function> Symbols::functions() const {
  const auto* elf = llvm::dyn_cast_or_null<llvm::object::ELFObjectFileBase>(parts_->object.get());
  if (!elf) return {};
  std::map<std::uint64_t, Function> by_address;
  for (const llvm::object::ELFSymbolRef symbol : elf->symbols()) {
    const auto name = llvm::expectedToOptional(symbol.getName());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    const auto section = llvm::expectedToOptional(symbol.getSection());
    const bool starts_code = symbol.getELFType() == llvm::ELF::STT_FUNC || symbol.getBinding() == llvm::ELF::STB_GLOBAL;
    if (!name || !address || !section || *section == elf->section_end() || !(*section)->isText() || !starts_code)
      continue;
    Function& function = by_address[*address];
    if (symbol.getSize() >= function.size) function = {name->str(), *address + parts_->bias, symbol.getSize()};
  }
  std::vector<Function> found;
  for (const auto& entry : by_address) {
    if (!found.empty() && found.back().size == 0) found.back().size = entry.second.address - found.back().address;
    found.push_back(entry.second);
  }
  return found;
}

std::optional<std::uint64_t> Symbols::exported_address(std::string_view name) const {
  const auto* elf = llvm::dyn_cast_or_null<llvm::object::ELFObjectFileBase>(parts_->object.get());
  if (!elf) return std::nullopt;
  for (const llvm::object::ELFSymbolRef symbol : elf->getDynamicSymbolIterators()) {
    const auto own_name = llvm::expectedToOptional(symbol.getName());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    if (own_name && address && *address != 0 && own_name->str() == name) return *address + parts_->bias;
  }
  return std::nullopt;
}

std::vector<std::uint64_t> Symbols::functions_named(std::string_view name,
                                                    const std::function<bool(const std::string&)>& matches) const {
  const auto* elf = llvm::dyn_cast_or_null<llvm::object::ELFObjectFileBase>(parts_->object.get());
  if (!elf) return {};
  std::set<std::uint64_t> exact;
  std::set<std::uint64_t> alike;
  for (const auto& table : {elf->symbols(), elf->getDynamicSymbolIterators()}) {
    for (const llvm::object::ELFSymbolRef symbol : table) {
      const auto own_name = llvm::expectedToOptional(symbol.getName());
      const auto address = llvm::expectedToOptional(symbol.getAddress());
      const auto section = llvm::expectedToOptional(symbol.getSection());
      if (!own_name || !address || !section || *section == elf->section_end() || !(*section)->isText()) continue;
      if (own_name->str() == name) exact.insert(*address + parts_->bias);
      const bool is_a_part = own_name->contains(".cold") || own_name->contains(".part.");
      if (!is_a_part && matches(llvm::demangle(own_name->str()))) alike.insert(*address + parts_->bias);
    }
  }
  const std::set<std::uint64_t>& found = exact.empty() ? alike : exact;
  return {found.begin(), found.end()};
}

bool Symbols::has_debug_information() const {
  return parts_->object && llvm::any_of(parts_->object->sections(), [](const llvm::object::SectionRef& section) {
           return section.isDebugSection();
         });
}

std::optional<Symbols::Variable> Symbols::variable(std::uint64_t address) const {
  if (!parts_->object) return std::nullopt;
  const auto symbol = parts_->table.find(*parts_->object, {address - parts_->bias});
  if (!symbol || known(symbol->Name).empty()) return std::nullopt;
  const std::uint64_t offset = address - parts_->bias - symbol->Start;
  if (offset >= symbol->Size) return std::nullopt;
  return Variable{symbol->Name, offset, symbol->Size, symbol->Start};
}

std::optional<Symbols::Variable> Symbols::thread_local_variable(std::int64_t from_thread_pointer) const {
  auto& all = parts_->thread_locals;
  if (!all) all = thread_locals_of(parts_->object.get());
  for (const ThreadLocal& each : *all) {
    const std::uint64_t offset =
        static_cast<std::uint64_t>(from_thread_pointer) - static_cast<std::uint64_t>(each.from_thread_pointer);
    if (offset < each.size) return Variable{llvm::demangle(each.symbol), offset, each.size};
  }
  return std::nullopt;
}

const Variables* Symbols::variables() const {
  if (!parts_->object) return nullptr;
  if (!parts_->debug) parts_->debug = read_debug_information(*parts_->object);
  if (!parts_->variables) parts_->variables = std::make_unique<Variables>(*parts_->debug);
  return parts_->variables.get();
}

std::optional<Variables::Type> Symbols::type_of(const Variable& variable) const {
  const auto type = variable.start ? variables()->type_at(*variable.start) : variables()->type_of(variable.name);
  return type && variable.size == type->size ? type : std::nullopt;
}

const std::vector<Variables::Local>& Symbols::locals_at(std::uint64_t pc) const {
  static const std::vector<Variables::Local> none;
  return variables() ? variables()->locals_at(pc - parts_->bias) : none;
}

std::string sha256(std::string_view bytes) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(bytes)), true);
}

}  // namespace fastlock::explorer
