#include <fmt/core.h>

#include "kernels/kernel_handle.hpp"

namespace heddle {
namespace {

using namespace detail;

const KernelHandle& checked(const std::shared_ptr<const KernelHandle>& state) {
  if (!state) throw Error(ErrorCode::invalid_argument, "this Kernel holds no compiled kernel");
  return *state;
}

/// Nothing for an empty launch.
std::optional<Dim3> count_groups(const Grid& grid, Dim3 workgroup) {
  if (std::ranges::count(grid.size(), 0U) != 0) return std::nullopt;
  const bool in_threads = grid.unit() == Grid::Unit::threads;
  const auto count = [&](std::size_t axis, std::uint32_t size) {
    const std::uint64_t given = grid.size()[axis];
    const std::uint64_t groups = in_threads ? (given - 1) / size + 1 : given;
    // A kernel's ids have 32 bits.
    if (given > UINT32_MAX) {
      throw Error(ErrorCode::limit_exceeded,
                  fmt::format("{} {} on the {} axis pass the limit of {}", given,
                              in_threads ? "threads" : "workgroups", "xyz"[axis], UINT32_MAX));
    }
    return static_cast<std::uint32_t>(groups);
  };
  return Dim3{count(0, workgroup.x), count(1, workgroup.y), count(2, workgroup.z)};
}

void check_shared_memory(const CompiledKernel& kernel, std::uint32_t added) {
  if (added == 0) return;
  const std::string& name = kernel.definition.language();
  if (name == language::glsl || name == language::spirv || name == language::hlsl) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a kernel in {} cannot have its shared memory sized at launch", name));
  }
  const std::uint64_t total = std::uint64_t{kernel.shared_memory_size} + added;
  const std::uint32_t limit = kernel.loaded.channel->device.info().max_shared_memory_size;
  if (total > limit) {
    throw Error(
        ErrorCode::limit_exceeded,
        fmt::format("{} bytes of shared memory pass the device's limit of {}", total, limit));
  }
}

Event launch_kernel(const KernelHandle& kernel, const Grid& grid, ArgumentList arguments) {
  kernel.core->refuse_if_forked();
  // Enough for all but unusual kernels, which go on to the heap.
  std::array<std::byte, 8192> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::optional<BoundArguments> added;
  if (!arguments.empty()) added.emplace(kernel.arguments, &memory).apply(arguments);
  const BoundArguments& bound = added ? *added : kernel.arguments;
  std::pmr::vector<heddle_slot> slots(&memory);
  std::pmr::vector<BufferUse> buffers(&memory);
  bound.complete(slots, buffers);

  check_shared_memory(*kernel.compiled, grid.shared_memory_size());
  const std::optional<Dim3> groups = count_groups(grid, kernel.compiled->workgroup_size);
  if (!groups) return {};
  return plan_launch(kernel.core, kernel.loaded,
                     {slots, buffers, bound.scalars(), *groups, grid.shared_memory_size()});
}

}  // namespace

bool Kernel::valid() const noexcept {
  return state_ && !state_->core->forked() && !state_->loaded->channel->device.lost();
}

std::uint64_t Kernel::id() const { return checked(state_).compiled->id; }

KernelOrigin Kernel::origin() const { return checked(state_).origin; }

const KernelDefinition& Kernel::definition() const { return checked(state_).compiled->definition; }

const KernelConfiguration& Kernel::configuration() const {
  return checked(state_).compiled->configuration;
}

Device Kernel::device() const {
  const KernelHandle& kernel = checked(state_);
  return Internals::make_device(kernel.core, kernel.loaded->channel->device);
}

const Parameters& Kernel::parameters() const { return checked(state_).compiled->parameters; }

Dim3 Kernel::workgroup_size() const { return checked(state_).compiled->workgroup_size; }

std::uint32_t Kernel::subgroup_size() const { return checked(state_).compiled->subgroup_size; }

std::uint32_t Kernel::shared_memory_size() const {
  return checked(state_).compiled->shared_memory_size;
}

const TextPairs& Kernel::plan() const { return checked(state_).compiled->plan; }

Kernel Kernel::bind(ArgumentList arguments) const {
  auto bound = std::make_shared<KernelHandle>(checked(state_));
  concerning(bound->loaded->label, [&] { bound->arguments.apply(arguments); });
  return Internals::make_kernel(std::move(bound));
}

Event Kernel::launch(const Grid& grid, ArgumentList arguments) const {
  const KernelHandle& kernel = checked(state_);
  return concerning(kernel.loaded->label, [&] { return launch_kernel(kernel, grid, arguments); });
}

Event Kernel::launch(ArgumentList arguments) const {
  const std::optional<Dim3> grid = configuration().grid();
  if (!grid) {
    throw Error(ErrorCode::invalid_argument,
                state_->loaded->label + ": neither the launch nor the configuration gives a grid");
  }
  return launch(groups(*grid), arguments);
}

}  // namespace heddle
