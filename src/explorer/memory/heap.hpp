// Which of the program's heap blocks are freed, and which threads are in its allocator. It changes nothing that runs.
#pragma once

#include <map>
#include <unordered_map>

#include "explorer/core/event_log.hpp"
#include "explorer/core/outcome.hpp"
#include "explorer/core/shared.hpp"
#include "explorer/memory/address_space.hpp"
#include "explorer/program/heap_symbols.hpp"

namespace fastlock::explorer {

class Heap {
 public:
  static constexpr std::uint64_t most_watched = limits::mebibyte;  // Of one freed block.

  // The outermost call of the allocator that a thread is in.
  struct Call {
    const HeapFunction* function = nullptr;
    bool is_resolver = false;
    bool is_of_c_library = false;
    Address return_address = 0;
    Address stack = 0;
    std::array<std::uint64_t, 4> arguments{};  // The last stands for HeapFunction::none.
    RegisterSet awaited = 0;                   // Arguments that late loads have yet to deliver.
    std::uint64_t freed_size = 0;              // What to restore if realloc fails.
    Site site{};
    Address jump = 0;         // The instruction before it. A tail call leaves no other sign of the caller.
    Address latest_jump = 0;  // The same for the last watched instruction, which need not have begun a call.
  };

  // An unchecked heap is still followed, so that a report can name its blocks. Nothing in it counts as freed.
  explicit Heap(bool is_checked) : is_checked_(is_checked) {}
  bool is_checked() const { return is_checked_; }

  // Called for each instruction that the executor must stop at.
  std::function<void(Address pc)> on_new_entry = [](Address) {};

  void add_symbols(const HeapSymbols& symbols);
  void add_entry(const HeapSymbols::Entry& entry);
  const HeapSymbols::Entry* entry_at(Address pc) const;
  CodeKind kind_of_code(Address pc) const;
  Call& call_of(ThreadId thread) {
    if (state_.calls.size() <= thread) state_.calls.resize(thread + 1U);
    return state_.calls[thread];
  }

  // For an address below limits::address_space.
  bool is_freed(Address address) const { return (freed_[address / word_span] >> (address / 8 % 64)) & 1; }
  std::optional<Address> first_freed(Address address, std::uint64_t size) const;

  void allocate(Address begin, std::uint64_t size);
  std::uint64_t free(Address begin);  // The block's size, or 0 if no live block begins there.
  bool was_freed(Address begin) const;
  void forget(Address begin, Address end);  // These bytes have a new owner.

  void checkpoint();
  void roll_back();
  struct Mark;  // Of a moment since the checkpoint.
  void save(Mark& mark) const;
  void return_to(const Mark& mark);
  std::uint64_t hash_of_blocks() const { return state_.hash_of_blocks; }
  std::size_t changes() const { return saved_blocks_.size(); }       // To blocks, since the checkpoint.
  bool has_freed_since(std::size_t changes, Address address) const;  // Even if the block is live again.

  struct Image;
  std::shared_ptr<const Image> image() const;
  void load(const Image& image);  // In place of all that it had, and with no checkpoint.

 private:
  static constexpr Address word_span = Address{64} * 8;  // The bytes that a word of freed_ describes.
  static constexpr Address zone_span = word_span * 512;

  struct Block {
    std::uint64_t size = 0;
    bool freed = false;
  };
  struct SavedBlock {
    Address begin;
    Block* block;
    Block before;
  };
  struct Code {
    std::unordered_map<Address, HeapSymbols::Entry> entries;
    std::map<Address, HeapSymbols::Code> ranges;  // By their ends.
  };
  struct State {
    Shared<Code> code;
    std::vector<Call> calls;
    std::uint64_t hash_of_blocks = 0;
  };

  void undo_to(std::size_t blocks, std::size_t words);
  void set_block(Address begin, Block& block, Block value);
  void mark(Address begin, Address end, bool freed);

  bool is_checked_;
  State state_;
  std::unordered_map<Address, Block> blocks_;  // None is ever erased, so later schedules allocate nothing here.
  SparseArray<std::uint64_t> freed_{limits::address_space / word_span + 1};  // A bit for each cell.
  SparseArray<bool> used_zones_{limits::address_space / zone_span + 1};      // Elsewhere, freed_ has only zeros.

  bool has_checkpoint_ = false;
  State state_at_checkpoint_;
  std::vector<SavedBlock> saved_blocks_;
  std::vector<std::pair<std::size_t, std::uint64_t>> saved_words_;
};

struct Heap::Mark {
  State state;
  std::size_t blocks = 0;
  std::size_t words = 0;
};

// The ending for an access to a freed block, which `action` describes with "{}" for the address.
Ending misuse_of_block(Verdict verdict, std::string_view action, Address address, ThreadId thread, EventLog* log,
                       Position overtaken = 0);

}  // namespace fastlock::explorer
