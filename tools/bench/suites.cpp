#include "bench/suites.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "bench/heddle_trial.hpp"
#include "bench/peers/peers.hpp"

namespace heddle::bench {
namespace {

using Entries = std::vector<CatalogueEntry>;
using Prepare = std::unique_ptr<Trial> (*)(const Device& device, const Workload& workload);

template <Pacing pacing = Pacing::one_wait>
std::unique_ptr<Trial> glsl_trial(const Device& device, const Workload& workload) {
  return heddle_trial(device.runtime(), device.compile(kernel_definition(workload.kernel)),
                      workload, pacing);
}

std::unique_ptr<Trial> checked_trial(const Device& device, const Workload& workload) {
  const Kernel kernel = device.compile(kernel_definition(workload.kernel),
                                       KernelConfiguration().set_check(Check::on));
  return heddle_trial(device.runtime(), kernel, workload);
}

/// A measurement neither depends on earlier runs nor fills the user's cache, and no configuration
/// file can slow one side down.
Runtime measured_runtime(const ContenderSettings& settings, unsigned threads = 0) {
  RuntimeOptions options;
  options.set_disk_cache(false)
      .set_check(Check::off)
      .set_backend_option("cpu", "threads", std::to_string(threads))
      .set_backend_option("cpu", "bounds", "checked")
      .set_backend_option("vulkan", "validation", "false")
      .set_backend_option("vulkan", "bounds", "checked");
  if (!settings.isa.empty()) options.set_backend_option("cpu", "isa", settings.isa);
  return Runtime(options);
}

Contender on_device(const Device& device, Prepare prepare) {
  return {.description = device.name() + ", " + device.info().driver,
          .prepare = [=](const Workload& workload) { return prepare(device, workload); }};
}

ContenderEntry on_cpu(std::string name, Prepare prepare = glsl_trial<>, unsigned threads = 0) {
  return {std::move(name), [=](const ContenderSettings& settings) {
            return on_device(measured_runtime(settings, threads).device("cpu"), prepare);
          }};
}

Contender checked(const ContenderSettings& settings) {
  Contender contender = on_device(measured_runtime(settings).device("cpu"), checked_trial);
  contender.is_weighed = true;
  return contender;
}

ContenderEntry on_chosen_device(std::string name, Prepare prepare) {
  return {std::move(name), [=](const ContenderSettings& settings) {
            const std::string selector = settings.device.empty() ? "cpu" : settings.device;
            return on_device(measured_runtime(settings).device(selector), prepare);
          }};
}

/// The chosen one, or else a GPU, or else any.
Device vulkan_device(const ContenderSettings& settings) {
  const Runtime runtime = measured_runtime(settings);
  if (!settings.device.empty()) return runtime.device(settings.device);
  return runtime.device(runtime.select("gpu").device ? "gpu" : "vulkan");
}

ContenderEntry on_vulkan(std::string name, Prepare prepare) {
  return {std::move(name), [=](const ContenderSettings& settings) {
            return on_device(vulkan_device(settings), prepare);
          }};
}

Contender cpu_with_vulkan(const ContenderSettings& settings) {
  const Device other = vulkan_device(settings);
  return heat_on_group({other.runtime().device("cpu"), other});
}

ContenderEntry bare(std::string name, Recording recording) {
  return {std::move(name), [=](const ContenderSettings& settings) {
            return bare_vulkan(vulkan_device(settings).name(), recording);
          }};
}

ContenderEntry lavapipe(Recording recording = Recording::once) {
  return {"lavapipe", [=](const ContenderSettings&) { return bare_vulkan("llvmpipe", recording); }};
}

ContenderEntry native(const std::string& name) {
  return {name, [=](const ContenderSettings& settings) { return native_peer(name, settings.isa); }};
}

ContenderEntry better_of(std::string name, const std::vector<std::string>& rivals) {
  return {std::move(name), [=](const ContenderSettings&) {
            return Contender{
                .description = fmt::format("the better of {}", fmt::join(rivals, " and ")),
                .best_of = rivals};
          }};
}

std::vector<ContenderEntry> thread_counts(unsigned cores) {
  std::vector<ContenderEntry> counts;
  for (unsigned threads = cores; threads > 0; threads = std::bit_floor(threads - 1)) {
    counts.push_back(on_cpu(std::to_string(threads), glsl_trial<>, threads));
  }
  return counts;
}

Entries all_of(std::span<const CatalogueEntry> entries) { return {entries.begin(), entries.end()}; }

Entries only(std::initializer_list<std::string_view> names) {
  Entries entries;
  for (const std::string_view name : names) {
    entries.push_back(*std::ranges::find(catalogue(), name, &CatalogueEntry::kernel));
  }
  return entries;
}

Entries at_least_sizes() {
  Entries entries = all_of(catalogue());
  for (CatalogueEntry& entry : entries) entry.benchmark_size = entry.test_sizes.front();
  return entries;
}

}  // namespace

unsigned usable_cores() {
  const std::optional<Device> cpu = measured_runtime({}).select("cpu").device;
  if (!cpu) return 1;
  const Kernel kernel = cpu->compile(kernel_definition("increment"));
  return std::stoul(
      std::ranges::find(kernel.plan(), "threads", &TextPairs::value_type::first)->second);
}

std::vector<Suite> suites(unsigned cores) {
  constexpr std::uint32_t length = 1 << 24;
  constexpr std::array<std::uint32_t, 4> small{1, 100, 5000, 100'003};
  const Entries thousand_launches{{"increment", increments, 1000, {1, 2, 3, 20}}};
  const ContenderEntry cuda{"cuda", [](const ContenderSettings& settings) {
                              return cuda_peer(vulkan_device(settings).name());
                            }};
  const std::vector<ContenderEntry> cpu_peers{
      on_cpu("cpu"),
      lavapipe(),
      {"pocl", [](const ContenderSettings&) { return pocl_peer(); }},
      native("openmp"),
      native("ispc"),
      better_of("driver", {"lavapipe", "pocl"}),
      better_of("native", {"openmp", "ispc"})};
  return {
      {"kernels", all_of(catalogue()), cpu_peers},
      {"styles", all_of(style_catalogue()), cpu_peers},
      {"untuned", all_of(untuned_catalogue()), {on_cpu("cpu"), lavapipe()}},
      {"checking", every_kernel(), {on_cpu("cpu"), {"checked", checked}}},
      {"threads", only({"mandelbrot", "nbody", "matmul", "monte_carlo"}), thread_counts(cores)},
      {"launch",
       thousand_launches,
       {on_cpu("cpu", glsl_trial<Pacing::each_waited_for>), native("openmp"), on_cpu("chain"),
        on_cpu("graph", glsl_trial<Pacing::graph>)}},
      {"startup",
       at_least_sizes(),
       {on_cpu("cpu", startup_trial), lavapipe(Recording::with_a_new_pipeline)}},
      {"command", {{"increment", increments, 1, {1, 1, 1, 1}}}, {{"cpu", whole_command}}},
      {"vulkan",
       all_of(catalogue()),
       {bare("bare", Recording::once), on_vulkan("heddle", glsl_trial<>), cuda}},
      {"chain",
       thousand_launches,
       {bare("bare", Recording::once), bare("recorded", Recording::each_run),
        on_vulkan("heddle", glsl_trial<>), on_vulkan("graph", glsl_trial<Pacing::graph>), cuda}},
      {"transfers",
       {{"upload", upload, length, small}, {"read_back", read_back, length, small}},
       {on_vulkan("heddle", transfer_trial), cuda}},
      {"lambdas",
       only({"saxpy", "black_scholes", "mandelbrot", "blur"}),
       {on_chosen_device("glsl", glsl_trial<>), on_chosen_device("lambda", lambda_trial)}},
      {"algorithms",
       {{"reduce", whole_sum, length, small},
        {"scan", running_sums, length, small},
        {"sort", sorted_words, length, small}},
       {on_chosen_device("heddle", algorithm_trial), {"std", standard_library}}},
      {"group",
       {{"heat", heat_steps, 2048, {1, 3, 64, 131}}},
       {on_cpu("cpu", heat_trial), {"group", cpu_with_vulkan}, on_vulkan("vulkan", heat_trial)}}};
}

}  // namespace heddle::bench
