// The compute core's front end: one warp that runs the compute stream ahead of the datapath.
//
// A lone warp needs about ten cycles for each instruction of branching code, so decoding, queue
// bookkeeping and checks would take longer than a decode step's small operations do. Here they are
// off the critical path: this needs only the announcements of buffers, never their data, and hands
// the datapath jobs that are ready to run. The datapath releases and publishes the buffers.
#pragma once

#include "generated/routines.cuh"
#include "kernel/linked.hpp"
#include "kernel/routine.cuh"

namespace vdc::gpu {

class IssueUnit {
 public:
  VDC_DEVICE explicit IssueUnit(const Launch& launch)
      : worker_(launch, kIssueWorker),
        job_(worker_.state().job_queue().begin),
        scalar_(worker_.layout().scalars.begin),
        tile_cursor_(worker_.layout().load_ports[lane() % kMaxLoadPorts].buffers.begin) {
    const int port = min(lane(), kMaxStorePorts - 1);
    results(port) = RingWriter(worker_.layout().store_ports[port]);
    __syncwarp();
  }

  VDC_DEVICE void run() {
    do {
      run_stream();
    } while (finish_step());
  }

 private:
  /// A buffer, when its data are there, and the barrier that releases or publishes it, if any.
  struct Held {
    Buffer buffer;
    Moment ready;
    SharedAddress done = 0;

    [[nodiscard]] VDC_DEVICE BufferShape shape() const { return buffer.shape(); }
  };

  using Operands = std::array<Held, kJobOperands>;

  /// The job that writes an instruction's result.
  struct LastJob {
    int kind;
    Operands in;
    BufferShape shape{};
    Plan plan{};
  };

  VDC_DEVICE void run_stream() {
    WarpStepper stepper({worker_.layout().compute, worker_.state().fetched_compute},
                        worker_.layout().sm, worker_.step());
    for (;;) {
      const Instruction* instruction = stepper.next();
      pc_ = stepper.pc();
      worker_.at(pc_);
      worker_.require(stepper.fault() == Fault::none, stepper.fault());
      const LinkedOpcode linked = *reinterpret_cast<const LinkedOpcode*>(instruction);
      const auto is = [&](Opcode opcode) {
        return program_uses(opcode) && linked.opcode == opcode;
      };
      if (linked.opcode == Opcode::end) return;
      if (is(Opcode::receive)) {
        stepper.write(instruction->as<op::Receive>().to, receive());
        continue;
      }

      const int routine = Job::first_routine + linked.routine;
      LastJob last{Job::result, only(nothing())};
      BufferShape sums;  // of a product
      if (is(Opcode::matmul)) {
        sums = matmul(instruction->as<op::Matmul>(), stepper, routine, linked.series_steps);
      } else if (is(Opcode::attend)) {
        last.shape = attend(instruction->as<op::Attend>(), stepper, routine, linked.series_steps);
      } else if (is(Opcode::attend_heads)) {
        last.shape = attend_heads(instruction->as<op::AttendHeads>(), stepper, routine);
      } else if (is(Opcode::sample)) {
        last.shape = sample(instruction->as<op::Sample>(), stepper, routine);
      } else {
        last = {routine, hold(*instruction, linked)};
        plan_held(*instruction, stepper, last);
      }
      // Only a product can have several results. Each job's first number is the row that it starts
      // at.
      for (int first = 0;;) {
        if (is(Opcode::matmul)) {
          last.shape = sums;
          if (kBands) {
            last.shape =
                rules::matmul_band(sums, stepper(instruction->as<op::Matmul>().band), first);
            last.plan.numbers.x = first;
          }
          if (kEpilogues) {
            last.in = hold(*instruction, linked);
            last.shape = rules::epilogue(last.shape, shapes_of(last.in));
          }
        }
        issue_result(last, instruction->operands[0]);
        if (!kBands || (first += last.shape.rows) >= sums.rows) break;
      }
      report_progress(worker_.state(), *worker_.launch().grid);
    }
  }

  VDC_DEVICE std::int32_t receive() {
    ScalarEntry& entry = scalar_.entry();
    worker_.wait(Wait::operand, Unit::control, entry.full, scalar_.phase());
    const std::int32_t value = entry.payload;
    scalar_.advance(worker_.layout().scalars);
    Held scalar = nothing();
    scalar.done = address_of(&entry.empty);
    prepare(Job::release, only(scalar), {0, 0});
    issue_last();
    return value;
  }

  VDC_DEVICE Operands hold(const Instruction& instruction, const LinkedOpcode& linked) {
    Operand operands[kJobOperands];
    Operands held;
#pragma unroll
    for (int i = 0; i < kJobOperands; ++i) operands[i] = instruction.operands[linked.slots[i]];
#pragma unroll
    for (int i = 0; i < kJobOperands; ++i) held[i] = take(operands[i]);
    return held;
  }

  VDC_DEVICE static rules::HeldShapes shapes_of(const Operands& held) {
    rules::HeldShapes shapes{};
#pragma unroll
    for (int i = 0; i < kJobOperands; ++i) shapes[i] = held[i].shape();
    return shapes;
  }

  VDC_DEVICE static void plan_held(const Instruction& instruction, const WarpStepper& number,
                                   LastJob& last) {
    [[maybe_unused]] const rules::HeldShapes in = shapes_of(last.in);
    switch (instruction.opcode) {
#define VDC_CASE(Op)                                                    \
  case op::Op::opcode():                                                \
    last.shape = rules::result(instruction.as<op::Op>(), in, number);   \
    last.plan = plan(instruction.as<op::Op>(), in, last.shape, number); \
    return;
      VDC_HELD_OPS(VDC_CASE)
#undef VDC_CASE
      default: __builtin_unreachable();
    }
  }

  VDC_DEVICE BufferShape matmul(const op::Matmul& op, const WarpStepper& number, int routine,
                                int series_steps) {
    const Operand x_operand = op.x;
    const Operand weight_operand = op.weights;
    int depth_left = number(op.depth);
    require_shape(depth_left > 0);
    // A buffer that cannot be released cannot be followed by another.
    const auto suits = [&](const Held& chunk, int rows, int columns_left) {
      return rules::matmul_chunk(chunk.shape(), rows, columns_left) &
             ((chunk.done != 0) | (chunk.buffer.columns == depth_left));
    };

    BufferShape shape;
    Held x;  // shrinks to the part of its chunk that is left
    do {
      bool x_suits = true;
      if (x.buffer.columns == 0) {
        x = take(x_operand);
        x_suits = suits(x, rules::valid(shape) ? shape.rows : x.buffer.rows, depth_left);
      }
      const Held weights = take(weight_operand);
      if (!rules::valid(shape))
        shape = rules::matmul(op.out.result_type(), x.shape(), weights.shape());
      require_shape(x_suits & rules::valid(shape) &
                    suits(weights, shape.columns, x.buffer.columns));
      int followers = 0;
      if (kWide && (weights.buffer.columns == series_steps * kMmaDepth) &
                       (x.buffer.columns == weights.buffer.columns) &
                       (x_operand.id != weight_operand.id) & (x.done != 0) & (weights.done != 0)) {
        followers = min(min(x.buffer.followers(), weights.buffer.followers()),
                        depth_left / weights.buffer.columns - 1);
      }
      Held part = x;
      x.buffer.type_code &= Buffer::kByBulkCopies | 0xFFU;  // no series starts within a chunk
      x.buffer.address += weights.buffer.groups() * shape.rows * group_bytes(DType::bf16);
      x.buffer.columns -= weights.buffer.columns;
      depth_left -= weights.buffer.columns;
      if (x.buffer.columns != 0) part.done = 0;
      Operands both = only(part);
      both[1] = weights;
      Job& job = prepare(routine, both);
      if (kWide) job.numbers[1] = followers;
      if (followers > 0) {
        depth_left -= followers * weights.buffer.columns;
        issue_series(job, followers, x_operand.id, weight_operand.id);
      } else {
        issue();
      }
    } while (depth_left != 0);
    return shape;
  }

  VDC_DEVICE BufferShape attend(const op::Attend& op, const WarpStepper& number, int routine,
                                int series_steps) {
    const int head_dim = number(op.head_dim);
    const int cached = number(op.cached);
    const int fresh = number(op.fresh);
    const int window = number(op.window);
    require_shape((cached >= 0) & (fresh >= 0));
    const Held q = take(op.q);
    const BufferShape shape = rules::attend(op.out.result_type(), q.shape(), head_dim);
    require_shape(rules::valid(shape));
    const int heads = Divisor(head_dim).quotient(q.buffer.columns);
    Job& queries = prepare(routine, only(q));
    queries.numbers[0] = head_dim;
    queries.numbers[1] = number(op.position);
    queries.numbers[2] = window > 0 ? window : INT32_MAX;
    queries.by_rows = Divisor(heads);
    issue();

    // A series holds a page's values while it waits for the next keys, wherever those wrap to.
    const PortLayout& port = worker_.layout().load_ports[op.cache.id % kMaxLoadPorts];
    const bool has_series =
        kWide && (series_steps > 0) &
                     (port.ring_bytes >= 3 * 16 * kMaxAttendKeys * group_count(head_dim)) &
                     (port.buffers.end - port.buffers.begin > sizeof(BufferEntry));
    const std::int64_t positions = std::int64_t{cached} + fresh;
    int key_rows = 0;  // of the keys that wait for their values
    for (int seen = 0; seen < positions;) {
      const bool from_cache = seen < cached;
      const bool keys = key_rows == 0;
      const Held tile = take(from_cache ? op.cache : (keys ? op.k : op.v));
      const int left = from_cache ? cached - seen : fresh - (seen - cached);
      const int rows = tile.buffer.rows;
      require_shape(rules::attend_keys(tile.shape(), head_dim, left) & (keys | (rows == key_rows)) &
                    ((tile.done != 0) | (rows == fresh)));
      Job& job = prepare(routine, only(tile));
      job.numbers[0] = seen;
      const bool in_series = has_series & from_cache & keys & (rows == kMaxAttendKeys);
      const int pages =
          in_series ? min((tile.buffer.followers() + 1) / 2, left / kMaxAttendKeys) : 0;
      if (kWide) job.numbers[1] = max(2 * pages - 1, 0);
      if (pages > 0) {
        issue_series(job, 2 * pages - 1, op.cache.id, op.cache.id);
        seen += pages * kMaxAttendKeys;
        continue;
      }
      issue();
      seen += key_rows;
      key_rows = keys ? rows : 0;
    }
    return shape;
  }

  VDC_DEVICE BufferShape attend_heads(const op::AttendHeads& op, const WarpStepper& number,
                                      int routine) {
    const int head_dim = number(op.head_dim);
    const int key_heads = number(op.key_heads);
    int left = number(op.cached);
    require_shape((left >= 0) & (op.cache.kind == Operand::Kind::load_port));
    const Held q = take(op.q);
    const BufferShape shape =
        rules::attend_heads(op.out.result_type(), q.shape(), head_dim, key_heads);
    require_shape(rules::valid(shape));
    Job& queries = prepare(routine, only(q));
    queries.numbers[0] = head_dim;
    queries.numbers[1] = key_heads;
    queries.by_rows = Divisor(Divisor(key_heads * head_dim).quotient(q.buffer.columns));
    issue();

    const Operand cache = op.cache;
    const BufferShape own{DType::bf16, 1, key_heads * head_dim};
    int rows = 0;  // of this round's tiles
#pragma unroll 1
    for (int turn = 0; (left > 0) | (turn < 2);) {
      const Held tile = take(left > 0 ? cache : (turn == 0 ? op.k : op.v));
      if (turn == 0) rows = tile.buffer.rows;
      require_shape(left > 0 ? rules::attend_keys(tile.shape(), head_dim, left) &
                                   (tile.buffer.rows == rows)
                             : tile.shape() == own);
      prepare(routine, only(tile)).numbers[0] = left > 0 ? turn / 2 : kNone;
      issue();
      if ((++turn == 2 * key_heads) & (left > 0)) {
        left -= rows;
        turn = 0;
      }
    }
    return shape;
  }

  /// One loop for the settings and the values, since this code lies among that of a decode step.
  VDC_DEVICE BufferShape sample(const op::Sample& op, const WarpStepper& number, int routine) {
    const int columns = number(op.columns);
    const int draw = number(op.draw);
    BufferShape shape;
    int left = 0;  // of this pass
#pragma unroll 1
    for (int pass = 0; pass <= sampling::kPasses;) {
      const Held tile = take(pass == 0 ? op.settings : op.values);
      if (pass == 0) shape = rules::sample(op.out.result_type(), tile.shape(), columns);
      require_shape(pass == 0 ? rules::valid(shape)
                              : rules::sample_values(tile.shape(), left) & (tile.done != 0));
      Job& job = prepare(routine, only(tile));
      job.numbers[0] = columns;
      job.numbers[1] = draw;
      issue();
      left -= tile.buffer.columns;
      if (left <= 0) {
        left = columns;
        ++pass;
      }
    }
    return shape;
  }

  [[nodiscard]] VDC_DEVICE RingWriter& results(int port) const {
    return worker_.state().result_rings[port];
  }

  [[nodiscard]] VDC_DEVICE Held nothing() const {
    return {{}, {address_of(&worker_.state().untouched) + 1}};
  }

  [[nodiscard]] VDC_DEVICE Operands only(const Held& first) const {
    Operands all;
#pragma unroll
    for (int i = 0; i < kJobOperands; ++i) all[i] = i == 0 ? first : nothing();
    return all;
  }

  /// It follows every `take` before a job is issued, so one branch serves both checks.
  VDC_DEVICE void require_shape(bool suits) { worker_.require(suits & !misfit_, Fault::shape); }

  /// An operand that is left out gives a buffer of no rows.
  VDC_DEVICE Held take(Operand operand) {
    if (operand.kind != Operand::Kind::load_port && operand.kind != Operand::Kind::kept) {
      Held local = nothing();
      if (operand.given()) local.buffer = worker_.state().locals[operand.id];
      misfit_ |=
          operand.given() & ((local.buffer.rows == 0) | !operand.bound().holds(local.shape()));
      return local;
    }
    const QueueLayout queue = worker_.layout().load_ports[operand.id].buffers;
    Cursor<BufferEntry> cursor(from_lane(tile_cursor_, operand.id));
    BufferEntry& entry = cursor.entry();
    worker_.wait(Wait::operand, load_unit(operand.id), entry.announced, cursor.phase());
    const bool kept = operand.kind == Operand::Kind::kept;
    const bool paired = kPairs && worker_.layout().load_ports[operand.id].paired;
    const SharedAddress empty = address_of(&entry.empty) + (paired ? Job::kInBothSms : 0);
    const Held tile{entry.buffer, cursor.when_full(), kept ? 0 : empty};
    misfit_ |= !operand.bound().holds(tile.shape());
    cursor.advance(queue);
    if (!kept & (lane() == operand.id)) tile_cursor_ = cursor.bits();
    return tile;
  }

  /// Finds room for a result. `shape` comes from `rules`, and may be invalid.
  VDC_DEVICE Held reserve(Operand out, const BufferShape& shape) {
    require_shape(rules::valid(shape));
    if (out.kind == Operand::Kind::local) {
      const LocalLayout local = worker_.layout().locals[out.id];
      worker_.require(shape.bytes() <= local.bytes, Fault::capacity);
      const Buffer result(local.address, shape);
      worker_.state().locals[out.id] = result;
      return {result};
    }

    const PortLayout& port = worker_.layout().store_ports[out.id];
    const QueueLayout queue = port.buffers;
    RingWriter ring = results(out.id);
    worker_.require(ring.holds(shape.bytes()), Fault::capacity);
    const auto bytes = static_cast<std::uint32_t>(shape.bytes());
    const RingPlace placement = ring.place(bytes);
    ring.acquire(queue, placement, [&](Wait cause, Barrier& stored, std::uint32_t phase) {
      worker_.wait(cause, store_unit(out.id), stored, phase);
    });
    const Buffer result(port.ring + placement.offset, shape);
    const BufferEntry& entry = ring.push(queue, result, placement, bytes);
    results(out.id) = ring;
    return {result, {}, address_of(&entry.full)};
  }

  /// Small instructions get the warps in turn. While one works, the next one's warps make ready.
  VDC_DEVICE Team choose_team(int threads) {
    const int warps = ceil_div<unsigned>(min(threads, kComputeThreads), kWarpSize);
    const bool all = warps == kComputeWarps;
    const Team team{all ? 0 : free_warp_, warps};
    // The first warps are the last to finish a large instruction, since they write its result.
    free_warp_ = all ? kComputeWarps / 2 + 1 : (free_warp_ + warps) % kComputeWarps;
    return team;
  }

  VDC_DEVICE void issue_result(const LastJob& last, Operand place) {
    const Held out = reserve(place, last.shape);
    Job& job = prepare(last.kind, last.in, choose_team(last.plan.threads), out.done);
    job.out = out.buffer;
    job.numbers[0] = last.plan.numbers.x;
    job.numbers[1] = last.plan.numbers.y;
    job.by_rows = Divisor(last.shape.rows);
    job.by_width = Divisor(last.plan.width);
    issue_last();
  }

  /// Fills in what all jobs have, in the queue's next entry.
  VDC_DEVICE Job& prepare(int kind, const Operands& in, Team team = {}, SharedAddress publish = 0) {
    JobEntry& entry = job_.entry();
    worker_.wait(Wait::barrier, Unit::compute, entry.empty, job_.phase() ^ 1U);
    Job& job = entry.payload;
    Job::Head head{static_cast<std::uint32_t>(kind) + (team.first << 16U) + (team.warps << 24U)};
    job.pc = pc_;
    job.done[0] = publish;
#pragma unroll
    for (int i = 0; i < kJobOperands; ++i) {
      head.ready[i] = in[i].ready;
      job.done[1 + i] = in[i].done;
      job.in[i] = in[i].buffer;
    }
    job.done[1 + kJobOperands] = address_of(&entry.empty);
    head.ready[kJobOperands] = earlier_;
    job.head = head;
    earlier_ = nothing().ready;
    return job;
  }

  VDC_DEVICE void issue() {
    job_.entry().full.arrive_as_warp();
    job_.advance(worker_.state().job_queue());
  }

  /// The job has the first tile of each port, and the datapath takes the others; see Series.
  VDC_DEVICE void issue_series(Job& job, int followers, int first_port, int second_port) {
    job.numbers[2] = first_port | second_port << 8U;
    Barrier& let_go = job_.entry().empty;
    const std::uint32_t phase = job_.phase();
    issue();
    const QueueLayout queue = worker_.layout().load_ports[lane() % kMaxLoadPorts].buffers;
    Cursor<BufferEntry> cursor(tile_cursor_);
    cursor.advance(queue, followers);
    tile_cursor_ = (lane() == first_port) | (lane() == second_port) ? cursor.bits() : tile_cursor_;
    worker_.wait(Wait::operand, load_unit(second_port), let_go, phase);
  }

  /// An instruction's last job is complete when all warps have released it.
  VDC_DEVICE void issue_last() {
    earlier_ = {address_of(&job_.entry().empty) + job_.phase()};
    issue();
  }

  VDC_DEVICE bool finish_step() {
    prepare(Job::end, only(nothing()));
    issue();
#pragma unroll 1
    for (int port = 0; port < worker_.layout().store_port_count; ++port) {
      RingWriter ring = results(port);
      ring.drain(worker_.layout().store_ports[port],
                 [&](Wait cause, Barrier& stored, std::uint32_t phase) {
                   worker_.wait(cause, store_unit(port), stored, phase);
                 });
      results(port) = ring;
    }
    worker_.state().locals[lane() % kMaxLocals] = {};
    return worker_.finish_step();
  }

  /// It leaves no trace of its own: the datapath's is the compute core's.
  Worker<false, RowWriter, kBuild == Build::traced ? Build::plain : kBuild> worker_;
  int pc_ = 0;
  bool misfit_ = false;  ///< Whether a buffer was never written, or is not as its operand declares.
  Moment earlier_ =
      nothing().ready;  ///< The end of the last instruction, until a job waits for it.
  int free_warp_ = 0;
  Cursor<JobEntry> job_;
  Cursor<ScalarEntry> scalar_;
  std::uint32_t tile_cursor_;  ///< Lane p has load port p's.
};

}  // namespace vdc::gpu
