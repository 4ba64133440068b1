// Turns what a queue says of its work into metrics, and into the costs that `auto` goes by.
#pragma once

#include "schedule/operation.hpp"

namespace heddle::detail {

/// A batch that has completed.
struct MeasuredBatch {
  std::span<Operation* const> operations;
  /// One of each for each command.
  std::span<const heddle_status> statuses;
  std::span<const heddle_interval> intervals;
  /// By the host's clock, from when the queue could start the batch.
  TimeSpan service;
  std::uint32_t queue = 0;
};

/// Records transfers, and leaves launches' times and all costs in their operations.
void measure_batch(const MeasuredBatch& batch, DeviceMeter& meter) noexcept;

/// Records the launches of an operation that is retiring, and charges its cost.
void record_end(const Operation& operation) noexcept;

}  // namespace heddle::detail
