// Turns a plugin's classes into the C table:
//
//   HEDDLE_DEFINE_PLUGIN(MyBackend, "mine", "1.0", "first_option", "second_option")
//
// `MyBackend` derives from `Backend` and is constructed from `(Log, const Pairs& options)`.
#pragma once

#include <heddle/abi/plugin.h>
#include <heddle/sdk/device.hpp>
#include <heddle/sdk/error.hpp>

namespace heddle::sdk {

/// Writes to the host's log, from any thread, until the backend has been destroyed.
class Log {
 public:
  /// Discards what it is given.
  Log() = default;
  explicit Log(const heddle_host* host) : host_(host) {}

  void operator()(heddle_log_level level, std::string_view message) const noexcept {
    if (host_ != nullptr) host_->log(host_->context, level, {message.data(), message.size()});
  }

 private:
  const heddle_host* host_ = nullptr;
};

/// One instance of the plugin.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Asked once, straight after construction.
  [[nodiscard]] virtual std::vector<DeviceInfo> devices() = 0;

  /// `index` is a position in `devices()`.
  virtual std::unique_ptr<Device> open(std::uint32_t index) = 0;
};

}  // namespace heddle::sdk
