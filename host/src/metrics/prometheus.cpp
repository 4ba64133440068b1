// Prometheus's text exposition format, version 0.0.4.
#include <fmt/core.h>

#include "metrics/formats.hpp"

namespace heddle::detail {
namespace {

/// The format has three escapes and no others. Raw NULs and carriage returns upset its readers.
std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : as_utf8(value)) {
    if (c == '\n') {
      text += "\\n";
    } else if (c == '"' || c == '\\') {
      text += {'\\', c};
    } else if (static_cast<unsigned char>(c) < ' ' && c != '\t') {
      text += "\xEF\xBF\xBD";
    } else {
      text += c;
    }
  }
  return text + '"';
}

template <typename Snapshot>
struct Labelled {
  Snapshot snapshot;
  std::string labels;
};

/// Different names can become the same text, and a series must not appear twice.
template <typename Snapshot, typename LabelsOf>
std::vector<Labelled<Snapshot>> with_labels(std::vector<Snapshot> snapshots, LabelsOf labels_of) {
  std::vector<Labelled<Snapshot>> result;
  std::map<std::string, int> uses;
  for (Snapshot& snapshot : snapshots) {
    std::string labels = labels_of(snapshot);
    if (const int use = ++uses[labels]; use > 1) labels += fmt::format(",variant=\"{}\"", use);
    result.push_back({std::move(snapshot), std::move(labels)});
  }
  return result;
}

class Exposition {
 public:
  /// Starts a family. All its samples must follow at once.
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP heddle_{0} {1}\n# TYPE heddle_{0} {2}\n", name, help, type);
  }

  template <typename Value>
  void sample(std::string_view labels, Value value, std::string_view suffix = {}) {
    text_ += fmt::format("heddle_{}{}{{{}}} {}\n", name_, suffix, labels, number(value));
  }

  /// A sample of one field for each row, with any further labels.
  template <typename Snapshot, typename Value>
  void samples(const std::vector<Labelled<Snapshot>>& rows, Value Snapshot::* field,
               const char* further = "") {
    for (const auto& row : rows) sample(row.labels + further, row.snapshot.*field);
  }

  /// A whole family from one field. By convention a counter's name ends in "_total".
  template <typename Snapshot, typename Value>
  void simple_family(const std::vector<Labelled<Snapshot>>& rows, Value Snapshot::* field,
                     std::string_view name, std::string_view help) {
    family(name, name.ends_with("_total") ? "counter" : "gauge", help);
    samples(rows, field);
  }

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  static std::string number(std::uint64_t value) { return std::to_string(value); }
  static std::string number(double value) { return fmt::format("{}", value); }
  static std::string number(std::chrono::nanoseconds time) {
    return number(std::chrono::duration<double>(time).count());
  }
  static std::string number(std::optional<std::chrono::nanoseconds> time) {
    return time ? number(*time) : "NaN";
  }

  std::string text_;
  std::string_view name_;
};

void expose_kernels(std::vector<KernelMetrics> kernels, Exposition& out) {
  using K = KernelMetrics;
  const auto rows = with_labels(std::move(kernels), [](const K& kernel) {
    return fmt::format("{},{},{},lanes=\"{}\",threads=\"{}\"", label("kernel", kernel.name),
                       label("device", kernel.device), label("strategy", kernel.strategy),
                       kernel.lanes, kernel.threads);
  });
  out.simple_family(rows, &K::launches, "kernel_launches_total", "Launches that have ended.");
  out.simple_family(rows, &K::failures, "kernel_failures_total",
                    "Launches that failed or were cancelled.");
  out.simple_family(rows, &K::failed_time, "kernel_failed_seconds_total",
                    "Time that failed launches took.");
  out.simple_family(rows, &K::device_timed_launches, "kernel_device_timed_launches_total",
                    "Successful launches that the device timed.");
  out.simple_family(rows, &K::elements, "kernel_elements_total",
                    "Invocations of successful launches.");
  out.simple_family(rows, &K::elements_per_second, "kernel_elements_per_second",
                    "Invocations for each second that the kernel ran.");
  out.family("kernel_duration_seconds", "summary", "Time of a successful launch.");
  for (const auto& [kernel, labels] : rows) {
    for (const auto& [quantile, time] : {std::pair{"0", kernel.least_time},
                                         {"0.5", kernel.median_time},
                                         {"0.99", kernel.p99_time},
                                         {"1", kernel.most_time}}) {
      out.sample(fmt::format("{},quantile=\"{}\"", labels, quantile),
                 kernel.timed_launches == 0 ? std::nullopt : std::optional(time));
    }
    out.sample(labels, kernel.total_time, "_sum");
    out.sample(labels, kernel.timed_launches, "_count");
  }
}

void expose_devices(std::vector<DeviceMetrics> devices, Exposition& out) {
  using D = DeviceMetrics;
  const auto rows =
      with_labels(std::move(devices), [](const D& device) { return label("device", device.id); });
  out.family("device_info", "gauge", "The name of each device.");
  for (const auto& [device, labels] : rows) {
    out.sample(labels + "," + label("name", device.name), 1.0);
  }
  out.simple_family(rows, &D::transfers, "device_transfers_total", "Transfers that have ended.");
  out.simple_family(rows, &D::transfer_failures, "device_transfer_failures_total",
                    "Transfers that failed or were cancelled.");
  out.family("device_transfer_bytes_total", "counter", "Bytes that successful transfers moved.");
  out.samples(rows, &D::bytes_to_device, ",direction=\"to_device\"");
  out.samples(rows, &D::bytes_from_device, ",direction=\"from_device\"");
  out.samples(rows, &D::bytes_within_device, ",direction=\"within_device\"");
  out.simple_family(rows, &D::transfer_time, "device_transfer_seconds_total",
                    "Time that transfers took.");
  out.simple_family(rows, &D::memory_in_use, "device_memory_in_use_bytes", "Memory in use.");
  out.simple_family(rows, &D::peak_memory, "device_memory_peak_bytes",
                    "The most memory that has been in use.");
  out.simple_family(rows, &D::idle_memory, "device_memory_idle_bytes",
                    "Memory that the pool keeps for reuse.");
  out.simple_family(rows, &D::pool_hits, "device_pool_hits_total",
                    "Allocations that reused idle memory.");
  out.simple_family(rows, &D::pool_misses, "device_pool_misses_total",
                    "Allocations that needed new memory.");
  out.family("device_cache_hits_total", "counter", "Compiles that found their kernel in a cache.");
  out.samples(rows, &D::memory_cache_hits, ",cache=\"memory\"");
  out.samples(rows, &D::disk_cache_hits, ",cache=\"disk\"");
  out.simple_family(rows, &D::cache_hit_time, "device_cache_hit_seconds_total",
                    "Time that cache hits took.");
  out.simple_family(rows, &D::cache_misses, "device_cache_misses_total",
                    "Compiles that ran the compiler.");
  out.simple_family(rows, &D::compile_failures, "device_compile_failures_total",
                    "Compiles that failed.");
  out.simple_family(rows, &D::compile_time, "device_compile_seconds_total",
                    "Time that cache misses took.");
}

void expose_analyser(const PerformanceAnalyser& analyser, Exposition& out) {
  using K = KeyStatistics;
  const auto rows =
      with_labels(analyser.snapshots(), [](const K& key) { return label("key", key.key); });
  out.simple_family(rows, &K::runs, "analyser_runs_total", "Completed executions or reductions.");
  out.simple_family(rows, &K::elements, "analyser_elements_total", "Elements of completed runs.");
  out.simple_family(rows, &K::total_time, "analyser_seconds_total", "Time of completed runs.");
  const AnalyserStatistics statistics = analyser.statistics();
  out.family("analyser_processed_elements_total", "counter",
             "Elements done in vectors, or one at a time.");
  out.sample("mode=\"vectorised\"", statistics.vectorised_elements);
  out.sample("mode=\"scalar\"", statistics.scalar_elements);
}

}  // namespace

std::string format_prometheus(const Metrics& metrics) {
  Exposition out;
  expose_kernels(metrics.kernels(), out);
  expose_devices(metrics.devices(), out);
  expose_analyser(metrics.analyser(), out);
  return out.take();
}

}  // namespace heddle::detail
