// The ways in which an adapter can run the behavioural cases.
#pragma once

namespace conformance {

enum class Form {
  plain,
  scoped,     // lock() makes a Guard, since in legacy mode a bare lock() inflates.
  on_fibers,  // Each thread's locks belong to a fiber, which goes on from each park on a new thread.
};

}  // namespace conformance
