#pragma once

#include "kernels/on_target.hpp"

namespace heddle::test {

/// Runs kernels with one workgroup, an input at binding 0 and an output at binding 1.
class Language : public OnTarget {
 protected:
  /// GLSL with every number type and subgroup extension enabled.
  [[nodiscard]] static KernelDefinition glsl(const std::string& source);
  /// That GLSL as glslang writes it, and after SPIRV-Tools' optimiser.
  [[nodiscard]] std::vector<Kernel> both_forms(const std::string& source,
                                               const KernelConfiguration& configuration = {}) const;

  /// SPIR-V assembly for `invocations` invocations. `parts` go where the module's layout needs
  /// them, and `code` starts inside the first block of `main` and ends with its last terminator.
  /// These are declared: %bool, %uint, %int, %float, %uint2, the constants %c0 to %c9, the buffers
  /// %input and %output, each of one array of %uint, and %word, the type of a pointer into them.
  /// %i is the invocation's index, %x is its input, and %out points to its output.
  struct Assembly {
    std::uint32_t invocations = 1;
    std::string capabilities;
    std::string interface;
    std::string decorations;
    std::string declarations;
    std::string code;
    std::string functions;
  };
  [[nodiscard]] Kernel assemble(const Assembly& parts) const;

  /// The buffers are bytes, which fit a block of any type.
  template <class Out, class In>
  std::vector<Out> run(const Kernel& kernel, const std::vector<In>& input, std::size_t count) {
    std::vector<Out> output(count);
    const auto bytes = runtime.borrow(std::as_writable_bytes(std::span(output)));
    kernel.launch(groups(1), {runtime.buffer(std::as_bytes(std::span(input))), bytes}).wait();
    bytes.sync();
    return output;
  }

  /// Both forms of a kernel, which sees `uint x[]`, `uint y[]` and its invocation index `I`, must
  /// leave `expected` in `y`.
  void expect_words(const std::string& source, const Words& input, const Words& expected,
                    const KernelConfiguration& configuration = {});
};

std::vector<Target> cpu_targets();

}  // namespace heddle::test

#define HEDDLE_ON_EVERY_STRATEGY(suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::ValuesIn(::heddle::test::cpu_targets()), \
                           ::testing::PrintToStringParamName())
