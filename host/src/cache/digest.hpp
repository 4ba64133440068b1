#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::detail {

/// A 128-bit XXH3 hash. It guards against accidents; who may write an entry guards against the
/// rest.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Digest&) const = default;

  /// 32 digits, in lower case.
  [[nodiscard]] std::string hex() const;
};

[[nodiscard]] Digest digest_of(std::string_view bytes) noexcept;

}  // namespace heddle::detail
