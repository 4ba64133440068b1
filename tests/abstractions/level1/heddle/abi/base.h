/* The rules and value types that every part of the plugin ABI shares.
 *
 * Structs
 *   A struct whose first field is `struct_size` is growable: it gains fields at its end only, and
 *   zero in a new field means the old behaviour. Its writer sets `struct_size` to the size that it
 *   was compiled with. A reader accepts longer and shorter ones and treats missing fields as zero.
 *   A growable struct is passed by pointer, never by value or in a plain array. A command is
 *   growable too, through the frozen heddle_command that starts it. Every other struct is frozen.
 *   No struct has implicit padding; pointers are 64 bits wide.
 *
 * Flags
 *   A request with a flag, kind or level that the callee does not know fails with
 *   HEDDLE_STATUS_UNSUPPORTED.
 *
 * Errors
 *   A call that can fail returns a status and writes its reason, as UTF-8 with no final newline, to
 *   `error`, which is never null. On failure it creates nothing, and the caller discards what it
 *   wrote to other sinks. No exception crosses the ABI.
 *
 * Memory
 *   Neither side frees what the other allocated. An argument is valid during the call only, unless
 *   its comment says otherwise.
 *
 * Lifetimes
 *   The host destroys each object once, after its children and after every ticket that uses it has
 *   completed. Plugins count no references.
 *
 * Threads
 *   Each function's comment ends with its rule. "Any" allows calls from several threads at once.
 */
#ifndef HEDDLE_ABI_BASE_H
#define HEDDLE_ABI_BASE_H

#include <stdint.h>

/* A host treats a status that it does not know as HEDDLE_STATUS_INTERNAL. */
typedef uint32_t heddle_status;
enum {
  HEDDLE_STATUS_OK = 0,
  HEDDLE_STATUS_INVALID_ARGUMENT = 1, /* The caller's request or an option's value is wrong. */
  HEDDLE_STATUS_COMPILE_FAILED = 2,   /* The kernel's source or module is wrong. */
  HEDDLE_STATUS_UNSUPPORTED = 3,      /* Needs a feature that the plugin or device lacks. */
  HEDDLE_STATUS_LIMIT_EXCEEDED = 4,   /* Passes a stated size limit. */
  HEDDLE_STATUS_OUT_OF_MEMORY = 5,    /* The device stays usable. */
  HEDDLE_STATUS_TIMEOUT = 6,          /* A wait ended first; the work goes on. */
  HEDDLE_STATUS_CANCELLED = 7,        /* The command was stopped, or never started. */
  HEDDLE_STATUS_KERNEL_FAILED = 8,    /* The kernel ran and was found faulty. */
  HEDDLE_STATUS_DEVICE_LOST = 9,      /* Only destroying the device's objects still works. */
  HEDDLE_STATUS_INTERNAL = 10         /* A fault in the plugin or its driver. */
};

/* UTF-8 text with no terminator. `data` may be null when `size` is 0. */
typedef struct heddle_string {
  const char* data;
  uint64_t size;
} heddle_string;

/* `data` has no particular alignment, and may be null when `size` is 0. */
typedef struct heddle_bytes {
  const void* data;
  uint64_t size;
} heddle_bytes;

/* A named value, such as an option or a define. */
typedef struct heddle_pair {
  heddle_string key;
  heddle_string value;
} heddle_pair;

/* In these two lists, `data` may be null when `count` is 0. */
typedef struct heddle_pairs {
  const heddle_pair* data;
  uint64_t count;
} heddle_pairs;

typedef struct heddle_strings {
  const heddle_string* data;
  uint64_t count;
} heddle_strings;

/* Receives bytes or text of any length. Each `write` appends a copy. Use it only on the calling
 * thread, before the call that was given it returns. */
typedef struct heddle_sink {
  void* context;
  void (*write)(void* context, const void* data, uint64_t size);
} heddle_sink;

/* Opaque handles, defined by the plugin. Each is a child of the one that creates it. */
typedef struct heddle_instance heddle_instance;
typedef struct heddle_device heddle_device;
typedef struct heddle_buffer heddle_buffer;
typedef struct heddle_kernel heddle_kernel;
typedef struct heddle_queue heddle_queue;

#endif
