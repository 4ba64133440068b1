/* Keeps a copy of one command, and runs it. */
#include "backend.h"

/* Null for no bytes, and if memory runs out. */
static void* duplicate(const void* data, size_t size) {
  void* copy = size != 0 ? malloc(size) : NULL;
  return copy != NULL ? memcpy(copy, data, size) : NULL;
}

static heddle_status copy_dispatch(heddle_dispatch* target, const heddle_command* source,
                                   const heddle_sink* error) {
  heddle_dispatch dispatch;
  read_growable(&dispatch, sizeof dispatch, source);
  if (dispatch.kernel == NULL || dispatch.slot_count != dispatch.kernel->signature.buffer_count ||
      dispatch.scalars.size < dispatch.kernel->signature.scalars_size) {
    return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT,
                "a dispatch needs a kernel, with all its slots and push constants");
  }
  *target = dispatch;
  target->slots = duplicate(dispatch.slots, dispatch.slot_count * sizeof(heddle_slot));
  target->scalars.data = duplicate(dispatch.scalars.data, dispatch.scalars.size);
  const bool lost = (dispatch.slot_count != 0 && target->slots == NULL) ||
                    (dispatch.scalars.size != 0 && target->scalars.data == NULL);
  return lost ? fail_for_memory(error) : HEDDLE_STATUS_OK;
}

heddle_status copy_command(Command* target, const heddle_command* source,
                           const heddle_sink* error) {
  switch (source->kind) {
    case HEDDLE_COMMAND_DISPATCH: return copy_dispatch(&target->dispatch, source, error);
    case HEDDLE_COMMAND_COPY: read_growable(&target->copy, sizeof target->copy, source); break;
    case HEDDLE_COMMAND_FILL: read_growable(&target->fill, sizeof target->fill, source); break;
    default:
      return fail(error, HEDDLE_STATUS_UNSUPPORTED, "the plugin does not know command kind %u",
                  source->kind);
  }
  return HEDDLE_STATUS_OK;
}

void free_command(Command* command) {
  if (command->header.kind != HEDDLE_COMMAND_DISPATCH) return;
  free((void*)command->dispatch.slots);
  free((void*)command->dispatch.scalars.data);
}

/* OpenCL binds whole buffers, so a slot becomes a sub-buffer, and an empty one a null pointer.
 * Equal slots share one. OpenCL leaves it undefined whether writes show between different
 * sub-buffers that overlap; they do where, as in PoCL, a sub-buffer is an address in its parent. */
static cl_int create_view(const heddle_slot* slots, uint64_t index, cl_mem* views) {
  const heddle_slot* slot = &slots[index];
  if (slot->buffer == NULL || slot->size == 0) return CL_SUCCESS;
  for (uint64_t i = 0; i < index; ++i) {
    if (memcmp(&slots[i], slot, sizeof *slot) != 0) continue;
    views[index] = views[i];
    return clRetainMemObject(views[i]);
  }
  const cl_buffer_region region = {slot->offset, slot->size};
  cl_int code;
  views[index] =
      clCreateSubBuffer(slot->buffer->memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  return code;
}

static cl_int set_arguments(const heddle_dispatch* dispatch, const cl_mem* views) {
  const Signature* signature = &dispatch->kernel->signature;
  cl_kernel kernel = dispatch->kernel->handle;
  cl_int code = CL_SUCCESS;
  for (cl_uint i = 0; i < signature->argument_count && code == CL_SUCCESS; ++i) {
    const Argument argument = signature->arguments[i];
    if (argument.kind == ARGUMENT_BUFFER) {
      code = clSetKernelArg(kernel, i, sizeof(cl_mem), views++);
    } else if (argument.kind == ARGUMENT_LOCAL) {
      code = clSetKernelArg(kernel, i, dispatch->dynamic_shared_memory_size, NULL);
    } else {
      /* The padding of a last vector of three lies past the end of the block. */
      cl_double16 value = {0};
      const uint64_t left = dispatch->scalars.size - argument.offset;
      memcpy(&value, (const char*)dispatch->scalars.data + argument.offset,
             left < argument.size ? left : argument.size);
      code = clSetKernelArg(kernel, i, argument.size, &value);
    }
  }
  return code;
}

static cl_int start_dispatch(cl_command_queue queue, const heddle_dispatch* dispatch, cl_mem* views,
                             cl_event* event) {
  heddle_kernel* kernel = dispatch->kernel;
  size_t local[3], global[3];
  for (int axis = 0; axis < 3; ++axis) {
    local[axis] = kernel->signature.workgroup_size[axis];
    global[axis] = local[axis] * dispatch->group_count[axis];
  }
  cl_int code = CL_SUCCESS;
  for (uint64_t i = 0; i < dispatch->slot_count && code == CL_SUCCESS; ++i) {
    code = create_view(dispatch->slots, i, views);
  }
  pthread_mutex_lock(&kernel->mutex);
  if (code == CL_SUCCESS) code = set_arguments(dispatch, views);
  if (code == CL_SUCCESS) {
    code = clEnqueueNDRangeKernel(queue, kernel->handle, 3, NULL, global, local, 0, NULL, event);
  }
  pthread_mutex_unlock(&kernel->mutex);
  return code;
}

/* This and the next give no event for work that is all in host memory, and done at once. */
static cl_int start_copy(cl_command_queue queue, const heddle_copy* copy, cl_event* event) {
  const heddle_buffer *source = copy->source, *target = copy->target;
  const size_t from = copy->source_offset, to = copy->target_offset, size = copy->size;
  if (source->memory != NULL && target->memory != NULL) {
    return clEnqueueCopyBuffer(queue, source->memory, target->memory, from, to, size, 0, NULL,
                               event);
  }
  if (source->memory != NULL) {
    return clEnqueueReadBuffer(queue, source->memory, CL_FALSE, from, size, target->pointer + to, 0,
                               NULL, event);
  }
  if (target->memory != NULL) {
    return clEnqueueWriteBuffer(queue, target->memory, CL_FALSE, to, size, source->pointer + from,
                                0, NULL, event);
  }
  memcpy(target->pointer + to, source->pointer + from, size);
  return CL_SUCCESS;
}

static cl_int start_fill(cl_command_queue queue, const heddle_fill* fill, cl_event* event) {
  if (fill->target->memory != NULL) {
    return clEnqueueFillBuffer(queue, fill->target->memory, &fill->pattern, sizeof fill->pattern,
                               fill->offset, fill->size, 0, NULL, event);
  }
  for (uint64_t done = 0; done < fill->size; done += sizeof fill->pattern) {
    memcpy(fill->target->pointer + fill->offset + done, &fill->pattern, sizeof fill->pattern);
  }
  return CL_SUCCESS;
}

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The device's clock gives the length, and the host's the place. */
static heddle_interval interval_of(cl_event event, uint64_t started_ns) {
  heddle_interval interval = {started_ns, now_ns()};
  cl_ulong begin, end;
  if (event != NULL &&
      !clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof begin, &begin, NULL) &&
      !clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) &&
      end - begin < interval.end_ns - started_ns) {
    interval.begin_ns = interval.end_ns - (end - begin);
  }
  return interval;
}

static bool lacks_shared_memory(const heddle_dispatch* dispatch) {
  const Signature* signature = &dispatch->kernel->signature;
  for (int i = 0; i < signature->argument_count; ++i) {
    if (signature->arguments[i].kind != ARGUMENT_LOCAL) continue;
    return dispatch->dynamic_shared_memory_size == 0;
  }
  return false;
}

heddle_status run_command(cl_command_queue queue, const Command* command, heddle_interval* interval,
                          const heddle_sink* error) {
  const heddle_command_kind kind = command->header.kind;
  if (kind == HEDDLE_COMMAND_DISPATCH && lacks_shared_memory(&command->dispatch)) {
    return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT,
                "the kernel has a __local pointer, so the launch must give it shared memory");
  }
  const uint64_t started_ns = now_ns();
  cl_mem views[MAX_ARGUMENTS] = {0};
  cl_event event = NULL;
  cl_int code = kind == HEDDLE_COMMAND_COPY ? start_copy(queue, &command->copy, &event)
                : kind == HEDDLE_COMMAND_FILL
                    ? start_fill(queue, &command->fill, &event)
                    : start_dispatch(queue, &command->dispatch, views, &event);
  if (code == CL_SUCCESS && event != NULL) code = clWaitForEvents(1, &event);
  if (code == CL_SUCCESS && interval != NULL) *interval = interval_of(event, started_ns);
  if (event != NULL) clReleaseEvent(event);
  for (int i = 0; i < MAX_ARGUMENTS; ++i) {
    if (views[i] != NULL) clReleaseMemObject(views[i]);
  }
  return code == CL_SUCCESS ? HEDDLE_STATUS_OK : fail_in_driver(error, "run a command", code);
}
