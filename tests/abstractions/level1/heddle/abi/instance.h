/* An instance is one use of a plugin, with its own options. Several may exist at once. */
#ifndef HEDDLE_ABI_INSTANCE_H
#define HEDDLE_ABI_INSTANCE_H

#include <heddle/abi/base.h>

/* A host treats a level that it does not know as HEDDLE_LOG_ERROR. */
typedef uint32_t heddle_log_level;
enum { HEDDLE_LOG_DEBUG = 0, HEDDLE_LOG_INFO = 1, HEDDLE_LOG_WARNING = 2, HEDDLE_LOG_ERROR = 3 };

/* What the host offers. It stays valid until the instance has been destroyed. */
typedef struct heddle_host {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */
  void* context;
  /* Thread: any, at any time. It does not call back into the plugin. */
  void (*log)(void* context, heddle_log_level level, heddle_string message);
} heddle_host;

typedef struct heddle_instance_request {
  uint32_t struct_size;
  uint32_t flags; /* None is defined. */
  const heddle_host* host;
  /* The user's settings for this backend. Every key is one of the plugin's `option_names`.
   * Booleans read "true" or "false", and numbers are decimal. */
  heddle_pairs options;
} heddle_instance_request;

typedef struct heddle_instance_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* A missing driver is no error: the instance then has no devices. A wrong option value gives
   * HEDDLE_STATUS_INVALID_ARGUMENT and a reason that starts with the option's name.
   * Thread: any. */
  heddle_status (*create)(const heddle_instance_request* request, heddle_instance** instance,
                          const heddle_sink* error);

  /* Joins every thread that the instance started. Those that a driver keeps for itself may go on.
   * Thread: any but the plugin's own, with no other call on the instance in progress. */
  void (*destroy)(heddle_instance* instance);
} heddle_instance_calls;

#endif
