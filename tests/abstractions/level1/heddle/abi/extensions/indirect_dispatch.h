/* A dispatch whose group counts the device reads from a buffer, with no wait for the host. */
#ifndef HEDDLE_ABI_EXTENSIONS_INDIRECT_DISPATCH_H
#define HEDDLE_ABI_EXTENSIONS_INDIRECT_DISPATCH_H

#include <heddle/abi/command.h>

#define HEDDLE_INDIRECT_DISPATCH_NAME "heddle.indirect_dispatch"
#define HEDDLE_INDIRECT_DISPATCH_REVISION 1

enum { HEDDLE_COMMAND_INDIRECT_DISPATCH = 4 };

/* Runs a whole grid. Its size is three uint32 (x, y, z), read once, after every earlier command and
 * before the kernel starts, so the kernel may bind and write them.
 *
 * If a count is 0, nothing runs and the command succeeds. Otherwise, if one is above the device's
 * `max_group_count`, nothing runs and the command fails with HEDDLE_STATUS_LIMIT_EXCEEDED and a
 * reason that names the counts and the limit. Later commands may then have run. */
typedef struct heddle_indirect_dispatch {
  heddle_command command;
  /* Its `first_group`, `group_count` and `grid` are ignored. */
  const heddle_dispatch* dispatch;
  heddle_buffer* counts;  /* Of any kind of memory. */
  uint64_t counts_offset; /* A multiple of 4. */
  /* Null, or room for three numbers, which is the plugin's until it calls the completion callback
   * or refuses the batch. They become the counts that it read, or zeros if it read none. */
  uint32_t* used_counts;
} heddle_indirect_dispatch;

/* It has no calls: a device that gives this table takes the command in any batch. */
typedef struct heddle_indirect_dispatch_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */
} heddle_indirect_dispatch_calls;

#endif
