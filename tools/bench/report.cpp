#include "bench/report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace heddle::bench {
namespace {

using Json = nlohmann::ordered_json;

/// A time for every contender, and then a ratio for each but the first.
template <class Time, class Ratio>
std::string line(const Report& report, std::string_view kernel, std::string_view size, Time time,
                 Ratio ratio) {
  std::string text = fmt::format("{:<14} {:>15}", kernel, size);
  const std::size_t count = report.contenders.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (report.contenders[i].best_of.empty()) text += fmt::format(" {:>9}", time(i));
  }
  if (count > 1) text += "  |";
  for (std::size_t i = 1; i < count; ++i) text += fmt::format(" {:>8}", ratio(i));
  return text + '\n';
}

Json to_json(const Row& row, std::size_t contender) {
  const Result& result = row.results[contender];
  if (result.fault) return {{"fault", *result.fault}};
  if (!result.median_ms) return nullptr;
  Json json = {{"median_ms", *result.median_ms}, {"launches", result.launches}};
  if (const auto ratio = row.ratio(contender)) json["ratio"] = *ratio;
  if (result.memory) json["memory_over_buffers"] = *result.memory;
  return json;
}

}  // namespace

std::string table_head(const Report& report) {
  std::string text;
  for (const Contender& each : report.contenders) {
    text += fmt::format("{}: {}\n", each.name, each.description);
  }
  for (const auto& [name, reason] : report.skipped) {
    text += fmt::format("{}: skipped: {}\n", name, reason);
  }
  const auto name = [&](std::size_t i) { return report.contenders[i].name; };
  text += fmt::format("\nMedians in milliseconds{}\n",
                      report.contenders.size() > 1 ? " | each over " + name(0) + "'s" : "");
  return text + line(report, "kernel", "size", name, name);
}

std::string table_row(const Report& report, const Row& row) {
  const auto time = [&](std::size_t i) -> std::string {
    const Result& result = row.results[i];
    if (result.median_ms) return fmt::format("{:.3f}", *result.median_ms);
    return result.fault ? "FAILED" : "-";
  };
  const auto ratio = [&](std::size_t i) {
    return row.ratio(i) ? fmt::format("{:.2f}", *row.ratio(i)) : "-";
  };
  std::string text = line(report, row.kernel, row.size, time, ratio);
  for (std::size_t i = 0; i < row.results.size(); ++i) {
    if (const auto memory = row.results[i].memory) {
      text.insert(text.size() - 1, fmt::format("  memory {:.1f} x the buffers", *memory));
    }
    if (const auto& fault = row.results[i].fault) {
      text += fmt::format("  {}: {}\n", report.contenders[i].name, *fault);
    }
  }
  return text;
}

std::string table_foot(const Report& report) {
  if (report.contenders.size() < 2) return {};
  std::string notes;
  const auto ratio = [&](std::size_t i) -> std::string {
    const auto mean = mean_ratio(report.rows, i);
    if (!mean) return "-";
    if (mean->kernels != report.rows.size()) {
      notes += fmt::format("The mean for {} is over {} of {}.\n", report.contenders[i].name,
                           mean->kernels, report.rows.size());
    }
    return fmt::format("{:.2f}", mean->value);
  };
  const std::string means =
      line(report, "geometric mean", "", [](std::size_t) { return ""; }, ratio);
  return means + notes;
}

std::string to_json(const Report& report) {
  Json json = {{"baseline", report.contenders.front().name},
               {"contenders", Json::object()},
               {"skipped", Json::object()},
               {"kernels", Json::array()}};
  for (std::size_t i = 0; i < report.contenders.size(); ++i) {
    Json& entry = json["contenders"][report.contenders[i].name];
    entry["description"] = report.contenders[i].description;
    if (const auto mean = mean_ratio(report.rows, i)) {
      entry["geometric_mean"] = mean->value;
      entry["kernels"] = mean->kernels;
    }
  }
  for (const auto& [name, reason] : report.skipped) json["skipped"][name] = reason;
  for (const Row& row : report.rows) {
    Json entry = {{"name", row.kernel}, {"size", row.size}};
    for (std::size_t i = 0; i < row.results.size(); ++i) {
      entry["results"][report.contenders[i].name] = to_json(row, i);
    }
    json["kernels"].push_back(std::move(entry));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace heddle::bench
