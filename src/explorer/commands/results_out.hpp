// Has the fastlock command write the results that --out asks for, as each search ends.
#pragma once

#include <sys/types.h>

#include "command/search_record.hpp"

namespace fastlock::explorer {

// All of these throw Error if the results cannot be written.
class ResultsOut {
 public:
  // `arguments` are those of cli::record_searches_subcommand.
  ResultsOut(const Strings& arguments, const std::vector<cli::SearchRecord>& planned);
  ResultsOut(const ResultsOut&) = delete;
  ResultsOut& operator=(const ResultsOut&) = delete;
  ~ResultsOut() { finish(); }

  // In the order of `planned`.
  void add(const cli::SearchRecord& record);

 private:
  void send(const cli::SearchRecord& record) const;
  void finish();

  std::string directory_;
  int socket_ = -1;
  pid_t writer_ = 0;
};

}  // namespace fastlock::explorer
