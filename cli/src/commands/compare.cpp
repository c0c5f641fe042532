// `vdc compare`: lays two traces side by side.
#include <fmt/format.h>

#include <algorithm>

#include "command.hpp"
#include "print.hpp"
#include "vdc/analysis/comparison.hpp"
#include "vdc/analysis/reports.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/support/files.hpp"

namespace vdc::cli {
namespace {

constexpr std::string_view kHelp =
    R"(A and B are files from --trace: a simulation and a measurement of one program, in either order, or
two simulations or two measurements of one workload. The figures are of the whole runs, even if
--trace-sms or --trace-window kept the files small.

Examples:
  vdc sim qwen3-8b --trace sim.json --trace-sms 0-3
  vdc run qwen3-8b --trace gpu.json --trace-sms 0-3
  vdc compare sim.json gpu.json --report step.html

  vdc sim mlp --trace a.json && vdc sim mlp --set schedule.prefetch=false --trace b.json
  vdc compare a.json b.json --json
)";

std::string error_text(const Difference& row) {
  const std::optional<double> error = row.error();
  return error ? signed_percent(*error) : "-";
}

class Summary {
 public:
  explicit Summary(const Comparison& comparison) : comparison_(comparison) {}

  void print_all() const {
    fmt::print("{}, {} against {}\n", printable(comparison_.reference->program.name),
               comparison_.candidate_label, comparison_.reference_label);
    print(facts());
    fmt::print("\n{}\n", printable(comparison_.describe_parting()));
    if (!comparison_.kinds.empty()) {
      print_section("Time by kind of operator, on the mean compute core",
                    table("kind", comparison_.kinds));
    }
    print_section("Time by operator, on the mean compute core",
                  table("operator", comparison_.operators));
    print_section("Each unit's work, and its waits by cause", unit_table());
    if (!comparison_.path_causes.empty()) {
      print_section("Critical path by cause", table("cause", comparison_.path_causes));
      print_section("Critical path by operator", table("operator", comparison_.path_operators));
    }
    if (!comparison_.cautions.empty()) fmt::print("\n");
    for (const std::string& caution : comparison_.cautions)
      fmt::print("Note: {}\n", printable(caution));
  }

 private:
  [[nodiscard]] Table facts() const {
    Table facts({Align::left, Align::left});
    const auto add_trace = [&](const std::string& label, const Trace& trace) {
      facts.add(
          {label,
           fmt::format("{} us a step: {}, program {}, {} on {}", us(trace.statistics.time_us),
                       printable(trace.file), program_hash(trace.program),
                       source_name(trace.provenance.source), printable(trace.provenance.machine))});
    };
    add_trace(comparison_.reference_label, *comparison_.reference);
    add_trace(comparison_.candidate_label, *comparison_.candidate);
    std::string error = error_text(comparison_.total);
    if (comparison_.reference->provenance.source == TraceSource::measured) {
      error += fmt::format(", and {} without tracing", error_text(comparison_.untraced));
    }
    facts.add({comparison_.error_title(), error});
    return facts;
  }

  /// Adds nothing for a row that would read 0.0 twice.
  void add_row(Table& table, Names cells, const Difference& row) const {
    constexpr double kNegligible = 5e-4;
    const double total = comparison_.total.reference_us;
    if (std::max(row.reference_us, row.candidate_us) <= std::min(0.05, kNegligible * total)) return;
    cells.insert(cells.end(),
                 {printable(row.name), us(row.reference_us), percent(row.reference_us, total),
                  us(row.candidate_us), fmt::format("{:+.1f}", row.candidate_us - row.reference_us),
                  error_text(row)});
    table.add(std::move(cells));
  }

  [[nodiscard]] Table headed(Names titles) const {
    Table table(std::vector(titles.size(), Align::left));
    titles.insert(titles.end(),
                  {comparison_.reference_label + ", us", "share",
                   comparison_.candidate_label + ", us", "difference", comparison_.error_title()});
    table.add(std::move(titles));
    return table;
  }

  [[nodiscard]] Table table(std::string title, const std::vector<Difference>& rows) const {
    Table table = headed({std::move(title)});
    for (const Difference& row : rows) add_row(table, {}, row);
    return table;
  }

  [[nodiscard]] Table unit_table() const {
    Table table = headed({"unit", ""});
    for (const UnitDifference& unit : comparison_.units) {
      add_row(table, {unit_name(unit.unit)}, unit.busy);
      for (const Difference& wait : unit.waits) add_row(table, {unit_name(unit.unit)}, wait);
    }
    return table;
  }

  const Comparison& comparison_;
};

class CompareCommand : public Command {
 public:
  CompareCommand()
      : Command("compare", "Compare two traces: simulated and measured, or two schedules") {}

  void declare(Options& options) override {
    options.argument("A", "A trace", first_);
    options.argument("B", "Another, of the same workload", second_);
    options.text("--report", "FILE.html", "Write a page with both timelines", report_);
  }

  [[nodiscard]] std::string further_help() const override { return std::string(kHelp); }

  void execute(Format format) override {
    const Trace a = read_trace(first_);
    const Trace b = read_trace(second_);
    const Comparison comparison = compare(a, b);
    if (report_) write_file(*report_, report_page(comparison));
    format == Format::json ? print(json_of(comparison)) : Summary(comparison).print_all();
  }

 private:
  std::string first_;
  std::string second_;
  std::optional<std::string> report_;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace vdc::cli
