#include "bench/suites.hpp"

#include <algorithm>

#include "bench/heddle_trial.hpp"

namespace heddle::bench {
namespace {

using Prepare = std::unique_ptr<Trial> (*)(const Device& device, const Workload& workload);

std::unique_ptr<Trial> glsl_trial(const Device& device, const Workload& workload) {
  return heddle_trial(device.runtime(), device.compile(kernel_definition(workload.kernel)),
                      workload);
}

Contender on_device(std::string_view selector, const ContenderSettings& settings, Prepare prepare) {
  // A measurement neither depends on earlier runs nor fills the user's cache, and a configuration
  // file must not be able to slow a peer down.
  RuntimeOptions options;
  options.set_disk_cache(false).set_backend_option("vulkan", "validation", "false");
  if (!settings.isa.empty()) options.set_backend_option("cpu", "isa", settings.isa);
  const Device device = Runtime(options).device(selector);
  return {.description = device.name() + ", " + device.info().driver,
          .prepare = [=](const Workload& workload) { return prepare(device, workload); }};
}

Contender cpu(const ContenderSettings& settings) { return on_device("cpu", settings, glsl_trial); }

Contender lavapipe(const ContenderSettings&) {
  return on_device("vulkan:llvmpipe", {}, glsl_trial);
}

template <Prepare prepare>
Contender on_chosen_device(const ContenderSettings& settings) {
  return on_device(settings.device, settings, prepare);
}

}  // namespace

std::vector<Suite> suites() {
  std::vector<CatalogueEntry> as_lambdas;
  for (const std::string_view name : {"saxpy", "black_scholes", "mandelbrot", "blur"}) {
    as_lambdas.push_back(*std::ranges::find(catalogue(), name, &CatalogueEntry::kernel));
  }
  constexpr std::uint32_t length = 1 << 24;
  constexpr std::array<std::uint32_t, 4> small{1, 100, 5000, 100'003};
  return {
      {"kernels", {catalogue().begin(), catalogue().end()}, {{"cpu", cpu}, {"lavapipe", lavapipe}}},
      {"lambdas",
       as_lambdas,
       {{"glsl", on_chosen_device<glsl_trial>}, {"lambda", on_chosen_device<lambda_trial>}}},
      {"algorithms",
       {{"reduce", whole_sum, length, small},
        {"scan", running_sums, length, small},
        {"sort", sorted_words, length, small}},
       {{"heddle", on_chosen_device<algorithm_trial>}, {"std", standard_library}}}};
}

}  // namespace heddle::bench
