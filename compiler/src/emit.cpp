// Joins each SM's tasks into its two streams, with each repeat as a loop.
#include <algorithm>

#include "task.hpp"
#include "vdc/isa/operands.hpp"

namespace vdc::compiler {
namespace {

using operand::number;

class StreamWriter {
 public:
  explicit StreamWriter(const Graph& graph) : graph_(&graph) {}

  void add(const Task& task, const std::vector<Step>& steps) {
    enter(task.part);
    phase_ = task.phase;
    if (task.conditional) add_waits_ahead(steps);
    const int first = size();
    std::vector<int> place;  // of each step's first instruction, and of the task's end
    for (const Step& step : steps) {
      place.push_back(size());
      node_ = step.node;
      if (task.conditional || (step.waits.empty() && step.signals.empty())) {
        push(step.instruction);
      } else if (!step.waits.empty()) {
        add_waiting(step.instruction, step.waits);
      } else {
        add_signalling(step.instruction.as<op::Store>(), step.signals);
      }
    }
    place.push_back(size());
    for (int pc = first; pc < size(); ++pc) {
      for (Operand& operand : stream_.instructions[pc].operands) {
        if (operand.kind == Operand::Kind::label) operand.value = place[operand.value];
      }
    }
    if (task.conditional) add_signals_behind(steps);
  }

  Stream finish() {
    leave();
    node_ = phase_ = kNone;
    push(Instruction::from(op::End{}));
    return std::move(stream_);
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(stream_.instructions.size()); }

  void push(const Instruction& instruction) {
    stream_.instructions.push_back(instruction);
    stream_.origins.push_back({.operator_index = node_, .phase = phase_});
  }

  void enter(Part part) {
    if (part == part_) return;
    leave();
    if (part.repeated() && has_looped_) {
      node_ = phase_ = kNone;
      push(Instruction::from(op::Set{number(kLayerRegister), number(0)}));
    }
    loop_top_ = size();
    part_ = part;
  }

  void leave() {
    if (!part_.repeated()) return;
    node_ = phase_ = kNone;
    push(Instruction::from(op::Loop{number(kLayerRegister), number(graph_->passes(part_)),
                                    operand::label(loop_top_)}));
    has_looped_ = true;
  }

  /// An instruction has room for one wait. A load of no rows carries each further one.
  void add_waiting(const Instruction& instruction, const std::vector<Operand>& waits) {
    for (const Operand& wait : waits) {
      if (instruction.opcode == Opcode::read) {
        auto read = instruction.as<op::Read>();
        read.wait = wait;
        push(Instruction::from(read));
        continue;
      }
      auto load = instruction.as<op::Load>();
      load.wait = wait;
      if (&wait != &waits.back()) {
        load.rows = number(0);
        load.wait_step = {};
      }
      push(Instruction::from(load));
      stream_.instructions.back().opcode = instruction.opcode;
    }
  }

  void add_signalling(op::Store store, const std::vector<Signal>& signals) {
    for (const Signal& signal : signals) {
      store.signal = signal.counter;
      store.amount = signal.amount == 1 ? Operand{} : number(signal.amount);
      push(&signal == &signals.front()
               ? Instruction::from(store)
               : Instruction::from(op::Signal{store.port, store.signal, store.amount}));
    }
  }

  /// A port keeps the order of its commands, so a load of no rows holds back those that follow. It
  /// names no register of the task, since none has its value yet.
  void add_waits_ahead(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      if (step.waits.empty()) continue;
      node_ = step.node;
      if (step.instruction.opcode == Opcode::read) {
        add_waiting(step.instruction, step.waits);
        continue;
      }
      op::Load load = step.instruction.as<op::Load>();
      if (load.column.reg != Register::zero || load.columns.reg != Register::zero) {
        load.column = number(step.touched.column);
        load.columns = number(step.touched.columns);
      }
      add_waiting(Instruction::from(op::Load{load.port, operand::tensor(load.tensor.id, number(0)),
                                             number(0), number(0), load.column, load.columns}),
                  step.waits);
    }
  }

  void add_signals_behind(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      for (const Signal& signal : step.signals) {
        node_ = step.node;
        push(Instruction::from(op::Signal{step.instruction.as<op::Store>().port, signal.counter,
                                          signal.amount == 1 ? Operand{} : number(signal.amount)}));
      }
    }
  }

  const Graph* graph_;
  Stream stream_;
  Part part_{};
  bool has_looped_ = false;
  int loop_top_ = 0;
  int node_ = kNone;
  int phase_ = kNone;
};

}  // namespace

std::vector<Group> emit_groups(const Inputs& inputs, const std::vector<Task>& tasks) {
  int sms = 0;
  for (const Task& task : tasks) sms = std::max(sms, task.sm + 1);
  if (inputs.paired()) sms = round_up(sms, 2);  // an idle partner needs the capacities too
  const StreamWriter empty(inputs.graph);
  std::vector<StreamWriter> memory(sms, empty);
  std::vector<StreamWriter> compute(sms, empty);
  for (const Task& task : tasks) {
    memory[task.sm].add(task, task.memory);
    compute[task.sm].add(task, task.compute);
  }
  std::vector<Group> groups(sms);
  for (int sm = 0; sm < sms; ++sm)
    groups[sm] = {sm, 1, {}, memory[sm].finish(), compute[sm].finish()};
  return groups;
}

}  // namespace vdc::compiler
