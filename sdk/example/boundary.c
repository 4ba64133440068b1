/* What every call does on its way in and out: strings, growable structs and errors. */
#include "backend.h"

heddle_string string_of(const char* text) { return (heddle_string){text, strlen(text)}; }

bool string_is(heddle_string string, const char* text) {
  return string.size == strlen(text) &&
         (string.size == 0 || memcmp(string.data, text, string.size) == 0);
}

void read_growable(void* target, size_t size, const void* source) {
  uint32_t given;
  memcpy(&given, source, sizeof given);
  memset(target, 0, size);
  memcpy(target, source, given < size ? given : size);
}

void write_growable(void* target, const void* source, size_t size) {
  uint32_t room;
  memcpy(&room, target, sizeof room);
  memcpy(target, source, room < size ? room : size);
  memcpy(target, &room, sizeof room);
}

heddle_status fail(const heddle_sink* error, heddle_status status, const char* format, ...) {
  char reason[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(reason, sizeof reason, format, values);
  va_end(values);
  error->write(error->context, reason, strlen(reason));
  return status;
}

heddle_status fail_in_driver(const heddle_sink* error, const char* action, cl_int code) {
  const bool exhausted = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
                         code == CL_OUT_OF_HOST_MEMORY;
  return fail(error, exhausted ? HEDDLE_STATUS_OUT_OF_MEMORY : HEDDLE_STATUS_INTERNAL,
              "OpenCL could not %s: error %d", action, code);
}

heddle_status fail_for_memory(const heddle_sink* error) {
  return fail(error, HEDDLE_STATUS_OUT_OF_MEMORY, "out of host memory");
}

heddle_status fail_for_flags(const heddle_sink* error, uint32_t flags) {
  return fail(error, HEDDLE_STATUS_UNSUPPORTED, "the plugin does not take the flags %#x", flags);
}
