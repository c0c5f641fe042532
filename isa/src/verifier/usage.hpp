// What a program's text says about how it uses its tensors.
#pragma once

#include <vector>

#include "vdc/isa/program.hpp"

namespace vdc::verifier {

struct TensorUsage {
  bool written = false;
  bool paired = false;  ///< Loaded through a paired port.
  /// For a page table, the least of each among the tensors that it maps; otherwise 0.
  int page_rows = 0;
  int pages = 0;
  bool read = false;  ///< By a `read`.
  /// For a page table: no run can tell its pages apart, since nothing else leads to them.
  bool pages_interchangeable = false;

  /// Whether its elements reach the memory core.
  [[nodiscard]] bool steers() const { return read || page_rows > 0; }
};

struct Usage {
  explicit Usage(const Program& program);

  std::vector<TensorUsage> tensors;
  bool steps_differ = false;  ///< Whether any instruction reads the `step` register.
};

/// Whether it has the role of a page table, and is used as one.
inline bool maps_pages(const Program& program, const Usage& usage, int tensor) {
  return std::holds_alternative<PagesRole>(program.tensors[tensor].role) &&
         usage.tensors[tensor].page_rows > 0;
}

/// Of a sequence that starts a step with `positions`, behind a table with the role `pages`.
[[nodiscard]] inline int first_position_in_use(const Tensor& table, int positions) {
  const int window = std::get<PagesRole>(table.role).window;
  return window > 0 && positions >= window ? positions + 1 - window : 0;
}

}  // namespace vdc::verifier
