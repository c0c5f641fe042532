// Times a prompt up to its first new token, in the launches that a generator makes on a GPU.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vdc/analysis/caveats.hpp"
#include "vdc/analysis/gpu_session.hpp"
#include "vdc/sim/simulate.hpp"

namespace vdc {

struct PrefillLaunch {
  int first_position = 0;
  int tokens = 0;
  int rows = 0;  ///< With the padding.
  std::string program_hash;
  double time_us = 0;
};

struct PrefillResult {
  int tokens = 0;
  std::vector<PrefillLaunch> launches{};
  Demand demand{};  ///< Of the whole prompt, without padding, and with each weight read once.
  std::shared_ptr<const Job> last_job{};

  // Of a simulation.
  std::optional<sim::Result> simulated{};  ///< Sums, but for the queues, which are the last's.
  Caveats caveats{};

  // Of a run.
  std::optional<RunResult> last_run{};
  std::optional<RunResult> run{};  ///< That one, with the times and the floor of the whole prompt.
  int next_token = kNone;          ///< Which it stays if the logits are not finite.

  /// Why a run's check or its token failed, if either did.
  [[nodiscard]] std::optional<std::string> failure() const;
};

[[nodiscard]] inline bool has_prefill(const Configuration& configuration) {
  return configuration.workload && configuration.workload->prefill > 0;
}

struct CompiledPrefill {
  std::vector<Program> loaded{};  ///< All that a run loads, and so needs a kernel for.
  std::shared_ptr<const Job> last_job{};
};

[[nodiscard]] CompiledPrefill compile_prefill(const Configuration& configuration);

/// `simulate` is given each launch in turn.
[[nodiscard]] PrefillResult simulate_prefill(
    const Configuration& configuration,
    const std::function<sim::Result(const Job& job, bool last)>& simulate);

/// Those who are to hear a traced repeat of the last launch. The job lasts as long as the result.
using ListenersFor = std::function<std::vector<Listener*>(const Job&)>;

/// `check` is of the last launch, which reads what the others left in the cache.
[[nodiscard]] PrefillResult run_prefill(const Configuration& configuration, Purpose purpose,
                                        bool check, const ListenersFor& listeners,
                                        const Notify& notify);

/// `run_prefill` on the GPU that `open` loads the first program onto.
[[nodiscard]] PrefillResult run_prefill_in_session(
    const Configuration& configuration, const std::function<GpuSession(const Program&)>& open,
    bool check, const ListenersFor& listeners, const Notify& notify);

[[nodiscard]] Json json_of(const PrefillResult& result);

}  // namespace vdc
