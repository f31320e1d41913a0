#include "export/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace clatter::exports {
namespace {

// In pixels.
constexpr double chart_width = 460;
constexpr double left = 68;
constexpr double right = chart_width - 22;
constexpr double top = 36;
constexpr double bottom = 250;
constexpr double legend = bottom + 60;
constexpr double legend_row = 17;

/// Okabe and Ito's, which stay apart for the colour-blind.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"};

std::string text_at(double x, double y, std::string_view anchor, const std::string& words, std::string_view more = "") {
  std::string escaped;
  for (const char c : base::printable(words))
    escaped += c == '&' || c == '<' || c == '>' ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)"
                     "\n",
                     x, y, anchor, more, escaped);
}

bool shows(const Axis& axis, double value) { return std::isfinite(value) && (!axis.logarithmic || value > 0); }

/// Runs between two round numbers.
class Scale {
 public:
  Scale(const Axis& axis, std::vector<double> values, double from, double to) : axis_(axis), from_(from), to_(to) {
    for (double& value : values) value = warped(value);
    if (values.empty()) values = {0, 1};
    auto [low, high] = std::ranges::minmax(values);
    if (high - low <= 1e-9 * std::abs(high)) high = low + std::max(std::abs(low), 1.0);
    if (!axis.logarithmic && low > 0 && low < high / 2) low = 0;
    const double rough = (high - low) / 5;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step_ = power * (rough > 5 * power ? 10 : 1);
    for (const double multiple : {2.0, 5.0}) step_ = step_ < rough ? multiple * power : step_;
    if (axis.logarithmic) step_ = std::ceil(step_);
    low_ = std::floor(low / step_ + 1e-9) * step_;
    high_ = std::ceil(high / step_ - 1e-9) * step_;
    if (!axis.categories.empty())
      std::tie(low_, high_) = std::pair(-0.5, static_cast<double>(axis.categories.size()) - 0.5);
  }

  [[nodiscard]] double place(double value) const {
    return from_ + (to_ - from_) * (warped(value) - low_) / (high_ - low_);
  }

  [[nodiscard]] std::vector<std::pair<double, std::string>> ticks() const {
    std::vector<std::pair<double, std::string>> result;
    result.reserve(axis_.categories.size());
    for (const std::string& name : axis_.categories)
      result.emplace_back(place(static_cast<double>(result.size())), name);
    for (long i = std::lround(low_ / step_); axis_.categories.empty() && i <= std::lround(high_ / step_); ++i) {
      const double value =
          axis_.logarithmic ? std::pow(10, static_cast<double>(i) * step_) : static_cast<double>(i) * step_;
      result.emplace_back(place(value), fmt::format("{:.6g}", value));
    }
    return result;
  }

 private:
  [[nodiscard]] double warped(double value) const { return axis_.logarithmic ? std::log10(value) : value; }

  const Axis& axis_;
  double from_, to_;
  double low_ = 0, high_ = 1, step_ = 1;
};

std::string marks_of(const Series& series, const std::vector<std::pair<double, double>>& places, const char* colour) {
  std::string path;
  std::string dots;
  for (const auto& [x, y] : places) {
    path += fmt::format("{:.1f},{:.1f} ", x, y);
    if (series.dots) dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.6" fill="{}"/>)", x, y, colour);
  }
  return (series.line
              ? fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.5"/>)", path, colour)
              : "") +
         dots + "\n";
}

std::string drawn(Chart chart) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (Series& series : chart.series) {
    std::erase_if(series.points,
                  [&](const auto& point) { return !shows(chart.x, point.first) || !shows(chart.y, point.second); });
    for (const auto& [x, y] : series.points) {
      xs.push_back(x);
      ys.push_back(y);
    }
  }
  const Scale across(chart.x, xs, left, right);
  const Scale up(chart.y, ys, bottom, top);
  std::string svg = text_at(chart_width / 2, 20, "middle", chart.title, R"( font-size="14" font-weight="bold")") +
                    text_at((left + right) / 2, bottom + 36, "middle", chart.x.label) +
                    text_at(-(top + bottom) / 2, 16, "middle", chart.y.label, R"-( transform="rotate(-90)")-");
  for (const auto& [x, label] : across.ticks())
    svg += fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="#ddd"/>)", x, top, bottom) +
           text_at(x, bottom + 16, "middle", label);
  for (const auto& [y, label] : up.ticks())
    svg += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#ddd"/>)", left, y, right) +
           text_at(left - 6, y + 4, "end", label);
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    Series& series = chart.series[i];
    for (auto& [x, y] : series.points) std::tie(x, y) = std::pair(across.place(x), up.place(y));
    const double y = legend + legend_row * static_cast<double>(i);
    const char* colour = colours.at(i % colours.size());
    svg += marks_of(series, series.points, colour) + marks_of(series, {{left, y - 4}, {left + 16, y - 4}}, colour) +
           text_at(left + 26, y, "start", series.name);
  }
  return svg;
}

}  // namespace

std::string svg_of(const std::vector<Chart>& charts) {
  std::string body;
  constexpr std::size_t most_in_row = 3;
  const std::size_t in_row = charts.size() == 4 ? 2 : std::clamp<std::size_t>(charts.size(), 1, most_in_row);
  double row_top = 0;
  double height = 0;
  for (std::size_t i = 0; i < charts.size(); ++i) {
    if (i % in_row == 0) row_top = height;
    body += fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", chart_width * static_cast<double>(i % in_row),
                        row_top, drawn(charts[i]));
    height = std::max(height, row_top + legend + legend_row * static_cast<double>(charts[i].series.size()));
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="12" fill="#222">)"
      "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
      chart_width * static_cast<double>(in_row), height, body);
}

}  // namespace clatter::exports
