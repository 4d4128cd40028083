// Names the code that a language's runtime generates, and the objects in its heap, for a run with a log.
#pragma once

#include <string>
#include <vector>

#include "explorer/core/basics.hpp"

namespace fastlock::explorer {

// It looks at the machine as it runs, since code and objects can move. Each answer is a number, and 0 is no answer.
class Runtime {
 public:
  virtual ~Runtime() = default;

  struct Call {
    std::string method;
    std::string file;
    unsigned line = 0;
    bool is_accessor = false;  // It only carries out its caller's access.

    auto operator<=>(const Call&) const = default;
  };
  struct Place {
    std::vector<Call> calls{};  // Innermost first, without the harness's own. With none, the thread is in the harness.
    bool is_generated = false;  // Otherwise the thread is in a library, which those calls led to.
    Address bytecode = 0;       // In an interpreter, where every method shares the same instructions.
    std::string_view tier{};

    auto operator<=>(const Place&) const = default;
  };
  struct Label {
    std::string name;
    std::string locked_object{};  // If it is part of that object's lock.

    auto operator<=>(const Label&) const = default;
  };
  struct Labels {
    std::uint32_t of_address = 0;
    std::uint32_t of_value = 0;
  };

  virtual void forget_run() = 0;                                  // The numbers stay valid.
  virtual std::uint32_t follow(ThreadId thread, Address pc) = 0;  // Before each instruction.
  virtual Labels label_access(Address address, unsigned size, std::uint64_t value) = 0;
  virtual Address current_bytecode() const = 0;  // If the running thread is in the interpreter.

  virtual const Place& place(std::uint32_t number) const = 0;
  virtual const Label& label(std::uint32_t number) const = 0;
  virtual bool takes_lock(std::uint32_t label, std::uint64_t value) const = 0;  // By storing that to a part of it.
};

}  // namespace fastlock::explorer
