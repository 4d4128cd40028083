// The files that the program sees before it changes any: the host's, and made-up ones under /proc, /sys and /dev.
#pragma once

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

// It answers for the current thread, and notes each path that is refused.
class SystemFiles final : public FileSource {
 public:
  explicit SystemFiles(Kernel& kernel) : kernel_(kernel) {}

  FileFacts facts(const std::string& path) override;
  Strings entries(const std::string& directory) override;
  std::string_view contents(const std::string& file) override;

  // What a made-up file holds now.
  std::optional<std::string> made_up_text(const std::string& file);
  // The only made-up files that take a write are threads' names.
  void write_made_up(const std::string& file, std::string_view text);

 private:
  Kernel& kernel_;
};

std::optional<OpenFile::Device> device_at(const std::string& path);

}  // namespace fastlock::explorer
