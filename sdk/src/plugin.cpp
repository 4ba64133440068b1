// The calls that make and destroy instances, devices, buffers and kernels.
#include <heddle/abi/extensions/host_memory.h>
#include <heddle/abi/extensions/indirect_dispatch.h>

#include "boundary.hpp"

struct heddle_instance {
  std::unique_ptr<heddle::sdk::Backend> backend;
  std::vector<heddle::sdk::DeviceInfo> devices;
  /// Views of each device's languages.
  std::vector<std::vector<heddle_string>> languages;
};

namespace heddle::sdk::detail {
namespace {

void check_index(const heddle_instance& instance, std::uint32_t index) {
  if (index < instance.devices.size()) return;
  throw Error(HEDDLE_STATUS_INVALID_ARGUMENT, "there is no device " + std::to_string(index) +
                                                  "; the backend has " +
                                                  std::to_string(instance.devices.size()));
}

std::uint32_t count_devices(heddle_instance* instance) {
  return static_cast<std::uint32_t>(instance->devices.size());
}

heddle_status describe_device(heddle_instance* instance, std::uint32_t index,
                              heddle_device_info* info, const heddle_sink* error) {
  return guard(error, [&] {
    check_index(*instance, index);
    const DeviceInfo& device = instance->devices[index];
    const auto& languages = instance->languages[index];
    heddle_device_info result{.kind = device.kind,
                              .name = to_abi(device.name),
                              .driver = to_abi(device.driver),
                              .identity = to_abi(device.identity),
                              .languages = {languages.data(), languages.size()},
                              .features = device.features,
                              .memory_size = device.memory_size,
                              .max_buffer_size = device.max_buffer_size,
                              .max_storage_binding_size = device.max_storage_binding_size,
                              .max_uniform_binding_size = device.max_uniform_binding_size,
                              .binding_alignment = device.binding_alignment,
                              .max_push_constant_size = device.max_push_constant_size,
                              .max_shared_memory_size = device.max_shared_memory_size,
                              .max_workgroup_invocations = device.max_workgroup_invocations,
                              .default_subgroup_size = device.default_subgroup_size,
                              .subgroup_sizes = device.subgroup_sizes};
    std::ranges::copy(device.max_workgroup_size, result.max_workgroup_size);
    std::ranges::copy(device.max_group_count, result.max_group_count);
    write_growable(info, result);
  });
}

heddle_status open_device(heddle_instance* instance, std::uint32_t index, heddle_device** device,
                          const heddle_sink* error) {
  return guard(error, [&] {
    check_index(*instance, index);
    *device = reinterpret_cast<heddle_device*>(require(instance->backend->open(index)).release());
  });
}

void close_device(heddle_device* device) { delete from_abi(device); }

void check_size(std::uint64_t size) {
  if (size == 0) throw Error(HEDDLE_STATUS_INVALID_ARGUMENT, "a buffer's size must be above 0");
}

heddle_status create_buffer(heddle_device* device, const heddle_buffer_request* source,
                            heddle_buffer** buffer, void** pointer, const heddle_sink* error) {
  return guard(error, [&] {
    const auto request = read_request(source);
    if (request.kind > HEDDLE_MEMORY_READBACK) refuse_unknown("memory kind", request.kind);
    check_size(request.size);
    auto created = require(from_abi(device)->create_buffer(request.size, request.kind));
    *pointer = request.kind == HEDDLE_MEMORY_DEVICE ? nullptr : created->host_pointer();
    *buffer = reinterpret_cast<heddle_buffer*>(created.release());
  });
}

heddle_status import_memory(heddle_device* device, const heddle_import_request* source,
                            heddle_buffer** buffer, const heddle_sink* error) {
  return guard(error, [&] {
    const auto request = read_request(source, HEDDLE_IMPORT_READ_ONLY);
    check_size(request.size);
    HostMemory* extension = from_abi(device)->host_memory();
    if (extension == nullptr) {
      throw Error(HEDDLE_STATUS_UNSUPPORTED, "the device cannot import host memory");
    }
    auto imported =
        extension->import_memory({static_cast<std::byte*>(request.pointer), request.size},
                                 (request.flags & HEDDLE_IMPORT_READ_ONLY) != 0);
    *buffer = reinterpret_cast<heddle_buffer*>(require(std::move(imported)).release());
  });
}

void destroy_buffer(heddle_buffer* buffer) { delete from_abi(buffer); }

void hand_over(std::unique_ptr<Kernel> made, heddle_kernel** kernel, heddle_kernel_info* info) {
  auto loaded = std::make_unique<heddle_kernel>();
  loaded->kernel = require(std::move(made));
  loaded->info = loaded->kernel->info();
  for (const Pair& pair : loaded->info.plan) {
    loaded->plan.push_back({to_abi(pair.key), to_abi(pair.value)});
  }
  heddle_kernel_info result{
      .subgroup_size = loaded->info.subgroup_size,
      .shared_memory_size = loaded->info.shared_memory_size,
      .plan = {loaded->plan.data(), loaded->plan.size()},
      .flags = loaded->info.reports ? std::uint32_t{HEDDLE_KERNEL_REPORTS} : 0};
  std::ranges::copy(loaded->info.workgroup_size, result.workgroup_size);
  write_growable(info, result);
  *kernel = loaded.release();
}

heddle_status load_kernel(heddle_device* device, heddle_bytes code, heddle_kernel** kernel,
                          heddle_kernel_info* info, const heddle_sink* error) {
  return guard(error, [&] { hand_over(from_abi(device)->load(from_abi(code)), kernel, info); });
}

heddle_status load_native(heddle_device* device, const heddle_compile_request* request,
                          heddle_native_function function, heddle_kernel** kernel,
                          heddle_kernel_info* info, const heddle_sink* error) {
  return guard(error, [&] {
    NativeKernels& extension = *from_abi(device)->native_kernels();
    hand_over(extension.load_native(read_compile_request(request), function), kernel, info);
  });
}

heddle_status load_primitive(heddle_device* device, const heddle_primitive_request* request,
                             heddle_kernel** kernel, heddle_kernel_info* info,
                             const heddle_sink* error) {
  return guard(error, [&] {
    hand_over(from_abi(device)->primitives()->load_primitive(read_request(request)), kernel, info);
  });
}

void destroy_kernel(heddle_kernel* kernel) { delete kernel; }

constexpr heddle_host_memory_calls host_memory_calls = {
    .struct_size = sizeof(heddle_host_memory_calls), .import_memory = import_memory};

constexpr heddle_native_kernels_calls native_kernels_calls = {
    .struct_size = sizeof(heddle_native_kernels_calls), .load = load_native};

constexpr heddle_primitives_calls primitives_calls = {
    .struct_size = sizeof(heddle_primitives_calls), .load = load_primitive};

constexpr heddle_indirect_dispatch_calls indirect_dispatch_calls = {
    .struct_size = sizeof(heddle_indirect_dispatch_calls)};

}  // namespace

heddle_status create_instance(BackendFactory factory, const heddle_instance_request* request,
                              heddle_instance** instance, const heddle_sink* error) noexcept {
  return guard(error, [&] {
    const auto known = read_request(request);
    const bool has_log = known.host != nullptr && read_growable(known.host).log != nullptr;
    auto created = std::make_unique<heddle_instance>();
    created->backend = factory(has_log ? Log(known.host) : Log(), from_abi(known.options));
    created->devices = created->backend->devices();
    for (const DeviceInfo& device : created->devices) {
      auto& languages = created->languages.emplace_back();
      for (const std::string& language : device.languages) languages.push_back(to_abi(language));
    }
    *instance = created.release();
  });
}

void destroy_instance(heddle_instance* instance) noexcept { delete instance; }

const void* get_extension(heddle_device* device, heddle_string name,
                          std::uint32_t revision) noexcept {
  const auto is = [&](std::string_view known, std::uint32_t known_revision) {
    return from_abi(name) == known && revision <= known_revision;
  };
  if (is(HEDDLE_HOST_MEMORY_NAME, HEDDLE_HOST_MEMORY_REVISION)) {
    return from_abi(device)->host_memory() != nullptr ? &host_memory_calls : nullptr;
  }
  if (is(HEDDLE_NATIVE_KERNELS_NAME, HEDDLE_NATIVE_KERNELS_REVISION)) {
    return from_abi(device)->native_kernels() != nullptr ? &native_kernels_calls : nullptr;
  }
  if (is(HEDDLE_PRIMITIVES_NAME, HEDDLE_PRIMITIVES_REVISION)) {
    return from_abi(device)->primitives() != nullptr ? &primitives_calls : nullptr;
  }
  if (is(HEDDLE_TIMESTAMPS_NAME, HEDDLE_TIMESTAMPS_REVISION)) {
    return from_abi(device)->times_commands() ? &timestamps_calls : nullptr;
  }
  if (is(HEDDLE_INDIRECT_DISPATCH_NAME, HEDDLE_INDIRECT_DISPATCH_REVISION)) {
    return from_abi(device)->dispatches_indirectly() ? &indirect_dispatch_calls : nullptr;
  }
  return nullptr;
}

constinit const heddle_device_calls device_calls = {.struct_size = sizeof(heddle_device_calls),
                                                    .count = count_devices,
                                                    .describe = describe_device,
                                                    .open = open_device,
                                                    .close = close_device};

constinit const heddle_buffer_calls buffer_calls = {
    .struct_size = sizeof(heddle_buffer_calls), .create = create_buffer, .destroy = destroy_buffer};

constinit const heddle_kernel_calls kernel_calls = {
    .struct_size = sizeof(heddle_kernel_calls), .load = load_kernel, .destroy = destroy_kernel};

}  // namespace heddle::sdk::detail
