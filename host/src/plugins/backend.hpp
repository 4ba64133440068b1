#pragma once

#include <list>

#include <heddle/runtime.hpp>

#include "plugins/accelerator.hpp"
#include "settings/options.hpp"
#include "system/log.hpp"

namespace heddle::detail {

/// A plugin's file, and the instance of it that starts when its devices are first asked for. Safe
/// to use from any thread.
class Backend {
 public:
  /// Loads the file. One that is broken, disabled or named as one of `taken` is skipped, which is
  /// no error. An option that it does not know throws `invalid_setting`.
  Backend(std::string path, std::span<const BackendOption> options, const std::list<Backend>& taken,
          Log& log, ExitListener& owner);

  /// Empty if the file did not load.
  [[nodiscard]] const std::string& name() const noexcept { return plugin_.name; }

  [[nodiscard]] PluginInfo info() const;

  /// None if it is skipped or fails to start. A wrong option value throws `invalid_setting`.
  [[nodiscard]] std::list<Accelerator>& devices();

 private:
  void take_options(std::span<const BackendOption> options);
  void start();
  void skip(LogLevel level, std::string reason);
  [[noreturn]] void refuse_option_value(std::string_view reason) const;

  std::string path_;
  Log& log_;
  ExitListener& owner_;
  Plugin plugin_{};
  std::vector<BackendOption> options_;
  heddle_host host_{};
  mutable std::mutex mutex_;
  std::string skipped_because_;
  Owned<heddle_instance> instance_;
  std::list<Accelerator> devices_;
};

[[nodiscard]] std::list<Backend> load_backends(const std::vector<std::string>& files,
                                               std::span<const BackendOption> options, Log& log,
                                               ExitListener& owner);

/// The names of those that loaded.
[[nodiscard]] std::vector<std::string> names_of(const std::list<Backend>& backends);

}  // namespace heddle::detail
