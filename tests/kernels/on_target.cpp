#include "kernels/on_target.hpp"

#include <numeric>

namespace heddle::test {
namespace {

RuntimeOptions options_for(const Target& target) {
  RuntimeOptions options;
  options.set_isolated().add_plugin_path(HEDDLE_PLUGIN_FOLDER);
  options.set_backend_option(target.backend, target.option, target.value);
  options.set_log_sink([](LogLevel level, std::string_view message) {
    if (level >= LogLevel::warning) ADD_FAILURE() << "logged: " << message;
  });
  return options;
}

}  // namespace

OnTarget::OnTarget()
    : runtime(options_for(GetParam())), device(runtime.device(GetParam().selector)) {}

Kernel OnTarget::compile(const std::string& source,
                         const KernelConfiguration& configuration) const {
  return device.compile(KernelDefinition("probe", "#version 450\n" + source), configuration);
}

Words counting(std::size_t count, std::uint32_t first) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

}  // namespace heddle::test
