#include "bench/contenders.hpp"

#include "bench/heddle_trial.hpp"

namespace heddle::bench {
namespace {

Contender on_device(std::string_view selector, RuntimeOptions options) {
  // A measurement neither depends on earlier runs nor fills the user's cache.
  const Runtime runtime(options.set_disk_cache(false));
  const Device device = runtime.device(selector);
  return {.description = device.name() + ", " + device.info().driver,
          .prepare = [runtime, device](const Workload& workload) {
            return heddle_trial(runtime, device.compile(kernel_definition(workload.kernel)),
                                workload);
          }};
}

Contender cpu(const ContenderSettings& settings) {
  RuntimeOptions options;
  if (!settings.isa.empty()) options.set_backend_option("cpu", "isa", settings.isa);
  return on_device("cpu", options);
}

Contender lavapipe(const ContenderSettings&) {
  // A configuration file must not be able to slow a peer down.
  return on_device("vulkan:llvmpipe",
                   RuntimeOptions().set_backend_option("vulkan", "validation", "false"));
}

}  // namespace

std::span<const ContenderEntry> known_contenders() {
  static constexpr ContenderEntry entries[] = {{"cpu", cpu}, {"lavapipe", lavapipe}};
  return entries;
}

}  // namespace heddle::bench
