#include <future>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Continuations = HostTest;
using Outcome = const std::optional<Error>&;

TEST_F(Continuations, OneRunsAfterTheWorkWithNobodyWaiting) {
  const auto buffer = zeros();
  std::promise<Words> promise;
  std::future<Words> result = promise.get_future();
  const Event done = gated_setter(gpu)
                         .launch(groups(1), {buffer, 7})
                         .then([buffer, owned = std::move(promise)](Outcome error) mutable {
                           owned.set_value(error ? Words() : buffer.read());
                         });
  await([&] { return gate.arrivals == 1; });
  EXPECT_FALSE(done.done());
  gate.open = true;
  EXPECT_THAT(result.get(), ElementsAre(7));
  done.wait();
}

TEST_F(Continuations, TheyRunInOrderAndWaitIdleWaitsForThem) {
  const Event event = gated_setter(cpu).launch(groups(1), {zeros(), 7});
  std::vector<int> order;
  for (int i = 0; i < 3; ++i) event.then([&order, i](Outcome) { order.push_back(i); });
  gate.open = true;
  event.wait();
  event.then([&](Outcome) { order.push_back(3); });
  runtime().wait_idle();
  Event().then([&](Outcome) { order.push_back(4); });
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 3, 4));
}

TEST_F(Continuations, OneIsToldOfAFailureWhichThenCountsAsReported) {
  gate.open = true;
  std::optional<Error> seen;
  failing_setter(cpu).launch(groups(1), {zeros(), 1}).then([&](Outcome error) { seen = error; });
  EXPECT_NO_THROW(runtime().wait_idle());
  EXPECT_THAT(seen.value().what(), HasSubstr("planted fault"));
}

TEST_F(Continuations, WhatOneThrowsIsTheErrorOfItsEvent) {
  const Event event = zeros().fill(1);
  const auto throwing = [](Outcome) { throw std::logic_error("out of range"); };
  expect_error(ErrorCode::exception, {"continuation", "out of range"},
               [&] { event.then(throwing).wait(); });
  event.then(throwing);
  expect_error(ErrorCode::exception, {"out of range"}, [&] { runtime().wait_idle(); });
}

TEST_F(Continuations, OneThatWaitsForAnotherGetsAnErrorAndNotAHang) {
  const Event event = zeros().fill(1);
  const Runtime held = runtime();
  const Event outer = event.then([&](Outcome) {
    held.wait_idle();
    event.then([](Outcome) {}).wait();
  });
  expect_error(ErrorCode::invalid_argument, {"would never end"}, [&] { outer.wait(); });
}

TEST_F(Continuations, ACancelledOneNeverRunsAndIsDestroyed) {
  const Event event = gated_setter(cpu).launch(groups(1), {zeros(), 7});
  const auto calls = std::make_shared<int>(0);
  const Event next = event.then([calls](Outcome) { ++*calls; });
  next.cancel();
  gate.open = true;
  expect_error(ErrorCode::cancelled, {}, [&] { next.wait(); });
  event.wait();
  EXPECT_EQ(*calls, 0);
  EXPECT_EQ(calls.use_count(), 1);
}

TEST_F(Continuations, OneMayHoldTheLastHandle) {
  std::atomic<std::uint32_t> seen = 0;
  {
    const auto buffer = zeros();
    gated_setter(gpu).launch(groups(1), {buffer, 7}).then([buffer, &seen](Outcome) {
      seen = buffer.read()[0];
    });
  }
  drop_runtime();
  gate.open = true;
  await([&] { return probe.objects == 0; });
  EXPECT_EQ(seen, 7U);
}

TEST_F(Continuations, AStopTokenCancelsRunningAndWaitingWork) {
  std::stop_source source;
  const auto buffer = zeros();
  bool ran = false;
  const Event running =
      gated_setter(cpu).launch(groups(1), {buffer, 1}).cancel_on(source.get_token());
  const Event waiting = setter(gpu, [&](const mock::Run&) { ran = true; })
                            .launch(groups(1), {buffer, 2})
                            .cancel_on(source.get_token());
  await([&] { return gate.arrivals == 1; });
  source.request_stop();
  expect_error(ErrorCode::cancelled, {}, [&] { running.wait(); });
  expect_error(ErrorCode::cancelled, {}, [&] { waiting.wait(); });
  EXPECT_FALSE(ran);

  const Event late = gated_setter(cpu).launch(groups(1), {buffer, 1}).cancel_on(source.get_token());
  expect_error(ErrorCode::cancelled, {}, [&] { late.wait(); });
}

TEST_F(Continuations, AStopTokenNeitherHidesAFailureNorKeepsTheRuntime) {
  const std::stop_source source;
  failing_setter(cpu).launch(groups(1), {zeros(), 1}).cancel_on(source.get_token());
  gate.open = true;
  expect_error(ErrorCode::kernel_failed, {"planted fault"}, [&] { runtime().wait_idle(); });
  drop_runtime();
  await([&] { return probe.objects == 0; });
}

TEST_F(Continuations, ACompileRunsWhileTheCallerGoesOn) {
  probe.before = [&](std::string_view call) {
    if (call == "compile") await([&] { return gate.open.load(); });
  };
  const PendingKernel pending = runtime().device(gpu).compile_async({"later", set_source});
  EXPECT_FALSE(pending.event().wait_for(std::chrono::milliseconds(1)));
  gate.open = true;
  EXPECT_EQ(pending.get().name(), "later");
  expect_error(ErrorCode::compile_failed, {"broken:2"}, [&] {
    static_cast<void>(runtime().compile_async({"broken", "#version 450\nmistake"}).get());
  });
}

TEST_F(Continuations, ACancelledCompileThatHasNotBegunNeverDoes) {
  std::atomic<unsigned> begun = 0;
  probe.before = [&](std::string_view call) {
    if (call != "compile") return;
    ++begun;
    await([&] { return gate.open.load(); });
  };
  const Device device = runtime().device(gpu);
  const unsigned threads = std::thread::hardware_concurrency();
  const auto start = [&](unsigned number) {
    return device.compile_async({"queued", set_source},
                                KernelConfiguration().define("N", std::to_string(number)));
  };
  for (unsigned i = 0; i < threads; ++i) static_cast<void>(start(i));
  await([&] { return begun == threads; });
  const PendingKernel last = start(threads);
  last.event().cancel();
  gate.open = true;
  expect_error(ErrorCode::cancelled, {}, [&] { static_cast<void>(last.get()); });
  runtime().wait_idle();
  EXPECT_EQ(begun, threads);
}

}  // namespace
}  // namespace heddle::test
