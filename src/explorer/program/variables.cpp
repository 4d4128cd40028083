// Reads variables and their types from DWARF. This file is C++17, as symbols.cpp is.
#include "explorer/program/variables.hpp"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/LEB128.h>

#include <map>

namespace fastlock::explorer {
namespace {

using namespace llvm::dwarf;
using Die = llvm::DWARFDie;
constexpr int deepest = 64;  // Damaged information may have cycles.

std::string name_of(Die die) {
  const char* name = die.getShortName();
  return name ? name : "";
}

Die declared_type(Die die) {
  const auto type = die.findRecursively(DW_AT_type);
  return type ? die.getAttributeValueAsReferencedDie(*type) : Die();
}

// Without its qualifiers and typedefs. `alias` gets the last of those.
Die bare(Die type, std::string* alias = nullptr) {
  for (int depth = 0; type && depth < deepest; ++depth, type = declared_type(type)) {
    const Tag tag = type.getTag();
    if (tag == DW_TAG_typedef && alias) *alias = name_of(type);
    if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type && tag != DW_TAG_atomic_type &&
        tag != DW_TAG_restrict_type)
      return type;
  }
  return {};
}

bool is_class(Die type) {
  return type && (type.getTag() == DW_TAG_structure_type || type.getTag() == DW_TAG_class_type);
}
bool is_array(Die type) { return type && type.getTag() == DW_TAG_array_type; }
bool is_pointer(Die type) {
  return type && (type.getTag() == DW_TAG_pointer_type || type.getTag() == DW_TAG_reference_type ||
                  type.getTag() == DW_TAG_rvalue_reference_type);
}

// An unknown one is 0.
std::vector<std::uint64_t> dimensions_of(Die array) {
  std::vector<std::uint64_t> counts;
  for (const Die range : array.children()) {
    const auto last = toUnsigned(range.find(DW_AT_upper_bound));
    counts.push_back(last ? *last + 1 : toUnsigned(range.find(DW_AT_count), 0));
  }
  return counts;
}

std::uint64_t size_of(Die type) {
  std::uint64_t count = 1;
  for (int depth = 0; is_array(type) && depth < deepest; ++depth, type = bare(declared_type(type))) {
    for (const std::uint64_t dimension : dimensions_of(type)) count *= dimension;
  }
  return type ? count * toUnsigned(type.find(DW_AT_byte_size), is_pointer(type) ? 8 : 0) : 0;
}

// A step from an object to the member, base or element that holds some bytes.
struct Step {
  Die type;
  std::uint64_t start;
  std::string text;  // Empty for a base or an anonymous member.
};

std::optional<Step> step_into_array(Die array, std::uint64_t offset, std::uint64_t size) {
  const Die element = bare(declared_type(array));
  const std::uint64_t each = size_of(element);
  if (each == 0 || offset % each + size > each) return std::nullopt;
  const std::vector<std::uint64_t> counts = dimensions_of(array);
  std::uint64_t index = offset / each;
  std::string text;
  for (std::size_t i = counts.size(); i-- > 1; index /= counts[i]) {
    if (counts[i] == 0) return std::nullopt;
    text.insert(0, "[" + std::to_string(index % counts[i]) + "]");
  }
  return Step{element, offset - offset % each, "[" + std::to_string(index) + "]" + text};
}

bool has_data(Die type, int depth = 0) {
  if (!is_class(type) || size_of(type) > 1) return true;
  return depth < deepest && llvm::any_of(
                                type.children(),
                                [&](Die child) {
                                  return child.find(DW_AT_data_member_location) &&
                                         has_data(bare(declared_type(child)), depth + 1);
                                });
}

// None for a union, a bit field or a virtual base. A later member may lie in the padding of an earlier one.
std::optional<Step> step_into(Die type, std::uint64_t offset, std::uint64_t size) {
  if (is_array(type)) return step_into_array(type, offset, size);
  if (!is_class(type)) return std::nullopt;
  std::optional<Step> found;
  for (const Die child : type.children()) {
    if (child.getTag() != DW_TAG_member && child.getTag() != DW_TAG_inheritance) continue;
    const auto start = toUnsigned(child.find(DW_AT_data_member_location));
    if (!start || *start > offset || child.find(DW_AT_bit_size) || (found && found->start > *start)) continue;
    const Die member = bare(declared_type(child));
    if (offset - *start + size > size_of(member) || !has_data(member)) continue;
    const std::string name = child.getTag() == DW_TAG_member ? name_of(child) : "";
    found = Step{member, *start, name.empty() ? "" : "." + name};
  }
  return found;
}

bool is_in_std(Die type) {
  for (Die scope = type.getParent(); scope; scope = scope.getParent()) {
    if (scope.getTag() == DW_TAG_namespace && name_of(scope) == "std") return true;
  }
  return false;
}

bool is_reserved(const std::string& text) { return text.rfind("._M_", 0) == 0 || text.rfind(".__", 0) == 0; }

bool is_in_scope(Die scope, std::uint64_t pc) {
  const Tag tag = scope.getTag();
  return (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && scope.addressRangeContainsAddress(pc);
}

llvm::SmallVector<std::uint8_t, 4> location_at(Die variable, std::uint64_t pc) {
  if (!variable.find(DW_AT_location)) return {};
  const auto locations = llvm::expectedToOptional(variable.getLocations(DW_AT_location));
  if (!locations) return {};
  for (const llvm::DWARFLocationExpression& each : *locations) {
    if (!each.Range || (pc >= each.Range->LowPC && pc < each.Range->HighPC)) return each.Expr;
  }
  return {};
}

llvm::ArrayRef<std::uint8_t> expression_of(Die die, Attribute attribute) {
  const auto value = die.find(attribute);
  if (!value) return {};
  const auto bytes = value->getAsBlock();
  return bytes ? *bytes : llvm::ArrayRef<std::uint8_t>();
}

std::optional<std::uint64_t> static_address(Die variable) {
  const llvm::ArrayRef<std::uint8_t> bytes = expression_of(variable, DW_AT_location);
  if (bytes.size() == 9 && bytes[0] == DW_OP_addr) return llvm::support::endian::read64le(bytes.data() + 1);
  if (bytes.size() < 2 || bytes[0] != DW_OP_addrx) return std::nullopt;
  unsigned length = 0;
  const auto index = static_cast<std::uint32_t>(llvm::decodeULEB128(bytes.data() + 1, &length, bytes.end()));
  const auto address = variable.getDwarfUnit()->getAddrOffsetSectionItem(index);
  return address && length + 1 == bytes.size() ? std::optional(address->Address) : std::nullopt;
}

}  // namespace

struct Variables::Index {
  explicit Index(llvm::DWARFContext& context) : debug(context) {}

  std::optional<Type> type_from(Die declared) {
    std::string alias;
    const Die type = bare(declared, &alias);
    if (!type) return std::nullopt;
    const std::string name = name_of(type).empty() ? alias : name_of(type);
    types[type.getOffset()] = type;
    return Type{type.getOffset(), size_of(type), name.substr(0, name.find('<'))};
  }

  void add_statics(Die scope, int depth) {
    for (const Die child : scope.children()) {
      const Tag tag = child.getTag();
      if ((tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) && depth < deepest)
        add_statics(child, depth + 1);
      if (tag != DW_TAG_variable || child.find(DW_AT_declaration)) continue;
      if (const auto address = static_address(child)) {
        by_address[*address] = child;
      } else if (scope.getTag() == DW_TAG_compile_unit || scope.getTag() == DW_TAG_namespace) {
        // GCC gives no location for a thread-local variable on AArch64. Each unit repeats an inline one.
        const auto [entry, added] = by_name.emplace(name_of(child), child);
        const char* symbol = entry->second ? entry->second.getLinkageName() : nullptr;
        if (!added && (!symbol || llvm::StringRef(symbol) != child.getLinkageName())) entry->second = Die();
      }
    }
  }

  void find_statics() {
    if (std::exchange(has_statics, true)) return;
    for (const auto& unit : debug.compile_units()) {
      if (const Die top = unit->getUnitDIE(false)) add_statics(top, 0);
    }
  }

  static void locate(Local& local, llvm::ArrayRef<std::uint8_t> bytes, bool has_frame) {
    unsigned length = 0;
    const std::int64_t operand = llvm::decodeSLEB128(bytes.data() + 1, &length, bytes.end());
    if (bytes.size() == 1 && bytes[0] >= DW_OP_reg0 && bytes[0] <= DW_OP_reg31) {
      local.in_register = bytes[0] - DW_OP_reg0;
    } else if (bytes[0] == DW_OP_fbreg && has_frame && length + 1 == bytes.size()) {
      local.frame_offset = operand;
    } else if (bytes[0] >= DW_OP_breg0 && bytes[0] <= DW_OP_breg31 && length + 2 == bytes.size() &&
               bytes.back() == DW_OP_stack_value) {
      local.in_register = bytes[0] - DW_OP_breg0;
      local.addend = operand;
    }
  }

  void add_locals(Die scope, std::uint64_t pc, bool has_frame, int depth, std::vector<Local>& found) {
    for (const Die child : scope.children()) {
      if (is_in_scope(child, pc) && depth < deepest) add_locals(child, pc, has_frame, depth + 1, found);
      if (child.getTag() != DW_TAG_variable && child.getTag() != DW_TAG_formal_parameter) continue;
      const auto bytes = location_at(child, pc);
      const std::optional<Type> type = bytes.empty() ? std::nullopt : type_from(declared_type(child));
      if (!type) continue;
      Local local{name_of(child), *type, {}, {}, {}};
      locate(local, bytes, has_frame);
      const Die pointer = types.at(type->id);
      const Die pointee = is_pointer(pointer) ? bare(declared_type(pointer)) : Die();
      if (is_class(pointee) && !is_in_std(pointee)) local.pointee = type_from(declared_type(pointer));
      if (local.in_register || local.frame_offset) found.push_back(local);
    }
  }

  llvm::DWARFContext& debug;
  bool has_statics = false;
  std::map<std::uint64_t, Die> types;
  std::map<std::uint64_t, Die> by_address;
  std::map<std::string, Die> by_name;
  std::map<std::uint64_t, std::vector<Local>> locals;
};

Variables::Variables(llvm::DWARFContext& debug) : index_(std::make_unique<Index>(debug)) {}
Variables::~Variables() = default;

std::optional<Variables::Type> Variables::type_at(std::uint64_t address) const {
  index_->find_statics();
  const Die variable = index_->by_address[address];
  return variable ? index_->type_from(declared_type(variable)) : std::nullopt;
}

std::optional<Variables::Type> Variables::type_of(const std::string& name) const {
  const auto [scope, own] = llvm::StringRef(name).rsplit("::");
  if (scope.take_back(1) == ")" && scope.take_back(10) != "namespace)") return std::nullopt;  // It is in a function.
  index_->find_statics();
  const Die variable = index_->by_name[own.empty() ? name : own.str()];
  return variable ? index_->type_from(declared_type(variable)) : std::nullopt;
}

// The standard library's own members are left out, so that an atomic or a std::array reads as it does in the source.
std::string Variables::path(const Type& type, std::uint64_t offset, std::uint64_t size) const {
  Die here = index_->types.at(type.id);
  std::string text;
  std::string reserved;
  std::uint64_t past_named = offset;
  for (int depth = 0; depth < deepest && (size != 0 || offset != 0 || is_array(here)); ++depth) {
    const std::optional<Step> step = step_into(here, offset, std::max<std::uint64_t>(size, 1));
    if (!step) break;
    offset -= step->start;
    if (is_reserved(step->text)) {
      if (size_of(step->type) != size_of(here)) reserved = step->text;
    } else if (!step->text.empty()) {
      text += std::exchange(reserved, "") + step->text;
      past_named = offset;
    }
    here = step->type;
  }
  if (!reserved.empty() && offset == 0 && !is_class(here)) return text + reserved;
  return past_named == 0 ? text : text + "+" + std::to_string(past_named);
}

bool Variables::has_part(const Type& type, std::uint64_t offset, const Type& part) const {
  Die here = index_->types.at(type.id);
  for (int depth = 0; depth < deepest; ++depth) {
    const std::string name = name_of(here).empty() ? part.name : name_of(here);
    if (offset == 0 && is_class(here) && size_of(here) == part.size && name.substr(0, name.find('<')) == part.name)
      return true;
    const std::optional<Step> step = step_into(here, offset, 1);
    if (!step) break;
    offset -= step->start;
    here = step->type;
  }
  return false;
}

const std::vector<Variables::Local>& Variables::locals_at(std::uint64_t pc) const {
  const auto [entry, added] = index_->locals.try_emplace(pc);
  if (!added) return entry->second;
  Die function = index_->debug.getDIEsForAddress(pc).FunctionDIE;
  while (function && function.getTag() != DW_TAG_subprogram) function = function.getParent();
  if (!function) return entry->second;
  const llvm::ArrayRef<std::uint8_t> base = expression_of(function, DW_AT_frame_base);
  index_->add_locals(function, pc, base.size() == 1 && base[0] == DW_OP_call_frame_cfa, 0, entry->second);
  return entry->second;
}

}  // namespace fastlock::explorer
