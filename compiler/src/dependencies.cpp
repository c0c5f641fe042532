// Derives counters from the overlap of loads with stores, and drops the waits that others imply.
//
// Every layer has its own plane of each activation and no block is written twice in a step, so
// read-after-write is the only hazard. A signal follows all earlier stores of its SM, so a set of
// stores is described by each SM's last one.
#include <algorithm>
#include <map>

#include "task.hpp"
#include "vdc/isa/operands.hpp"

namespace vdc::compiler {
namespace {

using operand::number;

/// For each SM, the last of some stores, numbered from 1 in task order; 0 for none. One more entry
/// stands for the value that the repeat carries: it is the Part that may read it.
class Frontier {
 public:
  explicit Frontier(int sms) : last_(sms + 1) {}

  void add(int sm, int store) { last_[sm] = std::max(last_[sm], store); }
  void add_carried(Part part) { last_.back() = std::max(last_.back(), static_cast<int>(part)); }
  void add(const Frontier& other) {
    for (std::size_t sm = 0; sm < last_.size(); ++sm) {
      last_[sm] = std::max(last_[sm], other.last_[sm]);
    }
  }
  [[nodiscard]] bool covers(const Frontier& other) const {
    return std::equal(last_.begin(), last_.end(), other.last_.begin(), std::greater_equal{});
  }
  [[nodiscard]] std::vector<int> stores() const {
    std::vector<int> result;
    std::copy_if(last_.begin(), last_.end() - 1, std::back_inserter(result),
                 [](int store) { return store > 0; });
    return result;
  }
  bool operator==(const Frontier&) const = default;

 private:
  std::vector<int> last_;
};

struct Store {
  const Task* task = nullptr;
  Step* step = nullptr;
  Frontier implies;               ///< What is complete once this store is.
  const Frontier* set = nullptr;  ///< One of the sets that it is wanted in.
};

/// The numbers of one tensor's stores, so that a load need look only at those near its block.
class StoreIndex {
 public:
  void add(const Block& block, int number) {
    by_corner_[block.row].emplace(block.column, number);
    tallest_ = std::max(tallest_, block.rows);
    widest_ = std::max(widest_, block.columns);
  }
  /// Includes every store that overlaps `block`.
  [[nodiscard]] std::vector<int> near(const Block& block) const {
    std::vector<int> numbers;
    for (auto row = by_corner_.upper_bound(block.row - tallest_);
         row != by_corner_.end() && row->first < block.row + block.rows; ++row) {
      for (auto store = row->second.upper_bound(block.column - widest_);
           store != row->second.end() && store->first < block.column + block.columns; ++store) {
        numbers.push_back(store->second);
      }
    }
    return numbers;
  }

 private:
  std::map<int, std::multimap<int, int>> by_corner_;  ///< By first row, then by first column.
  int tallest_ = 0;
  int widest_ = 0;
};

/// What some loads of one task, all through one port, need of the stores of one phase. One wait
/// serves them all, since each costs a trip to L2.
struct Want {
  const Step* first_load = nullptr;
  int phase = 0;
  Frontier stores;
};

/// A second signal from a store takes longer than waiting for a few more stores does. So tasks wait
/// for just the stores that they read only where those sets are equal or disjoint.
struct Phase {
  Part part = Part::prologue;
  Frontier all;
  Frontier wanted;
  bool sets_overlap = false;
};

/// A counter, and all that is complete once it has its signals.
struct Dependency {
  Operand counter;
  Frontier implies;
};

/// The load ports, and the control unit for its reads.
constexpr int kReaders = kMaxLoadPorts + 1;

bool reads(const Step& step) {
  return step.instruction.opcode == Opcode::load || step.instruction.opcode == Opcode::read;
}

int reader(const Step& step) {
  const bool loads = step.instruction.opcode == Opcode::load;
  return loads ? step.instruction.as<op::Load>().port.id : kMaxLoadPorts;
}

class Deriver {
 public:
  Deriver(const Inputs& inputs, const Storage& storage)
      : inputs_(&inputs),
        storage_(&storage),
        sms_(inputs.machine.sms),
        stores_of_(storage.tensors.size()),
        sm_knows_(sms_, Frontier(sms_)),
        port_knows_(static_cast<std::size_t>(sms_) * kReaders, Frontier(sms_)) {
    const std::optional<Repeat>& repeat = inputs.graph.repeat;
    if (!repeat) return;
    carried_tensor_ = storage.homes[repeat->initial]->tensor;
    declare(carried_tensor_, repeat->count + 1, 0);
  }

  std::vector<Counter> derive(std::vector<Task>& tasks) {
    std::vector<std::vector<Want>> wants;
    wants.reserve(tasks.size());
    for (Task& task : tasks) {
      wants.push_back(find_wants(task));
      for (const Want& want : wants.back()) note(want);
      add_stores(task);
    }
    auto store = stores_.begin();
    for (std::size_t index = 0; index < tasks.size(); ++index) {
      Task& task = tasks[index];
      add_waits(task, wants[index]);
      for (; store != stores_.end() && store->task == &task; ++store) {
        store->implies.add(sm_knows_[task.sm]);
      }
    }
    if (carried_tensor_ != kNone) signal_carried();
    return std::move(counters_);
  }

 private:
  /// The counter of the carried value is declared first.
  static constexpr int kCarriedCounter = 0;

  Frontier& port_knows(const Task& task, const Step& step) {
    return port_knows_[task.sm * kReaders + reader(step)];
  }
  Store& store(int number) { return stores_[number - 1]; }

  void add_stores(Task& task) {
    phases_.resize(task.phase + 1, {task.part, Frontier(sms_), Frontier(sms_)});
    for (Step& step : task.memory) {
      if (step.instruction.opcode != Opcode::store) continue;
      const int number = static_cast<int>(stores_.size()) + 1;
      stores_.push_back({&task, &step, Frontier(sms_)});
      stores_.back().implies.add(task.sm, number);
      stores_of_[step.tensor].add(step.touched, number);
      phases_.back().all.add(task.sm, number);
    }
  }

  std::vector<Want> find_wants(const Task& task) {
    std::vector<Want> wants;
    for (const Step& step : task.memory) {
      if (!reads(step) || step.tensor == carried_tensor_) continue;
      for (const int number : stores_of_[step.tensor].near(step.touched)) {
        const Task& writer = *store(number).task;
        if (!store(number).step->touched.overlaps(step.touched)) continue;
        auto want = std::find_if(wants.begin(), wants.end(), [&](const Want& other) {
          return other.phase == writer.phase && reader(*other.first_load) == reader(step);
        });
        if (want == wants.end()) want = wants.insert(want, {&step, writer.phase, Frontier(sms_)});
        want->stores.add(writer.sm, number);
      }
    }
    return wants;
  }

  void note(const Want& want) {
    Phase& phase = phases_[want.phase];
    phase.wanted.add(want.stores);
    for (const int number : want.stores.stores()) {
      const Frontier*& set = store(number).set;
      phase.sets_overlap = phase.sets_overlap || (set != nullptr && *set != want.stores);
      set = &want.stores;
    }
  }

  /// In stream order, since a wait can only be implied by those before it.
  void add_waits(Task& task, const std::vector<Want>& wants) {
    for (Step& step : task.memory) {
      if (!reads(step)) continue;
      const bool loads = step.instruction.opcode == Opcode::load;
      if (!inputs_->schedule.prefetch && loads && task.phase > 0) {
        const Phase& previous = phases_[task.phase - 1];
        if (previous.part == task.part) {
          wait(task, step, previous.all, previous.all);
        } else {
          wait_for_carried(task, step);
        }
      }
      if (step.tensor == carried_tensor_) wait_for_carried(task, step);
      for (const Want& want : wants) {
        if (want.first_load != &step) continue;
        const Phase& phase = phases_[want.phase];
        wait(task, step, want.stores, phase.sets_overlap ? phase.wanted : want.stores);
      }
    }
    // Whatever a load waited for is complete before the results that it goes into. A load from the
    // cache may have no tiles, and then goes into none.
    for (const Step& step : task.memory) {
      if (reads(step) && step.touched.rows > 0) sm_knows_[task.sm].add(port_knows(task, step));
    }
  }

  void wait_for_carried(const Task& task, Step& load) {
    Frontier carried(sms_);
    carried.add_carried(task.part);
    Frontier& known = port_knows(task, load);
    if (known.covers(carried)) return;
    known.add(carried);
    const Operand index =
        task.part == Part::body ? number(kLayerRegister) : number(inputs_->graph.repeat->count);
    load.waits.push_back(operand::counter(kCarriedCounter, index));
  }

  /// Waits for `awaited`, which includes `needed`, unless the latter is known to be complete.
  void wait(const Task& task, Step& load, const Frontier& needed, const Frontier& awaited) {
    Frontier& known = port_knows(task, load);
    if (known.covers(needed)) return;
    const Dependency& dependency = dependency_on(awaited.stores());
    known.add(dependency.implies);
    load.waits.push_back(dependency.counter);
  }

  const Dependency& dependency_on(const std::vector<int>& signallers) {
    const auto known = dependencies_.find(signallers);
    if (known != dependencies_.end()) return known->second;
    const Store& first = store(signallers.front());
    const bool layered = first.task->part == Part::body;
    const int id =
        declare(first.step->tensor, layered ? inputs_->graph.repeat->count : 1, signallers.size());
    Dependency dependency{operand::counter(id, layered ? number(kLayerRegister) : number(0)),
                          Frontier(sms_)};
    for (const int number : signallers) {
      store(number).step->signals.push_back({dependency.counter});
      dependency.implies.add(store(number).implies);
    }
    return dependencies_.emplace(signallers, std::move(dependency)).first->second;
  }

  int declare(int tensor, int count, std::size_t signals) {
    const std::string name = storage_->tensors[tensor].name + ".ready";
    const int earlier = names_[name]++;
    counters_.push_back({earlier == 0 ? name : name + std::to_string(earlier), count,
                         static_cast<std::int32_t>(signals)});
    return static_cast<int>(counters_.size()) - 1;
  }

  /// The prologue signals the first layer's counter and each layer the next one's. Whichever has
  /// fewer SMs makes up the difference with one larger signal.
  void signal_carried() {
    Frontier first(sms_);
    Frontier later(sms_);
    const TensorShape& shape = storage_->tensors[carried_tensor_].shape;
    for (const int number : stores_of_[carried_tensor_].near({0, shape.rows, 0, shape.columns})) {
      const Task& task = *store(number).task;
      (task.part == Part::prologue ? first : later).add(task.sm, number);
    }
    const auto total = std::max(std::ssize(first.stores()), std::ssize(later.stores()));
    counters_[kCarriedCounter].signals = static_cast<std::int32_t>(total);
    for (const auto& [stores, index] : {std::pair{first.stores(), number(0)},
                                        std::pair{later.stores(), number(kLayerRegister, 1)}}) {
      auto amount = static_cast<int>(total - std::ssize(stores)) + 1;
      for (const int number : stores) {
        store(number).step->signals.push_back({operand::counter(kCarriedCounter, index), amount});
        amount = 1;
      }
    }
  }

  const Inputs* inputs_;
  const Storage* storage_;
  int sms_;
  int carried_tensor_ = kNone;
  std::vector<Store> stores_;
  std::vector<StoreIndex> stores_of_;  ///< For each tensor.
  std::vector<Phase> phases_;
  std::vector<Frontier> sm_knows_;    ///< What each SM's next store implies.
  std::vector<Frontier> port_knows_;  ///< What each reader has waited for.
  std::map<std::vector<int>, Dependency> dependencies_;
  std::vector<Counter> counters_;
  std::map<std::string, int> names_;
};

}  // namespace

std::vector<Counter> derive_dependencies(const Inputs& inputs, const Storage& storage,
                                         std::vector<Task>& tasks) {
  return Deriver(inputs, storage).derive(tasks);
}

}  // namespace vdc::compiler
