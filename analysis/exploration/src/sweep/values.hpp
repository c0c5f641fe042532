// The values that an axis takes: lists and ranges in a file, and their meaning as numbers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vdc/support/yaml.hpp"

namespace vdc::sweep {

/// One value as `--set` would take it. A list becomes `1,2`.
[[nodiscard]] std::string setting_text(const YamlNode& value);

/// Whether this mapping is `{from, to, step}` or `{from, to, factor}`, or is meant to be.
[[nodiscard]] bool is_range(const YamlNode& node);

/// Of a list, a range or a single value. Refuses a value that comes twice.
[[nodiscard]] Names read_values(const YamlNode& node);

struct Quantities {
  Measure measure = Measure::none;
  std::vector<double> numbers;
};

/// If all of `values` are numbers, or quantities of one kind.
[[nodiscard]] std::optional<Quantities> as_quantities(const Names& values);

}  // namespace vdc::sweep
