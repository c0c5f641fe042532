// Submits each request when the clock reaches its arrival, also in the middle of a launch.
#include "vdc/generation/serving.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "vdc/isa/random.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/interruption.hpp"

namespace vdc {
namespace {

Latency latency_of(std::vector<double> times) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  const auto percentile = [&](std::size_t percent) {
    return times[ceil_div<std::size_t>(times.size() * percent, 100) - 1];
  };
  return {std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()),
          percentile(50), percentile(99), times.back()};
}

}  // namespace

std::vector<Arrival> random_prompts(std::span<const RequestShape> shapes, int vocabulary,
                                    std::uint64_t seed) {
  auto key = static_cast<std::uint32_t>(random_key(seed, "prompts"));
  std::vector<Arrival> arrivals;
  for (const RequestShape& shape : shapes) {
    std::vector<int> tokens(shape.prompt);
    for (std::uint32_t draw = mix_bits(key++); int& token : tokens) {
      token = static_cast<int>(std::uint64_t{mix_bits(draw++)} * vocabulary >> 32U);
    }
    arrivals.push_back({shape.arrival_seconds, {std::move(tokens), shape.steps}});
  }
  return arrivals;
}

ServingLog serve(Generator& generator, std::span<const Arrival> arrivals,
                 const std::function<double()>& clock) {
  if (!generator.idle()) throw InputError("the generator is still busy with other prompts");
  if (!std::ranges::is_sorted(arrivals, {}, &Arrival::seconds)) {
    throw InputError("expected the requests in the order of their arrivals");
  }
  ServingLog served;
  std::map<int, std::size_t> answer_of;  // by sequence
  const double start = clock();
  const auto now = [&] { return clock() - start + served.idle_seconds; };
  const auto submit_until = [&](double seconds) {
    for (const Arrival& next : arrivals.subspan(served.answers.size())) {
      if (next.seconds > seconds) return;
      served.answers.push_back({next.seconds, static_cast<int>(next.prompt.tokens.size())});
      try {
        answer_of.emplace(generator.submit(next.prompt), served.answers.size() - 1);
      } catch (const InputError& error) {
        served.answers.back().refusal = error.what();
      }
    }
  };
  const OnToken take = [&](const NewToken& next) {
    Answer& answer = served.answers[answer_of.at(next.sequence)];
    served.seconds = now();
    if (next.finish == Finish::error) {
      answer.error = kNotFinite;
    } else {
      answer.tokens.push_back(next.token);
      answer.token_seconds.push_back(served.seconds);
    }
    submit_until(served.seconds);
    return true;
  };

  double idle_before_last_token = 0;
  while (served.answers.size() < arrivals.size() || !generator.idle()) {
    allow_interruption();
    if (generator.idle()) {
      const double next = arrivals[served.answers.size()].seconds;
      served.idle_seconds += std::max(0.0, next - now());
      submit_until(next);
    }
    submit_until(now());
    if (!generator.idle()) idle_before_last_token = served.idle_seconds;
    generator.advance(take);
  }
  served.idle_seconds = idle_before_last_token;  // the last arrivals may have been refused
  return served;
}

Latency time_to_first_token(const ServingLog& served) {
  std::vector<double> times;
  for (const Answer& answer : served.answers) {
    if (answer.tokens.empty()) continue;
    times.push_back(answer.token_seconds.front() - answer.arrival_seconds);
  }
  return latency_of(std::move(times));
}

Latency time_between_tokens(const ServingLog& served) {
  std::vector<double> times;
  for (const Answer& answer : served.answers) {
    for (std::size_t token = 1; token < answer.token_seconds.size(); ++token) {
      times.push_back(answer.token_seconds[token] - answer.token_seconds[token - 1]);
    }
  }
  return latency_of(std::move(times));
}

}  // namespace vdc
