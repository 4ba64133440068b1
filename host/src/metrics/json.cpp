// The two exports that are JSON: the metrics, and the trace.
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "metrics/formats.hpp"
#include "metrics/timeline.hpp"

namespace heddle::detail {
namespace {

using Json = nlohmann::ordered_json;

std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json kernel_json(const KernelMetrics& kernel) {
  return {{"name", kernel.name},
          {"device", kernel.device},
          {"strategy", kernel.strategy},
          {"lanes", kernel.lanes},
          {"threads", kernel.threads},
          {"launches", kernel.launches},
          {"failures", kernel.failures},
          {"failed_time_ns", kernel.failed_time.count()},
          {"timed_launches", kernel.timed_launches},
          {"device_timed_launches", kernel.device_timed_launches},
          {"total_time_ns", kernel.total_time.count()},
          {"mean_time_ns", kernel.mean_time.count()},
          {"least_time_ns", kernel.least_time.count()},
          {"most_time_ns", kernel.most_time.count()},
          {"median_time_ns", kernel.median_time.count()},
          {"p99_time_ns", kernel.p99_time.count()},
          {"elements", kernel.elements},
          {"elements_per_second", kernel.elements_per_second}};
}

Json device_json(const DeviceMetrics& device) {
  return {{"id", device.id},
          {"name", device.name},
          {"transfers", device.transfers},
          {"transfer_failures", device.transfer_failures},
          {"bytes_to_device", device.bytes_to_device},
          {"bytes_from_device", device.bytes_from_device},
          {"bytes_within_device", device.bytes_within_device},
          {"transfer_time_ns", device.transfer_time.count()},
          {"memory_in_use", device.memory_in_use},
          {"peak_memory", device.peak_memory},
          {"idle_memory", device.idle_memory},
          {"pool_hits", device.pool_hits},
          {"pool_misses", device.pool_misses},
          {"memory_cache_hits", device.memory_cache_hits},
          {"disk_cache_hits", device.disk_cache_hits},
          {"cache_misses", device.cache_misses},
          {"compile_failures", device.compile_failures},
          {"compile_time_ns", device.compile_time.count()},
          {"cache_hit_time_ns", device.cache_hit_time.count()}};
}

/// Names that differ only in bytes that are not UTF-8 would make one member twice, so they are
/// added up.
Json counts_json(const std::map<std::string, std::uint64_t>& counts) {
  std::map<std::string, std::uint64_t> merged;
  for (const auto& [name, count] : counts) merged[as_utf8(name)] += count;
  return merged;
}

Json statistics_json(const AnalyserStatistics& statistics) {
  return {{"executions_started", statistics.executions_started},
          {"executions", statistics.executions},
          {"elements", statistics.elements},
          {"total_time_ns", statistics.total_time.count()},
          {"mean_time_ns", statistics.mean_time.count()},
          {"vectorised_elements", statistics.vectorised_elements},
          {"scalar_elements", statistics.scalar_elements},
          {"vectorised_ratio", statistics.vectorised_ratio},
          {"reductions_started", statistics.reductions_started},
          {"reductions", statistics.reductions},
          {"executions_by_strategy", counts_json(statistics.executions_by_strategy)},
          {"reductions_by_operation", counts_json(statistics.reductions_by_operation)}};
}

Json key_json(const KeyStatistics& key) {
  return {{"key", key.key},
          {"size", to_string(key.size)},
          {"runs", key.runs},
          {"elements", key.elements},
          {"total_time_ns", key.total_time.count()},
          {"mean_time_ns", key.mean_time.count()},
          {"least_time_ns", key.least_time.count()},
          {"most_time_ns", key.most_time.count()},
          {"elements_per_second", key.elements_per_second}};
}

Json trend_json(const KeyTrend& trend) {
  return {{"key", trend.key},
          {"samples", trend.samples},
          {"trend", to_string(trend.trend)},
          {"time_change", trend.time_change},
          {"fastest_strategy", trend.fastest_strategy},
          {"gain_over_scalar", trend.gain_over_scalar ? Json(*trend.gain_over_scalar) : Json()}};
}

template <typename T>
Json array_json(const std::vector<T>& values, Json (*convert)(const T&)) {
  Json result = Json::array();
  for (const T& value : values) result.push_back(convert(value));
  return result;
}

double in_microseconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

const char* clock_name(TimedBy timed_by) { return timed_by == TimedBy::device ? "device" : "host"; }

const char* direction_name(TransferDirection direction) {
  switch (direction) {
    case TransferDirection::to_device: return "to device";
    case TransferDirection::from_device: return "from device";
    case TransferDirection::within_device: break;
  }
  return "within device";
}

/// A slice's name, category and arguments.
Json slice_json(const TracedEvent& event) {
  if (const auto* launch = std::get_if<TracedLaunch>(&event.what)) {
    const LaunchRecord& record = launch->record;
    Json arguments{{"timed_by", clock_name(record.timed_by)}, {"failed", record.failed}};
    if (record.invocations) arguments["elements"] = *record.invocations;
    return {{"name", *launch->kernel}, {"cat", "kernel"}, {"args", std::move(arguments)}};
  }
  if (const auto* transfer = std::get_if<TransferRecord>(&event.what)) {
    return {{"name", direction_name(transfer->direction)},
            {"cat", "transfer"},
            {"args",
             {{"timed_by", clock_name(transfer->timed_by)},
              {"failed", transfer->failed},
              {"bytes", transfer->bytes}}}};
  }
  const auto& compile = std::get<TracedCompile>(event.what);
  return {{"name", compile.kernel},
          {"cat", "compile"},
          {"args", {{"origin", to_string(compile.origin)}, {"failed", compile.failed}}}};
}

/// Turns each event into text at once, since a tree of them all would be many times the size.
/// A device is a process, and a track one of its threads. Viewers give the id 0 a meaning, and take
/// a thread with its process's id for the main one, so no id is 0 or is used twice.
class TraceEventWriter {
 public:
  explicit TraceEventWriter(const std::vector<DeviceMetrics>& devices)
      : devices_(devices), named_(devices.size()), last_id_(devices.size()) {}

  void write_track(const TimelineTrack& track) {
    const std::size_t process = process_of(track.device);
    const std::size_t thread = ++last_id_;
    write_metadata("thread_name", process, thread, {{"name", track.name}});
    write_metadata("thread_sort_index", process, thread, {{"sort_index", thread}});
    for (const TimelineSlice& slice : track.slices) {
      Json event = slice_json(*slice.event);
      event["ph"] = "X";
      event["pid"] = process;
      event["tid"] = thread;
      event["ts"] = in_microseconds(slice.begin);
      event["dur"] = in_microseconds(slice.length);
      write(event);
    }
  }

  void write_memory(std::uint32_t device, const TracedMemory& memory, std::int64_t origin) {
    const std::size_t process = process_of(device);
    write({{"name", "memory"},
           {"ph", "C"},
           {"pid", process},
           {"tid", process},
           {"ts", in_microseconds(memory.time - origin)},
           {"args", {{"in use", memory.in_use}, {"idle", memory.idle}}}});
  }

  [[nodiscard]] std::string finish(std::uint64_t dropped) && {
    text_ += "\n],\"displayTimeUnit\":\"ns\",\"otherData\":";
    text_ += json_text({{"dropped_events", dropped}}) + "}\n";
    return std::move(text_);
  }

 private:
  std::size_t process_of(std::size_t index) {
    const std::size_t process = index + 1;
    if (!named_[index]) {
      named_[index] = true;
      const DeviceMetrics& device = devices_[index];
      write_metadata("process_name", process, process,
                     {{"name", fmt::format("{} ({})", device.id, device.name)}});
    }
    return process;
  }

  void write_metadata(const char* name, std::size_t process, std::size_t thread, Json arguments) {
    write({{"name", name},
           {"ph", "M"},
           {"pid", process},
           {"tid", thread},
           {"args", std::move(arguments)}});
  }

  void write(const Json& event) {
    text_ += std::exchange(separator_, ",\n");
    text_ += json_text(event);
  }

  const std::vector<DeviceMetrics>& devices_;
  std::vector<bool> named_;
  std::size_t last_id_;
  std::string text_ = "{\"traceEvents\":[";
  const char* separator_ = "\n";
};

}  // namespace

std::string as_utf8(std::string_view bytes) {
  return Json::parse(json_text(bytes)).get<std::string>();
}

std::string format_json(const Metrics& metrics) {
  const PerformanceAnalyser analyser = metrics.analyser();
  const Json root{{"kernels", array_json(metrics.kernels(), kernel_json)},
                  {"devices", array_json(metrics.devices(), device_json)},
                  {"analyser",
                   {{"statistics", statistics_json(analyser.statistics())},
                    {"snapshots", array_json(analyser.snapshots(), key_json)},
                    {"trends", array_json(analyser.trends(), trend_json)}}}};
  return json_text(root, 2) + "\n";
}

std::string format_chrome_trace(const RecordedTrace& trace,
                                const std::vector<DeviceMetrics>& devices) {
  const Timeline timeline = lay_out_timeline(trace);
  TraceEventWriter writer(devices);
  for (const TimelineTrack& track : timeline.tracks) writer.write_track(track);
  for (const TracedEvent& event : trace.events) {
    if (const auto* memory = std::get_if<TracedMemory>(&event.what)) {
      writer.write_memory(event.device, *memory, timeline.origin);
    }
  }
  return std::move(writer).finish(trace.dropped);
}

}  // namespace heddle::detail
