// Runs every schedule within some bounds, depth first, and skips those that go on from a state it has been in.
//
// A run that comes back to one of its own states goes on with default choices, until it gets somewhere else or the
// machine reports a livelock. So from every state in the table, default choices lead to a pass.
#include "explorer/search/exhaustive/depth_first.hpp"

#include "base/stop_request.hpp"
#include "explorer/search/random_policy.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::size_t most_stops = 10'000;
constexpr unsigned most_skipped_points = 16;

std::string words_for(Cap cap) {
  const Revision& revision = revisions.back();
  const std::array all{concat("has more than ", revision.buffered_stores, " stores in one thread's buffer, or ",
                              limits::stores_to_cell, " to one cell"),
                       concat("has more than ", revision.late_loads, " late loads in one thread"),
                       concat("could read a value that is more than ", revision.readable_stores - 1, " stores old"),
                       concat("has more than ", DeferredWork::most_steps, " instructions that wait for a late load")};
  return all.at(static_cast<std::size_t>(cap));
}

ThreadId thread_after(ThreadId usual, std::span<const ThreadId> runnable, std::size_t places) {
  const auto first = static_cast<std::size_t>(std::ranges::find(runnable, usual) - runnable.begin());
  return runnable[(first + places) % runnable.size()];
}

}  // namespace

DepthFirst::DepthFirst(Machine& machine, const ExhaustiveOptions& options, ExhaustiveResult& result)
    : machine_(machine),
      options_(options),
      result_(result),
      space_(machine, [this](Turn turn) { return at_turn(turn); }),
      contended_(options.contended.begin(), options.contended.end()),
      first_clock_reads_(space_.first_kernel_state().clock_reads) {}

bool DepthFirst::give_up(std::string why) {
  if (result_.obstacle.empty()) result_.obstacle = std::move(why);
  return false;
}

bool DepthFirst::is_in_trusted_code() const {
  if (!options_.trusts_library) return false;
  const LibraryPart part = space_.library_part();
  const bool is_trusted = part == LibraryPart::threads || part == LibraryPart::allocator;
  result_.assumptions.trusted_library = result_.assumptions.trusted_library || is_trusted;
  return is_trusted;
}

// A choice that is not the default counts against `bound`, if there is one.
std::uint32_t DepthFirst::decide(const Choice& at, std::uint32_t count, Bounds::Count* bound) {
  if (decided_ < decisions_.size() ? decisions_[decided_].at != at : is_circling_ || (bound && *bound == 0)) return 0;
  if (decided_ == decisions_.size()) decisions_.push_back({at, count});
  const std::uint32_t taken = decisions_[decided_++].taken;
  if (taken != 0 && bound && *bound != Bounds::all) --*bound;
  return taken;
}

std::uint32_t DepthFirst::choose(const Choice& at, std::uint32_t count) {
  switch (at.kind) {
    case ChoiceKind::signal:
      result_.assumptions.prompt_signals = true;
      return 0;
    case ChoiceKind::recipient:
    case ChoiceKind::waiter:
      return decide(at, count, nullptr);
    case ChoiceKind::outlive:
      return decide(at, count, &left_.reorderings);
    case ChoiceKind::skip_time:
      return skips_turn_ ? 0 : decide(at, count, &left_.spurious);
    default:
      return choose_access(at, count);
  }
}

// The last reordering of a schedule is not spent where it cannot show. An early commit shows only to a later
// reordering, and a late load only if another thread runs before it is made.
std::uint32_t DepthFirst::choose_access(const Choice& at, std::uint32_t count) {
  Bounds::Count& bound = reorders(at.kind) || at.kind == ChoiceKind::commit ? left_.reorderings : left_.spurious;
  if (bound == 0 || is_in_trusted_code()) return 0;
  const bool is_last = left_.reorderings == 1 && decided_ == decisions_.size() && options_.hashes_states;
  if (is_last && at.kind == ChoiceKind::commit && space_.order_is_settled()) return 0;
  if (is_last && at.kind == ChoiceKind::late && has_only_reorderings_left() && !is_circling_ &&
      space_.order_is_settled()) {
    look_for_barrier();
    open_loads_.push_back(decided_);
  }
  return decide(at, count, &bound);
}

void DepthFirst::look_for_barrier() {
  if (std::exchange(barriers_seen_, space_.load_barriers()) == space_.load_barriers()) return;
  for (const std::size_t index : open_loads_) decisions_[index].is_needed = false;
  open_loads_.clear();
  follows_barrier_ = true;
}

// With no preemption left, a point offers no choice and is only a place where paths can meet. To save hashes, they then
// meet mostly at the first point after each barrier.
bool DepthFirst::may_skip_point() {
  if (!has_only_reorderings_left() || left_.reorderings > 1 || is_circling_ || !options_.hashes_states) return false;
  const bool is_meeting_place = follows_barrier_ && open_loads_.empty();
  follows_barrier_ = false;
  ++skipped_points_;
  return !is_meeting_place && skipped_points_ < most_skipped_points;
}

ThreadId DepthFirst::choose_thread(const Choice& at, Turn turn, std::span<const ThreadId> runnable) {
  if (skips_turn_) return nobody;
  const std::size_t index = decided_;
  const bool is_new = index == decisions_.size();
  const std::size_t taken =
      decide(at, static_cast<std::uint32_t>(runnable.size()), turn == Turn::blocked ? nullptr : &left_.preemptions);
  if (turn == Turn::point && decided_ != index && taken == 0 && options_.hashes_states) {
    open_point_ = index;
    if (is_new) decisions_[index].is_needed = false;
  }
  return thread_after(usual_thread(at.thread, turn, runnable), runnable, taken);
}

// A switch here is otherwise the same as one at the last point. Those inside trusted code were skipped.
ThreadId DepthFirst::choose_before(const Choice& at, const Upcoming& upcoming, std::span<const ThreadId> runnable) {
  if (runnable.size() < 2 || left_.preemptions == 0 || !(skips_turn_ || space_.lacks_point(left_.reorderings != 0)) ||
      is_in_trusted_code() ||
      (upcoming.kind == Upcoming::Kind::update && !contended_.contains(cell_of(upcoming.address))))
    return nobody;
  return thread_after(at.thread, runnable, decide(at, static_cast<std::uint32_t>(runnable.size()), &left_.preemptions));
}

void DepthFirst::check_caps() {
  const std::optional<Cap> cap = space_.take_cap();
  if (cap && could_reorder_ && !is_circling_) give_up(concat("a schedule ", words_for(*cap)));
  could_reorder_ = left_.reorderings != 0 && !is_sampling_;
}

bool DepthFirst::at_turn(Turn turn) {
  if (const std::string_view why = space_.obstacle(); !why.empty()) return give_up(concat("a schedule ", why));
  const KernelState& kernel = space_.kernel_state();
  const bool has_new_thread = std::exchange(threads_, kernel.threads.size()) != kernel.threads.size();
  if (kernel.run_queue.next_deadline() != never || !kernel.timers.empty()) result_.assumptions.has_deadlines = true;
  // A switch starts the count of a spin's reads again, so it matters on which side of the first one it comes.
  if (space_.spins().is_about_to_yield()) races_.note_race(machine_.pc());
  look_for_barrier();
  if (turn != Turn::point) open_loads_.clear();
  skips_turn_ = turn == Turn::point && !has_new_thread && !is_sampling_ && (is_in_trusted_code() || may_skip_point());
  if (skips_turn_) return true;
  skipped_points_ = 0;
  space_.begin_step();
  check_caps();
  if (options_.hashes_states) {
    space_.take_stock(turn);
    follow_step();
  }
  if (is_sampling_ || turn == Turn::before || decided_ < decisions_.size()) return true;
  // The machine makes its own choices while it looks for a livelock. That loses nothing if states had stopped coming.
  if (space_.spins().probing() && (!options_.hashes_states || yields_at_new_state_ > SpinWatch::patience / 2))
    return give_up("a thread spins through ever new states, or computes for 2 million instructions");
  return result_.obstacle.empty() && (!options_.hashes_states || space_.spins().probing() || visit_state(turn));
}

// A step may take several forms, by the choices within it. If one of them needs the preemption before it, all get it.
void DepthFirst::follow_step() {
  const std::optional<std::size_t> point = std::exchange(open_point_, std::nullopt);
  if (!races_.follow(space_.last_step(), point.has_value()) && point) decisions_[*point].is_needed = true;
}

bool DepthFirst::visit_state(Turn turn) {
  const std::uint64_t machine = space_.hash_of_machine(bounds_.preemptions != Bounds::all) + races_.hash();
  const auto visit_with = [&](Bounds left) {
    return table_.visit(hash_of(machine, space_.hash_of_memory(left.reorderings != 0)), left, run_);
  };
  const StateTable::Visit visit = visit_with(left_);
  if (visit == StateTable::Visit::after_earlier_run) return false;
  is_circling_ = visit == StateTable::Visit::again_in_this_run;
  if (is_circling_) return true;
  // A state with no reordering left has another hash. This one covers it, so a reordering that did nothing ends there.
  if (left_.reorderings != 0) visit_with({left_.preemptions, 0, left_.spurious});
  if (table_.size() > options_.most_states)
    return give_up(concat("there are more than ", options_.most_states, " states"));
  yields_at_new_state_ = space_.spins().idle_yields();
  keep_stop(turn);
  return stop_count_ < most_stops || give_up(concat("a schedule has more than ", most_stops, " points with a choice"));
}

// A stop is of no use if no decision is likely to follow it, or once the next comes before any has.
void DepthFirst::keep_stop(Turn turn) {
  if (turn != Turn::blocked && left_ == Bounds{0, 0, 0}) return;
  if (stop_count_ != 0 && stops_[stop_count_ - 1].decisions == decided_) --stop_count_;
  if (stop_count_ == stops_.size()) stops_.emplace_back();
  Stop& stop = stops_[stop_count_++];
  stop.decisions = decided_;
  stop.left = left_;
  stop.threads = threads_;
  space_.save(stop.checkpoint);
  races_.save(stop.races);
}

// Whether the search goes on after this run.
bool DepthFirst::review(bool has_ended) {
  check_caps();
  follow_step();
  ++result_.runs;
  for (const Address cell : space_.learnt_cells()) has_learnt_ = contended_.insert(cell).second || has_learnt_;
  has_learnt_ = space_.has_learnt() || has_learnt_;
  has_learnt_ = races_.has_learnt() || has_learnt_;
  const KernelState& kernel = space_.kernel_state();
  result_.assumptions.reads_clock = result_.assumptions.reads_clock || kernel.clock_reads != first_clock_reads_;
  if (has_ended) result_.reports.add(kernel.reports);
  for (const auto& [outcome, schedules] : kernel.reports.seen) result_.reports.seen.try_emplace(outcome, schedules);
  if (has_ended && space_.ending().out_of_time) return false;
  if (has_ended && space_.ending().verdict != Verdict::passed) {
    result_.finding = {space_.outcome(), told_, result_.runs};
    return false;
  }
  if (has_ended && options_.at_end) options_.at_end();
  if (const std::string_view why = space_.obstacle(); !why.empty()) give_up(concat("a schedule ", why));
  if (result_.runs % 64 == 0 && options_.goes_on && !options_.goes_on(bounds_, table_.size())) return false;
  return result_.obstacle.empty() && (!options_.heeds_stop || stop_request() == 0) && Clock::now() < options_.deadline;
}

void DepthFirst::start_pass() {
  has_learnt_ = false;
  if (told_.size() == contended_.size() && result_.runs != 0) return;
  told_.assign(contended_.begin(), contended_.end());
  machine_.set_contended(told_);
}

bool DepthFirst::sample(std::uint64_t first, std::uint64_t end) {
  is_sampling_ = true;
  bool goes_on = true;
  skips_turn_ = is_circling_ = could_reorder_ = false;
  for (std::uint32_t points = 1; first < end && goes_on; ++first) {
    start_pass();
    races_.return_to({});
    RandomPolicy policy(mix(~first), points, true);
    const bool has_ended = space_.run(policy, options_.step_limit);
    points = space_.outcome().points + 1;
    goes_on = review(has_ended);
  }
  is_sampling_ = false;
  return goes_on;
}

bool DepthFirst::run_next() {
  ++run_;
  is_circling_ = skips_turn_ = follows_barrier_ = false;
  open_loads_.clear();
  skipped_points_ = 0;
  yields_at_new_state_ = 0;
  const Stop* stop = stop_count_ == 0 ? nullptr : &stops_[stop_count_ - 1];
  decided_ = stop ? stop->decisions : 0;
  left_ = stop ? stop->left : bounds_;
  threads_ = stop ? stop->threads : 0;
  could_reorder_ = left_.reorderings != 0;
  races_.return_to(stop ? stop->races : RaceWatch::Mark{});
  const bool has_ended = stop ? space_.resume(stop->checkpoint) : space_.run(*this, options_.step_limit);
  if (decided_ != decisions_.size() && result_.obstacle.empty() && !space_.ending().out_of_time)
    throw Error("a schedule did not repeat during the exhaustive search");
  return review(has_ended);
}

// Whether there is another schedule.
bool DepthFirst::backtrack() {
  const auto is_done = [](const Decision& decision) {
    return !decision.is_needed || decision.taken + 1 == decision.count;
  };
  while (!decisions_.empty() && is_done(decisions_.back())) decisions_.pop_back();
  if (decisions_.empty()) return false;
  ++decisions_.back().taken;
  while (stop_count_ != 0 && stops_[stop_count_ - 1].decisions >= decisions_.size()) --stop_count_;
  return true;
}

// One that learns something goes on for a while, since more is likely to follow.
bool DepthFirst::pass() {
  start_pass();
  table_ = {};
  decisions_.clear();
  stop_count_ = run_ = 0;
  std::uint64_t last_run = UINT32_MAX - 1;
  do {
    if (!run_next()) return false;
    if (has_learnt_) last_run = std::min(last_run, std::uint64_t{run_} * 2 + 500);
  } while (run_ < last_run && backtrack());
  return run_ < UINT32_MAX - 1 || give_up("there are more than 4 billion schedules");
}

bool DepthFirst::search(Bounds bounds) {
  bounds_ = bounds;
  do {
    if (!pass()) return false;
  } while (has_learnt_);
  result_.finished = bounds;
  result_.assumptions.bounds_preemptions = bounds.preemptions != Bounds::all;
  result_.states = table_.size();
  return true;
}

}  // namespace fastlock::explorer
