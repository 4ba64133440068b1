#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <heddle/report.hpp>

namespace heddle {

/// Why a call failed. Later releases may add codes.
enum class ErrorCode {
  invalid_argument = 1,  ///< A wrong call, or a wrong or missing kernel argument.
  invalid_setting,       ///< A wrong configuration file, variable or backend option.
  unreadable_file,       ///< A file that the caller named cannot be read.
  no_device,             ///< No device matches the selector and the requirements.
  compile_failed,        ///< The kernel's source is wrong.
  unsupported,           ///< The device lacks a feature or a language.
  limit_exceeded,        ///< A size passes a limit of the device or of Heddle.
  out_of_memory,         ///< The runtime and the device stay usable.
  timeout,               ///< A driver gave up on the work.
  cancelled,             ///< The work, or work that it depends on, was cancelled.
  kernel_failed,         ///< The kernel ran and was found faulty.
  device_lost,           ///< Other devices stay usable.
  internal,              ///< A fault in Heddle, a plugin or a driver.
  exception              ///< A continuation threw something other than an `Error`.
};

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(ErrorCode code) noexcept;

/// What Heddle throws. The message names the kernel, argument and device concerned.
class HEDDLE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Error(ErrorCode code, const std::string& message, std::vector<Report> reports);

  /// Why the call failed.
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

  /// True for a wrong call, argument, setting, file name or selector. False when the request was
  /// sound but the kernel did not compile, passed a limit or failed.
  [[nodiscard]] bool is_usage_error() const noexcept;

  /// The faults found in the launch that failed, which may be one that this work depended on.
  /// `what()` holds their messages too. Empty for other errors.
  [[nodiscard]] const std::vector<Report>& reports() const noexcept;

 private:
  ErrorCode code_;
  /// Shared, so that copying cannot throw. Null if there are none.
  std::shared_ptr<const std::vector<Report>> reports_;
};

}  // namespace heddle
