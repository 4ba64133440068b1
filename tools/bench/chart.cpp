#include "bench/chart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace heddle::bench {
namespace {

constexpr double chart_width = 760;
constexpr double label_width = 120;
constexpr double top_margin = 64;
constexpr double bar_height = 9;
constexpr double row_gap = 9;
/// The scale runs between these powers of two.
constexpr int least_power = -2;
constexpr int most_power = 8;
/// Apart in lightness as well as in hue.
constexpr std::array colours{"#9e9e9e", "#56b4e9", "#d55e00", "#004d80", "#009e73", "#cc79a7"};

double position(double ratio) {
  const double power = std::clamp<double>(std::log2(ratio), least_power, most_power);
  return label_width +
         (power - least_power) / (most_power - least_power) * (chart_width - label_width - 40);
}

std::string label(double x, double y, std::string_view anchor, std::string_view words) {
  return fmt::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                     words);
}

std::string box(double x, double y, double width, double height, std::string_view colour) {
  return fmt::format("<rect x='{:.1f}' y='{:.0f}' width='{:.1f}' height='{:.0f}' fill='{}'/>\n", x,
                     y, width, height, colour);
}

}  // namespace

std::string to_chart(const Report& report) {
  std::vector<std::size_t> shown;
  for (std::size_t i = 1; i < report.contenders.size(); ++i) {
    if (report.contenders[i].best_of.empty() && mean_ratio(report.rows, i)) shown.push_back(i);
  }
  const double row_height = bar_height * static_cast<double>(shown.size()) + row_gap;
  const double bottom = top_margin + row_height * static_cast<double>(report.rows.size());
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{:.0f}' font-size='12' "
      "font-family='sans-serif'>\n",
      chart_width, bottom + 10);
  svg += box(0, 0, chart_width, bottom + 10, "white");
  svg += label(
      label_width, 16, "start",
      fmt::format("Time over {0}'s. To the right, {0} is faster.", report.contenders.front().name));
  for (int power = least_power; power <= most_power; ++power) {
    const double ratio = std::exp2(power);
    svg +=
        box(position(ratio), top_margin - 4, 1, bottom - top_margin, power == 0 ? "black" : "#ddd");
    svg += label(position(ratio), top_margin - 8, "middle", fmt::format("{}", ratio));
  }
  for (std::size_t place = 0; place < shown.size(); ++place) {
    const char* colour = colours[place % colours.size()];
    const double key = label_width + 100 * static_cast<double>(place);
    svg += box(key, 26, 10, 10, colour) +
           label(key + 14, 35, "start", report.contenders[shown[place]].name);
    double y = top_margin + bar_height * static_cast<double>(place);
    for (const Row& row : report.rows) {
      if (place == 0) svg += label(label_width - 8, y + row_height / 2, "end", row.kernel);
      const double end = position(row.ratio(shown[place]).value_or(1));
      svg +=
          box(std::min(end, position(1)), y, std::abs(end - position(1)), bar_height - 1, colour);
      y += row_height;
    }
  }
  return svg + "</svg>\n";
}

}  // namespace heddle::bench
