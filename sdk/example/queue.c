/* queue_calls and timestamps_calls.
 *
 * Each queue has a thread that runs its batches one command at a time and calls their completions.
 * OpenCL's own callbacks come in no set order and an enqueued command cannot be withdrawn, so this
 * is the simple way to keep the order of tickets and to honour `cancel`. */
#include "backend.h"

typedef struct Batch {
  struct Batch* next;
  heddle_ticket ticket;
  heddle_completion completion;
  atomic_bool cancelled;
  uint64_t count;
  Command* commands;
  heddle_status* statuses;
  heddle_interval* intervals; /* The host's, or null. */
  char reason[256];
} Batch;

struct heddle_queue {
  cl_command_queue handle;
  pthread_t thread;
  pthread_mutex_t mutex; /* Guards what follows. */
  pthread_cond_t changed;
  Batch* first; /* It stays in the list while it runs, so that `cancel` finds it. */
  Batch* last;
  heddle_ticket submitted;
  heddle_ticket completed;
  bool closing;
};

static void free_batch(Batch* batch) {
  for (uint64_t i = 0; i < batch->count; ++i) free_command(&batch->commands[i]);
  free(batch->commands);
  free(batch->statuses);
  free(batch);
}

static void add_to_reason(void* context, const void* data, uint64_t size) {
  Batch* batch = context;
  const size_t used = strlen(batch->reason);
  snprintf(batch->reason + used, sizeof batch->reason - used, "%.*s", (int)size, (const char*)data);
}

static void run_batch(cl_command_queue handle, Batch* batch) {
  const heddle_sink error = {batch, add_to_reason};
  for (uint64_t i = 0; i < batch->count; ++i) {
    heddle_interval* interval = batch->intervals != NULL ? &batch->intervals[i] : NULL;
    if (interval != NULL) *interval = (heddle_interval){0, 0};
    if (i > 0 && batch->statuses[i - 1] != HEDDLE_STATUS_OK) {
      batch->statuses[i] = HEDDLE_STATUS_CANCELLED;
    } else if (batch->cancelled) {
      batch->statuses[i] = fail(&error, HEDDLE_STATUS_CANCELLED, "the batch was cancelled");
    } else {
      batch->statuses[i] = run_command(handle, &batch->commands[i], interval, &error);
    }
  }
  batch->completion.complete(batch->completion.context, batch->statuses, batch->count,
                             string_of(batch->reason));
}

static void* serve(void* context) {
  heddle_queue* queue = context;
  pthread_mutex_lock(&queue->mutex);
  while (queue->first != NULL || !queue->closing) {
    Batch* batch = queue->first;
    if (batch == NULL) {
      pthread_cond_wait(&queue->changed, &queue->mutex);
      continue;
    }
    /* The completion may call `submit` and `cancel`. */
    pthread_mutex_unlock(&queue->mutex);
    run_batch(queue->handle, batch);
    pthread_mutex_lock(&queue->mutex);
    queue->first = batch->next;
    queue->completed = batch->ticket;
    free_batch(batch);
    pthread_cond_broadcast(&queue->changed);
  }
  pthread_mutex_unlock(&queue->mutex);
  return NULL;
}

static void free_queue(heddle_queue* queue) {
  if (queue->handle != NULL) clReleaseCommandQueue(queue->handle);
  pthread_cond_destroy(&queue->changed);
  pthread_mutex_destroy(&queue->mutex);
  free(queue);
}

static heddle_status create_queue(heddle_device* device, heddle_queue** result,
                                  const heddle_sink* error) {
  heddle_queue* queue = calloc(1, sizeof *queue);
  if (queue == NULL) return fail_for_memory(error);
  pthread_mutex_init(&queue->mutex, NULL);
  /* So that setting the date does not move a timeout. */
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&queue->changed, &monotonic);
  pthread_condattr_destroy(&monotonic);

  cl_int code;
  queue->handle =
      clCreateCommandQueue(device->context, device->adapter->id, CL_QUEUE_PROFILING_ENABLE, &code);
  if (code != CL_SUCCESS || pthread_create(&queue->thread, NULL, serve, queue) != 0) {
    free_queue(queue);
    return code != CL_SUCCESS ? fail_in_driver(error, "create a queue", code)
                              : fail(error, HEDDLE_STATUS_OUT_OF_MEMORY, "cannot start a thread");
  }
  *result = queue;
  return HEDDLE_STATUS_OK;
}

static void destroy_queue(heddle_queue* queue) {
  pthread_mutex_lock(&queue->mutex);
  queue->closing = true;
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
  pthread_join(queue->thread, NULL);
  free_queue(queue);
}

static heddle_status submit_timed(heddle_queue* queue, const heddle_batch* given,
                                  heddle_interval* intervals, heddle_ticket* ticket,
                                  const heddle_sink* error) {
  heddle_batch request;
  read_growable(&request, sizeof request, given);
  if (request.flags != 0) return fail_for_flags(error, request.flags);
  if (request.command_count == 0 || request.completion.complete == NULL) {
    return fail(error, HEDDLE_STATUS_INVALID_ARGUMENT, "a batch needs a command and a completion");
  }

  Batch* batch = calloc(1, sizeof *batch);
  if (batch == NULL) return fail_for_memory(error);
  batch->completion = request.completion;
  batch->intervals = intervals;
  batch->commands = calloc(request.command_count, sizeof *batch->commands);
  batch->statuses = calloc(request.command_count, sizeof *batch->statuses);
  heddle_status status = HEDDLE_STATUS_OK;
  if (batch->commands == NULL || batch->statuses == NULL) status = fail_for_memory(error);
  for (; batch->count < request.command_count && status == HEDDLE_STATUS_OK; ++batch->count) {
    status = copy_command(&batch->commands[batch->count], request.commands[batch->count], error);
  }
  if (status != HEDDLE_STATUS_OK) {
    free_batch(batch);
    return status;
  }

  pthread_mutex_lock(&queue->mutex);
  *ticket = batch->ticket = ++queue->submitted;
  *(queue->first == NULL ? &queue->first : &queue->last->next) = batch;
  queue->last = batch;
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
  return HEDDLE_STATUS_OK;
}

static heddle_status submit(heddle_queue* queue, const heddle_batch* batch, heddle_ticket* ticket,
                            const heddle_sink* error) {
  return submit_timed(queue, batch, NULL, ticket, error);
}

static heddle_status wait_for_ticket(heddle_queue* queue, heddle_ticket ticket, uint64_t timeout_ns,
                                     const heddle_sink* error) {
  /* HEDDLE_WAIT_FOREVER is 584 years, and needs no case of its own. */
  const uint64_t second = 1000000000;
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  const uint64_t fraction = (uint64_t)deadline.tv_nsec + timeout_ns % second;
  deadline.tv_sec += (time_t)(timeout_ns / second + fraction / second);
  deadline.tv_nsec = (long)(fraction % second);

  pthread_mutex_lock(&queue->mutex);
  for (int late = 0; queue->completed < ticket && !late;) {
    late = pthread_cond_timedwait(&queue->changed, &queue->mutex, &deadline);
  }
  const bool completed = queue->completed >= ticket;
  pthread_mutex_unlock(&queue->mutex);
  return completed ? HEDDLE_STATUS_OK
                   : fail(error, HEDDLE_STATUS_TIMEOUT, "the batch did not complete in time");
}

static void cancel(heddle_queue* queue, heddle_ticket ticket) {
  pthread_mutex_lock(&queue->mutex);
  for (Batch* batch = queue->first; batch != NULL; batch = batch->next) {
    if (batch->ticket == ticket) batch->cancelled = true;
  }
  pthread_mutex_unlock(&queue->mutex);
}

const heddle_queue_calls queue_calls = {.struct_size = sizeof(heddle_queue_calls),
                                        .create = create_queue,
                                        .destroy = destroy_queue,
                                        .submit = submit,
                                        .wait = wait_for_ticket,
                                        .cancel = cancel};

const heddle_timestamps_calls timestamps_calls = {.struct_size = sizeof(heddle_timestamps_calls),
                                                  .submit_timed = submit_timed};
