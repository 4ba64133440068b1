/* kernel_calls, and the stored form of modules and device code. */
#include "backend.h"

void write_payload(const heddle_sink* sink, Signature* signature, const void* payload,
                   size_t size) {
  signature->payload_size = size;
  sink->write(sink->context, signature, sizeof *signature);
  sink->write(sink->context, payload, size);
}

const void* read_payload(heddle_bytes bytes, Signature* signature) {
  if (bytes.size <= sizeof *signature) return NULL;
  /* The bytes may have any alignment. */
  memcpy(signature, bytes.data, sizeof *signature);
  if (signature->payload_size != bytes.size - sizeof *signature) return NULL;
  return (const char*)bytes.data + sizeof *signature;
}

static heddle_status load_kernel(heddle_device* device, heddle_bytes bytes, heddle_kernel** result,
                                 heddle_kernel_info* info, const heddle_sink* error) {
  Signature signature;
  const unsigned char* binary = read_payload(bytes, &signature);
  if (binary == NULL) return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT, "the code is damaged");
  heddle_kernel* kernel = malloc(sizeof *kernel);
  if (kernel == NULL) return fail_for_memory(error);

  const size_t size = signature.payload_size;
  cl_int code;
  cl_program program = clCreateProgramWithBinary(device->context, 1, &device->adapter->id, &size,
                                                 &binary, NULL, &code);
  if (code == CL_SUCCESS) code = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  if (code == CL_SUCCESS) kernel->handle = clCreateKernel(program, signature.name, &code);
  /* The kernel keeps its program alive. */
  if (program != NULL) clReleaseProgram(program);
  if (code != CL_SUCCESS) {
    free(kernel);
    return fail_in_driver(error, "load the kernel", code);
  }
  kernel->signature = signature;
  pthread_mutex_init(&kernel->mutex, NULL);

  heddle_kernel_info known = {.shared_memory_size = signature.shared_memory_size};
  memcpy(known.workgroup_size, signature.workgroup_size, sizeof known.workgroup_size);
  write_growable(info, &known, sizeof known);
  *result = kernel;
  return HEDDLE_STATUS_OK;
}

static void destroy_kernel(heddle_kernel* kernel) {
  clReleaseKernel(kernel->handle);
  pthread_mutex_destroy(&kernel->mutex);
  free(kernel);
}

const heddle_kernel_calls kernel_calls = {
    .struct_size = sizeof(heddle_kernel_calls), .load = load_kernel, .destroy = destroy_kernel};
