// The compute core: gives each request of the compute stream its time, in the issue unit and then
// in the datapath. The unit's own clock and spans are the datapath's.
#pragma once

#include <array>

#include "issue_unit.hpp"
#include "stream_fetch.hpp"
#include "unit_module.hpp"
#include "vdc/isa/compute_process.hpp"

namespace vdc::sim {

class ComputeCore : public UnitModule {
 public:
  ComputeCore(const sc_core::sc_module_name& name, SmState& sm);

 private:
  /// Of the instruction in progress.
  struct Progress {
    double set_up = 0;      ///< The part of its fixed time that comes before its first tile.
    bool prepared = false;  ///< Whether the issue unit has found its result's shape.
    bool started = false;   ///< Whether the datapath has had a job of it.
    Picoseconds data = 0;   ///< When the tiles that it has taken are there.
    int tiles = 0;          ///< Those that it has worked on.
    int results = 0;        ///< The bands that it has written.
    std::array<Picoseconds, kMaxKeyHeads> teams{};  ///< When the warps of each are free to attend.
  };

  Task run_step() override;
  void fetch(const ComputeRequest& request);
  void begin(Opcode opcode);
  Task receive(ComputeProcess& process);
  void take(ComputeProcess& process, const ComputeRequest& request);
  void release(const ComputeRequest& request);
  Task reserve(ComputeProcess& process, const ComputeRequest& request);

  void prepare_result(Opcode opcode);
  /// Issues a job, and lets the datapath wait for it and for its data.
  void start_job(double issue_seconds);
  /// What is loaded for a product's tile: the weights, and the columns of x that they meet.
  [[nodiscard]] std::int64_t arriving_bytes(const Work& tile) const;
  void work_on_tile(const Work& tile);
  void write_result(const Work& result);

  IssueUnit issue_;
  StreamFetch stream_;
  Progress progress_;
};

}  // namespace vdc::sim
