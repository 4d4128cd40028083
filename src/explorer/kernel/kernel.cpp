// The table of system calls: what each does, and how it orders memory.
#include "explorer/kernel/kernel.hpp"

#include <cerrno>

#include "base/text.hpp"

namespace fastlock::explorer {

struct Kernel::Handler {
  enum class Ordering {
    loads,  // Every thread starts with some of these, and a full fence there would hide most stale reads.
    full,   // A full fence, and a point at which to switch threads.
  };

  std::string_view names;
  Ordering ordering;
  Result (*run)(Kernel& kernel, const Arguments& arguments);
};

// NOLINTNEXTLINE(readability-function-cognitive-complexity): a table, whose rows are independent.
const Kernel::Handler* Kernel::handler_named(std::string_view name) {
  using enum Handler::Ordering;
  using Args = const Arguments&;
  using Words = std::array<std::uint64_t, 2>;
  static const Handler handlers[] = {
      {"brk", full, [](Kernel& k, Args a) { return k.brk(a); }},
      {"mmap", full, [](Kernel& k, Args a) { return k.mmap(a); }},
      {"munmap", full, [](Kernel& k, Args a) { return k.munmap(a); }},
      {"mprotect", full, [](Kernel& k, Args a) { return k.mprotect(a); }},
      {"madvise", full, [](Kernel& k, Args a) { return k.madvise(a); }},
      {"mremap", full, [](Kernel& k, Args a) { return k.mremap(a); }},

      {"clone", full, [](Kernel& k, Args a) { return k.clone(a); }},
      {"exit", full, [](Kernel& k, Args a) { return k.exit(a); }},
      {"exit_group", full,
       [](Kernel&, Args a) {
         const int status = static_cast<int>(a[0] & 0xff);
         return Result{
             .ending = status == 0 ? Ending{}
                                   : Ending{Verdict::exit, status, concat("the program exited with status ", status)}};
       }},
      {"futex", full, [](Kernel& k, Args a) { return k.futex(a); }},
      {"membarrier", full, [](Kernel& k, Args a) { return k.membarrier(a); }},
      {"sched_yield", full, [](Kernel&, Args) { return Result{.turn = Turn::yield, .idle = true}; }},
      {"set_tid_address", loads,
       [](Kernel& k, Args a) {
         k.self().clear_on_exit = a[0];
         return Result{process_id + k.current()};
       }},
      {"set_robust_list", loads,
       [](Kernel& k, Args a) {
         k.self().robust_list = a[0];
         return Result{};
       }},
      {"arch_prctl", loads,
       [](Kernel&, Args a) {
         constexpr std::uint64_t set_fs = 0x1002;
         return a[0] == set_fs ? Result{.thread_pointer = a[1]} : Result{-EINVAL};
       }},
      {"gettid", loads, [](Kernel& k, Args) { return Result{.value = process_id + k.current(), .idle = true}; }},
      {"getpid getppid getuid geteuid getgid getegid", loads,
       [](Kernel&, Args) { return Result{.value = process_id, .idle = true}; }},

      {"nanosleep", full, [](Kernel& k, Args a) { return k.sleep(1, false, a[0]); }},
      {"clock_nanosleep", full, [](Kernel& k, Args a) { return k.sleep(a[0], (a[1] & 1) != 0, a[2]); }},
      {"clock_gettime", loads, [](Kernel& k, Args a) { return k.read_clock(a[0], a[1], 1); }},
      {"gettimeofday", loads, [](Kernel& k, Args a) { return a[0] == 0 ? Result{} : k.read_clock(0, a[0], 1000); }},
      {"time", loads,
       [](Kernel& k, Args a) {
         const auto seconds =
             static_cast<std::int64_t>((k.state.run_queue.read_clock() + wall_clock_offset) / 1'000'000'000);
         if (a[0] != 0) k.put(a[0], seconds);
         return Result{seconds};
       }},
      {"clock_getres", loads,
       [](Kernel& k, Args a) {
         if (a[1] != 0) k.put(a[1], Words{0, 1});
         return Result{};
       }},

      {"rt_sigaction", loads, [](Kernel& k, Args a) { return k.sigaction(a); }},
      {"rt_sigprocmask", loads, [](Kernel& k, Args a) { return k.sigprocmask(a); }},
      {"sigaltstack", loads,
       [](Kernel& k, Args a) {
         constexpr std::uint64_t disabled = 2;
         if (a[1] != 0) k.put(a[1], std::array<std::uint64_t, 3>{0, disabled, 0});
         return Result{};
       }},
      {"kill", full, [](Kernel& k, Args a) { return k.signal_process(a[0], a[1]); }},
      {"tkill", full, [](Kernel& k, Args a) { return k.send_signal(a[0], a[1]); }},
      {"tgkill", full, [](Kernel& k, Args a) { return k.send_signal(a[1], a[2]); }},

      {"open", loads, [](Kernel& k, Args a) { return k.open(a[0]); }},
      {"openat", loads, [](Kernel& k, Args a) { return k.open(a[1]); }},
      {"access faccessat faccessat2 stat lstat readlink readlinkat", loads,
       [](Kernel&, Args) { return Result{-ENOENT}; }},
      {"read", loads, [](Kernel& k, Args a) { return k.read(a); }},
      {"write", full, [](Kernel& k, Args a) { return k.write(a[0], a[1], a[2]); }},
      {"writev", full, [](Kernel& k, Args a) { return k.writev(a); }},
      {"poll", loads, [](Kernel& k, Args a) { return k.poll(a[0], a[1], static_cast<int>(a[2]) != 0); }},
      {"ppoll", loads,
       [](Kernel& k, Args a) { return k.poll(a[0], a[1], a[2] == 0 || k.get<Words>(a[2]) != Words{}); }},
      {"lseek", loads, [](Kernel&, Args) { return Result{-ESPIPE}; }},
      {"ioctl", loads, [](Kernel&, Args) { return Result{-ENOTTY}; }},
      {"getcwd", loads,
       [](Kernel& k, Args a) {
         if (a[1] < 2) return Result{-ERANGE};
         k.copy_out(a[0], "/", 2);
         return Result{2};
       }},

      {"getrandom", loads, [](Kernel& k, Args a) { return k.getrandom(a); }},
      {"getrlimit", loads, [](Kernel& k, Args a) { return k.resource_limit(a[0], a[1]); }},
      {"prlimit64", loads, [](Kernel& k, Args a) { return k.resource_limit(a[1], a[3]); }},
      {"sched_getaffinity", loads,
       [](Kernel& k, Args a) {
         if (a[1] < 8) return Result{-EINVAL};
         k.put(a[2], (std::uint64_t{1} << cpu_count) - 1);
         return Result{8};
       }},
      {"getcpu", loads,
       [](Kernel& k, Args a) {
         if (a[0] != 0) k.put(a[0], std::uint32_t{k.current() % cpu_count});
         if (a[1] != 0) k.put(a[1], std::uint32_t{0});
         return Result{};
       }},
      {"sysinfo", loads,
       [](Kernel& k, Args a) {
         std::array<std::uint64_t, 14> info{};
         info[4] = info[5] = limits::address_space;  // Total and free memory,
         info[13] = 1;                               // in bytes.
         k.put(a[0], info);
         return Result{};
       }},
      {"uname", loads,
       [](Kernel& k, Args a) {
         std::array<std::array<char, 65>, 6> fields{{{"Linux"}, {"explorer"}, {"6.1.0"}, {"1"}}};
         k.launch_.program->isa->name.copy(fields[4].data(), 64);
         k.put(a[0], fields);
         return Result{};
       }},
      {"prctl", loads,
       [](Kernel& k, Args a) {
         constexpr std::uint64_t set_name = 15;
         constexpr std::uint64_t get_name = 16;
         constexpr std::uint64_t report = 0x464c4f43;  // "FLOC"
         if (a[0] == report && k.launch_.revision.takes_reports) return k.report_outcome(a[1], a[2]);
         if (a[0] == get_name) k.put(a[1], Words{});
         return Result{a[0] == set_name || a[0] == get_name ? 0 : -EINVAL};
       }},

      // Pinning is accepted and ignored: every thread still runs as if it had a CPU to itself.
      {"close sched_setaffinity mlock munlock riscv_flush_icache", loads, [](Kernel&, Args) { return Result{}; }},
      // C libraries do without these.
      {"clone3 rseq fstat newfstatat statx riscv_hwprobe", loads, [](Kernel&, Args) { return Result{-ENOSYS}; }},
  };
  for (const Handler& handler : handlers) {
    for (const std::string_view each : words(handler.names)) {
      if (each == name) return &handler;
    }
  }
  return nullptr;
}

Kernel::Kernel(const Launch& launch, AddressSpace& space, Choices& choices)
    : launch_(launch),
      space_(space),
      choices_(choices),
      names_(system_call_names(*launch.program->isa)),
      handlers_(names_.size()) {}

Kernel::Result Kernel::call(std::uint64_t number, const Arguments& arguments) {
  if (number >= names_.size() || names_[number] == "-") return unsupported(concat("system call ", number));
  if (!handlers_[number]) handlers_[number] = handler_named(names_[number]);
  const Handler* handler = handlers_[number];
  if (!handler) return unsupported(concat("system call ", names_[number], " (", number, ")"));

  const bool full = handler->ordering == Handler::Ordering::full;
  if (model_ && full) model_->synchronize(current());
  if (model_ && !full) model_->fence(current(), load_fence);
  Result result;
  try {
    result = handler->run(*this, arguments);
  } catch (const BadAddress&) {
    result.value = -EFAULT;
  }
  if (full && !result.turn) result.turn = Turn::point;
  return result;
}

Kernel::Result Kernel::unsupported(const std::string& what) {
  return {.ending = Ending{Verdict::unsupported, 0, concat("the explorer does not model ", what)}};
}

Kernel::Result Kernel::at_limit(const std::string& what) {
  return {.ending = Ending{Verdict::limit, 0, concat("the program reached the limit of ", what)}};
}

void Kernel::note(std::string text, Address address) const {
  if (log_) log_->add({.thread = current(), .address = address, .text = std::move(text)});
}

}  // namespace fastlock::explorer
