// Binds generation, which knows only token ids.
#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>

#include "binding.hpp"
#include "vdc/analysis/generate.hpp"
#include "vdc/analysis/serve.hpp"
#include "vdc/support/error.hpp"

namespace vdc::python {
namespace {

/// Hears a sequence's number and its next token. Returns whether more are wanted.
using TokenListener = std::function<bool(int, int)>;

Generator load(const ModelSetup& setup, const GeneratorCapacity& room, const OnProgress& progress) {
  const LongCall call;
  return open_generator(setup, room, note, progress);
}

/// Adds (sequence, token, Finish) to `tokens`, and then asks `listener` whether more are wanted. No
/// Python code runs before a token is safe in that list, so Ctrl-C loses none.
void advance(Generator& generator, nb::list tokens, const std::function<bool()>& listener) {
  const LongCall call;
  generator.advance([&](const NewToken& next) {
    const nb::gil_scoped_acquire lock;
    tokens.append(nb::make_tuple(next.sequence, next.token, static_cast<int>(next.finish)));
    return listener();
  });
}

/// The result and why its check failed, or None for a workload without requests.
std::optional<std::pair<std::string, std::optional<std::string>>> serve_workload(
    const JobRequest& request, bool check, bool unsuited) {
  Names notes;  // without requests, the caller configures again and would repeat them
  const Configuration configuration =
      configure(request, [&](const std::string& text) { notes.push_back(text); });
  if (!has_requests(configuration)) return std::nullopt;
  for (const std::string& text : notes) note(text);
  if (unsuited) throw InputError("inputs and traces are for a single step, and this has requests");
  const ServingResult result = serve_requests(configuration, request.purpose, check, note);
  return std::pair{json_of(result).compact(), result.failure()};
}

/// Lowers its steps to those that fit when it has the generator to itself.
void fit(Prompt& prompt, const Generator& generator) {
  fit_steps(prompt, generator.longest_sequence());
}

int submit(Generator& generator, Prompt prompt, bool fits_steps) {
  if (fits_steps) fit(prompt, generator);
  return generator.submit(std::move(prompt));
}

/// The result, and each sequence's arrays.
nb::tuple generate_all(Generator& generator, const ModelSetup& setup, std::vector<Prompt> prompts,
                       const TokenListener& listener, bool fits_steps) {
  if (fits_steps) {
    for (Prompt& prompt : prompts) fit(prompt, generator);
  }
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
  nb::class_<Sampling>(module, "Sampling").def(nb::init<double, int, double, std::uint64_t>());
  nb::class_<Prompt>(module, "Prompt")
      .def(nb::init<std::vector<int>, int, Sampling, std::vector<int>, bool, int>());
  nb::class_<GeneratorCapacity>(module, "GeneratorCapacity")
      .def(nb::init<int, int, int, int, bool>());
  nb::class_<ModelSetup>(module, "ModelSetup").def_ro("stop_tokens", &ModelSetup::stop_tokens);
  nb::class_<Generator>(module, "Generator")
      .def("generate", generate_all)
      .def("submit", submit)
      .def("cancel", &Generator::cancel)
      .def("advance", advance)
      .def("idle", &Generator::idle)
      .def("free_pages", &Generator::free_pages);
  module.def("serve", serve_workload, Long());
  module.def(
      "configure_model",
      [](const JobRequest& request, bool random_weights) {
        return configure_model(request, random_weights, note);
      },
      Long());
  module.def("open_generator", load);
}

}  // namespace vdc::python
