// The steps between reading and emitting. Each is described at the top of its own file, and
// pipeline.cpp puts them in order.
#pragma once

#include "compiler/ir/function.hpp"
#include "isa.hpp"

namespace heddle::cpu::passes {

void close_scopes(ir::Function& function);
void promote_variables(ir::Function& function);
void remove_dead_code(ir::Function& function);
/// Says whether it unrolled any.
bool unroll_loops(ir::Function& function, bool may_grow);
void narrow_probes(ir::Function& function);
/// Leaves ids out of order until the next `Rewriter` has run.
void hoist_loads(ir::Function& function);
void enclose_tails(ir::Function& function);
void analyse_uniformity(ir::Function& function);

// These need the levels that `analyse_uniformity` sets.

void place_invocations(ir::Function& function, Isa isa, bool may_span);
[[nodiscard]] std::uint32_t choose_lanes(const ir::Function& function, Isa isa, bool may_grow);
void assign_lanes(ir::Function& function, std::uint32_t lanes);
void separate_counters(ir::Function& function);
/// Says whether it changed anything. If so, it leaves variables and open scopes, and must run
/// again.
bool converge_at_barriers(ir::Function& function);
void split_at_barriers(ir::Function& function);
void lower_accesses(ir::Function& function, bool check_bounds);
/// Of a lowered function.
[[nodiscard]] bool span_does_harm(const ir::Function& function);
[[nodiscard]] bool gathers_in_divergent_loop(const ir::Function& function);
/// Likewise: the location of a loop that is quicker with one lane, if the kernel has little else.
[[nodiscard]] std::optional<std::uint32_t> find_gathering_loop(const ir::Function& function);
/// Of a lowered function with one lane.
void version_loops(ir::Function& function);
void prefetch_runs(ir::Function& function);
/// Comes last, since a `Rewriter` drops what it adds.
void trim_regions(ir::Function& function);

}  // namespace heddle::cpu::passes
