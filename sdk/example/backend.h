/* What the files of the backend share. */
#ifndef BACKEND_H
#define BACKEND_H

#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <heddle/abi/extensions/timestamps.h>
#include <heddle/abi/plugin.h>

/* A heddle_string of a literal, for initialisers. */
#define LITERAL(text) {text, sizeof(text) - 1}

/* One device, opened or not. `info` points into the strings beside it. */
typedef struct Adapter {
  cl_device_id id;
  heddle_device_info info;
  const char* build_options;
  char name[256];
  char driver[512];
  char identity[1024];
} Adapter;

enum { MAX_ARGUMENTS = 256 };
enum { ARGUMENT_BUFFER, ARGUMENT_VALUE, ARGUMENT_LOCAL };

typedef struct Argument {
  uint16_t kind;
  uint16_t offset; /* Of a value, in the push constants. */
  uint16_t size;
} Argument;

/* What a dispatch must know of a kernel. OpenCL need not reflect a program that it loads from a
 * binary, so this starts both the module, where the source follows, and the device code, where the
 * binary does. It is stored as bytes, and so has no pointer and no padding. */
typedef struct Signature {
  uint64_t payload_size;
  char name[256];
  uint32_t workgroup_size[3]; /* In a module, zeros unless the source requires a size. */
  uint32_t shared_memory_size;
  uint32_t scalars_size;
  uint16_t buffer_count;
  uint16_t argument_count;
  Argument arguments[MAX_ARGUMENTS];
} Signature;

/* The ABI leaves its handles for the plugin to define. */

struct heddle_instance {
  Adapter* adapters;
  uint32_t adapter_count;
};

struct heddle_device {
  const Adapter* adapter;
  cl_context context;
};

/* Has either `memory` or `pointer`. */
struct heddle_buffer {
  cl_mem memory;
  char* pointer;
};

struct heddle_kernel {
  Signature signature;
  cl_kernel handle;
  pthread_mutex_t mutex; /* A cl_kernel holds its arguments, and queues share it. */
};

/* A copy of a submitted command, which owns its slots and scalars. */
typedef union Command {
  heddle_command header;
  heddle_dispatch dispatch;
  heddle_copy copy;
  heddle_fill fill;
} Command;

/* boundary.c */

heddle_string string_of(const char* text);
bool string_is(heddle_string string, const char* text);
/* Copies a growable struct of any length, with zero in the fields that it lacks. */
void read_growable(void* target, size_t size, const void* source);
/* Fills as much of a growable struct as its owner has room for. */
void write_growable(void* target, const void* source, size_t size);
/* These write a reason and give the status to return. */
heddle_status fail(const heddle_sink* error, heddle_status status, const char* format, ...)
    __attribute__((format(printf, 3, 4)));
heddle_status fail_in_driver(const heddle_sink* error, const char* action, cl_int code);
heddle_status fail_for_memory(const heddle_sink* error);
heddle_status fail_for_flags(const heddle_sink* error, uint32_t flags);

/* device.c */

/* Fills the instance with every device that can compile OpenCL C. False if memory runs out. */
bool find_adapters(heddle_instance* instance, const char* build_options);

/* source.c */

/* Gives the source with its defines and includes in it, for the caller to free. */
heddle_status expand_source(const heddle_translate_request* request, char** text, size_t* size,
                            const heddle_sink* error);

/* arguments.c */

/* Describes the kernel's arguments to the host, and lists them in `signature`. */
heddle_status reflect_arguments(cl_kernel kernel, Signature* signature,
                                const heddle_description_sink* sink, const heddle_sink* error);

/* kernel.c */

/* Writes the signature and then the payload. */
void write_payload(const heddle_sink* sink, Signature* signature, const void* payload, size_t size);
/* Gives the payload, or null if the bytes are not what `write_payload` wrote. */
const void* read_payload(heddle_bytes bytes, Signature* signature);

/* commands.c */

/* `target` starts as zeros, and needs `free_command` even after a failure. */
heddle_status copy_command(Command* target, const heddle_command* source, const heddle_sink* error);
void free_command(Command* command);
/* Returns when the command has finished. `interval` may be null. */
heddle_status run_command(cl_command_queue queue, const Command* command, heddle_interval* interval,
                          const heddle_sink* error);

/* Each table is in the file of its name, and the last in queue.c. */

extern const heddle_device_calls device_calls;
extern const heddle_buffer_calls buffer_calls;
extern const heddle_compiler_calls compiler_calls;
extern const heddle_kernel_calls kernel_calls;
extern const heddle_queue_calls queue_calls;
extern const heddle_timestamps_calls timestamps_calls;

#endif
