#include "host/shared_runtime.hpp"

#include "host/random_program.hpp"

namespace heddle::test {

void check_shared_runtime(
    const Runtime& runtime, const std::vector<std::string>& devices,
    const std::function<Kernel(const std::string& device, const std::string& source)>& compile) {
  constexpr std::uint32_t threads = 16;
  constexpr std::uint32_t rounds = 4;
  const auto one = runtime.buffer(Words{1});
  const auto shared = runtime.buffer<std::uint32_t>(1);
  const Kernel first = compile(devices.front(), mix_source);
  const Graph graph = runtime.record([&] { first.launch(groups(1), {one, shared, 0}); });
  std::atomic<std::uint32_t> continuations = 0;
  runtime.metrics().start_trace(1000);

  const auto work = [&](std::uint32_t thread) {
    std::vector<KernelPair> kernels;
    kernels.reserve(devices.size());
    for (const std::string& device : devices) {
      kernels.push_back({compile(device, mix_source), compile(device, set_source)});
    }
    for (std::uint32_t round = 0; round < rounds; ++round) {
      const KernelPair& pair = kernels[(thread + round) % kernels.size()];
      pair.mix.launch(groups(1), {one, shared, 0}).then([&](const std::optional<Error>& error) {
        continuations += error ? 0 : 1;
      });
      graph.launch();
      std::stop_source stop;
      pair.set.launch(groups(1), {runtime.buffer<std::uint32_t>(1000), 1})
          .cancel_on(stop.get_token());
      stop.request_stop();
      check_random_program(runtime, kernels, thread * rounds + round, 25, 300);
      EXPECT_THAT(runtime.metrics().to_prometheus(), HasSubstr("launches"));
      if (round == thread % rounds) runtime.release_idle_memory();
    }
    runtime.wait_idle();
  };
  {
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (std::uint32_t thread = 0; thread < threads; ++thread) workers.emplace_back(work, thread);
  }

  // Every launch on the shared buffer does the same, so their order does not matter.
  Words expected{0};
  for (std::uint32_t i = 0; i < 2 * threads * rounds; ++i) mix(Words{1}, expected, 0);
  EXPECT_EQ(shared.read(), expected);
  EXPECT_EQ(continuations, threads * rounds);
}

}  // namespace heddle::test
