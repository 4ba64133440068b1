#pragma once

#include <heddle/conformance/suite.hpp>

namespace heddle::cli {

/// The rows of "What a kernel means" that the host and a plugin keep together. They are tried
/// through libheddle, which the SDK does not link.
[[nodiscard]] std::vector<conformance::Rule> host_rules();

}  // namespace heddle::cli
