// A saved schedule that can be stopped and looked at before any of its instructions, in any order.
#include "explorer/debugger/playback.hpp"

#include "explorer/core/scripted_policy.hpp"
#include "explorer/hotspot/java_runtime.hpp"
#include "explorer/replay/rerun.hpp"

namespace fastlock::explorer::debugger {
namespace {
constexpr Moment no_moment = ~Moment{0};

// Repeats a schedule, and tells when it leaves a thread before an instruction that has been announced.
class WatchedScript final : public Policy {
 public:
  WatchedScript(const std::vector<Choice>& choices, std::function<void(ThreadId)> on_leaving)
      : script_(choices), on_leaving_(std::move(on_leaving)) {}

  std::uint32_t choose(const Choice& at, std::uint32_t count) override { return script_.choose(at, count); }

  ThreadId choose_thread(const Choice& at, Turn turn, std::span<const ThreadId> runnable) override {
    const ThreadId chosen = script_.choose_thread(at, turn, runnable);
    if (turn == Turn::before && chosen != nobody && chosen != at.thread) on_leaving_(at.thread);
    return chosen;
  }

 private:
  ScriptedPolicy script_;
  std::function<void(ThreadId)> on_leaving_;
};

}  // namespace

Playback::Playback(const Program& program, const Replay& replay, std::shared_ptr<HostFiles> files, Options options)
    : replay_(replay),
      options_(std::move(options)),
      launch_(launch_of(program, replay, std::move(files))),
      spare_(*program.isa, *launch_.cpu, &no_memory_[0], idle_, launch_.revision) {
  launch_.observer = this;
  records_ = true;
  restart(0, no_moment);
  records_ = false;
  require_repeated(replay, outcome_);
  if (next_ == 0) throw Error("the program ran no instruction");
  length_ = next_;
  const Verdict verdict = outcome_.ending.verdict;
  const bool faulted = verdict == Verdict::crash && machine_->saved_pc(running_) == running_pc_;
  end_ = (faulted || verdict == Verdict::exit) && outcome_.thread == running_ ? length_ - 1 : length_;
  failing_thread_ = end_ == length_ ? choose_failing_thread() : running_;
}

Playback::~Playback() { abandon_run(); }

// In a deadlock the main thread is usually just joining the others.
ThreadId Playback::choose_failing_thread() const {
  const std::vector<ThreadId> live = live_threads();
  const auto is_live = [&](ThreadId thread) { return std::ranges::find(live, thread) != live.end(); };
  if (outcome_.ending.verdict == Verdict::deadlock) {
    const std::vector<Wait>& waits = machine_->kernel_state().run_queue.waits();
    const auto last = std::ranges::find_if(waits.rbegin(), waits.rend(),
                                           [&](const Wait& wait) { return wait.thread != 0 && is_live(wait.thread); });
    if (last != waits.rend()) return last->thread;
  }
  if (is_live(outcome_.thread)) return outcome_.thread;
  return live.empty() ? running_ : live.front();
}

void Playback::before_instruction(ThreadId thread, Address pc) {
  records_touches_ = false;
  if (!has_thread(thread)) return;
  if (next_false_start_ < false_starts_.size() && false_starts_[next_false_start_] == next_) {
    ++next_false_start_;
    return;
  }
  const Moment moment = next_++;
  running_ = thread;
  running_pc_ = pc;
  if (length_ == 0) {
    if (first_.size() <= thread) first_.resize(thread + 1U, no_moment);
    first_[thread] = std::min(first_[thread], moment);
  }
  if (records_ && moment - window_begin_ < options_.window) {
    window_.push_back({pc, static_cast<std::uint32_t>(touches_.size()), thread});
    records_touches_ = true;
  }
  if (moment < target_) return;
  stands_still_.release();
  may_run_.acquire();
  if (abandons_) throw Abandoned{};
}

void Playback::access(Address address, unsigned size, bool writes) {
  if (records_ && records_touches_) touches_.push_back({address, size, writes});
}

void Playback::overwritten_load_arrived(ThreadId thread, unsigned slot, std::uint64_t value) {
  const auto end = late_values_.lower_bound({thread, slot + 1, 0});
  const auto unknown =
      std::find_if(late_values_.lower_bound({thread, slot, 0}), end, [](const auto& each) { return !each.second; });
  if (length_ == 0 && unknown != end) unknown->second = value;
}

void Playback::late_load_arrived(ThreadId thread, unsigned slot, std::optional<std::uint64_t> value) {
  if (length_ == 0) late_values_.try_emplace({thread, slot, next_ - 1}, value);
}

void Playback::take_back_instruction() {
  --next_;
  if (records_ && records_touches_) window_.pop_back();
  records_touches_ = false;
}

// The first run learns these only afterwards. The later ones skip them.
void Playback::note_false_start(ThreadId thread) {
  if (length_ != 0 || !has_thread(thread)) return;
  take_back_instruction();
  if (first_[thread] == next_) first_[thread] = no_moment;
  false_starts_.push_back(next_);
  next_false_start_ = false_starts_.size();
}

// A VM's start-up would take long to go through, so it has no moments, unless the failure is in it.
void Playback::start_up() {
  next_false_start_ = false_starts_.size();
  if (launch_.harness && length_ == 0) {
    machine_ = std::make_unique<Machine>(launch_);
    machine_->set_log(&log_);
  }
  if (!machine_ || !machine_->has_snapshot()) {
    machine_ = std::make_unique<Machine>(launch_, &log_);
    machine_->start_up();
  }
  machine_->set_contended(replay_.contended);
  if (!machine_->has_snapshot()) return;
  // The instruction at which start-up stopped has not run, and the schedule announces it again.
  if (next_ != 0 && machine_->saved_pc(running_) == running_pc_) take_back_instruction();
  snapshot_at_ = next_;
}

void Playback::run() {
  try {
    if (!snapshot_at_) start_up();
    if (launch_.harness && snapshot_at_) log_.set_runtime(hotspot::java_runtime(*machine_, *launch_.program->isa));
    next_false_start_ = 0;
    WatchedScript policy(replay_.choices, [this](ThreadId thread) { note_false_start(thread); });
    outcome_ = machine_->run(policy);
  } catch (const Abandoned&) {
    records_touches_ = false;
  } catch (...) {
    error_ = std::current_exception();
  }
  has_ended_ = true;
  stands_still_.release();
}

void Playback::wait_for_machine() {
  while (!stands_still_.try_acquire_for(std::chrono::milliseconds(500))) options_.while_busy();
  if (has_ended_) runner_.join();
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void Playback::abandon_run() {
  if (!runner_.joinable()) return;
  abandons_ = true;
  may_run_.release();
  stands_still_.acquire();
  runner_.join();
  abandons_ = false;
}

// The new run passes through `from`.
void Playback::restart(Moment from, Moment target) {
  abandon_run();
  log_ = {};
  if (snapshot_at_ && *snapshot_at_ <= from) {
    next_ = *snapshot_at_;
  } else {
    snapshot_at_.reset();
    next_ = 0;
    machine_.reset();
  }
  target_ = target;
  has_ended_ = false;
  runner_ = std::thread([this] { run(); });
  wait_for_machine();
}

void Playback::go_to(Moment moment) {
  const Moment now = has_ended_ ? length_ : next_ - 1;
  if (moment < now) {
    restart(moment, moment);
  } else if (moment > now) {
    target_ = moment;
    may_run_.release();
    wait_for_machine();
  }
}

void Playback::record_from(Moment first) {
  window_begin_ = first;
  window_.clear();
  touches_.clear();
  records_ = true;
  restart(first, first + options_.window);
  records_ = false;
}

Playback::Step Playback::step_at(Moment moment) {
  if (moment - window_begin_ >= window_.size()) {
    const Moment margin = options_.window / 8;  // For a user who turns round.
    const Moment before = moment < window_begin_ ? options_.window - 1 - margin : margin;
    record_from(moment - std::min(moment, before));
  }
  const std::size_t index = moment - window_begin_;
  const Recorded& step = window_.at(index);
  const std::size_t last_touch = index + 1 < window_.size() ? window_[index + 1].first_touch : touches_.size();
  return {step.pc, step.thread, std::span(touches_).subspan(step.first_touch, last_touch - step.first_touch)};
}

bool Playback::has_thread(ThreadId thread) const {
  const std::vector<KernelState::Thread>& threads = machine_->kernel_state().threads;
  return thread < threads.size() && threads[thread].process == 0 && machine_->has_started(thread);
}

std::vector<ThreadId> Playback::live_threads() const {
  const std::vector<KernelState::Thread>& threads = machine_->kernel_state().threads;
  std::vector<ThreadId> live;
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    const auto id = static_cast<ThreadId>(thread);
    if (has_thread(id) && !threads[thread].exited) live.push_back(id);
  }
  return live;
}

Address Playback::pc(ThreadId thread) const {
  return !has_ended_ && thread == running_ ? running_pc_ : machine_->saved_pc(thread);
}

std::vector<MemoryModel::LateRegister> Playback::late_registers(ThreadId thread) const {
  std::vector<MemoryModel::LateRegister> registers = machine_->late_registers(thread);
  for (auto& [slot, value] : registers) {
    const auto arrival = late_values_.lower_bound({thread, slot, has_ended_ ? length_ : next_ - 1});
    if (arrival != late_values_.end() && std::get<0>(arrival->first) == thread && std::get<1>(arrival->first) == slot)
      value = arrival->second;
  }
  return registers;
}

}  // namespace fastlock::explorer::debugger
