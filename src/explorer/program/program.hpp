// A guest program, and the reader that makes one from an ELF file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "explorer/core/harness.hpp"
#include "explorer/core/observer.hpp"
#include "explorer/core/revisions.hpp"
#include "explorer/files/host_files.hpp"
#include "explorer/isa/isa.hpp"
#include "explorer/program/interceptor.hpp"

namespace fastlock::explorer {

struct Segment {
  Address address = 0;
  std::uint64_t size = 0;  // In memory. What the file does not supply is zero.
  std::size_t file_offset = 0;
  std::size_t file_size = 0;
  bool writable = false;
  bool executable = false;
};

struct Program {
  const Isa* isa = nullptr;
  std::string file;
  std::vector<Segment> segments;
  Address bias = 0;  // What was added to the file's addresses: zero unless it is position-independent.
  Address entry = 0;
  Address headers = 0;
  unsigned header_count = 0;
  std::string interpreter;  // Of a dynamic program.
};

// The program or one of its libraries, where it has been loaded.
struct Module {
  std::string path;
  std::string_view file;
  Address bias = 0;
  Address begin = 0;
  Address end = 0;
};

// A program with all else that decides how it runs.
struct Launch {
  const Program* program = nullptr;
  const CpuModel* cpu = nullptr;
  std::vector<std::string> arguments;  // From argv[0].
  std::vector<std::string> environment;
  Interceptor* interceptor = nullptr;  // With one, the launch is for one machine.
  Revision revision = revisions.back();

  std::shared_ptr<HostFiles> files = std::make_shared<HostFiles>();
  std::string path{};  // Of the program, and of the working directory, as the program sees them.
  std::string directory = "/";

  // Schedules begin at the first address that this finds; or else at the program's mark, or its first thread.
  std::function<Address(const Module&)> find_start{};
  bool waits_for_mark = true;
  bool checks_heap = true;
  std::shared_ptr<const Harness> harness{};  // With one, the program is a Java VM that runs the explorer's own harness.

  std::uint64_t step_limit = limits::steps;
  std::size_t memory_limit = limits::touched_memory;
  std::uint64_t horizon = limits::horizon;

  Observer* observer = nullptr;
};

// Both throw Error, saying what is wrong with the file.
Program parse_elf(std::string file);
Program load_program(const std::string& path);

// The module that mapping `file` from `offset` at `address` loads, if that is the code of an ELF file.
std::optional<Module> module_mapped_at(Address address, std::uint64_t offset, std::string path, std::string_view file);
// Whether its code calls fastlock_explore_begin(), which leaves a note in the file.
bool has_mark(const Module& module);

}  // namespace fastlock::explorer
