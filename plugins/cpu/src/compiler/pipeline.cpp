// The order of the compiler's own steps.
#include "compiler/pipeline.hpp"

#include <algorithm>
#include <bit>

#include "compiler/passes/passes.hpp"
#include "compiler/read/read.hpp"

namespace heddle::cpu {
namespace {

/// Unrolling an outer loop can give an inner one a fixed length.
constexpr int max_unrolling_rounds = 3;

/// Some choices show themselves to be poor only once accesses are lowered. It then starts again.
ir::Function run_steps(const sdk::shader::Shader& shader, const CompileOptions& options,
                       std::uint32_t lanes, bool may_span, const StepObserver& observe) {
  using namespace passes;
  ir::Function function = read(shader, options.subgroup_size, options.checking);
  const bool may_grow =
      options.optimisation == HEDDLE_OPTIMISE_O2 || options.optimisation == HEDDLE_OPTIMISE_O3;
  const auto finish = [&](std::string_view step) {
    remove_dead_code(function);
    analyse_uniformity(function);
    observe(step, function);
  };

  close_scopes(function);
  promote_variables(function);
  finish("reading");

  for (int round = 0; round < max_unrolling_rounds; ++round) {
    const bool unrolled = unroll_loops(function, may_grow);
    if (unrolled) promote_variables(function);
    finish("unrolling");
    if (!unrolled) break;
  }

  if (options.checking != sdk::Check::off) {
    narrow_probes(function);
    finish("narrowing probes");
  }

  hoist_loads(function);
  finish("hoisting");

  place_invocations(function, options.isa, may_span);
  finish("placing invocations");

  if (function.lockstep) {
    lanes = std::clamp(std::bit_ceil(function.invocations()), 2U, options.subgroup_size);
  }
  assign_lanes(function, lanes != 0 ? lanes : choose_lanes(function, options.isa, may_grow));
  finish("assigning lanes");

  separate_counters(function);
  finish("separating counters");

  enclose_tails(function);
  finish("enclosing tails");

  while (converge_at_barriers(function)) {
    close_scopes(function);
    promote_variables(function);
    finish("converging");
  }
  split_at_barriers(function);
  finish("splitting");

  lower_accesses(function, options.check_bounds);
  finish("lowering");
  if (span_does_harm(function)) return run_steps(shader, options, lanes, false, observe);
  if (const auto loop = lanes == 0 ? find_gathering_loop(function) : std::nullopt) {
    ir::Function scalar = run_steps(shader, options, 1, false, observe);
    scalar.gathering_loop = loop;
    return scalar;
  }
  // Gathers overlap without help, and more lanes only wait longer for the last to leave.
  if (const std::uint32_t most = 2 * register_lanes(options.isa);
      lanes == 0 && function.lanes > most && gathers_in_divergent_loop(function)) {
    return run_steps(shader, options, most, may_span, observe);
  }

  if (may_grow && function.lanes == 1) {
    version_loops(function);
    finish("versioning loops");
  }

  if (may_grow) prefetch_runs(function);
  finish("prefetching");
  trim_regions(function);
  finish("trimming");
  return function;
}

}  // namespace

ir::Function vectorise(const sdk::shader::Shader& shader, const CompileOptions& options,
                       std::uint32_t lanes, const StepObserver& observe) {
  return run_steps(shader, options, lanes, true, observe);
}

}  // namespace heddle::cpu
