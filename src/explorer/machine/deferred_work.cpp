// Lets instructions wait with the late loads whose values they use, and completes them.
#include "explorer/machine/executor.hpp"

namespace fastlock::explorer {
namespace {

constexpr unsigned vector_count = 32;

void put_values(Cpu& cpu, const DeferredWork& work, RegisterSet registers) {
  for_each_slot(registers & integer_registers, [&](unsigned slot) { cpu.set(slot, work.values.at(slot)); });
  if (registers & only(flags_slot)) cpu.set_flags(work.values[flags_slot]);
  if (!(registers & only(vector_slot))) return;
  for (unsigned i = 0; i < vector_count; ++i) cpu.set_vector(i, work.vectors[i]);
  cpu.set_float_status(work.vectors.back()[0]);
}

void take_values(const Cpu& cpu, DeferredWork& work, RegisterSet registers) {
  for_each_slot(registers & integer_registers, [&](unsigned slot) { work.values.at(slot) = cpu.get(slot); });
  if (registers & only(flags_slot)) work.values[flags_slot] = cpu.flags();
  if (!(registers & only(vector_slot))) return;
  work.vectors.resize(vector_count + 1);
  for (unsigned i = 0; i < vector_count; ++i) work.vectors[i] = cpu.vector(i);
  work.vectors.back() = {cpu.float_status(), 0};
}

std::uint64_t hash_of_values(const Cpu& cpu, RegisterSet registers) {
  std::uint64_t hash = (registers & only(flags_slot)) ? cpu.flags() : 0;
  for_each_slot(registers & integer_registers, [&](unsigned slot) { hash = mix(hash + 1) + cpu.get(slot); });
  return (registers & only(vector_slot)) ? mix(hash) + cpu.hash_of_state() : hash;
}

// One slot stands for all vector registers, so an instruction that writes one keeps the others.
RegisterSet inputs_of(const Instruction& instruction) {
  return instruction.reads | (instruction.writes & only(vector_slot));
}

}  // namespace

SpareCpu::SpareCpu(const Launch& launch, AddressSpace& space)
    : space_(space), cpu_(*launch.program->isa, *launch.cpu, space.host(0), *this, launch.revision) {}

void SpareCpu::on_instruction(Address) {
  if (std::exchange(has_begun_, true)) cpu_.stop();
}

void SpareCpu::on_store(Address, unsigned, std::uint64_t value) {
  if (stores_.empty()) return;
  stores_.front().value = value;
  stores_ = stores_.subspan(1);
}

void SpareCpu::run(DeferredWork::Step& step, DeferredWork& work) {
  const auto swap_with_memory = [this](DeferredWork::Part& part) {
    if (part.is_store) return;
    const std::uint64_t held = space_.read(part.address, part.size);
    space_.write(part.address, part.size, std::exchange(part.value, held));
  };
  cpu_.restore(step.registers);
  put_values(cpu_, work, step.waits_for & work.corrected);
  stores_ = step.parts;
  has_begun_ = false;
  std::ranges::for_each(step.parts, swap_with_memory);
  cpu_.run(step.pc);
  for (std::size_t i = step.parts.size(); i-- > 0;) swap_with_memory(step.parts[i]);
  take_values(cpu_, work, step.results);
}

// Whether the instruction can run now, although these registers are pending.
bool Executor::may_run_ahead(RegisterSet pending) const {
  const Instruction& instruction = *instruction_;
  if (!launch_.revision.defers_instructions || !instruction.may_wait || instruction.order.is_ordered() ||
      instruction.follows_fence || (instruction.addressing & pending) != 0 ||
      (instruction.loaded & only(isa_.stack_pointer)) != 0)
    return false;
  // The allocator's arguments must arrive in their own registers.
  if (heap_->call_of(thread_).function && heap_->call_of(thread_).awaited != 0) return false;
  if (work_->steps.size() >= DeferredWork::most_steps) model_->note_cap(Cap::deferred_instructions);
  return work_->steps.size() < DeferredWork::most_steps &&
         (pending & ~work_->provisional & ~model_->awaiting_loads(thread_)) == 0;
}

void Executor::prepare_registers() {
  const Instruction& instruction = *instruction_;
  if (!work_->is_idle()) {
    const bool may_order = instruction.order.is_ordered() ||
                           (instruction.operation >= Operation::fence && instruction.operation != Operation::select);
    if ((may_order && work_->has_stores) || !model_->has_late_loads(thread_)) finish_work();
  }
  const RegisterSet used = instruction.operation == Operation::read_status && !work_->is_idle()
                               ? all_registers
                               : instruction.reads | instruction.writes;
  if ((used & views_->pending) == 0) return;
  if (!may_run_ahead(used & views_->pending)) {
    settle(used);
    return;
  }
  for_each_slot(used & views_->pending & ~work_->provisional, [this](unsigned slot) {
    const DeferredWork::Part load{.value = cpu_.get(slot), .late = model_->detach_late_load(thread_, slot)};
    work_->steps.push_back({.results = only(slot), .parts = {load}});
    work_->provisional |= only(slot);
  });
  changes_.overwritten = instruction.writes & work_->provisional;
  if ((inputs_of(instruction) & work_->provisional) != 0) {
    begin_step(views_->of(instruction.reads & ~work_->provisional));
  } else {
    work_->provisional &= ~instruction.writes;
    views_->pending &= ~instruction.writes;
  }
  if (log_ && launch_.observer) {
    for_each_slot(changes_.overwritten & integer_registers, [this](unsigned slot) { show_overwritten(slot); });
  }
  next_check_ = 0;
}

void Executor::show_overwritten(unsigned slot) {
  const auto source = std::find_if(work_->steps.rbegin() + (progress_.is_deferred ? 1 : 0), work_->steps.rend(),
                                   [slot](const DeferredWork::Step& step) { return step.results & only(slot); });
  std::optional<std::uint64_t> value = (work_->corrected & only(slot)) ? work_->values.at(slot) : cpu_.get(slot);
  if (source != work_->steps.rend()) {
    source->overwritten.push_back({slot, cpu_.get(slot)});
    value.reset();
  }
  launch_.observer->late_load_arrived(thread_, slot, value);
}

void Executor::begin_step(Position view) {
  const RegisterSet inputs = inputs_of(*instruction_);
  // Even a comparison may change the status of floating point, which belongs to the slot of the vectors.
  DeferredWork::Step step{pc_, inputs & work_->provisional, instruction_->loaded | (inputs & only(vector_slot)), view};
  if (hashes_steps_) step.hash_of_inputs = hash_of_values(cpu_, inputs & ~work_->provisional);
  cpu_.save(step.registers);
  if (log_) step.site = log_->site(thread_);
  progress_.is_deferred = true;
  changes_.made_provisional = step.results & ~work_->provisional;
  work_->provisional |= step.results;
  views_->pending |= step.results;
  work_->steps.push_back(std::move(step));
  next_check_ = 0;
}

// For an instruction that is undone.
void Executor::cancel_step() {
  if (std::exchange(progress_.is_deferred, false)) work_->steps.pop_back();
  const RegisterSet made = std::exchange(changes_.made_provisional, 0);
  const RegisterSet overwritten = std::exchange(changes_.overwritten, 0);
  work_->provisional = (work_->provisional & ~made) | overwritten;
  views_->pending = (views_->pending & ~made) | overwritten;
}

// A value that is spilled and loaded again has only been copied. Any other load from a held store needs it made.
bool Executor::reloads_held_store(Address address, unsigned size) {
  if (!work_->holds_store_to(address, size)) return false;
  if (!model_->is_contended(address) && !model_->is_contended(address + size - 1) && may_run_ahead(0)) return true;
  complete_steps(thread_);
  return false;
}

// For a part of an ordinary load that is deferred, or may become so.
void Executor::load_for_step(const Access& access) {
  if (!access.continues || progress_.plain) {
    // Any parts that took the short cut come just before this one.
    parts_.clear();
    for_each_cell(access.address - progress_.short_bytes, progress_.short_bytes,
                  [&](Address address, unsigned size, std::size_t) {
                    DeferredWork::Part& earlier = parts_.emplace_back(DeferredWork::Part{address, size});
                    earlier.value = space_.read(address, size);
                    earlier.view = views_->of(instruction_->loaded);
                  });
    progress_.plain = false;
  }
  DeferredWork::Part part{access.address, access.size};
  if (work_->holds_store_to(access.address, access.size)) {
    if (!progress_.is_deferred) begin_step(progress_.view);
    part.is_reload = true;
  } else if (instruction_->may_be_late && model_->delay_load(access, {})) {
    if (!progress_.is_deferred) begin_step(progress_.view);
    part.late = model_->now();
    guess(access);
  } else {
    const Loaded loaded = model_->load(access);
    deliver(access, loaded);
    part.view = loaded.view;
  }
  part.value = space_.read(access.address, access.size);
  parts_.push_back(part);
  if (progress_.is_deferred) work_->steps.back().parts = parts_;
}

void Executor::guess(const Access& access) {
  if (!(space_.state(access.address) & page::executable))
    space_.write(access.address, access.size, model_->value_seen_by(thread_, access.address, access.size));
}

// Nobody sees when a store to a private cell is made. For any other, waiting on is a reordering of its own.
void Executor::hold_store(Address address, unsigned size, std::uint64_t value) {
  work_->steps.back().parts.push_back({.address = address, .size = size, .value = value, .is_store = true});
  work_->has_stores = true;
  if (model_->is_contended(address) && !model_->may_wait_on(thread_)) work_->is_due = true;
}

void Executor::complete_step(ThreadId thread, DeferredWork::Step& step) {
  DeferredWork& work = works_[thread];
  bool differs = (step.waits_for & work.corrected) != 0;
  Position view = step.view;
  for_each_slot(step.waits_for, [&](unsigned slot) { view = std::max(view, work.views.at(slot)); });
  for (DeferredWork::Part& part : step.parts) {
    if (part.late != 0 || part.is_reload) {
      const Loaded loaded = part.is_reload ? model_->load({thread, part.address, part.size, {}, step.view})
                                           : model_->take_late_load(thread, part.late);
      differs = std::exchange(part.value, loaded.value) != loaded.value || differs;
      part.view = loaded.view;
      if (part.late != 0) request(Turn::point);
    }
    view = std::max(view, part.view);
  }
  if (differs && step.pc == 0) {
    work.values.at(static_cast<std::size_t>(std::countr_zero(step.results))) = step.parts[0].value;
  } else if (differs) {
    if (!spare_) spare_ = std::make_unique<SpareCpu>(launch_, space_);
    spare_->run(step, work);
  }
  work.corrected = differs ? work.corrected | step.results : work.corrected & ~step.results;
  for_each_slot(step.results, [&](unsigned slot) { work.views.at(slot) = view; });
  for (const auto& [slot, guess] : step.overwritten)
    launch_.observer->overwritten_load_arrived(thread, slot, differs ? work.values.at(slot) : guess);

  const Site present = log_ ? log_->exchange_site(thread, step.site) : Site{};
  bool continues = false;
  for (const DeferredWork::Part& part : step.parts) {
    if (part.is_store)
      store_parts({thread, part.address, part.size, {}, view, std::exchange(continues, true)}, part.value);
  }
  if (log_) log_->exchange_site(thread, present);
}

// The registers stay provisional, since the thread may be in the middle of an instruction, or not on the Cpu at all.
void Executor::complete_steps(ThreadId thread) {
  DeferredWork& work = works_[thread];
  const bool keeps_last = thread == thread_ && progress_.is_deferred;
  const auto end = work.steps.end() - (keeps_last ? 1 : 0);
  for (DeferredWork::Step& step : std::span(work.steps.begin(), end)) complete_step(thread, step);
  work.steps.erase(work.steps.begin(), end);
  work.has_stores = keeps_last && std::ranges::any_of(work.steps[0].parts, DeferredWork::holds_cell);
}

void Executor::complete_all_work() {
  for (std::size_t thread = 0; thread < works_.size(); ++thread) {
    if (!works_[thread].steps.empty()) complete_steps(static_cast<ThreadId>(thread));
  }
}

void Executor::finish_work() {
  complete_steps(thread_);
  const RegisterSet registers = std::exchange(work_->provisional, 0);
  put_values(cpu_, *work_, registers & std::exchange(work_->corrected, 0));
  work_->is_due = false;
  views_->pending &= ~registers;
  for_each_slot(registers, [this](unsigned slot) {
    views_->assign(only(slot), work_->views.at(slot));
    if (slot < flags_slot) announce_arrival({slot, cpu_.get(slot)});
  });
}

}  // namespace fastlock::explorer
