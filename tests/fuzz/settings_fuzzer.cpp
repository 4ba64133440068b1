// Any bytes as a configuration file, and as a device selector. Each is taken, or gives an Error.
#include <cstdlib>

#include <sys/mman.h>
#include <unistd.h>

#include "settings/configuration_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace heddle::detail;
  static const int file = memfd_create("settings", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) {
    std::abort();
  }
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  try {
    Configuration configuration;
    read_configuration_file(path, configuration);
  } catch (const heddle::Error& error) {
    if (std::string_view(error.what()).find(path) == std::string_view::npos) std::abort();
  }
  try {
    if (parse_selector(std::string(data, data + size)).backend.empty()) std::abort();
  } catch (const heddle::Error& error) {
    if (error.code() != heddle::ErrorCode::invalid_argument) std::abort();
  }
  return 0;
}
