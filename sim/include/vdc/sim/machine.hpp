// A machine: what it offers a program, and how long things take on it. This needs no SystemC.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "vdc/isa/program.hpp"
#include "vdc/support/parameters.hpp"

namespace vdc::sim {

/// Times are in seconds and rates per second. `parameters` says what each member means, and
/// `load_machine` gives them values.
struct Machine {
  struct Hbm {
    double bandwidth = 0;
    double latency = 0;
  };
  struct L2 {
    std::int64_t capacity = 0;
    int partitions = 0;
    double bandwidth = 0;
    double latency = 0;
    double first_read_bandwidth = 0;
    double write_latency = 0;
    std::int64_t miss_queue = 0;
  };
  struct Counters {
    double signal = 0;
    double interval = 0;
    double poll = 0;
  };
  struct Control {
    double instruction = 0;
    double send = 0;
    double command = 0;
  };
  struct Port {
    double command = 0;
    double panel = 0;
    double issue = 0;
    double tile = 0;
    double lane_rate = 0;
    double lookahead_pace = 0;
  };
  struct Store {
    double command = 0;
    double panel = 0;
  };
  struct Operation {
    double fixed = 0;
    double rate = 0;
  };
  struct Compute {
    double peak = 0;
    double instruction = 0;
    double receive = 0;
    double start = 0;
    std::map<Opcode, Operation> operations;
    double matmul_chunk = 0;
    double matmul_bandwidth = 0;
    double matmul_flops = 0;
    double matmul_narrow_rate = 0;
    double attend_tile = 0;
  };

  std::string name;
  std::string source;
  bool calibrated = false;
  MachineLimits limits;
  double launch = 0;
  double link_bandwidth = 0;
  Hbm hbm;
  L2 l2;
  Counters counter;
  Control control;
  Port port;
  Store store;
  Compute compute;
};

/// The section `machine`.
[[nodiscard]] Parameters parameters(Machine& machine);

/// Reads a machine file or a shipped machine on top of its `base` (`h100`, if it names none), then
/// applies the `machine.*` settings. Throws InputError.
[[nodiscard]] Machine load_machine(const std::string& path_or_name = "h100",
                                   const std::vector<Setting>& settings = {});

/// The least time for the mean of these steps: its bytes at HBM's rate, or its arithmetic at peak.
[[nodiscard]] double floor_us(const Demand& demand, const Machine& machine, int first_step = 0,
                              int steps = 1);

}  // namespace vdc::sim
