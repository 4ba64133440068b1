/* Reflection. Each __global or __constant pointer is a storage binding, the arguments by value are
 * the members of the push-constant block, and a __local pointer is the dynamic shared memory. */
#include "backend.h"

typedef struct Declared {
  char name[256];
  char type[256];
  cl_kernel_arg_address_qualifier space;
  cl_kernel_arg_type_qualifier qualifiers;
} Declared;

static const struct {
  const char* name;
  heddle_scalar_type scalar;
  uint32_t size;
} scalar_types[] = {{"char", HEDDLE_SCALAR_INT8, 1},     {"uchar", HEDDLE_SCALAR_UINT8, 1},
                    {"short", HEDDLE_SCALAR_INT16, 2},   {"ushort", HEDDLE_SCALAR_UINT16, 2},
                    {"int", HEDDLE_SCALAR_INT32, 4},     {"uint", HEDDLE_SCALAR_UINT32, 4},
                    {"long", HEDDLE_SCALAR_INT64, 8},    {"ulong", HEDDLE_SCALAR_UINT64, 8},
                    {"half", HEDDLE_SCALAR_FLOAT16, 2},  {"float", HEDDLE_SCALAR_FLOAT32, 4},
                    {"double", HEDDLE_SCALAR_FLOAT64, 8}};

/* Reads a type such as "uint" or "float4*", and gives the size of one element. OpenCL tells only
 * the name of a struct or a typedef, so for those it gives 0. */
static uint32_t parse_number(const char* type, heddle_field* field) {
  for (size_t i = 0; i < sizeof scalar_types / sizeof *scalar_types; ++i) {
    const size_t length = strlen(scalar_types[i].name);
    if (strncmp(type, scalar_types[i].name, length) != 0) continue;
    char* rest;
    const unsigned long width = strtoul(type + length, &rest, 10);
    const bool vector = width == 2 || width == 3 || width == 4 || width == 8 || width == 16;
    if ((!vector && rest != type + length) || (*rest != '\0' && *rest != '*')) continue;
    *field = (heddle_field){.struct_size = sizeof *field,
                            .kind = HEDDLE_FIELD_NUMBER,
                            .scalar = scalar_types[i].scalar,
                            .rows = vector ? (uint32_t)width : 1,
                            .columns = 1,
                            .row_stride = scalar_types[i].size};
    return (width == 3 ? 4 : field->rows) * field->row_stride;
  }
  return 0;
}

static cl_int read_declaration(cl_kernel kernel, cl_uint index, Declared* declared) {
  const struct {
    cl_kernel_arg_info property;
    size_t size;
    void* value;
  } queries[] = {
      {CL_KERNEL_ARG_NAME, sizeof declared->name, declared->name},
      {CL_KERNEL_ARG_TYPE_NAME, sizeof declared->type, declared->type},
      {CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof declared->space, &declared->space},
      {CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof declared->qualifiers, &declared->qualifiers}};
  cl_int code = CL_SUCCESS;
  for (size_t i = 0; i < sizeof queries / sizeof *queries && code == CL_SUCCESS; ++i) {
    code = clGetKernelArgInfo(kernel, index, queries[i].property, queries[i].size, queries[i].value,
                              NULL);
  }
  return code;
}

static heddle_status place_argument(const Declared* declared, Signature* signature,
                                    const heddle_sink* error) {
  Argument* argument = &signature->arguments[signature->argument_count++];
  if (declared->space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    for (const Argument* earlier = signature->arguments; earlier != argument; ++earlier) {
      if (earlier->kind != ARGUMENT_LOCAL) continue;
      return fail(error, HEDDLE_STATUS_UNSUPPORTED,
                  "the argument '%s' is a second __local pointer, and a launch can size only one",
                  declared->name);
    }
    argument->kind = ARGUMENT_LOCAL;
  } else if (strchr(declared->type, '*') != NULL) {
    argument->kind = ARGUMENT_BUFFER;
    ++signature->buffer_count;
  } else {
    heddle_field field;
    const uint32_t size = parse_number(declared->type, &field);
    if (size == 0) {
      return fail(error, HEDDLE_STATUS_UNSUPPORTED,
                  "the argument '%s' has the type %s, and only a built-in scalar or vector can be "
                  "passed by value",
                  declared->name, declared->type);
    }
    /* Aligned as in a struct, so that an application can pass one. */
    const uint32_t offset = (signature->scalars_size + size - 1) / size * size;
    *argument = (Argument){ARGUMENT_VALUE, (uint16_t)offset, (uint16_t)size};
    signature->scalars_size = offset + field.rows * field.row_stride;
  }
  return HEDDLE_STATUS_OK;
}

static void describe_block(const heddle_description_sink* sink, heddle_binding binding,
                           heddle_view view) {
  binding.struct_size = sizeof binding;
  view.struct_size = sizeof view;
  if (sink->add_binding != NULL) sink->add_binding(sink->context, &binding);
  if (sink->add_view != NULL) sink->add_view(sink->context, &view);
}

static void describe_buffer(const heddle_description_sink* sink, const Declared* declared,
                            uint32_t number) {
  const bool read_only = declared->space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                         (declared->qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
  const heddle_string name = string_of(declared->name);
  describe_block(
      sink,
      (heddle_binding){.kind = HEDDLE_BINDING_STORAGE,
                       .number = number,
                       .access = HEDDLE_ACCESS_READ | (read_only ? 0 : HEDDLE_ACCESS_WRITE)},
      (heddle_view){.block_name = name});
  heddle_field element;
  const uint32_t stride = parse_number(declared->type, &element);
  /* A view with no fields takes a buffer of any type. */
  if (stride == 0 || sink->add_field == NULL) return;
  sink->add_field(sink->context, &(heddle_field){.struct_size = sizeof(heddle_field),
                                                 .name = name,
                                                 .kind = HEDDLE_FIELD_RUNTIME_ARRAY,
                                                 .stride = stride});
  element.depth = 1;
  sink->add_field(sink->context, &element);
}

static void describe_arguments(const heddle_description_sink* sink, const Signature* signature,
                               const Declared* declared) {
  if (sink->begin != NULL) sink->begin(sink->context);
  uint32_t number = 0;
  for (int i = 0; i < signature->argument_count; ++i) {
    if (signature->arguments[i].kind != ARGUMENT_BUFFER) continue;
    describe_buffer(sink, &declared[i], number++);
  }
  if (signature->scalars_size == 0) return;
  describe_block(
      sink, (heddle_binding){.kind = HEDDLE_BINDING_PUSH_CONSTANTS, .access = HEDDLE_ACCESS_READ},
      (heddle_view){.size = signature->scalars_size});
  for (int i = 0; i < signature->argument_count && sink->add_field != NULL; ++i) {
    if (signature->arguments[i].kind != ARGUMENT_VALUE) continue;
    heddle_field member;
    parse_number(declared[i].type, &member);
    member.name = string_of(declared[i].name);
    member.offset = signature->arguments[i].offset;
    sink->add_field(sink->context, &member);
  }
}

heddle_status reflect_arguments(cl_kernel kernel, Signature* signature,
                                const heddle_description_sink* sink, const heddle_sink* error) {
  cl_uint count = 0;
  const cl_int counted = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  if (counted != CL_SUCCESS) return fail_in_driver(error, "count the arguments", counted);
  if (count > MAX_ARGUMENTS) {
    return fail(error, HEDDLE_STATUS_LIMIT_EXCEEDED, "%u arguments pass the limit of %d", count,
                MAX_ARGUMENTS);
  }
  Declared* declared = calloc(count + 1, sizeof *declared);
  if (declared == NULL) return fail_for_memory(error);
  heddle_status status = HEDDLE_STATUS_OK;
  for (cl_uint i = 0; i < count && status == HEDDLE_STATUS_OK; ++i) {
    const cl_int code = read_declaration(kernel, i, &declared[i]);
    status = code == CL_SUCCESS ? place_argument(&declared[i], signature, error)
                                : fail_in_driver(error, "describe an argument", code);
  }
  if (status == HEDDLE_STATUS_OK) {
    heddle_description_sink known;
    read_growable(&known, sizeof known, sink);
    describe_arguments(&known, signature, declared);
  }
  free(declared);
  return status;
}
