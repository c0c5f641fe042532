// Lays out tables.
#include "table.hpp"

#include <algorithm>
#include <cctype>

#include "vdc/support/names.hpp"

namespace vdc::cli {
namespace {

/// In characters: UTF-8's continuation bytes take no room.
std::size_t width(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

Table::Table(std::vector<Align> columns) : columns_(std::move(columns)) {}

void Table::add(std::vector<std::string> row) {
  columns_.resize(std::max(columns_.size(), row.size()), Align::right);
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width(row[i]), ' ');
      line += "  ";
      line += columns_[i] == Align::left ? row[i] + padding : padding + row[i];
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

std::string printable(const std::string& name) {
  const bool plain = std::ranges::none_of(name, [](unsigned char c) { return std::iscntrl(c); });
  return plain ? name : quote(name);
}

}  // namespace vdc::cli
