// Binds generation, which knows only token ids.
#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>

#include "binding.hpp"
#include "vdc/analysis/decoding.hpp"
#include "vdc/analysis/launch.hpp"
#include "vdc/support/input_files.hpp"

namespace vdc::python {
namespace {

/// Hears a sequence's number and its next token. Returns whether more are wanted.
using TokenListener = std::function<bool(int, int)>;

Generator load(const ModelSetup& setup, const GeneratorCapacity& room, const OnProgress& progress) {
  const LongCall call;
  return open_generator(setup, room, note, progress);
}

/// Adds (sequence, token, finish) to `tokens`, and then asks `listener` whether more are wanted. No
/// Python code runs before a token is safe in that list, so Ctrl-C loses none.
void advance(Generator& generator, nb::list tokens, const std::function<bool()>& listener) {
  const LongCall call;
  generator.advance([&](const NewToken& next) {
    const nb::gil_scoped_acquire lock;
    std::optional<std::string> finish;
    if (next.finish != Finish::not_yet) finish = finish_name(next.finish);
    tokens.append(nb::make_tuple(next.sequence, next.token, finish));
    return listener();
  });
}

/// The result and why its check failed, or None for a workload that is a single step.
std::optional<std::pair<std::string, std::optional<std::string>>> serve_if_requested(
    const JobRequest& request, const LaunchOptions& options) {
  const FileGuard guard;
  Names notes;  // for a single step, the caller configures again and would repeat them
  const Configuration configuration =
      configure(request, [&](const std::string& text) { notes.push_back(text); });
  if (!has_requests(configuration) && !has_prefill(configuration)) return std::nullopt;
  for (const std::string& text : notes) note(text);
  if (has_prefill(configuration)) {
    const PromptResult result = time_prompt(configuration, request.purpose, options, note);
    return std::pair{json_of(result).compact(), result.failure()};
  }
  const ServingResult result = serve_workload(configuration, request.purpose, options, note);
  return std::pair{json_of(result).compact(), result.failure()};
}

/// Their steps fit when each has the generator to itself.
std::vector<Prompt> prompts_for(const Generator& generator, const ModelSetup& setup,
                                std::vector<std::vector<int>> tokens, const Decoding& decoding) {
  std::vector<Prompt> prompts =
      make_prompts(setup, decoding, std::move(tokens), generator.longest_sequence());
  if (const auto seed = fresh_seed_of(decoding, prompts))
    note("drawing with seed=" + std::to_string(*seed));
  return prompts;
}

int submit(Generator& generator, const ModelSetup& setup, const std::vector<int>& tokens,
           const Decoding& decoding) {
  return generator.submit(prompts_for(generator, setup, {tokens}, decoding).front());
}

/// The result, and each sequence's arrays.
nb::tuple generate_all(Generator& generator, const ModelSetup& setup,
                       std::vector<std::vector<int>> tokens, const Decoding& decoding,
                       const TokenListener& listener) {
  const std::vector<Prompt> prompts = prompts_for(generator, setup, std::move(tokens), decoding);
  const Generated generated = [&] {
    const LongCall call;
    bool wanted = true;
    Generated all = generate(
        generator, prompts,
        [&](const NewToken& next) { wanted = listener(next.sequence, next.token) && wanted; },
        [&] {
          allow_interruption();
          return !wanted;
        });
    note_cut_answers(prompts, all, note);
    return all;
  }();
  return nb::make_tuple(json_of(setup, generator, generated).compact(),
                        to_python(arrays_of(generated, setup.model)));
}

}  // namespace

void bind_generation(nb::module_& module) {
  module.attr("text_steps") = kTextSteps;
  module.attr("largest_seed") = kLargestSeed;
  module.attr("no_adapter") = kNone;
  nb::class_<Decoding>(module, "Decoding")
      .def("__init__", [](Decoding* self) { new (self) Decoding{.default_steps = kTextSteps}; })
      .def_rw("steps", &Decoding::steps)
      .def_rw("temperature", &Decoding::temperature)
      .def_rw("top_k", &Decoding::top_k)
      .def_rw("top_p", &Decoding::top_p)
      .def_rw("seed", &Decoding::seed)
      .def_rw("stop", &Decoding::stop)
      .def_rw("ignore_eos", &Decoding::ignore_eos)
      .def_rw("logits", &Decoding::logits)
      .def_rw("adapters", &Decoding::adapters);
  nb::class_<GeneratorCapacity>(module, "GeneratorCapacity").def(nb::init<int, int, int, int>());
  module.attr("default_positions") = GeneratorCapacity{}.positions;
  const nb::class_<ModelSetup> opaque(module, "ModelSetup");
  nb::class_<Generator>(module, "Generator")
      .def("generate", generate_all)
      .def("submit", submit)
      .def("cancel", &Generator::cancel)
      .def("advance", advance)
      .def("idle", &Generator::idle)
      .def("free_pages", &Generator::free_pages);
  module.def("serve", serve_if_requested, Long());
  module.def(
      "configure_model",
      [](const JobRequest& request, bool random_weights) {
        return configure_model(request, random_weights, note);
      },
      Long());
  module.def("open_generator", load);
}

}  // namespace vdc::python
