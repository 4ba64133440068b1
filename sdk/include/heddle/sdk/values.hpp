#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::sdk {

using Bytes = std::vector<std::byte>;
using Dim3 = std::array<std::uint32_t, 3>;

struct Pair {
  std::string key;
  std::string value;

  bool operator==(const Pair&) const = default;
};

using Pairs = std::vector<Pair>;

/// The value of the first pair with this key.
[[nodiscard]] inline std::optional<std::string_view> find(const Pairs& pairs,
                                                          std::string_view key) {
  for (const Pair& pair : pairs) {
    if (pair.key == key) return pair.value;
  }
  return std::nullopt;
}

}  // namespace heddle::sdk
