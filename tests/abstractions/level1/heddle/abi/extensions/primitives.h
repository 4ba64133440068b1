/* A device's own reduce, scan, compaction and sort, in place of the host's GLSL. A device that has
 * HEDDLE_FEATURE_PRIMITIVES offers every one that this revision describes.
 *
 * A primitive is a kernel with no scalars, whose lengths are those of its slots; a slot may be
 * empty. It does all its work in the dispatch that includes workgroup 0, and otherwise ignores the
 * grid. With the same input it gives the same bits every time. */
#ifndef HEDDLE_ABI_EXTENSIONS_PRIMITIVES_H
#define HEDDLE_ABI_EXTENSIONS_PRIMITIVES_H

#include <heddle/abi/description.h>
#include <heddle/abi/kernel.h>

#define HEDDLE_PRIMITIVES_NAME "heddle.primitives"
#define HEDDLE_PRIMITIVES_REVISION 1

typedef uint32_t heddle_primitive_kind;
enum {
  /* Slots: numbers; one number for the result. */
  HEDDLE_PRIMITIVE_REDUCE = 1,
  /* Slots: numbers; as many for the results, which are the same bytes or do not overlap them. */
  HEDDLE_PRIMITIVE_INCLUSIVE_SCAN = 2,
  HEDDLE_PRIMITIVE_EXCLUSIVE_SCAN = 3,
  /* Slots: items; a uint32 for each, 1 to keep it and else 0; room for those that are kept, which
   * stay in order; one uint32 for their number. Those past the room are counted and dropped. */
  HEDDLE_PRIMITIVE_COMPACT = 4,
  /* Slots: numbers; an item for each; scratch of the size of each of those two. It sorts the first
   * two in place, stably and in rising order of the numbers. -0 equals 0, and a NaN lies beyond the
   * infinity of its sign. */
  HEDDLE_PRIMITIVE_SORT = 5
};

/* Integers wrap. No numbers combine to 0, 1, the type's greatest value and its least; for floats
 * those last two are infinite. */
typedef uint32_t heddle_combiner;
enum {
  HEDDLE_COMBINE_SUM = 0,
  HEDDLE_COMBINE_PRODUCT = 1,
  HEDDLE_COMBINE_MINIMUM = 2,
  HEDDLE_COMBINE_MAXIMUM = 3
};

/* A field that the kind does not use is 0. */
typedef struct heddle_primitive_request {
  uint32_t struct_size;
  uint32_t flags; /* None is defined. */
  heddle_primitive_kind kind;
  heddle_scalar_type number; /* Of 32 or 64 bits. */
  heddle_combiner combiner;
  uint32_t item_size; /* In bytes. It is 0 for a sort of numbers alone. */
} heddle_primitive_request;

typedef struct heddle_primitives_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* As the kernel's `load`. The workgroup size is 1.
   * Thread: any. */
  heddle_status (*load)(heddle_device* device, const heddle_primitive_request* request,
                        heddle_kernel** kernel, heddle_kernel_info* info, const heddle_sink* error);
} heddle_primitives_calls;

#endif
