// Comparing names, and pointing a user at the one that was meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace heddle::detail {

/// ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

[[nodiscard]] std::string join(std::span<const std::string> names,
                               std::string_view separator = ", ");

/// The known name of which `name` is most likely a misspelling, if any is close.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view name,
                                                      std::span<const std::string> known);

/// The end of a message about an unknown name: the nearest one, or else all of them.
[[nodiscard]] std::string suggest(std::string_view name, std::span<const std::string> known);

}  // namespace heddle::detail
