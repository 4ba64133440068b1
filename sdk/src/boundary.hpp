// What every ABI call does on its way in and out.
#pragma once

#include <algorithm>
#include <cstring>
#include <new>

#include <heddle/sdk/plugin.hpp>

/// The handles of devices and buffers are the addresses of the plugin's own objects.
struct heddle_kernel {
  std::unique_ptr<heddle::sdk::Kernel> kernel;
  heddle::sdk::KernelInfo info;
  std::vector<heddle_pair> plan;
};

namespace heddle::sdk::detail {

extern const heddle_timestamps_calls timestamps_calls;

[[nodiscard]] CompileRequest read_compile_request(const heddle_compile_request* source);

inline Device* from_abi(heddle_device* device) { return reinterpret_cast<Device*>(device); }
inline Buffer* from_abi(heddle_buffer* buffer) { return reinterpret_cast<Buffer*>(buffer); }
inline std::string_view from_abi(heddle_string text) { return {text.data, text.size}; }
inline Dim3 from_abi(const std::uint32_t (&axes)[3]) { return {axes[0], axes[1], axes[2]}; }

inline std::span<const std::byte> from_abi(heddle_bytes bytes) {
  return {static_cast<const std::byte*>(bytes.data), bytes.size};
}

inline Pairs from_abi(heddle_pairs pairs) {
  Pairs result;
  for (const heddle_pair& pair : std::span(pairs.data, pairs.count)) {
    result.push_back({std::string(from_abi(pair.key)), std::string(from_abi(pair.value))});
  }
  return result;
}

/// Copies a growable struct of any length, with zero in the fields that it lacks.
template <class Struct>
Struct read_growable(const Struct* source) {
  std::uint32_t size = 0;
  std::memcpy(&size, source, sizeof size);
  Struct result{};
  std::memcpy(&result, source, std::min<std::size_t>(size, sizeof result));
  return result;
}

/// Fills as much of a growable struct as its owner has room for.
template <class Struct>
void write_growable(Struct* target, Struct value) {
  std::memcpy(&value.struct_size, target, sizeof value.struct_size);
  std::memcpy(target, &value, std::min<std::size_t>(value.struct_size, sizeof value));
}

[[noreturn]] inline void refuse_unknown(const char* what, std::uint32_t value) {
  throw Error(HEDDLE_STATUS_UNSUPPORTED,
              std::string("the plugin does not know ") + what + ' ' + std::to_string(value));
}

template <class Request>
Request read_request(const Request* source, std::uint32_t known_flags = 0) {
  const Request request = read_growable(source);
  if (const std::uint32_t unknown = request.flags & ~known_flags) {
    refuse_unknown("the flag with value", unknown & -unknown);
  }
  return request;
}

/// A plugin's class reports failure by throwing, never with a null object.
template <class Object>
std::unique_ptr<Object> require(std::unique_ptr<Object> object) {
  if (!object) throw Error(HEDDLE_STATUS_INTERNAL, "the plugin returned a null object");
  return object;
}

inline heddle_status fail(const heddle_sink* error, heddle_status status, std::string_view reason) {
  while (reason.ends_with('\n')) reason.remove_suffix(1);
  error->write(error->context, reason.data(), reason.size());
  return status == HEDDLE_STATUS_OK ? heddle_status{HEDDLE_STATUS_INTERNAL} : status;
}

/// Runs `body`, and turns what it throws into a status and a reason.
template <class Body>
heddle_status guard(const heddle_sink* error, const Body& body) noexcept {
  try {
    body();
    return HEDDLE_STATUS_OK;
  } catch (const Error& failure) {
    return fail(error, failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return fail(error, HEDDLE_STATUS_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& failure) {
    return fail(error, HEDDLE_STATUS_INTERNAL, failure.what());
  } catch (...) {
    return fail(error, HEDDLE_STATUS_INTERNAL, "the plugin threw an exception of unknown type");
  }
}

}  // namespace heddle::sdk::detail
