// `vdc generate`: decodes with a real checkpoint.
#include "vdc/analysis/generate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "command.hpp"
#include "job_options.hpp"
#include "print.hpp"
#include "vdc/analysis/decoding.hpp"
#include "vdc/generation/token_list.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/progress_timer.hpp"
#include "vdc/support/units.hpp"
#include "vdc/workloads/safetensors.hpp"

namespace vdc::cli {
namespace {

constexpr const char* kHelp =
    R"(MODEL is a Hugging Face folder with a config.json and safetensors. The new ids go to standard output,
a line for each sequence. Sequence n draws with the seed plus n. Ctrl-C keeps the tokens so far.
For hub names and --prompt, use the vdc that the Python package installs.

Examples:
  vdc generate Qwen3-8B --tokens 785,6722,315,9625,374 --steps 100
  vdc generate gpt2 --tokens 464,3139 --backend cpu --temperature 0.8 --top-p 0.95 --seed 1
  vdc generate Qwen3-8B --tokens-file prompts.txt --batch 8 --json
)";

volatile std::sig_atomic_t interrupted = 0;

/// The first Ctrl-C asks for an orderly end, and a second one ends the process.
void catch_interrupt() {
  const auto before = std::signal(SIGINT, [](int /*signal*/) {
    interrupted = 1;
    std::signal(SIGINT, SIG_DFL);
  });
  if (before == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

/// Says how far loading is, whenever it has taken another while.
OnProgress loading_notes() {
  return [interval = ProgressTimer()](std::int64_t done, std::int64_t all) mutable {
    if (interval.due()) note(fmt::format("loaded {} of {}", bytes(done), bytes(all)));
  };
}

void stream_token(const NewToken& next, bool first) {
  fmt::print("{}{}", first ? "" : ",", next.token);
  std::fflush(stdout);
}

void note_costs(const GenerationCosts& costs) {
  const auto time = [](double seconds) { return format_rounded(seconds, Measure::seconds); };
  const auto steps = static_cast<double>(std::max<std::int64_t>(costs.decode_steps, 1));
  note(fmt::format("loading and compiling {}; {} of prompts {}; {} of {}",
                   time(costs.compile_seconds + costs.weights_seconds),
                   counted(costs.prompt_tokens, "token"), time(costs.prompt_seconds),
                   counted(costs.decode_steps, "step"), time(costs.decode_seconds / steps)));
}

void note_unused_adapters(const std::vector<Prompt>& prompts, const Adapters& adapters) {
  for (int adapter = 0; const std::string& folder : adapters.folders) {
    if (std::ranges::count(prompts, adapter++, &Prompt::adapter) > 0) continue;
    note(fmt::format("{}: no sequence uses this adapter; each takes one, in turn", folder));
  }
}

/// Stores a number that lies in `range`.
template <class Number, class Place>
Action number_into(Place& number, const std::string& option, Range range) {
  return [&number, option, range](const std::string& text) {
    const YamlNode given = YamlNode::plain(text).located(option);
    if constexpr (std::is_integral_v<Number>) {
      number = given.integer(range);
    } else {
      number = given.number(range);
    }
  };
}

class GenerateCommand : public Command {
 public:
  GenerateCommand() : Command("generate", "Decode with a real checkpoint") {}

  void declare(Options& options) override {
    options.argument("MODEL", "A model folder", job_.request.workload);
    options
        .text("--tokens", "ID,ID,...", "A prompt; repeatable",
              [this](const std::string& text) {
                token_lists_.push_back(parse_tokens(text, "--tokens"));
              })
        .repeatable();
    options
        .text("--tokens-file", "FILE", "A prompt on each line",
              [this](const std::string& path) {
                token_lists_ = parse_token_lines(read_text_file(path));
              })
        .excludes("--tokens");
    options.count("--steps",
                  fmt::format("The most new tokens of a sequence (default {}, or as many as fit)",
                              decoding_.default_steps),
                  steps_);
    options.flag("--fit-steps", "Take fewer than --steps where the model's positions end",
                 decoding_.fit_steps);
    options.count("--batch", "Sequences at once (default: all, up to 32); one prompt is repeated",
                  batch_);
    job_.declare_backend(options);
    declare_sampling(options);
    options.text(
        "--stop", "ID,ID,...", "Further ids that end a sequence",
        [this](const std::string& text) { decoding_.stop = parse_tokens(text, "--stop"); });
    options.flag("--ignore-eos", "Do not end at the model's end-of-sequence ids",
                 decoding_.ignore_eos);
    options.text("--logits", "FILE", "Write every step's logits, as safetensors", logits_path_);
    options.text("--no-prompt-weights", "", "Has no effect: there is one copy of the weights",
                 [](const std::string& /*value*/) {});
    options.flag("--random-weights", "Load no checkpoint: for timing", random_weights_);
    job_.declare_adapter(options);
    job_.declare_machine(options);
    options.text("--schedule", "S", "A schedule for decoding (default: the compiler's)",
                 job_.request.schedule);
    job_.declare_set(options);
  }

  [[nodiscard]] std::string further_help() const override { return kHelp; }

  void execute(Format format) override {
    if (token_lists_.empty()) refuse_usage(name(), "--tokens or --tokens-file is required");
    std::optional<OutputFile> logits_file;
    if (logits_path_) logits_file.emplace(*logits_path_);
    const ModelSetup setup = configure_model(job_.request, random_weights_, note);
    const std::vector<Prompt> all = prompts(setup);
    note_unused_adapters(all, setup.model.adapters);
    const GeneratorCapacity room =
        batch_ > 0 ? room_for(all, setup.model, batch_) : room_for(all, setup.model);
    Generator generator = open_generator(setup, room, note, loading_notes());

    if (const auto seed = fresh_seed_of(decoding_, all))
      note(fmt::format("drawing with --seed {}", *seed));
    catch_interrupt();
    const bool streams = format == Format::text && all.size() == 1;
    int streamed = 0;
    const Generated generated = generate(
        generator, all,
        [&](const NewToken& next) {
          if (streams) stream_token(next, streamed++ == 0);
        },
        [] { return interrupted != 0 || std::ferror(stdout) != 0; });

    if (format == Format::json) {
      print(json_of(setup, generator, generated));
    } else {
      for (const GeneratedSequence& sequence : generated) {
        fmt::print("{}\n", streams ? "" : fmt::to_string(fmt::join(sequence.tokens, ",")));
      }
      std::fflush(stdout);
      note_costs(generator.costs());
    }
    note_cut_answers(all, generated, note);
    if (logits_file) {
      write_safetensors(logits_file->stream(), arrays_of(generated, setup.model));
      logits_file->commit();
    }
    std::fflush(stdout);
    if (interrupted != 0) std::raise(SIGINT);  // so that a shell's loop ends too
    if (const auto failure = failure_of(generated)) throw ProgramError(*failure);
  }

 private:
  void declare_sampling(Options& options) {
    options.text("--temperature", "T", "0 is greedy (default 0; with --top-k or --top-p, 1)",
                 number_into<double>(decoding_.temperature, "--temperature", {0, 1e6}));
    options.count("--top-k", "Draw among the N likeliest tokens (default 0: all)", decoding_.top_k,
                  0);
    options.text("--top-p", "P", "Draw among the likeliest that hold this share (default 1)",
                 number_into<double>(decoding_.top_p, "--top-p", {0, 1}));
    options.text("--seed", "N", "Of the draws (default: a fresh one, which is reported)",
                 number_into<std::uint64_t>(decoding_.seed, "--seed", {0, kLargestSeed}));
  }

  [[nodiscard]] std::vector<Prompt> prompts(const ModelSetup& setup) const {
    if (batch_ > kMaxSequences)
      refuse_usage(name(), fmt::format("--batch is at most {}", kMaxSequences));
    Decoding decoding = decoding_;
    if (steps_ > 0) decoding.steps = steps_;
    decoding.logits = logits_path_.has_value();
    std::vector<std::vector<int>> lists = token_lists_;
    if (lists.size() == 1) lists.assign(std::max(batch_, 1), token_lists_.front());
    return make_prompts(setup, decoding, std::move(lists), most_positions(setup.model));
  }

  JobOptions job_{Purpose::run_on_gpu};
  std::vector<std::vector<int>> token_lists_;
  Decoding decoding_;
  int steps_ = 0;
  int batch_ = 0;
  bool random_weights_ = false;
  std::optional<std::string> logits_path_;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace vdc::cli
