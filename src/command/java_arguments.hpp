// The options that name jcstress tests' classes, and the VM that is to run them.
#pragma once

#include "command/subcommand.hpp"

namespace fastlock::cli {

// The explorer's half of fastlock audit --class-path. It takes the same arguments.
constexpr const char* java_audit_subcommand = "audit-java";

struct JavaArguments {
  void declare(CommandLine& line);

  std::string class_path{};
  std::string java_home{};
  Strings options{};
  Strings tiers{};

  bool operator==(const JavaArguments&) const = default;
};

}  // namespace fastlock::cli
