// A program of its own, so that the heap holds nothing else.
#include <malloc.h>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

std::size_t heap_in_use() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST(Soak, MemoryIsFlatOverAMillionLaunches) {
  const Runtime runtime;
  const Kernel kernel = runtime.device("cpu").compile({"mix", mix_source});
  const auto source = runtime.buffer(Words(4, 1));
  const auto target = runtime.buffer<std::uint32_t>(4096);
  const Graph graph = runtime.record([&] { kernel.launch(groups(1), {source, target, 1}); });
  runtime.metrics().start_trace(1000);
  const std::stop_source stop;
  const auto launch_hundreds = [&](std::size_t hundreds) {
    for (std::size_t round = 0; round < hundreds; ++round) {
      for (std::size_t i = 0; i < 97; ++i) {
        kernel.launch(groups(1), {source, target.slice((round * 97 + i) % 4000, 4), i});
      }
      kernel.launch(groups(1), {source, runtime.buffer<std::uint32_t>(1 + round % 500), 1})
          .cancel_on(stop.get_token());
      graph.launch().then([](const std::optional<Error>&) {});
      graph.launch();
      runtime.wait_idle();
    }
  };
  launch_hundreds(1000);
  const std::size_t warm = heap_in_use();
  launch_hundreds(10000);
  EXPECT_EQ(runtime.metrics().kernels().at(0).launches, 1'100'000U);
  // One byte for each launch would be 1,000,000.
  EXPECT_LT(heap_in_use(), warm + 250'000);
  RecordProperty("growth", std::to_string(static_cast<std::ptrdiff_t>(heap_in_use() - warm)));
}

}  // namespace
}  // namespace heddle::test
