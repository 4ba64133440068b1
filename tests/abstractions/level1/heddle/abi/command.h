/* The commands that a queue runs. Every range lies inside its buffer, and every buffer and kernel
 * belongs to the queue's device. */
#ifndef HEDDLE_ABI_COMMAND_H
#define HEDDLE_ABI_COMMAND_H

#include <heddle/abi/base.h>
#include <heddle/abi/reports.h>

/* Extensions add further kinds. */
typedef uint32_t heddle_command_kind;
enum { HEDDLE_COMMAND_DISPATCH = 1, HEDDLE_COMMAND_COPY = 2, HEDDLE_COMMAND_FILL = 3 };

/* The first field of every command. `struct_size` is that of the whole command. A kind that the
 * plugin does not know makes `submit` fail with HEDDLE_STATUS_UNSUPPORTED. */
typedef struct heddle_command {
  uint32_t struct_size;
  heddle_command_kind kind;
} heddle_command;

/* What one binding sees. The kernel's bounds and array lengths, in a language that has them, are
 * those of the range.
 *
 * With a null `buffer` and a `size` of 0 the binding is empty or unused. With a null `buffer` and
 * another size it is a uniform block given by value: its bytes lie in the dispatch's `scalars` at
 * `offset`, a multiple of 16. */
typedef struct heddle_slot {
  heddle_buffer* buffer;
  uint64_t offset;
  uint64_t size;
} heddle_slot;

/* Runs `group_count` workgroups, from `first_group`, of a launch of `grid` workgroups. No count is
 * 0 or above the device's limit. Without HEDDLE_FEATURE_PARTIAL_DISPATCH it is the whole grid. */
typedef struct heddle_dispatch {
  heddle_command command;
  heddle_kernel* kernel;
  const heddle_slot* slots; /* One for each storage and uniform binding. They may overlap. */
  uint64_t slot_count;
  heddle_bytes scalars; /* The whole push-constant block, then any uniform blocks. */
  uint32_t first_group[3];
  uint32_t group_count[3];
  uint32_t grid[3];
  /* The bytes of shared memory that the launch adds for each workgroup. With the kernel's own they
   * are within the device's limit. It is 0 for a language that has none. */
  uint32_t dynamic_shared_memory_size;
  /* All null, unless the kernel has HEDDLE_KERNEL_REPORTS. A kernel must run without one too. */
  heddle_reporter reporter;
} heddle_dispatch;

/* Offsets have any alignment, `size` is above 0, and the ranges do not overlap. */
typedef struct heddle_copy {
  heddle_command command;
  heddle_buffer* source;
  uint64_t source_offset;
  heddle_buffer* target;
  uint64_t target_offset;
  uint64_t size;
} heddle_copy;

/* Repeats the four bytes of `pattern`. `offset` and `size` are multiples of 4; `size` is above 0.
 */
typedef struct heddle_fill {
  heddle_command command;
  heddle_buffer* target;
  uint64_t offset;
  uint64_t size;
  uint32_t pattern;
  uint32_t reserved; /* Zero. */
} heddle_fill;

#endif
