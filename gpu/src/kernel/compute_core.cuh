// The compute core: runs the compute stream.
#pragma once

#include "kernel/attend.cuh"
#include "kernel/matmul.cuh"
#include "kernel/vector_ops.cuh"

namespace vdc::gpu {

template <Build build>
class ComputeCore {
 public:
  VDC_DEVICE ComputeCore(const Launch& launch) : context_(launch) {}

  VDC_DEVICE void run() {
    do {
      run_stream();
    } while (context_.finish_step());
  }

 private:
  using Context = ComputeContext<build>;

  VDC_DEVICE void run_stream() {
    WarpStepper stepper({context_.layout().compute, context_.state().fetched[context_.warp()]},
                        blockIdx.x, context_.step());
    for (;;) {
      const Instruction* instruction = stepper.next();
      context_.at(stepper.pc());
      context_.require(instruction != nullptr, stepper.fault());
      switch (instruction->opcode) {
        case Opcode::end: return;
        case Opcode::receive:
          stepper.write(instruction->as<op::Receive>().to, context_.receive());
          continue;
        case Opcode::matmul: {
          const auto& op = instruction->as<op::Matmul>();
          Matmul<Context>(context_, op, stepper(op.depth)).run();
          break;
        }
        case Opcode::attend: attend(instruction->as<op::Attend>(), stepper); break;
        default: on_held_operands(*instruction, stepper);
      }
      // Scratch is free again, and a local result is whole.
      context_.sync();
      if (threadIdx.x == kComputeThreads - 1) add_relaxed(&context_.launch().grid->progress, 1);
    }
  }

  VDC_DEVICE void attend(const op::Attend& op, const WarpStepper& number) {
    const int head_dim = number(op.head_dim);
    if (head_dim <= 64) return Attend<Context, 8>(context_, op, number).run();
    if (head_dim <= 128) return Attend<Context, 16>(context_, op, number).run();
    Attend<Context, kMaxHeadDim / kGroupColumns>(context_, op, number).run();
  }

  /// The instructions that hold one or two buffers from start to finish.
  VDC_DEVICE void on_held_operands(const Instruction& instruction, const WarpStepper& number) {
    const Opcode opcode = instruction.opcode;
    const auto& as_merge = instruction.as<op::Merge>();
    const auto& as_argmax = instruction.as<op::Argmax>();
    const auto& as_add = instruction.as<op::Add>();  // the others have their buffers where it has
    const Operand result = as_add.out;
    Operand second = opcode == Opcode::argmax ? as_argmax.rivals : as_add.b;
    if (opcode == Opcode::merge) second = {};
    const Inlet first_inlet = context_.inlet(as_add.a);
    const Inlet second_inlet = context_.inlet(second);

    const Held a = context_.take(first_inlet);
    const Held b = context_.take(second_inlet);
    const DType type = result.result_type();
    BufferShape shape;
    switch (opcode) {
      case Opcode::norm: shape = rules::norm(type, a.shape(), b.shape()); break;
      case Opcode::rope: shape = rules::rope(type, a.shape(), b.shape()); break;
      case Opcode::add: shape = rules::add(type, a.shape(), b.shape()); break;
      case Opcode::silu_mul: shape = rules::silu_mul(type, a.shape(), b.shape()); break;
      case Opcode::merge:
        shape = rules::merge(type, a.shape(), number(as_merge.head_dim), number(as_merge.slices));
        break;
      default: shape = rules::argmax(type, a.shape(), b.shape());
    }
    const Held out = context_.reserve(result, shape);
    switch (opcode) {
      case Opcode::norm: norm(context_, out, a, b, instruction.as<op::Norm>().eps.real()); break;
      case Opcode::rope: rope(out, a, b); break;
      case Opcode::add: add(out, a, b); break;
      case Opcode::silu_mul: silu_mul(out, a, b); break;
      case Opcode::merge: merge(out, a, number(as_merge.head_dim), number(as_merge.slices)); break;
      default: argmax(context_, out, a, number(as_argmax.first), b);
    }
    out.hand_on();
    a.hand_on();
    b.hand_on();
  }

  Context context_;
};

}  // namespace vdc::gpu
