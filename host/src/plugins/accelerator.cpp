#include "plugins/accelerator.hpp"

#include <fmt/core.h>

#include <heddle/abi/extensions/indirect_dispatch.h>

namespace heddle::detail {
namespace {

DeviceKind kind_of(heddle_device_kind kind) {
  switch (kind) {
    case HEDDLE_DEVICE_CPU: return DeviceKind::cpu;
    case HEDDLE_DEVICE_INTEGRATED_GPU: return DeviceKind::integrated_gpu;
    case HEDDLE_DEVICE_DISCRETE_GPU: return DeviceKind::discrete_gpu;
    case HEDDLE_DEVICE_VIRTUAL_GPU: return DeviceKind::virtual_gpu;
    default: return DeviceKind::other;
  }
}

std::vector<Feature> features_of(std::uint64_t bits) {
  constexpr std::pair<std::uint64_t, Feature> known[] = {
      {HEDDLE_FEATURE_BOUNDS_SAFETY, Feature::bounds_safety},
      {HEDDLE_FEATURE_PARTIAL_DISPATCH, Feature::partial_dispatch},
      {HEDDLE_FEATURE_STOP_RUNNING, Feature::stop_running},
      {HEDDLE_FEATURE_HOST_MEMORY, Feature::host_memory},
      {HEDDLE_FEATURE_INT8, Feature::int8},
      {HEDDLE_FEATURE_INT16, Feature::int16},
      {HEDDLE_FEATURE_INT64, Feature::int64},
      {HEDDLE_FEATURE_FLOAT16, Feature::float16},
      {HEDDLE_FEATURE_FLOAT64, Feature::float64},
      {HEDDLE_FEATURE_ATOMIC_INT64, Feature::atomic_int64},
      {HEDDLE_FEATURE_ATOMIC_FLOAT_ADD, Feature::atomic_float_add},
      {HEDDLE_FEATURE_SUBGROUPS, Feature::subgroups},
      {HEDDLE_FEATURE_PRIMITIVES, Feature::primitives},
      {HEDDLE_FEATURE_CHECKING, Feature::checking}};
  std::vector<Feature> features;
  for (const auto& [bit, feature] : known) {
    if ((bits & bit) != 0) features.push_back(feature);
  }
  return features;
}

Dim3 dim3_of(const std::uint32_t (&axes)[3]) { return {axes[0], axes[1], axes[2]}; }

DeviceInfo describe(const Plugin& plugin, heddle_instance* instance, std::uint32_t index,
                    std::string& identity) {
  heddle_device_info given{.struct_size = sizeof given};
  call_plugin([&](auto* error) { return plugin.device.describe(instance, index, &given, error); });
  if (!std::has_single_bit(given.binding_alignment) || given.max_buffer_size == 0 ||
      std::ranges::count(given.max_group_count, 0U) != 0) {
    throw Error(
        ErrorCode::internal,
        fmt::format("device {} has an impossible alignment, buffer size or group count", index));
  }
  if (given.identity.size != 0) identity = plugin.build + ' ' + from_abi(given.identity);
  DeviceInfo info{.id = fmt::format("{}:{}", plugin.name, index),
                  .backend = plugin.name,
                  .index = index,
                  .name = from_abi(given.name),
                  .driver = from_abi(given.driver),
                  .kind = kind_of(given.kind),
                  .languages = from_abi(given.languages),
                  .features = features_of(given.features),
                  .memory_size = given.memory_size,
                  .max_buffer_size = given.max_buffer_size,
                  .max_storage_binding_size = given.max_storage_binding_size,
                  .max_uniform_binding_size = given.max_uniform_binding_size,
                  .binding_alignment = given.binding_alignment,
                  .max_push_constant_size = given.max_push_constant_size,
                  .max_shared_memory_size = given.max_shared_memory_size,
                  .max_workgroup_invocations = given.max_workgroup_invocations,
                  .max_workgroup_size = dim3_of(given.max_workgroup_size),
                  .max_group_count = dim3_of(given.max_group_count),
                  .default_subgroup_size = given.default_subgroup_size};
  for (std::uint32_t size = 1; size != 0; size *= 2) {
    if ((given.subgroup_sizes & size) != 0) info.subgroup_sizes.push_back(size);
  }
  return info;
}

}  // namespace

Accelerator::Accelerator(const Plugin& plugin, heddle_instance* instance, std::uint32_t index)
    : plugin_(plugin), instance_(instance), info_(describe(plugin, instance, index, identity_)) {}

void Accelerator::open(DeviceMeter& meter, std::uint64_t pool_size) {
  const std::lock_guard lock(opening_);
  if (device_) return;
  meter_ = &meter;
  pool_.emplace(pool_size, info_.max_buffer_size, [destroy = plugin_.buffer.destroy](void* buffer) {
    destroy(static_cast<heddle_buffer*>(buffer));
  });
  pool_->report_to(meter);
  heddle_device* device = nullptr;
  call([&](auto* error) { return plugin_.device.open(instance_, info_.index, &device, error); });
  device_ = own(device, plugin_.device.close);

  submit_timed_ =
      extension<heddle_timestamps_calls>(HEDDLE_TIMESTAMPS_NAME, HEDDLE_TIMESTAMPS_REVISION)
          .submit_timed;
  indirect_dispatch_ = extension<heddle_indirect_dispatch_calls>(HEDDLE_INDIRECT_DISPATCH_NAME,
                                                                 HEDDLE_INDIRECT_DISPATCH_REVISION)
                           .struct_size != 0;
  if (!info_.has(Feature::host_memory)) return;
  import_ =
      extension<heddle_host_memory_calls>(HEDDLE_HOST_MEMORY_NAME, HEDDLE_HOST_MEMORY_REVISION)
          .import_memory;
}

DeviceMemory Accelerator::allocate(std::uint64_t size) {
  refuse_if_lost();
  if (MemoryPool::Block block = pool_->reuse(size)) return {std::move(block)};
  return {pool_->allocate(size, [this](std::uint64_t granted) {
    return create_buffer(granted, HEDDLE_MEMORY_DEVICE).handle.release();
  })};
}

DeviceBuffer Accelerator::create_buffer(std::uint64_t size, heddle_memory_kind kind) {
  if (size > info_.max_buffer_size) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("a buffer of {} bytes passes the device's limit of {}", size,
                            info_.max_buffer_size));
  }
  const heddle_buffer_request request{.struct_size = sizeof request, .size = size, .kind = kind};
  heddle_buffer* buffer = nullptr;
  void* pointer = nullptr;
  create([&](auto* error) {
    return plugin_.buffer.create(handle(), &request, &buffer, &pointer, error);
  });
  return {own(buffer, plugin_.buffer.destroy), static_cast<std::byte*>(pointer)};
}

Owned<heddle_queue> Accelerator::create_queue() {
  heddle_queue* queue = nullptr;
  create([&](auto* error) { return plugin_.queue.create(handle(), &queue, error); });
  return own(queue, plugin_.queue.destroy);
}

DeviceBuffer Accelerator::import(std::span<std::byte> memory, bool read_only) {
  if (reinterpret_cast<std::uintptr_t>(memory.data()) % info_.binding_alignment != 0) return {};
  const heddle_import_request request{
      .struct_size = sizeof request,
      .flags = read_only ? std::uint32_t{HEDDLE_IMPORT_READ_ONLY} : 0,
      .pointer = memory.data(),
      .size = memory.size()};
  heddle_buffer* buffer = nullptr;
  try {
    call([&](auto* error) { return import_(handle(), &request, &buffer, error); });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) throw;
    return {};
  }
  return {own(buffer, plugin_.buffer.destroy), memory.data()};
}

}  // namespace heddle::detail
