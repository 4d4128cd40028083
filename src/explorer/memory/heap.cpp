// Which of the program's heap blocks are freed.
#include "explorer/memory/heap.hpp"

#include "base/text.hpp"

namespace fastlock::explorer {

struct Heap::Image {
  State state;
  std::unordered_map<Address, Block> blocks;
  std::vector<std::pair<std::size_t, std::uint64_t>> words;
};

void Heap::add_symbols(const HeapSymbols& symbols) {
  for (const HeapSymbols::Entry& entry : symbols.entries) add_entry(entry);
  for (const HeapSymbols::Code& code : symbols.code) {
    if (code.begin != code.end) state_.code.edit().ranges.emplace(code.end, code);
  }
}

void Heap::add_entry(const HeapSymbols::Entry& entry) {
  if (entry_at(entry.address)) return;
  state_.code.edit().entries[entry.address] = entry;
  on_new_entry(entry.address);
}

const HeapSymbols::Entry* Heap::entry_at(Address pc) const {
  const auto found = state_.code->entries.find(pc);
  return found == state_.code->entries.end() ? nullptr : &found->second;
}

CodeKind Heap::kind_of_code(Address pc) const {
  const auto found = state_.code->ranges.upper_bound(pc);
  return found != state_.code->ranges.end() && found->second.begin <= pc ? found->second.kind : CodeKind::ordinary;
}

std::optional<Address> Heap::first_freed(Address address, std::uint64_t size) const {
  if (address >= limits::address_space) return std::nullopt;
  const Address end = address + std::min(size, limits::address_space - address);
  for (; address < end; address = cell_of(address) + 8) {
    if (is_freed(address)) return address;
  }
  return std::nullopt;
}

void Heap::set_block(Address begin, Block& block, Block value) {
  state_.hash_of_blocks += hash_of(begin, value.size, value.freed) - hash_of(begin, block.size, block.freed);
  if (has_checkpoint_) saved_blocks_.push_back({begin, &block, block});
  block = value;
}

void Heap::mark(Address begin, Address end, bool freed) {
  end = cell_of(std::min(end, limits::address_space) + 7);
  for (Address next = 0; begin < end; begin = next) {
    bool& is_used = used_zones_[begin / zone_span];
    if (freed) is_used = true;
    const Address span = is_used ? word_span : zone_span;
    next = std::min(end, (begin / span + 1) * span);
    if (!is_used) continue;
    const std::uint64_t bits = (~0ULL << (begin / 8 % 64)) & (~0ULL >> (63 - (next - 1) / 8 % 64));
    std::uint64_t& word = freed_[begin / word_span];
    const std::uint64_t wanted = freed ? word | bits : word & ~bits;
    if (wanted == word) continue;
    if (has_checkpoint_) saved_words_.emplace_back(begin / word_span, word);
    word = wanted;
  }
}

// A program may use the spare bytes at the end of a block, so the rest of a freed block that is cut up is forgotten.
void Heap::allocate(Address begin, std::uint64_t size) {
  if (begin >= limits::address_space || size > limits::address_space - begin) return;
  size = std::max<std::uint64_t>(size, 1);
  Block& block = blocks_[begin];
  Address end = cell_of(begin + size + 7);
  if (block.freed && block.size >= size && is_freed(begin)) {
    end = begin + std::max(size, std::min(block.size, most_watched));
  } else {
    while (is_freed(end)) end += 8;
  }
  mark(begin, end, false);
  set_block(begin, block, {size, false});
}

std::uint64_t Heap::free(Address begin) {
  const auto found = blocks_.find(begin);
  if (found == blocks_.end() || found->second.freed || found->second.size == 0 || begin % 8 != 0) return 0;
  const std::uint64_t size = found->second.size;
  set_block(begin, found->second, {size, true});
  if (is_checked_) mark(begin, begin + std::min(size, most_watched), true);
  return size;
}

bool Heap::was_freed(Address begin) const {
  const auto found = blocks_.find(begin);
  return found != blocks_.end() && found->second.freed && is_freed(begin);
}

bool Heap::has_freed_since(std::size_t changes, Address address) const {
  return std::ranges::any_of(std::span(saved_blocks_).subspan(changes), [address](const SavedBlock& saved) {
    return !saved.before.freed && address - saved.begin < saved.before.size;
  });
}

void Heap::forget(Address begin, Address end) { mark(begin, end, false); }

void Heap::checkpoint() {
  has_checkpoint_ = true;
  state_at_checkpoint_ = state_;
}

void Heap::roll_back() {
  state_ = state_at_checkpoint_;
  undo_to(0, 0);
}

void Heap::save(Mark& mark) const {
  mark.state = state_;
  mark.blocks = saved_blocks_.size();
  mark.words = saved_words_.size();
}

void Heap::return_to(const Mark& mark) {
  state_ = mark.state;
  undo_to(mark.blocks, mark.words);
}

void Heap::undo_to(std::size_t blocks, std::size_t words) {
  for (; saved_blocks_.size() > blocks; saved_blocks_.pop_back())
    *saved_blocks_.back().block = saved_blocks_.back().before;
  for (; saved_words_.size() > words; saved_words_.pop_back())
    freed_[saved_words_.back().first] = saved_words_.back().second;
}

std::shared_ptr<const Heap::Image> Heap::image() const {
  auto image = std::make_shared<Image>(Image{state_, blocks_, {}});
  constexpr std::size_t zone_words = zone_span / word_span;
  for (std::size_t zone = 0; zone < limits::address_space / zone_span; ++zone) {
    for (std::size_t word = zone * zone_words; used_zones_[zone] && word < (zone + 1) * zone_words; ++word) {
      if (freed_[word] != 0) image->words.emplace_back(word, freed_[word]);
    }
  }
  return image;
}

void Heap::load(const Image& image) {
  undo_to(0, 0);
  has_checkpoint_ = false;
  for (const auto& [index, word] : this->image()->words) freed_[index] = 0;
  state_ = image.state;
  blocks_ = image.blocks;
  for (const auto& [index, word] : image.words) {
    freed_[index] = word;
    used_zones_[index * word_span / zone_span] = true;
  }
  for (const auto& [address, entry] : state_.code->entries) on_new_entry(address);
}

Ending misuse_of_block(Verdict verdict, std::string_view action, Address address, ThreadId thread, EventLog* log,
                       Position overtaken) {
  if (log)
    log->add_misuse({.thread = thread,
                     .address = address,
                     .missed = overtaken,
                     .text = std::string(action),
                     .is_of_block = verdict == Verdict::double_free});
  const std::string_view kind = verdict == Verdict::double_free ? "double free: " : "use after free: ";
  return {verdict, 0, concat(kind, replace_all(std::string(action), "{}", hex(address)))};
}

}  // namespace fastlock::explorer
