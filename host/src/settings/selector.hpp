// The text that names a device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::detail {

/// The selector for any real GPU, which no backend can therefore be called.
inline constexpr std::string_view any_gpu = "gpu";

/// The selector for the fastest device, likewise.
inline constexpr std::string_view fastest_device = "auto";

/// In lower case.
struct Selector {
  std::string backend;  ///< A backend's name, `any_gpu` or `fastest_device`.
  std::optional<std::uint64_t> index;
  std::string name_part;
};

/// Throws `invalid_argument` for text that no device could ever match.
[[nodiscard]] Selector parse_selector(std::string_view text);

/// The same check for a setting. Throws `invalid_setting`, with its origin.
void check_selector_setting(std::string_view text, std::string_view origin);

/// Selectors to try in order.
struct SelectorList {
  std::vector<std::string> selectors;
  std::string origin;  ///< "FILE:LINE" or a variable's name; empty for the default and for code.
};

}  // namespace heddle::detail
