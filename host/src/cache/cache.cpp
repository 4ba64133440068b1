#include <heddle/cache.hpp>

#include "api/core.hpp"
#include "cache/disk_cache.hpp"

namespace heddle {

CacheEntry::CacheEntry(detail::StoredEntry stored)
    : stored_(std::make_shared<detail::StoredEntry>(std::move(stored))) {}

CacheEntry::Kind CacheEntry::kind() const noexcept { return stored_->kind; }

const std::string& CacheEntry::path() const noexcept { return stored_->path; }

std::uint64_t CacheEntry::size_bytes() const noexcept { return stored_->size; }

std::chrono::system_clock::time_point CacheEntry::last_used() const noexcept {
  return stored_->last_used;
}

bool CacheEntry::valid() const noexcept { return stored_->valid; }

const std::string& CacheEntry::kernel() const noexcept { return stored_->kernel; }

const std::string& CacheEntry::device() const noexcept { return stored_->device; }

std::string_view to_string(CacheEntry::Kind kind) noexcept {
  return kind == CacheEntry::Kind::module ? "module" : "code";
}

Cache Runtime::cache() const { return Cache(core_); }

std::optional<std::string> Cache::directory() const {
  return core_->engine().cache.disk().folder_path();
}

std::uint64_t Cache::max_size() const { return core_->engine().cache.disk().max_size(); }

std::vector<CacheEntry> Cache::entries() const {
  std::vector<CacheEntry> all;
  for (detail::StoredEntry& stored : core_->engine().cache.disk().entries()) {
    all.push_back(CacheEntry(std::move(stored)));
  }
  return all;
}

std::size_t Cache::clear() const {
  detail::KernelCache& cache = core_->engine().cache;
  cache.clear_memory();
  return cache.disk().clear();
}

}  // namespace heddle
