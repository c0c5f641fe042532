// Includes SystemC, and gives it our unit of time.
#pragma once

#include <memory>
#include <mutex>
#include <systemc>

#include "vdc/isa/trace.hpp"

namespace vdc::sim {

/// SystemC counts in picoseconds, unless told otherwise.
inline Picoseconds now() { return static_cast<Picoseconds>(sc_core::sc_time_stamp().value()); }

inline sc_core::sc_time from_now(Picoseconds time) {
  return sc_core::sc_time::from_value(time - now());
}

/// One simulation's SystemC kernel. Modules and events must be made after it and destroyed before.
class Kernel {
 public:
  Kernel();
  Kernel(const Kernel&) = delete;
  Kernel(Kernel&&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  Kernel& operator=(Kernel&&) = delete;
  ~Kernel();

  /// Runs for about this long, or until a process pauses it. Returns whether events are left.
  static bool run_for(Picoseconds duration);

 private:
  std::lock_guard<std::mutex> turn_;
  sc_core::sc_simcontext* previous_;
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

}  // namespace vdc::sim
