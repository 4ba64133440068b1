#include "plugins/selection.hpp"

#include <fmt/core.h>

#include "system/names.hpp"

namespace heddle::detail {
namespace {

/// Real GPUs, the best first.
constexpr std::array gpu_kinds{DeviceKind::discrete_gpu, DeviceKind::integrated_gpu,
                               DeviceKind::virtual_gpu};

constexpr std::size_t max_auto_candidates = 63;

std::optional<std::string> unmet(const Requirements& requirements, const Accelerator& device) {
  const DeviceInfo& info = device.info();
  if (device.lost()) return "it has been lost";
  for (const Feature feature : requirements.features) {
    if (!info.has(feature)) return fmt::format("it lacks {}", to_string(feature));
  }
  if (info.memory_size < requirements.memory_size) {
    return fmt::format("it has {} bytes of memory, and {} are required", info.memory_size,
                       requirements.memory_size);
  }
  if (requirements.subgroup_size != 0 &&
      std::ranges::count(info.subgroup_sizes, requirements.subgroup_size) == 0) {
    return fmt::format("it lacks subgroups of {}", requirements.subgroup_size);
  }
  if (!requirements.language.empty() &&
      std::ranges::count(info.languages, lower_case(requirements.language)) == 0) {
    return fmt::format("it does not take the language '{}'", requirements.language);
  }
  return requirements.reject ? requirements.reject(info) : std::nullopt;
}

/// One selector's search.
class Search {
 public:
  Search(std::list<Backend>& backends, const std::string& text, std::vector<PassedOver>& reasons)
      : backends_(backends), text_(text), selector_(parse_selector(text)), reasons_(reasons) {}

  Accelerator* run(const Requirements& requirements) {
    std::vector<Accelerator*> devices = selector_.backend == any_gpu ? gpus() : backend_devices();
    if (selector_.index && !devices.empty()) {
      if (*selector_.index >= devices.size()) {
        pass_over(nullptr, fmt::format("the highest index is {}", devices.size() - 1));
        return nullptr;
      }
      devices = {devices[*selector_.index]};
    }
    for (Accelerator* device : devices) {
      if (lower_case(device->info().name).find(selector_.name_part) == std::string::npos) {
        pass_over(device, fmt::format("its name does not contain '{}'", selector_.name_part));
      } else if (auto reason = unmet(requirements, *device)) {
        pass_over(device, std::move(*reason));
      } else {
        return device;
      }
    }
    return nullptr;
  }

  [[nodiscard]] bool is_auto() const { return selector_.backend == fastest_device; }

  /// For `auto`: GPUs, then devices that need no transfers, then the rest.
  std::vector<Accelerator*> all_that_meet(const Requirements& requirements) {
    std::vector<Accelerator*> found;
    for (Backend& backend : backends_) {
      for (Accelerator& device : backend.devices()) {
        std::optional<std::string> reason = unmet(requirements, device);
        if (found.size() == max_auto_candidates) reason = "there are too many devices";
        reason ? pass_over(&device, std::move(*reason)) : found.push_back(&device);
      }
    }
    std::ranges::stable_sort(found, {}, [](const Accelerator* device) {
      return std::pair(std::ranges::find(gpu_kinds, device->info().kind) - gpu_kinds.begin(),
                       !device->info().has(Feature::host_memory));
    });
    return found;
  }

 private:
  void pass_over(const Accelerator* device, std::string reason) {
    reasons_.push_back({text_, device != nullptr ? device->info().id : "", std::move(reason)});
  }

  std::vector<Accelerator*> gpus() {
    std::vector<Accelerator*> all;
    for (Backend& backend : backends_) {
      for (Accelerator& device : backend.devices()) all.push_back(&device);
    }
    if (all.empty()) pass_over(nullptr, "there is no GPU");
    for (const Accelerator* device : all) {
      if (std::ranges::count(gpu_kinds, device->info().kind) != 0) continue;
      pass_over(device, "'gpu' matches only hardware GPUs");
    }
    std::vector<Accelerator*> found;
    for (const DeviceKind kind : gpu_kinds) {
      std::ranges::copy_if(all, std::back_inserter(found),
                           [&](const Accelerator* device) { return device->info().kind == kind; });
    }
    return found;
  }

  std::vector<Accelerator*> backend_devices() {
    const auto backend = std::ranges::find(backends_, selector_.backend, &Backend::name);
    if (backend == backends_.end()) {
      const auto nearest = nearest_name(selector_.backend, names_of(backends_));
      const std::string hint = backends_.empty() ? " (no plugin was found on the plugin paths)"
                               : nearest         ? " (the nearest name is '" + *nearest + "')"
                                                 : "";
      pass_over(nullptr, fmt::format("there is no backend '{}'{}", selector_.backend, hint));
      return {};
    }
    std::vector<Accelerator*> found;
    for (Accelerator& device : backend->devices()) found.push_back(&device);
    if (found.empty()) {
      const std::string skipped = backend->info().skipped_because;
      pass_over(nullptr, skipped.empty() ? "the backend has no devices" : skipped);
    }
    return found;
  }

  std::list<Backend>& backends_;
  const std::string& text_;
  Selector selector_;
  std::vector<PassedOver>& reasons_;
};

}  // namespace

Choice choose_device(std::list<Backend>& backends, const SelectorList& wanted,
                     const Requirements& requirements) {
  Choice choice;
  for (const std::string& selector : wanted.selectors) {
    Search search(backends, selector, choice.passed_over);
    choice.automatic = search.is_auto();
    if (choice.automatic) {
      choice.devices = search.all_that_meet(requirements);
    } else if (Accelerator* device = search.run(requirements)) {
      choice.devices = {device};
    }
    if (!choice.devices.empty()) break;
  }
  return choice;
}

Choice require_device(std::list<Backend>& backends, const SelectorList& wanted,
                      const Requirements& requirements) {
  Choice choice = choose_device(backends, wanted, requirements);
  if (!choice.devices.empty()) return choice;

  std::string message = fmt::format("no device matches '{}'", join(wanted.selectors, "' or '"));
  if (!wanted.origin.empty()) message = wanted.origin + ": " + message;
  for (const PassedOver& passed : choice.passed_over) {
    message += fmt::format("\n  {}: {}", passed.device.empty() ? passed.selector : passed.device,
                           passed.reason);
  }
  std::vector<std::string> present;
  for (Backend& backend : backends) {
    for (const Accelerator& device : backend.devices()) {
      present.push_back(fmt::format("{} ({})", device.info().id, device.info().name));
    }
    // A file that did not load may be the very backend that was asked for.
    if (const PluginInfo plugin = backend.info(); plugin.name.empty()) {
      message += fmt::format("\n  skipped {}: {}", plugin.path, plugin.skipped_because);
    }
  }
  throw Error(ErrorCode::no_device,
              message + "\n  devices present: " + (present.empty() ? "none" : join(present)));
}

}  // namespace heddle::detail
