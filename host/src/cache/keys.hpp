// What each stage of a compile depends on. Each key covers the stage before it.
#pragma once

#include <heddle/abi/compiler.h>
#include <heddle/kernel_configuration.hpp>

#include "cache/digest.hpp"

namespace heddle::detail {

class Accelerator;

/// The name of a module or of device code.
struct CacheKey {
  Digest digest;
  /// Whether it may go to disk. With no identity, a device cannot say when its code is stale.
  bool lasting = false;
  /// For people who list the cache.
  std::string kernel;
  std::string device;
};

/// It leaves out the included files, which are known only afterwards and are checked at each hit.
[[nodiscard]] CacheKey module_key(const Accelerator& device, const KernelDefinition& definition,
                                  const KernelConfiguration& configuration);

/// `translation` is `CachedModule::digest`, which stands for the request's module.
[[nodiscard]] CacheKey code_key(CacheKey module, Digest translation,
                                const heddle_compile_request& request);

/// A loaded kernel gives back its device, definition and configuration, so this adds all of those
/// that the code does not depend on.
[[nodiscard]] CacheKey kernel_key(CacheKey code, const KernelDefinition& definition,
                                  const KernelConfiguration& configuration);

}  // namespace heddle::detail
