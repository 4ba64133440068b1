#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include <heddle/asio.hpp>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

namespace asio = boost::asio;

class Asio : public HostTest {
 protected:
  asio::io_context context;
};

std::ptrdiff_t count_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST_F(Asio, ACallbackRunsOnItsExecutorWhichWaitsForIt) {
  const auto buffer = zeros();
  std::thread::id ran_on;
  async_launch(gated_setter(gpu), groups(1), {buffer, 5},
               asio::bind_executor(
                   context, [&, owned = std::make_unique<int>()](const std::exception_ptr& error) {
                     if (!error) ran_on = std::this_thread::get_id();
                   }));
  context.poll();
  EXPECT_FALSE(context.stopped());
  gate.open = true;
  context.run();
  EXPECT_EQ(ran_on, std::this_thread::get_id());
  EXPECT_THAT(buffer.read(), ElementsAre(5));
}

TEST_F(Asio, AHandlerNeverRunsInsideTheCall) {
  bool ran = false;
  async_wait(Event(), asio::bind_executor(context, [&](const std::exception_ptr&) { ran = true; }));
  EXPECT_FALSE(ran);
  context.run();
  EXPECT_TRUE(ran);
}

TEST_F(Asio, FuturesGiveResultsAndThrowErrors) {
  gate.open = true;
  const auto buffer = zeros(2);
  const Words source{3, 4};
  async_write(buffer, source, asio::use_future).get();
  EXPECT_EQ(async_read(buffer, asio::use_future).get(), source);
  Words target(2);
  async_read(buffer, target, asio::use_future).get();
  EXPECT_EQ(target, source);

  auto failed = async_launch(failing_setter(cpu), groups(1), {buffer, 1}, asio::use_future);
  expect_error(ErrorCode::kernel_failed, {"planted fault"}, [&] { failed.get(); });
  auto poisoned = async_read(buffer, asio::use_future);
  expect_error(ErrorCode::kernel_failed, {"planted fault"}, [&] { poisoned.get(); });
  auto wrong = async_launch(setter(cpu), groups(1), asio::use_future);
  expect_error(ErrorCode::invalid_argument, {"missing argument"}, [&] { wrong.get(); });
  auto broken = async_compile(runtime(), {"broken", "#version 450\nmistake"}, asio::use_future);
  expect_error(ErrorCode::compile_failed, {"broken:2"}, [&] { broken.get(); });
}

asio::awaitable<Words> compile_launch_and_read(Device device, Buffer<std::uint32_t> buffer) {
  const std::thread::id home = std::this_thread::get_id();
  const KernelDefinition definition("set", set_source);
  const Kernel kernel = co_await async_compile(device, definition, asio::use_awaitable);
  const Kernel bound = kernel.bind({buffer, 9});
  co_await async_launch(bound, groups(1), asio::use_awaitable);
  co_await async_wait(buffer.slice(1).fill(2), asio::use_awaitable);
  Words values = co_await async_read(buffer, asio::use_awaitable);
  EXPECT_EQ(std::this_thread::get_id(), home);
  co_return values;
}

TEST_F(Asio, ACoroutineResumesOnItsOwnExecutor) {
  probe.body = [](const mock::Run& run) { std::ranges::fill(run.buffer(0), run.scalar()); };
  auto result = asio::co_spawn(context, compile_launch_and_read(runtime().device(gpu), zeros(2)),
                               asio::use_future);
  context.run();
  EXPECT_THAT(result.get(), ElementsAre(9, 2));
}

TEST_F(Asio, ACancellationSlotStopsTheKernel) {
  asio::cancellation_signal signal;
  std::exception_ptr outcome;
  async_launch(gated_setter(cpu), groups(1), {zeros(), 1},
               asio::bind_cancellation_slot(
                   signal.slot(), asio::bind_executor(
                                      context, [&](const std::exception_ptr& e) { outcome = e; })));
  await([&] { return gate.arrivals == 1; });
  signal.emit(asio::cancellation_type::terminal);
  context.run();
  ASSERT_TRUE(outcome);
  expect_error(ErrorCode::cancelled, {}, [&] { std::rethrow_exception(outcome); });
  EXPECT_FALSE(signal.slot().has_handler());
}

TEST_F(Asio, ManyOperationsNeedNoMoreThreadsThanOne) {
  const Kernel kernel = gated_setter(cpu).bind({zeros(), 1});
  int completed = 0;
  const auto start = [&] {
    async_launch(kernel, groups(1),
                 asio::bind_executor(context, [&](const std::exception_ptr&) { ++completed; }));
  };
  start();
  const std::ptrdiff_t threads = count_threads();
  for (int i = 0; i < 500; ++i) start();
  EXPECT_LE(count_threads(), threads);
  gate.open = true;
  context.run();
  EXPECT_EQ(completed, 501);
}

}  // namespace
}  // namespace heddle::test
