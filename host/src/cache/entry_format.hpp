// The bytes of the cache's files, as docs/cache.md describes them.
#pragma once

#include "cache/keys.hpp"
#include "kernels/translation.hpp"

namespace heddle::detail {

/// Raise it with any change to what is stored, or to what a key covers.
inline constexpr std::uint32_t cache_format_version = 1;

struct UnsealedEntry {
  CacheKey key;
  std::string payload;
};

/// A whole file.
[[nodiscard]] std::string seal_entry(const CacheKey& key, const std::string& payload);

/// Nothing for a file that is damaged, is not an entry or is of another version.
[[nodiscard]] std::optional<UnsealedEntry> unseal_entry(std::string_view file);

/// A module's payload.
[[nodiscard]] std::string encode_translation(const Translation& translation);
[[nodiscard]] std::optional<Translation> decode_translation(std::string_view payload);

[[nodiscard]] std::string encode_parameters(const Parameters& parameters);

}  // namespace heddle::detail
