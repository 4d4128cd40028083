// Stands between CTest and one test: enforces the time limit, keeps the output, and leaves no process behind.
#include "runner/process/supervisor.hpp"

#include <sys/prctl.h>

#include <iostream>
#include <sstream>

#include "base/error.hpp"
#include "runner/process/reaper.hpp"

namespace fastlock::runner {
namespace {

void write_record(const fs::path& file, const Record& record) {
  std::ostringstream text;
  text << static_cast<int>(record.ending) << ' ' << record.exit.status << ' ' << record.exit.signal << ' '
       << record.seconds << '\n'
       << without_middle(record.output);
  write_file(file, text.str());
}

struct Flood {};

void watch(const Supervision& supervision, Record& record) {
  const auto start = Clock::now();
  const auto keep_output = [&](std::string_view text) {
    record.output += text;
    if (record.output.size() > std::size_t{output_limit_mib} << 20U) throw Flood{};
  };
  Process test({supervision.arguments}, keep_output, supervision.fork);
  const auto exit = test.wait_for(supervision.time_limit);
  record.seconds = Seconds(Clock::now() - start).count();
  record.ending = exit ? Record::Ending::exited : Record::Ending::hung;
  if (exit) {
    record.exit = *exit;
    return;
  }
  try {
    examine_hang(test, record.output, supervision.evidence);
  } catch (const std::exception& error) {
    record.output += concat("\nfastlock could not save the evidence: ", error.what(), '\n');
  }
}

}  // namespace

std::string without_middle(const std::string& output) {
  constexpr std::size_t head = 16 << 10;
  constexpr std::size_t tail = 48 << 10;
  if (output.size() <= head + tail) return output;
  return output.substr(0, head) + "\n[" + std::to_string(output.size() - head - tail) + " bytes left out]\n" +
         output.substr(output.size() - tail);
}

Strings supervisor_command(const Supervision& supervision) {
  const auto& [directory, program, emulated, core] = supervision.evidence;
  Strings command{this_program(),
                  "supervise",
                  with_decimals(supervision.time_limit.count(), 3),
                  supervision.record,
                  directory,
                  program,
                  concat(emulated),
                  concat(static_cast<int>(core)),
                  supervision.fork.socket,
                  concat(supervision.fork.arguments.size())};
  command.insert(command.end(), supervision.arguments.begin(), supervision.arguments.end());
  return command;
}

Supervision read_supervision(const Strings& words) {
  if (words.size() < 9 || std::stoul(words[7]) > words.size() - 9) throw Error("supervise is for the runner's own use");
  const HangRequest evidence{words[2], words[3], words[4] == "1", static_cast<CoreSource>(std::stoi(words[5]))};
  const ForkRequest fork{words[6], {words.end() - std::stol(words[7]), words.end()}};
  return {{words.begin() + 8, words.end()}, Seconds(std::stod(words[0])), words[1], evidence, fork};
}

Exit supervise(const Supervision& supervision) {
  Record record;
  try {
    const Reaper reaper;
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // If the runner is killed outright, CTest dies with it, and we clean up.
    watch(supervision, record);
  } catch (const Flood&) {
    record.ending = Record::Ending::flooded;
  } catch (const Error& error) {
    record.ending = Record::Ending::not_started;
    record.output += error.what();
  }
  write_record(supervision.record, record);
  std::cout << record.output;
  return record.ending == Record::Ending::exited ? record.exit : Exit{.status = 1};
}

std::optional<Record> take_record(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  const auto text = read_file(file);
  fs::remove(file);
  const auto line_end = text.find('\n');
  Record record;
  int ending = 0;
  std::istringstream(text.substr(0, line_end)) >> ending >> record.exit.status >> record.exit.signal >> record.seconds;
  record.ending = static_cast<Record::Ending>(ending);
  record.output = text.substr(line_end + 1);
  return record;
}

}  // namespace fastlock::runner
