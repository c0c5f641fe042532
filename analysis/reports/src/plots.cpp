// The charts with two numeric axes: curves and scatter plots.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "drawing.hpp"

namespace vdc {
namespace {

using namespace report;

constexpr double kPlotHeight = 280;
constexpr std::size_t kMostMarkers = 60;  ///< More would hide their curve.

std::vector<double> coordinates(const std::vector<Series>& all, double Point::*member) {
  std::vector<double> values;
  for (const Series& series : all) {
    for (const Point& point : series.points) values.push_back(point.*member);
  }
  return values;
}

std::vector<Series> placeable(std::vector<Series> all, const Axis& x, const Axis& y) {
  for (Series& series : all) {
    std::erase_if(series.points, [&](const Point& point) {
      return !Ruler::can_place(x, point.x) || !Ruler::can_place(y, point.y);
    });
  }
  return all;
}

std::vector<LegendEntry> legend_of(const std::vector<Series>& all) {
  std::vector<LegendEntry> legend;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].name.empty()) legend.push_back({all[i].name, series_colour(i)});
  }
  return legend;
}

/// A drawing with its grid and axes in place.
class Plot {
 public:
  Plot(Drawing drawing, const Axis& x_axis, Ruler x, const Axis& y_axis, Ruler y)
      : drawing_(std::move(drawing)),
        x_axis_(&x_axis),
        y_axis_(&y_axis),
        x_(std::move(x)),
        y_(std::move(y)) {
    double widest = 0;
    for (const Tick& tick : y_.ticks()) widest = std::max(widest, text_width(tick.label));
    left_ = kMargin + 26 + std::min(widest, kChartWidth / 4);
    x_.span(left_, kRight);
    y_.span(bottom(), drawing_.top());
    draw_x_axis();
    draw_y_axis();
  }

  void join(const std::vector<Point>& points, std::string_view attributes) {
    std::string path;
    for (const Point& point : points)
      path += fmt::format("{:.1f},{:.1f} ", x_(point.x), y_(point.y));
    drawing_.shape("polyline", fmt::format(R"(points="{}" {})", path, attributes));
  }

  void mark(const Series& series, std::string_view attributes) {
    for (const Point& point : series.points) {
      const std::string& name = point.label.empty() ? series.name : point.label;
      drawing_.shape(
          "circle",
          fmt::format(R"(cx="{:.1f}" cy="{:.1f}" {})", x_(point.x), y_(point.y), attributes),
          fmt::format("{}{}{}, {}", name, name.empty() ? "" : ": ",
                      number_text(point.x, x_axis_->measure),
                      number_text(point.y, y_axis_->measure)));
    }
  }

  void draw_diagonal(double band) {
    constexpr int kPieces = 64;  // the line curves if only one axis is logarithmic
    const double low = std::max(x_.low(), y_.low());
    const double high = std::min(x_.high(), y_.high());
    const auto curve = [&](double factor) {
      std::vector<Point> points;
      for (int i = 0; i <= kPieces; ++i) {
        const double part = static_cast<double>(i) / kPieces;
        const double x = low > 0 ? low * std::pow(high / low, part) : std::lerp(low, high, part);
        points.push_back({x, std::clamp(x * factor, y_.low(), y_.high())});
      }
      return points;
    };
    if (band > 0) {
      std::vector<Point> outline = curve(1 + band);
      const std::vector<Point> lower = curve(1 - band);
      outline.insert(outline.end(), lower.rbegin(), lower.rend());
      join(outline, fmt::format(R"(fill="{}" fill-opacity=".15")", kFaintInk));
    }
    join(curve(1), fmt::format(R"(fill="none" stroke="{}")", kFaintInk));
  }

  [[nodiscard]] Svg finish() const { return drawing_.finish(bottom() + 50); }

 private:
  static constexpr double kRight = kChartWidth - 2 * kMargin;

  [[nodiscard]] double bottom() const { return drawing_.top() + kPlotHeight; }

  void draw_x_axis() {
    double free_from = -std::numeric_limits<double>::infinity();
    for (const Tick& tick : x_.ticks()) {
      const double x = x_(tick.value);
      const double half = text_width(tick.label) / 2 + 3;
      if (x - half < free_from) continue;
      free_from = x + half;
      drawing_.line(x, drawing_.top(), x, bottom(), kGrid);
      drawing_.text(x, bottom() + 13, tick.label, Anchor::middle);
    }
    drawing_.text((left_ + kRight) / 2, bottom() + 33, x_axis_->label, Anchor::middle, kInk);
  }

  void draw_y_axis() {
    double free_from = std::numeric_limits<double>::infinity();
    for (const Tick& tick : y_.ticks()) {
      const double y = y_(tick.value);
      if (y > free_from) continue;
      free_from = y - 16;
      drawing_.line(left_, y, kRight, y, kGrid);
      drawing_.text(left_ - 7, y, fitted(tick.label, kChartWidth / 4), Anchor::end);
    }
    drawing_.line(left_, bottom(), kRight, bottom(), kFaintInk);
    drawing_.upright_text(kMargin + 4, drawing_.top() + kPlotHeight / 2, y_axis_->label);
  }

  Drawing drawing_;
  const Axis* x_axis_;
  const Axis* y_axis_;
  Ruler x_;
  Ruler y_;
  double left_ = 0;
};

std::vector<Point> staircase(std::vector<Point> points) {
  std::ranges::sort(points, {}, &Point::x);
  std::vector<Point> steps;
  for (const Point& point : points) {
    if (!steps.empty()) steps.push_back({point.x, steps.back().y});
    steps.push_back(point);
  }
  return steps;
}

}  // namespace

Svg draw(const LineChart& chart) {
  const std::vector<Series> all = placeable(chart.series, chart.x, chart.y);
  Plot plot(Drawing(chart.title, legend_of(all)), chart.x,
            Ruler(chart.x, coordinates(all, &Point::x)), chart.y,
            Ruler(chart.y, coordinates(all, &Point::y)));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Series& series = all[i];
    plot.join(series.points,
              fmt::format(R"(fill="none" stroke="{}" stroke-width="2" stroke-linejoin="round")",
                          series_colour(i)));
    if (series.points.size() <= kMostMarkers) {
      plot.mark(series, fmt::format(R"(r="3.5" fill="{}")", series_colour(i)));
    }
  }
  return plot.finish();
}

Svg draw(const ScatterChart& chart) {
  std::vector<Series> all = chart.series;
  all.push_back(chart.front);
  all = placeable(std::move(all), chart.x, chart.y);
  std::vector<double> xs = coordinates(all, &Point::x);
  std::vector<double> ys = coordinates(all, &Point::y);
  if (chart.diagonal) {
    xs.insert(xs.end(), ys.begin(), ys.end());
    ys = xs;
  }
  std::vector<LegendEntry> legend = legend_of(chart.series);
  if (!chart.front.name.empty()) legend.push_back({chart.front.name, std::string(kInk)});

  Plot plot(Drawing(chart.title, legend), chart.x, Ruler(chart.x, xs), chart.y, Ruler(chart.y, ys));
  if (chart.diagonal) plot.draw_diagonal(chart.band);
  const std::string outline = fmt::format(R"(fill="none" stroke="{}" stroke-width="1.5")", kInk);
  plot.join(staircase(all.back().points), outline);
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    plot.mark(all[i], fmt::format(R"(r="4" fill="{}" fill-opacity=".75")", series_colour(i)));
  }
  plot.mark(all.back(), R"(r="6" pointer-events="all" )" + outline);
  return plot.finish();
}

}  // namespace vdc
