#include "cli/data/number.hpp"

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "cli/usage_error.hpp"

namespace heddle::cli {

static_assert(std::numeric_limits<long double>::digits >= 64, "it carries 64-bit integers");

bool is_number(const std::string& text) {
  if (text == "true" || text == "false") return true;
  char* end = nullptr;
  std::strtod(text.c_str(), &end);
  return !text.empty() && end == text.c_str() + text.size();
}

Scalar parse_number(const std::string& text, ScalarType type) {
  if (!is_number(text)) throw UsageError("'{}' is not a number", text);
  if (text == "true" || text == "false") return Scalar(text == "true" ? 1 : 0).convert(type);
  errno = 0;
  if (is_float(type)) {
    // Rounding to a double first would give some texts the wrong last bit as a float.
    const double value = type == ScalarType::float32 ? std::strtof(text.c_str(), nullptr)
                                                     : std::strtod(text.c_str(), nullptr);
    if (errno != ERANGE || !std::isinf(value)) return Scalar(value).convert(type);
  } else if (const long double value = std::strtold(text.c_str(), nullptr);
             errno == 0 && value == std::trunc(value) && value >= -0x1p63L && value < 0x1p64L) {
    return value < 0 ? Scalar(static_cast<std::int64_t>(value)).convert(type)
                     : Scalar(static_cast<std::uint64_t>(value)).convert(type);
  }
  throw UsageError("{} does not fit {}", text, to_string(type));
}

}  // namespace heddle::cli
