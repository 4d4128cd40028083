// The options that name jcstress tests' classes, and the VM that is to run them.
#include "command/java_arguments.hpp"

namespace fastlock::cli {

void JavaArguments::declare(CommandLine& line) {
  line.option("--class-path", "PATH", "The folders and jars of compiled jcstress tests, separated by colons",
              class_path);
  line.option("--java-home", "DIR", "The JDK that runs them (Debian's for each target)", java_home);
  line.option("--jvm-option", "X", "Give the VM this option", options);
  line.option("--tier", "T", "Run them only in this tier: interpreter, c1 or c2 (all three)", tiers);
}

}  // namespace fastlock::cli
