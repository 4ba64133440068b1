/* The entry function, its table, and instances. Start reading here. */
#include "backend.h"

/* -cl-kernel-arg-info keeps the names and types that reflection needs. */
static const char exact_options[] = "-cl-kernel-arg-info";
static const char fast_options[] = "-cl-kernel-arg-info -cl-fast-relaxed-math";

static const heddle_string option_names[] = {LITERAL("fast_maths")};

static void log_to(const heddle_host* given, heddle_log_level level, const char* message) {
  if (given == NULL) return;
  heddle_host host;
  read_growable(&host, sizeof host, given);
  if (host.log != NULL) host.log(host.context, level, string_of(message));
}

/* The only threads that the plugin starts are those of its queues, which are gone by now. */
static void destroy_instance(heddle_instance* instance) {
  free(instance->adapters);
  free(instance);
}

static heddle_status create_instance(const heddle_instance_request* given, heddle_instance** result,
                                     const heddle_sink* error) {
  heddle_instance_request request;
  read_growable(&request, sizeof request, given);
  if (request.flags != 0) return fail_for_flags(error, request.flags);

  bool fast_maths = false;
  for (uint64_t i = 0; i < request.options.count; ++i) {
    const heddle_pair option = request.options.data[i];
    if (!string_is(option.key, "fast_maths")) continue;
    fast_maths = string_is(option.value, "true");
    if (!fast_maths && !string_is(option.value, "false")) {
      return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT, "fast_maths must be true or false");
    }
  }

  heddle_instance* instance = calloc(1, sizeof *instance);
  if (instance == NULL) return fail_for_memory(error);
  if (!find_adapters(instance, fast_maths ? fast_options : exact_options)) {
    destroy_instance(instance);
    return fail_for_memory(error);
  }
  if (instance->adapter_count == 0) {
    log_to(request.host, HEDDLE_LOG_INFO, "no OpenCL driver offers a device with a compiler");
  }
  *result = instance;
  return HEDDLE_STATUS_OK;
}

static const void* get_extension(heddle_device* device, heddle_string name, uint32_t revision) {
  (void)device;
  if (string_is(name, HEDDLE_TIMESTAMPS_NAME) && revision <= 1) return &timestamps_calls;
  return NULL;
}

static const heddle_instance_calls instance_calls = {.struct_size = sizeof(heddle_instance_calls),
                                                     .create = create_instance,
                                                     .destroy = destroy_instance};

/* The level is the one that this code implements, whatever later headers it is built with. */
static const heddle_plugin plugin = {.struct_size = sizeof(heddle_plugin),
                                     .abi_level = 1,
                                     .name = LITERAL("opencl"),
                                     .version = LITERAL("1.0"),
                                     .option_names = {option_names, 1},
                                     .instance = &instance_calls,
                                     .device = &device_calls,
                                     .buffer = &buffer_calls,
                                     .compiler = &compiler_calls,
                                     .kernel = &kernel_calls,
                                     .queue = &queue_calls,
                                     .get_extension = get_extension};

HEDDLE_PLUGIN_EXPORT const heddle_plugin* heddle_plugin_entry(uint32_t host_abi_level) {
  return host_abi_level >= plugin.abi_level ? &plugin : NULL;
}
