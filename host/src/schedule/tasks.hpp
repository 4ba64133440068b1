// Plans work that belongs to no buffer. Each gives the event for its work.
#pragma once

#include <functional>

#include "schedule/operation.hpp"

namespace heddle::detail {

/// Runs `task` once `earlier`, which has an event, has ended.
[[nodiscard]] Event plan_continuation(Operation& earlier, std::function<void()> task);

[[nodiscard]] Event plan_compile(const std::shared_ptr<Core>& core, std::function<void()> task);

/// One event that stands for several, and reports their failures in their place.
[[nodiscard]] Event plan_whole(const std::shared_ptr<Core>& core, std::string_view label,
                               std::span<const Event> parts);

}  // namespace heddle::detail
