// Holds the evaluator to an implementation of SPIR-V that shares nothing with it.
#include <gtest/gtest.h>

#include "device.hpp"
#include "driver/instance.hpp"
#include "evaluate.hpp"
#include "generate.hpp"
#include "trial.hpp"

namespace heddle::random {
namespace {

struct Lavapipe {
  std::unique_ptr<vulkan::Instance> instance = vulkan::Instance::open({}, false);
  std::optional<vulkan::Device> device;
};

std::shared_ptr<sdk::Device> open_lavapipe() {
  const auto owner = std::make_shared<Lavapipe>();
  if (owner->instance) {
    for (const vulkan::Adapter& adapter : vulkan::find_adapters(*owner->instance, true, {})) {
      if (adapter.properties.v12.driverID != VK_DRIVER_ID_MESA_LLVMPIPE) continue;
      return {owner, &owner->device.emplace(*owner->instance, adapter)};
    }
  }
  throw std::runtime_error("this test needs lavapipe");
}

TEST(RandomKernels, GiveTheEvaluatorsResultOnLavapipe) {
  constexpr Limits limits{.subgroup_size = 8,
                          .return_before_barrier = false,
                          .read_after_dropped_write = false,
                          .clusters_and_quads = false,
                          .subgroups_span_rows = false,
                          .divergent_do_loops = false};
  unsigned failures = 0;
  for (const std::uint64_t seed : chosen_seeds(40)) {
    const Program program = generate(seed, limits);
    const Evaluation expected = evaluate(program);
    if (expected.strays_far) continue;
    if (const auto fault =
            find_fault(open_lavapipe, program, expected.buffers, {.optimised_spirv = seed % 2 == 1},
                       shrink_attempts(failures))) {
      ADD_FAILURE() << "seed " << seed << ": " << *fault;
      ++failures;
    }
  }
}

}  // namespace
}  // namespace heddle::random
