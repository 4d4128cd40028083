// Starts HotSpot with its default locking, which any JDK has.
#include <utility>

#include "hotspot_vm.hpp"

JNIEnv* hotspot::start_vm(std::vector<std::string> options) { return create_vm(std::move(options)); }
