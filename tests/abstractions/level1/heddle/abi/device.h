/* A device is one accelerator of an instance. The list is fixed for the instance's life. */
#ifndef HEDDLE_ABI_DEVICE_H
#define HEDDLE_ABI_DEVICE_H

#include <heddle/abi/base.h>

/* A host treats a kind that it does not know as HEDDLE_DEVICE_OTHER. */
typedef uint32_t heddle_device_kind;
enum {
  HEDDLE_DEVICE_OTHER = 0,
  HEDDLE_DEVICE_CPU = 1, /* Also a GPU interface that is carried out in software. */
  HEDDLE_DEVICE_INTEGRATED_GPU = 2,
  HEDDLE_DEVICE_DISCRETE_GPU = 3,
  HEDDLE_DEVICE_VIRTUAL_GPU = 4
};

/* Bits of heddle_device_info.features. A host ignores those that it does not know. */
enum {
  /* Out of bounds, a buffer read gives 0 and a write is dropped. Without it, GLSL, HLSL and SPIR-V
   * still touch no other buffer, and a language with bare pointers promises nothing. */
  HEDDLE_FEATURE_BOUNDS_SAFETY = 1 << 0,
  /* A dispatch may be any part of a grid, and the grid may exceed `max_group_count`. */
  HEDDLE_FEATURE_PARTIAL_DISPATCH = 1 << 1,
  /* `cancel` stops a kernel that is already running. */
  HEDDLE_FEATURE_STOP_RUNNING = 1 << 2,
  /* The device computes in ordinary host memory at full speed, and offers the host-memory
   * extension for every address that meets `binding_alignment`. */
  HEDDLE_FEATURE_HOST_MEMORY = 1 << 3,
  /* Kernels can use these types and atomic operations. */
  HEDDLE_FEATURE_INT8 = 1 << 4,
  HEDDLE_FEATURE_INT16 = 1 << 5,
  HEDDLE_FEATURE_INT64 = 1 << 6,
  HEDDLE_FEATURE_FLOAT16 = 1 << 7,
  HEDDLE_FEATURE_FLOAT64 = 1 << 8,
  HEDDLE_FEATURE_ATOMIC_INT64 = 1 << 9,
  HEDDLE_FEATURE_ATOMIC_FLOAT_ADD = 1 << 10,
  /* The basic, vote, ballot, arithmetic and shuffle subgroup operations. */
  HEDDLE_FEATURE_SUBGROUPS = 1 << 11,
  /* The device offers the primitives extension. */
  HEDDLE_FEATURE_PRIMITIVES = 1 << 12,
  /* `compile` takes HEDDLE_COMPILE_CHECK and HEDDLE_COMPILE_CHECK_NAN. */
  HEDDLE_FEATURE_CHECKING = 1 << 13
};

/* Its strings stay valid until the instance is destroyed. */
typedef struct heddle_device_info {
  uint32_t struct_size;
  heddle_device_kind kind;
  heddle_string name;
  heddle_string driver; /* For people: the driver or code generator, and its version. */
  /* Changes whenever cached modules or device code could be stale: with the driver, the
   * instruction set and any option that affects code. The host adds the build of the plugin's own
   * file. If it is empty, nothing is kept on disk. */
  heddle_string identity;
  heddle_strings languages; /* Lower case. Well known: "glsl", "spirv", "hlsl", "opencl". */
  uint64_t features;
  uint64_t memory_size;     /* Sizes of memory are in bytes. */
  uint64_t max_buffer_size; /* Above 0. */
  uint64_t max_storage_binding_size;
  uint64_t max_uniform_binding_size; /* 0 if its languages have no uniform blocks. */
  uint32_t binding_alignment;        /* A power of two that divides every binding's offset. */
  uint32_t max_push_constant_size;
  uint32_t max_shared_memory_size;
  uint32_t max_workgroup_invocations;
  uint32_t max_workgroup_size[3];
  uint32_t max_group_count[3];    /* Of one dispatch. Each is above 0. */
  uint32_t default_subgroup_size; /* 0 where the device has no subgroups. */
  uint32_t subgroup_sizes;        /* The sizes that a kernel can require, ORed together. */
} heddle_device_info;

typedef struct heddle_device_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* The devices' indices run from 0 to one below this.
   * Thread: any. */
  uint32_t (*count)(heddle_instance* instance);

  /* The caller zeroes `info` and sets `struct_size`; the plugin writes no further than that.
   * Thread: any. */
  heddle_status (*describe)(heddle_instance* instance, uint32_t index, heddle_device_info* info,
                            const heddle_sink* error);

  /* Makes a device ready to compile and run. `describe` needs no open device.
   * Thread: any. */
  heddle_status (*open)(heddle_instance* instance, uint32_t index, heddle_device** device,
                        const heddle_sink* error);

  /* Thread: any but the plugin's own, with no other call on the device in progress. */
  void (*close)(heddle_device* device);
} heddle_device_calls;

#endif
