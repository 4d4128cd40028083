// The program that a command line names, and how it is to run.
#pragma once

#include "command/guest_arguments.hpp"
#include "explorer/commands/commands.hpp"
#include "explorer/replay/replay_file.hpp"
#include "explorer/search/search.hpp"

namespace fastlock::explorer {

class Guest {
 public:
  // Finds the program as a shell does, or a script's interpreter, and reads it. Throws Error.
  explicit Guest(cli::GuestArguments arguments);
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;

  const cli::GuestArguments& arguments() const { return given_; }
  const Program& program() const { return program_; }
  const fs::path& path() const { return path_; }  // On the host.
  const fs::path& sysroot() const { return sysroot_; }

  // Without a CPU model. `more` follows the program's own arguments.
  Launch launch(const Strings& more = {}) const;
  // The same program, with these in place of the ones that were given.
  Launch launch_with(const Strings& arguments, const Strings& environment) const;
  // Whether the last variable of its environment is an LD_BIND_NOW that the user did not ask for.
  bool binds_early(const Launch& launch) const;
  std::vector<const CpuModel*> cpus() const;
  // Of what a search of one of its launches has found. It lacks the files.
  Replay shrunk_replay(const Launch& launch, const Finding& finding) const;
  // What the user must know about how the program is run, as lines; or nothing.
  std::string note() const;

 private:
  void locate(const std::string& name);

  cli::GuestArguments given_;
  fs::path sysroot_;
  std::vector<fs::path> shared_;
  fs::path path_;
  Strings words_;  // What the program sees in place of the first argument.
  Program program_;
};

// The words of `fastlock explore` that name the program and how it runs.
std::string guest_words(const cli::GuestArguments& guest, const Strings& more = {});

}  // namespace fastlock::explorer
