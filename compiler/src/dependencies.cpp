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

 private:
  std::vector<int> last_;
};

struct Store {
  const Task* task = nullptr;
  Step* step = nullptr;
  Frontier implies;  ///< What is complete once this store is.
};

/// A counter, the stores that signal it, and all that is complete once they have.
struct Dependency {
  Operand counter;
  Part part = Part::prologue;
  Frontier stores;
  Frontier implies;
  std::size_t signals = 0;
};

/// What some loads of one task, all through one port, need of the stores of one part.
struct Want {
  Step* first_load = nullptr;
  Frontier stores;
};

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

  void add(Task& task) {
    if (!inputs_->schedule.prefetch) wait_for_previous_phase(task);
    wait_for_inputs(task);
    // Whatever a load waited for is complete before the results that it goes into. A load from the
    // cache may have no tiles, and then goes into none.
    for (const Step& step : task.memory) {
      if (reads(step) && step.touched.rows > 0) sm_knows_[task.sm].add(port_knows(task, step));
    }
    for (Step& step : task.memory) {
      if (step.instruction.opcode != Opcode::store) continue;
      const int number = static_cast<int>(stores_.size()) + 1;
      stores_.push_back({&task, &step, sm_knows_[task.sm]});
      stores_.back().implies.add(task.sm, number);
      stores_of_[step.tensor].push_back(number);
    }
  }

  std::vector<Counter> finish() {
    if (carried_tensor_ != kNone) signal_carried();
    return std::move(counters_);
  }

 private:
  /// The load ports, and the control unit for its reads.
  static constexpr int kReaders = kMaxLoadPorts + 1;
  /// The counter of the carried value is declared first.
  static constexpr int kCarriedCounter = 0;

  static bool reads(const Step& step) {
    return step.instruction.opcode == Opcode::load || step.instruction.opcode == Opcode::read;
  }
  static int reader(const Step& step) {
    const bool loads = step.instruction.opcode == Opcode::load;
    return loads ? step.instruction.as<op::Load>().port.id : kMaxLoadPorts;
  }
  Frontier& port_knows(const Task& task, const Step& step) {
    return port_knows_[task.sm * kReaders + reader(step)];
  }
  Store& store(int number) { return stores_[number - 1]; }

  /// One wait serves all of a task's loads through a port, since each costs a trip to L2.
  void wait_for_inputs(Task& task) {
    std::map<std::pair<int, Part>, Want> wants;
    for (Step& step : task.memory) {
      if (!reads(step) || step.tensor == carried_tensor_) continue;
      for (const int number : stores_of_[step.tensor]) {
        const Store& earlier = store(number);
        if (!earlier.step->touched.overlaps(step.touched)) continue;
        const std::pair key{reader(step), earlier.task->part};
        auto want = wants.find(key);
        if (want == wants.end()) want = wants.emplace(key, Want{&step, Frontier(sms_)}).first;
        want->second.stores.add(earlier.task->sm, number);
      }
    }
    // In stream order, since a wait can only be implied by those before it.
    for (Step& step : task.memory) {
      if (reads(step) && step.tensor == carried_tensor_) wait_for_carried(task, step);
      for (const auto& [key, want] : wants) {
        if (want.first_load == &step) wait(task, step, want.stores, key.second);
      }
    }
  }

  void wait_for_previous_phase(Task& task) {
    if (task.phase != phase_) {
      phase_ = task.phase;
      previous_phase_.emplace(sms_);
      for (int number = 1; number <= std::ssize(stores_); ++number) {
        const Task& earlier = *store(number).task;
        if (earlier.phase == phase_ - 1) previous_phase_->add(earlier.sm, number);
      }
      opens_part_ = !stores_.empty() && stores_.back().task->part != task.part;
    }
    for (Step& step : task.memory) {
      if (step.instruction.opcode != Opcode::load) continue;
      if (opens_part_) {
        wait_for_carried(task, step);
      } else {
        wait(task, step, *previous_phase_, task.part);
      }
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

  void wait(const Task& task, Step& load, const Frontier& stores, Part part) {
    Frontier& known = port_knows(task, load);
    if (known.covers(stores)) return;
    const Dependency& dependency = dependency_for(stores, part);
    known.add(dependency.implies);
    load.waits.push_back(dependency.counter);
  }

  /// Sharing a counter that waits for somewhat more is cheaper than signalling a second one.
  const Dependency& dependency_for(const Frontier& stores, Part part) {
    const std::vector<int> signallers = stores.stores();
    for (auto known = dependencies_.rbegin(); known != dependencies_.rend(); ++known) {
      if (known->part == part && known->signals <= 2 * signallers.size() &&
          known->stores.covers(stores) && same_phase(known->stores, stores)) {
        return *known;
      }
    }
    const bool layered = part == Part::body;
    const int id = declare(store(signallers.front()).step->tensor,
                           layered ? inputs_->graph.repeat->count : 1, signallers.size());
    Dependency dependency{operand::counter(id, layered ? number(kLayerRegister) : number(0)), part,
                          stores, Frontier(sms_), signallers.size()};
    for (const int number : signallers) {
      store(number).step->signals.push_back({dependency.counter});
      dependency.implies.add(store(number).implies);
    }
    return dependencies_.emplace_back(std::move(dependency));
  }

  /// Whether both sets end in the same phase, so that waiting for either takes about as long.
  bool same_phase(const Frontier& a, const Frontier& b) {
    const auto last_phase = [&](const Frontier& frontier) {
      const std::vector<int> numbers = frontier.stores();
      return store(*std::max_element(numbers.begin(), numbers.end())).task->phase;
    };
    return last_phase(a) == last_phase(b);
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
    for (const int number : stores_of_[carried_tensor_]) {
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
  std::vector<std::vector<int>> stores_of_;  ///< For each tensor.
  std::vector<Frontier> sm_knows_;           ///< What each SM's next store implies.
  std::vector<Frontier> port_knows_;         ///< What each reader has waited for.
  std::vector<Dependency> dependencies_;
  std::vector<Counter> counters_;
  std::map<std::string, int> names_;

  // Without prefetch.
  int phase_ = kNone;
  bool opens_part_ = false;
  std::optional<Frontier> previous_phase_;
};

}  // namespace

std::vector<Counter> derive_dependencies(const Inputs& inputs, const Storage& storage,
                                         std::vector<Task>& tasks) {
  Deriver deriver(inputs, storage);
  for (Task& task : tasks) deriver.add(task);
  return deriver.finish();
}

}  // namespace vdc::compiler
