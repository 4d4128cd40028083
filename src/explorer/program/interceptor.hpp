// Lets a tool see chosen instructions run, and change what they mean to the memory model.
#pragma once

#include "explorer/isa/isa.hpp"

namespace fastlock::explorer {

class Interceptor {
 public:
  virtual ~Interceptor() = default;

  // What the instruction means this time; or null, and then it is not asked about this address again.
  virtual const Instruction* intercept(Address pc, ThreadId thread, bool in_schedule) = 0;
};

}  // namespace fastlock::explorer
