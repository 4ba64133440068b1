#include "host/random_program.hpp"

namespace heddle::test {
namespace {

TEST(RealDevices, RandomProgramsAcrossAllOfThemMatchTheSequentialModel) {
  const Runtime runtime;
  std::vector<KernelPair> devices;
  for (const Device& device : runtime.devices()) {
    devices.push_back({device.compile({"mix", mix_source}), device.compile({"set", set_source})});
  }
  ASSERT_FALSE(devices.empty());
  std::vector<std::jthread> workers;
  for (std::uint32_t worker = 0; worker < 4; ++worker) {
    workers.emplace_back([&, worker] {
      for (std::uint32_t seed = worker; seed < 40; seed += 4) {
        check_random_program(runtime, devices, seed, 100, seed < 32 ? 100 : 30000);
      }
    });
  }
}

}  // namespace
}  // namespace heddle::test
