// Makes a model's programs when they are needed, writes their inputs and launches them.
#include "model_programs.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <future>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

#include "logit_witness.hpp"
#include "pool_size.hpp"
#include "prompt_schedules.hpp"
#include "shared_tensors.hpp"
#include "vdc/isa/sampling.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/support/error.hpp"
#include "vdc/workloads/adapters.hpp"
#include "vdc/workloads/checkpoint.hpp"

namespace vdc::generation {
namespace {

using Integers = std::vector<std::int32_t>;

/// Wide panels are too few for all SMs unless there are several blocks of tokens.
constexpr int kFewestWideTokens = 2 * kMaxMatmulTokens;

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

/// The weights of a graph's `linear` operators.
std::vector<ValueId> linear_weights(const Graph& graph) {
  std::vector<ValueId> weights;
  for (const Node& node : graph.nodes) {
    if (node.op == Operator::linear) weights.push_back(node.in[1]);
  }
  return weights;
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
      positions_(std::min(room.positions + (room.chunk > 0 ? room.chunk + kStepsPerLaunch
                                                           : back_end_.largest_chunk),
                          most_positions(model_))),
      spare_pages_(room.chunk > 0
                       ? room.sequences + ceil_div(room.chunk + kStepsPerLaunch, kPageRows)
                       : std::max(room.sequences, ceil_div(back_end_.largest_chunk, kPageRows))),
      most_steps_(std::min(kStepsPerLaunch, positions_ - std::max(room.chunk - 1, 0))) {
  if (back_end_.machine.gpus > 1) throw InputError("generation on several GPUs is not implemented");
  std::optional<Stopwatch> stopwatch(costs_.compile_seconds);
  if (room_.fit_pages) fit_pages();
  const Graph graph = graph_of(1, StepEnd::argmax);
  const Compiled compiled = compile_decode(graph, back_end_.machine);
  // Whether a neighbour samples must not change how a sequence's sums are cut.
  back_end_.schedule = compiled.schedule;
  std::erase_if(back_end_.schedule.ops,
                [](const OperatorRule& rule) { return rule.pattern == "next_tokens"; });
  WeightUploads placed = place_all(served.weights, model_, graph, compiled);
  greedy_ = back_end_.make_executor(compiled.program);

  stopwatch.emplace(costs_.weights_seconds);
  std::future<bool> may_overflow = std::async(
      std::launch::async, [&] { return head_may_overflow(graph, compiled, placed.uploads); });
  upload(*greedy_, placed.uploads, progress);
  reads_all_logits_ = may_overflow.get();
  unused_weights_ = std::move(placed.unused);
}

int ModelPrograms::pages_for(std::int64_t positions) const {
  return static_cast<int>(std::min<std::int64_t>(ceil_div<std::int64_t>(positions, kPageRows),
                                                 most_pages_held(model_, room_, back_end_)));
}

Compiled ModelPrograms::compile_decode(const Graph& graph, const MachineLimits& machine) const {
  const int rows = room_.chunk > 0 ? room_.sequences + room_.chunk : 1;
  return compile_chunk(graph, rows, back_end_.schedule, machine);
}

void ModelPrograms::fit_pages() {
  const int wanted = room_.pages;
  room_.pages = std::min(wanted, pages_for(room_.positions));
  if (room_.pages == wanted) return;
  const Graph decode = graph_of(1, StepEnd::argmax);
  // Each program has its own activations: the one that samples, and each size of a prompt's chunks.
  std::int64_t reserved = activation_bytes(decode);
  const int prompt = room_.longest_prompt > 0 ? room_.longest_prompt : positions_;
  const int largest = room_.chunk > 0 ? 0 : std::min(back_end_.largest_chunk, positions_);
  for (int tokens = 1; tokens <= largest && tokens / 2 < prompt; tokens *= 2) {
    reserved += activation_bytes(graph_of(tokens, StepEnd::cache));
  }
  MachineLimits boundless = back_end_.machine;
  boundless.hbm_bytes = std::numeric_limits<std::int64_t>::max();
  room_.pages = pages_that_fit(decode, compile_decode(decode, boundless).program, room_.pages,
                               wanted, reserved, back_end_.machine);
}

Graph ModelPrograms::graph_of(int tokens, StepEnd end) const {
  const bool decodes = end != StepEnd::cache;
  const int steps = decodes ? most_steps_ : 1;
  const int sequences = decodes ? room_.sequences + (room_.chunk > 0 ? 1 : 0) : 1;
  Model model = model_;
  model.tokens = tokens;
  model.token_ids.clear();
  Graph graph = model_graph(name_, model,
                            {.contexts = std::vector(sequences, positions_ - steps + 1),
                             .steps = steps,
                             .seed = seed_,
                             .pool_pages = room_.pages + spare_pages_,
                             .chunk = std::max(room_.chunk, 1),
                             .routing_skew = routing_skew_},
                            end);
  for (Value& value : graph.values) {
    if (value.kind == ValueKind::cache) value.fill = ZeroFill{};  // which takes no memory on a host
  }
  if (decodes) add_witness(graph);
  return graph;
}

Executor& ModelPrograms::executor_of(int tokens, StepEnd end) {
  if (end == StepEnd::argmax) return *greedy_;
  std::unique_ptr<Executor>& executor = others_[{tokens, end}];
  if (executor != nullptr) return *executor;

  const Stopwatch stopwatch(costs_.compile_seconds);
  const bool prompt = end == StepEnd::cache;
  const bool wide = tokens >= kFewestWideTokens && provide_wide_weights();
  if (executor != nullptr) return *executor;  // it was made to own those
  Executor* owner = prompt && first_prompt_ != nullptr ? first_prompt_ : greedy_.get();
  if (wide) owner = wide_;
  Graph graph = graph_of(tokens, end);
  take_panels(graph, owner->program());
  Schedule schedule = prompt ? Schedule{} : back_end_.schedule;
  schedule.placement = placement_as_in(owner->program(), graph);
  const Compiled compiled = wide     ? compile_wide(graph, schedule, back_end_.machine)
                            : prompt ? compile_chunk(graph, tokens, schedule, back_end_.machine)
                                     : compile(graph, schedule, back_end_.machine);
  const Names shared = shareable(graph, compiled.program, owner->program());
  for (const Value& value : graph.values) {
    if (must_be_shared(value) && std::ranges::count(shared, value.name) == 0) {
      throw std::logic_error("two programs of one model lay out " + value.name + " differently");
    }
  }
  executor = owner->share(compiled.program, shared);
  if (prompt && owner == greedy_.get()) first_prompt_ = executor.get();
  return *executor;
}

Executor& ModelPrograms::ready_executor(int tokens, StepEnd end) {
  Executor& executor = executor_of(tokens, end);
  const Stopwatch stopwatch(costs_.compile_seconds);
  executor.make_ready();
  return executor;
}

void ModelPrograms::expect(const Chunk& chunk, const Sampling& sampling) {
  for (int length = chunk.length; room_.chunk == 0 && length < chunk.final_length();) {
    const int size = chunk_size(chunk.final_length() - length, length);
    (void)executor_of(size, StepEnd::cache);
    length += size;
  }
  if (sampling.temperature > 0) (void)executor_of(1, StepEnd::sample);
}

bool ModelPrograms::provide_wide_weights() {
  if (!room_.prompt_weights || std::exchange(wide_tried_, true)) return wide_ != nullptr;
  const auto tokens = static_cast<int>(
      std::bit_floor(static_cast<unsigned>(std::min(back_end_.largest_chunk, positions_))));
  Graph graph = graph_of(tokens, StepEnd::cache);
  if (!gains_from_wide_panels(program(), graph, back_end_.machine)) return false;
  take_panels(graph, program());
  for (const ValueId weight : linear_weights(graph)) graph.values[weight].panel_rows = 0;
  const Schedule placed{.placement = placement_as_in(program(), graph)};
  const Program compiled = compile_wide(graph, placed, back_end_.machine).program;
  Names shared = shareable(graph, compiled, program());
  if (!fit_together(program(), compiled, shared, back_end_.machine)) return false;
  for (const ValueId weight : linear_weights(graph)) shared.push_back(graph.values[weight].name);
  try {
    wide_ = (others_[{tokens, StepEnd::cache}] = greedy_->share(compiled, shared)).get();
  } catch (const DeviceError&) {
    return false;  // others use the device's memory too, and one copy will do
  }
  return true;
}

/// A power of two, so that there are few programs. The last chunk is padded where that takes less
/// time than another launch would.
int ModelPrograms::chunk_size(int tokens_left, int length) const {
  const auto left = static_cast<unsigned>(std::min(tokens_left, back_end_.largest_chunk));
  const auto padded = static_cast<int>(std::bit_ceil(left));
  const bool pads =
      padded - tokens_left < 2 * back_end_.free_chunk && length + padded <= positions_;
  return pads ? padded : static_cast<int>(std::bit_floor(left));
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
int ModelPrograms::enter_chunk(const Chunk& chunk) {
  const std::span<const int> tokens = chunk.tokens.subspan(chunk.length);
  const int size = chunk_size(static_cast<int>(tokens.size()), chunk.length);
  const int count = std::min(size, static_cast<int>(tokens.size()));
  Executor& executor = ready_executor(size, StepEnd::cache);

  const Stopwatch stopwatch(costs_.prompt_seconds);
  Integers padded(tokens.begin(), tokens.begin() + count);
  padded.resize(size, tokens[count - 1]);  // no foreign token gets a chance to overflow
  write_column(executor, "tokens", padded);
  write_adapters(executor, model_.adapters.count, {}, chunk, size);
  write_pages(executor, std::array{Slot{chunk.pages, chunk.length}}, size);
  const Stopwatch launch(costs_.launch_seconds);
  ++costs_.launches;
  executor.run(0, 1);
  costs_.prompt_tokens += count;
  return count;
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
  Executor& executor = ready_executor(1, samples ? StepEnd::sample : StepEnd::argmax);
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

  const int tokens = find_tensor(executor.program(), "tokens");
  const int logits = find_tensor(executor.program(), "logits");
  const int witness = find_tensor(executor.program(), kWitness);
  const int rows = room_.sequences;
  const Stopwatch launch(costs_.launch_seconds);
  ++costs_.launches;
  costs_.decode_steps += executor.run_while(0, steps, [&](int step) {
    Integers next = read_integers(executor, tokens, {step + 1, 0, rows});
    const std::vector<float> seen = with_logits ? read_reals(executor, logits, {0, 0, rows})
                                                : read_reals(executor, witness, {step, 0, rows});
    const std::size_t width = seen.size() / rows;
    for (int row = 0; row < rows; ++row) {
      const auto finite = [](float logit) { return std::isfinite(logit); };
      if (!std::ranges::all_of(std::span(seen).subspan(row * width, width), finite))
        next[row] = kNone;
    }
    return on_step(next, with_logits ? seen : std::span<const float>{});
  });
}

}  // namespace vdc::generation
