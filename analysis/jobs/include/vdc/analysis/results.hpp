// The results of jobs as plain data. docs/commands.md lists the keys.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "vdc/analysis/job.hpp"
#include "vdc/analysis/json.hpp"
#include "vdc/analysis/program_facts.hpp"
#include "vdc/analysis/run.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/sim/simulate.hpp"
#include "vdc/support/shipped.hpp"

namespace vdc {

/// The keys that every result about one job starts with.
[[nodiscard]] Json json_of(const Job& job);

[[nodiscard]] Json json_of(const Job& job, const sim::Result& result);
[[nodiscard]] Json json_of(const Job& job, const RunResult& result);
[[nodiscard]] Json json_of(const Job& job, const ProgramSize& size);
[[nodiscard]] Json json_of(const Job& job, const Verification& result);
[[nodiscard]] Json json_of(const Statistics& statistics);

/// The keys about a job's members, if it has any. Either list may be empty.
[[nodiscard]] Json members_json(const Job& job, const std::vector<MemberTime>& times,
                                const Names& hashes = {});

/// The shipped files, by shelf.
[[nodiscard]] Json shipped_json();

struct Shelf {
  ShippedKind kind;
  const char* title;
};

constexpr std::array<Shelf, 4> kShelves{{{ShippedKind::workload, "workloads"},
                                         {ShippedKind::machine, "machines"},
                                         {ShippedKind::schedule, "schedules"},
                                         {ShippedKind::sweep, "sweeps"}}};

/// By Queue.
constexpr std::array<const char*, kQueueKinds> kQueueNames{"buffers", "commands", "scalars"};

/// A name of ours as a key: "in-flight cap" gives "in_flight_cap".
[[nodiscard]] std::string json_key(std::string_view name);

}  // namespace vdc
