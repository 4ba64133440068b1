#pragma once

#include "settings/configuration.hpp"
#include "system/log.hpp"

namespace heddle::detail {

/// The kernels that a runtime has compiled.
class KernelCache {
 public:
  KernelCache(const Configuration& /*configuration*/, Log& /*log*/) {}
};

}  // namespace heddle::detail
