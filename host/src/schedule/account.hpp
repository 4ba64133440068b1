#pragma once

#include <atomic>
#include <cstdint>

namespace heddle::detail {

/// What some launches have cost. The transfers are those that brought their buffers to the device,
/// and all others of those buffers until the next launch on them.
struct Account {
  std::atomic<std::int64_t> launches = 0;
  std::atomic<std::int64_t> kernel_ns = 0;
  std::atomic<std::int64_t> transfer_ns = 0;
};

}  // namespace heddle::detail
