#include "reports/checking.hpp"

#include <fmt/core.h>

namespace heddle::detail {

std::optional<Check> own_check(const KernelDefinition& definition,
                               const KernelConfiguration& configuration) {
  if (definition.native_function() || definition.language() == detail::primitive_language) {
    return Check::off;
  }
  return configuration.check();
}

CheckSetting check_asked(const Configuration& settings, const DeviceInfo& device,
                         const KernelDefinition& definition,
                         const KernelConfiguration& configuration) {
  return settings.check_for(definition.name(), own_check(definition, configuration),
                            device.backend);
}

std::optional<std::string> why_not_checked(const CheckSetting& asked, const DeviceInfo& device) {
  if (asked.level == Check::off || device.has(Feature::checking)) return std::nullopt;
  return fmt::format("the device lacks checking, which {} asks for",
                     asked.from_code ? "the application" : "'check' at " + asked.origin);
}

Requirements with_checking(Requirements requirements, const Configuration& settings,
                           std::optional<std::string_view> kernel, std::optional<Check> own) {
  requirements.reject = [&settings, kernel, own,
                         further = std::move(requirements.reject)](const DeviceInfo& device) {
    auto reason = why_not_checked(settings.check_for(kernel, own, device.backend), device);
    if (!reason && further) reason = further(device);
    return reason;
  };
  return requirements;
}

}  // namespace heddle::detail
