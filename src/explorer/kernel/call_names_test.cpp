// Tests the numbers of the system calls against each architecture's <asm/unistd.h>.
#include <map>

#include "base/files.hpp"
#include "explorer/kernel/kernel.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

using Macros = std::map<std::string, std::string, std::less<>>;

// A call's macro is a number, another macro, or a sum of those in brackets.
std::uint64_t evaluate(const std::string& expression, const Macros& macros) {
  const std::string bare = replace_all(replace_all(expression, "(", ""), ")", "");
  std::uint64_t sum = 0;
  for (const std::string_view term : split(bare, '+')) {
    const auto number = parse_integer(trim(term));
    sum += number ? *number : evaluate(macros.at(std::string(trim(term))), macros);
  }
  return sum;
}

std::map<std::string, std::uint64_t> calls_in_headers(const std::string& architecture) {
  Macros macros;
  for (const std::string& line : split_lines(read_file(guest_path(architecture, "unistd.macros")))) {
    const std::string name(words(line).at(1));
    macros[name] = line.substr(line.find(name) + name.size());
  }
  std::map<std::string, std::uint64_t> calls;
  for (const auto& [name, expression] : macros) {
    if (name.starts_with("__NR_")) calls[name.substr(5)] = evaluate(expression, macros);
  }
  calls.erase("syscalls");  // Neither of these is a call.
  calls.erase("arch_specific_syscall");
  return calls;
}

class SystemCalls : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, SystemCalls, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(SystemCalls, HaveTheNumbersInLinuxsHeaders) {
  // AArch64 and RISC-V share one list, which has each one's own calls. Headers before Linux 6.4 lack riscv_hwprobe.
  const std::map<std::string, Strings> may_be_missing{
      {"x86_64", {}}, {"aarch64", {"riscv_hwprobe", "riscv_flush_icache"}}, {"riscv64", {"riscv_hwprobe", "renameat"}}};
  const auto calls = calls_in_headers(GetParam());
  const auto names = system_call_names(**std::ranges::find(all_isas, GetParam(), &Isa::name));
  ASSERT_GT(names.size(), calls.at("futex_waitv"));
  for (std::size_t number = 0; number < names.size(); ++number) {
    const std::string name(names[number]);
    if (calls.contains(name)) {
      EXPECT_EQ(number, calls.at(name)) << name;
    } else {
      EXPECT_TRUE(name == "-" || contains(may_be_missing.at(GetParam()), name)) << name;
    }
  }
}

}  // namespace
}  // namespace fastlock::explorer
