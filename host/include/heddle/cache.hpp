// The compiled kernels that are kept on disk from one run to the next.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/export.hpp>

namespace heddle {

class Cache;
class Runtime;

namespace detail {
class Core;
struct StoredEntry;
}  // namespace detail

/// One file of the cache, as it was when it was listed. Cheap to copy.
class HEDDLE_API CacheEntry {
 public:
  /// Later releases may add kinds.
  enum class Kind {
    module,  ///< A translated source, with its parameters.
    code     ///< A module compiled with one configuration.
  };

  CacheEntry(const CacheEntry&) = default;
  CacheEntry& operator=(const CacheEntry&) = default;

  /// What it holds.
  [[nodiscard]] Kind kind() const noexcept;

  /// The file, and its size.
  [[nodiscard]] const std::string& path() const noexcept;
  [[nodiscard]] std::uint64_t size_bytes() const noexcept;

  /// When it was last written or read by a compile.
  [[nodiscard]] std::chrono::system_clock::time_point last_used() const noexcept;

  /// False for one that is damaged, foreign or of another version of the format.
  [[nodiscard]] bool valid() const noexcept;

  /// The kernel's name and the `DeviceInfo::id` of the compile that wrote it. Empty unless `valid`.
  [[nodiscard]] const std::string& kernel() const noexcept;
  [[nodiscard]] const std::string& device() const noexcept;

 private:
  friend Cache;
  HEDDLE_DETAIL_HIDDEN explicit CacheEntry(detail::StoredEntry stored);
  std::shared_ptr<const detail::StoredEntry> stored_;
};

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(CacheEntry::Kind kind) noexcept;

/// This user's part of the cache directory, from `Runtime::cache`. Cheap to copy and safe to use
/// while other threads and processes compile. It works even where `cache.disk` is false.
class HEDDLE_API Cache {
 public:
  Cache(const Cache&) = default;
  Cache& operator=(const Cache&) = default;

  /// The subfolder of `cache.directory` that holds this user's entries, which may not exist yet.
  /// Nothing if there is no such setting.
  [[nodiscard]] std::optional<std::string> directory() const;

  /// `cache.max_size`, in bytes.
  [[nodiscard]] std::uint64_t max_size() const;

  /// Reads and checks every entry. The most recently used is first. Throws `unreadable_file` if the
  /// folder cannot be read or is not trusted.
  [[nodiscard]] std::vector<CacheEntry> entries() const;

  /// Removes every entry and gives their number. The runtime's memory cache is emptied too; kernels
  /// in use stay valid. Throws `unreadable_file` if the folder cannot be changed or is not trusted.
  std::size_t clear() const;

 private:
  friend Runtime;
  explicit Cache(std::shared_ptr<detail::Core> core) : core_(std::move(core)) {}
  std::shared_ptr<detail::Core> core_;
};

}  // namespace heddle
