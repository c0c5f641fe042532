// The compute core's step, and what each piece of arithmetic costs.
#include "compute_core.hpp"

#include <algorithm>

#include "vdc/isa/opcode_info.hpp"

namespace vdc::sim {
namespace {

/// Bound by reading the operands from shared memory, or by the tensor cores.
double matmul_chunk_seconds(const Machine::Compute& costs, const BufferShape& weights, int tokens) {
  constexpr int kTokensPerMma = 8;
  const BufferShape x{DType::bf16, tokens, weights.columns};
  const auto bytes = static_cast<double>(weights.bytes() + x.bytes());
  const double flops = 2.0 * weights.rows * weights.columns * round_up(tokens, kTokensPerMma);
  return std::max(costs.matmul_chunk + bytes / costs.matmul_bandwidth, flops / costs.matmul_flops);
}

double seconds_for(const Machine::Compute& costs, const Work& work) {
  if (work.phase == Work::Phase::chunk) {
    if (work.opcode == Opcode::attend) return costs.attend_tile;
    return matmul_chunk_seconds(costs, work.input, work.result.rows);
  }
  const Machine::Operation& cost = costs.operations.at(work.opcode);
  const bool streams = info(work.opcode).effects == Effects::stream_operands;
  // For so few tokens the warps divide the depth among them, and then have to add up their parts.
  constexpr int kMostNarrowTokens = 32;
  const bool narrow = work.opcode == Opcode::matmul && work.result.rows <= kMostNarrowTokens;
  const auto bytes = static_cast<double>((streams ? work.result : work.input).bytes());
  return cost.fixed + bytes / (narrow ? costs.matmul_narrow_rate : cost.rate);
}

}  // namespace

Task ComputeCore::run_step() {
  using Kind = ComputeRequest::Kind;
  ComputeProcess process(shared().program, site().sm, site().step, shared().values != nullptr);
  for (;;) {
    const ComputeRequest& request = process.next();
    at_instruction(request.pc);
    work(request.scalar_instructions * machine().compute.instruction);
    switch (request.kind) {
      case Kind::begin: work(machine().compute.start); break;
      case Kind::receive: co_await receive(process); break;
      case Kind::take: {
        const Ring& ring = channels().load_ports[request.port].ring;
        while (!ring.committed(request.ticket)) {
          co_await change(Wait::operand, load_unit(request.port));
        }
        wait_until(ring.arrival(request.ticket), Wait::operand);
        process.give(ring[request.ticket]);
        break;
      }
      case Kind::release:
        channels().load_ports[request.port].ring.release(request.ticket, clock());
        break;
      case Kind::reserve: co_await reserve(process, request); break;
      case Kind::publish: channels().store_ports[request.port].ring.commit(clock()); break;
      case Kind::work: work(seconds_for(machine().compute, request.work)); break;
      case Kind::end: co_return;
    }
  }
}

Task ComputeCore::receive(ComputeProcess& process) {
  Fifo<std::int32_t>& scalars = channels().scalars;
  co_await await_item(scalars, Wait::operand);
  process.give(scalars.front().item);
  work(machine().compute.receive);
  scalars.pop(clock());
}

Task ComputeCore::reserve(ComputeProcess& process, const ComputeRequest& request) {
  Ring& ring = channels().store_ports[request.port].ring;
  co_await await_room(ring, request.shape);
  process.give(ring.acquire(request.shape, clock()));
}

}  // namespace vdc::sim
