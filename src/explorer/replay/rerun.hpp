// Runs a saved schedule again, and puts it into words. Both explore and replay report through this.
#pragma once

#include "explorer/diagnosis/shrink.hpp"
#include "explorer/program/program.hpp"
#include "explorer/replay/replay_file.hpp"
#include "explorer/report/trace.hpp"

namespace fastlock::explorer {

// The CPU model with this name, or null.
const CpuModel* find_cpu(const Isa& isa, std::string_view name);

// Such as "aarch64 (Armv8, llsc)".
std::string model_name(const Isa& isa, std::string_view cpus);

// For Launch::find_start: it finds the function of this name. Null if the name is empty.
std::function<Address(const Module&)> start_finder(const std::string& name);

// Throws Error if the replay is not of this program.
Launch launch_of(const Program& program, const Replay& replay, std::shared_ptr<HostFiles> files);
// The other way round. It lacks the files, and where the program and the sysroot are on the host.
Replay replay_of(const Launch& launch, const Finding& finding, const Shrunk& shrunk);
// Throws Error unless the schedule ended as it did when it was saved.
void require_repeated(const Replay& replay, const Outcome& outcome);

struct Rerun : Account {
  Outcome outcome;
};

// Throws Error if the replay is not of this program, or the schedule does not end as it did.
Rerun rerun(const Program& program, const Replay& replay,
            std::shared_ptr<HostFiles> files = std::make_shared<HostFiles>(), bool in_full = false);

}  // namespace fastlock::explorer
