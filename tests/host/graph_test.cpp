#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Graphs = HostTest;

TEST_F(Graphs, RecordingRunsNothingAndEachReplayRunsAll) {
  for (const char* device : {cpu, gpu}) {
    const Kernel kernel = mixer(device);
    const auto source = zeros(2);
    const auto total = zeros(2);
    const auto copy = zeros(2);
    const Graph graph = runtime().record([&] {
      source.fill(1);
      source.write(Words{2}, 1);
      kernel.launch(groups(1), {source, total, 10}).wait();
      copy.copy_from(total);
    });
    EXPECT_THAT(total.read(), Each(0));
    graph.launch().wait();
    EXPECT_THAT(copy.read(), ElementsAre(11, 12));
    source.fill(99);
    graph.launch();
    EXPECT_THAT(copy.read(), ElementsAre(44, 48));
  }
}

TEST_F(Graphs, AReplayOnOneDeviceIsOneSubmitAndMovesNothing) {
  for (const char* device : {cpu, gpu}) {
    const Kernel kernel = mixer(device);
    const auto source = runtime().buffer(Words{1});
    const auto target = zeros();
    const Graph graph = runtime().record([&] {
      target.fill(0);
      for (int i = 0; i < 1000; ++i) kernel.launch(groups(1), {source, target, i});
    });
    graph.launch().wait();
    const int submits = probe.submits;
    const std::uint64_t copied = probe.bytes_copied;
    graph.launch().wait();
    EXPECT_EQ(probe.submits, submits + 1);
    EXPECT_EQ(probe.bytes_copied, copied);
    Words expected{0};
    for (std::uint32_t i = 0; i < 1000; ++i) mix(Words{1}, expected, i);
    EXPECT_EQ(target.read(), expected);
  }
}

TEST_F(Graphs, APlaceholderTakesANewValueForOneReplay) {
  const Placeholder<double> k(5);
  const auto buffer = zeros(48);
  const Kernel on_gpu = setter(gpu).bind({{"k", k}});
  const Kernel on_cpu = setter(cpu);
  const Graph graph = runtime().record([&] {
    on_gpu.launch(groups(1), {buffer.slice(0, 1)});
    on_gpu.launch(groups(1), {buffer.slice(1, 1)});
    on_cpu.launch(groups(1), {buffer.slice(2, 1), k});
    on_gpu.launch(groups(1), {buffer.slice(3, 1), {"k", 1}});
  });
  graph.launch({{k, 8}});
  EXPECT_THAT(buffer.slice(0, 4).read(), ElementsAre(8, 8, 8, 1));
  graph.launch();
  EXPECT_THAT(buffer.slice(0, 4).read(), ElementsAre(5, 5, 5, 1));
  expect_error(ErrorCode::invalid_argument, {"replacement 1", "kernel 'sample'", "'k'", "-1"},
               [&] { graph.launch({{k, -1}}); });
}

TEST_F(Graphs, BuffersCanBeSwappedWithTheirSlices) {
  for (const char* device : {cpu, gpu}) {
    const Kernel kernel = mixer(device);
    const auto a = runtime().buffer(Words(32, 1));
    const auto b = zeros(32);
    const Graph step = runtime().record([&] {
      b.fill(0);
      kernel.launch(groups(1), {a.slice(16), b.slice(16), 1});
    });
    step.launch();
    step.launch({{a, b}, {b, a}});
    EXPECT_THAT(a.slice(0, 16).read(), Each(0));
    EXPECT_THAT(a.slice(16).read(), Each(3));
    EXPECT_THAT(b.slice(16).read(), Each(2));
  }
}

TEST_F(Graphs, AReplacementMayBeMisalignedOrOverlapAnotherBuffer) {
  const Kernel kernel = mixer(gpu);
  const auto all = runtime().buffer(Words{1, 2, 3, 4});
  const auto target = zeros(2);
  const Graph graph = runtime().record([&] {
    target.copy_from(all.slice(0, 2));
    kernel.launch(groups(1), {zeros(2), target, 1});
  });
  graph.launch({{target, all.slice(1, 2)}});
  EXPECT_THAT(all.read(), ElementsAre(1, 4, 7, 4));
  EXPECT_THAT(target.read(), Each(0));
}

TEST_F(Graphs, WrongReplacementsAreRefusedBeforeAnythingRuns) {
  const auto target = zeros(4);
  const Kernel kernel = setter(cpu);
  const Graph graph = runtime().record([&] { kernel.launch(groups(1), {target, 1}); });
  const auto refused = [&](const std::string& part, std::initializer_list<Replacement> given) {
    expect_error(ErrorCode::invalid_argument, {"replacement", part}, [&] { graph.launch(given); });
  };
  refused("16 bytes", {{target, zeros(5)}});
  refused("element types", {{target, zeros(4).as<float>()}});
  refused("read-only", {{target, zeros(4).any().as_read_only()}});
  refused("does not use", {{zeros(4), zeros(4)}});
  refused("only a part", {{target.slice(1), zeros(3)}});
  refused("twice", {{target, zeros(4)}, {target, zeros(4)}});
  refused("placeholder", {{Placeholder<int>(), 1}});
  refused("another runtime", {{target, Runtime(options).buffer<std::uint32_t>(4)}});
  EXPECT_THAT(target.read(), Each(0));
}

TEST_F(Graphs, CallsThatNeedResultsAreRefusedWhileRecording) {
  const auto buffer = zeros();
  const Words source{1};
  const std::vector<std::function<void()>> calls{
      [&] { static_cast<void>(buffer.read()); }, [&] { static_cast<void>(buffer.map()); },
      [&] { buffer.sync(); }, [&] { static_cast<void>(buffer.write_async(source)); }};
  for (const auto& call : calls) {
    expect_error(ErrorCode::invalid_argument, {"while recording"},
                 [&] { static_cast<void>(runtime().record(call)); });
  }
  buffer.fill(4);
  EXPECT_THAT(buffer.read(), ElementsAre(4));
}

TEST_F(Graphs, OnlyTheRecordingThreadIsRecorded) {
  const auto buffer = zeros();
  const Graph graph = runtime().record([&] { std::jthread([&] { buffer.fill(4); }); });
  EXPECT_THAT(buffer.read(), ElementsAre(4));
  buffer.fill(1);
  graph.launch().wait();
  EXPECT_THAT(buffer.read(), ElementsAre(1));
}

TEST_F(Graphs, ABufferMadeWhileRecordingStartsAfreshInEachReplay) {
  const Kernel kernel = mixer(gpu);
  const auto result = zeros();
  const Graph graph = runtime().record([&] {
    const auto scratch = zeros();
    kernel.launch(groups(1), {runtime().buffer(Words{6}), scratch, 1});
    result.copy_from(scratch);
  });
  for (int i = 0; i < 2; ++i) {
    graph.launch();
    EXPECT_THAT(result.read(), ElementsAre(7));
  }
}

TEST_F(Graphs, AReplayCanBeRecordedInAnotherGraph) {
  const Kernel kernel = setter(gpu);
  const Placeholder<int> k(1);
  const auto first = zeros();
  const auto second = zeros();
  const Graph inner = runtime().record([&] { kernel.launch(groups(1), {first, k}); });
  const Graph outer = runtime().record([&] {
    inner.launch({{k, 2}});
    inner.launch({{first, second}});
  });
  EXPECT_THAT(first.read(), ElementsAre(0));
  outer.launch({{k, 3}});
  EXPECT_THAT(first.read(), ElementsAre(2));
  EXPECT_THAT(second.read(), ElementsAre(3));
}

TEST_F(Graphs, AFailureNamesItsKernelAndIsReportedOnce) {
  gate.open = true;
  const auto buffer = zeros();
  const Kernel good = mixer(gpu);
  const Kernel bad = failing_setter(gpu);
  const Kernel after = mixer(cpu);
  const Graph graph = runtime().record([&] {
    good.launch(groups(1), {zeros(), buffer, 1});
    bad.launch(groups(1), {buffer, 1});
    after.launch(groups(1), {buffer, zeros(), 1});
  });
  const Event event = graph.launch();
  EXPECT_NO_THROW(runtime().wait_idle());
  expect_error(ErrorCode::kernel_failed, {"kernel 'sample' on mock:1: planted fault"},
               [&] { event.wait(); });
  expect_error(ErrorCode::kernel_failed, {}, [&] { static_cast<void>(buffer.read()); });
}

TEST_F(Graphs, AnOlderFailureMattersOnlyIfItsOutputIsRead) {
  gate.open = true;
  const auto buffer = zeros(32);
  const auto result = zeros();
  const Kernel kernel = mixer(gpu);
  const auto use = [&] { kernel.launch(groups(1), {buffer.slice(16), result, 0}); };
  failing_setter(gpu).launch(groups(1), {buffer, 1});
  expect_error(ErrorCode::kernel_failed, {}, [&] { runtime().record(use).launch().wait(); });
  const Graph afresh = runtime().record([&] {
    result.fill(0);
    buffer.slice(0, 20).fill(5);
    buffer.slice(20).fill(6);
    use();
  });
  afresh.launch().wait();
  EXPECT_THAT(result.read(), ElementsAre(5));
}

TEST_F(Graphs, ALackOfMemoryIsFoundBeforeAnyOfItRuns) {
  probe.memory_limit = 1000;
  const auto small = zeros();
  const Kernel first = setter(cpu);
  const Kernel second = setter(gpu);
  const Graph graph = runtime().record([&] {
    first.launch(groups(1), {small, 1});
    second.launch(groups(1), {zeros(1000), 1});
  });
  expect_error(ErrorCode::out_of_memory, {gpu}, [&] { graph.launch(); });
  EXPECT_THAT(small.read(), ElementsAre(0));
}

TEST_F(Graphs, CancellingStopsEveryPart) {
  const auto buffer = zeros();
  bool ran = false;
  const Kernel endless = gated_setter(cpu);
  const Kernel next = setter(gpu, [&](const mock::Run&) { ran = true; });
  const Event event = runtime()
                          .record([&] {
                            endless.launch(groups(1), {buffer, 1});
                            next.launch(groups(1), {buffer, 1});
                          })
                          .launch();
  await([&] { return gate.arrivals == 1; });
  event.cancel();
  expect_error(ErrorCode::cancelled, {}, [&] { event.wait(); });
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace heddle::test
