#include "api/internals.hpp"
#include "api/shared_value.hpp"
#include "settings/options.hpp"
#include "system/names.hpp"

namespace heddle {

using detail::edit;

struct RuntimeOptions::Data : detail::Options {};

const detail::Options& detail::Internals::options(const RuntimeOptions& given) noexcept {
  return *given.data_;
}

RuntimeOptions::RuntimeOptions() : data_(std::make_shared<Data>()) {}

RuntimeOptions& RuntimeOptions::set_configuration_file(std::string path) {
  edit(data_).configuration_file = std::move(path);
  return *this;
}

RuntimeOptions& RuntimeOptions::add_plugin_path(std::string path) {
  edit(data_).plugin_paths.push_back(std::move(path));
  return *this;
}

RuntimeOptions& RuntimeOptions::set_backend_option(std::string backend, std::string key,
                                                   std::string value, std::string origin) {
  backend = detail::lower_case(backend);
  edit(data_).backend_options.push_back(
      {std::move(backend), std::move(key), std::move(value), std::move(origin), true});
  return *this;
}

RuntimeOptions& RuntimeOptions::set_cache_directory(std::string path) {
  edit(data_).cache_directory = std::move(path);
  return *this;
}

RuntimeOptions& RuntimeOptions::set_cache_max_size(std::uint64_t bytes) {
  edit(data_).cache_max_size = bytes;
  return *this;
}

RuntimeOptions& RuntimeOptions::set_disk_cache(bool enabled) {
  edit(data_).disk_cache = enabled;
  return *this;
}

RuntimeOptions& RuntimeOptions::set_pool_size(std::uint64_t bytes) {
  edit(data_).pool_size = bytes;
  return *this;
}

RuntimeOptions& RuntimeOptions::set_check(Check check) {
  edit(data_).check = check;
  return *this;
}

RuntimeOptions& RuntimeOptions::set_isolated(bool isolated) {
  edit(data_).isolated = isolated;
  return *this;
}

RuntimeOptions& RuntimeOptions::set_log_sink(LogSink sink) {
  edit(data_).log_sink = std::move(sink);
  return *this;
}

RuntimeOptions& RuntimeOptions::set_print_sink(PrintSink sink) {
  edit(data_).print_sink = std::move(sink);
  return *this;
}

}  // namespace heddle
