// From `--arg` to a kernel that is compiled and has its arguments.
#pragma once

#include "cli/data/layout.hpp"
#include "cli/data/value.hpp"
#include "cli/options.hpp"

namespace heddle::cli {

/// One `--arg`, with its file read.
struct GivenArgument {
  std::string name;
  Data data;
};

std::vector<GivenArgument> read_arguments(const Options& options);

/// Moves the arguments that name specialisation constants to the configuration, and compiles.
Kernel compile_with_constants(const Device& device, const KernelDefinition& definition,
                              KernelConfiguration& configuration,
                              std::vector<GivenArgument>& arguments, const Options& options);

/// The buffer of one binding. It points into the kernel's parameters and the given arguments.
struct GivenBuffer {
  Parameter parameter;
  const GivenArgument* argument;
  Buffer<std::byte> buffer;
};

struct BoundKernel {
  Kernel kernel;
  std::vector<GivenBuffer> buffers;
  /// The arguments that are not buffers.
  std::vector<Argument> values;
};

BoundKernel bind_arguments(const Runtime& runtime, const Kernel& kernel,
                           const std::vector<GivenArgument>& arguments, const Options& options);

}  // namespace heddle::cli
