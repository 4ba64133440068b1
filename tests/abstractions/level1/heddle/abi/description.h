/* The description of a kernel's parameters, which `translate` streams to the host. */
#ifndef HEDDLE_ABI_DESCRIPTION_H
#define HEDDLE_ABI_DESCRIPTION_H

#include <heddle/abi/base.h>

/* The type of one number, in the byte order of the host. */
typedef uint32_t heddle_scalar_type;
enum {
  HEDDLE_SCALAR_NONE = 0,
  HEDDLE_SCALAR_BOOL = 1, /* Four bytes, 0 or 1. */
  HEDDLE_SCALAR_INT8 = 2,
  HEDDLE_SCALAR_UINT8 = 3,
  HEDDLE_SCALAR_INT16 = 4,
  HEDDLE_SCALAR_UINT16 = 5,
  HEDDLE_SCALAR_INT32 = 6,
  HEDDLE_SCALAR_UINT32 = 7,
  HEDDLE_SCALAR_INT64 = 8,
  HEDDLE_SCALAR_UINT64 = 9,
  HEDDLE_SCALAR_FLOAT16 = 10,
  HEDDLE_SCALAR_FLOAT32 = 11,
  HEDDLE_SCALAR_FLOAT64 = 12
};

typedef uint32_t heddle_binding_kind;
enum {
  HEDDLE_BINDING_STORAGE = 0,       /* Takes a buffer. */
  HEDDLE_BINDING_UNIFORM = 1,       /* Takes a buffer or values, and is only read. */
  HEDDLE_BINDING_PUSH_CONSTANTS = 2 /* At most one, and last. It takes no slot in a dispatch. */
};

/* Bits of heddle_binding.access: what a kernel may do to a binding. Neither is set for one that it
 * does not use. A plugin that cannot tell gives all that the declaration allows. */
enum { HEDDLE_ACCESS_READ = 1 << 0, HEDDLE_ACCESS_WRITE = 1 << 1 };

/* One place for a buffer. Each element of an array of blocks is a binding of its own. Where kernels
 * take a list of arguments, number the buffers from 0 in set 0, and make the rest push constants.
 */
typedef struct heddle_binding {
  uint32_t struct_size;
  heddle_binding_kind kind;
  uint32_t set;
  uint32_t number;
  uint32_t element;      /* The index in an array of blocks, or 0. */
  uint32_t array_length; /* The length of that array, or 0 for a single block. */
  uint32_t access;
  uint32_t reserved; /* Zero. */
} heddle_binding;

/* One block declared on a binding. Several may share it, as views of the same bytes. A storage
 * block whose layout is not known has a name and no fields, and takes a buffer of any type. */
typedef struct heddle_view {
  uint32_t struct_size;
  uint32_t reserved;           /* Zero. */
  heddle_string block_name;    /* Names may be empty. */
  heddle_string instance_name; /* With no array index. */
  uint64_t size;               /* Where the last member ends, or where a runtime array starts. */
} heddle_view;

typedef uint32_t heddle_field_kind;
enum {
  HEDDLE_FIELD_NUMBER = 0,       /* A scalar, vector or matrix. */
  HEDDLE_FIELD_STRUCT = 1,       /* Its children are its members. */
  HEDDLE_FIELD_ARRAY = 2,        /* Its one child, nameless and at offset 0, is its element. */
  HEDDLE_FIELD_RUNTIME_ARRAY = 3 /* The same, as long as its buffer allows. It ends its block. */
};

/* A bit of heddle_field.flags: a specialisation constant can change the array's length, and
 * `length` is the default. */
enum { HEDDLE_FIELD_SPECIALISED_LENGTH = 1 << 0 };

/* A node in the tree of a view's members. */
typedef struct heddle_field {
  uint32_t struct_size;
  uint32_t flags;
  heddle_string name;
  heddle_field_kind kind;
  uint32_t depth;  /* 0 for a member of the block, and one more for each level below. */
  uint64_t offset; /* In bytes, from the start of its parent. */
  uint64_t length; /* Arrays: the number of elements. */
  uint64_t stride; /* Arrays: bytes between elements. */
  /* Numbers: a scalar is 1 x 1 and a vector has one column, of any length. Component (column c, row
   * r) lies at c * column_stride + r * row_stride, which covers both matrix orders. */
  heddle_scalar_type scalar;
  uint32_t rows;
  uint32_t columns;
  uint32_t row_stride;
  uint32_t column_stride;
  uint32_t reserved; /* Zero. */
} heddle_field;

/* A specialisation constant that the user may set. */
typedef struct heddle_constant {
  uint32_t struct_size;
  uint32_t id;
  heddle_string name;
  heddle_scalar_type scalar;
  uint32_t reserved;     /* Zero. */
  uint64_t default_bits; /* The value's bytes, zero-extended. */
} heddle_constant;

/* A plugin that reflects the language calls `begin` and then the others, even for a kernel with no
 * parameters. One that does not calls none, and the host takes the parameters that the kernel's
 * definition declares. The thread rule is heddle_sink's. */
typedef struct heddle_description_sink {
  uint32_t struct_size;
  uint32_t reserved; /* Zero. */
  void* context;
  void (*begin)(void* context);
  /* In rising order of set, number and element. That is also the order of a dispatch's slots. */
  void (*add_binding)(void* context, const heddle_binding* binding);
  /* Adds to the latest binding. */
  void (*add_view)(void* context, const heddle_view* view);
  /* Adds to the latest view: each field in declaration order, followed by its children. */
  void (*add_field)(void* context, const heddle_field* field);
  void (*add_constant)(void* context, const heddle_constant* constant);
} heddle_description_sink;

#endif
