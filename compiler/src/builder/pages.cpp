// Gives each sequence its pages of the cache.
#include <fmt/format.h>

#include <algorithm>

#include "builder/stages.hpp"

namespace vdc::builder {

PageTable allocate_pages(const Batch& batch, int tokens, int window, const std::string& where) {
  PageTable table;
  std::vector<int> counts;  // of each sequence's entries
  const int most_held =
      window > 0 ? window_pages(window, static_cast<int>(std::min<std::int64_t>(
                                            std::int64_t{batch.steps} * tokens, kMaxPositions)))
                 : kMaxPositions;
  for (const int context : batch.contexts) {
    if (context < tokens) {
      fail(where, fmt::format("a context of {} is too short: it includes the step's {} new tokens",
                              context, tokens));
    }
    const std::int64_t positions = context + std::int64_t{batch.steps - 1} * tokens;
    if (positions > kMaxPositions) {
      fail(where, fmt::format("context and steps take a sequence to {} positions; the limit is {}",
                              positions, kMaxPositions));
    }
    counts.push_back(ceil_div(static_cast<int>(positions), kPageRows));
    table.pages += std::min(counts.back(), most_held);
    table.most_pages = std::max(table.most_pages, counts.back());
    table.most_positions = std::max(table.most_positions, static_cast<int>(positions));
  }
  const std::size_t entries = counts.size() * table.most_pages;
  if (entries > kMaxPageTableEntries) {
    fail(where, fmt::format("batch and context need a page table of {} entries; the limit is {}",
                            entries, kMaxPageTableEntries));
  }

  table.entries.values.resize(entries);
  if (batch.pool_pages > 0) {
    table.pages = batch.pool_pages;
    return table;
  }

  // Sequences take turns, from the last page down, so that an executor which ignored the table
  // would read the wrong positions even for a single sequence.
  int next = table.pages;
  for (int page = 0; page < table.most_pages; ++page) {
    for (std::size_t sequence = 0; sequence < counts.size(); ++sequence) {
      if (page >= counts[sequence]) continue;
      const std::size_t at = sequence * table.most_pages + page;
      table.entries.values[at] = page < most_held ? --next : table.entries.values[at - most_held];
    }
  }
  return table;
}

}  // namespace vdc::builder
