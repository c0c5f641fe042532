// Loads, stores and local buffers of a task, and what they ask of shared memory.
#include "task_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "cost_model.hpp"
#include "vdc/isa/ring.hpp"
#include "vdc/support/error.hpp"

namespace vdc::compiler {

using operand::number;

namespace {

/// Steps through a product's columns where both its operands share a ring.
constexpr Register kColumnRegister = general_register(kGeneralRegisters - 1);

/// Of all SMs together. Every task is written out before any become loops, so a huge activation
/// would exhaust memory.
constexpr std::size_t kMostInstructions = std::size_t{1} << 22;

int sm_of_task(const SmRanges& ranges, int task) {
  int place = task % count_sms(ranges);
  auto range = ranges.begin();
  for (; place > range->last - range->first; ++range) place -= range->last - range->first + 1;
  return range->first + place;
}

}  // namespace

void refuse_if_too_large(const Graph& graph, const Node& node, std::size_t instructions) {
  if (instructions <= kMostInstructions) return;
  throw InputError(
      fmt::format("'{}' is too large: its program passes the limit of {} instructions at '{}'",
                  graph.name, kMostInstructions, graph.values[node.out].name));
}

TaskWriter::TaskWriter(const Inputs& inputs, const std::vector<Tensor>& tensors)
    : inputs_(&inputs), tensors_(&tensors), wide_(most_tokens(inputs.graph) > kMostNarrowTokens) {
  lowered_.needs.weights_reused = reuses_weights(inputs.graph);
  lowered_.needs.load_ring_bytes.resize(inputs.schedule.load_ports);
}

void TaskWriter::begin_phase(Part part) {
  part_ = part;
  if (phase_ < 0 || !deals_.empty()) ++phase_;
  deals_.clear();
  remembered_.assign(inputs_->machine.sms, {});
}

void TaskWriter::deal_to(const Node& root) {
  const SmRanges sms = inputs_->choices.sms(root);
  deal_ = static_cast<int>(std::ranges::find(deals_, sms, &Deal::sms) - deals_.begin());
  if (deal_ == std::ssize(deals_)) deals_.push_back({sms});
}

void TaskWriter::deal_in_runs(int first, int index, int count) {
  const std::int64_t sms = count_sms(deals_[deal_].sms);
  deal_from(first + (count > 2 * sms ? static_cast<int>(index * sms / count) : index));
}

void TaskWriter::begin_task() {
  if (!lowered_.tasks.empty()) instructions_ += task().memory.size() + task().compute.size();
  refuse_if_too_large(inputs_->graph, node(), instructions_);
  const int sm = sm_of_task(deals_[deal_].sms, deals_[deal_].tasks++);
  lowered_.tasks.push_back({sm, phase_, part_});
  local_in_use_.assign(kMaxLocals, false);
  if (remembered_[sm].value != kNone) local_in_use_[remembered_[sm].local.index] = true;
}

void TaskWriter::read(Operand to, Operand tensor, int row, Register base, Operand column) {
  control(op::Read{.to = to, .tensor = tensor, .row = number(base, row), .column = column});
  task().memory.back().tensor = tensor.id;
  task().memory.back().touched = {row, 1, 0, 1};
}

Operand TaskWriter::send(Operand value, Register to) {
  control(op::Send{value});
  task().compute.push_back({Instruction::from(op::Receive{number(to)}), node_});
  return number(to);
}

TaskWriter::Skip TaskWriter::skip_if_below(Register value, int bound) {
  task().conditional = true;
  const op::Branch branch{send(number(value), value), number(bound), operand::label(0)};
  const Skip skip{task().memory.size(), task().compute.size()};
  control(branch);
  steer(branch);
  return skip;
}

void TaskWriter::end_skip(const Skip& skip) {
  const auto aim = [](std::vector<Step>& steps, std::size_t place) {
    auto branch = steps[place].instruction.as<op::Branch>();
    branch.label = operand::label(static_cast<int>(steps.size()));
    steps[place].instruction = Instruction::from(branch);
  };
  aim(task().memory, skip.memory);
  aim(task().compute, skip.compute);
}

int TaskWriter::port(const Transfer& transfer) const {
  const std::optional<int> chosen = inputs_->choices.of(node()).port;
  if (chosen && (transfer.traffic == Traffic::stream || !streams(node()))) return *chosen;
  return port_for(transfer.traffic, inputs_->schedule);
}

int TaskWriter::ring(const Transfer& transfer) const {
  return inputs_->schedule.allocation == Allocation::rings ? port(transfer) : 0;
}

BufferShape TaskWriter::tile_shape(const Transfer& transfer) const {
  const int columns = transfer.block.columns;
  return {(*tensors_)[transfer.tensor.id].shape.type,
          transfer.tile_rows > 0 ? transfer.tile_rows : transfer.block.rows,
          transfer.tile_columns > 0 ? std::min(transfer.tile_columns, columns) : columns};
}

template <class Op>
Step TaskWriter::region_step(Op op, const Transfer& transfer) const {
  const Block& block = transfer.block;
  op.tensor = transfer.tensor;
  op.row = transfer.row.given() ? transfer.row : number(block.row);
  op.rows = transfer.rows.given() ? transfer.rows : number(block.rows);
  op.column = transfer.column.given() ? transfer.column : number(block.column);
  op.columns = transfer.columns.given() ? transfer.columns : number(block.columns);
  op.pages = transfer.pages;
  return {Instruction::from(op), node_, transfer.tensor.id,
          transfer.row.given() ? transfer.reach : block};
}

Operand TaskWriter::load(const Transfer& transfer, int held) {
  op::Load load{.port = operand::load_port(port(transfer))};
  const int tile_columns = tile_shape(transfer).columns;
  if (tile_columns < transfer.block.columns) load.tile = number(tile_columns);
  task().memory.push_back(region_step(load, transfer));
  if (transfer.gathers) task().memory.back().instruction.opcode = Opcode::gather;
  need_ring(std::vector(held, &transfer));
  std::vector<int>& streaming = lowered_.needs.streaming_ports;
  if (transfer.traffic == Traffic::stream && std::ranges::count(streaming, load.port.id) == 0) {
    streaming.insert(std::ranges::upper_bound(streaming, load.port.id), load.port.id);
  }
  return operand_for(transfer);
}

bool TaskWriter::is_even(const Transfer& transfer) const {
  if (transfer.rows.given() || transfer.columns.given()) return false;
  const Block& block = transfer.block;
  const int panel_rows = (*tensors_)[transfer.tensor.id].shape.panel_rows;
  if (transfer.tile_rows > 0) return block.rows % transfer.tile_rows == 0 && !transfer.row.given();
  // Only a page table cuts rows that a register chooses.
  if (transfer.row.given()) return transfer.gathers || block.rows == 1 || !transfer.pages.given();
  return transfer.gathers || block.row % panel_rows + block.rows <= panel_rows;
}

Operand TaskWriter::operand_for(const Transfer& transfer) const {
  const BufferShape tile = tile_shape(transfer);
  const bool exact = is_even(transfer) && transfer.block.columns % tile.columns == 0;
  return operand::bounded(operand::load_port(port(transfer)), TileBound(tile).exactly(exact));
}

// Each tile after the first may have to skip the ring's end, which wastes less than its own size.
void TaskWriter::need_ring(const std::vector<const Transfer*>& held) {
  std::vector<std::int64_t>& needs = lowered_.needs.load_ring_bytes;
  for (int index = 0; index < static_cast<int>(needs.size()); ++index) {
    std::int64_t bytes = 0;
    std::int64_t skipped = 0;
    for (const Transfer* transfer : held) {
      if (ring(*transfer) != index) continue;
      const std::int64_t tile = aligned_bytes(tile_shape(*transfer).bytes());
      if (bytes > 0) skipped = std::max(skipped, tile);
      bytes += tile;
    }
    needs[index] = std::max(needs[index], bytes + skipped);
  }
}

Transfer TaskWriter::with_room(Transfer transfer) const {
  const bool has_large_ring = port(transfer) == port_for(Traffic::shared, inputs_->schedule);
  if (wide_ && !has_large_ring && tile_shape(transfer).bytes() > inputs_->budget.block_bytes / 8) {
    transfer.traffic = Traffic::bulky;
  }
  return transfer;
}

Operand TaskWriter::take(const Source& source) {
  if (const auto* transfer = std::get_if<Transfer>(&source)) return load(with_room(*transfer));
  const auto& local = std::get<Local>(source);
  if (!local.shared) taken_locals_.push_back(local.index);
  return operand::bounded(operand::local(local.index), TileBound(local.shape).exactly(local.exact));
}

Local TaskWriter::to_local(const Transfer& transfer) {
  return copy(transfer, {tile_shape(transfer)});
}

std::vector<Operand> TaskWriter::hold(std::vector<Source> sources) {
  std::vector<int> tiles(inputs_->schedule.load_ports);
  std::vector<const Transfer*> held;
  for (Source& source : sources) {
    auto* transfer = std::get_if<Transfer>(&source);
    if (transfer == nullptr) continue;
    *transfer = with_room(*transfer);
    if (++tiles[port(*transfer)] > inputs_->schedule.queue_depth) {
      source = to_local(*transfer);
    } else {
      held.push_back(transfer);
    }
  }
  need_ring(held);
  std::vector<Operand> operands(sources.size());
  std::transform(sources.begin(), sources.end(), operands.begin(),
                 [&](const Source& source) { return take(source); });
  return operands;
}

int TaskWriter::tile_columns(const Transfer& weights, const BufferShape& x, int block_rows) const {
  const int own = block_rows > 0 ? block_rows : (*tensors_)[weights.tensor.id].shape.panel_rows;
  const std::int64_t tile_bytes =
      inputs_->choices.of(node()).tile_bytes.value_or(inputs_->budget.tile_bytes);
  return tile_depth(tile_bytes, own, x.rows, (*tensors_)[weights.tensor.id].shape.type, x.type);
}

void TaskWriter::cut_into_chunks(Transfer& x, int tile_columns) {
  Needs& needs = lowered_.needs;
  if (x.traffic == Traffic::shared) {
    x.tile_columns = tile_columns;
    needs.wide_chunk_bytes = std::max(needs.wide_chunk_bytes, aligned_bytes(tile_shape(x).bytes()));
    return;
  }
  const std::int64_t block_bytes = inputs_->budget.block_bytes;
  const std::int64_t per_tile = BufferShape{tile_shape(x).type, x.block.rows, tile_columns}.bytes();
  x.tile_columns = 0;
  if (!wide_ && tile_shape(x).bytes() <= block_bytes) return;  // one trip to L2 brings all of it
  const auto tiles = std::max<std::int64_t>(1, block_bytes / 4 / per_tile);
  x.tile_columns = static_cast<int>(tiles) * tile_columns;
  // Two chunks take turns, unless they are small, or each lasts for less than L2's latency.
  const std::int64_t chunk_bytes = aligned_bytes(tile_shape(x).bytes());
  const std::int64_t ring_chunks =
      tiles > 1 ? std::clamp<std::int64_t>(block_bytes * 3 / 4 / chunk_bytes, 2, 4) : 3;
  needs.chunk_ring_bytes = std::max(needs.chunk_ring_bytes, ring_chunks * chunk_bytes);
}

std::pair<Operand, Operand> TaskWriter::stream_product(Source x, Transfer weights, int block_rows) {
  const auto* streamed = std::get_if<Transfer>(&x);
  // A local x takes no room in a ring.
  const BufferShape chunk =
      streamed != nullptr ? tile_shape(*streamed) : BufferShape{DType::bf16, 1};
  weights.tile_columns = tile_columns(weights, chunk, block_rows);
  if (streamed != nullptr && share_a_ring(*streamed, weights)) {
    // A tile of x would pin the ring while the weights pass through it.
    if (tile_shape(*streamed).bytes() > 2 * inputs_->budget.block_bytes) {
      interleave(*streamed, weights);
      Transfer chunks = *streamed;
      chunks.tile_columns = weights.tile_columns;
      return {exactly(operand_for(chunks), is_even(chunks)),
              exactly(operand_for(weights), is_even(weights))};
    }
    x = to_local(*streamed);
  }
  auto* chunks = std::get_if<Transfer>(&x);
  if (chunks != nullptr) cut_into_chunks(*chunks, weights.tile_columns);
  // Exact sizes allow for a product's last tile, which is what is left.
  const Operand x_operand = chunks != nullptr ? exactly(load(*chunks), is_even(*chunks)) : take(x);
  return {x_operand, exactly(load(weights), is_even(weights))};
}

void TaskWriter::finish_product(op::Matmul matmul, const Expression& epilogue,
                                const std::vector<Transfer>& operands, const Target& target) {
  const BufferShape& whole = target.shape;
  std::int64_t row_bytes = BufferShape{whole.type, 1, whole.columns}.bytes();
  for (const Transfer& operand : operands) {
    if (operand.block.rows > 1)
      row_bytes = std::max(row_bytes, tile_shape(operand).bytes() / whole.rows);
  }
  const auto steps = static_cast<int>(inputs_->budget.block_bytes / (kBandStep * row_bytes));
  const int band = std::min(std::max(steps, 1) * kBandStep, whole.rows);
  const auto band_of = [&](Transfer transfer, int first, int rows) {
    if (transfer.block.rows < whole.rows) return transfer;  // one row serves all
    transfer.block.row += first;
    transfer.block.rows = rows;
    if (transfer.row.given()) transfer.row.value += first;
    return transfer;
  };
  // The last band may be shorter, and must come through the same ports.
  std::vector<Transfer> inputs;
  for (Transfer operand : operands) {
    operand.traffic = with_room(band_of(operand, 0, band)).traffic;
    inputs.push_back(operand);
  }

  const Operand out = next_store_port();
  std::array<Operand, kMaxHeldOperands - 1> in{};
  for (int first = 0; first < whole.rows; first += band) {
    const int rows = std::min(band, whole.rows - first);
    std::vector<Transfer> parts;
    std::vector<const Transfer*> held;
    parts.reserve(inputs.size());
    for (const Transfer& input : inputs) {
      held.push_back(&parts.emplace_back(band_of(input, first, rows)));
      Operand& operand = in.at(held.size() - 1);
      operand = both(operand, load(*held.back()));
    }
    need_ring(held);
    store(out, {{whole.type, rows, whole.columns}, band_of(target.store.value(), first, rows)});
  }
  matmul.out = operand::result(out, whole.type);
  if (epilogue != Expression{} || !operands.empty()) matmul.expr = declare(epilogue);
  std::tie(matmul.b, matmul.c, matmul.d) = std::tie(in[0], in[1], in[2]);
  if (band < whole.rows) {
    matmul.band = number(band);
    std::int64_t& largest = lowered_.needs.band_bytes;
    largest = std::max(largest, BufferShape{whole.type, band, whole.columns}.bytes());
  }
  write(Instruction::from(matmul));
}

// Loads a chunk of x and a tile of weights in turn: the first pair, a loop, and what is left over.
void TaskWriter::interleave(const Transfer& x, const Transfer& weights) {
  if (port(x) == port(weights) && inputs_->schedule.queue_depth < 2) {
    throw InputError(fmt::format(
        "with this many tokens, '{}' holds two tiles of one port at once: its weights need a port "
        "of their own, or schedule.queue_depth must be at least 2",
        inputs_->graph.values[node().out].name));
  }
  const int first = weights.block.column;
  const int depth = weights.block.columns;
  const int tile = std::min(weights.tile_columns, depth);
  const auto load_pair = [&](Operand column, int columns) {
    std::array pair{x, weights};
    for (Transfer& transfer : pair) {
      const Block whole = transfer.block;
      transfer.block.columns = columns;
      load(transfer);
      Step& step = task().memory.back();
      auto patched = step.instruction.as<op::Load>();
      patched.column = column;
      step.instruction.operands = Instruction::from(patched).operands;
      step.touched = whole;
    }
    need_ring({pair.data(), &pair[1]});
  };

  const int whole_tiles_end = first + depth / tile * tile;
  load_pair(number(first), tile);
  if (whole_tiles_end > first + tile) {
    const Operand column = number(kColumnRegister);
    control(op::Set{column, number(first + tile)});
    const Operand top = operand::label(static_cast<int>(task().memory.size()));
    load_pair(column, tile);
    control(op::IAdd{column, column, number(tile)});
    control(op::Branch{column, number(whole_tiles_end), top});
  }
  if (depth % tile > 0) load_pair(number(whole_tiles_end), depth % tile);
}

// The first free buffer, so that like tasks have the same instructions on every SM.
Local TaskWriter::allocate(const BufferShape& shape) {
  std::vector<std::int32_t>& sizes = lowered_.needs.local_bytes;
  const auto wanted = static_cast<std::int32_t>(aligned_bytes(shape.bytes()));
  const auto best =
      static_cast<int>(std::ranges::find(local_in_use_, false) - local_in_use_.begin());
  if (best == std::ssize(sizes)) sizes.push_back(0);
  sizes[best] = std::max(sizes[best], wanted);
  local_in_use_[best] = true;
  return {best, shape};
}

Operand TaskWriter::next_store_port() const {
  return operand::store_port((dealt() + phase_) % inputs_->schedule.store_ports);
}

void TaskWriter::store(Operand port, const Target& target) {
  task().memory.push_back(region_step(op::Store{.port = port}, target.store.value()));
  Needs& needs = lowered_.needs;
  needs.result_bytes = std::max(needs.result_bytes, aligned_bytes(target.shape.bytes()));
}

void TaskWriter::write(const Instruction& instruction) {
  task().compute.push_back({instruction, node_});
  for (const int index : taken_locals_) local_in_use_[index] = false;
  taken_locals_.clear();
}

Local TaskWriter::compute(Instruction instruction, const Target& target) {
  Local local = target.store ? Local{} : allocate(target.shape);
  local.exact = std::ranges::all_of(instruction.operands, [](const Operand& operand) {
    const bool is_buffer =
        operand.kind == Operand::Kind::load_port || operand.kind == Operand::Kind::local;
    return !is_buffer || operand.bound().exact();
  });
  const Operand out = target.store ? next_store_port() : operand::local(local.index);
  if (target.store) store(out, target);
  instruction.operands[0] = operand::result(out, target.shape.type);
  write(instruction);
  return local;
}

Local TaskWriter::copy(const Source& source, const Target& target) {
  return compute(op::Add{.a = take(source)}, target);
}

Local TaskWriter::map(const Expression& expression, std::vector<Source> sources,
                      const Target& target) {
  std::vector<Operand> in = hold(std::move(sources));
  in.resize(kMaxHeldOperands);
  return compute(
      op::Map{.expr = declare(expression), .a = in[0], .b = in[1], .c = in[2], .d = in[3]}, target);
}

std::optional<Local> TaskWriter::recall(ValueId value, const Block& block) const {
  const Remembered& last = remembered_[lowered_.tasks.back().sm];
  if (last.value != value || last.block != block) return std::nullopt;
  return last.local;
}

Local TaskWriter::remember(ValueId value, const Block& block, Local local) {
  forget();
  local.shared = true;
  remembered_[task().sm] = {value, block, local};
  return local;
}

void TaskWriter::forget() {
  const Remembered last = std::exchange(remembered_[task().sm], {});
  if (last.value != kNone) local_in_use_[last.local.index] = false;
}

}  // namespace vdc::compiler
