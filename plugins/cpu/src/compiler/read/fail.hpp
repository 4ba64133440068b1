#pragma once

#include <heddle/sdk/error.hpp>

#include "compiler/ir/builder.hpp"

namespace heddle::cpu::reader {

/// Throws an error that starts with the source line being built, if that is known.
[[noreturn]] inline void fail(const ir::Builder& builder, heddle_status status,
                              const std::string& reason) {
  const std::string& location = builder.function().locations[builder.location];
  throw sdk::Error(status, location.empty() ? reason : location + ": " + reason);
}

}  // namespace heddle::cpu::reader
