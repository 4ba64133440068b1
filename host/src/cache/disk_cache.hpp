#pragma once

#include <atomic>

#include <heddle/cache.hpp>
#include <heddle/error.hpp>

#include "cache/keys.hpp"
#include "cache/private_folder.hpp"
#include "settings/configuration.hpp"
#include "system/log.hpp"

namespace heddle::detail {

/// What a `CacheEntry` holds.
struct StoredEntry {
  std::string path;
  CacheEntry::Kind kind = CacheEntry::Kind::module;
  std::uint64_t size = 0;
  std::chrono::system_clock::time_point last_used;
  bool valid = false;
  std::string kernel;
  std::string device;
};

/// This user's entries, which any number of threads and processes share. Nobody takes a lock, so a
/// process that is killed or stopped holds up no other. The folder is opened for each call, so it
/// may be removed at any time.
class DiskCache {
 public:
  DiskCache(CacheSettings settings, Log& log);

  /// These two do not fail: trouble with the disk is a miss, and is logged.
  [[nodiscard]] std::optional<std::string> read(const CacheKey& key, CacheEntry::Kind kind);
  void write(const CacheKey& key, CacheEntry::Kind kind, const std::string& payload);

  /// As in `Cache`.
  [[nodiscard]] std::optional<std::string> folder_path() const;
  [[nodiscard]] std::uint64_t max_size() const noexcept { return settings_.max_size; }
  [[nodiscard]] std::vector<StoredEntry> entries() const;
  [[nodiscard]] std::size_t clear() const;

 private:
  [[nodiscard]] bool takes(const CacheKey& key) const noexcept;
  [[nodiscard]] std::optional<PrivateFolder> find_folder() const;
  void store(const std::string& name, std::string_view file) const;
  void evict(const PrivateFolder& folder, const OpenFile& tally) const;
  void warn(const Error& error);

  const CacheSettings settings_;
  const std::string user_folder_;
  /// In the tally's units: where eviction starts, and where it stops.
  const std::uint64_t full_;
  const std::uint64_t roomy_;
  Log& log_;
  std::atomic<bool> warned_ = false;
};

}  // namespace heddle::detail
