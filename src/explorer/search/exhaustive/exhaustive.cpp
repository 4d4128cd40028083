// Searches every schedule of one machine within given bounds, or within wider and wider ones.
#include "explorer/search/exhaustive/exhaustive.hpp"

#include "explorer/search/exhaustive/depth_first.hpp"

namespace fastlock::explorer {
namespace {

constexpr Bounds::Count all = Bounds::all;

// Each covers those before it. On small locks, any number of preemptions costs about what three do.
constexpr Bounds levels[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0},   {2, 1, 0},   {2, 1, 1},
                             {2, 2, 1}, {3, 2, 1}, {all, 2, 1}, {all, 3, 2}, {all, all, all}};
// These come before bounds that are given. Most cells are learnt without reorderings, at a tenth of the cost.
constexpr Bounds small_levels[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {2, 0, 0}, {2, 1, 0}};

std::vector<Bounds> levels_of(const ExhaustiveOptions& options) {
  if (!options.bounds) return {std::begin(levels), std::end(levels)};
  const Bounds most = *options.bounds;
  std::vector<Bounds> chosen;
  for (const Bounds level : std::span(small_levels).first(options.starts_small ? std::size(small_levels) : 0))
    chosen.push_back({std::min(level.preemptions, most.preemptions), std::min(level.reorderings, most.reorderings), 0});
  chosen.push_back(most);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  return chosen;
}

}  // namespace

ExhaustiveResult exhaust(Machine& machine, const ExhaustiveOptions& options) {
  ExhaustiveResult result;
  machine.set_deadline(options.deadline);
  if (options.heeds_stop) machine.heed_stop_request();
  DepthFirst search(machine, options, result);
  std::uint64_t sampled = 0;
  for (const Bounds bounds : levels_of(options)) {
    // What is learnt late costs a whole pass, so a larger level gets a larger sample. A schedule costs about 50 runs.
    const std::uint64_t samples = options.starts_small ? std::min<std::uint64_t>(50 + result.runs / 50, 5000) : 0;
    const std::uint64_t first = std::exchange(sampled, std::max(sampled, samples));
    if (search.sample(first, sampled) && search.search(bounds)) continue;
    result.unfinished = bounds;
    break;
  }
  if (result.finding) result.finding->snapshot = machine.snapshot();
  return result;
}

}  // namespace fastlock::explorer
