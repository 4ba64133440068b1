// Faults of the extensions that have calls.
#include <atomic>

#include <heddle/abi/extensions/host_memory.h>
#include <heddle/abi/extensions/native_kernels.h>
#include <heddle/abi/extensions/primitives.h>
#include <heddle/abi/extensions/timestamps.h>

#include "fault.hpp"

namespace broken {
namespace {

template <class Calls>
std::atomic<const Calls*> sound_calls = nullptr;

heddle_status import_memory(heddle_device* device, const heddle_import_request* given,
                            heddle_buffer** buffer, const heddle_sink* error) {
  heddle_import_request request = *given;
  // To the start of its page.
  request.pointer = static_cast<char*>(request.pointer) - std::uintptr_t(request.pointer) % 4096;
  return sound_calls<heddle_host_memory_calls>.load()->import_memory(device, &request, buffer,
                                                                     error);
}

heddle_status submit_timed(heddle_queue* queue, const heddle_batch* batch, heddle_interval*,
                           heddle_ticket* ticket, const heddle_sink* error) {
  if (breaks("timestamps.intervals")) return sound().queue->submit(queue, batch, ticket, error);
  complete_at_once(*batch, HEDDLE_STATUS_CANCELLED);
  *ticket = 1;
  return HEDDLE_STATUS_OK;
}

heddle_status run_native(void* context, const heddle_native_call* given, const heddle_sink* error) {
  const auto& function = *static_cast<const heddle_native_function*>(context);
  heddle_native_call call = *given;
  const std::uint32_t never = 0;
  if (breaks("native_kernels.calls")) call.group_count = 1;
  if (breaks("native_kernels.stop")) call.stop = &never;
  const heddle_status status = function.run(function.context, &call, error);
  return status == HEDDLE_STATUS_OK ? status : heddle_status{HEDDLE_STATUS_KERNEL_FAILED};
}

heddle_status load_native(heddle_device* device, const heddle_compile_request* request,
                          heddle_native_function function, heddle_kernel** kernel,
                          heddle_kernel_info* info, const heddle_sink* error) {
  static heddle_native_function only = function;
  return sound_calls<heddle_native_kernels_calls>.load()->load(device, request, {&only, run_native},
                                                               kernel, info, error);
}

heddle_status load_primitive(heddle_device* device, const heddle_primitive_request* given,
                             heddle_kernel** kernel, heddle_kernel_info* info,
                             const heddle_sink* error) {
  heddle_primitive_request request = *given;
  if (breaks("primitives.reduce") && request.number == HEDDLE_SCALAR_UINT64) {
    request.number = HEDDLE_SCALAR_INT64;
  }
  if (breaks("primitives.scan")) request.kind = HEDDLE_PRIMITIVE_INCLUSIVE_SCAN;
  if (breaks("primitives.compact")) return refuse(error);
  if (breaks("primitives.sort") && request.number == HEDDLE_SCALAR_FLOAT32) {
    request.number = HEDDLE_SCALAR_INT32;
  }
  if (breaks("primitives.unknown")) request.flags = 0;
  return sound_calls<heddle_primitives_calls>.load()->load(device, &request, kernel, info, error);
}

template <class Calls, auto function>
const void* in_place_of(const void* table) {
  static constexpr Calls calls{sizeof(Calls), 0, function};
  sound_calls<Calls> = static_cast<const Calls*>(table);
  return &calls;
}

}  // namespace

const void* get_extension(heddle_device* device, heddle_string name, std::uint32_t revision) {
  if (breaks("device.extensions")) revision = 1;
  // Or the host would go round the faults, through `submit_timed`.
  if (fault().starts_with("meaning.")) return nullptr;
  const void* table = sound().get_extension(device, name, revision);
  // An extension's rules are named after it.
  const std::string_view group = fault().substr(0, fault().find('.'));
  if (table == nullptr || !view(name).ends_with(group)) return table;
  if (group == "host_memory") return in_place_of<heddle_host_memory_calls, import_memory>(table);
  if (group == "timestamps") return in_place_of<heddle_timestamps_calls, submit_timed>(table);
  if (group == "primitives") return in_place_of<heddle_primitives_calls, load_primitive>(table);
  if (group != "native_kernels") return table;
  return in_place_of<heddle_native_kernels_calls, load_native>(table);
}

}  // namespace broken
