// Everything that lets SystemC be a library, and run more than once in a process.
#include "systemc.hpp"

#include <mutex>

// The library refers to this for a `main` of its own, which ours replaces.
extern "C" int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }

namespace vdc::sim {
namespace {

/// SystemC's state is global, so threads take turns.
std::mutex kernel_in_use;

/// The standard has no way to start afresh. With these two null, SystemC makes a new context.
void discard_context() {
  delete sc_core::sc_curr_simcontext;
  sc_core::sc_curr_simcontext = nullptr;
  sc_core::sc_default_global_context = nullptr;
}

}  // namespace

Kernel::Kernel() {
  kernel_in_use.lock();
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_,
                                          sc_core::SC_DO_NOTHING);
}

Kernel::~Kernel() {
  discard_context();
  kernel_in_use.unlock();
}

bool Kernel::run_for(Picoseconds duration) {
  sc_core::sc_time span = sc_core::sc_time::from_value(duration);
  if (sc_core::sc_pending_activity()) span += sc_core::sc_time_to_pending_activity();
  sc_core::sc_start(span, sc_core::SC_EXIT_ON_STARVATION);
  return sc_core::sc_pending_activity();
}

}  // namespace vdc::sim
