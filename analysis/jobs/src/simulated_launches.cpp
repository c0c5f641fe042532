// Simulates a step at the lengths and pages that were written, unless a like one has been.
#include "simulated_launches.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "vdc/analysis/back_ends.hpp"
#include "vdc/analysis/program_facts.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/isa/verify.hpp"

namespace vdc {
namespace {

using Lengths = std::vector<std::int32_t>;

std::int64_t hbm_bytes(const Tensor& tensor) {
  return tensor.space == MemorySpace::host ? 0 : tensor.shape.bytes();
}

template <class Role>
int tensor_with(const Program& program) {
  const auto found = std::ranges::find_if(program.tensors, [](const Tensor& tensor) {
    return std::holds_alternative<Role>(tensor.role);
  });
  return static_cast<int>(found - program.tensors.begin());
}

Lengths read_whole(const Executor& executor, int tensor) {
  return read_integers(executor, tensor,
                       {.rows = executor.program().tensors.at(tensor).shape.rows});
}

/// Of one position in all KV caches, which are the tensors that are loaded through the page table.
double position_bytes(const Program& program) {
  const int pages = tensor_with<PagesRole>(program);
  std::set<int> caches;
  for (const Group& group : program.groups) {
    for (const Instruction& instruction : group.memory.instructions) {
      if (!is_load(instruction.opcode)) continue;
      const auto& load = instruction.as<op::Load>();
      if (load.pages.given() && load.pages.id == pages) caches.insert(load.tensor.id);
    }
  }
  double bytes = 0;
  for (const int cache : caches) {
    const TensorShape& shape = program.tensors[cache].shape;
    bytes += static_cast<double>(shape.row_bytes() * shape.planes);
  }
  return bytes;
}

class TimingExecutor final : public Executor {
 public:
  TimingExecutor(Program program, SimulatedLaunches& launches, std::int64_t shared_bytes = 0)
      : program_(std::move(program)),
        launches_(&launches),
        timed_(&launches.timed[program_hash(program_)]),
        own_bytes_(-shared_bytes) {
    for (const Tensor& tensor : program_.tensors) own_bytes_ += hbm_bytes(tensor);
    launches.held_bytes += own_bytes_;
    launches.most_held_bytes = std::max(launches.most_held_bytes, launches.held_bytes);
    const Tensor& lengths = program_.tensors.at(lengths_);
    const auto& role = std::get<LengthsRole>(lengths.role);
    const int sequences = lengths.shape.rows;
    const int last_rows = std::max(role.per_step, role.chunk);
    // Each block of a prompt's queries goes through the cache again.
    passes_of_last_ =
        last_rows == 1 ? 1 : ceil_div(last_rows * launches.heads_per_key, kMostNarrowQueries);
    in_order_ = last_rows == 1 ? sequences : sequences - 1;
    leeway_ = launches.tolerance * static_cast<double>(program_.demand.weight_bytes) /
              position_bytes(program_);
  }

  TimingExecutor(const TimingExecutor&) = delete;
  TimingExecutor(TimingExecutor&&) = delete;
  TimingExecutor& operator=(const TimingExecutor&) = delete;
  TimingExecutor& operator=(TimingExecutor&&) = delete;
  ~TimingExecutor() override { launches_->held_bytes -= own_bytes_; }

  [[nodiscard]] const Program& program() const override { return program_; }

  void run(int first_step, int steps) override {
    run_while(first_step, steps, [](int /*step*/) { return true; });
  }

  int run_while(int first_step, int steps, const OnStepEnd& ended) override {
    check_inputs_(first_step, steps);
    for (int step = first_step; step < first_step + steps; ++step) {
      const TimedStep& timed = time_of(step);
      launches_->seconds += timed.seconds + (step == first_step ? timed.launch_seconds : 0);
      launches_->host_bytes += timed.host_bytes;
      if (!ended(step)) return step - first_step + 1;
    }
    return steps;
  }

  [[nodiscard]] std::unique_ptr<Executor> share(const Program& other,
                                                std::span<const std::string> tensors) override {
    std::int64_t shared_bytes = 0;
    for (int id = 0; const int own : match_shared(program_, other, tensors)) {
      const Tensor& tensor = other.tensors[id++];
      if (own != kNone && program_.tensors[own].shape == tensor.shape) {
        shared_bytes += hbm_bytes(tensor);
      }
    }
    return std::make_unique<TimingExecutor>(other, *launches_, shared_bytes);
  }

  void read_bytes(int tensor, std::int64_t offset, std::span<std::byte> out) const override {
    std::ranges::fill(out, std::byte{});
    const auto found = written_.find(tensor);
    if (found != written_.end()) std::copy_n(&found->second.at(offset), out.size(), out.begin());
  }

  void write_bytes(int tensor, std::int64_t offset, std::span<const std::byte> in) override {
    std::vector<std::byte>& bytes = written_[tensor];
    bytes.resize(program_.tensors.at(tensor).shape.bytes());
    std::ranges::copy(in, &bytes.at(offset));
  }

 private:
  /// In positions that are read.
  [[nodiscard]] double distance(const Lengths& a, const Lengths& b) const {
    double sum = (passes_of_last_ - 1.0) * std::abs(a.back() - b.back());
    for (std::size_t row = 0; row < a.size(); ++row) sum += std::abs(a[row] - b[row]);
    return sum;
  }

  const TimedStep& time_of(int step) {
    Lengths lengths = read_whole(*this, lengths_);
    for (std::int32_t& length : lengths) length += step;
    if (launches_->tolerance > 0) std::sort(lengths.begin(), lengths.begin() + in_order_);
    const auto nearest = std::ranges::min_element(
        *timed_, {}, [&](const TimedStep& other) { return distance(other.lengths, lengths); });
    if (nearest != timed_->end() && distance(nearest->lengths, lengths) <= leeway_) return *nearest;

    take_lengths_and_pages(program_, *this);
    const sim::Result result =
        back_ends::simulate(program_, launches_->machine, {.first_step = step});
    ++launches_->simulated_steps;
    const double launch_us = result.statistics.launch_us;
    return timed_->emplace_back(TimedStep{std::move(lengths), (result.time_us - launch_us) * 1e-6,
                                          launch_us * 1e-6, result.host_bytes});
  }

  Program program_;
  SimulatedLaunches* launches_;
  std::vector<TimedStep>* timed_;
  std::int64_t own_bytes_;
  int lengths_ = tensor_with<LengthsRole>(program_);
  std::function<void(int, int)> check_inputs_ = make_input_checker(*this);
  int passes_of_last_ = 1;  ///< Through the last sequence's cache.
  int in_order_ = 0;        ///< The sequences that decode.
  double leeway_ = 0;       ///< The `distance` that the tolerance allows.
  std::map<int, std::vector<std::byte>> written_;
};

}  // namespace

void take_lengths_and_pages(Program& program, const Executor& executor) {
  for (const int tensor : {tensor_with<LengthsRole>(program), tensor_with<PagesRole>(program)}) {
    const Lengths values = read_whole(executor, tensor);
    program.tensors[tensor].fill = ListFill{{values.begin(), values.end()}};
  }
}

std::unique_ptr<Executor> make_timing_executor(Program program, SimulatedLaunches& launches) {
  return std::make_unique<TimingExecutor>(std::move(program), launches);
}

}  // namespace vdc
