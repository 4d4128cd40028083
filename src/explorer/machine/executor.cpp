// Runs one thread at a time on the Cpu, and puts each of its accesses to the memory model.
//
// The emulator reads guest memory itself, so a load is steered by writing the model's value there first.
#include "explorer/machine/executor.hpp"

#include <bit>
#include <csignal>
#include <utility>

#include "base/text.hpp"
#include "explorer/machine/cpu/assumptions.hpp"

namespace fastlock::explorer {
namespace {

// A run is never cut off for time in its first instructions, so that a short one always ends.
constexpr std::uint64_t steps_of_grace = 5'000'000;
constexpr std::uint64_t steps_between_looks = 200'000;

// Whether the executor carries it out, in place of the emulator or the host.
constexpr bool is_own(Operation operation) {
  return operation >= Operation::load_exclusive_pair && operation <= Operation::repaired;
}

constexpr bool is_atomic(Operation operation) {
  return operation >= Operation::load_exclusive && operation <= Operation::swap_as_store;
}

Extremum extremum_of(const Instruction& instruction) {
  return instruction.operation == Operation::update ? std::bit_cast<Extremum>(instruction.constant) : Extremum{};
}

// Unicorn extends one of the two wrongly if they are narrower than a register, and its versions differ in which.
std::uint64_t result_of(Extremum extremum, std::uint64_t old, std::uint64_t operand, unsigned size) {
  operand &= low_bytes(size);
  const bool is_greater = extremum.is_signed ? sign_extend(old, size) > sign_extend(operand, size) : old > operand;
  return is_greater == extremum.is_maximum ? old : operand;
}

}  // namespace

Executor::Executor(const Launch& launch, AddressSpace& space, SpinWatch& spins, SleepWatch& sleeps, Host& host)
    : launch_(launch),
      isa_(with_checked_emulator(*launch.program->isa)),
      space_(space),
      spins_(spins),
      sleeps_(sleeps),
      host_(host),
      code_(isa_, space, launch.revision),
      cpu_(isa_, *launch.cpu, space.host(0), *this, launch.revision) {
  space.on_code_change = [this](Address begin, Address end) { code_.suspect(begin, end); };
}

void Executor::start(MemoryModel* model, EventLog* log, std::uint64_t step_limit, bool has_threads) {
  model_ = model;
  log_ = log;
  step_limit_ = step_limit;
  has_threads_ = has_threads;
  steps_ = 0;
  next_look_at_clock_ = steps_of_grace;
  thread_ = nobody;
  requested_.reset();
  halted_ = false;
  reserved_pair_ = {};
  handler_ = {};
  forget_work();
}

void Executor::forget_work() {
  changes_ = {};
  progress_ = {};
  for (DeferredWork& work : works_) {
    if (!work.is_idle()) work = {};
  }
}

void Executor::save(Checkpoint& checkpoint) const {
  checkpoint = {thread_, pc_, steps_, quantum_end_, requested_, handler_, reserved_pair_, {}};
  for (std::size_t thread = 0; thread < works_.size(); ++thread) {
    if (!works_[thread].is_idle()) checkpoint.works.emplace_back(thread, works_[thread]);
  }
}

void Executor::restore(const Checkpoint& checkpoint) {
  thread_ = checkpoint.thread;
  pc_ = checkpoint.pc;
  next_check_ = steps_ = checkpoint.steps;
  next_look_at_clock_ = std::max(steps_, steps_of_grace);
  quantum_end_ = checkpoint.quantum_end;
  requested_ = checkpoint.requested;
  handler_ = checkpoint.handler;
  reserved_pair_ = checkpoint.reserved_pair;
  halted_ = faulted_ = false;
  forget_work();
  for (const auto& [thread, work] : checkpoint.works) works_[thread] = work;
  if (thread_ != nobody) select(thread_);
}

void Executor::take_over_from(const Executor& other) {
  steps_ = other.steps_;
  thread_ = nobody;
}

void Executor::select(ThreadId thread) {
  if (thread != thread_) {
    quantum_end_ = steps_ + quantum;
    next_check_ = steps_;
    spins_.forget_reads();
  }
  thread_ = thread;
  checks_freed_ = heap_ && !heap_->call_of(thread).function;
  frame_ = library_ ? &library_->frame_of(thread) : &no_frame_;
  if (works_.size() <= thread) works_.resize(thread + 1U);
  work_ = &works_[thread];
  views_ = model_ ? &model_->views(thread) : &no_views_;
}

const Instruction* Executor::run(Address pc, std::uint64_t most_steps) {
  pause_ = steps_ + std::min(most_steps, step_limit_);
  next_check_ = std::min(next_check_, pause_);
  faulted_ = taken_back_ = false;
  for (pc_ = pc;;) {
    for_host_ = nullptr;
    const Cpu::Exit exit = cpu_.run(pc_);
    if (const auto change = std::exchange(changed_code_, std::nullopt)) {
      cpu_.forget_translations(change->begin, change->end);
      if (spare_) spare_->cpu().forget_translations(change->begin, change->end);
      if (!halted_ && !faulted_) continue;
    }
    if (!halted_ && !faulted_) explain(exit);
    if (!for_host_ || !is_own(for_host_->operation)) return for_host_;
    if (!(for_host_->operation == Operation::repaired ? run_repaired() : run_pair())) return nullptr;
    pc_ += instruction_->size;
  }
}

void Executor::request(Turn turn) {
  if (requested_ != Turn::yield) requested_ = turn;
  next_check_ = 0;
}

void Executor::halt() {
  halted_ = true;
  next_check_ = 0;
}

void Executor::watch_handler(Address frame, Position since) {
  constexpr std::uint64_t most_watched_steps = 2000;
  handler_ = {thread_, frame, since, frame != 0 && model_ ? steps_ + most_watched_steps : 0};
  next_check_ = 0;
}

void Executor::note_use_by_handler(Address address, bool writes) {
  constexpr Address own_stack = 8192;
  if (address < handler_.frame - own_stack || address >= handler_.frame + isa_.abi.frame_size)
    model_->visit_from_handler({thread_, address}, writes, handler_.since);
}

void Executor::check_memory_limit() {
  if (space_.memory_in_use() > launch_.memory_limit)
    host_.end({Verdict::limit, 0,
               concat("the program reached the limit of ", launch_.memory_limit / limits::mebibyte, " MiB of memory")});
}

void Executor::fault(const Fault& fault) {
  if (halted_ || faulted_) return;
  cancel_step();
  host_.fault(fault);
  if (halted_) return;
  faulted_ = true;
  progress_.plain = false;
  next_check_ = 0;
}

void Executor::charge(std::uint64_t steps) {
  steps_ = std::min(steps_ + steps, step_limit_);
  check_limits();
}

void Executor::check_limits() {
  if (steps_ >= step_limit_)
    host_.end({Verdict::limit, 0,
               concat("the program reached the limit of ", step_limit_, " instructions",
                      step_limit_ > launch_.step_limit ? " for its start-up" : "")});
  check_memory_limit();
  if (steps_ >= next_look_at_clock_) {
    next_look_at_clock_ = steps_ + steps_between_looks;
    if (host_.is_out_of_time())
      host_.end({.verdict = Verdict::limit, .what = "the search's time ran out", .out_of_time = true});
  }
}

// Whether the thread goes on.
bool Executor::check_limits_and_turn() {
  if (faulted_) return false;
  check_limits();
  if (halted_) return false;
  if (steps_ >= quantum_end_) {
    requested_ = Turn::yield;
    host_.used_quantum(quantum);
  }
  if (work_->is_due || (requested_ == Turn::yield && !work_->is_idle())) finish_work();
  if (requested_ == Turn::yield) {
    quantum_end_ = steps_ + quantum;
    spins_.forget_reads();
  }
  next_check_ = is_watching_handler() || !work_->is_idle() ? 0 : std::min({quantum_end_, pause_, step_limit_});
  const std::optional<Turn> turn = std::exchange(requested_, std::nullopt);
  return (!turn || host_.take_turn(*turn)) && steps_ < pause_;
}

inline void Executor::begin(Address pc, const Instruction* instruction) {
  pc_ = pc;
  instruction_ = instruction;
  ++steps_;
  progress_ = {};
}

inline void Executor::propagate_views(RegisterSet reads, RegisterSet writes) {
  if (((reads | writes) & views_->in_play()) == 0) return;
  progress_.view = views_->of(reads);
  views_->assign(writes, progress_.view);
}

inline void Executor::on_instruction(Address pc) {
  const CodeCache::Step& step = code_.step_to(pc);
  if (steps_ >= next_check_ || log_ || step.pc != pc || ((step.reads | step.writes) & views_->pending) != 0)
      [[unlikely]] {
    any_instruction(pc);
    return;
  }
  begin(pc, step.instruction);
  frame_->last_call = step.is_call ? pc : frame_->last_call;
  progress_.plain = true;
  propagate_views(step.reads, step.writes);
}

void Executor::any_instruction(Address pc) {
  progress_ = {};
  changes_ = {};
  const bool is_watched = heap_ && code_.is_watched(pc);
  if (is_watched && pc != pc_) heap_->call_of(thread_).latest_jump = pc_;
  if (steps_ >= next_check_) {
    if (!halted_ && !faulted_) pc_ = pc;
    if (!check_limits_and_turn()) {
      cpu_.stop();
      return;
    }
  }
  pc_ = pc;
  const Instruction* instruction = code_.find(pc);
  if (!instruction) instruction = fetch();
  if (!instruction) {
    cpu_.stop();
    return;
  }
  begin(pc, instruction);
  if (instruction->is_call) frame_->last_call = pc;
  if (log_) follow_calls();
  if (is_watched) follow_library_call();
  if (is_watched && !follow_heap_call()) {
    cpu_.stop();
    return;
  }
  if (instruction->follows_fence && model_) {
    if (!work_->is_idle()) finish_work();
    model_->fence(thread_, full_fence);
  }
  if (views_->pending != 0 || !work_->is_idle()) prepare_registers();
  if (instruction->operation == Operation::select) {
    follow_select();
    return;
  }
  if (is_atomic(instruction->operation)) address_view_ = views_->of(instruction->addressing);
  propagate_views(instruction->reads, instruction->writes);
  if (instruction->operation != Operation::ordinary) begin_special();
}

const Instruction* Executor::fetch() {
  static constexpr Instruction thread_end{.operation = Operation::system_call};
  if (pc_ == thread_end_ && thread_end_ != 0) return &thread_end;
  if (!may_fetch_from(pc_)) return nullptr;
  if (const Instruction* known = code_.find(pc_)) return known;
  if (pc_ % isa_.smallest_instruction != 0 && launch_.revision.pinned_cpu) {
    fault({SIGBUS, BUS_ADRALN, pc_, concat("a jump to ", hex(pc_), ", which is misaligned")});
    return nullptr;
  }
  // What it intercepts never enters the cache, so it comes here each time, and costs other instructions nothing.
  if (launch_.interceptor) {
    if (const Instruction* intercepted =
            launch_.interceptor->intercept(pc_, thread_, model_ != nullptr || !has_threads_))
      return intercepted;
  }
  const Instruction* instruction = code_.decode(pc_);
  const Address next_page = page::round_up(pc_ + 1);
  const bool may_be_cut_short = instruction->size == 0 && (space_.state(next_page) & page::executable);
  const std::size_t size = may_be_cut_short ? CodeCache::longest_instruction : instruction->size;
  return pc_ + size <= next_page || may_fetch_from(next_page) ? instruction : nullptr;
}

// False after a fault, or if the emulator must first forget translations of other bytes than the model has.
bool Executor::may_fetch_from(Address address) {
  const std::uint8_t state = space_.state(address);
  if (!(state & page::executable)) {
    fault({SIGSEGV, (state & page::mapped) ? SEGV_ACCERR : SEGV_MAPERR, address,
           concat("a jump to ", hex(pc_), ", which is not code")});
    return false;
  }
  if (code_.is_trusted(address)) return true;
  const Address start = address - address % page::size;
  changed_code_ = code_.refresh(start);  // The emulator may just have translated these bytes.
  space_.fill(start);
  if (model_ && launch_.revision.fetches_from_model) model_->bring_up_to_date(start);
  if (code_.refresh(start)) changed_code_ = {start, start + page::size};
  return !changed_code_;
}

void Executor::follow_calls() {
  log_->step(thread_, pc_, steps_);
  if (checks_freed_ && (instruction_->is_call || log_->is_at_entry(thread_))) {
    for (const unsigned slot : std::span(isa_.call_arguments).first(3)) note_pointers(cpu_.get(slot));
  }
  if (instruction_->is_call) log_->call(thread_, pc_ + instruction_->size, cpu_.get(isa_.stack_pointer));
  if (launch_.observer) launch_.observer->before_instruction(thread_, pc_);
}

void Executor::show_access(Address address, unsigned size, bool writes) const {
  if (log_ && launch_.observer) [[unlikely]]
    launch_.observer->access(address, size, writes);
}

void Executor::settle(RegisterSet registers) {
  if ((registers & work_->provisional) || (registers == all_registers && !work_->is_idle())) finish_work();
  if (!(registers & views_->pending)) return;
  while (const auto late = model_->settle(thread_, registers)) {
    cpu_.set(late->slot, late->value);
    if (launch_.revision.defers_instructions) request(Turn::point);
    announce_arrival(*late);
  }
}

void Executor::announce_arrival(const RegisterValue& late) {
  if (log_ && launch_.observer) launch_.observer->late_load_arrived(thread_, late.slot, late.value);
  if (heap_) deliver_argument(late);
}

// Arm orders only later stores by a select's condition, and those never run early here.
void Executor::follow_select() {
  if (((instruction_->reads | instruction_->writes) & views_->in_play()) == 0) return;
  const bool takes_first = arm_condition_holds(instruction_->constant, cpu_.flags());
  propagate_views(only(takes_first ? instruction_->operand : instruction_->high_half), instruction_->writes);
}

void Executor::begin_special() {
  const Operation operation = instruction_->operation;
  if (operation == Operation::trap || operation == Operation::breakpoint) {
    const bool is_trap = operation == Operation::trap;
    fault({is_trap ? SIGILL : SIGTRAP, 1, pc_, concat("the trap instruction `", code_.text(pc_), "`")});
    if (faulted_) pc_ += instruction_->constant;
  }
  if (operation == Operation::repaired && !launch_.revision.pinned_cpu) return;
  if (operation == Operation::unsupported) refuse_instruction();
  if (const Extremum extremum = extremum_of(*instruction_); extremum.is_one) operand_ = cpu_.get(extremum.operand);
  if (operation >= Operation::system_call) {
    if (!halted_ && !faulted_) for_host_ = instruction_;
    cpu_.stop();
  } else if (!model_) {
    return;
  } else if (operation == Operation::compare_and_swap) {
    operand_ = cpu_.get(instruction_->operand);
  } else if (operation == Operation::read_status) {
    views_->raise(instruction_->writes, model_->view_of_all_loads(thread_));
  } else if (operation == Operation::fence) {
    model_->fence(thread_, instruction_->fence);
    if (model_->caught_up(thread_)) request(Turn::point);
    if (log_ && !instruction_->order.locked)
      log_->add({.kind = Event::Kind::fence, .thread = thread_, .text = code_.text(pc_)});
  }
}

bool Executor::is_left_before(Upcoming::Kind kind, Address address) {
  if (!model_ || !launch_.revision.switches_before ||
      !host_.switches_before({kind, library_part(), address, pc_, frame_->last_call}))
    return false;
  --steps_;
  return true;
}

// The address is known only once the emulator has begun the instruction, so that is undone.
bool Executor::is_left_before_access(Address address, bool stores) {
  const Operation operation = instruction_->operation;
  if (!model_ || progress_.loaded || progress_.stored || instruction_->is_call || operation > Operation::fence ||
      operation == Operation::store_exclusive)
    return false;
  const bool updates = is_atomic(operation) || instruction_->order.locked;
  if (!updates && !model_->is_contended(address)) return false;
  const Upcoming::Kind plain = stores ? Upcoming::Kind::store : Upcoming::Kind::load;
  if (!is_left_before(updates ? Upcoming::Kind::update : plain, address)) return false;
  cpu_.undo_instruction();
  cancel_step();
  faulted_ = taken_back_ = true;
  progress_.plain = false;
  next_check_ = 0;
  return true;
}

// The emulator does not check the alignment of a load-acquire or a store-release.
bool Executor::faults_on_alignment(Address address, unsigned size) {
  if ((address & (size - 1)) == 0 || !(instruction_->order.acquire || instruction_->order.release) ||
      !isa_.ordered_accesses_need_alignment) {
    return false;
  }
  misaligned_access(address);
  return true;
}

inline bool Executor::is_plain_access(Address address, unsigned size, std::uint8_t permission) const {
  return progress_.plain && address % 8 + size <= 8 && space_.is_admitted(address, permission) &&
         !(checks_freed_ && heap_->is_freed(address));
}

inline void Executor::on_load(Address address, unsigned size) {
  if (is_plain_access(address, size, page::readable)) [[likely]] {
    if (!model_) return;
    if (const auto view = model_->load_if_private({thread_, address, size, {}, progress_.view})) [[likely]] {
      progress_.loaded = true;
      progress_.short_bytes += static_cast<std::uint8_t>(size);
      views_->raise(instruction_->loaded, *view);
      return;
    }
  }
  any_load(address, size);
}

void Executor::any_load(Address address, unsigned size) {
  if (faulted_) return;
  address = untagged(address);
  if (checks_freed_ && uses_freed(address, size, false)) [[unlikely]] {
    cpu_.undo_instruction();
    return;
  }
  if (!space_.admit(address, size, page::readable)) [[unlikely]] {
    cpu_.undo_instruction();
    bad_access("load from", address, size);
    return;
  }
  if (faults_on_alignment(address, size) || is_left_before_access(address, false)) [[unlikely]]
    return;
  if (log_) [[unlikely]] {
    log_->note_read(thread_, address);
    if (checks_freed_) note_pointers(address);
  }
  show_access(address, size, false);
  if (!model_) return;
  if (is_watching_handler()) note_use_by_handler(address, false);
  const bool reloads = work_->has_stores && reloads_held_store(address, size);
  Access access{thread_, address, size, instruction_->order, progress_.view, std::exchange(progress_.loaded, true)};
  const bool has_register = instruction_->late.slot != no_register;
  const bool may_be_step = reloads || progress_.is_deferred ||
                           (instruction_->may_be_late && !has_register && !access.order.is_ordered() &&
                            launch_.revision.defers_instructions);
  if (is_atomic(instruction_->operation)) [[unlikely]] {
    load_atomically(access);
  } else if (address % 8 + size > 8 || may_be_step) [[unlikely]] {
    for_each_cell(address, size, [&](Address part, unsigned part_size, std::size_t) {
      access.address = part;
      access.size = part_size;
      may_be_step ? load_for_step(access) : deliver(access, model_->load(access));
      access.continues = true;
    });
  } else if (has_register && model_->delay_load(access, instruction_->late)) {
    guess(access);
  } else {
    deliver(access, model_->load(access));
  }
}

void Executor::deliver(const Access& access, const Loaded& loaded) {
  if ((space_.state(access.address) & page::executable) && space_.read(access.address, access.size) != loaded.value)
    space_.note_code_change(access.address - access.address % page::size, access.address + 1);
  space_.write(access.address, access.size, loaded.value);
  views_->raise(instruction_->loaded, loaded.view);
  if (loaded.contended) request(spins_.repeats(pc_, access.address, loaded.value) ? Turn::yield : Turn::point);
  if (access.order.acquire && model_->caught_up(thread_)) request(Turn::point);
}

// The emulator makes every atomic instruction as a load and then a store, and a store-exclusive as a compare-and-swap
// against the reserved value.
void Executor::load_atomically(const Access& access) {
  const Operation operation = instruction_->operation;
  Access load = access;
  load.view = address_view_;  // An update's read waits for none of its values.
  if (access.address % access.size != 0) {
    misaligned_access(access.address);
    progress_.drops_store = true;
  } else if (operation == Operation::load_exclusive) {
    deliver(access, model_->load_exclusive(access));
  } else if (operation == Operation::store_exclusive) {
    progress_.drops_store = !model_->claim_reservation(access);
    if (progress_.drops_store && launch_.revision.fails_any_store) request(Turn::point);
    const std::uint64_t reserved = model_->reserved_value(thread_);
    space_.write(access.address, access.size, progress_.drops_store ? ~reserved : reserved);
  } else if (operation == Operation::compare_and_swap) {
    const Loaded loaded = model_->load_for_update(load, operand_ & low_bytes(access.size));
    progress_.drops_store = loaded.value != (operand_ & low_bytes(access.size));
    if (progress_.drops_store) views_->assign(instruction_->writes, address_view_);
    deliver(access, loaded);
  } else if (operation == Operation::update) {
    views_->assign(instruction_->writes, address_view_);
    deliver(access, model_->load_for_update(load));
  }
}

inline void Executor::on_store(Address address, unsigned size, std::uint64_t value) {
  if (is_plain_access(address, size, page::writable) && !is_watching_stores() &&
      (!model_ || model_->store_if_private({thread_, address, size, {}, progress_.view}))) [[likely]] {
    progress_.stored = true;
    space_.write(address, size, value);
    return;
  }
  any_store(address, size, value);
}

void Executor::any_store(Address address, unsigned size, std::uint64_t value) {
  if (faulted_) return;
  address = untagged(address);
  if (checks_freed_ && uses_freed(address, size, true)) [[unlikely]] {
    cpu_.undo_instruction();
    return;
  }
  if (!space_.admit(address, size, page::writable)) [[unlikely]] {
    cpu_.undo_instruction();
    bad_access("store to", address, size);
    return;
  }
  if (progress_.drops_store || faults_on_alignment(address, size) || is_left_before_access(address, true)) return;
  if (const Extremum extremum = extremum_of(*instruction_); extremum.is_one && launch_.revision.computes_extrema)
    value = result_of(extremum, space_.read(address, size), operand_, size);
  show_access(address, size, true);
  if (log_ && checks_freed_) note_pointers(address);
  if (is_watching_handler()) note_use_by_handler(address, true);
  if (log_ && model_ && instruction_->order.locked && !model_->is_contended(address))  // It is still a fence.
    log_->add({.kind = Event::Kind::fence, .thread = thread_, .text = "locked instruction"});
  const bool continues = std::exchange(progress_.stored, true);
  if (progress_.is_deferred) [[unlikely]] {
    hold_store(address, size, value);
    return;
  }
  if (work_->holds_store_to(address, size)) [[unlikely]]
    complete_steps(thread_);
  store_parts({thread_, address, size, instruction_->order, progress_.view, continues}, value,
              is_atomic(instruction_->operation));
}

void Executor::store_parts(const Access& whole, std::uint64_t value, bool atomically) {
  for_each_cell(whole.address, whole.size, [&](Address part, unsigned part_size, std::size_t offset) {
    const Access access{whole.thread, part, part_size, whole.order, whole.view, whole.continues || offset != 0};
    const std::uint64_t part_value = (value >> (8 * offset)) & low_bytes(part_size);
    if (is_watching_stores() || (model_ && model_->is_contended(part))) watch_store(access, part_value);
    if (model_ && (atomically ? store_atomically(access, part_value) : model_->store(access, part_value)))
      request(Turn::point);
    space_.write(part, part_size, part_value);
  });
}

// Whether other threads get a turn.
bool Executor::store_atomically(const Access& access, std::uint64_t value) {
  if (instruction_->operation == Operation::swap_as_store) return model_->swap_as_store(access, value);
  views_->raise(instruction_->writes, instruction_->operation == Operation::store_exclusive
                                          ? model_->finish_exclusive(access, value, instruction_->operand)
                                          : model_->finish_update(access, value));
  return model_->caught_up(thread_) || model_->is_contended(access.address);
}

void Executor::watch_store(const Access& access, std::uint64_t value) {
  const std::uint64_t before = model_
                                   ? model_->newest_value(access.address, access.size,
                                                          launch_.revision.hashes_own_stores ? access.thread : nobody)
                                   : space_.read(access.address, access.size);
  if (before == value) return;
  // Only the model knows which cells threads share.
  const bool is_shared = model_ ? model_->is_contended(access.address) : has_threads_;
  if (is_watching_stores()) {
    const std::uint64_t hash = hash_of_change(access.address, before, value);
    spins_.note_change(access.thread, hash);
    sleeps_.note_change(access.thread, hash, is_shared);
  }
  if (is_shared) host_.shared_value_changed();
}

void Executor::misaligned_access(Address address) {
  cpu_.undo_instruction();
  fault({SIGBUS, BUS_ADRALN, address, concat("a misaligned atomic access to ", hex(address))});
}

void Executor::bad_access(std::string_view kind, Address address, unsigned size) {
  const std::uint8_t state = space_.state(address + size - 1) & space_.state(address);
  const bool starts_well = (space_.state(address) & ~state & (page::readable | page::writable)) != 0;
  if (((space_.state(address + size - 1) | space_.state(address)) & page::beyond_file) && (state & page::readable)) {
    fault({SIGBUS, BUS_ADRERR, address, concat("a ", kind, " ", hex(address), ", beyond the end of a mapped file")});
    return;
  }
  std::string_view why = "which is unmapped memory";
  if (state & page::released) why = "which is in memory that has been unmapped";
  if (state & page::mapped) why = "which its page's permissions forbid";
  fault({SIGSEGV, (state & page::mapped) ? SEGV_ACCERR : SEGV_MAPERR, starts_well ? page::round_up(address) : address,
         concat("a ", kind, " ", hex(address), ", ", why)});
}

void Executor::refuse_instruction() {
  const std::string text = code_.text(pc_);
  const bool newer_cpu = launch_.cpu != &isa_.cpus.back() && instruction_->operation != Operation::unsupported;
  host_.end({Verdict::unsupported, 0,
             newer_cpu ? concat("the ", launch_.cpu->name, " CPU does not have the instruction `", text, "`")
                       : concat("the explorer does not model the instruction `", text, "`"),
             newer_cpu});
}

void Executor::explain(Cpu::Exit exit) {
  switch (exit) {
    case Cpu::Exit::stopped:
      break;
    case Cpu::Exit::wild_load:
      bad_access("load from", cpu_.wild_address(), 1);
      break;
    case Cpu::Exit::wild_store:
      bad_access("store to", cpu_.wild_address(), 1);
      break;
    case Cpu::Exit::wild_jump:
      fault({SIGSEGV, SEGV_MAPERR, cpu_.wild_address(),
             concat("a jump to ", hex(cpu_.wild_address()), ", which is not code")});
      if (faulted_) pc_ = cpu_.wild_address();
      break;
    case Cpu::Exit::arithmetic_fault:
      fault({SIGFPE, FPE_INTDIV, pc_, concat("an arithmetic fault in `", code_.text(pc_), "`")});
      break;
    case Cpu::Exit::protection_fault:
      fault({SIGSEGV, SI_KERNEL, 0, concat("a protection fault in `", code_.text(pc_), "`")});
      break;
    case Cpu::Exit::misaligned:
      fault({SIGBUS, BUS_ADRALN, pc_, concat("a misaligned access in `", code_.text(pc_), "`")});
      break;
    case Cpu::Exit::invalid_instruction:
      refuse_instruction();
      break;
  }
}

}  // namespace fastlock::explorer
