"""gdb commands for programs that use fastlock. Load them with `source fastlock_gdb.py`.

They only read memory, and need no thread-local variable, so they serve a live process, a core file and a QEMU guest.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import gdb

# As in src/fastlock/include/fastlock/internal/header_word.hpp and src/fastlock/monitor.hpp.
STATES = ("unlocked", "fast_locked", "inflated", "stack_locked")
TAG_MASK = 3
PAYLOAD_SHIFT, PAYLOAD_MASK, HASH_SHIFT = 8, (1 << 25) - 1, 33
NO_THREAD, ANONYMOUS_OWNER = 0, (1 << 64) - 1


@dataclass
class Thread:
    id: int
    os_id: int = 0
    activity: str = "running"
    needs: int = 0  # The object that it is blocked on or waits on.
    timed: bool = False
    holds: Counter[int] = field(default_factory=Counter)
    is_fiber: bool = False

    @property
    def title(self) -> str:
        return f"{'fiber' if self.is_fiber else 'thread'} {self.id}"


def library_variable(name: str) -> gdb.Value:
    symbol = gdb.lookup_global_symbol(f"fastlock_internal::{name}")
    if symbol is None:
        raise gdb.GdbError("fastlock: the library is not loaded, or its debug information has been stripped")
    return symbol.value()


def content(wrapper: gdb.Value) -> gdb.Value:
    """The value in a std::atomic, whichever standard library it is from."""
    return wrapper.address.cast(wrapper.type.strip_typedefs().template_argument(0).pointer()).dereference()


def walk(pointer: gdb.Value, link: str) -> Iterator[gdb.Value]:
    """A linked list, which a thread may have been stopped in the middle of changing."""
    seen = {0}
    while int(pointer) not in seen:
        seen.add(int(pointer))
        yield pointer.dereference()
        pointer = pointer[link]


def buckets() -> Iterator[gdb.Value]:
    array = library_variable("side_table")["buckets_"]
    first = array.address.cast(gdb.lookup_type("fastlock_internal::Bucket").pointer())
    for index in range(array.type.sizeof // first.type.target().sizeof):
        yield (first + index).dereference()


def monitors() -> Iterator[gdb.Value]:
    for bucket in buckets():
        table = bucket["monitors"]
        chains = table["grown_chains_"] if int(table["grown_chains_"]) else table["only_chain_"].address
        for index in range(int(table["last_chain_"]) + 1):
            yield from walk(chains[index], "next_in_table")


def holds_on(stack: gdb.Value) -> Iterator[int]:
    """The objects on a lock stack, oldest first."""
    entries, top = stack["entries"], int(content(stack["room"]))
    if int(content(entries[top])):
        yield from filter(
            None, (int(content(entries[index])) for index in reversed(range(top, entries.type.range()[1])))
        )


def thin_holds(record: gdb.Value) -> Iterator[int]:
    """The objects that a thread or fiber has set aside, has on a lock stack, or has on its guard list."""
    yield from holds_on(record["set_aside"])
    partner = content(record["mounted_with"])
    if record["is_fiber"] and int(partner):
        yield from holds_on(partner["stack"].dereference())
    elif int(record["stack"]) and not int(partner):
        yield from holds_on(record["stack"].dereference())
    guards = record["guards"]
    # A std::unique_ptr is its pointer.
    entry = gdb.lookup_type("fastlock_internal::GuardList::Entry")
    entries = guards["entries_"].address.cast(entry.pointer().pointer()).dereference()
    yield from (int(content(entries[index]["object"])) for index in range(int(content(guards["size_"]))))


def read_threads() -> dict[int, Thread]:
    threads: dict[int, Thread] = {}
    for record in walk(library_variable("thread_registry")["first"], "next"):
        if (number := int(record["id"])) != NO_THREAD:
            threads[number] = Thread(
                number, int(record["os_id"]), holds=Counter(thin_holds(record)), is_fiber=bool(record["is_fiber"])
            )
    for monitor in monitors():
        address = int(monitor["object"])
        if (owner := int(monitor["owner"])) not in (NO_THREAD, ANONYMOUS_OWNER):
            threads.setdefault(owner, Thread(owner, activity="ended")).holds[address] = int(monitor["holds"])
        for queue, activity in (("entrants", "blocked"), ("waiters", "waiting")):
            for node in walk(monitor[queue]["first_"], "next"):
                thread = threads[int(node["id"])]
                thread.activity, thread.needs, thread.timed = activity, address, bool(node["timed"])
    return dict(sorted(threads.items()))


def owners_of(threads: dict[int, Thread]) -> dict[int, Thread]:
    return {address: thread for thread in threads.values() for address in thread.holds}


def deadlocks(threads: dict[int, Thread]) -> Iterator[list[Thread]]:
    """Each cycle of untimed blocks, from its lowest id."""
    owners = owners_of(threads)
    links = {
        thread.id: owners[thread.needs].id
        for thread in threads.values()
        if thread.activity == "blocked" and not thread.timed and thread.needs in owners
    }
    while links:
        path, current = [], min(links)
        while current in links:
            path.append(current)
            current = links.pop(current)
        cycle = path[path.index(current) :] if current in path else []
        # A cycle of one is a thread that was stopped just as it took its lock.
        if len(cycle) > 1:
            lowest = cycle.index(min(cycle))
            yield [threads[number] for number in cycle[lowest:] + cycle[:lowest]]


def describe_thread(thread: Thread, owners: dict[int, Thread], names: dict[int, str | None]) -> Iterator[str]:
    line = thread.title
    if name := names.get(thread.os_id):
        line += ' "' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
    line += f" (tid {thread.os_id}): {thread.activity}" if thread.os_id else f": {thread.activity}"
    if thread.needs:
        line += f" on {thread.needs:#x}"
    if thread.activity == "blocked" and thread.needs in owners:
        line += f", held by {owners[thread.needs].title}"
    yield line + (" (timed)" if thread.timed else "")
    for address, count in thread.holds.items():
        yield f"  holds {address:#x}" + (f", {count} times" if count > 1 else "")


def dump_lines() -> Iterator[str]:
    """The lines of fastlock::to_string(ThreadDump)."""
    threads = read_threads()
    owners = owners_of(threads)
    names = {thread.ptid[1]: thread.name for thread in gdb.selected_inferior().threads()}
    yield "fastlock thread dump"
    for thread in threads.values():
        yield from describe_thread(thread, owners, names)
    for cycle in deadlocks(threads):
        yield "deadlock:"
        for thread in cycle:
            yield f"  {thread.title} needs {thread.needs:#x}, held by {owners[thread.needs].title}"
    if any(int(content(holder["lock"]["state_"])) for holder in (library_variable("thread_registry"), *buckets())):
        yield "A thread was stopped while it changed the library's tables, so a row may be incomplete."


def read_word(address: int) -> int:
    return int(gdb.Value(address).cast(gdb.lookup_type("unsigned long long").pointer()).dereference())


def describe_header(address: int) -> str:
    word = read_word(address)
    state = STATES[word & TAG_MASK]
    parts = [f"state = {state}"]
    if state != "unlocked":
        owner = owners_of(read_threads()).get(address)
        parts += [f"owner = {owner.title}", f"holds = {owner.holds[address]}"] if owner else ["owner = no known thread"]
    if state == "stack_locked":
        if word == TAG_MASK:
            return "{" + ", ".join(parts) + "; a thread was stopped while it read the displaced header}"
        word = read_word(word & ~TAG_MASK)
    parts += [f"hash = {word >> HASH_SHIFT or 'none'}", f"payload = {word >> PAYLOAD_SHIFT & PAYLOAD_MASK}"]
    return "{" + ", ".join(parts) + "}"


class HeaderPrinter:
    def __init__(self, header: gdb.Value) -> None:
        self.header = header

    def to_string(self) -> str:
        return describe_header(int(self.header.address))


def find_printer(value: gdb.Value) -> HeaderPrinter | None:
    is_header = value.type.strip_typedefs().tag in ("fastlock::Header", "fastlock_header")
    return HeaderPrinter(value) if is_header and value.address is not None else None


class Fastlock(gdb.Command):
    """Inspect fastlock's locks."""

    def __init__(self) -> None:
        super().__init__("fastlock", gdb.COMMAND_DATA, prefix=True)


class Dump(gdb.Command):
    """Print who holds, who is blocked on and who waits on which object, and any deadlock.
    Usage: fastlock dump"""

    def __init__(self) -> None:
        super().__init__("fastlock dump", gdb.COMMAND_DATA)

    def invoke(self, argument: str, from_tty: bool) -> None:
        print("\n".join(dump_lines()))


class Header(gdb.Command):
    """Print the state, owner, hash and payload of the header at an address.
    Usage: fastlock header ADDRESS"""

    def __init__(self) -> None:
        super().__init__("fastlock header", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if not argument:
            raise gdb.GdbError("Usage: fastlock header ADDRESS")
        try:
            print(describe_header(int(gdb.parse_and_eval(argument))))
        except gdb.error as error:
            raise gdb.GdbError(f"fastlock header needs the address of a header: {error}") from error


Fastlock()
Dump()
Header()
gdb.pretty_printers.append(find_printer)
