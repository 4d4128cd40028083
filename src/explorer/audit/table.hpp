// An audit's results as text.
#pragma once

#include "explorer/audit/audit.hpp"

namespace fastlock::explorer {

struct AuditTable {
  std::string text;
  std::size_t unexplained = 0;      // Sites that survived or never ran, with no reason in the source.
  std::size_t lone = 0;             // Sites that a RISC-V CPU may ignore.
  std::size_t lone_and_needed = 0;  // Those that were caught, with no reason in the source.
  // Generated code has no place for a reason, so its sites count here instead: those that survived, or are lone and
  // needed.
  std::size_t generated_in_doubt = 0;
};

AuditTable audit_table(const BarrierSites& sites, const std::vector<Trial>& trials,
                       const std::vector<SiteResult>& results);

// What the exhaustive searches established about the sites that they did not catch.
struct SearchLines {
  std::string text;
  std::size_t unfinished = 0;              // Searches, but not those of sites in generated code.
  std::optional<Assumptions> assumptions;  // Of those that finished, if any did.
};

SearchLines search_lines(const BarrierSites& sites, const std::vector<Trial>& trials,
                         const std::vector<SiteResult>& results, const std::function<std::string(Bounds)>& describe);

}  // namespace fastlock::explorer
