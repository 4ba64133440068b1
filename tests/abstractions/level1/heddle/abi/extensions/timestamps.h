/* Tells when each command of a batch ran, cheaply enough to ask of every batch. */
#ifndef HEDDLE_ABI_EXTENSIONS_TIMESTAMPS_H
#define HEDDLE_ABI_EXTENSIONS_TIMESTAMPS_H

#include <heddle/abi/queue.h>

#define HEDDLE_TIMESTAMPS_NAME "heddle.timestamps"
#define HEDDLE_TIMESTAMPS_REVISION 1

/* Two times on the scale of CLOCK_MONOTONIC, with `begin_ns` <= `end_ns`. Their difference is
 * measured by the device's clock; their position is as close as the device allows. Where commands
 * of one queue overlap, the time that they share counts for the earliest, so a length may be 0.
 * Both are 0 for a command that did not run or was not timed. */
typedef struct heddle_interval {
  uint64_t begin_ns;
  uint64_t end_ns;
} heddle_interval;

typedef struct heddle_timestamps_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* Does all that `submit` does, and writes an interval for each command before it calls the
   * completion callback. `intervals` is the plugin's until then, or until this call fails. Timing
   * adds no ordering between commands.
   * Thread: any, one `submit` or `submit_timed` at a time for each queue. A completion callback may
   * call it. */
  heddle_status (*submit_timed)(heddle_queue* queue, const heddle_batch* batch,
                                heddle_interval* intervals, heddle_ticket* ticket,
                                const heddle_sink* error);
} heddle_timestamps_calls;

#endif
