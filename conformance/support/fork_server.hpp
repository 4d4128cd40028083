// Lets one start of a program serve many tests, each in a forked child, since QEMU's translations survive a fork.
//
// The runner starts the program with FASTLOCK_FORK_SERVER set to the path of a socket. The server prints "serving" once
// it listens there. A client sends one packet, which holds a test's arguments, each ended by a zero byte, and the
// descriptor for its output. It gets two packets of decimal text: the child's pid, and later its status from wait().
// src/runner/process/forked_child.cpp is the client.
#pragma once

namespace conformance {

bool is_fork_server();

// Returns only in a child, with the arguments of its test. The child has one thread, and a process group of its own.
// `warm_up` runs code that most tests run. It must join its threads, and must not use the lock under test.
void serve_forks(int& argc, char**& argv, void (*warm_up)());

}  // namespace conformance
