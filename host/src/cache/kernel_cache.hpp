#pragma once

#include <functional>
#include <memory>

#include "settings/configuration.hpp"
#include "system/log.hpp"

namespace heddle::detail {

class DiskCache;
struct CachedModule;
struct CacheKey;
struct CompiledKernel;
struct Translation;

/// The results of each stage of a runtime's compiles. Modules and device code are kept in memory
/// and on disk, and loaded kernels in memory. Safe to use from any thread: those that want one
/// result share the work of making it. What a callback throws passes through, and is not kept.
class KernelCache {
 public:
  struct Loaded {
    std::shared_ptr<const CompiledKernel> kernel;
    std::size_t size = 0;  ///< Roughly, in bytes.
  };

  KernelCache(const Configuration& configuration, Log& log);
  ~KernelCache();

  /// A stored module that `is_current`, or else the one that `translate` gives.
  [[nodiscard]] std::shared_ptr<const CachedModule> module(
      const CacheKey& key, const std::function<bool(const Translation&)>& is_current,
      const std::function<Translation()>& translate);

  /// Hands `load` the stored code, or else what `generate` gives, and says which. Code that `load`
  /// refuses is dropped, and if it was stored it is generated anew.
  KernelOrigin load_code(const CacheKey& key, const std::function<std::string()>& generate,
                         const std::function<void(std::string_view code)>& load);

  /// The kernel that is kept, or else the one that `build` gives.
  [[nodiscard]] std::shared_ptr<const CompiledKernel> kernel(const CacheKey& key,
                                                             const std::function<Loaded()>& build);

  /// Kernels that are in use stay valid.
  void clear_memory();

  [[nodiscard]] const DiskCache& disk() const noexcept;

 private:
  struct Stores;
  std::unique_ptr<Stores> stores_;
};

}  // namespace heddle::detail
