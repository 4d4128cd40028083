// Follows each thread of a HotSpot VM through its Java methods, whether they are interpreted or compiled.
//
// A stack cannot be walked at every instruction. So this keeps one of its own, from the methods that it sees run.
#include "explorer/hotspot/java_runtime.hpp"

#include "explorer/hotspot/java_code.hpp"
#include "explorer/hotspot/java_heap.hpp"

namespace fastlock::explorer::hotspot {
namespace {

// In register slots. The frame holds the address of its method so many words below the frame pointer.
struct InterpreterRegisters {
  unsigned frame;
  unsigned bytecode;
  Address method_depth;
};

InterpreterRegisters interpreter_registers(const Isa& isa) {
  if (isa.architecture == Architecture::x86_64) return {5, 13, 3};
  return isa.architecture == Architecture::aarch64 ? InterpreterRegisters{29, 22, 3} : InterpreterRegisters{8, 22, 5};
}

// Gives equal values the same number, from 1.
template <typename Value>
class Numbered {
 public:
  std::uint32_t number_of(const Value& value) {
    const auto [entry, is_new] = numbers_.try_emplace(value, values_.size() + 1);
    if (is_new) values_.push_back(&entry->first);
    return entry->second;
  }
  const Value& operator[](std::uint32_t number) const { return *values_.at(number - 1); }

 private:
  std::map<Value, std::uint32_t> numbers_;
  std::vector<const Value*> values_;
};

class JavaRuntime final : public Runtime {
 public:
  JavaRuntime(Machine& machine, const Isa& isa) : machine_(machine), registers_(interpreter_registers(isa)) {}

  void forget_run() override { run_.reset(); }

  std::uint32_t follow(ThreadId thread, Address pc) override {
    return unless_unreadable<std::uint32_t>([&](Run& run) {
      Thread& own = run.threads[thread];
      // The VM's library calls some stubs too, for its atomic operations.
      bool& is_generated = own.is_in_generated_code;
      is_generated = run.code.is_generated(pc) && (is_generated || run.code.is_interpreter(pc) || compiled(run, pc));
      if (is_generated) enter(own, run.code.is_interpreter(pc) ? interpreted(run) : compiled(run, pc));
      if (own.frames.empty()) return 0U;
      const std::tuple now{own.frames.back(), is_generated, run.code.is_interpreter(pc)};
      if (std::exchange(own.latest, now) == now) return own.place;
      const auto [known, is_new] = run.places.try_emplace({own.frames, is_generated, run.code.is_interpreter(pc)});
      if (is_new) known->second = places_.number_of(place_of(run.code, own, is_generated, run.code.is_interpreter(pc)));
      return own.place = known->second;
    });
  }

  Labels label_access(Address address, unsigned size, std::uint64_t value) override {
    return unless_unreadable<Labels>([&](Run& run) {
      // A spin asks the same thing again and again. An object that is being made gets its name a little later.
      Labels& labels = run.labels[{address, size, value}];
      if (labels.of_address != 0) return labels;
      const JavaHeap::Names names = run.heap.name_access(address, size, value);
      if (!names.of_address.name.empty()) labels.of_address = labels_.number_of(names.of_address);
      if (!names.of_value.empty()) labels.of_value = labels_.number_of({names.of_value});
      return labels;
    });
  }

  Address current_bytecode() const override { return machine_.register_value(registers_.bytecode); }
  const Place& place(std::uint32_t number) const override { return places_[number]; }
  const Label& label(std::uint32_t number) const override { return labels_[number]; }
  bool takes_lock(std::uint32_t label, std::uint64_t value) const override {
    return JavaHeap::takes_lock(labels_[label], value);
  }

 private:
  // What one bytecode, or one instruction of compiled code, stands for.
  struct Position {
    Address method = 0;  // The outermost, which has the frame.
    Address bytecode = 0;
    std::string_view tier{};
    std::vector<Call> calls{};  // There are none in the harness.
  };
  struct Thread {
    std::vector<const Position*> frames;  // Outermost first. A recursion shows only its first turn.
    bool is_in_generated_code = false;
    std::tuple<const Position*, bool, bool> latest{};  // What its place was found for.
    std::uint32_t place = 0;
  };
  struct Run {
    explicit Run(const VmMemory& memory) : vm(memory), code(vm), heap(vm) {}

    const VmMemory& vm;
    JavaCode code;
    JavaHeap heap;
    std::map<ThreadId, Thread> threads;
    std::map<std::pair<Address, Address>, std::optional<Position>> positions;  // By a method and its bytecode, or a pc.
    std::map<std::tuple<std::vector<const Position*>, bool, bool>, std::uint32_t> places;
    std::map<std::tuple<Address, unsigned, std::uint64_t>, Labels> labels;
  };

  // A failure is still worth reporting if this release of HotSpot keeps its names in a way that is not known here.
  template <typename Answer, typename Ask>
  Answer unless_unreadable(Ask ask) {
    try {
      if (!has_looked_) vm_ = VmMemory::of(machine_);
      has_looked_ = true;
      if (vm_) return ask(run_ ? *run_ : run_.emplace(*vm_));
    } catch (const Error&) {
      run_.reset();
      vm_.reset();
    }
    return {};
  }

  static std::vector<Call> calls_of(const JavaCode& code, const std::vector<JavaPosition>& positions) {
    std::vector<Call> calls;
    for (const JavaPosition& position : positions) {
      const std::string holder = code.class_of(position.method);
      if (holder.starts_with(harness_package) || contains(holder, stub_infix)) return {};
      calls.push_back(code.call_at(position));
    }
    return calls;
  }

  const std::optional<Position>& interpreted(Run& run) const {
    const Address method = run.vm.read(machine_.register_value(registers_.frame) - 8 * registers_.method_depth);
    const Address bytecode = current_bytecode();
    const auto [known, is_new] = run.positions.try_emplace({method, bytecode});
    if (const auto position = is_new ? run.code.interpreted(method, bytecode) : std::nullopt)
      known->second = {method, bytecode, tier_names[0], calls_of(run.code, {*position})};
    return known->second;
  }

  static const std::optional<Position>& compiled(Run& run, Address pc) {
    const auto [known, is_new] = run.positions.try_emplace({0, pc});
    if (const Address code = is_new ? run.code.compiled_method_at(pc) : 0) {
      known->second = {run.code.method_of(code), 0, tier_names.at(tier_of_level(run.code.level_of(code))),
                       calls_of(run.code, run.code.positions_at(code, pc))};
    }
    return known->second;
  }

  // In a stub, or while a frame is being built, the thread is still where it was.
  static void enter(Thread& thread, const std::optional<Position>& position) {
    if (!position) return;
    std::vector<const Position*>& frames = thread.frames;
    const auto same = std::ranges::find(frames, position->method, &Position::method);
    frames.erase(position->calls.empty() ? frames.begin() : same, frames.end());
    frames.push_back(&*position);
  }

  // Whatever the harness calls is part of it, except for the test, which its stubs call.
  static Place place_of(const JavaCode& code, const Thread& thread, bool is_generated, bool is_interpreter) {
    const Position& outermost = *thread.frames.front();
    if (outermost.calls.empty() && !contains(code.class_of(outermost.method), stub_infix)) return {};
    const Position& innermost = *thread.frames.back();
    Place place{{}, is_generated, is_interpreter ? innermost.bytecode : 0, innermost.tier};
    for (std::size_t i = thread.frames.size(); i-- > 0;) {
      const std::vector<Call>& calls = thread.frames[i]->calls;
      place.calls.insert(place.calls.end(), calls.begin(), calls.end());
    }
    return place;
  }

  Machine& machine_;
  InterpreterRegisters registers_;
  bool has_looked_ = false;
  std::optional<VmMemory> vm_;
  std::optional<Run> run_;
  Numbered<Place> places_;
  Numbered<Label> labels_;
};

}  // namespace

std::unique_ptr<Runtime> java_runtime(Machine& machine, const Isa& isa) {
  return std::make_unique<JavaRuntime>(machine, isa);
}

}  // namespace fastlock::explorer::hotspot
