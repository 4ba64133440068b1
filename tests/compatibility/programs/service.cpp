// A job service in Boost.Asio coroutines, which counts the steps of Collatz sequences. It reads
// heddle.toml in the working folder.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <heddle/asio.hpp>

#include "expect.hpp"

namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using heddle::ErrorCode;
using Numbers = std::vector<std::uint32_t>;

constexpr std::uint32_t jobs = 8, job_size = 512;

// A job that starts from 0 never ends.
const heddle::KernelDefinition collatz("collatz", R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };
void main() {
  uint i = gl_GlobalInvocationID.x, steps = 0;
  for (uint n = numbers[i]; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
  numbers[i] = steps;
})");

std::uint32_t plain_steps(std::uint32_t n) {
  std::uint32_t steps = 0;
  for (; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
  return steps;
}

asio::awaitable<void> serve(heddle::Device device, std::uint32_t first) {
  const heddle::Kernel kernel =
      co_await heddle::async_compile(device, collatz, asio::use_awaitable);
  Numbers request(job_size);
  std::iota(request.begin(), request.end(), first);
  const auto numbers = device.runtime().buffer<std::uint32_t>(job_size);
  co_await heddle::async_write(numbers, request, asio::use_awaitable);
  const heddle::Kernel bound = kernel.bind({{"numbers", numbers}});
  co_await heddle::async_launch(bound, heddle::threads(job_size), asio::use_awaitable);
  const Numbers reply = co_await heddle::async_read(numbers, asio::use_awaitable);
  expect(std::ranges::equal(reply, request, {}, {}, plain_steps));
}

asio::awaitable<void> compile_nonsense(heddle::Runtime runtime) {
  const heddle::KernelDefinition nonsense("nonsense", "#version 450\nvoid main() { what; }");
  co_await heddle::async_compile(runtime, nonsense, asio::use_awaitable);
}

/// A completion handler that expects this error, or none.
auto ends_with(std::optional<ErrorCode> code, int& ended) {
  return [code, &ended](const std::exception_ptr& error) {
    expect(code_of([&] {
             if (error) std::rethrow_exception(error);
           }) == code);
    ++ended;
  };
}

void run_jobs(const heddle::Runtime& runtime) {
  asio::io_context context;
  int ended = 0;
  for (std::uint32_t job = 0; job < jobs; ++job) {
    const heddle::Device device = job % 2 == 0 ? runtime.device() : runtime.device("auto");
    asio::co_spawn(context, serve(device, 1 + job * job_size), ends_with(std::nullopt, ended));
  }
  asio::co_spawn(context, compile_nonsense(runtime), ends_with(ErrorCode::compile_failed, ended));
  context.run();
  expect(ended == jobs + 1);
}

void stop_endless_jobs(const heddle::Runtime& runtime) {
  const heddle::Device device =
      runtime.device("cpu", {.features = {heddle::Feature::stop_running}});
  const heddle::Kernel kernel = device.compile(collatz);
  const auto zeros = runtime.buffer<std::uint32_t>(64);

  asio::io_context context;
  asio::cancellation_signal signal;
  asio::steady_timer deadline(context, 20ms);
  int ended = 0;
  deadline.async_wait([&](auto) { signal.emit(asio::cancellation_type::terminal); });
  asio::co_spawn(
      context, heddle::async_launch(kernel, heddle::groups(1), {zeros}, asio::use_awaitable),
      asio::bind_cancellation_slot(signal.slot(), ends_with(ErrorCode::cancelled, ended)));
  context.run();
  expect(ended == 1 && code_of([&] { (void)zeros.read(); }) == ErrorCode::cancelled);

  zeros.fill(0);
  std::stop_source shutdown;
  const heddle::Event job =
      kernel.launch(heddle::groups(1), {zeros}).cancel_on(shutdown.get_token());
  std::optional<heddle::Error> told;
  const heddle::Event after =
      job.then([&](std::optional<heddle::Error> error) { told = std::move(error); });
  expect(!job.wait_for(5ms) && !job.done());
  shutdown.request_stop();
  after.wait();
  expect(told && told->code() == ErrorCode::cancelled && job.error());
}

/// The configuration has this kernel checked for NaNs.
void audit(const heddle::Runtime& runtime) {
  const heddle::Event event =
      heddle::parallel_for(heddle::Loop(runtime.device("cpu")).set_name("audit.v1"), {0, 2},
                           runtime.buffer<float>({4, -4}), [](auto i, auto x) {
                             heddle::print("entry {}", i);
                             x[i] = sqrt(x[i]);
                           });
  expect(code_of([&] { event.wait(); }) == ErrorCode::kernel_failed);
  expect(event.error().value().reports().at(0).kind() == heddle::ReportKind::nan);
}

void check_metrics(const heddle::Metrics& metrics) {
  std::uint64_t launches = 0, failed = 0, compile_failures = 0;
  for (const heddle::KernelMetrics& kernel : metrics.kernels()) {
    if (kernel.name != "collatz") continue;
    launches += kernel.launches;
    failed += kernel.failures;
  }
  for (const heddle::DeviceMetrics& device : metrics.devices())
    compile_failures += device.compile_failures;
  expect(launches == jobs + 2 && failed == 2 && compile_failures == 1);
  expect(metrics.analyser().statistics().elements == std::uint64_t{jobs} * job_size);

  const std::string json = metrics.to_json(), prometheus = metrics.to_prometheus();
  for (const char* text : {R"("kernels")", R"("devices")", R"("analyser")", R"("collatz")",
                           R"("median_time_ns")", R"("peak_memory")"}) {
    expect(json.find(text) != std::string::npos);
  }
  for (const char* text : {"# TYPE heddle_kernel_duration_seconds summary", "heddle_device_info{",
                           R"(kernel="collatz")"}) {
    expect(prometheus.find(text) != std::string::npos);
  }
  expect(metrics.to_chrome_trace().find("collatz") != std::string::npos);
  metrics.reset();
  expect(metrics.kernels().empty());
}

}  // namespace

int main() try {
  std::mutex mutex;
  std::vector<std::string> log;
  std::string printed;
  auto options =
      heddle::RuntimeOptions().set_configuration_file("heddle.toml").set_pool_size(1 << 20);
  options.set_log_sink([&](heddle::LogLevel, std::string_view message) {
    const std::scoped_lock lock(mutex);
    log.emplace_back(message);
  });
  options.set_print_sink([&](std::string_view text) { printed += text; });
  const heddle::Runtime runtime(options);
  runtime.log(heddle::LogLevel::info, "the service starts");
  expect(std::ranges::any_of(runtime.settings(), [](const heddle::Setting& setting) {
    return setting.key == "backends.cpu.threads" && setting.value == "2";
  }));
  expect(!runtime.select("abacus").device);
  expect(code_of([&] { (void)runtime.device("abacus"); }) == ErrorCode::no_device);

  const heddle::Cache cache = runtime.cache();
  cache.clear();
  expect(cache.entries().empty() && cache.max_size() == 3 << 19);
  expect(runtime.compile(collatz).origin() == heddle::KernelOrigin::compiler);
  expect(runtime.compile(collatz).origin() == heddle::KernelOrigin::memory_cache);
  expect(cache.entries().at(0).kernel() == "collatz");
  expect(heddle::Runtime(options).compile(collatz).origin() == heddle::KernelOrigin::disk_cache);

  runtime.metrics().start_trace();
  run_jobs(runtime);
  stop_endless_jobs(runtime);
  audit(runtime);
  runtime.wait_idle();
  runtime.metrics().stop_trace();
  check_metrics(runtime.metrics());
  runtime.release_idle_memory();

  const std::scoped_lock lock(mutex);
  expect(std::ranges::count(log, "the service starts") == 1 && printed == "entry 0\nentry 1\n");
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
