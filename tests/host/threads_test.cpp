#include "host/shared_runtime.hpp"

namespace heddle::test {
namespace {

using Threads = HostTest;

TEST_F(Threads, SixteenShareOneRuntime) {
  probe.body = [](const mock::Run& run) {
    if (run.slots.size() == 2) return mix(run.buffer(0), run.buffer(1), run.scalar());
    std::ranges::fill(run.buffer(0), run.scalar());
  };
  const Runtime shared = runtime();
  check_shared_runtime(shared, {cpu, gpu, second_gpu, "auto"},
                       [&](const std::string& device, const std::string& source) {
                         return shared.device(device).compile_async({"shared", source}).get();
                       });
}

}  // namespace
}  // namespace heddle::test
