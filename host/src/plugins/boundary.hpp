// What every call into a plugin does on its way in and out.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include <heddle/abi/plugin.h>
#include <heddle/error.hpp>

namespace heddle::detail {

inline heddle_string to_abi(std::string_view text) { return {text.data(), text.size()}; }
inline std::string from_abi(heddle_string text) { return {text.data, text.data + text.size}; }

inline std::vector<std::string> from_abi(heddle_strings texts) {
  std::vector<std::string> result;
  for (const heddle_string text : std::span(texts.data, texts.count)) {
    result.push_back(from_abi(text));
  }
  return result;
}

/// Copies a growable struct of any length, with zero in the fields that it lacks.
template <class Struct>
Struct read_growable(const Struct* source) {
  Struct result{};
  if (source == nullptr) return result;
  std::uint32_t size = 0;
  std::memcpy(&size, source, sizeof size);
  std::memcpy(&result, source, std::min<std::size_t>(size, sizeof result));
  return result;
}

/// Collects what a plugin writes.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;

  [[nodiscard]] const heddle_sink* get() const { return &sink_; }

  /// Throws now what could not be thrown through the plugin.
  [[nodiscard]] std::string take() {
    if (out_of_memory_) throw std::bad_alloc();
    return std::move(bytes_);
  }

 private:
  static void write(void* context, const void* data, std::uint64_t size) noexcept {
    auto& self = *static_cast<Sink*>(context);
    try {
      self.bytes_ += std::string_view(static_cast<const char*>(data), size);
    } catch (const std::exception&) {
      self.out_of_memory_ = true;
    }
  }

  heddle_sink sink_{this, write};
  std::string bytes_;
  bool out_of_memory_ = false;
};

inline ErrorCode code_of(heddle_status status) {
  switch (status) {
    case HEDDLE_STATUS_INVALID_ARGUMENT: return ErrorCode::invalid_argument;
    case HEDDLE_STATUS_COMPILE_FAILED: return ErrorCode::compile_failed;
    case HEDDLE_STATUS_UNSUPPORTED: return ErrorCode::unsupported;
    case HEDDLE_STATUS_LIMIT_EXCEEDED: return ErrorCode::limit_exceeded;
    case HEDDLE_STATUS_OUT_OF_MEMORY: return ErrorCode::out_of_memory;
    case HEDDLE_STATUS_TIMEOUT: return ErrorCode::timeout;
    case HEDDLE_STATUS_CANCELLED: return ErrorCode::cancelled;
    case HEDDLE_STATUS_KERNEL_FAILED: return ErrorCode::kernel_failed;
    case HEDDLE_STATUS_DEVICE_LOST: return ErrorCode::device_lost;
    default: return ErrorCode::internal;
  }
}

/// A plugin's reason for a status, or the name of the status if it gave none.
inline std::string reason_for(heddle_status status, std::string reason) {
  return reason.empty() ? std::string(to_string(code_of(status))) : std::move(reason);
}

/// Gives `call` an error sink, and throws the plugin's reason if it fails.
template <class Call>
void call_plugin(const Call& call) {
  Sink reason;
  const heddle_status status = call(reason.get());
  if (status != HEDDLE_STATUS_OK) throw Error(code_of(status), reason_for(status, reason.take()));
}

/// Runs `body`, and puts "subject: " before the message of any error.
template <class Body>
decltype(auto) concerning(std::string_view subject, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw Error(error.code(), std::string(subject) + ": " + error.what(), error.reports());
  }
}

}  // namespace heddle::detail
