// Text in aligned columns.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vdc::cli {

enum class Align : std::uint8_t { left, right };

class Table {
 public:
  /// Columns past those listed are aligned to the right, as numbers are.
  explicit Table(std::vector<Align> columns);

  /// A row may be shorter than others.
  void add(std::vector<std::string> row);

  /// Indented, with a newline after each row.
  [[nodiscard]] std::string text() const;

 private:
  std::vector<Align> columns_;
  std::vector<std::vector<std::string>> rows_;
};

/// A user's name for something: as it is, or quoted if it has characters that would move the
/// cursor.
[[nodiscard]] std::string printable(const std::string& name);

}  // namespace vdc::cli
