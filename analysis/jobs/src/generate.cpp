// Gives a generator its model and its back end, and collects what it generates.
#include "vdc/analysis/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "end_token.hpp"
#include "job_tensors.hpp"
#include "vdc/analysis/back_ends.hpp"
#include "vdc/analysis/program_facts.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/support/error.hpp"
#include "vdc/workloads/checkpoint.hpp"
#include "vdc/workloads/lossless.hpp"

namespace vdc {
namespace {

namespace fs = std::filesystem;

void refuse_shape_of_step(const std::vector<Setting>& settings) {
  for (const char* key : {"batch", "context", "steps", "seed", "tokens", "token_ids", "prefill"}) {
    const std::string name = std::string("workload.") + key;
    if (std::ranges::count(settings, name, &Setting::key) == 0) continue;
    throw InputError(
        fmt::format("{} does not apply to generation, where the prompts decide", name));
  }
}

/// The CPU takes a program's SMs in turn, so what each of them repeats, such as a norm, costs it
/// that many times. Unless the user has said how the program is to look, it gets few.
void suit_cpu(JobRequest& request, const YamlNode& workload) {
  const auto shapes_program = [](const Setting& setting) {
    return !setting.key.starts_with("workload.");
  };
  const bool chosen = request.machine || request.schedule || workload.find("workload") != nullptr ||
                      std::ranges::any_of(request.settings, shapes_program);
  if (request.purpose == Purpose::run_on_cpu && !chosen) {
    request.settings.push_back({"machine.sms", "4"});
  }
}

BackEnd back_end_of(const ModelSetup& setup, const Notify& notify) {
  BackEnd back_end{[](const Program& program) { return make_reference_executor(program, 0); },
                   setup.machine, setup.schedule};
  back_end.policy = setup.policy;
  if (!setup.on_gpu) return back_end;
  try {
    (void)back_ends::require_device();
  } catch (const DeviceError& error) {
    throw DeviceError(
        fmt::format("{}\nTo generate on the CPU instead, add --backend cpu.", error.what()));
  }
  back_end.make_executor = [notify](const Program& program) {
    return back_ends::load_on_gpu(program, 0, notify);
  };
  use_gpu_chunks(back_end);
  return back_end;
}

/// Cancels its sequences, unless they have finished.
class Submitted {
 public:
  explicit Submitted(Generator& generator) : generator_(&generator) {}
  Submitted(const Submitted&) = delete;
  Submitted(Submitted&&) = delete;
  Submitted& operator=(const Submitted&) = delete;
  Submitted& operator=(Submitted&&) = delete;
  ~Submitted() {
    for (const int number : numbers_) generator_->cancel(number);
  }

  void add(const Prompt& prompt) { numbers_.push_back(generator_->submit(prompt)); }
  [[nodiscard]] int index_of(int number) const { return number - numbers_.front(); }

 private:
  Generator* generator_;
  std::vector<int> numbers_;
};

template <class Number>
std::vector<std::byte> bytes_of(const std::vector<Number>& numbers) {
  const auto bytes = std::as_bytes(std::span(numbers));
  return {bytes.begin(), bytes.end()};
}

std::string and_others(std::int64_t count) {
  return count == 0 ? "" : fmt::format(" (and {} more likewise)", count);
}

}  // namespace

ModelSetup configure_model(JobRequest request, bool random_weights, const Notify& notify) {
  refuse_shape_of_step(request.settings);
  const TextFile file = find_workload(request.workload);
  if (is_composition(file)) {
    throw InputError(quote(request.workload) + " is several programs; expected a model folder");
  }
  if (is_assembly(file)) {
    throw InputError(quote(request.workload) + " is a program; expected a model folder");
  }
  const bool sets_requests = std::ranges::any_of(request.settings, [](const Setting& setting) {
    return setting.key.starts_with("workload.requests.");
  });
  if (sets_requests || configuration_section(parse_yaml(file), "workload").find("requests")) {
    throw InputError("a workload's requests are for 'vdc sim' and 'vdc run'; here prompts decide");
  }
  if (configuration_section(parse_yaml(file), "workload").find("prefill")) {
    throw InputError("a workload's prefill is for 'vdc sim' and 'vdc run'; here prompts decide");
  }
  suit_cpu(request, parse_yaml(file));
  request.settings.push_back({"workload.context", "1"});  // which every model has room for
  Configuration configuration = configure(request, notify);
  Workload& workload = configuration.workload.value();
  if (!workload.model)
    throw InputError(quote(request.workload) + " is a graph; expected a model folder");
  if (workload.weights.empty() && !random_weights) {
    std::error_code ignored;
    throw InputError(fmt::format(
        "{}{} has no weights: expected a folder with model.safetensors or "
        "model.safetensors.index.json. 'vdc generate --random-weights' times a model without them.",
        std::filesystem::exists(request.workload, ignored)
            ? ""
            : "there is no such folder, and the shipped workload ",
        quote(request.workload)));
  }
  std::vector<int> stop_tokens;
  if (random_weights) {
    workload.weights.clear();
  } else {
    std::error_code error;
    const fs::path path = workload.weights;
    const fs::path folder = is_directory(path, error) ? path : path.parent_path();
    stop_tokens = read_stop_tokens(folder);
    const std::optional<int> end = read_end_token(folder, notify);
    if (end && std::ranges::count(stop_tokens, *end) == 0) stop_tokens.push_back(*end);
  }
  return {workload.graph.name,
          *workload.model,
          workload.weights,
          stop_tokens,
          request.purpose == Purpose::run_on_gpu,
          configuration.machine.limits,
          configuration.schedule};
}

GeneratorCapacity room_for(std::span<const Prompt> prompts, const Model& model, int sequences) {
  GeneratorCapacity room{.sequences = std::min(sequences, static_cast<int>(prompts.size())),
                         .positions = 1,
                         .fit_pages = true};
  std::vector<int> pages;
  for (const Prompt& prompt : prompts) {
    check_prompt(prompt, model);
    const int positions = static_cast<int>(prompt.tokens.size()) + prompt.steps - 1;
    room.positions = std::max(room.positions, positions);
    room.longest_prompt = std::max(room.longest_prompt, static_cast<int>(prompt.tokens.size()));
    pages.push_back(ceil_div(positions, kPageRows));
  }
  std::ranges::sort(pages, std::greater{});
  for (int slot = 0; slot < room.sequences; ++slot) room.pages += pages[slot];
  return room;
}

// Unpacking repays its fewer bytes where those set the time: in thick layers, for few tokens. A
// prompt takes up to twice as long.
bool gains_by_lossless(const ModelSetup& setup, const GeneratorCapacity& room) {
  constexpr int kMostSequences = 8;
  constexpr std::int64_t kLeastShareOfLayer = 1'500'000;  // bytes for each SM
  constexpr std::int64_t kPromptTokensThatAStepRepays = 32;
  const Model& model = setup.model;
  const bool open = model.weight_format == kCheckpointsFormat && model.format_rules.empty();
  const bool dense = model.experts.count == 0 && model.adapters.count == 0;
  if (!setup.on_gpu || !open || !dense || room.sequences > kMostSequences) return false;
  const std::int64_t steps = room.positions - room.longest_prompt;
  const std::int64_t bytes = model_graph(setup.name, model, {.contexts = {1}}).demand.weight_bytes;
  return bytes / model.layers / setup.machine.sms >= kLeastShareOfLayer &&
         steps * kPromptTokensThatAStepRepays >= std::int64_t{room.longest_prompt} * room.sequences;
}

Generator open_generator(const ModelSetup& setup, const GeneratorCapacity& room,
                         const Notify& notify, const OnProgress& progress) {
  ServedModel served{setup.name, setup.model};
  if (gains_by_lossless(setup, room)) {
    notify(
        "packing the weights losslessly, for speed; workload.weight_format=bf16 keeps them plain");
    served.model = as_lossless(setup.name, setup.model, setup.weights);
  }
  if (!setup.weights.empty()) served.weights = read_weights(setup.weights);
  Generator generator(std::move(served), room, back_end_of(setup, notify), progress);
  note_unused_weights(generator.unused_weights(), notify);
  if (const std::int64_t in_host = host_memory_bytes(generator.program()); in_host > 0) {
    notify(fmt::format("{} of the model lie in host memory",
                       format_rounded(static_cast<double>(in_host), Measure::bytes)));
  }
  return generator;
}

Generated generate(Generator& generator, std::span<const Prompt> prompts,
                   const std::function<void(const NewToken&)>& on_token,
                   const std::function<bool()>& interrupted) {
  if (!generator.idle()) throw InputError("the generator is still busy with other prompts");
  Submitted submitted(generator);
  Generated generated;
  for (const Prompt& prompt : prompts) {
    submitted.add(prompt);
    generated.emplace_back();
    if (prompt.sampling.temperature > 0) generated.back().seed = prompt.sampling.seed;
  }

  bool stopped = false;
  const auto wanted = [&] { return !(stopped = stopped || (interrupted && interrupted())); };
  while (!generator.idle() && wanted()) {
    generator.advance([&](NewToken next) {
      next.sequence = submitted.index_of(next.sequence);
      GeneratedSequence& sequence = generated.at(next.sequence);
      sequence.finish = next.finish;
      if (next.finish == Finish::error) return wanted();
      sequence.tokens.push_back(next.token);
      sequence.logits.insert(sequence.logits.end(), next.logits.begin(), next.logits.end());
      if (on_token) on_token(next);
      return wanted();
    });
  }
  return generated;
}

const char* finish_name(Finish finish) {
  switch (finish) {
    case Finish::not_yet: return "interrupted";
    case Finish::stop_token: return "stop_token";
    case Finish::steps: return "steps";
    case Finish::error: return "error";
  }
  __builtin_unreachable();
}

std::optional<std::string> failure_of(const Generated& generated) {
  const auto first = std::ranges::find(generated, Finish::error, &GeneratedSequence::finish);
  if (first == generated.end()) return std::nullopt;
  const auto count = std::ranges::count(generated, Finish::error, &GeneratedSequence::finish);
  return fmt::format("sequence {} failed at step {}{}, since {}", first - generated.begin(),
                     first->tokens.size() + 1, and_others(count - 1), kNotFinite);
}

void note_cut_answers(std::span<const Prompt> prompts, const Generated& generated,
                      const Notify& notify) {
  std::vector<std::size_t> cut;
  for (std::size_t index = 0; index < generated.size(); ++index) {
    const bool could_end = !prompts[index].stop_tokens.empty();
    if (could_end && generated[index].finish == Finish::steps) cut.push_back(index);
  }
  if (cut.empty()) return;
  const std::string answer =
      generated.size() == 1 ? "the answer" : fmt::format("the answer of sequence {}", cut.front());
  notify(fmt::format("warning: {} was cut at step {}, before its end{}; see --steps", answer,
                     generated[cut.front()].tokens.size(), and_others(std::ssize(cut) - 1)));
}

std::vector<Array> arrays_of(const Generated& generated, const Model& model) {
  std::vector<Array> arrays;
  for (std::size_t index = 0; index < generated.size(); ++index) {
    const GeneratedSequence& sequence = generated[index];
    arrays.push_back(make_array(fmt::format("tokens.{}", index), "I32",
                                {std::ssize(sequence.tokens)}, bytes_of(sequence.tokens)));
    arrays.push_back(make_array(fmt::format("logits.{}", index), "F32",
                                {std::ssize(sequence.logits) / model.vocabulary, model.vocabulary},
                                bytes_of(sequence.logits)));
  }
  return arrays;
}

Json json_of(const ModelSetup& setup, const Generator& generator, const Generated& generated) {
  const GenerationCosts& costs = generator.costs();
  const auto finish = [](const GeneratedSequence& one) { return finish_name(one.finish); };
  Json object = result_json();
  object.update(
      {{"workload", setup.name},
       {"backend", setup.on_gpu ? "gpu" : "cpu"},
       {"weights", setup.weights.empty() ? "random" : setup.weights},
       {"seed", generated.empty() ? std::nullopt : generated.front().seed},
       {"program_hash", program_hash(generator.program())},
       {"tokens", json_list(generated, [](const GeneratedSequence& one) { return one.tokens; })},
       {"finish", json_list(generated, finish)},
       {"host_memory_bytes", host_memory_bytes(generator.program())},
       {"compile_us", costs.compile_seconds * 1e6},
       {"weights_us", costs.weights_seconds * 1e6},
       {"prompt_tokens", costs.prompt_tokens},
       {"prompt_us", costs.prompt_seconds * 1e6},
       {"decode_steps", costs.decode_steps}});
  if (const auto failure = failure_of(generated)) object.set("error", *failure);
  const auto steps = static_cast<double>(std::max<std::int64_t>(costs.decode_steps, 1));
  object.set("time_us", costs.decode_seconds * 1e6 / steps);
  return object;
}

}  // namespace vdc
