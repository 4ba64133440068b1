// Turns a plugin's classes into the C table:
//
//   HEDDLE_DEFINE_PLUGIN(MyBackend, "mine", "1.0", "first_option", "second_option")
//
// `MyBackend` derives from `Backend` and is constructed from `(Log, const Pairs& options)`.
#pragma once

#include <heddle/abi/plugin.h>
#include <heddle/sdk/device.hpp>

namespace heddle::sdk {

/// Writes to the host's log, from any thread, until the backend has been destroyed.
class Log {
 public:
  /// Discards what it is given.
  Log() = default;
  /// `host` has a `log` function, and outlives every copy.
  explicit Log(const heddle_host* host) : host_(host) {}

  /// Logs one message, with no final newline.
  void operator()(heddle_log_level level, std::string_view message) const noexcept {
    if (host_ != nullptr) host_->log(host_->context, level, {message.data(), message.size()});
  }

 private:
  const heddle_host* host_ = nullptr;
};

/// One instance of the plugin. For a wrong option its constructor throws `Error` with
/// HEDDLE_STATUS_INVALID_ARGUMENT and a reason that starts with the option's name.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Asked once, straight after construction. With no driver there are none, which is no error.
  [[nodiscard]] virtual std::vector<DeviceInfo> devices() = 0;

  /// `index` is a position in `devices()`. Several threads may call it at once.
  virtual std::unique_ptr<Device> open(std::uint32_t index) = 0;
};

/// For HEDDLE_DEFINE_PLUGIN alone. Any release may change what is in it.
namespace detail {

using BackendFactory = std::unique_ptr<Backend> (*)(Log, const Pairs& options);

heddle_status create_instance(BackendFactory factory, const heddle_instance_request* request,
                              heddle_instance** instance, const heddle_sink* error) noexcept;
void destroy_instance(heddle_instance* instance) noexcept;
const void* get_extension(heddle_device* device, heddle_string name,
                          std::uint32_t revision) noexcept;

extern const heddle_device_calls device_calls;
extern const heddle_buffer_calls buffer_calls;
extern const heddle_compiler_calls compiler_calls;
extern const heddle_kernel_calls kernel_calls;
extern const heddle_queue_calls queue_calls;

template <class BackendType>
std::unique_ptr<Backend> make_backend(Log log, const Pairs& options) {
  return std::make_unique<BackendType>(log, options);
}

template <BackendFactory factory>
inline constexpr heddle_instance_calls instance_calls = {
    .struct_size = sizeof(heddle_instance_calls),
    .create =
        [](const heddle_instance_request* request, heddle_instance** instance,
           const heddle_sink* error) { return create_instance(factory, request, instance, error); },
    .destroy = destroy_instance};

constexpr heddle_string to_abi(std::string_view text) { return {text.data(), text.size()}; }

template <class... Text>
constexpr std::array<heddle_string, sizeof...(Text)> to_abi_array(const Text&... texts) {
  return {to_abi(texts)...};
}

constexpr heddle_plugin make_table(const heddle_instance_calls& instance, std::string_view name,
                                   std::string_view version,
                                   std::span<const heddle_string> option_names) {
  return {.struct_size = sizeof(heddle_plugin),
          .abi_level = HEDDLE_ABI_LEVEL,
          .name = to_abi(name),
          .version = to_abi(version),
          .option_names = {option_names.data(), option_names.size()},
          .instance = &instance,
          .device = &device_calls,
          .buffer = &buffer_calls,
          .compiler = &compiler_calls,
          .kernel = &kernel_calls,
          .queue = &queue_calls,
          .get_extension = get_extension};
}

}  // namespace detail
}  // namespace heddle::sdk

/// Defines `heddle_plugin_entry`. Write it once, outside any namespace. The name, the version and
/// any option names that follow are constant strings, as `heddle_plugin` describes them.
#define HEDDLE_DEFINE_PLUGIN(BackendType, name, version, ...)                                   \
  HEDDLE_PLUGIN_EXPORT const heddle_plugin* heddle_plugin_entry(uint32_t host_abi_level) {      \
    namespace heddle_detail = ::heddle::sdk::detail;                                            \
    static constexpr auto heddle_options = heddle_detail::to_abi_array(__VA_ARGS__);            \
    static constexpr heddle_plugin heddle_table = heddle_detail::make_table(                    \
        heddle_detail::instance_calls<heddle_detail::make_backend<BackendType>>, name, version, \
        heddle_options);                                                                        \
    return host_abi_level >= HEDDLE_ABI_LEVEL ? &heddle_table : nullptr;                        \
  }
