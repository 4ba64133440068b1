/* Source becomes a module, and a module becomes device code. Both are bytes that mean nothing to
 * the host. It may store them, and hand them to any process whose device has the same identity. */
#ifndef HEDDLE_ABI_COMPILER_H
#define HEDDLE_ABI_COMPILER_H

#include <heddle/abi/base.h>
#include <heddle/abi/description.h>

/* How the name of an included file is written: "name" or <name>. */
typedef uint32_t heddle_include_kind;
enum { HEDDLE_INCLUDE_QUOTED = 0, HEDDLE_INCLUDE_ANGLED = 1 };

/* Neither a plugin nor its compiler opens an included file itself, so that the host knows all that
 * a module depends on. A plugin may ask for a file that the source turns out not to need. */
typedef struct heddle_includer {
  void* context;
  /* Finds `name`, as written in the file called `from`. On success it writes the found file's name,
   * which is the same for every spelling of one file, to `path` and its bytes to `content`. The
   * thread rule is heddle_sink's. */
  heddle_status (*read)(void* context, heddle_string name, heddle_string from,
                        heddle_include_kind kind, const heddle_sink* path,
                        const heddle_sink* content, const heddle_sink* error);
} heddle_includer;

typedef struct heddle_translate_request {
  uint32_t struct_size;
  uint32_t flags;            /* None is defined. */
  heddle_string language;    /* One of the device's languages. */
  heddle_string source_name; /* What messages call the source, as in "name:line". */
  heddle_bytes source;       /* As the user saved it, so text may start with a byte-order mark. */
  /* The function to run. Empty means "main", which is also what the host sends unless the user
   * names another. In a language whose kernels cannot have that name, it means the source's only
   * one. */
  heddle_string entry_point;
  heddle_pairs defines;  /* Macros for the preprocessor, with their values. */
  heddle_pairs metadata; /* The definition's. A plugin ignores keys that it does not know. */
  heddle_includer includer;
} heddle_translate_request;

/* A plugin whose compiler has fewer levels takes the nearest. */
typedef uint32_t heddle_optimisation;
enum {
  HEDDLE_OPTIMISE_DEFAULT = 0, /* The same as HEDDLE_OPTIMISE_O2. */
  HEDDLE_OPTIMISE_NONE = 1,
  HEDDLE_OPTIMISE_O1 = 2,
  HEDDLE_OPTIMISE_O2 = 3,
  HEDDLE_OPTIMISE_O3 = 4,
  HEDDLE_OPTIMISE_SIZE = 5
};

/* Bits of heddle_compile_request.flags. */
enum {
  /* The user vouches for every index, so the plugin may leave bounds checks out. */
  HEDDLE_COMPILE_UNCHECKED_BOUNDS = 1 << 0,
  /* The kernel reports its own faults. Only for a device with HEDDLE_FEATURE_CHECKING. It overrides
   * HEDDLE_COMPILE_UNCHECKED_BOUNDS. */
  HEDDLE_COMPILE_CHECK = 1 << 1,
  /* Only with HEDDLE_COMPILE_CHECK: the first NaN that the kernel produces is a fault too. */
  HEDDLE_COMPILE_CHECK_NAN = 1 << 2
};

/* Sets the specialisation constant that was described with this `id`. */
typedef struct heddle_constant_value {
  uint32_t id;
  uint32_t reserved; /* Zero. */
  uint64_t bits;     /* In the described type, zero-extended. */
} heddle_constant_value;

typedef struct heddle_compile_request {
  uint32_t struct_size;
  uint32_t flags;
  heddle_bytes module;                    /* What `translate` wrote. */
  const heddle_constant_value* constants; /* Those left out keep their defaults. */
  uint64_t constant_count;
  /* The workgroup size, or all zero to keep the source's. It sets each axis that the source leaves
   * open, and an axis that nothing sets is 1. Contradicting the source or `constants` gives
   * HEDDLE_STATUS_INVALID_ARGUMENT. */
  uint32_t block[3];
  uint32_t subgroup_size; /* Required exactly; 0 leaves the choice to the plugin. */
  heddle_optimisation optimisation;
  uint32_t reserved; /* Zero. */
  /* The kernel configuration's options, spelt like an instance's. One configuration serves every
   * backend, so a plugin ignores keys that it does not know. */
  heddle_pairs options;
} heddle_compile_request;

typedef struct heddle_compiler_calls {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */

  /* Writes the module, and describes the entry point's parameters. Faulty source gives
   * HEDDLE_STATUS_COMPILE_FAILED and a reason that points at it as "name:line".
   * Thread: any. */
  heddle_status (*translate)(heddle_device* device, const heddle_translate_request* request,
                             const heddle_sink* module, const heddle_description_sink* description,
                             const heddle_sink* error);

  /* Writes device code. It refuses a kernel that needs more than the device has, naming the feature
   * or the limit.
   * Thread: any. */
  heddle_status (*compile)(heddle_device* device, const heddle_compile_request* request,
                           const heddle_sink* code, const heddle_sink* error);
} heddle_compiler_calls;

#endif
