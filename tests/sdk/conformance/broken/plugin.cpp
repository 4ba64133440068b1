// Faults of the entry function, instances, devices and buffers.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <thread>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "fault.hpp"

namespace broken {
namespace {

std::atomic<int> instances = 0;
std::atomic<const char*> kept_option = nullptr;

[[noreturn]] void sleep_for_ever() {
  for (;;) pause();
}

heddle_status create_instance(const heddle_instance_request* given, heddle_instance** instance,
                              const heddle_sink* error) {
  const auto request = copy_of<heddle_instance_request>(given);
  if (breaks("instance.create")) return refuse(error, "no driver", HEDDLE_STATUS_INTERNAL);
  if (breaks("instance.several") && ++instances > 1) return refuse(error);
  if (breaks("instance.options")) refuse(error, "a wrong value for ");
  if (breaks("instance.joins_threads")) std::thread(sleep_for_ever).detach();
  if (breaks("abi.lent_options")) kept_option = request.options.data[0].value.data;
  if (breaks("abi.unknown_flags:log") && request.flags != 0) {
    request.host->log(request.host->context, 9, lend("an unknown flag"));
  }
  if (breaks("instance.create:log")) {
    request.host->log(request.host->context, HEDDLE_LOG_ERROR, lend("the driver objects"));
  }
  return sound().instance->create(given, instance, error);
}

heddle_status describe(heddle_instance* instance, std::uint32_t index, heddle_device_info* info,
                       const heddle_sink* error) {
  const heddle_status status = sound().device->describe(instance, index, info, error);
  if (breaks("abi.shorter_structs")) info->memory_size = 1 << 30;
  if (breaks("device.info")) info->binding_alignment = 12;
  if (breaks("dispatch.at_limits")) {
    info->max_workgroup_size[0] = info->max_workgroup_invocations *= 2;
  }
  if (breaks("feature.int64:unnamed")) info->features &= ~std::uint64_t{HEDDLE_FEATURE_INT64};
  if (breaks("indirect_dispatch.limit")) info->max_group_count[0] = 5;
  if (breaks("meaning.subgroups")) info->default_subgroup_size = 16;
  if (fault().starts_with("meaning.")) info->features &= ~std::uint64_t{HEDDLE_FEATURE_HOST_MEMORY};
  // Starting the GLSL compiler would take most of each run's time.
  static const heddle_string spirv = lend("spirv");
  if (std::getenv("HEDDLE_FAULT_SPIRV_ONLY") != nullptr) info->languages = {&spirv, 1};
  return status;
}

heddle_status open_device(heddle_instance* instance, std::uint32_t index, heddle_device** device,
                          const heddle_sink* error) {
  if (breaks("abi.lent_options") && *kept_option == '?') return refuse(error, "a wrong option");
  return sound().device->open(instance, index, device, error);
}

/// The ways in which a plugin can fail to return.
void end_badly() {
  if (breaks("buffer.sizes:crash")) {
    std::fputs("last words\n", stderr);
    // A sanitizer has a handler of its own.
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (breaks("buffer.sizes:exit")) std::exit(0);
  if (breaks("buffer.sizes:hang")) sleep_for_ever();
  if (breaks("buffer.sizes:exception")) throw std::runtime_error("an odd size");
}

heddle_status refuse_flag(const heddle_sink* error) {
  if (breaks("abi.unknown_flags:no_reason")) return HEDDLE_STATUS_UNSUPPORTED;
  if (breaks("abi.unknown_flags:newline")) return refuse(error, "an unknown flag\n");
  if (breaks("abi.unknown_flags:latin_1")) return refuse(error, "d\xE9j\xE0 vu");
  if (breaks("abi.unknown_flags:other_thread")) std::thread([&] { refuse(error); }).join();
  return refuse(error);
}

heddle_status create_buffer(heddle_device* device, const heddle_buffer_request* given,
                            heddle_buffer** buffer, void** pointer, const heddle_sink* error) {
  static const std::thread::id first_caller = std::this_thread::get_id();
  static const heddle_sink* const first_sink = error;
  auto request = copy_of<heddle_buffer_request>(given);
  if (request.size == 3) end_badly();
  if (breaks("abi.unknown_flags")) request.flags = 0;
  if (request.flags != 0) return refuse_flag(error);
  if (breaks("abi.unknown_kinds")) request.kind %= 3;
  if (breaks("abi.longer_structs") && given->struct_size > sizeof request) return refuse(error);
  if (breaks("abi.threads") && std::this_thread::get_id() != first_caller) return refuse(error);
  if (breaks("buffer.sizes") && request.size % 4 != 0) return refuse(error);
  if (breaks("buffer.sizes:late_sink") && error != first_sink) refuse(first_sink);
  if (breaks("buffer.pointers")) request.kind = HEDDLE_MEMORY_UPLOAD;
  return sound().buffer->create(device, &request, buffer, pointer, error);
}

void destroy_buffer(heddle_buffer* buffer) {
  if (breaks("queue.destroy_in_callback") && in_callback) std::abort();
  sound().buffer->destroy(buffer);
}

heddle_plugin make_table() {
  static heddle_instance_calls instance = *sound().instance;
  static heddle_device_calls device = *sound().device;
  static const heddle_buffer_calls buffer{sizeof buffer, 0, create_buffer, destroy_buffer};
  instance.create = create_instance;
  device.describe = describe;
  device.open = open_device;
  if (breaks("plugin.table")) device.close = nullptr;
  return {.struct_size = sizeof(heddle_plugin),
          .abi_level = breaks("plugin.table:level") ? HEDDLE_ABI_LEVEL + 1U : 1U,
          .name = lend(breaks("plugin.names") ? "auto" : "broken"),
          .version = lend("0.1"),
          .option_names = sound().option_names,
          .instance = &instance,
          .device = &device,
          .buffer = &buffer,
          .compiler = &compiler_calls,
          .kernel = &kernel_calls,
          .queue = &queue_calls,
          .get_extension = get_extension};
}

}  // namespace

const heddle_plugin& sound() {
  static const heddle_plugin* const table = reinterpret_cast<heddle_plugin_entry_function*>(
      dlsym(dlopen(CPU_PLUGIN, RTLD_NOW | RTLD_LOCAL), HEDDLE_PLUGIN_ENTRY_NAME))(1);
  return *table;
}

}  // namespace broken

const heddle_plugin* heddle_plugin_entry(std::uint32_t host_abi_level) {
  using broken::breaks;
  if (breaks("plugin.entry:crash")) std::abort();
  if (breaks("plugin.entry") || (host_abi_level == 0 && !breaks("plugin.levels"))) return nullptr;
  if (breaks("plugin.no_side_effects")) open("/dev/null", O_RDONLY);
  static const heddle_plugin table = broken::make_table();
  return &table;
}

/// Only a build without `heddle_add_plugin` exports it.
HEDDLE_PLUGIN_EXPORT int broken_second_symbol() { return 2; }
