// Follows each compute core through its operators and its passes.
#include "vdc/analysis/milestones.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "vdc/analysis/sites.hpp"
#include "vdc/isa/opcode_info.hpp"

namespace vdc {
namespace {

/// By name, step and pass.
using Ends = std::map<std::tuple<std::string, int, int>, Picoseconds>;

/// For each instruction of an SM's compute stream. Empty for one that does no arithmetic.
std::vector<std::string> names_by_pc(const Program& program, int sm) {
  std::vector<std::string> names;
  for (const Instruction& instruction : program.group_of(sm)->compute.instructions) {
    const Site site{sm, Unit::compute, 0, static_cast<int>(names.size())};
    const int index = operator_at(program, site);
    if (!opcode_info(instruction.opcode).computes()) {
      names.emplace_back();
    } else {
      names.push_back(index == kNone ? instruction_text(program, site) : program.operators[index]);
    }
  }
  return names;
}

void add_ends(const std::vector<std::string>& names, const Track<Span>& spans, Ends& ends) {
  std::map<std::string_view, int> first_passes;
  int pass = 0;
  Span last;
  const auto note_last = [&] {
    if (last.site.pc == kNone) return;
    const std::string& name = names[last.site.pc];
    Picoseconds& end =
        ends[{name, last.site.step, pass - first_passes.try_emplace(name, pass).first->second}];
    end = std::max(end, last.end);
  };
  for (const Span& span : spans) {
    const int pc = span.site.pc;
    if (!span.busy || pc == kNone || names.at(pc).empty()) continue;
    if (pc != last.site.pc || span.site.step != last.site.step) note_last();
    if (span.site.step != last.site.step) {
      first_passes.clear();
    } else if (pc < last.site.pc && names[pc] != names[last.site.pc]) {
      ++pass;
    }
    last = span;
  }
  note_last();
}

}  // namespace

std::vector<Milestone> find_milestones(const Program& program, const Recording& recording) {
  Ends ends;
  for (const int sm : recording.recorded_sms()) {
    if (program.group_of(sm) == nullptr) continue;
    add_ends(names_by_pc(program, sm), recording.of(sm, Unit::compute).spans, ends);
  }
  std::vector<Milestone> milestones;
  for (const auto& [key, time] : ends) {
    milestones.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), time});
  }
  std::ranges::stable_sort(milestones, {}, &Milestone::time);
  return milestones;
}

}  // namespace vdc
