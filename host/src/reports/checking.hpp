// Which kernels are checked, and what that means for the choice of a device.
#pragma once

#include "settings/configuration.hpp"

namespace heddle::detail {

/// Off for a native kernel and a primitive, which have no code that a plugin could check.
[[nodiscard]] std::optional<Check> own_check(const KernelDefinition& definition,
                                             const KernelConfiguration& configuration);

/// What is asked of a kernel on a device, whether or not that can check.
[[nodiscard]] CheckSetting check_asked(const Configuration& settings, const DeviceInfo& device,
                                       const KernelDefinition& definition,
                                       const KernelConfiguration& configuration);

/// Why the device cannot do what is asked, or nothing if it can.
[[nodiscard]] std::optional<std::string> why_not_checked(const CheckSetting& asked,
                                                         const DeviceInfo& device);

/// Adds that a device can check, where that is asked for. The result refers to its arguments.
[[nodiscard]] Requirements with_checking(Requirements requirements, const Configuration& settings,
                                         std::optional<std::string_view> kernel = std::nullopt,
                                         std::optional<Check> own = std::nullopt);

}  // namespace heddle::detail
