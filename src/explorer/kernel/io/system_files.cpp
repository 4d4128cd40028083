// The files that the program sees before it changes any: the host's, and made-up ones under /proc, /sys and /dev.
#include "explorer/kernel/io/system_files.hpp"

#include <cerrno>

#include "explorer/kernel/mappings.hpp"

namespace fastlock::explorer {
namespace {

struct MadeUpFile {
  FileKind kind = FileKind::directory;
  std::function<std::string()> text{};  // Or a link's target.
};
using MadeUpFiles = std::map<std::string, MadeUpFile>;

const std::map<std::string, OpenFile::Device> devices{
    {"/dev/null", OpenFile::Device::null},     {"/dev/zero", OpenFile::Device::zero},
    {"/dev/random", OpenFile::Device::random}, {"/dev/urandom", OpenFile::Device::random},
    {"/dev/stdin", OpenFile::Device::null},    {"/dev/stdout", OpenFile::Device::output},
    {"/dev/stderr", OpenFile::Device::output},
};

// A folder under /dev/shm may have been shared.
bool is_made_up(const std::string& path) {
  const auto is_under = [&](const std::string& top) { return path == top || path.starts_with(top + "/"); };
  return is_under("/proc") || is_under("/sys") || (is_under("/dev") && !path.starts_with("/dev/shm/"));
}

MadeUpFile fixed(FileKind kind, const std::string& text) {
  return {kind, [text] { return text; }};
}

std::string line_of_map(Kernel& kernel, const AddressSpace::Run& run) {
  const auto* mapping = mapping_at(kernel.process(), run.begin);
  const InodeId inode = mapping ? mapping->second.inode : no_inode;
  std::string name = run.end == layout::stack_top ? "[stack]" : "";
  if (run.begin == layout::heap) name = "[heap]";
  if (mapping && run.begin < limits::image_end) name = kernel.launch.path;
  if (inode != no_inode) name = kernel.state.tree->path_of(inode);
  return concat(hex_digits(run.begin, 8), "-", hex_digits(run.end, 8), " ", (run.state & page::readable) ? "r" : "-",
                (run.state & page::writable) ? "w" : "-", (run.state & page::executable) ? "x" : "-",
                mapping && mapping->second.is_shared ? "s " : "p ",
                hex_digits(inode == no_inode ? 0 : mapping->second.offset + run.begin - mapping->first, 8), " 00:00 ",
                inode, " ", name, "\n");
}

std::string memory_map(Kernel& kernel) {
  std::string text;
  for (const AddressSpace::Run& run : kernel.space().runs()) {
    for (Address begin = run.begin; begin < run.end && (run.state & page::mapped);) {
      const auto next = kernel.process().mappings->upper_bound(begin);
      Address end = next == kernel.process().mappings->end() ? run.end : next->first;
      if (const auto* mapping = mapping_at(kernel.process(), begin)) end = mapping->second.end;
      end = std::min(end, run.end);
      text += line_of_map(kernel, {begin, end, run.state});
      begin = end;
    }
  }
  return text;
}

std::size_t live_threads(Kernel& kernel) {
  return static_cast<std::size_t>(std::ranges::count_if(kernel.state.threads, [&](const auto& thread) {
    return thread.process == kernel.self().process && !thread.exited;
  }));
}

// Fields 20 and 28 are the number of threads and the start of the stack.
std::string thread_statistics(Kernel& kernel, ThreadId thread) {
  const bool runs = std::ranges::count(kernel.queue().runnable(), thread) != 0;
  std::string text =
      concat(first_task + thread, " (", kernel.state.threads[thread].name.data(), ") ", runs ? "R" : "S");
  std::map<int, std::uint64_t> fields{{20, live_threads(kernel)}, {28, layout::stack_top - page::size}};
  for (int number = 4; number <= 52; ++number) text += concat(" ", fields[number]);
  return text + "\n";
}

void add_thread_files(MadeUpFiles& files, Kernel& kernel, const std::string& folder, ThreadId thread) {
  const auto name = [&kernel, thread] { return concat(kernel.state.threads[thread].name.data(), "\n"); };
  files[folder] = {};
  files[folder + "/comm"] = {FileKind::file, name};
  files[folder + "/stat"] = {FileKind::file, [&kernel, thread] { return thread_statistics(kernel, thread); }};
  files[folder + "/status"] = {FileKind::file, [&kernel, thread, name] {
                                 return concat("Name:\t", name(), "Tgid:\t", kernel.process_id(), "\nPid:\t",
                                               first_task + thread, "\nTracerPid:\t0\nThreads:\t", live_threads(kernel),
                                               "\n");
                               }};
}

void add_process_files(MadeUpFiles& files, Kernel& kernel) {
  const std::string own = concat("/proc/", kernel.process_id());
  files["/proc/self"] = fixed(FileKind::link, concat(kernel.process_id()));
  files["/proc/thread-self"] =
      fixed(FileKind::link, concat(kernel.process_id(), "/task/", first_task + kernel.current()));
  add_thread_files(files, kernel, own, kernel.process().leader);
  files[own + "/exe"] = fixed(FileKind::link, kernel.launch.path);
  files[own + "/cwd"] = fixed(FileKind::link, kernel.state.tree->path_of(kernel.process().directory));
  files[own + "/maps"] = {FileKind::file, [&kernel] { return memory_map(kernel); }};
  files[own + "/cmdline"] = {FileKind::file,
                             [&kernel] { return join(kernel.launch.arguments, std::string(1, '\0')) + '\0'; }};
  files[own + "/task"] = files[own + "/fd"] = {};
  for (ThreadId thread = 0; thread < static_cast<ThreadId>(kernel.state.threads.size()); ++thread) {
    if (kernel.state.threads[thread].process == kernel.self().process && !kernel.state.threads[thread].exited)
      add_thread_files(files, kernel, concat(own, "/task/", first_task + thread), thread);
  }
  const std::vector<Descriptor>& descriptors = *kernel.process().descriptors;
  for (std::size_t number = 0; number < descriptors.size(); ++number) {
    if (descriptors[number].file == no_file) continue;
    const OpenFile& file = (*kernel.state.files)[descriptors[number].file];
    std::string target = "anon_inode:";
    if (const auto* regular = file.as<OpenFile::Regular>()) target = kernel.state.tree->path_of(regular->inode);
    if (const auto* directory = file.as<OpenFile::Directory>()) target = kernel.state.tree->path_of(directory->inode);
    if (const auto* device = file.as<OpenFile::Device>())
      target = std::ranges::find(devices, *device, [](const auto& entry) { return entry.second; })->first;
    files[concat(own, "/fd/", number)] = fixed(FileKind::link, target);
  }
}

void add_machine_files(MadeUpFiles& files, const Isa& isa) {
  const std::string cpus = "/sys/devices/system/cpu";
  for (const char* folder : {"/proc", "/sys", "/sys/devices", "/sys/devices/system", cpus.c_str(), "/dev", "/dev/shm"})
    files[folder] = {};
  for (const char* list : {"/online", "/possible", "/present"})
    files[cpus + list] = fixed(FileKind::file, concat("0-", cpu_count - 1, "\n"));
  std::string descriptions;
  std::string times = "cpu  0 0 0 0 0 0 0 0 0 0\n";
  for (unsigned cpu = 0; cpu < cpu_count; ++cpu) {
    files[concat(cpus, "/cpu", cpu)] = {};
    descriptions += concat("processor\t: ", cpu, "\n", isa.abi.cpu_description, "\n");
    times += concat("cpu", cpu, " 0 0 0 0 0 0 0 0 0 0\n");
  }
  files["/proc/cpuinfo"] = fixed(FileKind::file, descriptions);
  files["/proc/stat"] = fixed(FileKind::file, times);
  const std::string memory = concat(" ", memory_size / 1024, " kB\n");
  files["/proc/meminfo"] =
      fixed(FileKind::file, concat("MemTotal:", memory, "MemFree:", memory, "MemAvailable:", memory));
  files["/dev/fd"] = fixed(FileKind::link, "/proc/self/fd");
  for (const auto& [path, device] : devices) files[path] = {FileKind::device};
}

MadeUpFiles made_up_files(Kernel& kernel, const std::string& path) {
  MadeUpFiles files;
  add_machine_files(files, kernel.isa);
  if (path.starts_with("/proc")) add_process_files(files, kernel);
  return files;
}

}  // namespace

std::optional<OpenFile::Device> device_at(const std::string& path) {
  return devices.contains(path) ? std::optional(devices.at(path)) : std::nullopt;
}

FileFacts SystemFiles::facts(const std::string& path) {
  if (!is_made_up(path)) {
    FileFacts facts = kernel_.launch.files->facts(path);
    if (facts.kind == FileKind::outside || facts.kind == FileKind::refused) kernel_.state.reports.refused.insert(path);
    return facts;
  }
  const MadeUpFiles files = made_up_files(kernel_, path);
  const auto found = files.find(path);
  if (found == files.end()) return {};
  const FileKind kind = found->second.kind;
  return {.kind = kind,
          .mode = kind == FileKind::directory ? 0777U : 0666U,
          .target = kind == FileKind::link ? found->second.text() : ""};
}

Strings SystemFiles::entries(const std::string& directory) {
  Strings names = is_made_up(directory) ? Strings() : kernel_.launch.files->entries(directory);
  for (const auto& [path, file] : made_up_files(kernel_, directory)) {
    if (fs::path(path).parent_path() == directory) names.push_back(fs::path(path).filename());
  }
  return names;
}

std::string_view SystemFiles::contents(const std::string& file) {
  return is_made_up(file) ? std::string_view() : kernel_.launch.files->contents(file);
}

std::optional<std::string> SystemFiles::made_up_text(const std::string& file) {
  if (!is_made_up(file)) return std::nullopt;
  const MadeUpFiles files = made_up_files(kernel_, file);
  require(files.contains(file), ENOENT);
  return files.at(file).text();
}

void SystemFiles::write_made_up(const std::string& file, std::string_view text) {
  require(file.ends_with("/comm"), EINVAL);
  const std::uint64_t task = parse_integer(fs::path(file).parent_path().filename().string()).value_or(0);
  std::array<char, 16>& name = kernel_.state.threads[kernel_.thread_with_id(task)].name;
  name = {};
  text.copy(name.data(), name.size() - 1);
}

}  // namespace fastlock::explorer
