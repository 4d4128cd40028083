// A guest program, and the reader that makes one from a static ELF file.
#pragma once

#include <string>
#include <vector>

#include "explorer/core/revisions.hpp"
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

  // The first segment of read-only code. The guest may not change it, so it is decoded only once.
  Segment fixed_code() const {
    for (const Segment& segment : segments) {
      if (segment.executable && !segment.writable) return segment;
    }
    return {};
  }
};

// A program with all else that decides how it runs.
struct Launch {
  const Program* program = nullptr;
  const CpuModel* cpu = nullptr;
  std::vector<std::string> arguments;  // From argv[0].
  std::vector<std::string> environment;
  Interceptor* interceptor = nullptr;  // With one, the launch is for one machine.
  Revision revision = revisions.back();
};

// Both throw Error, saying what is wrong with the file.
Program parse_elf(std::string file);
Program load_program(const std::string& path);

}  // namespace fastlock::explorer
