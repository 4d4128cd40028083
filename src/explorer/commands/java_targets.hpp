// What fastlock jcstress and the audit of HotSpot share: their tests, and a started VM for each target in turn.
#pragma once

#include "command/java_arguments.hpp"
#include "explorer/commands/guest.hpp"
#include "explorer/jcstress/java_vm.hpp"
#include "explorer/jcstress/jdk.hpp"

namespace fastlock::explorer {

struct JavaRequest {
  // Adds these to the options that the caller has declared, and parses the command line.
  void parse(CommandLine& line);
  // Those that name the classes and the VM, for a command that repeats a search.
  Strings words() const;

  cli::JavaArguments java;
  Strings targets;
  Strings classes;
  cli::GuestArguments guest;  // Only its seed, jobs, sysroot, shares and limits.
};

struct JavaTarget {
  std::string name;  // As in the matrix.
  const CpuModel* cpu;
  jcstress::Jdk jdk;
};

// Each constructor checks all that it can without a VM, and throws Error.
class JavaSuite {
 public:
  explicit JavaSuite(const JavaRequest& request);

  const std::vector<JavaTarget>& targets() const { return targets_; }
  const std::vector<jcstress::JavaTest>& tests() const { return tests_; }
  const jcstress::Stubs& stubs(std::size_t test) const { return stubs_[test]; }

  class OnTarget {
   public:
    OnTarget(JavaSuite& suite, const JavaTarget& target);

    const Guest& guest() const { return guest_; }
    Launch launch() const;                // Each has a record of its own of the files that are read.
    jcstress::JavaVm& vm(unsigned job);   // The first call, which is for job 0, starts it. Throws Error.
    std::vector<jcstress::Tier> tiers();  // Those that were asked for, and that the VM has. Throws Error for none.

   private:
    JavaSuite& suite_;
    const JavaTarget& target_;
    Guest guest_;
    std::vector<std::unique_ptr<jcstress::JavaVm>> vms_;
  };

 private:
  const JavaRequest& request_;
  std::vector<jcstress::Tier> tiers_;
  jcstress::ClassPath classes_;
  std::vector<jcstress::JavaTest> tests_;
  std::vector<JavaTarget> targets_;
  std::vector<jcstress::Stubs> stubs_;
};

}  // namespace fastlock::explorer
