// A program of its own, since it replaces the allocator.
#include <climits>
#include <cstdlib>

#include <dlfcn.h>

#include "host/fixture.hpp"

namespace {

std::atomic<bool> counting = false;
std::atomic<int> allocations = 0;

/// The mock plugin allocates freely, so its calls are left out.
void* allocate(std::size_t size, std::size_t alignment, const void* caller) {
  Dl_info object{};
  if (counting && dladdr(caller, &object) != 0 &&
      !std::string_view(object.dli_fname).ends_with("mock.so")) {
    ++allocations;
  }
  return std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

}  // namespace

void* operator new(std::size_t size) {
  return allocate(size, alignof(std::max_align_t), __builtin_return_address(0));
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return allocate(size, alignof(std::max_align_t), __builtin_return_address(0));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment), __builtin_return_address(0));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

namespace heddle::test {
namespace {

using Allocation = HostTest;

int count_allocations(int repeats, const std::function<void()>& action) {
  allocations = 0;
  counting = true;
  for (int i = 0; i < repeats; ++i) action();
  counting = false;
  return allocations;
}

TEST_F(Allocation, AWarmLaunchAndItsWaitNeedNoHeapMemory) {
  for (const char* device : {cpu, gpu}) {
    const Kernel kernel = mixer(device);
    const auto source = runtime().buffer(Words(64, 1));
    const auto target = runtime().buffer<std::uint32_t>(64);
    const Kernel bound = kernel.bind({source, target, 1});
    const Placeholder<float> k;
    const Graph graph = runtime().record([&] {
      for (int i = 0; i < 20; ++i) bound.launch(groups(1), {{"k", k}});
    });
    const auto launch = [&] {
      graph.launch({{k, 3.0F}, {source, target}, {target, source}}).wait();
      kernel.launch(threads(64), {{"source", source}, {"target", target}, {"k", 2.0}}).wait();
      kernel.launch(threads(64), {source.slice(32), target.slice(16), 2}).wait();
      bound.launch(groups(1)).wait();
    };
    EXPECT_GT(count_allocations(10, launch), 0) << "the count misses the library's allocations";
    EXPECT_EQ(count_allocations(200, launch), 0) << device;
  }
}

TEST(CpuAllocation, AWarmLaunchAndItsWaitNeedNoHeapMemory) {
  const Runtime runtime;
  const Kernel kernel = runtime.device("cpu")
                            .compile({"set", set_source})
                            .bind({runtime.buffer<std::uint32_t>(64), 1});
  const auto launch = [&] { kernel.launch(groups(1)).wait(); };
  EXPECT_GT(count_allocations(10, launch), 0) << "the count misses the library's allocations";
  // A worker may be slow to put a batch back, and the queue then makes one more to keep.
  int least = INT_MAX;
  for (int round = 0; round < 5; ++round) least = std::min(least, count_allocations(500, launch));
  EXPECT_EQ(least, 0);
}

}  // namespace
}  // namespace heddle::test
