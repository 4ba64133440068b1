// Finding and loading plugins' files.
#pragma once

#include <string>
#include <vector>

#include <heddle/abi/plugin.h>

namespace heddle::detail {

/// A copy of a plugin's table, with no call missing.
struct Plugin {
  std::string name;
  std::string version;
  /// Changes with every build of its file.
  std::string build;
  std::vector<std::string> option_names;
  heddle_instance_calls instance;
  heddle_device_calls device;
  heddle_buffer_calls buffer;
  heddle_compiler_calls compiler;
  heddle_kernel_calls kernel;
  heddle_queue_calls queue;
  decltype(heddle_plugin::get_extension) get_extension;
};

/// The files that absolute `paths` name or hold, then those in "heddle/" beside the library. Each
/// comes once, however many ways lead to it. A path that is no folder comes as it is.
[[nodiscard]] std::vector<std::string> find_plugins(const std::vector<std::string>& paths,
                                                    bool beside_library);

/// Loads a plugin for good. Throws `Error` with the reason why the file cannot be used.
[[nodiscard]] Plugin load_plugin(const std::string& absolute_path);

}  // namespace heddle::detail
