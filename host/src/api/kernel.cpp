#include "auto/auto_kernel.hpp"

namespace heddle {
namespace {

using namespace detail;

const KernelHandle& checked(const std::shared_ptr<const KernelHandle>& state) {
  if (!state) throw Error(ErrorCode::invalid_argument, "this Kernel holds no compiled kernel");
  return *state;
}

Event launch_kernel(const KernelHandle& kernel, const LaunchExtent& extent,
                    ArgumentList arguments) {
  return kernel.automatic ? launch_on_auto(kernel, extent, arguments)
                          : launch_on_device(kernel, extent, arguments);
}

}  // namespace

bool Kernel::valid() const noexcept {
  if (!state_ || state_->core->forked()) return false;
  return state_->automatic ? usable_candidates(*state_->automatic) != 0
                           : !state_->target.channel().device.lost();
}

std::uint64_t Kernel::id() const { return checked(state_).compiled->id; }

KernelOrigin Kernel::origin() const { return checked(state_).origin; }

const KernelDefinition& Kernel::definition() const { return checked(state_).compiled->definition; }

const KernelConfiguration& Kernel::configuration() const {
  return checked(state_).compiled->configuration;
}

Device Kernel::device() const {
  const KernelHandle& kernel = checked(state_);
  return Internals::make_device(core_, kernel.target.channel().device,
                                kernel.automatic ? kernel.automatic->device : nullptr);
}

const Parameters& Kernel::parameters() const { return checked(state_).compiled->parameters; }

Dim3 Kernel::workgroup_size() const { return checked(state_).compiled->workgroup_size; }

std::uint32_t Kernel::subgroup_size() const { return checked(state_).compiled->subgroup_size; }

std::uint32_t Kernel::shared_memory_size() const {
  return checked(state_).compiled->shared_memory_size;
}

const TextPairs& Kernel::plan() const { return checked(state_).compiled->plan; }

Kernel Kernel::bind(ArgumentList arguments) const {
  const KernelHandle& kernel = checked(state_);
  return Internals::make_kernel(core_, kernel.automatic ? bind_for_auto(kernel, arguments)
                                                        : bind_arguments(kernel, arguments));
}

Event Kernel::launch(const Grid& grid, ArgumentList arguments) const {
  return launch_kernel(checked(state_), grid, arguments);
}

Event Kernel::launch_indirect(const Buffer<const std::uint32_t>& group_counts,
                              ArgumentList arguments) const {
  return launch_kernel(checked(state_), &group_counts.any(), arguments);
}

Event Kernel::launch_part(const Grid& grid, const GridPart& part, ArgumentList arguments) const {
  return launch_kernel(checked(state_), PartOfGrid{grid, &part}, arguments);
}

Selection Kernel::select(const Grid& grid, ArgumentList arguments) const {
  const KernelHandle& kernel = checked(state_);
  if (kernel.automatic) return explain_auto(kernel, grid, arguments);
  return {.device = device(), .reason = "the kernel was compiled for it"};
}

Kernel PendingKernel::get() const {
  event_.wait();
  return kernel_ ? *kernel_ : Kernel();
}

Event Kernel::launch(ArgumentList arguments) const {
  const std::optional<Dim3> grid = configuration().grid();
  if (!grid) {
    throw Error(
        ErrorCode::invalid_argument,
        state_->target.kernel->label + ": neither the launch nor the configuration gives a grid");
  }
  return launch(groups(*grid), arguments);
}

}  // namespace heddle
