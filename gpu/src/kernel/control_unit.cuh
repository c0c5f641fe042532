// The control unit: runs the memory stream, hands each transfer to its port, and ends the step.
#pragma once

#include "kernel/addressing.cuh"

namespace vdc::gpu {

template <Build build>
class ControlUnit {
 public:
  VDC_DEVICE ControlUnit(const Launch& launch) : worker_(launch, Unit::control) {}

  VDC_DEVICE void run() {
    do {
      run_stream();
    } while (worker_.next_step(finish_step()));
  }

 private:
  VDC_DEVICE void run_stream() {
    const Declarations declarations = worker_.declarations();
    WarpStepper stepper({worker_.layout().memory, worker_.state().fetched[kComputeWarps]},
                        blockIdx.x, worker_.step());
    for (;;) {
      const Instruction* instruction = stepper.next();
      worker_.at(stepper.pc());
      worker_.require(instruction != nullptr, stepper.fault());
      const Opcode opcode = instruction->opcode;
      if (opcode == Opcode::end) return;
      if (opcode == Opcode::send) {
        push<ScalarEntry>(Unit::compute, worker_.layout().scalars, Wait::queue_full,
                          stepper(instruction->as<op::Send>().a));
        continue;
      }

      Command command;
      const Fault fault = decode(*instruction, stepper, declarations, command);
      worker_.require(fault == Fault::none, fault);
      if (opcode == Opcode::read) {
        if (command.counter != kNone) worker_.wait_for_counter(command.counter, command.signals);
        const Region& at = command.region;
        stepper.write(instruction->as<op::Read>().to,
                      declarations.read(command.tensor, at.plane, at.row, at.column));
      } else {
        dispatch(opcode == Opcode::load, command, Wait::queue_full);
      }
    }
  }

  VDC_DEVICE void dispatch(bool loads, const Command& command, Wait cause) {
    const SmLayout& layout = worker_.layout();
    const int port = command.port;
    push<CommandEntry>(loads ? load_unit(port) : store_unit(port),
                       (loads ? layout.load_ports[port] : layout.store_ports[port]).commands, cause,
                       OrderedCommand{command, stores_});
    if (!loads && command.opcode != Opcode::end) ++stores_;
  }

  template <class Entry, class Payload>
  VDC_DEVICE void push(Unit reader, QueueLayout queue, Wait cause, const Payload& payload) {
    Cursor cursor(from_lane(cursor_, static_cast<int>(reader)));
    Entry& entry = cursor.in<Entry>(queue);
    // A new barrier reads as if the phase before its first were complete.
    worker_.wait(cause, reader, entry.empty, cursor.phase() ^ 1U);
    if (lane() == 0) {
      entry.payload = payload;
      entry.full.arrive();
    }
    cursor.advance(queue);
    if (lane() == static_cast<int>(reader)) cursor_ = cursor.bits();
  }

  /// Returns whether another step follows.
  VDC_DEVICE bool finish_step() {
    const SmLayout& layout = worker_.layout();
#pragma unroll 1
    for (int port = -layout.load_port_count; port < layout.store_port_count; ++port) {
      const auto index = static_cast<std::uint8_t>(port < 0 ? -port - 1 : port);
      dispatch(port < 0, {.opcode = Opcode::end, .port = index, .pc = kNone}, Wait::barrier);
    }
    SmState& state = worker_.state();
    worker_.wait(Wait::barrier, Unit::control, state.drained, worker_.step_phase());
    // After the last step, the kernel's end is the barrier.
    const bool another = !worker_.last_step() && meet_other_sms();
    if (lane() == 0) {
      state.another_step = another;
      state.resumed.arrive();
    }
    return another;
  }

  /// The last SM to arrive latches the verdict for all. The fences carry every SM's stores of this
  /// step to every load of the next.
  VDC_DEVICE bool meet_other_sms() {
    GridState& grid = *worker_.launch().grid;
    const std::uint32_t ended = worker_.epoch() * 2;
    if (lane() == 0) {
      fence_device();
      if (atomicInc(&grid.arrivals, gridDim.x - 1) == gridDim.x - 1) {
        fence_device();
        atomicExch(&grid.verdict, ended + 1);
      }
    }
    __syncwarp();
    std::uint32_t verdict = 0;
    worker_.wait(Wait::barrier, Unit::control, [&] {
      verdict = load_acquire(&grid.verdict);
      return (verdict & ~1U) == ended;
    });
    return verdict != ended;
  }

  Worker<build, true> worker_;
  std::uint32_t cursor_ = 0;  ///< Each unit's lane holds the cursor of the queue to that unit.
  std::uint32_t stores_ = 0;
};

}  // namespace vdc::gpu
