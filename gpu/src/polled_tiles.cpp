// Lists the tiles of all polled loads, and compares them with what each operand declares.
#include "polled_tiles.hpp"

#include <algorithm>

#include "vdc/isa/geometry.hpp"
#include "vdc/isa/opcode_info.hpp"

namespace vdc::gpu {
namespace {

int constant(Operand number) { return number.reg == Register::zero ? number.value : 0; }

int rows_of_tiles(const op::Load& load, const TensorShape& shape) {
  const int rows = constant(load.rows);
  const bool in_one_panel = load.row.reg == Register::zero && !load.pages.given() &&
                            load.row.value % shape.panel_rows + rows <= shape.panel_rows;
  return rows == 1 || in_one_panel ? rows : 0;
}

/// Of the last tile of a product's weights: 0 if it is like the others, and kNone if not known.
int last_columns(const KnownOperands& operands) {
  Instruction known;
  std::ranges::transform(operands, known.operands.begin(), &KnownOperand::operand);
  const auto& matmul = known.as<op::Matmul>();
  const int depth = constant(matmul.depth);
  const int each = matmul.weights.bound().columns();
  const TileBound x = matmul.x.bound();
  if (depth <= 0 || each == 0 || !x.exact()) return kNone;
  return x.columns() >= depth || x.columns() % each == 0 ? depth % each : kNone;
}

}  // namespace

PolledTiles::PolledTiles(const Program& program) {
  for (const Group& group : program.groups) {
    for (const Instruction& instruction : group.memory.instructions) {
      if (instruction.opcode != Opcode::load) continue;
      const auto& load = instruction.as<op::Load>();
      const Tensor& tensor = program.tensors[load.tensor.id];
      if (!tensor.polled) continue;
      const auto add = [&](int columns) {
        const BufferShape most{tensor.shape.type, constant(load.rows), columns};
        if (most.rows > 0 && columns > 0 && most.bytes() < kSmallestFetchedTile) return;
        tiles_.insert({load.port.id, most.type, rows_of_tiles(load, tensor.shape), columns});
      };
      const int all = constant(load.columns);
      const int each = load.tile.given() ? std::min(constant(load.tile), all) : all;
      add(each);
      if (each > 0 && all % each != 0) add(all % each);
    }
  }
}

Fetches PolledTiles::fetches(Opcode opcode, const KnownOperands& operands) const {
  Fetches fetches;
  const bool product = opcode == Opcode::matmul;
  int buffers = 0;
  for (std::size_t slot = 0; const OperandInfo& info : opcode_info(opcode).operands) {
    const KnownOperand& operand = operands.at(slot++);
    if (info.type != OperandType::buffer) continue;
    if (++buffers == 1) {
      fetches.first = may_reach(operand, product ? kNone : 0);
    } else if (product && buffers == 2) {
      fetches.weights = may_reach(operand, last_columns(operands));
    } else {
      fetches.others = fetches.others || may_reach(operand, 0);
    }
  }
  return fetches;
}

bool PolledTiles::may_reach(const KnownOperand& buffer, int last) const {
  const Operand& operand = buffer.operand;
  if (buffer.kind && (!operand.given() || operand.kind == Operand::Kind::local)) return false;
  const TileBound bound = operand.bound();
  if (bound.columns() > 0 && bound.shape().bytes() < kSmallestFetchedTile) return false;
  const auto suits = [](int size, int declared, bool exactly) {
    return size == 0 || declared == 0 || (exactly ? size == declared : size <= declared);
  };
  return std::ranges::any_of(tiles_, [&](const Tile& tile) {
    return (!buffer.id || tile.port == operand.id) &&
           (!bound.has_type() || tile.type == bound.type()) &&
           suits(tile.rows, bound.rows(), bound.exact()) &&
           (tile.columns == last ||
            suits(tile.columns, bound.columns(), bound.exact() && last != kNone));
  });
}

}  // namespace vdc::gpu
