// A depth-first walk, over just those inputs that `check_inputs` admits for one step.
#include "verifier/all_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vdc/isa/validate.hpp"
#include "verifier/cases.hpp"

namespace vdc::verifier {

using untimed::Element;

AllInputs::AllInputs(const Program& program, const Usage& usage, bool every_index)
    : program_(&program), usage_(&usage), every_index_(every_index) {
  begin();
}

void AllInputs::begin() {
  depth_ = 0;
  values_.clear();
  pages_taken_.clear();
  step_ = choose(usage_->steps_differ ? program_->steps : 1);
}

bool AllInputs::next() {
  while (!path_.empty() && ++path_.back().taken == path_.back().ways) path_.pop_back();
  if (path_.empty()) return false;
  begin();
  return true;
}

int AllInputs::choose(int ways) {
  if (depth_ == path_.size()) path_.push_back({0, ways});
  return path_[depth_++].taken;
}

double AllInputs::estimated_runs() const {
  double runs = 1;
  for (const Fork& fork : path_) runs *= fork.ways;
  return runs;
}

// NOLINTBEGIN(misc-no-recursion): a page depends on a length, and a length on no page
std::int32_t AllInputs::value(const Element& at, int version) {
  const Key key{at.tensor, at.plane, at.row, at.column, version};
  const auto known = values_.find(key);
  return known != values_.end() ? known->second
                                : values_.emplace(key, first_value(at)).first->second;
}

std::int32_t AllInputs::first_value(const Element& at) {
  const Tensor& tensor = program_->tensors[at.tensor];
  const auto* index = std::get_if<IndexRole>(&tensor.role);
  if (index != nullptr && every_index_) return choose(index->bound);
  const bool written = usage_->tensors[at.tensor].written;
  if (!written && std::holds_alternative<LengthsRole>(tensor.role)) return choose_length(at);
  if (!written && maps_pages(*program_, *usage_, at.tensor)) {
    if (!in_use(at)) throw UnusedEntry();
    return choose_page(at.tensor);
  }
  const bool has_range =
      !every_index_ && (written || !std::holds_alternative<PagesRole>(tensor.role));
  if (!has_range) unbounded_.insert(at.tensor);
  return fill_of(*program_, at);
}

bool AllInputs::in_use(const Element& entry) {
  const int lengths = lengths_for(*program_, entry.tensor);
  if (lengths == kNone) return true;
  if (usage_->tensors[lengths].written) return false;
  const Entries used =
      entries_in_use(entry.tensor, entry.row, value({lengths, 0, entry.row, 0}, 0));
  return entry.column >= used.first && entry.column < used.end;
}
// NOLINTEND(misc-no-recursion)

AllInputs::Entries AllInputs::entries_in_use(int table, int sequence, std::int32_t length) const {
  const Tensor& lengths = program_->tensors[lengths_for(*program_, table)];
  const auto& role = std::get<LengthsRole>(lengths.role);
  const int before = length + step_ * role.per_step;
  const int page_rows = usage_->tensors[table].page_rows;
  return {first_position_in_use(program_->tensors[table], before) / page_rows,
          ceil_div(role.paged(sequence, lengths.shape.rows, before + role.per_step), page_rows)};
}

/// Every table must keep enough pages for the other sequences, of which the unread may be new.
std::int32_t AllInputs::choose_length(const Element& at) {
  const Tensor& tensor = program_->tensors[at.tensor];
  const auto& role = std::get<LengthsRole>(tensor.role);
  const std::int32_t shortest = -step_ * role.per_step;
  std::int64_t room = role.limit;
  std::map<int, int> free_under_window;  // by table
  for (int id = 0; id < std::ssize(program_->tensors); ++id) {
    if (!maps_pages(*program_, *usage_, id) || lengths_for(*program_, id) != at.tensor) continue;
    const TensorUsage& table = usage_->tensors[id];
    int free = table.pages;
    for (int other = 0; other < tensor.shape.rows; ++other) {
      if (other == at.row) continue;
      const auto known = values_.find({at.tensor, 0, other, 0, 0});
      const std::int32_t length = known != values_.end() ? known->second : shortest;
      free -= entries_in_use(id, other, length).count();
    }
    std::int64_t pages = program_->tensors[id].shape.columns;
    if (std::get<PagesRole>(program_->tensors[id].role).window > 0) {
      free_under_window[id] = free;
    } else {
      pages = std::min<std::int64_t>(pages, free);
    }
    room = std::min(room, pages * table.page_rows);
  }
  const int ways = static_cast<int>(room) - role.per_step + 1;
  if (free_under_window.empty()) return shortest + choose(ways);

  // Under a window, a longer sequence may need fewer pages.
  std::vector<std::int32_t> fitting;
  for (std::int32_t length = shortest; length < shortest + ways; ++length) {
    const auto fits = [&](const auto& table) {
      return entries_in_use(table.first, at.row, length).count() <= table.second;
    };
    if (std::ranges::all_of(free_under_window, fits)) fitting.push_back(length);
  }
  return fitting.at(choose(static_cast<int>(fitting.size())));
}

std::int32_t AllInputs::choose_page(int table) {
  const TensorUsage& usage = usage_->tensors[table];
  std::set<std::int32_t>& taken = pages_taken_[table];
  const auto count = static_cast<int>(taken.size());
  if (usage.pages_interchangeable) return *taken.insert(count).first;
  std::int32_t page = choose(usage.pages - count);  // among the free ones
  for (const std::int32_t other : taken) page += other <= page ? 1 : 0;
  taken.insert(page);
  return page;
}

std::string AllInputs::describe() const {
  constexpr int kMostShown = 12;
  std::string text;
  int changed = 0;
  for (const auto& [key, value] : values_) {
    const auto [id, plane, row, column, version] = key;
    if (value == fill_of(*program_, {id, plane, row, column}) || ++changed > kMostShown) continue;
    const Tensor& tensor = program_->tensors[id];
    text += fmt::format("{}{}[{}{}, {}] = {}{}", text.empty() ? "" : ", ", tensor.name,
                        tensor.shape.planes > 1 ? fmt::format("{}, ", plane) : "", row, column,
                        value, version > 0 ? " as written" : "");
  }
  if (changed > kMostShown) text += fmt::format(" and {} more", changed - kMostShown);
  return text.empty() ? "the program's own values" : text;
}

}  // namespace vdc::verifier
