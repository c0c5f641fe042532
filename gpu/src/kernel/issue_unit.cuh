// The compute core's front end: one warp that runs the compute stream ahead of the datapath.
//
// A lone warp needs about ten cycles for each instruction of branching code, so decoding, queue
// bookkeeping and checks would take longer than a decode step's small operations do. Here they are
// off the critical path: this needs only the announcements of buffers, never their data, and hands
// the datapath jobs that are ready to run. The datapath releases and publishes the buffers.
#pragma once

#include "kernel/worker.cuh"
#include "vdc/isa/compute_rules.hpp"

namespace vdc::gpu {

template <Build build>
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

  /// The job that writes an instruction's result.
  struct LastJob {
    Job::Kind kind;
    Held a;
    Held b;
    BufferShape shape{};
    int2 numbers{};
    int width = 1;
    int threads = kComputeThreads;  ///< That it can keep busy.
  };

  VDC_DEVICE void run_stream() {
    WarpStepper stepper({worker_.layout().compute, worker_.state().fetched_compute},
                        worker_.layout().sm, worker_.step());
    for (;;) {
      const Instruction* instruction = stepper.next();
      pc_ = stepper.pc();
      worker_.at(pc_);
      worker_.require(stepper.fault() == Fault::none, stepper.fault());
      LastJob last{Job::Kind::result, nothing(), nothing()};
      switch (instruction->opcode) {
        case Opcode::end: return;
        case Opcode::receive: stepper.write(instruction->as<op::Receive>().to, receive()); continue;
        case Opcode::matmul: last.shape = matmul(instruction->as<op::Matmul>(), stepper); break;
        case Opcode::attend: last.shape = attend(instruction->as<op::Attend>(), stepper); break;
        case Opcode::sample: last.shape = sample(instruction->as<op::Sample>(), stepper); break;
        default: last = hold_operands(*instruction, stepper);
      }
      issue_result(last, instruction->operands[0]);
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
    prepare(Job::Kind::release, scalar, nothing(), {0, 0});
    issue_last();
    return value;
  }

  VDC_DEVICE LastJob hold_operands(const Instruction& instruction, const WarpStepper& number) {
    const Opcode opcode = instruction.opcode;
    const auto& as_add = instruction.as<op::Add>();  // the others have their buffers where it has
    Operand second = opcode == Opcode::argmax ? instruction.as<op::Argmax>().rivals : as_add.b;
    if (second.kind == Operand::Kind::number) second = {};  // of `merge` and `route`
    const Held a = take(as_add.a);
    const Held b = take(second);

    const DType type = as_add.out.result_type();
    const bool bf16 = (type == DType::bf16) & (a.buffer.type() == DType::bf16);
    const bool all_bf16 = bf16 & (b.buffer.type() == DType::bf16);
    Job::Kind kind = Job::Kind::argmax;
    BufferShape shape;
    int2 numbers{};
    int width = b.buffer.columns;
    int threads = a.buffer.rows * a.buffer.groups();
    switch (opcode) {
      case Opcode::norm:
        kind = all_bf16 ? Job::Kind::bf16_norm : Job::Kind::norm;
        shape = rules::norm(type, a.shape(), b.shape());
        numbers = {instruction.as<op::Norm>().eps.value,
                   a.buffer.rows * Divisor(width).quotient(a.buffer.columns)};
        threads = width > kLongestSpanOfOneWarp ? kComputeThreads : numbers.y * kWarpSize;
        break;
      case Opcode::rope:
        kind = bf16 & (width % (2 * kGroupColumns) == 0) ? Job::Kind::bf16_rope : Job::Kind::rope;
        if (kind == Job::Kind::rope) threads = kComputeThreads;
        shape = rules::rope(type, a.shape(), b.shape());
        break;
      case Opcode::add:
        kind = all_bf16 ? Job::Kind::bf16_add : Job::Kind::add;
        shape = rules::add(type, a.shape(), b.shape());
        break;
      case Opcode::silu_mul:
        kind = all_bf16 ? Job::Kind::bf16_silu_mul : Job::Kind::silu_mul;
        shape = rules::silu_mul(type, a.shape(), b.shape());
        break;
      case Opcode::layer_norm:
        kind = Job::Kind::layer_norm;
        shape = rules::layer_norm(type, a.shape(), b.shape());
        numbers.x = instruction.as<op::LayerNorm>().eps.value;
        threads = kComputeThreads;
        break;
      case Opcode::gelu:
        kind = Job::Kind::gelu;
        shape = rules::gelu(type, a.shape());
        break;
      case Opcode::scale:
        kind = Job::Kind::scale;
        numbers = {number(instruction.as<op::Scale>().width),
                   number(instruction.as<op::Scale>().first)};
        shape = rules::scale(type, a.shape(), b.shape(), numbers.x, numbers.y);
        break;
      case Opcode::route:
        kind = Job::Kind::route;
        numbers = {number(instruction.as<op::Route>().count),
                   number(type == DType::i32 ? instruction.as<op::Route>().spacing
                                             : instruction.as<op::Route>().normalise)};
        width = number(instruction.as<op::Route>().first);
        shape = rules::route(type, a.shape(), numbers.x);
        threads = kComputeThreads;
        break;
      case Opcode::merge:
        kind = Job::Kind::merge;
        width = number(instruction.as<op::Merge>().head_dim);
        numbers = {width, number(instruction.as<op::Merge>().slices)};
        shape = rules::merge(type, a.shape(), numbers.x, numbers.y);
        threads = shape.rows * shape.columns;
        break;
      default:
        numbers.x = number(instruction.as<op::Argmax>().first);
        shape = rules::argmax(type, a.shape(), b.shape());
        threads = kComputeThreads;
    }
    return {kind, a, b, shape, numbers, width, threads};
  }

  VDC_DEVICE BufferShape matmul(const op::Matmul& op, const WarpStepper& number) {
    const Operand x_operand = op.x;
    const Operand weight_operand = op.weights;
    int depth_left = number(op.depth);
    worker_.require(depth_left > 0, Fault::shape);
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
      worker_.require(
          x_suits & rules::valid(shape) & suits(weights, shape.columns, x.buffer.columns),
          Fault::shape);
      Held part = x;
      x.buffer.address += weights.buffer.groups() * shape.rows * group_bytes(DType::bf16);
      x.buffer.columns -= weights.buffer.columns;
      depth_left -= weights.buffer.columns;
      if (x.buffer.columns != 0) part.done = 0;
      prepare(shape.rows <= 8 ? Job::Kind::few_tokens_chunk : Job::Kind::chunk, part, weights);
      issue();
    } while (depth_left != 0);
    return shape;
  }

  VDC_DEVICE BufferShape attend(const op::Attend& op, const WarpStepper& number) {
    const int head_dim = number(op.head_dim);
    const int cached = number(op.cached);
    const int fresh = number(op.fresh);
    const int window = number(op.window);
    worker_.require((cached >= 0) & (fresh >= 0), Fault::shape);
    const Held q = take(op.q);
    const BufferShape shape = rules::attend(op.out.result_type(), q.shape(), head_dim);
    worker_.require(rules::valid(shape), Fault::shape);
    const int heads = Divisor(head_dim).quotient(q.buffer.columns);
    const bool few = (shape.rows * heads <= 8) & (head_dim <= 128);
    const Job::Kind special =
        head_dim <= 64 ? Job::Kind::few_queries_64 : Job::Kind::few_queries_128;
    Job& queries = prepare(few ? special : Job::Kind::queries, q, nothing());
    queries.numbers[0] = head_dim;
    queries.numbers[1] = number(op.position);
    queries.numbers[2] = window > 0 ? window : INT32_MAX;
    queries.by_rows = Divisor(heads);
    issue();

    const std::int64_t positions = std::int64_t{cached} + fresh;
    int key_rows = 0;  // of the keys that wait for their values
    for (int seen = 0; seen < positions;) {
      const bool from_cache = seen < cached;
      const bool keys = key_rows == 0;
      const Held tile = take(from_cache ? op.cache : (keys ? op.k : op.v));
      const int left = from_cache ? cached - seen : fresh - (seen - cached);
      const int rows = tile.buffer.rows;
      worker_.require(rules::attend_keys(tile.shape(), head_dim, left) &
                          (keys | (rows == key_rows)) & ((tile.done != 0) | (rows == fresh)),
                      Fault::shape);
      Job& job = prepare(keys ? Job::Kind::keys : Job::Kind::values, tile, nothing());
      job.numbers[0] = seen;
      issue();
      seen += key_rows;
      key_rows = keys ? rows : 0;
    }
    return shape;
  }

  /// One loop for the settings and the values, since this code lies among that of a decode step.
  VDC_DEVICE BufferShape sample(const op::Sample& op, const WarpStepper& number) {
    const int columns = number(op.columns);
    const int draw = number(op.draw);
    BufferShape shape;
    int left = 0;  // of this pass
#pragma unroll 1
    for (int pass = 0; pass <= sampling::kPasses;) {
      const Held tile = take(pass == 0 ? op.settings : op.values);
      if (pass == 0) shape = rules::sample(op.out.result_type(), tile.shape(), columns);
      worker_.require(pass == 0 ? rules::valid(shape)
                                : rules::sample_values(tile.shape(), left) & (tile.done != 0),
                      Fault::shape);
      Job& job = prepare(Job::Kind::sample, tile, nothing());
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

  /// An operand that is left out gives a buffer of no rows.
  VDC_DEVICE Held take(Operand operand) {
    if (operand.kind != Operand::Kind::load_port && operand.kind != Operand::Kind::kept) {
      Held local = nothing();
      if (operand.given()) local.buffer = worker_.state().locals[operand.id];
      worker_.require(!operand.given() | (local.buffer.rows > 0), Fault::shape);
      return local;
    }
    const QueueLayout queue = worker_.layout().load_ports[operand.id].buffers;
    Cursor<BufferEntry> cursor(from_lane(tile_cursor_, operand.id));
    BufferEntry& entry = cursor.entry();
    worker_.wait(Wait::operand, load_unit(operand.id), entry.announced, cursor.phase());
    const bool kept = operand.kind == Operand::Kind::kept;
    const Held tile{entry.buffer, cursor.when_full(), kept ? 0 : address_of(&entry.empty)};
    cursor.advance(queue);
    if (!kept & (lane() == operand.id)) tile_cursor_ = cursor.bits();
    return tile;
  }

  /// Finds room for a result. `shape` comes from `rules`, and may be invalid.
  VDC_DEVICE Held reserve(Operand out, const BufferShape& shape) {
    worker_.require(rules::valid(shape), Fault::shape);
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
    Job& job = prepare(last.kind, last.a, last.b, choose_team(last.threads), out.done);
    job.out = out.buffer;
    job.numbers[0] = last.numbers.x;
    job.numbers[1] = last.numbers.y;
    job.by_rows = Divisor(last.shape.rows);
    job.by_width = Divisor(last.width);
    issue_last();
  }

  /// Fills in what all jobs have, in the queue's next entry.
  VDC_DEVICE Job& prepare(Job::Kind kind, const Held& a, const Held& b, Team team = {},
                          SharedAddress publish = 0) {
    JobEntry& entry = job_.entry();
    worker_.wait(Wait::barrier, Unit::compute, entry.empty, job_.phase() ^ 1U);
    Job& job = entry.payload;
    job.head = {static_cast<std::uint32_t>(kind) + (team.first << 8U) + (team.warps << 16U),
                {a.ready, b.ready, earlier_}};
    earlier_ = nothing().ready;
    job.pc = pc_;
    job.done[0] = publish;
    job.done[1] = a.done;
    job.done[2] = b.done;
    job.done[3] = address_of(&entry.empty);
    job.a = a.buffer;
    job.b = b.buffer;
    return job;
  }

  VDC_DEVICE void issue() {
    job_.entry().full.arrive_as_warp();
    job_.advance(worker_.state().job_queue());
  }

  /// An instruction's last job is complete when all warps have released it.
  VDC_DEVICE void issue_last() {
    earlier_ = {address_of(&job_.entry().empty) + job_.phase()};
    issue();
  }

  VDC_DEVICE bool finish_step() {
    prepare(Job::Kind::end, nothing(), nothing());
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
  Worker<build == Build::traced ? Build::plain : build> worker_;
  int pc_ = 0;
  Moment earlier_ =
      nothing().ready;  ///< The end of the last instruction, until a job waits for it.
  int free_warp_ = 0;
  Cursor<JobEntry> job_;
  Cursor<ScalarEntry> scalar_;
  std::uint32_t tile_cursor_;  ///< Lane p has load port p's.
};

}  // namespace vdc::gpu
