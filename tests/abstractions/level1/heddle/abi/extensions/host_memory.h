/* Lets a device work on the host's own memory, with no copy. */
#ifndef HEDDLE_ABI_EXTENSIONS_HOST_MEMORY_H
#define HEDDLE_ABI_EXTENSIONS_HOST_MEMORY_H

#include <heddle/abi/base.h>

#define HEDDLE_HOST_MEMORY_NAME "heddle.host_memory"
#define HEDDLE_HOST_MEMORY_REVISION 1

/* A bit of heddle_import_request.flags: the memory cannot be written, and the host sends no command
 * that would write it. */
enum { HEDDLE_IMPORT_READ_ONLY = 1 << 0 };

typedef struct heddle_import_request {
  uint32_t struct_size;
  uint32_t flags;
  void* pointer; /* Stays valid until the buffer is destroyed. */
  uint64_t size; /* Above 0. The device touches nothing outside the range. */
} heddle_import_request;

typedef struct heddle_host_memory_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* Makes a buffer that kernels can bind and that is host-visible at `pointer`. Destroying it
   * leaves the memory alone. Memory that the device cannot use gives HEDDLE_STATUS_UNSUPPORTED.
   * Thread: any. */
  heddle_status (*import_memory)(heddle_device* device, const heddle_import_request* request,
                                 heddle_buffer** buffer, const heddle_sink* error);
} heddle_host_memory_calls;

#endif
