/* A working plugin that sees only the headers of level 1, as one that was built for 1.0 did. Its
 * language, "add", is one digit, which each workgroup adds to its element of the buffer x.
 *
 * A macro changes the sizes that it claims:
 *   LONGER       every table and every struct that it sends has fields of a later release
 *   SHORTER      a view and an extension's table end early, and what follows must not be used
 *   CUT_PLUGIN   the plugin's table ends before a call that level 1 needs
 *   CUT_QUEUE    so does the queue's */
#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <heddle/abi/extensions/timestamps.h>
#include <heddle/abi/plugin.h>

#define TEXT(literal) {literal, sizeof(literal) - 1}
#define GROWN(type)     \
  struct {              \
    type known;         \
    uint64_t later[64]; \
  }
#define SIZE(type) (sizeof(type) + LONGER * sizeof(uint64_t[64]))

/* The handles that hold nothing all point here, and a buffer's is its memory. */
static uint64_t nothing;

typedef struct Step {
  union {
    heddle_command header;
    heddle_dispatch dispatch;
    heddle_copy copy;
    heddle_fill fill;
  };
  heddle_slot slot;
} Step;

typedef struct Batch {
  struct Batch* next;
  heddle_completion completion;
  uint64_t count;
  Step steps[];
} Batch;

struct heddle_kernel {
  uint32_t addend;
};

struct heddle_queue {
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  Batch* waiting;
  heddle_ticket submitted;
  heddle_ticket completed;
  int closing;
};

#pragma GCC diagnostic ignored "-Wunused-parameter"

static heddle_status refuse(const heddle_sink* error) {
  static const heddle_string reason = TEXT("a flag or a kind is unknown");
  error->write(error->context, reason.data, reason.size);
  return HEDDLE_STATUS_UNSUPPORTED;
}

/* Copies no more than the shorter of two growable structs holds, and leaves the target's size. */
static void copy_fields(void* target, const void* source) {
  const uint32_t room = *(uint32_t*)target, given = *(const uint32_t*)source;
  memcpy(target, source, given < room ? given : room);
  *(uint32_t*)target = room;
}

static heddle_status create_instance(const heddle_instance_request* request,
                                     heddle_instance** instance, const heddle_sink* error) {
  if (request->flags != 0) return refuse(error);
  *instance = (heddle_instance*)&nothing;
  return HEDDLE_STATUS_OK;
}

static void destroy_instance(heddle_instance* instance) {}

static uint32_t count_devices(heddle_instance* instance) { return 1; }

static heddle_status describe(heddle_instance* instance, uint32_t index, heddle_device_info* info,
                              const heddle_sink* error) {
  static const heddle_string language = TEXT("add");
  const heddle_device_info known = {.struct_size = sizeof known,
                                    .name = TEXT("Adder"),
                                    .identity = TEXT("always the same"),
                                    .languages = {&language, 1},
                                    .max_buffer_size = 1 << 28,
                                    .max_storage_binding_size = 1 << 28,
                                    .binding_alignment = 4,
                                    .max_workgroup_invocations = 1,
                                    .max_workgroup_size = {1, 1, 1},
                                    .max_group_count = {1000, 1, 1}};
  copy_fields(info, &known);
  return HEDDLE_STATUS_OK;
}

static heddle_status open_device(heddle_instance* instance, uint32_t index, heddle_device** device,
                                 const heddle_sink* error) {
  *device = (heddle_device*)&nothing;
  return HEDDLE_STATUS_OK;
}

static void close_device(heddle_device* device) {}

static heddle_status create_buffer(heddle_device* device, const heddle_buffer_request* request,
                                   heddle_buffer** buffer, void** pointer,
                                   const heddle_sink* error) {
  heddle_buffer_request known = {.struct_size = sizeof known};
  copy_fields(&known, request);
  if (known.flags != 0 || known.kind > HEDDLE_MEMORY_READBACK) return refuse(error);
  *buffer = malloc(known.size);
  *pointer = known.kind == HEDDLE_MEMORY_DEVICE ? NULL : *buffer;
  return HEDDLE_STATUS_OK;
}

static void destroy_buffer(heddle_buffer* buffer) { free(buffer); }

static heddle_status translate(heddle_device* device, const heddle_translate_request* request,
                               const heddle_sink* module, const heddle_description_sink* sink,
                               const heddle_sink* error) {
  static const GROWN(heddle_binding) binding = {
      {.struct_size = SIZE(heddle_binding), .access = HEDDLE_ACCESS_READ | HEDDLE_ACCESS_WRITE}};
  static const GROWN(heddle_view)
      view = {{.struct_size = SHORTER ? offsetof(heddle_view, instance_name) : SIZE(heddle_view),
               .block_name = TEXT("x"),
               .instance_name = TEXT("instance")}};
  if (request->flags != 0) return refuse(error);
  sink->begin(sink->context);
  sink->add_binding(sink->context, &binding.known);
  sink->add_view(sink->context, &view.known);
  module->write(module->context, request->source.data, 1);
  return HEDDLE_STATUS_OK;
}

static heddle_status compile(heddle_device* device, const heddle_compile_request* request,
                             const heddle_sink* code, const heddle_sink* error) {
  if (request->flags != 0) return refuse(error);
  code->write(code->context, request->module.data, 1);
  return HEDDLE_STATUS_OK;
}

static heddle_status load(heddle_device* device, heddle_bytes code, heddle_kernel** kernel,
                          heddle_kernel_info* info, const heddle_sink* error) {
  *kernel = malloc(sizeof **kernel);
  (*kernel)->addend = (uint32_t)(*(const char*)code.data - '0');
  const heddle_kernel_info known = {.struct_size = sizeof known, .workgroup_size = {1, 1, 1}};
  copy_fields(info, &known);
  return HEDDLE_STATUS_OK;
}

static void destroy_kernel(heddle_kernel* kernel) { free(kernel); }

static void run(const Step* step) {
  if (step->header.kind == HEDDLE_COMMAND_COPY) {
    memcpy((char*)step->copy.target + step->copy.target_offset,
           (char*)step->copy.source + step->copy.source_offset, step->copy.size);
  } else if (step->header.kind == HEDDLE_COMMAND_FILL) {
    uint32_t* words = (uint32_t*)step->fill.target + step->fill.offset / 4;
    for (uint64_t i = 0; i < step->fill.size / 4; ++i) words[i] = step->fill.pattern;
  } else {
    uint32_t* words = (uint32_t*)step->slot.buffer + step->slot.offset / 4;
    for (uint32_t i = 0; i < step->dispatch.group_count[0]; ++i) {
      words[i] += step->dispatch.kernel->addend;
    }
  }
}

static void* serve(void* context) {
  heddle_queue* queue = context;
  pthread_mutex_lock(&queue->mutex);
  while (!queue->closing) {
    Batch* batch = queue->waiting;
    if (batch == NULL) {
      pthread_cond_wait(&queue->changed, &queue->mutex);
      continue;
    }
    queue->waiting = batch->next;
    pthread_mutex_unlock(&queue->mutex);
    for (uint64_t i = 0; i < batch->count; ++i) run(&batch->steps[i]);
    heddle_status* statuses = calloc(batch->count, sizeof *statuses);
    batch->completion.complete(batch->completion.context, statuses, batch->count,
                               (heddle_string){0});
    free(statuses);
    free(batch);
    pthread_mutex_lock(&queue->mutex);
    ++queue->completed;
    pthread_cond_broadcast(&queue->changed);
  }
  pthread_mutex_unlock(&queue->mutex);
  return NULL;
}

static heddle_status create_queue(heddle_device* device, heddle_queue** queue,
                                  const heddle_sink* error) {
  *queue = calloc(1, sizeof **queue);
  pthread_mutex_init(&(*queue)->mutex, NULL);
  pthread_cond_init(&(*queue)->changed, NULL);
  pthread_create(&(*queue)->thread, NULL, serve, *queue);
  return HEDDLE_STATUS_OK;
}

static void destroy_queue(heddle_queue* queue) {
  pthread_mutex_lock(&queue->mutex);
  queue->closing = 1;
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
  pthread_join(queue->thread, NULL);
  free(queue);
}

static heddle_status submit(heddle_queue* queue, const heddle_batch* given, heddle_ticket* ticket,
                            const heddle_sink* error) {
  if (given->flags != 0) return refuse(error);
  for (uint64_t i = 0; i < given->command_count; ++i) {
    if (given->commands[i]->kind > HEDDLE_COMMAND_FILL) return refuse(error);
  }
  Batch* batch = calloc(1, sizeof *batch + given->command_count * sizeof(Step));
  batch->completion = given->completion;
  batch->count = given->command_count;
  for (uint64_t i = 0; i < batch->count; ++i) {
    const heddle_command* command = given->commands[i];
    Step* step = &batch->steps[i];
    const size_t room = offsetof(Step, slot);
    memcpy(step, command, command->struct_size < room ? command->struct_size : room);
    if (command->kind == HEDDLE_COMMAND_DISPATCH) step->slot = step->dispatch.slots[0];
  }
  pthread_mutex_lock(&queue->mutex);
  Batch** end = &queue->waiting;
  while (*end != NULL) end = &(*end)->next;
  *end = batch;
  *ticket = ++queue->submitted;
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
  return HEDDLE_STATUS_OK;
}

static heddle_status wait_for_ticket(heddle_queue* queue, heddle_ticket ticket, uint64_t timeout_ns,
                                     const heddle_sink* error) {
  const uint64_t nap_ns = 100000;
  for (uint64_t slept = 0;; slept += nap_ns) {
    pthread_mutex_lock(&queue->mutex);
    const int completed = queue->completed >= ticket;
    pthread_mutex_unlock(&queue->mutex);
    if (completed) return HEDDLE_STATUS_OK;
    if (slept >= timeout_ns) return HEDDLE_STATUS_TIMEOUT;
    nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
  }
}

static void cancel(heddle_queue* queue, heddle_ticket ticket) {}

static heddle_status submit_past_the_end(heddle_queue* queue, const heddle_batch* batch,
                                         heddle_interval* intervals, heddle_ticket* ticket,
                                         const heddle_sink* error) {
  abort();
}

static const void* get_extension(heddle_device* device, heddle_string name, uint32_t revision) {
  static const heddle_timestamps_calls cut = {offsetof(heddle_timestamps_calls, submit_timed), 0,
                                              submit_past_the_end};
  const heddle_string known = TEXT(HEDDLE_TIMESTAMPS_NAME);
  return SHORTER && name.size == known.size && !memcmp(name.data, known.data, name.size) ? &cut
                                                                                         : NULL;
}

HEDDLE_PLUGIN_EXPORT const heddle_plugin* heddle_plugin_entry(uint32_t host_abi_level) {
  static const GROWN(heddle_instance_calls)
      instance = {{SIZE(heddle_instance_calls), 0, create_instance, destroy_instance}};
  static const GROWN(heddle_device_calls)
      device = {{SIZE(heddle_device_calls), 0, count_devices, describe, open_device, close_device}};
  static const GROWN(heddle_buffer_calls)
      buffer = {{SIZE(heddle_buffer_calls), 0, create_buffer, destroy_buffer}};
  static const GROWN(heddle_compiler_calls)
      compiler = {{SIZE(heddle_compiler_calls), 0, translate, compile}};
  static const GROWN(heddle_kernel_calls)
      kernel = {{SIZE(heddle_kernel_calls), 0, load, destroy_kernel}};
  static const GROWN(heddle_queue_calls)
      queue = {{CUT_QUEUE ? offsetof(heddle_queue_calls, cancel) : SIZE(heddle_queue_calls), 0,
                create_queue, destroy_queue, submit, wait_for_ticket, cancel}};
  static const GROWN(heddle_plugin) plugin = {
      {.struct_size = CUT_PLUGIN ? offsetof(heddle_plugin, get_extension) : SIZE(heddle_plugin),
       .abi_level = 1,
       .name = TEXT("level1"),
       .instance = &instance.known,
       .device = &device.known,
       .buffer = &buffer.known,
       .compiler = &compiler.known,
       .kernel = &kernel.known,
       .queue = &queue.known,
       .get_extension = get_extension}};
  return host_abi_level >= 1 ? &plugin.known : NULL;
}
