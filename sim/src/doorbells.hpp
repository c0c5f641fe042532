// How the units of an SM learn that a channel or a counter has changed.
//
// All SMs share one SystemC event and one process. With one of each for every unit, a large machine
// would spend a quarter of its simulation on finding them outside the host's cache.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>

#include "agenda.hpp"

namespace vdc::sim {

class Doorbells;

/// Answers the SMs' doorbells in the order in which they rang, at the same simulated time.
class Porter : public sc_core::sc_module {
 public:
  explicit Porter(const sc_core::sc_module_name& name);

  void call(Doorbells& doorbells) {
    if (callers_.empty()) called_.notify();
    callers_.push_back(&doorbells);
  }

 private:
  void answer_all();

  /// Each stays until it has been answered, as SystemC does not let a process notify itself at
  /// once.
  std::deque<Doorbells*> callers_;
  sc_core::sc_event called_;
};

class Doorbells {
 public:
  /// A load port's lookahead listens at the port's doorbell.
  enum class Listener : std::uint8_t { unit, lookahead };

  explicit Doorbells(Porter& porter) : porter_(&porter) {}

  void attach(Unit unit, Listener listener, Sleeper& sleeper) {
    sleepers_[place(unit, listener)] = &sleeper;
  }
  /// The next ring wakes it, and no later one.
  void listen(Unit unit, Listener listener) { listening_ |= bit(unit, listener); }
  void stop_listening(Unit unit, Listener listener) { listening_ &= ~bit(unit, listener); }

  /// Who listens wakes at the same simulated time, once the caller has gone to sleep.
  void ring(Unit unit) {
    const Set woken = listening_ & (bit(unit, Listener::unit) | bit(unit, Listener::lookahead));
    if (woken == 0) return;
    listening_ &= ~woken;
    sleepers_[std::countr_zero(woken)]->warm_members();
    if (rung_ == 0 && !answering_) porter_->call(*this);
    rung_ |= woken;
  }

  /// Wakes those whose doorbells have rung, in the order of their units.
  void answer();

 private:
  using Set = std::uint32_t;
  static constexpr int kPlaces = 2 * kUnits;
  static_assert(kPlaces <= 32, "a Set has a bit for each listener");

  static int place(Unit unit, Listener listener) {
    return 2 * static_cast<int>(unit) + static_cast<int>(listener);
  }
  static Set bit(Unit unit, Listener listener) { return Set{1} << place(unit, listener); }

  Porter* porter_;
  Set listening_ = 0;
  Set rung_ = 0;
  bool answering_ = false;
  std::array<Sleeper*, kPlaces> sleepers_{};
};

}  // namespace vdc::sim
