// The program that a command line names, and how it is to run.
#include "explorer/commands/guest.hpp"

#include <sys/utsname.h>

#include <fstream>

#include "explorer/files/file_tree.hpp"
#include "explorer/program/heap_symbols.hpp"
#include "explorer/program/program_texts.hpp"
#include "explorer/replay/rerun.hpp"

namespace fastlock::explorer {
namespace {

bool sets(const Strings& environment, std::string_view name) {
  return std::ranges::any_of(environment,
                             [&](const std::string& variable) { return variable.starts_with(concat(name, "=")); });
}

bool turns_fast_bins_off(const Program& program, const Strings& environment) {
  return program.isa == &riscv64 && !sets(environment, "GLIBC_TUNABLES");
}

fs::path default_sysroot(const Isa& isa) {
  utsname host{};
  uname(&host);
  return isa.name == host.machine ? "/" : fs::path("/usr") / isa.abi.triple;
}

// A link in a sysroot leads to a place in that sysroot.
std::optional<fs::path> file_in_sysroot(const fs::path& sysroot, const std::string& path) {
  HostFiles files(sysroot, {});
  FileTree tree;
  try {
    const InodeId inode = tree.resolve(files, root_inode, path, true).inode;
    if (tree[inode].facts.kind == FileKind::file) return files.records().at(tree[inode].origin).host_path;
  } catch (const CallError&) {  // NOLINT(bugprone-empty-catch): then it is not there.
  }
  return std::nullopt;
}

Strings interpreter_of(const fs::path& file) {
  std::string line(256, '\0');
  std::error_code unreadable;
  if (fs::is_regular_file(file, unreadable)) std::ifstream(file, std::ios::binary).read(line.data(), 255);
  return script_interpreter(line.substr(0, line.find('\0')));
}

}  // namespace

Guest::Guest(cli::GuestArguments arguments)
    : given_(std::move(arguments)),
      sysroot_(given_.sysroot),
      shared_{fs::current_path()},
      words_{given_.arguments.at(0)} {
  shared_.insert(shared_.end(), given_.shares.begin(), given_.shares.end());
  locate(given_.arguments[0]);
  if (const Strings interpreter = interpreter_of(path_); !interpreter.empty()) {
    words_.insert(words_.begin(), interpreter.begin(), interpreter.end());
    locate(interpreter[0]);
  }
  program_ = load_program(path_);
  path_ = fs::canonical(path_);
  shared_.push_back(path_.parent_path());
  if (sysroot_.empty()) sysroot_ = default_sysroot(*program_.isa);
}

// Sets the program's path, and makes its first word one by which it can find itself.
void Guest::locate(const std::string& name) {
  std::error_code missing;
  const bool is_on_path = !contains(name, "/") && !fs::exists(name, missing);
  Strings in_sysroot;
  if (!sysroot_.empty() && is_on_path) in_sysroot = {"/usr/local/bin/" + name, "/usr/bin/" + name, "/bin/" + name};
  if (!sysroot_.empty() && !is_on_path) {
    const bool is_on_host = fs::is_symlink(name, missing) || fs::exists(name, missing);
    in_sysroot = {is_on_host ? HostFiles(sysroot_, {}).guest_path(name) : name};
  }
  for (const std::string& candidate : in_sysroot) {
    if (const std::optional<fs::path> found = file_in_sysroot(sysroot_, candidate)) {
      path_ = *found;
      words_[0] = candidate;
      return;
    }
  }
  path_ = is_on_path ? find_program(name).value_or(name) : fs::path(name);
  words_[0] = path_;
  if (fs::exists(path_, missing)) shared_.push_back(fs::absolute(path_).parent_path());
}

Launch Guest::launch(const Strings& more) const {
  Strings arguments = given_.arguments;
  arguments.insert(arguments.end(), more.begin(), more.end());
  return launch_with(arguments, given_.environment);
}

Launch Guest::launch_with(const Strings& arguments, const Strings& environment) const {
  Launch launch{&program_, nullptr, words_, environment};
  launch.arguments.insert(launch.arguments.end(), arguments.begin() + 1, arguments.end());
  if (turns_fast_bins_off(program_, environment))
    launch.environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.mxfast=0");
  // Otherwise every schedule would look the same symbols up again.
  if (!program_.interpreter.empty() && !sets(environment, "LD_BIND_NOW"))
    launch.environment.emplace_back("LD_BIND_NOW=1");
  launch.files = std::make_shared<HostFiles>(sysroot_, shared_);
  launch.path = launch.files->guest_path(path_);
  launch.directory = launch.files->guest_path(fs::current_path());
  launch.find_start = start_finder(given_.from);
  launch.checks_heap = !given_.allows_use_after_free;
  if (given_.most_instructions != 0) launch.step_limit = static_cast<std::uint64_t>(given_.most_instructions);
  if (given_.horizon >= 0) launch.horizon = static_cast<std::uint64_t>(given_.horizon) * limits::millisecond;
  if (given_.most_mebibytes != 0)
    launch.memory_limit = static_cast<std::size_t>(given_.most_mebibytes) * limits::mebibyte;
  return launch;
}

bool Guest::binds_early(const Launch& launch) const {
  return sets(launch.environment, "LD_BIND_NOW") && !sets(given_.environment, "LD_BIND_NOW");
}

std::vector<const CpuModel*> Guest::cpus() const {
  const Isa& isa = *program_.isa;
  std::vector<const CpuModel*> chosen;
  for (const CpuModel& model : isa.cpus) {
    if (given_.cpu.empty() || model.name == given_.cpu) chosen.push_back(&model);
  }
  if (!chosen.empty()) return chosen;
  throw Error(isa.cpus.size() == 1 ? concat("--cpu is for aarch64 programs, and this one is for ", isa.name)
                                   : concat("--cpu takes llsc or lse, not ", shell_word(printable(given_.cpu))));
}

Replay Guest::shrunk_replay(const Launch& launch, const Finding& finding) const {
  Replay replay = replay_of(launch, finding, shrink(*std::make_unique<Laboratory>(launch, finding.snapshot), finding));
  replay.path = path_;
  replay.sysroot = fs::weakly_canonical(sysroot_);
  replay.from = given_.from;
  return replay;
}

std::string Guest::note() const {
  std::string text;
  if (!given_.allows_use_after_free && program_.interpreter.empty()) {
    const HeapSymbols found = find_heap_symbols({"", program_.file, 0, 0, limits::image_end}, true);
    if (!found.has_allocator && !found.has_local_symbols)
      text = "note: the program has no symbols by which to find malloc and free, so a use after free is not noticed\n";
  }
  if (!turns_fast_bins_off(program_, given_.environment)) return text;
  return text +
         "note: malloc's fast bins are off, because free() races on them in a riscv64 glibc built by GCC 12;\n"
         "      --env GLIBC_TUNABLES= turns them on\n";
}

std::string guest_words(const cli::GuestArguments& guest, const Strings& more) {
  Strings all = guest.words_of_surroundings();
  all.emplace_back("--");
  all.insert(all.end(), guest.arguments.begin(), guest.arguments.end());
  all.insert(all.end(), more.begin(), more.end());
  return shell_words(all);
}

}  // namespace fastlock::explorer
