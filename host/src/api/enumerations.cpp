// The names of the API's enumerators.
#include <heddle/runtime.hpp>

namespace heddle {
namespace {

template <class Enumeration>
std::string_view pick(Enumeration value, std::initializer_list<std::string_view> names) noexcept {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names.begin()[index] : "unknown";
}

}  // namespace

std::string_view to_string(ErrorCode code) noexcept {
  return pick(code,
              {"unknown", "invalid_argument", "invalid_setting", "unreadable_file", "no_device",
               "compile_failed", "unsupported", "limit_exceeded", "out_of_memory", "timeout",
               "cancelled", "kernel_failed", "device_lost", "internal", "exception"});
}

bool Error::is_usage_error() const noexcept {
  return code_ == ErrorCode::invalid_argument || code_ == ErrorCode::invalid_setting ||
         code_ == ErrorCode::unreadable_file || code_ == ErrorCode::no_device;
}

std::string_view to_string(ScalarType type) noexcept {
  return pick(type, {"none", "bool", "int8_t", "uint8_t", "int16_t", "uint16_t", "int", "uint",
                     "int64_t", "uint64_t", "float16_t", "float", "double"});
}

std::string_view to_string(DeviceKind kind) noexcept {
  return pick(kind, {"other", "cpu", "integrated_gpu", "discrete_gpu", "virtual_gpu"});
}

std::string_view to_string(Feature feature) noexcept {
  return pick(feature, {"bounds_safety", "partial_dispatch", "stop_running", "host_memory", "int8",
                        "int16", "int64", "float16", "float64", "atomic_int64", "atomic_float_add",
                        "subgroups", "primitives", "checking"});
}

std::string_view to_string(ReportKind kind) noexcept {
  return pick(kind, {"other", "out of bounds", "race", "uninitialised", "barrier",
                     "division by zero", "NaN", "assertion"});
}

std::string_view to_string(Access access) noexcept {
  return pick(access, {"none", "read", "write", "read_write"});
}

std::string_view to_string(Bounds bounds) noexcept {
  return pick(bounds, {"checked", "unchecked"});
}

std::string_view to_string(Check check) noexcept { return pick(check, {"off", "on", "with_nan"}); }

std::string_view to_string(KernelOrigin origin) noexcept {
  return pick(origin, {"compiler", "memory_cache", "disk_cache"});
}

std::string_view to_string(LogLevel level) noexcept {
  return pick(level, {"debug", "info", "warning", "error"});
}

std::string_view to_string(Optimisation level) noexcept {
  return pick(level, {"none", "o1", "o2", "o3", "size"});
}

}  // namespace heddle
