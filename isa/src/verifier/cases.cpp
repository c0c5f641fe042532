// Chooses the boundary cases from the tensors' roles.
#include "verifier/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "vdc/isa/random.hpp"
#include "vdc/isa/validate.hpp"
#include "verifier/taint.hpp"

namespace vdc::verifier {
namespace {

/// For each sequence, the most positions with which it can start a step, given the pages that the
/// program's own table has for it.
std::vector<std::int32_t> longest_lengths(const Program& program, const Usage& usage, int lengths) {
  const Tensor& tensor = program.tensors[lengths];
  const auto& role = std::get<LengthsRole>(tensor.role);
  const FillSource own(tensor.fill, tensor.shape, tensor.name, 0);
  std::vector<std::int32_t> longest(tensor.shape.rows, role.limit - role.per_step);
  for (int table = 0; table < std::ssize(program.tensors); ++table) {
    if (!maps_pages(program, usage, table) || lengths_for(program, table) != lengths) continue;
    for (int sequence = 0; sequence < tensor.shape.rows; ++sequence) {
      const int positions = own.integer(0, sequence, 0) + program.steps * role.per_step;
      const int room = round_up(positions, usage.tensors[table].page_rows);
      longest[sequence] = std::min(longest[sequence], room - role.per_step);
    }
  }
  return longest;
}

bool lengths_steer(const Program& program) {
  std::vector<bool> lengths;
  lengths.reserve(program.tensors.size());
  for (const Tensor& tensor : program.tensors) {
    lengths.push_back(std::holds_alternative<LengthsRole>(tensor.role));
  }
  return std::ranges::any_of(program.groups, [&](const Group& group) {
    const Taint taint(group.memory, lengths);
    for (int pc = 0; pc < std::ssize(group.memory.instructions); ++pc) {
      if (taint.governor(pc) != kNone) return true;
    }
    return false;
  });
}

/// Each length is drawn by itself. Every other case favours short ones.
Case mixed_lengths(std::map<int, std::vector<std::int32_t>> longest, std::uint32_t number) {
  std::uint32_t draw = mix_bits(number);
  for (auto& [tensor, lengths] : longest) {
    for (std::int32_t& each : lengths) {
      each = static_cast<std::int32_t>(each * std::pow(mix_bits(++draw) * 0x1p-32, 1 + number % 2));
    }
  }
  return {.name = fmt::format("mixed lengths, draw {}", number), .lengths = std::move(longest)};
}

void append(std::string& name, std::string_view part) {
  name += fmt::format("{}{}", name.empty() ? "" : ", ", part);
}

}  // namespace

CaseMaker::CaseMaker(const Program& program, const Usage& usage) : program_(&program) {
  for (int tensor = 0; tensor < std::ssize(program.tensors); ++tensor) {
    if (std::holds_alternative<IndexRole>(program.tensors[tensor].role)) has_indices_ = true;
    if (maps_pages(program, usage, tensor)) page_sizes_.insert(usage.tensors[tensor].page_rows);
    if (!std::holds_alternative<LengthsRole>(program.tensors[tensor].role)) continue;
    longest_[tensor] = longest_lengths(program, usage, tensor);
    most_ = std::max(most_, std::ranges::max(longest_[tensor]));
  }
}

Case CaseMaker::at_length(int length, Case::Indices indices) const {
  Case result{.name = "", .indices = indices, .lengths = longest_};
  bool capped = false;
  for (auto& [tensor, lengths] : result.lengths) {
    capped = capped || std::ranges::min(lengths) < length;
    for (std::int32_t& each : lengths) each = std::min(each, length);
  }
  if (!longest_.empty()) result.name = fmt::format("lengths {}{}", capped ? "up to " : "", length);
  if (has_indices_ && indices != Case::Indices::own) {
    append(result.name, indices == Case::Indices::lowest ? "lowest indices" : "highest indices");
  }
  return result;
}

std::vector<Case> CaseMaker::boundaries() const {
  std::vector<Case> cases{at_length(0, Case::Indices::lowest)};
  // The step's first new position is the last of a page, and then the first of the next.
  for (const int page_rows : page_sizes_) {
    for (const int length : {page_rows - 1, page_rows}) {
      if (length > 0 && length < most_) cases.push_back(at_length(length, Case::Indices::own));
    }
  }
  cases.push_back(at_length(most_, Case::Indices::highest));
  if (!page_sizes_.empty()) {
    cases.back().mirrored_pages = true;
    append(cases.back().name, "pages mirrored");
  }
  // Where lengths choose branches, what one sequence does may depend on all the others.
  constexpr int kMixes = 8;
  if (lengths_steer(*program_)) {
    for (int mix = 1; mix <= kMixes; ++mix) cases.push_back(mixed_lengths(longest_, mix));
  }
  std::erase_if(cases, [](const Case& each) { return each.name.empty(); });
  return cases;
}

std::int32_t fill_of(const Program& program, const untimed::Element& at) {
  const Tensor& tensor = program.tensors[at.tensor];
  return FillSource(tensor.fill, tensor.shape, "", 0).integer(at.plane, at.row, at.column);
}

std::int32_t Scalars::operator()(const untimed::Element& at, int /*version*/) const {
  const auto* index = std::get_if<IndexRole>(&program_->tensors[at.tensor].role);
  if (index != nullptr && case_->indices != Case::Indices::own) {
    return case_->indices == Case::Indices::lowest ? 0 : index->bound - 1;
  }
  if (case_->lengths.contains(at.tensor)) return case_->lengths.at(at.tensor)[at.row];
  const std::int32_t own = fill_of(*program_, at);
  const bool mirrored = case_->mirrored_pages && maps_pages(*program_, *usage_, at.tensor);
  return mirrored && own >= 0 ? usage_->tensors[at.tensor].pages - 1 - own : own;
}

}  // namespace vdc::verifier
