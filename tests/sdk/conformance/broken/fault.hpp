// A plugin that passes every call to the CPU plugin, but for one fault. The variable HEDDLE_FAULT
// names that, as the rule which it breaks, and perhaps a colon and a manner.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include <heddle/abi/plugin.h>

namespace broken {

inline std::string_view fault() {
  const char* name = std::getenv("HEDDLE_FAULT");
  return name != nullptr ? name : "";
}

inline bool breaks(std::string_view name) { return fault() == name; }

const heddle_plugin& sound();

extern const heddle_compiler_calls compiler_calls;
extern const heddle_kernel_calls kernel_calls;
extern const heddle_queue_calls queue_calls;
const void* get_extension(heddle_device* device, heddle_string name, std::uint32_t revision);

/// Whether this thread is inside a completion callback.
inline thread_local bool in_callback = false;

/// Calls the completion with one status for all commands, on a thread of its own.
void complete_at_once(const heddle_batch& batch, heddle_status status);

inline std::string_view view(heddle_string text) { return {text.data, text.size}; }
inline heddle_string lend(std::string_view text) { return {text.data(), text.size()}; }

inline heddle_status refuse(const heddle_sink* error, std::string_view reason = "it cannot",
                            heddle_status status = HEDDLE_STATUS_UNSUPPORTED) {
  error->write(error->context, reason.data(), reason.size());
  return status;
}

/// A copy of a growable struct, at the size that these headers give it.
template <class Struct>
Struct copy_of(const void* given) {
  std::uint32_t size = 0;
  std::memcpy(&size, given, sizeof size);
  Struct copy{};
  std::memcpy(&copy, given, std::min<std::size_t>(size, sizeof copy));
  size = sizeof copy;
  std::memcpy(&copy, &size, sizeof size);
  return copy;
}

}  // namespace broken
