/* device_calls: finds, describes and opens devices. */
#include "backend.h"

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

static const heddle_string languages[] = {LITERAL("opencl")};

/* For a property that is an unsigned number of 4 or 8 bytes. 0 if the driver lacks it. */
static uint64_t number_of(cl_device_id id, cl_device_info property) {
  union {
    uint64_t wide;
    uint32_t narrow;
  } value = {0};
  size_t size = 0;
  clGetDeviceInfo(id, property, sizeof value, &value, &size);
  return size == sizeof value.narrow ? value.narrow : value.wide;
}

static uint32_t narrowed(uint64_t limit) { return limit < UINT32_MAX ? limit : UINT32_MAX; }

static heddle_device_kind kind_of(cl_device_id id) {
  const cl_device_type type = number_of(id, CL_DEVICE_TYPE);
  if (type & CL_DEVICE_TYPE_CPU) return HEDDLE_DEVICE_CPU;
  if (!(type & CL_DEVICE_TYPE_GPU)) return HEDDLE_DEVICE_OTHER;
  return number_of(id, CL_DEVICE_HOST_UNIFIED_MEMORY) ? HEDDLE_DEVICE_INTEGRATED_GPU
                                                      : HEDDLE_DEVICE_DISCRETE_GPU;
}

/* OpenCL C has bare pointers, a global offset does not move get_group_id, and a kernel cannot be
 * stopped. So there is no BOUNDS_SAFETY, PARTIAL_DISPATCH or STOP_RUNNING. */
static uint64_t features_of(cl_device_id id) {
  uint64_t features = HEDDLE_FEATURE_INT8 | HEDDLE_FEATURE_INT16;
  if (number_of(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG)) features |= HEDDLE_FEATURE_INT64;
  if (number_of(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF)) features |= HEDDLE_FEATURE_FLOAT16;
  if (number_of(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)) features |= HEDDLE_FEATURE_FLOAT64;
  return features;
}

static void fill_adapter(Adapter* adapter, cl_platform_id platform) {
  cl_device_id id = adapter->id;
  char platform_version[256] = "";
  char driver_version[128] = "";
  clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof platform_version, platform_version, NULL);
  clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof driver_version, driver_version, NULL);
  char name[sizeof adapter->name] = "";
  clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL);
  memcpy(adapter->name, name, sizeof name);
  snprintf(adapter->driver, sizeof adapter->driver, "%s, driver %s", platform_version,
           driver_version);
  snprintf(adapter->identity, sizeof adapter->identity, "%s|%s|%s|%s", name, platform_version,
           driver_version, adapter->build_options);

  size_t sizes[8] = {0};
  clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
  const uint64_t largest = number_of(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  adapter->info = (heddle_device_info){
      .struct_size = sizeof(heddle_device_info),
      .kind = kind_of(id),
      .name = string_of(adapter->name),
      .driver = string_of(adapter->driver),
      .identity = string_of(adapter->identity),
      .languages = {languages, 1},
      .features = features_of(id),
      .memory_size = number_of(id, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_buffer_size = largest,
      .max_storage_binding_size = largest,
      /* Where a sub-buffer may start. OpenCL gives it in bits. */
      .binding_alignment = narrowed(number_of(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8),
      .max_push_constant_size = narrowed(number_of(id, CL_DEVICE_MAX_PARAMETER_SIZE)),
      .max_shared_memory_size = narrowed(number_of(id, CL_DEVICE_LOCAL_MEM_SIZE)),
      .max_workgroup_invocations = narrowed(number_of(id, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .max_workgroup_size = {narrowed(sizes[0]), narrowed(sizes[1]), narrowed(sizes[2])},
      /* OpenCL states no limit. These are what GPUs commonly take. */
      .max_group_count = {INT32_MAX, UINT16_MAX, UINT16_MAX}};
}

bool find_adapters(heddle_instance* instance, const char* build_options) {
  instance->adapters = calloc(MAX_DEVICES, sizeof(Adapter));
  if (instance->adapters == NULL) return false;

  /* Some drivers start up inside the first query, and hide their devices from a second meanwhile.
   */
  static pthread_mutex_t searching = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&searching);
  /* A failed query leaves its array null, which means no driver or no device. */
  cl_platform_id platforms[MAX_PLATFORMS] = {0};
  clGetPlatformIDs(MAX_PLATFORMS, platforms, NULL);
  for (int p = 0; p < MAX_PLATFORMS && platforms[p] != NULL; ++p) {
    cl_device_id ids[MAX_DEVICES] = {0};
    const cl_uint room = MAX_DEVICES - instance->adapter_count;
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room, ids, NULL);
    for (cl_uint d = 0; d < room && ids[d] != NULL; ++d) {
      if (!number_of(ids[d], CL_DEVICE_COMPILER_AVAILABLE)) continue;
      Adapter* adapter = &instance->adapters[instance->adapter_count++];
      adapter->id = ids[d];
      adapter->build_options = build_options;
      fill_adapter(adapter, platforms[p]);
    }
  }
  pthread_mutex_unlock(&searching);
  return true;
}

static uint32_t count_devices(heddle_instance* instance) { return instance->adapter_count; }

static heddle_status fail_for_index(const heddle_sink* error, uint32_t index) {
  return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT, "there is no device %u", index);
}

static heddle_status describe_device(heddle_instance* instance, uint32_t index,
                                     heddle_device_info* info, const heddle_sink* error) {
  if (index >= instance->adapter_count) return fail_for_index(error, index);
  write_growable(info, &instance->adapters[index].info, sizeof *info);
  return HEDDLE_STATUS_OK;
}

static heddle_status open_device(heddle_instance* instance, uint32_t index, heddle_device** result,
                                 const heddle_sink* error) {
  if (index >= instance->adapter_count) return fail_for_index(error, index);
  heddle_device* device = malloc(sizeof *device);
  if (device == NULL) return fail_for_memory(error);
  device->adapter = &instance->adapters[index];
  cl_int code;
  device->context = clCreateContext(NULL, 1, &device->adapter->id, NULL, NULL, &code);
  if (code != CL_SUCCESS) {
    free(device);
    return fail_in_driver(error, "open the device", code);
  }
  *result = device;
  return HEDDLE_STATUS_OK;
}

static void close_device(heddle_device* device) {
  clReleaseContext(device->context);
  free(device);
}

const heddle_device_calls device_calls = {.struct_size = sizeof(heddle_device_calls),
                                          .count = count_devices,
                                          .describe = describe_device,
                                          .open = open_device,
                                          .close = close_device};
