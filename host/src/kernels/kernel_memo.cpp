#include "kernels/kernel_memo.hpp"

#include <algorithm>

namespace heddle::detail {
namespace {

constexpr std::size_t memo_limit = 1024;

}  // namespace

std::shared_ptr<const KernelHandle> KernelMemo::find(const void* scope, std::string_view key) {
  const std::lock_guard lock(mutex_);
  auto& entries = scopes_[scope];
  const auto found = entries.find(key);
  if (found == entries.end()) return nullptr;
  found->second.last_use = ++uses_;
  return found->second.kernel;
}

void KernelMemo::keep(const void* scope, std::string_view key,
                      std::shared_ptr<const KernelHandle> kernel) {
  const std::lock_guard lock(mutex_);
  auto& entries = scopes_[scope];
  entries.insert_or_assign(std::string(key), Entry{std::move(kernel), ++uses_});
  if (entries.size() <= memo_limit) return;
  entries.erase(
      std::ranges::min_element(entries, {}, [](const auto& each) { return each.second.last_use; }));
}

}  // namespace heddle::detail
