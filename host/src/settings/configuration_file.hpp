// All that knows TOML.
#pragma once

#include "settings/configuration.hpp"

namespace heddle::detail {

/// Applies a file over `configuration`. Its errors start with "file:line: ".
void read_configuration_file(const std::string& path, Configuration& configuration);

/// Values and dotted keys as TOML spells them.
[[nodiscard]] std::string spell_text(const std::string& text);
[[nodiscard]] std::string spell_list(const std::vector<std::string>& texts);
[[nodiscard]] std::string spell_size(std::uint64_t bytes);
[[nodiscard]] std::string spell_key(std::initializer_list<std::string_view> parts);

/// As a boolean or whole number if it reads as one, and otherwise as text.
[[nodiscard]] std::string spell_untyped(const std::string& text);

}  // namespace heddle::detail
