/* A buffer is memory on one device. The host moves data by copies to and from host-visible ones. */
#ifndef HEDDLE_ABI_BUFFER_H
#define HEDDLE_ABI_BUFFER_H

#include <heddle/abi/base.h>

/* What a buffer is for. Copies and fills work on every kind. */
typedef uint32_t heddle_memory_kind;
enum {
  HEDDLE_MEMORY_DEVICE = 0,  /* Fastest for kernels. Only this kind is bound to them. */
  HEDDLE_MEMORY_UPLOAD = 1,  /* Host-visible; fast for the host to write. */
  HEDDLE_MEMORY_READBACK = 2 /* Host-visible; fast for the host to read. */
};

typedef struct heddle_buffer_request {
  uint32_t struct_size;
  uint32_t flags; /* None is defined. */
  uint64_t size;  /* From 1 to the device's `max_buffer_size`. */
  heddle_memory_kind kind;
  uint32_t reserved; /* Zero. */
} heddle_buffer_request;

typedef struct heddle_buffer_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* The contents are undefined. `*pointer` becomes the address of a host-visible buffer, valid
   * until it is destroyed, and null for HEDDLE_MEMORY_DEVICE. What the host writes there is seen by
   * batches submitted afterwards; what a batch writes is seen once it has completed. Where the
   * driver allocates on first use, that command fails with HEDDLE_STATUS_OUT_OF_MEMORY instead.
   * Thread: any. */
  heddle_status (*create)(heddle_device* device, const heddle_buffer_request* request,
                          heddle_buffer** buffer, void** pointer, const heddle_sink* error);

  /* Thread: any, inside a completion callback too. */
  void (*destroy)(heddle_buffer* buffer);
} heddle_buffer_calls;

#endif
