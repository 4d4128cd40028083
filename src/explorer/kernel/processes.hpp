// How a process ends.
#pragma once

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

// For a child of the program, with a status as wait() gives it. The end of the program itself ends the schedule.
void end_child_process(Kernel& kernel, ProcessId process, int status);

// For an access that has failed. It ends the schedule if a child's access failed only because the memory is shared.
void refuse_memory_of_parent(Kernel& kernel, Address address);
// As kill and wait4 read an id: one process, the caller's group, all, or another group.
bool is_named_by(Kernel& kernel, const KernelState::Process& process, std::int32_t id);

}  // namespace fastlock::explorer
