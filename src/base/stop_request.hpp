// Lets Ctrl-C or SIGTERM ask for a stop, so that the command can still report what it has.
#pragma once

namespace fastlock::inline base {

// From now on the first SIGINT or SIGTERM only makes a request, and says so on stderr. A second ends the process.
void take_signals_as_stop_request();

// The signal that made the request, or 0. Any thread may ask.
int stop_request();

}  // namespace fastlock::inline base
