/* A queue runs batches of commands as if one by one, in the order submitted: each command sees the
 * writes of all before it. It may overlap commands that do not depend on each other. Queues never
 * wait for one another; a batch sees another queue's writes if that batch had completed before this
 * one was submitted. */
#ifndef HEDDLE_ABI_QUEUE_H
#define HEDDLE_ABI_QUEUE_H

#include <heddle/abi/base.h>
#include <heddle/abi/command.h>

/* Names a batch. A queue's tickets start above 0 and rise. */
typedef uint64_t heddle_ticket;

/* A `timeout_ns` that never passes. One of 0 only asks. */
#define HEDDLE_WAIT_FOREVER UINT64_MAX

/* Tells the host that a batch has ended. `context` stays valid until then. */
typedef struct heddle_completion {
  void* context;
  /* Called exactly once for each accepted batch, one at a time and in ticket order, when no command
   * of it will touch memory again. `statuses` has one entry for each command; those after a failed
   * one are HEDDLE_STATUS_CANCELLED unless they ran. `reason` explains the first failure.
   *
   * It runs on a thread of the plugin or inside `wait`, never inside `submit` or `cancel`, and may
   * run before `submit` has returned. It must not block, but may call `submit` and `cancel`, so the
   * plugin holds no lock that they need. */
  void (*complete)(void* context, const heddle_status* statuses, uint64_t count,
                   heddle_string reason);
} heddle_completion;

/* Commands that are submitted, completed and cancelled together. */
typedef struct heddle_batch {
  uint32_t struct_size;
  uint32_t flags; /* None is defined. */
  const heddle_command* const* commands;
  uint64_t command_count; /* Above 0. */
  heddle_completion completion;
} heddle_batch;

typedef struct heddle_queue_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* A device allows any number of queues.
   * Thread: any. */
  heddle_status (*create)(heddle_device* device, heddle_queue** queue, const heddle_sink* error);

  /* Every batch has completed, though the last callback may still be returning.
   * Thread: any but the plugin's own, with no other call on the queue in progress. */
  void (*destroy)(heddle_queue* queue);

  /* Copies what it needs of the batch, and does not wait for it to run. The batch makes progress
   * with no further call. On failure nothing runs and the callback is not called.
   * Thread: any, one `submit` at a time for each queue. */
  heddle_status (*submit)(heddle_queue* queue, const heddle_batch* batch, heddle_ticket* ticket,
                          const heddle_sink* error);

  /* Gives HEDDLE_STATUS_OK once the ticket's callback has returned, whatever its statuses, and
   * HEDDLE_STATUS_TIMEOUT otherwise. With HEDDLE_WAIT_FOREVER the plugin may run the queue's work
   * on the calling thread.
   * Thread: any, but not inside a completion callback. */
  heddle_status (*wait)(heddle_queue* queue, heddle_ticket ticket, uint64_t timeout_ns,
                        const heddle_sink* error);

  /* Asks that a batch stop, and returns at once. Commands that it stops, even part-way, complete
   * with HEDDLE_STATUS_CANCELLED. Other batches, and a completed ticket, are not affected.
   * Thread: any. */
  void (*cancel)(heddle_queue* queue, heddle_ticket ticket);
} heddle_queue_calls;

#endif
