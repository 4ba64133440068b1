#pragma once

#include <stdexcept>

#include <heddle/sdk/device.hpp>

#include "program.hpp"

namespace heddle::random {

struct Configuration {
  /// Whether the SPIR-V has been through SPIRV-Tools' optimiser.
  bool optimised_spirv = false;
  heddle_optimisation optimisation = HEDDLE_OPTIMISE_O2;
  /// Where each binding starts in its buffer. The bytes around it must stay as they were.
  std::uint64_t binding_offset = 256;
  sdk::Pairs options;
};

/// The program did not get as far as the device's compiler.
class InvalidSource : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Compiles the program, runs it and reads its buffers back. Throws if any of that fails, or if the
/// kernel wrote outside a binding.
[[nodiscard]] Buffers launch(sdk::Device& device, const Program& program,
                             const Configuration& configuration);

/// Does the slow part of a process's first compile, so that child processes do not each repeat it.
void warm_up_glslang();

}  // namespace heddle::random
