// Turns a sweep's rows into charts.
#pragma once

#include <string>
#include <vector>

#include "vdc/analysis/charts.hpp"
#include "vdc/analysis/sweep.hpp"

namespace vdc::sweep {

/// Curves along each key, heat maps of pairs of keys, and Pareto fronts of time against cost.
[[nodiscard]] std::vector<Figure> default_figures(const Sweep& sweep, const Results& results);

/// Whether the row was simulated, and has the results that the figure shows.
[[nodiscard]] bool appears_in(const Figure& figure, const Row& row);

/// The three that say most of these rows: of requests if they all serve some, and else of a step.
[[nodiscard]] Names leading_metrics(const Results& results);

[[nodiscard]] Svg draw_figure(const Figure& figure, const Sweep& sweep, const Results& results);

/// The varied keys that a figure does not show. Each of its marks is the fastest over them.
[[nodiscard]] Names hidden_keys(const Figure& figure, const Sweep& sweep);

/// Those points than which no other is lower in one coordinate and as low in the other, by x.
[[nodiscard]] std::vector<vdc::Point> pareto_front(std::vector<vdc::Point> points,
                                                   bool more_is_better = false);

}  // namespace vdc::sweep
