#include "metrics/tallies.hpp"

#include "system/names.hpp"

namespace heddle::detail {
namespace {

/// A kernel with subgroups has lanes under "scalar" too, but runs them one by one.
ElementsDone elements_done(std::string_view strategy, std::uint32_t lanes) {
  if (strategy == scalar_strategy || lanes == 1) return ElementsDone::scalar;
  return lanes > 1 ? ElementsDone::vectorised : ElementsDone::unknown;
}

std::uint64_t& bytes_moved(DeviceMetrics& counts, TransferDirection direction) noexcept {
  switch (direction) {
    case TransferDirection::to_device: return counts.bytes_to_device;
    case TransferDirection::from_device: return counts.bytes_from_device;
    case TransferDirection::within_device: break;
  }
  return counts.bytes_within_device;
}

}  // namespace

KernelTally::KernelTally(const MeteredKernel& kernel, std::string device_id, Analysis& analysis,
                         TraceBuffer& trace)
    : identity_{.name = kernel.name.value_or("(other)"),
                .device = std::move(device_id),
                .strategy = kernel.strategy,
                .lanes = kernel.lanes,
                .threads = kernel.threads},
      device_(kernel.device),
      analysis_(analysis),
      source_(
          analysis.add_kernel({.strategy = lower_case(kernel.strategy), .workload = identity_.name},
                              kernel.name.has_value())),
      done_(elements_done(source_.names.strategy, kernel.lanes)),
      trace_(trace) {}

void KernelTally::record(const LaunchRecord& launch) noexcept {
  count(launch);
  if (launch.timed_by == TimedBy::nobody) return;
  if (launch.failed) {
    analysis_.record_failed_launch();
  } else if (launch.invocations) {
    analysis_.record_launch(source_, *launch.invocations, launch.span.length(), done_);
  }
  if (trace_.on()) trace_.add({device_, TracedLaunch{&identity_.name, launch}});
}

void KernelTally::count(const LaunchRecord& launch) noexcept {
  const bool timed = launch.timed_by != TimedBy::nobody;
  const std::chrono::nanoseconds time = launch.span.length();
  const std::lock_guard lock(mutex_);
  ++counts_.launches;
  if (launch.failed) {
    ++counts_.failures;
    if (timed) add_saturating(counts_.failed_time, time);
    return;
  }
  add_saturating(counts_.elements, launch.invocations.value_or(0));
  if (!timed) return;
  counts_.times.add(time);
  if (launch.timed_by == TimedBy::device) ++counts_.device_timed;
  if (launch.invocations) counts_.sized.add(*launch.invocations, time);
}

KernelMetrics KernelTally::snapshot() const {
  KernelMetrics result = identity_;
  const std::lock_guard lock(mutex_);
  const RunTotals& times = counts_.times.totals();
  result.launches = counts_.launches;
  result.failures = counts_.failures;
  result.failed_time = counts_.failed_time;
  result.timed_launches = times.runs;
  result.device_timed_launches = counts_.device_timed;
  result.total_time = times.total;
  result.mean_time = times.mean();
  result.least_time = times.least;
  result.most_time = times.most;
  result.median_time = counts_.times.percentile(50);
  result.p99_time = counts_.times.percentile(99);
  result.elements = counts_.elements;
  result.elements_per_second = counts_.sized.elements_per_second();
  return result;
}

void KernelTally::reset() {
  const std::lock_guard lock(mutex_);
  counts_ = {};
}

DeviceTally::DeviceTally(const DeviceInfo& info, std::uint32_t index, TraceBuffer& trace)
    : id_(info.id), index_(index), trace_(trace), counts_{.id = info.id, .name = info.name} {}

void DeviceTally::record(const TransferRecord& transfer) noexcept {
  const std::lock_guard lock(mutex_);
  ++counts_.transfers;
  if (transfer.failed) {
    ++counts_.transfer_failures;
  } else {
    add_saturating(bytes_moved(counts_, transfer.direction), transfer.bytes);
  }
  if (transfer.timed_by == TimedBy::nobody) return;
  add_saturating(counts_.transfer_time, transfer.span.length());
  if (trace_.on()) trace_.add({index_, transfer});
}

void DeviceTally::record(const CompileRecord& compile) noexcept {
  {
    const std::lock_guard lock(mutex_);
    // Whatever the origin that was hoped for, a failure is no hit.
    const bool missed = compile.failed || compile.origin == KernelOrigin::compiler;
    if (missed) {
      ++counts_.cache_misses;
    } else {
      ++(compile.origin == KernelOrigin::disk_cache ? counts_.disk_cache_hits
                                                    : counts_.memory_cache_hits);
    }
    if (compile.failed) ++counts_.compile_failures;
    add_saturating(missed ? counts_.compile_time : counts_.cache_hit_time, compile.span.length());
  }
  if (!trace_.on()) return;
  try {
    trace_.add({index_, TracedCompile{std::string(compile.kernel), compile.origin, compile.span,
                                      compile.failed}});
  } catch (const std::bad_alloc&) {
    trace_.lose();
  }
}

void DeviceTally::memory_taken(std::uint64_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  counts_.memory_in_use += bytes;
  counts_.peak_memory = std::max(counts_.peak_memory, counts_.memory_in_use);
  trace_memory();
}

void DeviceTally::memory_given_back(std::uint64_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  counts_.memory_in_use -= bytes;
  trace_memory();
}

void DeviceTally::set_idle_memory(std::uint64_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  if (counts_.idle_memory == bytes) return;
  counts_.idle_memory = bytes;
  trace_memory();
}

void DeviceTally::pool_hit() noexcept {
  const std::lock_guard lock(mutex_);
  ++counts_.pool_hits;
}

void DeviceTally::pool_miss() noexcept {
  const std::lock_guard lock(mutex_);
  ++counts_.pool_misses;
}

void DeviceTally::begin_trace() noexcept {
  const std::lock_guard lock(mutex_);
  if (counts_.memory_in_use != 0 || counts_.idle_memory != 0) trace_memory();
}

void DeviceTally::trace_memory() noexcept {
  if (!trace_.on()) return;
  trace_.add({index_, TracedMemory{meter_now(), counts_.memory_in_use, counts_.idle_memory}});
}

DeviceMetrics DeviceTally::snapshot() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

void DeviceTally::reset() {
  const std::lock_guard lock(mutex_);
  counts_ = {.id = std::move(counts_.id),
             .name = std::move(counts_.name),
             .memory_in_use = counts_.memory_in_use,
             .peak_memory = counts_.memory_in_use,
             .idle_memory = counts_.idle_memory};
}

}  // namespace heddle::detail
