#pragma once

#include <string>

namespace heddle::sdk {

/// The GNU build id, in hexadecimal, of the plugin or program that calls it. It changes with every
/// change to that file's code, so it belongs in a device's identity.
[[nodiscard]] std::string build_id();

}  // namespace heddle::sdk
