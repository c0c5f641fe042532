// The two ways to print a command's result: for people and for scripts.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "vdc/analysis/job.hpp"
#include "vdc/analysis/program_facts.hpp"
#include "vdc/analysis/run.hpp"
#include "vdc/analysis/simulation.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/support/shipped.hpp"

namespace vdc::cli {

/// Each function prints one whole result on standard output.
class Printer {
 public:
  Printer() = default;
  Printer(const Printer&) = delete;
  Printer(Printer&&) = delete;
  Printer& operator=(const Printer&) = delete;
  Printer& operator=(Printer&&) = delete;
  virtual ~Printer() = default;

  virtual void simulation(const Job& job, const sim::Result& result) const = 0;
  virtual void run(const Job& job, const RunResult& result) const = 0;
  virtual void compilation(const Job& job, const ProgramSize& size) const = 0;
  virtual void verification(const Job& job, const Verification& result) const = 0;
  virtual void shipped() const = 0;
};

[[nodiscard]] std::unique_ptr<Printer> make_text_printer();
[[nodiscard]] std::unique_ptr<Printer> make_json_printer();

struct Shelf {
  ShippedKind kind;
  const char* title;
};

constexpr std::array<Shelf, 3> kShelves{{{ShippedKind::workload, "workloads"},
                                         {ShippedKind::machine, "machines"},
                                         {ShippedKind::schedule, "schedules"}}};

/// By Queue.
constexpr std::array<const char*, kQueueKinds> kQueueNames{"buffers", "commands", "scalars"};

}  // namespace vdc::cli
