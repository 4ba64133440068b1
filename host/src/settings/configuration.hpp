// The settings in force, merged from the defaults, the file, the environment and the application.
#pragma once

#include <map>

#include <heddle/runtime.hpp>

#include "settings/options.hpp"
#include "settings/selector.hpp"

namespace heddle::detail {

/// How much checking is asked for, and by whom.
struct CheckSetting {
  Check level = Check::off;
  std::string origin;  ///< As in `Setting`.
  bool from_code = false;
};

/// A `[kernels.NAME]` section.
struct KernelSettings {
  SelectorList devices;  ///< With no selectors, the `devices` setting decides.
  std::optional<Bounds> bounds;
  std::optional<CheckSetting> check;
};

/// The `[cache]` section.
struct CacheSettings {
  std::optional<std::string> directory;  ///< Absolute.
  std::uint64_t max_size = std::uint64_t{1} << 30;
  bool disk = true;
};

struct Configuration {
  std::optional<std::string> file;
  SelectorList devices;
  /// Absolute, and in the order of precedence.
  std::vector<std::string> plugin_paths;
  std::optional<Bounds> bounds;
  CheckSetting check;
  CacheSettings cache;
  /// The most idle memory to keep for each device, and for the host. Unset, the pool chooses.
  std::optional<std::uint64_t> pool_size;
  std::vector<BackendOption> backend_options;
  std::map<std::string, KernelSettings, std::less<>> kernels;
  /// All of the above, for people.
  std::vector<Setting> settings;

  /// Adds to `settings`, in place of any with the same key.
  void record(Setting setting);

  /// Adds to `backend_options`, likewise. `spelling` is the value as TOML has it.
  void set_backend_option(BackendOption option, std::string spelling);

  [[nodiscard]] const SelectorList& devices_for(std::string_view kernel) const;
  [[nodiscard]] std::optional<Bounds> bounds_for(std::string_view kernel) const;

  /// `own` is what the kernel's configuration says.
  [[nodiscard]] CheckSetting check_for(std::optional<std::string_view> kernel,
                                       std::optional<Check> own, std::string_view backend) const;
};

/// Throws `invalid_setting`, or `unreadable_file` for a file that was asked for by name.
[[nodiscard]] Configuration load_configuration(const Options& options);

}  // namespace heddle::detail
