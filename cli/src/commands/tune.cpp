// `vdc tune`: searches schedules in the simulator.
#include "vdc/analysis/tune.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "command.hpp"
#include "job_options.hpp"
#include "print.hpp"
#include "summaries.hpp"

namespace vdc::cli {
namespace {

constexpr std::string_view kExamples =
    R"(  vdc tune mlp -o mlp-tuned.yaml && vdc run mlp --schedule mlp-tuned.yaml
  vdc tune qwen3-8b --batch 8 --budget 2000 -o batch8.yaml
  vdc tune qwen3-8b --set schedule.l2_lookahead=0 -o plain.yaml   A key that is set stays fixed
  vdc tune qwen3-8b --measure 5 -o best.yaml                      The GPU picks among five
)";

std::string describe(const tuning::Finalist& schedule) {
  Names parts;
  if (schedule.from_given) parts.emplace_back("the given schedule");
  for (const auto& [key, value] : schedule.changes) {
    parts.push_back(printable(key.substr(key.find('.') + 1) + '=' + value));
  }
  return parts.empty() ? "the default" : fmt::to_string(fmt::join(parts, " "));
}

std::string times(const tuning::Finalist& schedule) {
  return fmt::format("{} us simulated{}", us(schedule.time_us),
                     schedule.measured_us ? ", " + us(*schedule.measured_us) + " us measured" : "");
}

std::string tally(const tuning::Result& result) {
  Names parts;
  for (std::size_t outcome = 0; outcome < result.tried.size(); ++outcome) {
    const int count = result.tried.at(outcome);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, tuning::kOutcomeNames.at(outcome)));
  }
  return fmt::format(
      "{}: {}", counted(std::accumulate(result.tried.begin(), result.tried.end(), 0), "schedule"),
      fmt::join(parts, ", "));
}

void print_measured(std::string_view title, const std::vector<tuning::Finalist>& schedules) {
  Table table({Align::right, Align::right, Align::left});
  table.add({"simulated", "measured", "changes"});
  for (const tuning::Finalist& schedule : schedules) {
    table.add({us(schedule.time_us), us(schedule.measured_us.value()), describe(schedule)});
  }
  print_section(title, table);
}

void print_survey(const tuning::Survey& survey, double tuned_us) {
  print_measured("Survey, us", survey.schedules);
  Table facts({Align::left, Align::left});
  facts.add({"near the best",
             fmt::format("{} of {} measure within {} times the best", survey.near_the_best,
                         survey.schedules.size(), tuning::kNearTheBest)});
  facts.add({"in order", fmt::format("{} of the {} pairs that measure over {:.0f}% apart: {}",
                                     survey.pairs_in_order, survey.pairs, 100 * (kClearlyApart - 1),
                                     percent(survey.pairs_in_order, survey.pairs))});
  facts.add({"tuned", signed_percent(tuned_us / survey.best_measured_us - 1) +
                          " against the best schedule measured"});
  print_section("The simulator against the GPU", facts);
}

void print_summary(const tuning::Result& result) {
  print_excess(result);
  fmt::print("{}, tuned and {}\n", printable(result.workload),
             simulated_on(result.machine, result));
  Table facts({Align::left, Align::left});
  facts.add(
      {"tuned", fmt::format("{} ({})", times(result.best),
                            signed_percent(result.best.time_us / result.by_default.time_us - 1))});
  facts.add({"default", times(result.by_default)});
  facts.add({"floor", us(result.floor_us) + " us"});
  facts.add({"schedule", describe(result.best)});
  facts.add({"tried", tally(result)});
  if (result.estimate_layers > 0)
    facts.add({"estimates", "from " + counted(result.estimate_layers, "layer")});
  add_unvalidated(facts, result);
  print(facts);
  if (!result.best.measured_us) return;
  if (result.finalists.size() > 1) print_measured("Finalists, us", result.finalists);
  if (result.survey) print_survey(*result.survey, *result.best.measured_us);
}

class TuneCommand : public Command {
 public:
  TuneCommand() : Command("tune", "Search for a faster schedule in the simulator") {}

  void declare(Options& options) override {
    job_.declare_workload(options);
    options.text("-o,--output", "FILE", "Write the best schedule", output_);
    job_.declare_machine(options);
    options.text("--schedule", "S", "A schedule to start from, beside the default",
                 job_.request.schedule);
    job_.declare_set(options);
    job_.declare_key(options, "batch", "N", "Sequences (default 1)");
    job_.declare_key(options, "context", "N[,N...]",
                     "Positions attended to, the new one included (default 1024)");
    job_.declare_key(options, "steps", "N", "Decode steps in one launch (default 1)");
    options.count("--budget", fmt::format("Schedules to try (default {})", options_.budget),
                  options_.budget);
    options.text(
        "--time-limit", "TIME", "Stop searching after this, as in 90s",
        [this](const std::string& text) {
          options_.time_limit_s =
              YamlNode::plain(text).located("--time-limit").number({1e-3, 1e9}, Measure::seconds);
        });
    options.count("--seed", "Of the search (default 0)", seed_, 0);
    options.count("-j,--jobs", "Worker processes (default: one a core)", options_.workers.count);
    options.count("--measure", "Time the best N and the default on the GPU, and keep the fastest",
                  options_.measure);
    options.count("--survey", "Also time N varied schedules there, to test the simulator's ranking",
                  options_.survey, tuning::kSmallestSurvey);
  }

  [[nodiscard]] std::string further_help() const override { return job_help(kExamples); }

  void execute(Format format) override {
    options_.seed = seed_;
    // Opened first, so that a wrong path does not cost a search.
    std::optional<OutputFile> file;
    if (output_) file.emplace(*output_);
    const tuning::Result result = tuning::tune(job_.request, options_, note);
    if (file) {
      file->stream() << tuning::format_result(result);
      file->commit();
    }
    format == Format::json ? print(json_of(result)) : print_summary(result);
  }

 private:
  JobOptions job_{Purpose::simulate};
  std::optional<std::string> output_;
  tuning::Options options_;
  int seed_ = 0;
};

}  // namespace

std::unique_ptr<Command> tune_command() { return std::make_unique<TuneCommand>(); }

}  // namespace vdc::cli
