// Wakes those whose doorbells have rung.
#include "doorbells.hpp"

#include <bit>

namespace vdc::sim {

Porter::Porter(const sc_core::sc_module_name& name) : sc_module(name) {
  SC_HAS_PROCESS(Porter);
  SC_METHOD(answer_all);
  sensitive << called_;
  dont_initialize();
}

void Porter::answer_all() {
  for (; !callers_.empty(); callers_.pop_front()) callers_.front()->answer();
}

void Doorbells::answer() {
  answering_ = true;
  while (rung_ != 0) {
    Sleeper* sleeper = sleepers_[std::countr_zero(rung_)];
    rung_ &= rung_ - 1;
    sleeper->wake();
  }
  answering_ = false;
}

}  // namespace vdc::sim
