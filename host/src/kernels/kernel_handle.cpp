#include "kernels/kernel_handle.hpp"

#include <fmt/core.h>

#include "graph/recorder.hpp"
#include "kernels/grid_part.hpp"

namespace heddle::detail {
namespace {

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

Region counts_region(const AnyBuffer& counts, const Core& core) {
  if (counts.size() != 3) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("the buffer of group counts has {} elements, and must have 3", counts.size()));
  }
  if (Internals::handle(counts)->core.get() != &core) {
    throw Error(ErrorCode::invalid_argument, "the group counts belong to another runtime");
  }
  return Internals::region(counts);
}

Event check_and_issue(const KernelHandle& kernel, const LaunchExtent& extent,
                      ArgumentList arguments, std::shared_ptr<Account> account) {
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

  Launch launch{slots, buffers, bound.scalars()};
  launch.account = std::move(account);
  const auto* partial = std::get_if<PartOfGrid>(&extent);
  if (const Grid* grid = partial != nullptr ? &partial->grid : std::get_if<Grid>(&extent)) {
    check_shared_memory(*kernel.compiled, grid->shared_memory_size());
    const std::optional<Dim3> groups = count_groups(*grid, kernel.compiled->workgroup_size);
    if (!groups) return {};
    launch.grid = *groups;
    launch.shared_memory_size = grid->shared_memory_size();
  } else {
    launch.counts = counts_region(*std::get<const AnyBuffer*>(extent), *kernel.core);
  }
  if (partial != nullptr) return issue_part(kernel, launch, *partial->part);
  return issue_launch(kernel.core->shared_from_this(), kernel.target, launch, bound.open_scalars());
}

}  // namespace

KernelPointer compile_on(const std::shared_ptr<Core>& core, Accelerator& device,
                         const KernelDefinition& definition,
                         const KernelConfiguration& configuration) {
  Meter& meter = *core->engine().meter;
  CompileRecord record{.kernel = definition.name(), .span = {meter_now()}};
  const auto report = [&](bool failed) {
    record.span.end = meter_now();
    record.failed = failed;
    meter.device(device.info()).record(record);
  };
  Compilation compilation;
  try {
    compilation = compile_kernel(*core, device, definition, configuration);
  } catch (const Error&) {
    report(true);
    throw;
  }
  record.origin = compilation.origin;
  report(false);

  const std::shared_ptr<const CompiledKernel>& kernel = compilation.kernel;
  const auto [x, y, z] = kernel->workgroup_size;
  // Its times say nothing of the same kernel unchecked, so they are kept apart.
  TextPairs plan = kernel->plan;
  if (kernel->checked) plan.insert(plan.begin(), {"strategy", "checked"});
  return std::make_shared<KernelHandle>(
      KernelHandle{.core = core.get(),
                   .compiled = kernel,
                   .target = {{kernel, &kernel->loaded},
                              &meter.kernel(device.info(), definition.name(), plan),
                              x * y * z},
                   .arguments = {kernel->parameters, device.info(), *core},
                   .origin = compilation.origin});
}

KernelPointer bind_arguments(const KernelHandle& kernel, ArgumentList arguments) {
  auto bound = std::make_shared<KernelHandle>(kernel);
  concerning(kernel.target.kernel->label, [&] { bound->arguments.apply(arguments); });
  return bound;
}

Event launch_on_device(const KernelHandle& kernel, const LaunchExtent& extent,
                       ArgumentList arguments, std::shared_ptr<Account> account) {
  return concerning(kernel.target.kernel->label,
                    [&] { return check_and_issue(kernel, extent, arguments, std::move(account)); });
}

}  // namespace heddle::detail
