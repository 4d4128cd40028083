// The summaries of the subcommands that the explorer's own program carries out.
#pragma once

namespace fastlock::cli {

constexpr const char* explore_summary = "Search a program for races under its architecture's memory model";
constexpr const char* replay_summary = "Repeat a failure that explore saved, and print its trace";
constexpr const char* audit_summary = "Weaken each barrier in the explorer, and see which test then fails";
constexpr const char* jcstress_summary = "Search jcstress tests in a real HotSpot VM, under each memory model";
constexpr const char* litmus_summary = "Run herd-format litmus tests in the explorer";

}  // namespace fastlock::cli
