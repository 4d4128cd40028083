// Keeps the library's tables whole across fork().
#pragma once

namespace fastlock_internal {

// Does nothing after the first call.
void install_fork_handlers();

}  // namespace fastlock_internal
