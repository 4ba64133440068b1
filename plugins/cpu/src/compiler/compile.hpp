#pragma once

#include <heddle/sdk/shader/front_end.hpp>

#include "isa.hpp"
#include "probes.hpp"

namespace heddle::cpu {

inline constexpr std::uint32_t default_subgroup_size = 32;
inline constexpr std::uint32_t min_subgroup_size = 4;
inline constexpr std::uint32_t max_subgroup_size = 64;
inline constexpr std::uint32_t max_workgroup_invocations = 1024;

struct CompileOptions {
  Isa isa = Isa::scalar;
  /// Whether to use the atomic instructions that came with ARMv8.1.
  bool has_lse = false;
  std::uint32_t subgroup_size = default_subgroup_size;
  heddle_optimisation optimisation = HEDDLE_OPTIMISE_O2;
  bool check_bounds = true;
  /// The kernel configuration's options.
  sdk::Pairs options;
  sdk::Check checking = sdk::Check::off;
};

struct CompiledKernel {
  /// A position-independent ELF object that defines `entry_symbol`. Its undefined symbols are those
  /// of maths/functions.hpp and the routines of the C library and compiler runtime that LLVM calls.
  sdk::Bytes object;
  std::uint64_t scratch_size = 0;
  /// A rough count of the machine instructions that one workgroup runs, or 0 if a loop's length is
  /// not known. It tells the pool when a launch is too small to be worth sharing out.
  std::uint64_t group_cost = 0;
  /// Neighbouring workgroups share vectors, which this many of them fill.
  std::uint32_t bundle = 1;
  bool keeps_denormals = false;
  sdk::Pairs plan;
  ProbeTable probes;
};

/// Compiles a shader to machine code. Safe to call from several threads. Throws `sdk::Error`.
[[nodiscard]] CompiledKernel compile(const sdk::shader::Shader& shader,
                                     const CompileOptions& options);

}  // namespace heddle::cpu
