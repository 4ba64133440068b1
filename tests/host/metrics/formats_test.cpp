#include <regex>
#include <set>
#include <sstream>

#include <nlohmann/json.hpp>

#include "host/metrics/fixture.hpp"

namespace heddle::test {
namespace {

using Formats = MeterTest;
using Samples = std::map<std::string, std::string>;

/// The value of each series, once the text has been checked against the format's rules.
Samples parse_prometheus(const std::string& text) {
  const std::string pair = R"([a-z_]+="(?:[^"\\]|\\["\\n])*")";
  const std::regex sample("(([a-z_]+)\\{" + pair + "(?:," + pair + R"()*\}) (NaN|[-+.e0-9]+))");
  const std::regex heading(R"(# (?:HELP ([a-z_]+) [^\\]+|TYPE ([a-z_]+) (counter|gauge|summary)))");
  EXPECT_TRUE(text.ends_with('\n'));
  Samples samples;
  std::set<std::string> families;
  std::string family;
  std::string type;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::smatch parts;
    if (std::regex_match(line, parts, sample)) {
      EXPECT_FALSE(type.empty()) << line;
      EXPECT_TRUE(parts[2] == family || (type == "summary" && (parts[2] == family + "_sum" ||
                                                               parts[2] == family + "_count")))
          << line;
      EXPECT_TRUE(samples.emplace(parts[1], parts[3]).second) << "twice: " << line;
    } else if (!std::regex_match(line, parts, heading)) {
      ADD_FAILURE() << "neither a sample nor a heading: " << line;
    } else if (parts[1].matched) {
      family = parts[1];
      type.clear();
      EXPECT_TRUE(families.insert(family).second) << "twice: " << line;
    } else {
      EXPECT_EQ(parts[2], family);
      type = parts[3];
      EXPECT_EQ(type == "counter", family.ends_with("_total")) << line;
    }
  }
  return samples;
}

std::string labels_for(const std::string& kernel, const std::string& further = "") {
  return "{kernel=\"" + kernel + R"(",device="cpu:0",strategy="avx2",lanes="16",threads="4")" +
         further + "}";
}

TEST_F(Formats, AreWellFormedWithNothingMeasured) {
  const auto json = nlohmann::json::parse(metrics.to_json());
  EXPECT_EQ(json.at("kernels"), nlohmann::json::array());
  EXPECT_EQ(json.at("analyser").at("statistics").at("executions_by_strategy"),
            nlohmann::json::object());
  EXPECT_EQ(parse_prometheus(metrics.to_prometheus()).size(), 2);
}

TEST_F(Formats, JsonHasTheSnapshotsFigures) {
  kernel("saxpy").record(ran(40));
  kernel("saxpy").record(ran(10));
  kernel("saxpy", "scalar", "1").record(ran(100));
  meter->device(gpu).record({TransferDirection::from_device, UINT64_MAX - 1});
  auto json = nlohmann::json::parse(metrics.to_json());
  EXPECT_EQ(json["kernels"][0], nlohmann::json::parse(R"({
      "name": "saxpy", "device": "cpu:0", "strategy": "avx2", "lanes": 16, "threads": 4,
      "launches": 2, "failures": 0, "failed_time_ns": 0, "timed_launches": 2,
      "device_timed_launches": 2, "total_time_ns": 50, "mean_time_ns": 25, "least_time_ns": 10,
      "most_time_ns": 40, "median_time_ns": 10, "p99_time_ns": 40, "elements": 2000,
      "elements_per_second": 4e10})"));
  EXPECT_EQ(json["devices"][1]["name"], gpu.name);
  EXPECT_EQ(json["devices"][1]["bytes_from_device"].get<std::uint64_t>(), UINT64_MAX - 1);
  auto& analyser = json["analyser"];
  EXPECT_EQ(analyser["statistics"]["executions_by_strategy"]["avx2"], 2);
  EXPECT_EQ(analyser["snapshots"][1]["key"], "execution_scalar_large");
  EXPECT_EQ(analyser["trends"][0]["trend"], "stable");
  EXPECT_NEAR(analyser["trends"][0]["gain_over_scalar"].get<double>(), 4, 1e-6);
}

TEST_F(Formats, PrometheusHasTheSnapshotsFiguresInBaseUnits) {
  kernel("saxpy").record(ran(1'000'000));
  kernel("saxpy").record(ran(1'500'000'000));
  kernel("broken").record({.failed = true});
  meter->device(gpu).record({TransferDirection::from_device, 4096});
  meter->device(gpu).record({"k", KernelOrigin::disk_cache});
  meter->device(gpu).memory_taken(64);
  const std::string duration = "heddle_kernel_duration_seconds";
  const Samples expected{
      {"heddle_kernel_launches_total" + labels_for("saxpy"), "2"},
      {"heddle_kernel_failures_total" + labels_for("broken"), "1"},
      {duration + labels_for("saxpy", ",quantile=\"0.5\""), "0.001"},
      {duration + labels_for("saxpy", ",quantile=\"0.99\""), "1.5"},
      {duration + labels_for("broken", ",quantile=\"0.5\""), "NaN"},
      {duration + "_sum" + labels_for("saxpy"), "1.501"},
      {duration + "_count" + labels_for("broken"), "0"},
      {R"(heddle_device_info{device="vulkan:0",name="A \"card\""})", "1"},
      {R"(heddle_device_transfer_bytes_total{device="vulkan:0",direction="from_device"})", "4096"},
      {R"(heddle_device_cache_hits_total{device="vulkan:0",cache="disk"})", "1"},
      {R"(heddle_device_memory_peak_bytes{device="vulkan:0"})", "64"},
      {R"(heddle_analyser_runs_total{key="execution_avx2_large"})", "2"},
      {R"(heddle_analyser_processed_elements_total{mode="vectorised"})", "2000"}};
  Samples samples = parse_prometheus(metrics.to_prometheus());
  for (const auto& [series, value] : expected) EXPECT_EQ(samples[series], value) << series;
}

TEST_F(Formats, NamesStayText) {
  kernel(awkward_name).record(ran(1));
  metrics.analyser().record_reduction(awkward_name, 1, 1ns, awkward_name);
  auto json = nlohmann::json::parse(metrics.to_json());
  EXPECT_EQ(metrics.kernels().at(0).name, awkward_name);
  EXPECT_EQ(json["kernels"][0]["name"], awkward_text);
  EXPECT_EQ(json["analyser"]["statistics"]["reductions_by_operation"][awkward_text], 1);
  const std::string escaped = "a\\\"b\\\\c\\nd\uFFFD{é}\uFFFD\uFFFD!";
  Samples samples = parse_prometheus(metrics.to_prometheus());
  EXPECT_EQ(samples["heddle_kernel_launches_total" + labels_for(escaped)], "1");
  EXPECT_EQ(samples["heddle_analyser_runs_total{key=\"reduction_" + escaped + "_small\"}"], "1");
}

TEST_F(Formats, NamesThatBecomeTheSameTextStaySeparateSeries) {
  kernel("\xFE").record(ran(1, 5));
  kernel("\xFF").record(ran(1, 7));
  Samples samples = parse_prometheus(metrics.to_prometheus());
  EXPECT_EQ(samples["heddle_kernel_elements_total" + labels_for("\uFFFD")], "5");
  EXPECT_EQ(samples["heddle_kernel_elements_total" + labels_for("\uFFFD", ",variant=\"2\"")], "7");
}

}  // namespace
}  // namespace heddle::test
