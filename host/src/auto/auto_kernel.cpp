#include "auto/auto_kernel.hpp"

#include "auto/tuner.hpp"
#include "graph/recorder.hpp"
#include "reports/checking.hpp"

namespace heddle::detail {
namespace {

/// Whether another device might succeed. A wrong call would fail on all.
bool is_peculiar_to_device(const Error& error) {
  return error.code() != ErrorCode::invalid_argument;
}

/// Calls `make(index)` for each candidate that has not refused already.
template <class Make>
std::shared_ptr<AutoKernel> for_each_candidate(AutoKernel base, const Make& make) {
  std::optional<Error> first_error;
  for (std::size_t i = 0; i < base.candidates.size(); ++i) {
    AutoKernel::Candidate& candidate = base.candidates[i];
    if (!candidate.refusal.empty()) continue;
    try {
      candidate.kernel = make(i);
    } catch (const Error& error) {
      if (!is_peculiar_to_device(error)) throw;
      candidate = {nullptr, error.what()};
      // A fault in the source matters more than another device's not taking its language.
      if (!first_error || error.code() == ErrorCode::compile_failed) first_error = error;
    }
  }
  const auto has_kernel = [](const AutoKernel::Candidate& each) { return each.kernel != nullptr; };
  if (std::ranges::none_of(base.candidates, has_kernel)) throw std::move(first_error).value();
  return std::make_shared<AutoKernel>(std::move(base));
}

/// A candidate that did not check would always be the fastest, and hide the faults.
void prefer_checking(AutoKernel& kernel, const Configuration& settings,
                     const KernelDefinition& definition, const KernelConfiguration& configuration) {
  std::vector<AutoKernel::Candidate> candidates;
  bool any_checks = false;
  for (const Accelerator* device : kernel.device->candidates) {
    const CheckSetting asked = check_asked(settings, device->info(), definition, configuration);
    std::string refusal = why_not_checked(asked, device->info()).value_or("");
    if (asked.level == Check::off) refusal = "the kernel is checked on another device";
    any_checks |= refusal.empty() && !device->lost();
    candidates.push_back({nullptr, std::move(refusal)});
  }
  if (any_checks) kernel.candidates = std::move(candidates);
}

const KernelHandle& first_kernel(const AutoKernel& kernel) {
  return *std::ranges::find_if(kernel.candidates, [](const AutoKernel::Candidate& each) {
            return each.kernel != nullptr;
          })->kernel;
}

KernelPointer handle_for(std::shared_ptr<const AutoKernel> kernel) {
  auto handle = std::make_shared<KernelHandle>(first_kernel(*kernel));
  handle->automatic = std::move(kernel);
  return handle;
}

Tuner::Size size_of_launch(const KernelHandle& kernel, const LaunchExtent& extent,
                           ArgumentList arguments) {
  std::uint64_t invocations = 0;
  if (const Grid* grid = std::get_if<Grid>(&extent)) {
    const auto [x, y, z] = grid->size();
    invocations = x * y * z * (grid->unit() == Grid::Unit::groups ? kernel.target.group_size : 1);
  }
  std::uint64_t bytes = kernel.arguments.buffer_bytes();
  for (const Argument& argument : arguments) {
    const AnyBuffer* buffer = Internals::content(argument.value).buffer;
    if (buffer != nullptr) bytes += buffer->size_bytes();
  }
  return {invocations, bytes};
}

}  // namespace

std::uint64_t usable_candidates(const AutoKernel& kernel) noexcept {
  std::uint64_t usable = 0;
  for (std::size_t i = 0; i < kernel.candidates.size(); ++i) {
    if (kernel.candidates[i].kernel && !kernel.device->candidates[i]->lost()) {
      usable |= std::uint64_t{1} << i;
    }
  }
  return usable;
}

KernelPointer compile_for_auto(const std::shared_ptr<Core>& core, const AutoDevice& device,
                               const KernelDefinition& definition,
                               const KernelConfiguration& configuration) {
  AutoKernel base{&device, std::vector<AutoKernel::Candidate>(device.candidates.size())};
  prefer_checking(base, core->engine().configuration, definition, configuration);
  auto kernel = for_each_candidate(std::move(base), [&](std::size_t i) {
    return compile_on(core, *device.candidates[i], definition, configuration);
  });
  kernel->tuner = core->engine().auto_devices.tuner_for(device, first_kernel(*kernel).compiled);
  return handle_for(std::move(kernel));
}

KernelPointer bind_for_auto(const KernelHandle& kernel, ArgumentList arguments) {
  const AutoKernel& unbound = *kernel.automatic;
  return handle_for(for_each_candidate(unbound, [&](std::size_t i) {
    return bind_arguments(*unbound.candidates[i].kernel, arguments);
  }));
}

Event launch_on_auto(const KernelHandle& kernel, const LaunchExtent& extent,
                     ArgumentList arguments) {
  kernel.core->refuse_if_forked();
  const AutoKernel& choices = *kernel.automatic;
  const Tuner::Size size = size_of_launch(kernel, extent, arguments);
  const bool recording = Recorder::of(*kernel.core) != nullptr;
  std::optional<Error> refusal;
  while (auto pick = choices.tuner->pick(size, usable_candidates(choices), recording)) {
    try {
      return launch_on_device(*choices.candidates[pick->candidate].kernel, extent, arguments,
                              std::move(pick->account));
    } catch (const Error& error) {
      // A launch that throws has run nothing, so another device may have it.
      if (!is_peculiar_to_device(error)) throw;
      choices.tuner->note_refusal(size, pick->candidate, error.what());
      refusal = error;
    }
  }
  if (refusal) throw std::move(*refusal);
  // Those that refused this size before may take it now. If all are lost, the first says so.
  const auto pick = choices.tuner->pick(size, usable_candidates(choices), recording);
  return launch_on_device(pick ? *choices.candidates[pick->candidate].kernel : kernel, extent,
                          arguments);
}

Selection explain_auto(const KernelHandle& kernel, const Grid& grid, ArgumentList arguments) {
  const AutoKernel& choices = *kernel.automatic;
  Tuner::Explanation explanation =
      choices.tuner->explain(size_of_launch(kernel, grid, arguments), usable_candidates(choices));
  Selection selection;
  for (std::size_t i = 0; i < choices.candidates.size(); ++i) {
    Accelerator& device = *choices.device->candidates[i];
    std::string& reason = explanation.reasons[i];
    if (i == explanation.candidate) {
      selection.device = Internals::make_device(kernel.core->shared_from_this(), device);
      selection.reason = std::move(reason);
      continue;
    }
    if (!choices.candidates[i].kernel) reason = choices.candidates[i].refusal;
    if (device.lost()) reason = "it has been lost";
    selection.passed_over.push_back({choices.device->info.id, device.info().id, std::move(reason)});
  }
  return selection;
}

}  // namespace heddle::detail
