// The value types that the other headers share.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::sdk {

/// A module or device code.
using Bytes = std::vector<std::byte>;

/// A size or a place, as x, y and z.
using Dim3 = std::array<std::uint32_t, 3>;

/// A named value, such as an option or a define.
struct Pair {
  std::string key;
  std::string value;

  bool operator==(const Pair&) const = default;
};

/// In order. A key may come more than once.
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
