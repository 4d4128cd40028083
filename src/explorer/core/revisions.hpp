// What differs between the revisions of the explorer's behaviour. A search uses the newest, and a replay its own.
//
// A change to a switch point, a system call's answer, a CPU feature or a memory rule makes saved schedules run
// differently. Such a change adds a row and a column here, and keeps the old behaviour for the earlier rows.
#pragma once

#include <array>

namespace fastlock::explorer {

struct Revision {
  unsigned number;
  bool takes_reports;  // Of outcomes, through prctl. Otherwise that call fails with EINVAL, as it does on Linux.
};

inline constexpr std::array<Revision, 2> revisions{{
    {.number = 1, .takes_reports = false},
    {.number = 2, .takes_reports = true},
}};

}  // namespace fastlock::explorer
