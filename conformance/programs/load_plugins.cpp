// Two plugins that dlopen() brings in late share one lock stack, and a thread may end after they are unloaded.
#include <dlfcn.h>

#include <cstdint>
#include <filesystem>
#include <thread>

#include "check.h"

namespace {

class Plugin {
 public:
  explicit Plugin(const std::filesystem::path& file) : library_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) fprintf(stderr, "%s\n", dlerror());  // NOLINT(concurrency-mt-unsafe): per thread in glibc.
    CHECK(library_ != nullptr);
  }
  ~Plugin() { CHECK(dlclose(library_) == 0); }
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;

  template <class Result = void>
  Result call(const char* name, std::uint64_t& header) const {
    return reinterpret_cast<Result (*)(void*)>(dlsym(library_, name))(&header);
  }

 private:
  void* library_;
};

void use_and_unload(const std::filesystem::path& folder) {
  const Plugin first(folder / "libfirst_plugin.so");
  const Plugin second(folder / "libsecond_plugin.so");
  alignas(8) std::uint64_t header = 0;
  for (const bool inflate : {false, true}) {
    first.call("lock", header);
    second.call("lock", header);
    if (inflate) second.call("wait_a_moment", header);
    CHECK(second.call<bool>("unlock", header) && header != 0);
    CHECK(second.call<bool>("unlock", header) && header == 0);
    CHECK(!first.call<bool>("unlock", header));
  }
}

}  // namespace

int main(int, char** argv) {
  // The thread is older than the library, and its exit calls into the library after the last dlclose().
  std::thread(use_and_unload, std::filesystem::absolute(argv[0]).parent_path()).join();
  ANNOUNCE_PASS("ModesProcess.LocksWorkAcrossLibrariesThatAreLoadedAndUnloaded");
}
