// Makes a model's programs when they are needed, writes their inputs and launches them.
#include "model_programs.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>
#include <limits>
#include <optional>
#include <utility>

#include "logit_witness.hpp"
#include "pool_size.hpp"
#include "vdc/isa/sampling.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/support/error.hpp"
#include "vdc/workloads/adapters.hpp"
#include "vdc/workloads/checkpoint.hpp"

namespace vdc::generation {
namespace {

using Integers = std::vector<std::int32_t>;

/// A chunk of up to so many tokens is never cut to save memory.
constexpr int kSmallChunk = 64;

/// Adds its own lifetime to a sum.
class Stopwatch {
 public:
  explicit Stopwatch(double& seconds) : seconds_(&seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch(Stopwatch&&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  Stopwatch& operator=(Stopwatch&&) = delete;
  ~Stopwatch() { *seconds_ += std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  double* seconds_;
  Clock::time_point start_ = Clock::now();
};

StepEnd end_for(const Sampling& sampling) {
  return sampling.temperature > 0 ? StepEnd::sample : StepEnd::argmax;
}

void write_column(Executor& executor, std::string_view tensor, const Integers& values) {
  write_integers(executor, find_tensor(executor.program(), tensor),
                 {.rows = static_cast<int>(values.size())}, values);
}

/// A row for each slot, and then `chunk_rows` for the chunk.
void write_adapters(Executor& executor, int adapters, std::span<const Slot> slots,
                    const Chunk& chunk, int chunk_rows) {
  if (adapters == 0) return;
  const int rows = static_cast<int>(slots.size()) + chunk_rows;
  std::vector<float> choices(std::size_t{1} * rows * adapters);
  for (int row = 0; row < rows; ++row) {
    const int own = row < std::ssize(slots) ? slots[row].adapter : chunk.adapter;
    if (own != kNone) choices[row * adapters + own] = 1;
  }
  write_reals(executor, find_tensor(executor.program(), "adapters"), {.rows = rows}, choices);
}

/// The checkpoint's weights, if there are any, and the adapters'.
WeightUploads place_all(const std::vector<Array>& weights, const Model& model, const Graph& graph,
                        const Compiled& compiled) {
  WeightUploads placed;
  if (!weights.empty()) placed = weight_uploads(weights, graph, compiled);
  std::ranges::move(adapter_uploads(model.adapters.folders, graph, compiled),
                    std::back_inserter(placed.uploads));
  return placed;
}

/// The instruction adds the step to the key, so a draw's key is the seed's plus its position.
void write_sampling(Executor& executor, std::span<const Slot> slots) {
  std::vector<float> rows;
  for (const Slot& slot : slots) {
    const Sampling& given = slot.sampling;
    const auto seed =
        mix_bits(mix_bits(given.seed >> 32U) + static_cast<std::uint32_t>(given.seed));
    const std::uint32_t key = seed + slot.length;
    const std::uint32_t high = key / sampling::kKeySplit;
    rows.insert(rows.end(), {static_cast<float>(given.temperature), static_cast<float>(given.top_k),
                             static_cast<float>(given.top_p), static_cast<float>(high),
                             static_cast<float>(key % sampling::kKeySplit)});
  }
  write_reals(executor, find_tensor(executor.program(), "next_tokens.settings"),
              {.rows = static_cast<int>(slots.size())}, rows);
}

/// Of a step that has ended. `tokens` is where it has put them.
NextTokens read_next(const Executor& executor, std::string_view tokens, const RowRange& place,
                     int step, bool with_logits) {
  const auto tensor = [&](std::string_view name) { return find_tensor(executor.program(), name); };
  NextTokens next{read_integers(executor, tensor(tokens), place),
                  with_logits ? read_reals(executor, tensor("logits"), {0, 0, place.rows})
                              : read_reals(executor, tensor(kWitness), {step, 0, place.rows})};
  const std::size_t width = next.logits.size() / place.rows;
  for (int row = 0; row < place.rows; ++row) {
    const auto finite = [](float logit) { return std::isfinite(logit); };
    if (!std::ranges::all_of(std::span(next.logits).subspan(row * width, width), finite)) {
      next.tokens[row] = kNone;
    }
  }
  if (!with_logits) next.logits.clear();
  return next;
}

}  // namespace

int most_pages_held(const Model& model, const GeneratorCapacity& room, const BackEnd& back_end) {
  const int window = widest_window(model);
  if (window == 0 || window >= kMaxPositions) return kMaxPositions;
  const int added = std::max(kStepsPerLaunch, room.chunk > 0 ? 0 : back_end.largest_chunk);
  return window_pages(window + room.chunk, added);
}

ModelPrograms::ModelPrograms(ServedModel served, const GeneratorCapacity& room, BackEnd back_end,
                             const OnProgress& progress)
    : name_(std::move(served.name)),
      model_(std::move(served.model)),
      routing_skew_(served.routing_skew),
      seed_(served.seed),
      room_(room),
      back_end_(std::move(back_end)),
      sizes_{back_end_.largest_chunk, back_end_.chunk_step},
      positions_(std::min(
          room.positions + (room.chunk > 0 ? room.chunk + kStepsPerLaunch : sizes_.most_padding()),
          most_positions(model_))),
      spare_pages_(room.chunk > 0
                       ? room.sequences + ceil_div(room.chunk + kStepsPerLaunch, kPageRows)
                       : std::max(room.sequences, ceil_div(sizes_.most_padding(), kPageRows))),
      most_steps_(std::min(kStepsPerLaunch, positions_ - std::max(room.chunk - 1, 0))) {
  if (back_end_.machine.gpus > 1) throw InputError("generation on several GPUs is not implemented");
  std::optional<Stopwatch> stopwatch(costs_.compile_seconds);

  // The weights alone set this bound, so that no other request decides how a prompt is cut.
  MachineLimits machine = back_end_.machine;
  const std::int64_t beside_weights = bytes_beside_weights(graph_of(StepEnd::argmax), machine);
  most_chunk_bytes_ = std::max(beside_weights / 2, usable_memory(machine) / 16);
  // Where weights spill in any case, a chunk shares their slow reads, and so is worth some more.
  if (beside_weights < 0) machine.hbm_bytes -= std::min(most_chunk_bytes_, expected_chunk_bytes());
  if (room_.fit_pages) fit_pages(machine);
  greedy_.graph = graph_of(StepEnd::argmax);
  greedy_.compiled = compile(greedy_.graph, back_end_.schedule, machine);
  const Graph& graph = greedy_.graph;
  const Compiled& compiled = greedy_.compiled;

  // Prompts may use half of what the compiler leaves for the driver and the code.
  const std::int64_t left = (back_end_.machine.hbm_bytes + usable_memory(back_end_.machine)) / 2 -
                            hbm_bytes(program()) - activation_bytes(graph);
  most_chunk_bytes_ = std::min(left, most_chunk_bytes_);
  resident_ = ResidentPrograms(std::min(most_chunk_bytes_, usable_memory(back_end_.machine) / 4));

  // Whether a neighbour samples must not change how a sequence's sums are cut.
  back_end_.schedule = compiled.schedule;
  std::erase_if(back_end_.schedule.ops,
                [](const OperatorRule& rule) { return rule.pattern == "next_tokens"; });
  WeightUploads placed = place_all(served.weights, model_, graph, compiled);
  greedy_.executor = back_end_.make_executor(compiled.program);

  stopwatch.emplace(costs_.weights_seconds);
  std::future<bool> may_overflow = std::async(
      std::launch::async, [&] { return head_may_overflow(graph, compiled, placed.uploads); });
  upload(*greedy_.executor, placed.uploads, progress);
  reads_all_logits_ = may_overflow.get();
  unused_weights_ = std::move(placed.unused);
}

int ModelPrograms::pages_for(std::int64_t positions) const {
  return static_cast<int>(std::min<std::int64_t>(ceil_div<std::int64_t>(positions, kPageRows),
                                                 most_pages_held(model_, room_, back_end_)));
}

std::int64_t ModelPrograms::expected_chunk_bytes() const {
  if (room_.chunk > 0) return 0;
  const int prompt = room_.longest_prompt > 0 ? room_.longest_prompt : room_.positions;
  const int rows = sizes_.next(std::min(prompt, sizes_.largest));
  const int few = std::min({rows, kSmallChunk, positions_});  // whose graph is quickly made
  return activation_bytes(graph_of(StepEnd::argmax, few)) * rows / few;
}

void ModelPrograms::fit_pages(const MachineLimits& machine) {
  const int wanted = room_.pages;
  room_.pages = std::min(wanted, pages_for(room_.positions));
  if (room_.pages == wanted) return;
  const Graph decode = graph_of(StepEnd::argmax);
  // Each program has its own activations: the one that samples, and some sizes of chunks.
  const std::int64_t reserved =
      activation_bytes(decode) + std::min(most_chunk_bytes_, 2 * expected_chunk_bytes());
  MachineLimits boundless = machine;
  boundless.hbm_bytes = std::numeric_limits<std::int64_t>::max();
  room_.pages = pages_that_fit(decode, compile(decode, back_end_.schedule, boundless).program,
                               room_.pages, wanted, reserved, machine);
}

Graph ModelPrograms::graph_of(StepEnd end, std::optional<int> rows) const {
  const int steps = rows ? 1 : most_steps_;
  const int sequences = rows ? 1 : room_.sequences + (room_.chunk > 0 ? 1 : 0);
  Model model = model_;
  model.tokens = rows.value_or(1);
  model.token_ids.clear();
  const Batch batch{.contexts = std::vector(sequences, positions_ - steps + 1),
                    .steps = steps,
                    .seed = seed_,
                    .pool_pages = room_.pages + spare_pages_,
                    .chunk = std::max(room_.chunk, 1),
                    .routing_skew = routing_skew_};
  Graph graph = (rows ? prompt_graph : model_graph)(name_, model, batch, end);
  for (Value& value : graph.values) {
    if (value.kind == ValueKind::cache) value.fill = ZeroFill{};  // which takes no memory on a host
  }
  add_witness(graph);
  graph.shares_weights = room_.chunk == 0;  // with the programs of prompts
  return graph;
}

ModelProgram& ModelPrograms::decode_program(StepEnd end) {
  if (end == StepEnd::argmax) return greedy_;
  if (sampling_) return *sampling_;
  const Stopwatch stopwatch(costs_.compile_seconds);
  ModelProgram made =
      compile_beside(program(), graph_of(end), back_end_.schedule, back_end_.machine);
  made.executor = greedy_.executor->share(made.compiled.program, made.shared);
  return sampling_.emplace(std::move(made));
}

ModelProgram* ModelPrograms::chunk_program(int rows, StepEnd end) {
  if (!chunks_.contains({rows, end})) {
    const Stopwatch stopwatch(costs_.compile_seconds);
    std::optional<ModelProgram> made = compile_beside(program(), graph_of(end, rows),
                                                      back_end_.prompt_schedule, back_end_.machine);
    if (rows > kSmallChunk && made->own_bytes > most_chunk_bytes_) made.reset();
    chunks_[{rows, end}] = std::move(made);
  }
  std::optional<ModelProgram>& found = chunks_[{rows, end}];
  return found ? &*found : nullptr;
}

std::pair<int, ModelProgram*> ModelPrograms::next_launch(const Chunk& chunk, int length,
                                                         StepEnd end) {
  for (ChunkSizes sizes = sizes_;; sizes.largest /= 2) {
    // A model may have no positions for the padding.
    const int rows = std::min(sizes.next(chunk.final_length() - length), positions_ - length);
    if (ModelProgram* found = chunk_program(rows, end)) return {rows, found};
  }
}

void ModelPrograms::make_ready(Executor& executor) {
  const Stopwatch stopwatch(costs_.compile_seconds);
  executor.make_ready();
}

void ModelPrograms::expect(const Chunk& chunk, const Sampling& sampling, int steps) {
  const StepEnd end = end_for(sampling);
  // A single token that is left is a decode step's.
  for (int length = chunk.length; room_.chunk == 0 && length < chunk.final_length() - 1;) {
    const auto [rows, needed] = next_launch(chunk, length, end);
    const Stopwatch stopwatch(costs_.compile_seconds);
    if (resident_.has_room_for(*needed)) resident_.load(*needed, *greedy_.executor);
    length += rows;
  }
  if (steps > 1) (void)decode_program(end);
}

void ModelPrograms::launch(const ModelProgram& program, int first_position, int tokens,
                           int rows) const {
  Executor& executor = *program.executor;
  if (!back_end_.launch_prompt) return executor.run(0, 1);
  back_end_.launch_prompt(
      {&program.graph, &program.compiled, &executor, first_position, tokens, rows});
}

void ModelPrograms::write_pages(Executor& executor, std::span<const Slot> slots,
                                int more_positions) const {
  const int tensor = find_tensor(executor.program(), "pages");
  const int columns = executor.program().tensors[tensor].shape.columns;
  Integers table;
  Integers lengths;
  int spare = room_.pages;
  const int held = most_pages_held(model_, room_, back_end_);
  for (const Slot& slot : slots) {
    Pages pages = slot.pages != nullptr ? *slot.pages : Pages{};
    while (std::ssize(pages) * kPageRows < slot.length + more_positions) {
      pages.push_back(std::ssize(pages) < held ? spare++ : pages[pages.size() - held]);
    }
    pages.resize(columns);
    table.insert(table.end(), pages.begin(), pages.end());
    lengths.push_back(slot.length);
  }
  write_integers(executor, tensor, {.rows = static_cast<int>(slots.size())}, table);
  write_column(executor, "lengths", lengths);
}

// No position sees those after it, and what padding writes to the cache is written over in turn.
Entered ModelPrograms::enter_chunk(const Chunk& chunk, const Sampling& sampling, bool with_logits) {
  const StepEnd end = end_for(sampling);
  const auto [rows, own] = next_launch(chunk, chunk.length, end);
  {
    const Stopwatch stopwatch(costs_.compile_seconds);
    resident_.load(*own, *greedy_.executor);
  }
  Executor& executor = *own->executor;
  make_ready(executor);

  const Stopwatch stopwatch(costs_.prompt_seconds);
  const std::span<const int> tokens = chunk.tokens.subspan(chunk.length);
  const int count = std::min(rows, static_cast<int>(tokens.size()));
  Integers padded(tokens.begin(), tokens.begin() + count);
  padded.resize(rows, tokens[count - 1]);  // no foreign token gets a chance to overflow
  write_column(executor, "tokens", padded);
  write_column(executor, kLastToken, {count - 1});
  write_adapters(executor, model_.adapters.count, {}, chunk, rows);
  write_pages(executor, std::array{Slot{chunk.pages, chunk.length}}, rows);
  if (end == StepEnd::sample) {
    write_sampling(executor,
                   std::array{Slot{.length = chunk.length + count - 1, .sampling = sampling}});
  }
  const Stopwatch launching(costs_.launch_seconds);
  ++costs_.launches;
  launch(*own, chunk.length, count, rows);
  const bool last = count == std::ssize(tokens);
  costs_.prompt_tokens += last ? count - 1 : count;
  if (!last) return {count};
  return {count,
          read_next(executor, "next_tokens", {.rows = 1}, 0, with_logits || reads_all_logits_)};
}

// Without a prompt the rows still run, on spare pages: a program with fewer rows would cut its sums
// otherwise, and a sequence's bits would then depend on whether a neighbour had a prompt.
Slot ModelPrograms::place_chunk(const Chunk& chunk, Integers& tokens) const {
  // Where the model has no positions for padding, the chunk repeats earlier tokens instead.
  const int first = std::min(chunk.length, positions_ - room_.chunk);
  for (int position = first; position < first + room_.chunk; ++position) {
    tokens.push_back(
        chunk.tokens.empty() ? 0 : chunk.tokens[std::min(position, chunk.final_length() - 1)]);
  }
  return {chunk.pages, first + room_.chunk - 1};
}

void ModelPrograms::decode(std::span<const Slot> slots, const Chunk& chunk, int steps,
                           bool with_logits, const OnStep& on_step) {
  const bool samples =
      std::ranges::any_of(slots, [](const Slot& slot) { return slot.sampling.temperature > 0; });
  const ModelProgram& own = decode_program(samples ? StepEnd::sample : StepEnd::argmax);
  Executor& executor = *own.executor;
  make_ready(executor);
  with_logits = with_logits || reads_all_logits_;
  steps = with_logits || chunk.pages != nullptr ? 1 : std::min(steps, most_steps_);

  const Stopwatch stopwatch(costs_.decode_seconds);
  Integers first_tokens(slots.size());
  std::ranges::transform(slots, first_tokens.begin(), &Slot::token);
  std::vector<Slot> sequences(slots.begin(), slots.end());
  if (room_.chunk > 0) sequences.push_back(place_chunk(chunk, first_tokens));
  write_column(executor, "tokens", first_tokens);
  write_adapters(executor, model_.adapters.count, slots, chunk, room_.chunk);
  write_pages(executor, sequences, steps);
  if (samples) write_sampling(executor, slots);
  costs_.prompt_tokens += std::min(room_.chunk, chunk.final_length() - chunk.length);

  const OnStepEnd ended = [&](int step) {
    const NextTokens next =
        read_next(executor, "tokens", {step + 1, 0, room_.sequences}, step, with_logits);
    return on_step(next.tokens, next.logits);
  };
  const Stopwatch launching(costs_.launch_seconds);
  ++costs_.launches;
  if (steps == 1 && sequences.size() == 1 && slots.front().length == 0) {  // a whole prompt
    launch(own, 0, 1, 1);
    ++costs_.decode_steps;
    ended(0);
  } else {
    costs_.decode_steps += executor.run_while(0, steps, ended);
  }
}

}  // namespace vdc::generation
