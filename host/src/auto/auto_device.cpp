#include "auto/auto_device.hpp"

#include "auto/tuner.hpp"
#include "settings/selector.hpp"
#include "system/names.hpp"

namespace heddle::detail {
namespace {

template <class Item>
void unite(std::vector<Item>& all, const std::vector<Item>& more) {
  all.insert(all.end(), more.begin(), more.end());
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
}

Dim3 least(Dim3 a, Dim3 b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }

DeviceInfo describe_auto(const std::vector<Accelerator*>& candidates) {
  DeviceInfo info = candidates.front()->info();
  std::vector<std::string> ids;
  for (const Accelerator* candidate : candidates) {
    const DeviceInfo& each = candidate->info();
    ids.push_back(each.id);
    unite(info.languages, each.languages);
    unite(info.features, each.features);
    unite(info.subgroup_sizes, each.subgroup_sizes);
    for (const auto limit :
         {&DeviceInfo::memory_size, &DeviceInfo::max_buffer_size,
          &DeviceInfo::max_storage_binding_size, &DeviceInfo::max_uniform_binding_size}) {
      info.*limit = std::min(info.*limit, each.*limit);
    }
    for (const auto limit :
         {&DeviceInfo::max_push_constant_size, &DeviceInfo::max_shared_memory_size,
          &DeviceInfo::max_workgroup_invocations}) {
      info.*limit = std::min(info.*limit, each.*limit);
    }
    info.binding_alignment = std::max(info.binding_alignment, each.binding_alignment);
    info.max_workgroup_size = least(info.max_workgroup_size, each.max_workgroup_size);
    info.max_group_count = least(info.max_group_count, each.max_group_count);
  }
  // These are promises about every launch, so every candidate has to make them.
  for (const Feature promise :
       {Feature::bounds_safety, Feature::stop_running, Feature::host_memory, Feature::primitives}) {
    const auto keeps = [&](const Accelerator* each) { return each->info().has(promise); };
    if (!std::ranges::all_of(candidates, keeps)) std::erase(info.features, promise);
  }
  info.id = info.backend = fastest_device;
  info.index = 0;
  info.name = "the fastest of " + join(ids);
  info.driver.clear();
  info.kind = DeviceKind::other;
  return info;
}

}  // namespace

const AutoDevice& AutoDevices::over(const std::vector<Accelerator*>& candidates) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(devices_, candidates, &AutoDevice::candidates);
  if (found != devices_.end()) return *found;
  return devices_.emplace_back(AutoDevice{describe_auto(candidates), candidates});
}

std::shared_ptr<Tuner> AutoDevices::tuner_for(const AutoDevice& device,
                                              const std::shared_ptr<const void>& kernel) {
  const std::lock_guard lock(mutex_);
  std::erase_if(learnt_, [](const Learnt& each) { return each.kernel.expired(); });
  for (const Learnt& each : learnt_) {
    if (each.device == &device && each.kernel.lock() == kernel) return each.tuner;
  }
  learnt_.push_back({&device, kernel, std::make_shared<Tuner>(device.candidates.size())});
  return learnt_.back().tuner;
}

}  // namespace heddle::detail
