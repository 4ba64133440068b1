#pragma once

#include <stdexcept>
#include <string>

#include <heddle/abi/base.h>

namespace heddle::sdk {

/// Thrown by a plugin's classes to fail an ABI call with this status and reason. `std::bad_alloc`
/// becomes HEDDLE_STATUS_OUT_OF_MEMORY, and any other exception HEDDLE_STATUS_INTERNAL.
class Error : public std::runtime_error {
 public:
  Error(heddle_status status, const std::string& reason)
      : std::runtime_error(reason), status_(status) {}

  /// The reason is `what()`.
  [[nodiscard]] heddle_status status() const noexcept { return status_; }

 private:
  heddle_status status_;
};

}  // namespace heddle::sdk
