#include "cache/kernel_cache.hpp"

#include <heddle/error.hpp>

#include "cache/cached_module.hpp"
#include "cache/disk_cache.hpp"
#include "cache/entry_format.hpp"
#include "cache/memory_table.hpp"

namespace heddle::detail {
namespace {

/// For each table.
constexpr std::size_t max_cached_count = 1024;
constexpr std::size_t max_cached_size = std::size_t{64} << 20;

MemoryTable<CachedModule>::Made hold_module(Translation translation, std::string_view payload,
                                            bool is_new) {
  const auto module = std::make_shared<CachedModule>();
  module->translation = std::move(translation);
  module->digest = digest_of(payload);
  module->is_new = is_new;
  return {module, payload.size()};
}

}  // namespace

struct KernelCache::Stores {
  Stores(const CacheSettings& settings, Log& log) : disk(settings, log) {}

  DiskCache disk;
  MemoryTable<CachedModule> modules{max_cached_count, max_cached_size};
  MemoryTable<std::string> code{max_cached_count, max_cached_size};
  MemoryTable<CompiledKernel> kernels{max_cached_count, max_cached_size};
};

KernelCache::KernelCache(const Configuration& configuration, Log& log)
    : stores_(std::make_unique<Stores>(configuration.cache, log)) {}

KernelCache::~KernelCache() = default;

std::shared_ptr<const CachedModule> KernelCache::module(
    const CacheKey& key, const std::function<bool(const Translation&)>& is_current,
    const std::function<Translation()>& translate) {
  constexpr auto kind = CacheEntry::Kind::module;
  bool made_here = false;
  const auto make = [&] {
    made_here = true;
    if (const std::optional<std::string> payload = stores_->disk.read(key, kind)) {
      std::optional<Translation> stored = decode_translation(*payload);
      if (stored && is_current(*stored)) return hold_module(std::move(*stored), *payload, false);
    }
    Translation translation = translate();
    const std::string payload = encode_translation(translation);
    stores_->disk.write(key, kind, payload);
    return hold_module(std::move(translation), payload, true);
  };
  while (true) {
    auto found = stores_->modules.obtain(key.digest, make);
    if (made_here || is_current(found->translation)) return found;
    stores_->modules.discard(key.digest, found);
  }
}

KernelOrigin KernelCache::load_code(const CacheKey& key,
                                    const std::function<std::string()>& generate,
                                    const std::function<void(std::string_view code)>& load) {
  constexpr auto kind = CacheEntry::Kind::code;
  for (bool first_try = true;; first_try = false) {
    KernelOrigin origin = KernelOrigin::memory_cache;
    const auto code = stores_->code.obtain(key.digest, [&] {
      std::optional<std::string> bytes = first_try ? stores_->disk.read(key, kind) : std::nullopt;
      origin = bytes ? KernelOrigin::disk_cache : KernelOrigin::compiler;
      if (!bytes) stores_->disk.write(key, kind, bytes.emplace(generate()));
      const std::size_t size = bytes->size();
      return MemoryTable<std::string>::Made{std::make_shared<std::string>(std::move(*bytes)), size};
    });
    try {
      load(*code);
      return origin;
    } catch (const Error& error) {
      // These are no fault of the code's.
      if (error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::device_lost) throw;
      stores_->code.discard(key.digest, code);
      if (origin == KernelOrigin::compiler || !first_try) throw;
    }
  }
}

std::shared_ptr<const CompiledKernel> KernelCache::kernel(const CacheKey& key,
                                                          const std::function<Loaded()>& build) {
  return stores_->kernels.obtain(key.digest, [&] {
    Loaded loaded = build();
    return MemoryTable<CompiledKernel>::Made{std::move(loaded.kernel), loaded.size};
  });
}

void KernelCache::clear_memory() {
  stores_->kernels.clear();
  stores_->code.clear();
  stores_->modules.clear();
}

const DiskCache& KernelCache::disk() const noexcept { return stores_->disk; }

}  // namespace heddle::detail
