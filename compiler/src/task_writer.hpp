// Writes a task's two streams in step with each other.
//
// A port delivers tiles in the order of its loads. So a load is only described at first, as a
// Source, and is written when the compute instruction that takes it is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <variant>
#include <vector>

#include "task.hpp"
#include "vdc/isa/operands.hpp"

namespace vdc::compiler {

/// A region of a tensor, to load or to store.
struct Transfer {
  Operand tensor;  ///< With its plane.
  Block block;
  Traffic traffic = Traffic::first;
  int tile_columns = 0;  ///< 0 for all.
  Operand row{};         ///< If given, it replaces `block.row`, and likewise ...
  Operand rows{};        ///< ... `block.rows`, which then bounds a tile's rows.
  Operand pages{};
  int tile_rows = 0;  ///< The height of the tensor's panels, if the block spans several.
  Block reach{};      ///< With `row`: all that it may touch, if other tasks depend on that.
  Operand column{};   ///< If given, these replace those of `block`, which then bounds them.
  Operand columns{};
  bool gathers = false;  ///< Whether each tile has all the rows, of several panels.
};

struct Local {
  int index = 0;
  BufferShape shape{};
  bool shared = false;  ///< It outlives the instruction that takes it.
  bool exact = false;   ///< Otherwise `shape` only bounds it.
};

using Source = std::variant<Transfer, Local>;

/// Where a result goes: to a tensor, or else to a local buffer.
struct Target {
  BufferShape shape;
  std::optional<Transfer> store{};
};

/// One operand for the tiles of two on the same port, of which the first may be left out.
inline Operand both(Operand first, Operand second) {
  return first.given() ? operand::bounded(second, first.bound().with(second.bound())) : second;
}

inline Operand exactly(Operand buffer, bool exact = true) {
  return operand::bounded(buffer, buffer.bound().exactly(exact));
}

/// Throws InputError if a program of so many instructions, up to this node's, is over the limit.
void refuse_if_too_large(const Graph& graph, const Node& node, std::size_t instructions);

class TaskWriter {
 public:
  TaskWriter(const Inputs& inputs, const std::vector<Tensor>& tensors);

  void begin_phase(Part part);
  /// Tasks from here on are dealt in turn to this node's SMs. Nodes of a phase that have the same
  /// SMs go on where the last one stopped.
  void deal_to(const Node& root);
  void begin_task();
  [[nodiscard]] int dealt() const { return deals_[deal_].tasks; }
  /// The next task goes to the SM that would get this one of a phase.
  void deal_from(int task) { deals_[deal_].tasks = task; }
  /// Makes the next task the `index`th of `count` that began at task `first`. If each SM gets
  /// several, those follow one another, and so make a loop.
  void deal_in_runs(int first, int index, int count);
  /// Skips an SM if need be, so that the next two tasks go to a pair.
  void deal_to_next_pair() { deal_from(round_up(dealt(), 2)); }
  /// Instructions from here on count towards this node.
  void serve(int node) { node_ = node; }
  [[nodiscard]] int phase() const { return phase_; }
  [[nodiscard]] Part part() const { return part_; }

  template <class Op>
  void control(const Op& op) {
    task().memory.push_back({Instruction::from(op), node_});
  }
  /// Reads row `row` + `base`. All of a row must come from one store.
  void read(Operand to, Operand tensor, int row, Register base = Register::zero,
            Operand column = operand::number(0));

  /// The branch of each stream.
  struct Skip {
    std::size_t memory = 0;
    std::size_t compute = 0;
  };
  /// Both streams pass over what is written until `end_skip`, if the control unit's register is
  /// below the bound.
  Skip skip_if_below(Register value, int bound);
  void end_skip(const Skip& skip);

  /// The task in hand, for lowerings that write branches and loops of their own.
  Task& task() { return lowered_.tasks.back(); }
  /// A register instruction for the compute stream.
  template <class Op>
  void steer(const Op& op) {
    task().compute.push_back({Instruction::from(op), node_});
  }
  /// Hands a number to the compute core, and returns the register that holds it there.
  Operand send(Operand value, Register to);

  /// Writes a load, and returns the operand that takes its tiles, `held` of them at a time.
  Operand load(const Transfer& transfer, int held = 1);
  /// The operand for a source that its instruction releases before it takes another.
  Operand take(const Source& source);
  /// The operands for sources that one instruction holds together, in operand order.
  std::vector<Operand> hold(std::vector<Source> sources);
  /// Writes the loads of a product, and returns the operands for its `x` and its weights. The
  /// tiles are as wide as suits `block_rows`, or with 0 the weights' panels. Over
  /// kMostNarrowTokens, a stored `x` should be `Traffic::shared`.
  std::pair<Operand, Operand> stream_product(Source x, Transfer weights, int block_rows = 0);
  /// Writes that product's instruction, whose result is stored: in bands, if it is larger than a
  /// block. The operands are the `b`, `c` and `d` of its epilogue, for all of the result.
  void finish_product(op::Matmul matmul, const Expression& epilogue,
                      const std::vector<Transfer>& operands, const Target& target);
  /// What that decides: the width of the weights' tiles, and the chunks of an `x` beside them.
  [[nodiscard]] int tile_columns(const Transfer& weights, const BufferShape& x,
                                 int block_rows = 0) const;
  void cut_into_chunks(Transfer& x, int tile_columns);
  [[nodiscard]] bool share_a_ring(const Transfer& a, const Transfer& b) const {
    return ring(a) == ring(b);
  }

  /// Writes a compute instruction, whose `out` this fills in, and the store that follows it.
  /// The local buffer that it returns is meaningful only for a target without a store.
  template <class Op>
  Local compute(const Op& op, const Target& target) {
    return compute(Instruction::from(op), target);
  }
  Local compute(Instruction instruction, const Target& target);
  Local copy(const Source& source, const Target& target);
  /// The sources are the expression's `a` to `d`.
  Local map(const Expression& expression, std::vector<Source> sources, const Target& target);
  /// For an instruction with several results: `store` writes the store of each, and then `write`
  /// the instruction, whose `out` names the port.
  [[nodiscard]] Operand next_store_port() const;
  void store(Operand port, const Target& target);
  void write(const Instruction& instruction);

  /// The operand that names an expression.
  Operand declare(const Expression& expression) {
    return vdc::declare(lowered_.expressions, expression);
  }

  /// The block of a fused value that this SM computed last, if `remember` was told of it.
  [[nodiscard]] std::optional<Local> recall(ValueId value, const Block& block) const;
  /// Keeps a local buffer until the next call on this SM, `forget`, or the end of the phase.
  Local remember(ValueId value, const Block& block, Local local);
  /// Frees that buffer, so that the next task's instructions, and so their code, are like this
  /// one's.
  void forget();

  Lowered finish() {
    lowered_.needs.conditional = std::ranges::any_of(lowered_.tasks, &Task::conditional);
    return std::move(lowered_);
  }

 private:
  struct Remembered {
    ValueId value = kNone;
    Block block;
    Local local;
  };

  struct Deal {
    SmRanges sms;
    int tasks = 0;
  };

  Local allocate(const BufferShape& shape);
  [[nodiscard]] Operand operand_for(const Transfer& transfer) const;
  /// Whether each of its tiles has the rows of `tile_shape`, and its columns are known.
  [[nodiscard]] bool is_even(const Transfer& transfer) const;
  /// Gives an input that is too large for a small ring its place between the weights.
  [[nodiscard]] Transfer with_room(Transfer transfer) const;
  Local to_local(const Transfer& transfer);
  void interleave(const Transfer& x, const Transfer& weights);
  void need_ring(const std::vector<const Transfer*>& held);
  [[nodiscard]] const Node& node() const { return inputs_->graph.nodes[node_]; }
  [[nodiscard]] int port(const Transfer& transfer) const;
  /// The port whose ring its tiles pass through. A pool counts as the first port's.
  [[nodiscard]] int ring(const Transfer& transfer) const;
  [[nodiscard]] BufferShape tile_shape(const Transfer& transfer) const;
  template <class Op>
  Step region_step(Op op, const Transfer& transfer) const;

  const Inputs* inputs_;
  const std::vector<Tensor>* tensors_;
  bool wide_;  ///< Whether any product is. Shared memory then goes to two large rings.
  Lowered lowered_;
  Part part_{};
  int phase_ = -1;
  std::vector<Deal> deals_;  ///< Of this phase.
  int deal_ = 0;
  int node_ = 0;
  std::size_t instructions_ = 0;        ///< In the tasks before this one.
  std::vector<bool> local_in_use_;      ///< In this task.
  std::vector<int> taken_locals_;       ///< Free again after the next compute instruction.
  std::vector<Remembered> remembered_;  ///< For each SM.
};

}  // namespace vdc::compiler
