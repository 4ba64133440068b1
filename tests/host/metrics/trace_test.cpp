#include <random>

#include <nlohmann/json.hpp>

#include "host/metrics/fixture.hpp"

namespace heddle::test {
namespace {

class Trace : public MeterTest {
 protected:
  using Events = std::vector<nlohmann::json>;

  /// The slices on each "process/thread", and the counters under "process/memory". It checks that
  /// tracks are named and that their slices do not overlap.
  std::map<std::string, Events> tracks() {
    const auto trace = nlohmann::json::parse(metrics.to_chrome_trace());
    dropped = trace.at("otherData").at("dropped_events");
    std::map<int, std::string> processes;
    std::map<int, std::string> threads;
    std::map<int, double> ends;
    std::map<std::string, Events> result;
    for (const auto& event : trace.at("traceEvents")) {
      const int pid = event.at("pid");
      const int tid = event.at("tid");
      if (event.at("ph") == "M") {
        if (event.at("name") == "process_name") processes[pid] = event.at("args").at("name");
        if (event.at("name") == "thread_name") threads[tid] = event.at("args").at("name");
        continue;
      }
      const double begin = event.at("ts");
      EXPECT_GE(begin, ends[tid]) << event;
      const bool slice = event.at("ph") == "X";
      ends[tid] = begin + (slice ? event.at("dur").get<double>() : 0);
      result[processes.at(pid) + "/" + (slice ? threads.at(tid) : "memory")].push_back(event);
    }
    return result;
  }

  void launch(std::string_view name, std::int64_t begin, std::int64_t end,
              std::uint32_t queue = 0) {
    kernel(name).record({{begin, end}, TimedBy::device, 64, queue});
  }

  const std::string on_cpu = "cpu:0 (A processor)/";
  const std::string on_gpu = "vulkan:0 (A \"card\")/";
  int dropped = -1;
};

TEST_F(Trace, RecordsOnlyBetweenStartAndStop) {
  launch("before", 0, 1);
  EXPECT_FALSE(metrics.is_tracing());
  EXPECT_TRUE(tracks().empty());
  metrics.start_trace();
  EXPECT_TRUE(metrics.is_tracing());
  launch("during", 2, 3);
  kernel("never ran").record({.failed = true});
  metrics.reset();
  metrics.stop_trace();
  EXPECT_FALSE(metrics.is_tracing());
  launch("after", 4, 5);
  const Events events = tracks().at(on_cpu + "queue 0 kernels");
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].at("name"), "during");
  metrics.start_trace();
  EXPECT_TRUE(tracks().empty());
}

TEST_F(Trace, HasATrackForEachQueueAndKindOfWork) {
  detail::DeviceMeter& device = meter->device(gpu);
  device.memory_taken(10);
  metrics.start_trace();
  launch(awkward_name, 1000, 3500);
  launch("k", 2000, 4000, 1);
  device.record({TransferDirection::to_device, 256, {1001, 1002}, TimedBy::device, 1});
  device.record({TransferDirection::from_device, 8, {1000, 1100}, TimedBy::host, {}, true});
  device.record({awkward_name, KernelOrigin::disk_cache, {1000, 2000}});
  device.memory_taken(5);
  device.set_idle_memory(7);
  auto got = tracks();
  EXPECT_EQ(got.size(), 6);
  auto& first = got.at(on_cpu + "queue 0 kernels").at(0);
  EXPECT_EQ(first["name"], awkward_text);
  EXPECT_EQ(first["ts"], 0.0);
  EXPECT_EQ(first["dur"], 2.5);
  EXPECT_EQ(first["args"].dump(), R"({"elements":64,"failed":false,"timed_by":"device"})");
  EXPECT_EQ(got.at(on_cpu + "queue 1 kernels").at(0)["ts"], 1.0);
  auto& upload = got.at(on_gpu + "queue 1 transfers").at(0);
  EXPECT_EQ(upload["name"], "to device");
  EXPECT_EQ(upload["dur"], 0.001);
  EXPECT_EQ(upload["args"]["bytes"], 256);
  EXPECT_EQ(got.at(on_gpu + "host transfers").at(0)["args"]["failed"], true);
  EXPECT_EQ(got.at(on_gpu + "compiles").at(0)["name"], awkward_text);
  EXPECT_EQ(got.at(on_gpu + "compiles").at(0)["args"]["origin"], "disk_cache");
  EXPECT_EQ(got.at(on_gpu + "memory").at(0)["args"]["in use"], 10);
  EXPECT_EQ(got.at(on_gpu + "memory").at(2)["args"].dump(), R"({"idle":7,"in use":15})");
}

TEST_F(Trace, OverlappingSlicesGoOnAsFewTracksAsWillDo) {
  metrics.start_trace();
  std::mt19937 random(3);
  std::vector<int> depth(1100);
  for (int i = 0; i < 500; ++i) {
    const auto begin = static_cast<std::int64_t>(random() % 1000);
    const std::int64_t end = begin + 1 + static_cast<std::int64_t>(random() % 30);
    launch("k", begin, end);
    for (std::int64_t time = begin; time < end; ++time) ++depth[time];
  }
  const auto got = tracks();
  EXPECT_EQ(std::ssize(got), std::ranges::max(depth));
  EXPECT_TRUE(got.contains(on_cpu + "queue 0 kernels (2)"));
  std::size_t slices = 0;
  for (const auto& [name, events] : got) slices += events.size();
  EXPECT_EQ(slices, 500);
}

TEST_F(Trace, KeepsTheNewestEventsAndCountsTheRest) {
  metrics.start_trace(3);
  for (std::int64_t i = 0; i < 10; ++i) launch(std::to_string(i), 10 * i, 10 * i + 5);
  const Events events = tracks().at(on_cpu + "queue 0 kernels");
  ASSERT_EQ(events.size(), 3);
  EXPECT_EQ(events[0].at("name"), "7");
  EXPECT_EQ(events[2].at("name"), "9");
  EXPECT_EQ(dropped, 7);
}

TEST_F(Trace, ASizeOutOfRangeIsRefusedAndLosesNothing) {
  metrics.start_trace();
  launch("k", 0, 1);
  EXPECT_THAT([&] { metrics.start_trace(0); }, refused(ErrorCode::invalid_argument, "one event"));
  EXPECT_THAT([&] { metrics.start_trace(SIZE_MAX); },
              refused(ErrorCode::limit_exceeded, "10000000"));
  EXPECT_EQ(tracks().size(), 1);
}

}  // namespace
}  // namespace heddle::test
