// Answers gdb's packets about a saved schedule.
#pragma once

#include <iosfwd>

#include "explorer/debugger/navigator.hpp"

namespace fastlock::explorer::debugger {

class Server {
 public:
  explicit Server(Playback& playback) : playback_(playback), navigator_(playback) {}

  // The bodies of the packets to send back.
  Strings answer(std::string_view packet);
  void interrupt() { interrupted_ = true; }
  bool is_finished() const { return finished_; }

 private:
  std::string answer_at_once(std::string_view packet);
  std::string query(std::string_view packet);
  std::string transfer(std::string_view request);
  std::string file_operation(std::string_view request);
  std::string select_thread(std::string_view request);
  std::string read_memory(std::string_view request);
  std::string change_point(bool inserts, std::string_view request);
  std::string thread_list() const;
  std::optional<ThreadId> thread_named(std::string_view id) const;
  std::optional<Motion> motion_in(std::string_view packet) const;
  Strings move(const Motion& motion);

  Playback& playback_;
  Navigator navigator_;
  ThreadId selected_ = navigator_.stop().thread;
  // A step backwards names no thread. It is for the one that gdb last asked about, or last heard of.
  ThreadId attended_ = selected_;
  ThreadId lone_thread_ = nobody;
  std::map<std::uint64_t, std::string_view> open_files_;
  bool interrupted_ = false;
  bool finished_ = false;
};

// Such as "FAILED: the program aborted".
std::string headline_of(const Ending& ending);

// Until gdb leaves or the input ends. Throws Error if the schedule does not repeat.
void serve(const Program& program, const Replay& replay, std::shared_ptr<HostFiles> files, std::istream& in,
           std::ostream& out, std::ostream& messages);

}  // namespace fastlock::explorer::debugger
