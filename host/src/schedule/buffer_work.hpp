// Plans what an application can do to a buffer. Each gives the event for its work.
#pragma once

#include "schedule/storage.hpp"

namespace heddle::detail {

using CorePointer = std::shared_ptr<Core>;

/// The word with which a device can fill the range in one command, if there is one.
[[nodiscard]] std::optional<std::uint32_t> fill_word(Range range,
                                                     std::span<const std::byte> pattern);

[[nodiscard]] Event plan_read(const CorePointer& core, Region region, std::span<std::byte> target);

/// With `snapshot`, `source` is copied at once.
[[nodiscard]] Event plan_write(const CorePointer& core, Region region,
                               std::span<const std::byte> source, bool snapshot);

[[nodiscard]] Event plan_fill(const CorePointer& core, Region region,
                              std::span<const std::byte> pattern);

[[nodiscard]] Event plan_copy(const CorePointer& core, Region source, Region target);

/// The operation opens once the host may use the region, and lasts until it is closed.
[[nodiscard]] Event plan_mapping(const CorePointer& core, Region region, bool writes, Need need);

/// With `Need::order` it succeeds even if a writer of the region failed.
[[nodiscard]] Event plan_sync(const CorePointer& core, Region region, Need need);

}  // namespace heddle::detail
