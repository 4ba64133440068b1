add_library(heddle_cpu_ir STATIC
  ir/algebra.cpp
  ir/builder.cpp
  ir/facts.cpp
  ir/function.cpp
  ir/op.cpp
  ir/print.cpp
  ir/rewriter.cpp
  ir/verify.cpp)
target_include_directories(heddle_cpu_ir PUBLIC ..)
target_link_libraries(heddle_cpu_ir PUBLIC Heddle::shader fmt::fmt)

add_subdirectory(read)

add_library(heddle_cpu_compiler STATIC
  compile.cpp
  pipeline.cpp
  plan.cpp
  emit/arithmetic.cpp
  emit/atomics.cpp
  emit/code.cpp
  emit/control_flow.cpp
  emit/entry_function.cpp
  emit/halves.cpp
  emit/lanes.cpp
  emit/machine.cpp
  emit/maths.cpp
  emit/memory.cpp
  emit/storage.cpp
  emit/subgroups.cpp
  passes/access_groups.cpp
  passes/analyse_uniformity.cpp
  passes/assign_lanes.cpp
  passes/choose_lanes.cpp
  passes/close_scopes.cpp
  passes/converge_at_barriers.cpp
  passes/enclose_tails.cpp
  passes/hoist_loads.cpp
  passes/lower_accesses.cpp
  passes/narrow_probes.cpp
  passes/place_invocations.cpp
  passes/placement.cpp
  passes/prefetch_runs.cpp
  passes/promote_variables.cpp
  passes/remove_dead_code.cpp
  passes/separate_counters.cpp
  passes/split_at_barriers.cpp
  passes/strides.cpp
  passes/trim_regions.cpp
  passes/unroll_loops.cpp
  passes/version_loops.cpp
  passes/weigh_gathers.cpp
  passes/wide_statements.cpp)
target_link_libraries(heddle_cpu_compiler
  PUBLIC heddle_cpu_ir
  PRIVATE heddle_cpu_reader StaticLLVM::StaticLLVM)
