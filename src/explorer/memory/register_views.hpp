// Which loads each of a thread's registers depends on. A view is the highest position of any such load.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "explorer/core/basics.hpp"
#include "explorer/core/order.hpp"

namespace fastlock::explorer {

class RegisterViews {
 public:
  // Registers with a view, or whose value is still to come. An instruction that uses none of them needs no work.
  RegisterSet in_play() const { return with_view_ | pending; }

  Position of(RegisterSet registers) const {
    Position view = 0;
    for (registers &= with_view_; registers != 0; registers &= registers - 1)
      view = std::max(view, views_[first(registers)]);
    return view;
  }

  void assign(RegisterSet registers, Position view) {
    with_view_ &= ~registers | only(vector_slot);  // That slot stands for many registers, so its view never falls.
    raise(registers, view);
  }

  void raise(RegisterSet registers, Position view) {
    if (view == 0) return;
    for (; registers != 0; registers &= registers - 1) {
      const unsigned slot = first(registers);
      views_[slot] = (with_view_ & only(slot)) ? std::max(views_[slot], view) : view;
      with_view_ |= only(slot);
    }
  }

  RegisterSet pending = 0;  // Results of late loads and of buffered store-exclusives.

 private:
  static unsigned first(RegisterSet registers) { return static_cast<unsigned>(std::countr_zero(registers)); }

  RegisterSet with_view_ = 0;
  std::array<Position, slot_count> views_{};
};

}  // namespace fastlock::explorer
