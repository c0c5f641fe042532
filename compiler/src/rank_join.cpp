// Joins the ranks' plans: one table of tensors, and one list of tasks over all SMs.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "task.hpp"

namespace vdc::compiler {
namespace {

/// The values that the unsplit tensor would hold in the portion's place.
Fill fill_of(const Portion& portion, const Value& whole, const TensorShape& shape) {
  if (const auto* random = std::get_if<RandomFill>(&whole.fill)) {
    RandomFill own = *random;
    if (own.like.empty()) own.like = whole.name;
    own.first_row += portion.row;
    own.first_column += portion.column;
    return own;
  }
  if (!portion.cut || std::holds_alternative<ZeroFill>(whole.fill)) return whole.fill;
  const FillSource source(whole.fill, {whole.type, shape.planes, whole.rows, whole.columns}, {}, 0);
  ListFill own;
  std::vector<float> values(whole.columns);
  for (int plane = 0; plane < shape.planes; ++plane) {
    for (int row = 0; row < shape.rows; ++row) {
      source.row(plane, portion.row + row, values);
      const auto first = values.begin() + portion.column;
      own.values.insert(own.values.end(), first, first + shape.columns);
    }
  }
  return own;
}

template <class Number>
void raise_each(std::vector<Number>& all, const std::vector<Number>& own) {
  all.resize(std::max(all.size(), own.size()));
  for (std::size_t index = 0; index < own.size(); ++index) {
    all[index] = std::max(all[index], own[index]);
  }
}

/// All SMs divide their shared memory alike. They also stream through the same ports.
void raise(Needs& all, const Needs& own) {
  raise_each(all.load_ring_bytes, own.load_ring_bytes);
  raise_each(all.local_bytes, own.local_bytes);
  all.streaming_ports = std::max(all.streaming_ports, own.streaming_ports);
  all.result_bytes = std::max(all.result_bytes, own.result_bytes);
  all.chunk_ring_bytes = std::max(all.chunk_ring_bytes, own.chunk_ring_bytes);
  all.wide_chunk_bytes = std::max(all.wide_chunk_bytes, own.wide_chunk_bytes);
  all.band_bytes = std::max(all.band_bytes, own.band_bytes);
  all.weights_reused = all.weights_reused || own.weights_reused;
  all.conditional = all.conditional || own.conditional;
}

/// The plans have the same phases, and the same tensors but for their sizes.
class Joiner {
 public:
  Joiner(const Graph& graph, const std::vector<Rank>& ranks, std::vector<Plan> plans)
      : graph_(&graph), ranks_(&ranks), plans_(std::move(plans)), numbers_(ranks.size()) {}

  Plan join(int sms) {
    add_tensors();
    add_homes();
    for (const Rank& rank : *ranks_) add_tasks(rank.index, sms);
    std::ranges::stable_sort(joined_.lowered.tasks, {}, &Task::phase);
    return std::move(joined_);
  }

 private:
  /// For each tensor of a plan, whether any rank stores to it.
  [[nodiscard]] std::vector<bool> written() const {
    std::vector<bool> all(plans_.front().storage.tensors.size());
    for (const Plan& plan : plans_) {
      if (plan.storage.tensors.size() != all.size()) throw std::logic_error("ranks' plans differ");
      for (const Task& task : plan.lowered.tasks) {
        for (const Step& step : task.memory) {
          if (step.instruction.opcode == Opcode::store) all[step.tensor] = true;
        }
      }
    }
    return all;
  }

  void add_tensors() {
    const std::vector<bool> is_written = written();
    const std::vector<std::optional<Home>>& homes = plans_.front().storage.homes;
    std::vector<ValueId> holds(is_written.size(), kNone);  // in its first plane
    for (ValueId id = 0; id < std::ssize(homes); ++id) {
      if (homes[id] && homes[id]->first_plane == 0) holds[homes[id]->tensor] = id;
    }
    for (std::size_t id = 0; id < holds.size(); ++id) {
      if (!is_written[id] && holds[id] != kNone && !ranks_->front().portions[holds[id]].cut) {
        Tensor tensor = plans_.front().storage.tensors[id];
        tensor.space = MemorySpace::replicated;
        const int number = add(std::move(tensor));
        for (std::vector<int>& own : numbers_) own.push_back(number);
        continue;
      }
      for (const Rank& rank : *ranks_) {
        Tensor tensor = plans_[rank.index].storage.tensors[id];
        tensor.name += fmt::format(".rank{}", rank.index);
        tensor.rank = rank.index;
        if (holds[id] != kNone) {
          const Portion& portion = rank.portions[holds[id]];
          tensor.fill = fill_of(portion, graph_->values[portion.whole], tensor.shape);
          tensor.output = tensor.output && (portion.cut || rank.index == 0);
        }
        numbers_[rank.index].push_back(add(std::move(tensor)));
      }
    }
  }

  int add(Tensor tensor) {
    std::vector<Tensor>& tensors = joined_.storage.tensors;
    const std::string wanted = std::exchange(tensor.name, unused_name(tensors, tensor.name));
    auto* random = std::get_if<RandomFill>(&tensor.fill);
    if (random != nullptr && random->like.empty() && tensor.name != wanted) random->like = wanted;
    tensors.push_back(std::move(tensor));
    return static_cast<int>(tensors.size()) - 1;
  }

  void add_homes() {
    joined_.storage.homes.resize(graph_->values.size());
    for (const Rank& rank : *ranks_) {
      for (std::size_t id = 0; id < rank.portions.size(); ++id) {
        const std::optional<Home>& own = plans_[rank.index].storage.homes[id];
        if (!own) continue;
        const Portion& portion = rank.portions[id];
        const int tensor = numbers_[rank.index][own->tensor];
        std::optional<Home>& home = joined_.storage.homes[portion.whole];
        if (!home) home = Home{tensor, own->first_plane};
        if (std::ranges::count(home->shares, tensor, &Share::tensor) > 0) continue;
        home->shares.push_back({tensor, portion.row, portion.column});
      }
    }
  }

  void add_tasks(int rank, int sms) {
    Lowered& own = plans_[rank].lowered;
    raise(joined_.lowered.needs, own.needs);
    for (Task& task : own.tasks) {
      task.sm += rank * sms;
      for (Step& step : task.memory) {
        const std::vector<int>& numbers = numbers_[step.peer == kNone ? rank : step.peer];
        if (step.tensor != kNone) step.tensor = numbers[step.tensor];
        for (Operand& operand : step.instruction.operands) {
          if (operand.kind != Operand::Kind::tensor) continue;
          operand.id = static_cast<std::uint16_t>(numbers[operand.id]);
        }
      }
      for (Step& step : task.compute) {
        for (Operand& operand : step.instruction.operands) {
          if (operand.kind != Operand::Kind::expression) continue;
          operand = declare(joined_.lowered.expressions, own.expressions[operand.id]);
        }
      }
      joined_.lowered.tasks.push_back(std::move(task));
    }
  }

  const Graph* graph_;
  const std::vector<Rank>* ranks_;
  std::vector<Plan> plans_;
  std::vector<std::vector<int>> numbers_;  ///< For each rank, where each of its tensors went.
  Plan joined_;
};

}  // namespace

Plan join_plans(const Graph& whole, const std::vector<Rank>& ranks, std::vector<Plan> plans,
                int sms) {
  return Joiner(whole, ranks, std::move(plans)).join(sms);
}

}  // namespace vdc::compiler
