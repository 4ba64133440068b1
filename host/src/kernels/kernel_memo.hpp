#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace heddle::detail {

struct KernelHandle;

/// The kernels of `compile_once`. Finding one allocates nothing. Safe to use from any thread.
class KernelMemo {
 public:
  /// `scope` stands for a device, or is null for the configured one.
  [[nodiscard]] std::shared_ptr<const KernelHandle> find(const void* scope, std::string_view key);
  void keep(const void* scope, std::string_view key, std::shared_ptr<const KernelHandle> kernel);

 private:
  struct Entry {
    std::shared_ptr<const KernelHandle> kernel;
    std::uint64_t last_use = 0;
  };

  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view key) const {
      return std::hash<std::string_view>()(key);
    }
  };

  std::mutex mutex_;
  std::map<const void*, std::unordered_map<std::string, Entry, Hash, std::equal_to<>>> scopes_;
  std::uint64_t uses_ = 0;
};

}  // namespace heddle::detail
