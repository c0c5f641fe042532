// Plays requests that arrive over time against a generator, and notes when each token came.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "vdc/generation/generator.hpp"
#include "vdc/workloads/requests.hpp"

namespace vdc {

struct Arrival {
  double seconds = 0;
  Prompt prompt;
};

/// What became of one request.
struct Answer {
  double arrival_seconds = 0;
  int prompt_tokens = 0;
  std::string refusal{};  ///< Why it could never run. Otherwise empty.
  std::vector<int> tokens{};
  std::vector<double> token_seconds{};
  std::string error{};  ///< Why it ended before its last token. Otherwise empty.
};

struct ServingLog {
  std::vector<Answer> answers;  ///< In the order of the arrivals.
  double seconds = 0;           ///< Until the last token.
  double idle_seconds = 0;      ///< The part of that in which no request was there.
};

/// Prompts of random tokens, which depend on the seed and the request's number.
[[nodiscard]] std::vector<Arrival> random_prompts(std::span<const RequestShape> shapes,
                                                  int vocabulary, std::uint64_t seed);

/// The generator is idle, and the arrivals are in order. `clock` gives seconds, real or simulated;
/// time counts from this call, and is skipped while there is nothing to do.
[[nodiscard]] ServingLog serve(Generator& generator, std::span<const Arrival> arrivals,
                               const std::function<double()>& clock);

/// Of some times, by nearest rank. All are 0 if there are none.
struct Latency {
  double mean = 0;
  double median = 0;
  double p99 = 0;
  double most = 0;
};

/// From each request's arrival.
[[nodiscard]] Latency time_to_first_token(const ServingLog& served);
/// Over all pairs of consecutive tokens of a request.
[[nodiscard]] Latency time_between_tokens(const ServingLog& served);

}  // namespace vdc
