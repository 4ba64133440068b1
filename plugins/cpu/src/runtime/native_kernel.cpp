#include "runtime/native_kernel.hpp"

#include <heddle/sdk/error.hpp>

#include "runtime/grid_job.hpp"

namespace heddle::cpu {
namespace {

static_assert(sizeof(BindingRange) == sizeof(heddle_native_slot) &&
              offsetof(BindingRange, size) == offsetof(heddle_native_slot, size));
static_assert(sizeof(std::atomic<std::uint32_t>) == sizeof(std::uint32_t));

void append_reason(void* text, const void* data, std::uint64_t size) noexcept {
  static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
}

}  // namespace

void NativeKernel::run(const Execution& execution) const {
  const EntryArguments& arguments = execution.arguments;
  std::optional<sdk::Error> failure;
  const auto run_groups = [&](std::byte*, std::uint32_t x_begin, std::uint32_t x_end,
                              std::uint32_t y, std::uint32_t z) {
    const heddle_native_call call{
        .struct_size = sizeof call,
        .group_count = x_end - x_begin,
        .first_group = {x_begin, y, z},
        .grid = {arguments.grid[0], arguments.grid[1], arguments.grid[2]},
        .slots = reinterpret_cast<const heddle_native_slot*>(arguments.bindings),
        .push_constants = {arguments.push_constants.data, arguments.push_constants.size},
        .stop = reinterpret_cast<const std::uint32_t*>(arguments.stop)};
    std::string reason;
    const heddle_sink sink{&reason, append_reason};
    const heddle_status status = function_.run(function_.context, &call, &sink);
    // The first to fail stops the rest, and alone writes the failure.
    if (status != HEDDLE_STATUS_OK && execution.stop.exchange(1) == 0)
      failure.emplace(status, reason);
  };
  GridJob job(execution, GroupNeeds{}, run_groups);
  execution.pool.run(job, execution.scratch);
  if (failure) throw std::move(*failure);
}

}  // namespace heddle::cpu
