// A program of its own, since it replaces the allocator.
#include <cstdlib>

#include "host/metrics/fixture.hpp"

namespace {

std::size_t allocations = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++allocations;
  return std::malloc(size + 1);
}
void* operator new(std::size_t size) { return operator new(size, std::nothrow); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace heddle::test {
namespace {

using Recording = MeterTest;

TEST_F(Recording, AMillionLaunchesAllocateNothingEvenWhileTraced) {
  const std::size_t at_first = allocations;
  detail::KernelMeter& k = kernel("a name too long for a short string");
  detail::DeviceMeter& device = meter->device(cpu);
  metrics.start_trace(1000);
  const std::size_t when_ready = allocations;
  EXPECT_GT(when_ready, at_first) << "the count misses the library's allocations";
  for (std::int64_t i = 0; i < 1'000'000; ++i) {
    k.record(ran(i * 1000, static_cast<std::uint64_t>(i) * 2));
    if (i % 100 != 0) continue;
    device.pool_hit();
    device.memory_taken(64);
    device.record({TransferDirection::to_device, 64, {0, i}, TimedBy::host});
    device.memory_given_back(64);
  }
  EXPECT_EQ(allocations, when_ready);
  EXPECT_EQ(metrics.kernels().at(0).launches, 1'000'000);
}

}  // namespace
}  // namespace heddle::test
