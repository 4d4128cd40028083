// Where a run keeps what is needed to debug its failures later: evidence/<run>/ under --out.
#pragma once

#include <string>

#include "runner/matrix/build_tree.hpp"
#include "runner/process/hang.hpp"

namespace fastlock::runner {

class EvidenceStore {
 public:
  EvidenceStore(fs::path out, const std::string& run_id);

  // What the test's supervisor is to save if the test hangs.
  HangRequest request_for(const Test& test, const Tree& tree) const;

  // Makes a test of the explorer save its failing schedule. The attempts of a repeated test each have their own file.
  void ask_for_replay(Test& test, bool is_repeated) const;
  // After an attempt whose failure, if any, is not the one that is reported.
  static void discard_replay(const Test& test);
  // After a test's last attempt, or when the run is stopped, if none has failed.
  void discard(const Test& test) const;

  // After a failure. Each lists files relative to --out: what the test left, and the copies of what it ran.
  Strings files_of(const Test& test) const;
  Strings save_programs(const Test& test, const Tree& tree) const;

 private:
  fs::path directory_of(const Test& test) const;

  fs::path out_;
  fs::path root_;
};

}  // namespace fastlock::runner
