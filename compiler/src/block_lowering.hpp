// Lowers one block of one value, together with all that is fused into it.
#pragma once

#include <map>
#include <string>

#include "experts_lowering.hpp"
#include "task_writer.hpp"

namespace vdc::compiler {

/// What `OperatorDefinition::lower_block` is to compute, and where to.
struct BlockRequest {
  Block block;
  Target target;
  Traffic traffic = Traffic::first;  ///< That of the node's first input.
};

class BlockLowering {
 public:
  BlockLowering(const Inputs& inputs, const Fusion& fusion, Storage& storage);

  [[nodiscard]] const Inputs& inputs() const { return *inputs_; }
  [[nodiscard]] const Graph& graph() const { return inputs_->graph; }
  [[nodiscard]] const Fusion& fusion() const { return *fusion_; }
  [[nodiscard]] const Storage& storage() const { return *storage_; }
  TaskWriter& writer() { return writer_; }
  ExpertsLowering& experts() { return experts_; }
  [[nodiscard]] const ExpertsLowering& experts() const { return experts_; }

  /// Starts a task on the next SM.
  void begin_task(const Node& node);
  void serve(const Node& node) { writer_.serve(fusion_->producer(node.out)); }

  /// The tensor and plane of a stored value, as seen from the part being lowered.
  [[nodiscard]] Operand tensor(ValueId value) const;
  /// A tensor that carries a node's partial results from its first phase to its second.
  Operand add_partials(const Node& node, TensorShape shape);
  /// Any tensor of a node's own. This gives it its name. It has a plane for each layer, or one.
  Operand add_tensor(const Node& node, std::string_view suffix, Tensor tensor);

  /// How often the part being lowered runs in a step.
  [[nodiscard]] int layers() const;

  /// A block of a value: a load if it is stored, and otherwise instructions that compute it.
  Source source(ValueId value, const Block& block, Traffic traffic = Traffic::first);
  /// The same, for a block that this SM will need again.
  Source shared_source(ValueId value, const Block& block, Traffic traffic = Traffic::first);
  /// Computes a block of any value that works block by block, or copies a stored one, to a target.
  void write(ValueId value, const Block& block, const Target& target);
  /// Computes a block of a stored value whose operator works block by block, and stores it.
  void store(const Node& node, const Block& block);
  [[nodiscard]] Target stored(ValueId value, const Block& block) const;

  /// The task's stores since the last call write this rank's copy of their tensor.
  void send_to(int rank);

  /// Whether tasks 2n and 2n + 1 of a root must have the same tokens, which they load together.
  [[nodiscard]] bool runs_in_pairs(const Node& root) const;

  /// The parts of the depth that this rank multiplies: 1 for all but a product that is split by k.
  [[nodiscard]] int parts(const Node& node) const;
  /// The parts that are added, which may come from all ranks.
  [[nodiscard]] int slots(const Node& node) const;
  /// Those among the root and what is fused into it, and the `experts`: all that take two phases.
  [[nodiscard]] std::vector<const Node*> split_products(const Node& root) const;
  /// Computes one part of a block of such a product, and stores it.
  void store_part(const Node& node, const Block& block, int part);

  /// A register with the positions that a sequence had before this step.
  Register past(int sequence);

  /// For the rest of this task, which decodes, row 0 and sequence 0 stand for the one that a
  /// register names. It is below `sequences`.
  void choose_sequence_by(Register chosen, int sequences);

  /// The operands for sources that the node's next instruction holds together.
  std::vector<Operand> hold(const Node& node, std::vector<Source> sources);
  /// Computes the instruction, and adds the node's bias if it has one.
  Local with_bias(const Instruction& instruction, const Node& node, const Block& block,
                  const Target& target);

  Local product(const Node& node, const Block& block, const Target& target);
  /// Which input of an expression can be a `matmul` whose epilogue it is, or kNone.
  [[nodiscard]] int product_among_inputs(const Node& node) const;
  /// Writes the loads of that input's product, and returns the instruction that takes them.
  op::Matmul begin_product(ValueId value, const Block& block);
  /// Computes that instruction. The sources are the expression's `b`, `c` and `d`.
  Local with_epilogue(op::Matmul matmul, const Expression& expression, std::vector<Source> sources,
                      const Target& target);
  /// Whether it is an `add` of two products that one `matmul` can take, one behind the other.
  [[nodiscard]] bool joins_products(const Node& node) const;
  Local joined_products(const Node& node, const Block& block, const Target& target);
  op::Matmul multiply_both(const Node& node, const Block& block);

 private:
  Local compute(const Node& node, const BlockRequest& request);
  /// Writes the loads for these columns of the depth, and returns the instruction that takes them.
  op::Matmul multiply(const Node& node, const Block& block, int begin, int end);
  /// Where one part of a block of a product lies.
  Transfer partial(const Node& node, const Block& block, int slot);
  /// Writes all that adds a block's parts but for the last instruction, which it returns.
  Instruction sum_parts(const Node& node, const Block& block);
  /// Computes and stores a block of a root that `leaves_in_bands`.
  void store_bands(const Node& root, const Block& block);
  /// Whether the node is a wide product that streams its tokens.
  [[nodiscard]] bool streams_tokens(const Node& node) const;

  const Inputs* inputs_;
  const Fusion* fusion_;
  Storage* storage_;
  TaskWriter writer_;
  ExpertsLowering experts_{*this};
  std::map<ValueId, Operand> partial_products_;
  int block_rows_ = 0;  ///< Of the weights in a whole block of this task's root, and its tokens.
  int block_tokens_ = 0;
  /// What an SM's register of `past` holds: since which task's root and phase, and of which
  /// sequence.
  struct KnownPast {
    const Node* root = nullptr;
    int phase = kNone;
    int sequence = kNone;
  };
  std::vector<KnownPast> past_of_;  ///< For each SM.
  Register chosen_sequence_ = Register::zero;
  int choice_of_sequences_ = 0;
};

/// What a block of a result takes of an input of which one row or one column may serve all.
Block part_for(const Value& input, const Block& block);

/// The elements of a block of `value`, such that each of the root's SMs gets one if it fits.
std::int64_t block_elements(const Inputs& inputs, const Node& root, const Value& value,
                            int bytes_each);
/// `columns`, rounded to at least one whole span and at most a row.
int whole_spans(std::int64_t columns, int span, const Value& value);
/// The columns of `value` that a task of the root takes: its `block`, or else about those wanted.
int settle_block(const Inputs& inputs, const Node& root, const Value& value, int span,
                 std::int64_t wanted);

/// A node with split products begins in one phase and finishes in the next. Others only begin.
enum class Work : std::uint8_t { begin, finish };

using Roots = std::vector<const Node*>;

/// Lowers nodes that work by block. They take turns, a task on each SM at a time.
void lower_blocks(BlockLowering& lowering, std::span<const Roots> turns, Work work);

/// What a node's first phase leaves for its second.
struct Partials {
  Operand tensor;
  int first_task = 0;  ///< Of the node, in the first phase.
};

/// Lowers `attention`. Returns the tensor of partial results, if it needs `lower_merge` next.
Operand lower_attention(BlockLowering& lowering, const Node& node);
void lower_merge(BlockLowering& lowering, const Node& node, const Partials& partials);

}  // namespace vdc::compiler
