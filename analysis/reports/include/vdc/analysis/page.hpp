// One HTML page that needs no other file and no network. All text given to it stays text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vdc/analysis/charts.hpp"
#include "vdc/analysis/json.hpp"
#include "vdc/support/names.hpp"

namespace vdc {

/// For HTML and SVG, in elements and in quoted attributes. Control characters and bytes that are
/// not UTF-8 become the replacement character.
[[nodiscard]] std::string escape_markup(std::string_view text);

/// A figure in large type: {"time", "4.82 ms", "a step"}.
struct Headline {
  std::string label;
  std::string value;
  std::string remark{};
};

struct PageTable {
  Names columns{};
  std::vector<Names> rows{};
  int text_columns = 1;  ///< So many are aligned to the left, and the rest as numbers.
};

/// Parts appear in the order in which they are added.
class Page {
 public:
  explicit Page(std::string title, std::string subtitle = "");

  /// Starts a section, which the page's menu lists.
  void heading(std::string_view text);
  void paragraph(std::string_view text);
  /// A paragraph that stands out: something that limits what the figures mean.
  void caution(std::string_view text);
  void headlines(const std::vector<Headline>& figures);
  /// A long one scrolls.
  void table(const PageTable& table);
  /// Charts that follow one another stand side by side where there is room.
  void chart(const Svg& chart);

  /// An element that `script` fills. It can read `data` as the JSON in the element `ID-data`.
  /// `id` and `script` are the program's own, never a user's.
  void widget(std::string_view id, const Json& data, std::string_view script);

  [[nodiscard]] std::string html() const;

 private:
  std::string title_;
  std::string subtitle_;
  Names headings_;
  std::string body_;
};

}  // namespace vdc
