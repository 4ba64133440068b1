/* Runs a function of the application's, on the device's threads, in place of a kernel's code. Only
 * a device that computes in host memory can offer it. */
#ifndef HEDDLE_ABI_EXTENSIONS_NATIVE_KERNELS_H
#define HEDDLE_ABI_EXTENSIONS_NATIVE_KERNELS_H

#include <heddle/abi/compiler.h>
#include <heddle/abi/kernel.h>

#define HEDDLE_NATIVE_KERNELS_NAME "heddle.native_kernels"
#define HEDDLE_NATIVE_KERNELS_REVISION 1

/* The bytes that one slot sees. `data` is null if `size` is 0. */
typedef struct heddle_native_slot {
  void* data;
  uint64_t size;
} heddle_native_slot;

/* A run of workgroups along x. All of it is valid during the call only. */
typedef struct heddle_native_call {
  uint32_t struct_size;
  uint32_t group_count; /* Above 0. */
  uint32_t first_group[3];
  uint32_t grid[3];
  const heddle_native_slot* slots; /* As in the dispatch. */
  heddle_bytes push_constants;
  /* Becomes other than 0 when the function should return early. Read it atomically. */
  const uint32_t* stop;
} heddle_native_call;

/* The application's function, as the host wraps it. */
typedef struct heddle_native_function {
  void* context; /* Stays valid until the kernel is destroyed. */
  /* A failure stops the command, and is its status and reason.
   * Thread: any number at once. */
  heddle_status (*run)(void* context, const heddle_native_call* call, const heddle_sink* error);
} heddle_native_function;

typedef struct heddle_native_kernels_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* As `compile` and then `load`: the kernel has the slots and the workgroup size that the request
   * would give, but a dispatch calls the function until it has covered each workgroup once.
   * Thread: any. */
  heddle_status (*load)(heddle_device* device, const heddle_compile_request* request,
                        heddle_native_function function, heddle_kernel** kernel,
                        heddle_kernel_info* info, const heddle_sink* error);
} heddle_native_kernels_calls;

#endif
