/* compiler_calls. OpenCL reflects only a program that it has built, so both steps build one:
 * `translate` to learn the arguments, and `compile` to get the binary. */
#include "backend.h"

static heddle_status fail_with_log(const heddle_device* device, cl_program program,
                                   const heddle_sink* error) {
  cl_device_id id = device->adapter->id;
  size_t size = 0;
  clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char* log = calloc(size + 1, 1);
  if (log == NULL) return fail_for_memory(error);
  clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  size = strlen(log);
  while (size > 0 && strchr(" \r\n", log[size - 1]) != NULL) --size;
  error->write(error->context, log, size);
  free(log);
  return HEDDLE_STATUS_COMPILE_FAILED;
}

/* The caller releases a `*program` that is not null, even after a failure. */
static heddle_status build(const heddle_device* device, const char* source, size_t size,
                           bool optimise, cl_program* program, const heddle_sink* error) {
  char options[128];
  snprintf(options, sizeof options, "%s%s", device->adapter->build_options,
           optimise ? "" : " -cl-opt-disable");
  cl_int code;
  *program = clCreateProgramWithSource(device->context, 1, &source, &size, &code);
  if (code == CL_SUCCESS) code = clBuildProgram(*program, 0, NULL, options, NULL, NULL);
  if (code == CL_BUILD_PROGRAM_FAILURE) return fail_with_log(device, *program, error);
  return code == CL_SUCCESS ? HEDDLE_STATUS_OK : fail_in_driver(error, "build the program", code);
}

/* No kernel can be called "main", so that name stands for the only one. */
static heddle_status choose_kernel(cl_program program, heddle_string wanted, Signature* signature,
                                   const heddle_sink* error) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
  char* names = calloc(size + 1, 1);
  if (names == NULL) return fail_for_memory(error);
  clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);

  const bool any = wanted.size == 0 || string_is(wanted, "main");
  if (any) wanted = string_of(names);
  heddle_status status = HEDDLE_STATUS_OK;
  if (*names == '\0') {
    status = fail(error, HEDDLE_STATUS_COMPILE_FAILED, "the source has no kernel");
  } else if (any && strchr(names, ';') != NULL) {
    status = fail(error, HEDDLE_STATUS_COMPILE_FAILED,
                  "the source has several kernels, so name one as the entry point: %s", names);
  } else if (wanted.size >= sizeof signature->name) {
    status = fail(error, HEDDLE_STATUS_LIMIT_EXCEEDED, "a kernel's name can have at most %zu bytes",
                  sizeof signature->name - 1);
  } else {
    memcpy(signature->name, wanted.data, wanted.size);
  }
  free(names);
  return status;
}

static heddle_status create_kernel(cl_program program, const char* name, cl_kernel* kernel,
                                   const heddle_sink* error) {
  cl_int code;
  *kernel = clCreateKernel(program, name, &code);
  if (code == CL_INVALID_KERNEL_NAME) {
    return fail(error, HEDDLE_STATUS_COMPILE_FAILED, "the source has no kernel called '%s'", name);
  }
  return code == CL_SUCCESS ? HEDDLE_STATUS_OK : fail_in_driver(error, "create the kernel", code);
}

static heddle_status translate(heddle_device* device, const heddle_translate_request* given,
                               const heddle_sink* module,
                               const heddle_description_sink* description,
                               const heddle_sink* error) {
  heddle_translate_request request;
  read_growable(&request, sizeof request, given);
  if (request.flags != 0) return fail_for_flags(error, request.flags);
  if (!string_is(request.language, "opencl")) {
    return fail(error, HEDDLE_STATUS_UNSUPPORTED, "the plugin takes only the language 'opencl'");
  }

  char* source = NULL;
  size_t size = 0;
  cl_program program = NULL;
  cl_kernel kernel = NULL;
  Signature signature = {0};
  heddle_status status = expand_source(&request, &source, &size, error);
  if (!status) status = build(device, source, size, true, &program, error);
  if (!status) status = choose_kernel(program, request.entry_point, &signature, error);
  if (!status) status = create_kernel(program, signature.name, &kernel, error);
  if (!status) status = reflect_arguments(kernel, &signature, description, error);
  if (!status) {
    size_t required[3] = {0};
    clGetKernelWorkGroupInfo(kernel, device->adapter->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof required, required, NULL);
    for (int axis = 0; axis < 3; ++axis) signature.workgroup_size[axis] = (uint32_t)required[axis];
    write_payload(module, &signature, source, size);
  }
  if (kernel != NULL) clReleaseKernel(kernel);
  if (program != NULL) clReleaseProgram(program);
  free(source);
  return status;
}

static heddle_status settle_workgroup(const heddle_device_info* limits, const uint32_t block[3],
                                      uint32_t size[3], const heddle_sink* error) {
  const bool has_block = (block[0] | block[1] | block[2]) != 0;
  if (has_block && (block[0] == 0 || block[1] == 0 || block[2] == 0)) {
    return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT, "each axis of a block must be above 0");
  }
  if (has_block && size[0] != 0 && memcmp(block, size, 3 * sizeof *size) != 0) {
    return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT,
                "the block %u x %u x %u contradicts reqd_work_group_size(%u, %u, %u)", block[0],
                block[1], block[2], size[0], size[1], size[2]);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] == 0) size[axis] = has_block ? block[axis] : 1;
    const uint32_t limit = limits->max_workgroup_size[axis];
    if (size[axis] <= limit) continue;
    return fail(error, HEDDLE_STATUS_LIMIT_EXCEEDED,
                "a workgroup of %u on the %c axis passes the limit of %u", size[axis], "xyz"[axis],
                limit);
  }
  return HEDDLE_STATUS_OK;
}

static heddle_status check_limit(uint64_t needed, uint64_t limit, const char* what,
                                 const heddle_sink* error) {
  if (needed <= limit) return HEDDLE_STATUS_OK;
  return fail(error, HEDDLE_STATUS_LIMIT_EXCEEDED, "%" PRIu64 " %s pass the limit of %" PRIu64,
              needed, what, limit);
}

/* Some limits depend on the code, such as the registers that an invocation needs. */
static heddle_status measure_kernel(const Adapter* adapter, cl_kernel kernel, Signature* signature,
                                    const heddle_sink* error) {
  size_t most = 0;
  cl_ulong shared = 0;
  clGetKernelWorkGroupInfo(kernel, adapter->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                           NULL);
  clGetKernelWorkGroupInfo(kernel, adapter->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof shared, &shared,
                           NULL);
  signature->shared_memory_size = (uint32_t)shared;
  const uint32_t* size = signature->workgroup_size;
  const heddle_device_info* limits = &adapter->info;
  heddle_status status =
      check_limit((uint64_t)size[0] * size[1] * size[2], most, "invocations in a workgroup", error);
  if (!status) {
    status = check_limit(shared, limits->max_shared_memory_size, "bytes of shared memory", error);
  }
  if (!status) {
    status = check_limit(signature->scalars_size + signature->buffer_count * sizeof(cl_mem),
                         limits->max_push_constant_size, "bytes of arguments", error);
  }
  return status;
}

static heddle_status write_binary(cl_program program, Signature* signature, const heddle_sink* sink,
                                  const heddle_sink* error) {
  size_t size = 0;
  cl_int code = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  unsigned char* binary = malloc(size + 1);
  if (binary == NULL) return fail_for_memory(error);
  if (code == CL_SUCCESS) {
    code = clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
  }
  if (code == CL_SUCCESS) write_payload(sink, signature, binary, size);
  free(binary);
  return code == CL_SUCCESS ? HEDDLE_STATUS_OK : fail_in_driver(error, "give the binary", code);
}

static heddle_status compile(heddle_device* device, const heddle_compile_request* given,
                             const heddle_sink* code, const heddle_sink* error) {
  heddle_compile_request request;
  read_growable(&request, sizeof request, given);
  /* There are no bounds checks to leave out, so that flag is met already. */
  const uint32_t flags = request.flags & ~(uint32_t)HEDDLE_COMPILE_UNCHECKED_BOUNDS;
  if (flags != 0) return fail_for_flags(error, flags);
  if (request.optimisation > HEDDLE_OPTIMISE_SIZE) {
    return fail(error, HEDDLE_STATUS_UNSUPPORTED, "the plugin does not know optimisation level %u",
                request.optimisation);
  }
  if (request.subgroup_size != 0) {
    return fail(error, HEDDLE_STATUS_UNSUPPORTED, "the device lacks the subgroup size %u",
                request.subgroup_size);
  }
  if (request.constant_count != 0) {
    return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT, "OpenCL C has no specialisation constants");
  }
  Signature signature;
  const char* source = read_payload(request.module, &signature);
  if (source == NULL) return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT, "the module is damaged");

  cl_program program = NULL;
  cl_kernel kernel = NULL;
  const bool optimise = request.optimisation != HEDDLE_OPTIMISE_NONE;
  heddle_status status =
      settle_workgroup(&device->adapter->info, request.block, signature.workgroup_size, error);
  if (!status) status = build(device, source, signature.payload_size, optimise, &program, error);
  if (!status) status = create_kernel(program, signature.name, &kernel, error);
  if (!status) status = measure_kernel(device->adapter, kernel, &signature, error);
  if (!status) status = write_binary(program, &signature, code, error);
  if (kernel != NULL) clReleaseKernel(kernel);
  if (program != NULL) clReleaseProgram(program);
  return status;
}

const heddle_compiler_calls compiler_calls = {
    .struct_size = sizeof(heddle_compiler_calls), .translate = translate, .compile = compile};
