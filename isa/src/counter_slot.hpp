// From a slot back to the counter array that holds it.
#pragma once

#include <stdexcept>

#include "vdc/isa/program.hpp"

namespace vdc {

struct CounterSlot {
  const Counter& counter;
  int index;
};

inline CounterSlot find_slot(const Program& program, int slot) {
  for (const Counter& counter : program.counters) {
    if (slot < counter.count) return {counter, slot};
    slot -= counter.count;
  }
  throw std::out_of_range("the program has no such counter slot");
}

}  // namespace vdc
