/* buffer_calls. OpenCL may not use a buffer while it is mapped, and the host wants a lasting
 * pointer. So a host-visible buffer is ordinary memory, and a copy to or from one is a read or a
 * write. */
#include "backend.h"

static heddle_status create_buffer(heddle_device* device, const heddle_buffer_request* given,
                                   heddle_buffer** result, void** pointer,
                                   const heddle_sink* error) {
  heddle_buffer_request request;
  read_growable(&request, sizeof request, given);
  if (request.flags != 0) return fail_for_flags(error, request.flags);
  if (request.kind > HEDDLE_MEMORY_READBACK) {
    return fail(error, HEDDLE_STATUS_UNSUPPORTED, "the plugin does not know memory kind %u",
                request.kind);
  }
  if (request.size == 0) {
    return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT, "a buffer cannot have 0 bytes");
  }
  const uint64_t limit = device->adapter->info.max_buffer_size;
  if (request.size > limit) {
    return fail(error, HEDDLE_STATUS_LIMIT_EXCEEDED,
                "a buffer of %" PRIu64 " bytes passes the limit of %" PRIu64, request.size, limit);
  }

  heddle_buffer* buffer = calloc(1, sizeof *buffer);
  if (buffer == NULL) return fail_for_memory(error);
  heddle_status status = HEDDLE_STATUS_OK;
  if (request.kind == HEDDLE_MEMORY_DEVICE) {
    cl_int code;
    buffer->memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, request.size, NULL, &code);
    if (code != CL_SUCCESS) status = fail_in_driver(error, "create a buffer", code);
  } else {
    buffer->pointer = malloc(request.size);
    if (buffer->pointer == NULL) status = fail_for_memory(error);
  }
  if (status != HEDDLE_STATUS_OK) {
    free(buffer);
    return status;
  }
  *result = buffer;
  *pointer = buffer->pointer;
  return HEDDLE_STATUS_OK;
}

static void destroy_buffer(heddle_buffer* buffer) {
  if (buffer->memory != NULL) clReleaseMemObject(buffer->memory);
  free(buffer->pointer);
  free(buffer);
}

const heddle_buffer_calls buffer_calls = {
    .struct_size = sizeof(heddle_buffer_calls), .create = create_buffer, .destroy = destroy_buffer};
