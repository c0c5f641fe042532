// Sets of stores, as the derivation of dependencies keeps and finds them.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "task.hpp"

namespace vdc::compiler {

/// Some stores, numbered from 1 in task order. Each SM's last one stands for all of that SM's.
class StoreSet {
 public:
  struct Last {
    int sm = 0;
    int store = 0;
    bool operator==(const Last&) const = default;
  };

  void add(int sm, int store) {
    const auto place = std::ranges::lower_bound(lasts_, sm, {}, &Last::sm);
    if (place != lasts_.end() && place->sm == sm) {
      place->store = std::max(place->store, store);
    } else {
      lasts_.insert(place, {sm, store});
    }
  }
  void add(const StoreSet& other) {
    for (const Last& last : other.lasts_) add(last.sm, last.store);
  }
  [[nodiscard]] const std::vector<Last>& lasts() const { return lasts_; }
  [[nodiscard]] std::vector<int> stores() const {
    std::vector<int> numbers(lasts_.size());
    std::ranges::transform(lasts_, numbers.begin(), &Last::store);
    return numbers;
  }
  bool operator==(const StoreSet&) const = default;

 private:
  std::vector<Last> lasts_;  ///< In SM order.
};

/// What is known to be complete: for each SM its last such store, or 0. One more entry stands for
/// each tensor that repeats carry: it is the Part that may read it.
class Frontier {
 public:
  Frontier(int sms, int carried) : last_(sms + carried), sms_(sms) {}

  void add(int sm, int store) { last_[sm] = std::max(last_[sm], store); }
  void add_carried(int carried, Part part) { add(sms_ + carried, part.index); }
  void add(const Frontier& other) {
    for (std::size_t sm = 0; sm < last_.size(); ++sm) {
      last_[sm] = std::max(last_[sm], other.last_[sm]);
    }
  }
  [[nodiscard]] bool covers_carried(int carried, Part part) const {
    return last_[sms_ + carried] >= part.index;
  }
  [[nodiscard]] bool covers(const Frontier& other) const {
    return std::equal(last_.begin(), last_.end(), other.last_.begin(), std::greater_equal{});
  }
  [[nodiscard]] bool covers(const StoreSet& set) const {
    return std::ranges::all_of(
        set.lasts(), [&](const StoreSet::Last& last) { return last_[last.sm] >= last.store; });
  }

 private:
  std::vector<int> last_;
  int sms_;
};

/// The numbers of one tensor's stores, so that a load need look only at those near its block.
class StoreIndex {
 public:
  void add(const Block& block, int number) {
    by_corner_[block.row].emplace(block.column, number);
    tallest_ = std::max(tallest_, block.rows);
    widest_ = std::max(widest_, block.columns);
  }
  [[nodiscard]] bool empty() const { return by_corner_.empty(); }
  /// Includes every store that overlaps `block`.
  [[nodiscard]] std::vector<int> near(const Block& block) const {
    std::vector<int> numbers;
    for (auto row = by_corner_.upper_bound(block.row - tallest_);
         row != by_corner_.end() && row->first < block.row + block.rows; ++row) {
      for (auto store = row->second.upper_bound(block.column - widest_);
           store != row->second.end() && store->first < block.column + block.columns; ++store) {
        numbers.push_back(store->second);
      }
    }
    return numbers;
  }

 private:
  std::map<int, std::multimap<int, int>> by_corner_;  ///< By first row, then by first column.
  int tallest_ = 0;
  int widest_ = 0;
};

}  // namespace vdc::compiler
