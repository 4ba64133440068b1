/* A kernel is device code that is ready to dispatch, on any queue of its device. */
#ifndef HEDDLE_ABI_KERNEL_H
#define HEDDLE_ABI_KERNEL_H

#include <heddle/abi/base.h>

/* A bit of heddle_kernel_info.flags: it may print or make reports, so its dispatches want a
 * reporter. */
enum { HEDDLE_KERNEL_REPORTS = 1 << 0 };

/* Its strings stay valid until the kernel is destroyed. */
typedef struct heddle_kernel_info {
  uint32_t struct_size;
  uint32_t subgroup_size;      /* 0 where the device has no subgroups. */
  uint32_t workgroup_size[3];  /* Each is above 0. */
  uint32_t shared_memory_size; /* In bytes, without what a dispatch adds. */
  /* How the kernel runs, for people and metrics. Well known: "strategy", "lanes", "threads", and
   * any number of "note", each a remark that starts with "file:line: ". */
  heddle_pairs plan;
  uint32_t flags;    /* A host ignores those that it does not know. */
  uint32_t reserved; /* Zero. */
} heddle_kernel_info;

typedef struct heddle_kernel_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* `code` is what `compile` wrote. The caller zeroes `info` and sets `struct_size`; the plugin
   * writes no further than that.
   * Thread: any. */
  heddle_status (*load)(heddle_device* device, heddle_bytes code, heddle_kernel** kernel,
                        heddle_kernel_info* info, const heddle_sink* error);

  /* Thread: any, inside a completion callback too. */
  void (*destroy)(heddle_kernel* kernel);
} heddle_kernel_calls;

#endif
