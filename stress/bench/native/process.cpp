#include "process.hpp"

#include <ctime>
#include <fstream>
#include <stdexcept>
#include <string>

namespace bench {

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// This file counts pages one by one, where statm reads a counter that lags.
double resident_bytes() {
  std::ifstream file("/proc/self/smaps_rollup");
  for (std::string word; file >> word;) {
    if (double kibibytes = 0; word == "Anonymous:" && file >> kibibytes) return kibibytes * 1024;
  }
  throw std::runtime_error("cannot read /proc/self/smaps_rollup");
}

bool is_asleep(pid_t thread) {
  const std::string path = "/proc/self/task/" + std::to_string(thread) + "/stat";
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("cannot read " + path);
  return line.compare(line.rfind(')'), 3, ") S") == 0;
}

}  // namespace bench
