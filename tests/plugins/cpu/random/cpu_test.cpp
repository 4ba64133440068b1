#include <bit>

#include <gtest/gtest.h>

#include "device.hpp"
#include "dice.hpp"
#include "evaluate.hpp"
#include "generate.hpp"
#include "runtime/machine.hpp"
#include "trial.hpp"

namespace heddle::random {
namespace {

std::shared_ptr<sdk::Device> open_cpu() {
  return std::make_shared<cpu::Device>(cpu::CodeSettings{.isa = cpu::best_isa()}, 2);
}

/// Across the strategies, each seed runs as both optimised and unoptimised SPIR-V.
Configuration configure(std::uint64_t seed, cpu::Isa isa) {
  Dice dice(~seed * 8 + static_cast<std::uint64_t>(isa));
  const bool swaps = register_lanes(isa) == 4 || isa == cpu::Isa::avx512;
  Configuration configuration{.optimised_spirv = (seed % 2 == 1) != swaps,
                              .optimisation = dice.chance(75)
                                                  ? heddle_optimisation{HEDDLE_OPTIMISE_O2}
                                                  : HEDDLE_OPTIMISE_NONE + dice.below(5),
                              .binding_offset = 256 + 8 * std::uint64_t{dice.below(8)},
                              .options = {{"isa", std::string(name(isa))}}};
  if (isa != cpu::Isa::scalar && dice.chance(60)) {
    // The compiler chooses at most four registers. More are slow to compile, and subgroups have
    // them.
    const std::uint32_t most = dice.chance(90) ? 4 * register_lanes(isa) : 64;
    const std::uint32_t lanes = 4U << dice.below(std::bit_width(most / 4));
    configuration.options.push_back({"lanes", std::to_string(lanes)});
  }
  return configuration;
}

TEST(RandomKernels, GiveTheEvaluatorsResultUnderEveryStrategy) {
  unsigned failures = 0;
  Limits limits;
  if (const char* share = std::getenv("HEDDLE_RANDOM_LARGE"))
    limits.percent_large = std::stoul(share);
  for (const std::uint64_t seed : chosen_seeds(200)) {
    const Program program = generate(seed, limits);
    const Buffers expected = evaluate(program).buffers;
    for (const cpu::Isa isa : cpu::all_isas) {
      if (!includes(cpu::best_isa(), isa)) continue;
      if (const auto fault = find_fault(open_cpu, program, expected, configure(seed, isa),
                                        shrink_attempts(failures))) {
        ADD_FAILURE() << "seed " << seed << ": " << *fault;
        ++failures;
        break;
      }
    }
  }
}

}  // namespace
}  // namespace heddle::random
