// Runs one thread at a time on the Cpu, and puts each of its accesses to the memory model.
//
// The emulator reads guest memory itself, so a load is steered by writing the model's value there first.
#include "explorer/machine/executor.hpp"

#include <csignal>
#include <utility>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

// A thread yields after this many instructions in a row. It is prime, so that a loop which polls under a lock is not
// stopped at the same place, holding the lock, every time.
constexpr std::uint64_t quantum = 9973;

constexpr bool is_atomic(Operation operation) {
  return operation >= Operation::load_exclusive && operation <= Operation::swap_as_store;
}

}  // namespace

Executor::Executor(const Launch& launch, AddressSpace& space, SpinWatch& watch, Host& host)
    : launch_(launch),
      space_(space),
      watch_(watch),
      host_(host),
      code_(*launch.program, space),
      cpu_(*launch.program->isa, *launch.cpu, space.host(0), *this) {}

void Executor::start(MemoryModel* model, EventLog* log, std::uint64_t step_limit) {
  model_ = model;
  log_ = log;
  step_limit_ = step_limit;
  steps_ = 0;
  thread_ = nobody;
  requested_.reset();
  halted_ = false;
}

const Instruction* Executor::run(ThreadId thread, Address pc) {
  if (thread != thread_) {
    quantum_end_ = steps_ + quantum;
    next_check_ = steps_;
    watch_.forget_reads();
  }
  thread_ = thread;
  views_ = model_ ? &model_->views(thread) : &no_views_;
  for_host_ = nullptr;
  pc_ = pc;
  Cpu::Exit exit = cpu_.run(pc_);
  while (std::exchange(retranslate_, false)) {
    cpu_.forget_translations(pc_, pc_ + 1);
    exit = cpu_.run(pc_);
  }
  if (!halted_) explain(exit);
  return for_host_;
}

void Executor::request(Turn turn) {
  if (requested_ != Turn::yield) requested_ = turn;
  next_check_ = 0;
}

void Executor::halt() {
  halted_ = true;
  next_check_ = 0;
}

void Executor::check_memory_limit() {
  if (space_.over_limit()) host_.end({Verdict::limit, 0, "the program reached the limit of 256 MiB of memory"});
}

// Whether the thread goes on.
bool Executor::check_limits_and_turn() {
  if (steps_ >= step_limit_)
    host_.end({Verdict::limit, 0, concat("the program reached the limit of ", step_limit_, " instructions")});
  check_memory_limit();
  if (halted_) return false;
  if (steps_ >= quantum_end_) requested_ = Turn::yield;
  if (requested_ == Turn::yield) {
    quantum_end_ = steps_ + quantum;
    watch_.forget_reads();
  }
  next_check_ = std::min(quantum_end_, step_limit_);
  const std::optional<Turn> turn = std::exchange(requested_, std::nullopt);
  return !turn || host_.take_turn(*turn);
}

inline void Executor::begin(Address pc, const Instruction* instruction) {
  pc_ = pc;
  instruction_ = instruction;
  ++steps_;
  progress_ = {};
}

inline void Executor::propagate_views() {
  if (((instruction_->reads | instruction_->writes) & views_->in_play()) == 0) return;
  progress_.view = views_->of(instruction_->reads);
  views_->assign(instruction_->writes, progress_.view);
}

inline void Executor::on_instruction(Address pc) {
  const Instruction* instruction = code_.find(pc);
  if (steps_ >= next_check_ || log_ || !instruction || instruction->operation != Operation::ordinary ||
      ((instruction->reads | instruction->writes) & views_->pending) != 0) [[unlikely]] {
    any_instruction(pc);
    return;
  }
  begin(pc, instruction);
  progress_.plain = true;
  propagate_views();
}

void Executor::any_instruction(Address pc) {
  if (steps_ >= next_check_) {
    if (!halted_) pc_ = pc;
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
  if (log_) follow_calls();
  settle(instruction->reads | instruction->writes);
  propagate_views();
  if (instruction->operation != Operation::ordinary) begin_special();
}

const Instruction* Executor::fetch() {
  static constexpr Instruction thread_end{.operation = Operation::system_call};
  if (pc_ == thread_end_ && thread_end_ != 0) return &thread_end;
  if (!(space_.state(pc_) & page::executable)) {
    host_.fault(SIGSEGV, concat("a jump to ", hex(pc_), ", which is not code"));
    return nullptr;
  }
  // What it intercepts never enters the cache, so it comes here each time, and costs other instructions nothing.
  if (launch_.interceptor) {
    if (const Instruction* intercepted = launch_.interceptor->intercept(pc_, thread_, model_ != nullptr))
      return intercepted;
  }
  const CodeCache::Fetched fetched = code_.fetch(pc_);
  retranslate_ = fetched.changed;
  return retranslate_ ? nullptr : fetched.instruction;
}

void Executor::follow_calls() {
  log_->step(thread_, pc_);
  if (instruction_->is_call)
    log_->call(thread_, pc_ + instruction_->size, cpu_.get(launch_.program->isa->stack_pointer));
}

void Executor::settle(RegisterSet registers) {
  if (!(registers & views_->pending)) return;
  while (const auto late = model_->settle(thread_, registers)) cpu_.set(late->slot, late->value);
}

void Executor::begin_special() {
  const Operation operation = instruction_->operation;
  if (operation == Operation::trap || operation == Operation::breakpoint) {
    host_.fault(operation == Operation::trap ? SIGILL : SIGTRAP,
                concat("the trap instruction `", code_.text(pc_), "`"));
  }
  if (operation == Operation::unsupported) refuse_instruction();
  if (operation >= Operation::system_call) {
    if (!halted_) for_host_ = instruction_;
    cpu_.stop();
  } else if (!model_) {
    return;
  } else if (operation == Operation::compare_and_swap) {
    expected_ = cpu_.get(instruction_->operand);
  } else if (operation == Operation::read_status) {
    views_->raise(instruction_->writes, model_->view_of_all_loads(thread_));
  } else if (operation == Operation::fence) {
    model_->fence(thread_, instruction_->fence);
    if (model_->caught_up(thread_)) request(Turn::point);
    if (log_ && !instruction_->order.locked)
      log_->add({.kind = Event::Kind::fence, .thread = thread_, .text = code_.text(pc_)});
  }
}

// The emulator does not check the alignment of a load-acquire or a store-release.
bool Executor::faults_on_alignment(Address address, unsigned size) {
  if ((address & (size - 1)) == 0 || !(instruction_->order.acquire || instruction_->order.release) ||
      !launch_.program->isa->ordered_accesses_need_alignment) {
    return false;
  }
  host_.fault(SIGBUS, concat("a misaligned atomic access to ", hex(address)));
  return true;
}

inline bool Executor::is_plain_access(Address address, unsigned size, std::uint8_t permission) const {
  return progress_.plain && !instruction_->order.is_ordered() && address % 8 + size <= 8 &&
         space_.is_admitted(address, permission);
}

inline void Executor::on_load(Address address, unsigned size) {
  if (is_plain_access(address, size, page::readable)) [[likely]] {
    if (!model_) return;
    if (const auto view = model_->load_if_private({thread_, address, size, {}, progress_.view})) [[likely]] {
      progress_.loaded = true;
      views_->raise(instruction_->loaded, *view);
      return;
    }
  }
  any_load(address, size);
}

void Executor::any_load(Address address, unsigned size) {
  if (!space_.admit(address, size, page::readable)) [[unlikely]] {
    bad_access("load from", address, size);
    return;
  }
  if (faults_on_alignment(address, size)) [[unlikely]]
    return;
  if (log_ && address < limits::image_end) [[unlikely]]
    log_->read_global(thread_, address);
  if (!model_) return;
  Access access{thread_, address, size, instruction_->order, progress_.view, std::exchange(progress_.loaded, true)};
  if (is_atomic(instruction_->operation)) [[unlikely]] {
    load_atomically(access);
  } else if (address % 8 + size > 8) [[unlikely]] {
    for_each_cell(address, size, [&](Address part, unsigned part_size, std::size_t) {
      access.address = part;
      access.size = part_size;
      deliver(access, model_->load(access));
      access.continues = true;
    });
  } else if (instruction_->late.slot == no_register || !model_->delay_load(access, instruction_->late)) {
    deliver(access, model_->load(access));
  }
}

void Executor::deliver(const Access& access, const Loaded& loaded) {
  space_.write(access.address, access.size, loaded.value);
  views_->raise(instruction_->loaded, loaded.view);
  if (loaded.contended) request(watch_.repeats(pc_, access.address, loaded.value) ? Turn::yield : Turn::point);
  if (access.order.acquire && model_->caught_up(thread_)) request(Turn::point);
}

// The emulator makes every atomic instruction as a load and then a store, and a store-exclusive as a compare-and-swap
// against the reserved value.
void Executor::load_atomically(const Access& access) {
  const Operation operation = instruction_->operation;
  if (access.address % access.size != 0) {
    host_.fault(SIGBUS, concat("a misaligned atomic access to ", hex(access.address)));
    progress_.drops_store = true;
  } else if (operation == Operation::load_exclusive) {
    deliver(access, model_->load_exclusive(access));
  } else if (operation == Operation::store_exclusive) {
    progress_.drops_store = !model_->claim_reservation(access);
    const std::uint64_t reserved = model_->reserved_value(thread_);
    space_.write(access.address, access.size, progress_.drops_store ? ~reserved : reserved);
  } else if (operation == Operation::compare_and_swap) {
    const Loaded loaded = model_->load_for_update(access, expected_ & low_bytes(access.size));
    progress_.drops_store = loaded.value != (expected_ & low_bytes(access.size));
    deliver(access, loaded);
  } else if (operation == Operation::update) {
    deliver(access, model_->load_for_update(access));
  }
}

inline void Executor::on_store(Address address, unsigned size, std::uint64_t value) {
  if (is_plain_access(address, size, page::writable) && !watch_.probing() &&
      (!model_ || model_->store_if_private({thread_, address, size, {}, progress_.view}))) [[likely]] {
    progress_.stored = true;
    space_.write(address, size, value);
    return;
  }
  any_store(address, size, value);
}

void Executor::any_store(Address address, unsigned size, std::uint64_t value) {
  if (!space_.admit(address, size, page::writable)) [[unlikely]] {
    bad_access("store to", address, size);
    return;
  }
  if (progress_.drops_store || faults_on_alignment(address, size)) return;
  for_each_cell(address, size, [&](Address part, unsigned part_size, std::size_t offset) {
    const Access access{
        thread_, part, part_size, instruction_->order, progress_.view, std::exchange(progress_.stored, true)};
    const std::uint64_t part_value = (value >> (8 * offset)) & low_bytes(part_size);
    if (watch_.probing() || (model_ && model_->is_contended(part))) watch_store(access, part_value);
    if (model_ &&
        (is_atomic(instruction_->operation) ? store_atomically(access, part_value) : model_->store(access, part_value)))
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
  const std::uint64_t before =
      model_ ? model_->newest_value(access.address, access.size) : space_.read(access.address, access.size);
  if (before == value) return;
  watch_.note_change(thread_, access.address, before, value);
  if (model_ && model_->is_contended(access.address)) host_.shared_value_changed();
}

void Executor::bad_access(std::string_view kind, Address address, unsigned size) {
  const Address untagged = address & ~launch_.program->isa->pointer_tag;
  if (untagged != address && (space_.state(untagged) & page::mapped)) {
    host_.end({Verdict::unsupported, 0, concat("the explorer does not model tagged pointers, such as ", hex(address))});
    return;
  }
  const std::uint8_t state = space_.state(address + size - 1) & space_.state(address);
  std::string_view why = "which is unmapped memory";
  if (state & page::released) why = "which is in memory that has been unmapped";
  if (state & page::mapped) why = "which its page's permissions forbid";
  host_.fault(SIGSEGV, concat("a ", kind, " ", hex(address), ", ", why));
}

void Executor::refuse_instruction() {
  const std::string text = code_.text(pc_);
  const bool newer_cpu =
      launch_.cpu != &launch_.program->isa->cpus.back() && instruction_->operation != Operation::unsupported;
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
      host_.fault(SIGSEGV, concat("a jump to ", hex(cpu_.wild_address()), ", which is not code"));
      break;
    case Cpu::Exit::arithmetic_fault:
      host_.fault(SIGFPE, concat("an arithmetic fault in `", code_.text(pc_), "`"));
      break;
    case Cpu::Exit::protection_fault:
      host_.fault(SIGSEGV, concat("a protection fault in `", code_.text(pc_), "`"));
      break;
    case Cpu::Exit::misaligned:
      host_.fault(SIGBUS, concat("a misaligned access in `", code_.text(pc_), "`"));
      break;
    case Cpu::Exit::invalid_instruction:
      refuse_instruction();
      break;
  }
}

}  // namespace fastlock::explorer
