// Results as summaries for people.
#include <fmt/core.h>

#include <algorithm>

#include "printer.hpp"
#include "table.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/support/units.hpp"

namespace vdc::cli {
namespace {

std::string us(double time) { return fmt::format("{:.1f}", time); }

std::string percent(double part, double whole) {
  return whole > 0 && part > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "-";
}

template <class Number>
std::string bytes(Number count) {
  return format_rounded(static_cast<double>(count), Measure::bytes);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_section(std::string_view title, const Table& table) {
  fmt::print("\n{}\n{}", title, table.text());
}

/// Prints the first line, and starts the table of facts that follows it.
Table begin_summary(const Job& job, std::string_view how) {
  const Program& program = job.program();
  fmt::print("{}, {}\n", printable(program.name.empty() ? program.source : program.name), how);
  Table facts({Align::left, Align::left});
  facts.add({"program", fmt::format("{} on {}, {}", program_hash(program),
                                    counted(program.sms, "SM"), counted(job.steps, "step"))});
  if (const Demand& demand = program.demand; demand.parameters > 0) {
    facts.add({"model",
               fmt::format("{} parameters; a step reads {} of weights and {} of cache",
                           demand.parameters, bytes(demand.weight_bytes), bytes(demand.kv_bytes))});
  }
  return facts;
}

/// A hand-written program that declares no demand has no floor.
void add_floor(Table& facts, double floor_us, double time_us) {
  if (floor_us <= 0) return;
  facts.add({"floor", fmt::format("{} us, {:.3f} of the time", us(floor_us), floor_us / time_us)});
}

Table operator_table(const Statistics& statistics) {
  Table table({Align::left});
  table.add({"operator", "time, us", "share", "busy, us", "waiting, us"});
  for (const OperatorTime& row : statistics.operators) {
    table.add({printable(row.name), us(row.time_us), percent(row.time_us, statistics.time_us),
               us(row.busy_us), us(std::max(0.0, row.time_us - row.busy_us))});
  }
  return table;
}

/// A column for each unit, since the causes are more and have longer names.
Table wait_table(const Statistics& statistics) {
  Table table({Align::left});
  const auto add_row = [&](std::string title, const auto& cell) {
    std::vector<std::string> row{std::move(title)};
    for (const UnitTime& unit : statistics.units) row.push_back(cell(unit));
    table.add(std::move(row));
  };
  const double total = statistics.time_us - statistics.launch_us;
  add_row("", [](const UnitTime& unit) { return unit_name(unit.unit); });
  add_row("busy", [&](const UnitTime& unit) { return percent(unit.busy_us, total); });
  for (int cause = 0; cause < kWaitCauses; ++cause) {
    add_row(std::string(wait_name(static_cast<Wait>(cause))),
            [&](const UnitTime& unit) { return percent(unit.wait_us.at(cause), total); });
  }
  return table;
}

Table ring_table(const Statistics& statistics) {
  Table table({Align::left});
  table.add({"ring", "mean", "peak", "capacity"});
  for (const QueueUse& use : statistics.queues) {
    if (use.queue != Queue::buffers) continue;
    const Level& ring = use.ring_bytes;
    table.add({unit_name(use.unit), bytes(ring.mean), bytes(ring.peak), bytes(ring.capacity)});
  }
  return table;
}

Table queue_table(const Statistics& statistics) {
  Table table({Align::left, Align::left});
  table.add({"unit", "queue", "mean", "peak", "capacity"});
  for (const QueueUse& use : statistics.queues) {
    table.add({unit_name(use.unit), kQueueNames.at(static_cast<std::size_t>(use.queue)),
               fmt::format("{:.1f}", use.entries.mean), std::to_string(use.entries.peak),
               std::to_string(use.entries.capacity)});
  }
  return table;
}

void print_statistics(const Job& job, const Statistics& statistics) {
  print_section("Time by operator, on the mean compute core", operator_table(statistics));
  print_section("Each unit's work, and its waits by cause", wait_table(statistics));
  print_section(
      fmt::format("Shared memory: {} set aside, of {}", bytes(statistics.shared_memory_bytes),
                  bytes(job.machine.limits.shared_memory)),
      ring_table(statistics));
  print_section("Queue entries in use", queue_table(statistics));
}

std::string sm_traffic(const Statistics& statistics) {
  return fmt::format("SMs load {}, prefetch {} and store {}", bytes(statistics.loaded_bytes),
                     bytes(statistics.prefetched_bytes), bytes(statistics.stored_bytes));
}

void add_traced(Table& facts, const TracedRun& traced, double untraced_us) {
  facts.add({"traced",
             fmt::format("{} us a step in one run, {:+.1f}%; {}", us(traced.time_us),
                         100 * (traced.time_us / untraced_us - 1),
                         traced.outputs_confirmed ? "the same outputs" : "outputs not compared")});
  facts.add({"traffic", sm_traffic(traced.statistics)});
}

class TextPrinter : public Printer {
 public:
  void simulation(const Job& job, const sim::Result& result) const override {
    const sim::Machine& machine = job.machine;
    Table facts = begin_summary(job, fmt::format("simulated on {}{}", printable(machine.name),
                                                 machine.calibrated ? "" : " (uncalibrated)"));
    facts.add({"time", us(result.time_us) + " us a step"});
    add_floor(facts, result.floor_us, result.time_us);
    facts.add({"traffic", fmt::format("{} through HBM; {}", bytes(result.hbm_bytes),
                                      sm_traffic(result.statistics))});
    fmt::print("{}", facts.text());
    print_statistics(job, result.statistics);
  }

  void run(const Job& job, const RunResult& result) const override {
    const auto& gpu = result.gpu;
    Table facts =
        begin_summary(job, gpu ? "measured on " + gpu->device : "run on the reference executor");
    if (gpu) {
      facts.add({"time", fmt::format("{} us a step: the median of {} runs, from {} to {}",
                                     us(result.time_us), gpu->timed_runs, us(gpu->fastest_us),
                                     us(gpu->slowest_us))});
      add_floor(facts, gpu->floor_us, result.time_us);
      facts.add({"bandwidth", fmt::format("{:.0f} GB/s", gpu->read_bandwidth / 1e9)});
    } else {
      facts.add({"host time", format_rounded(result.time_us / 1e6, Measure::seconds) + " a step"});
    }
    if (result.traced) add_traced(facts, *result.traced, result.time_us);
    facts.add({"outputs", fmt::format("{}, with seed {}", result.output_hash, job.seed)});
    if (result.check) facts.add({"check", describe(*result.check)});
    fmt::print("{}", facts.text());
    if (result.traced) print_statistics(job, result.traced->statistics);
  }

  void compilation(const Job& job, const ProgramSize& size) const override {
    Table facts = begin_summary(job, "compiled");
    facts.add({"instructions", fmt::format("{} in {}, {} encoded", size.instructions,
                                           counted(std::ssize(job.program().groups), "group"),
                                           bytes(size.encoded_bytes))});
    facts.add(
        {"opcodes", fmt::format("{}, {} of them compute", size.uses.size(), size.compute_opcodes)});
    facts.add({"shared memory", bytes(size.shared_memory_bytes)});
    fmt::print("{}", facts.text());
  }

  void verification(const Job& job, const Verification& result) const override {
    Table facts = begin_summary(job, "verified: no fault, deadlock or race");
    facts.add({"tiles", fmt::format("{} loaded or stored in the first step", result.tiles)});
    for (const std::string& inputs : result.cases) facts.add({"checked at", inputs});
    fmt::print("{}", facts.text());
    for (const std::string& warning : result.warnings) fmt::print("\nWarning: {}\n", warning);
  }

  void shipped() const override {
    for (const Shelf& shelf : kShelves) {
      Table table({Align::left, Align::left});
      for (const ShippedFile& file : shipped_files(shelf.kind))
        table.add({file.name, file.summary});
      fmt::print("{}{}:\n{}", &shelf == kShelves.data() ? "" : "\n", shelf.title, table.text());
    }
  }
};

}  // namespace

std::unique_ptr<Printer> make_text_printer() { return std::make_unique<TextPrinter>(); }

}  // namespace vdc::cli
