#include "settings/selector.hpp"

#include <charconv>

#include <fmt/core.h>

#include <heddle/error.hpp>

#include "system/names.hpp"

namespace heddle::detail {

Selector parse_selector(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (text.empty() || colon == 0 || colon == text.size() - 1 ||
      (colon != text.npos && lower_case(text.substr(0, colon)) == fastest_device)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("'{}' is not a device selector; write BACKEND, BACKEND:INDEX, "
                            "BACKEND:PART-OF-NAME, gpu or auto",
                            text));
  }
  Selector selector{.backend = lower_case(text.substr(0, colon))};
  if (colon == text.npos) return selector;
  const std::string_view rest = text.substr(colon + 1);
  if (rest.find_first_not_of("0123456789") == rest.npos) {
    // An index too large to hold is left as one that no device has.
    selector.index = UINT64_MAX;
    std::from_chars(rest.data(), rest.data() + rest.size(), *selector.index);
  } else {
    selector.name_part = lower_case(rest);
  }
  return selector;
}

void check_selector_setting(std::string_view text, std::string_view origin) {
  try {
    static_cast<void>(parse_selector(text));
  } catch (const Error& error) {
    throw Error(ErrorCode::invalid_setting, fmt::format("{}: {}", origin, error.what()));
  }
}

}  // namespace heddle::detail
