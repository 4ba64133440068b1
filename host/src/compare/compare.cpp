// The launches of a comparison. One runs at a time, so that devices do not compete for memory.
#include <algorithm>

#include "differences.hpp"
#include "inputs.hpp"

namespace heddle {
namespace detail {
namespace {

/// Work that is ready to run on one device.
struct Trial {
  std::vector<Subject> subjects;
  std::function<Event(std::span<const AnyBuffer> copies)> launch;
};

using PrepareTrial = std::function<Trial(const Device&)>;

class Comparer {
 public:
  Comparer(std::span<const AnyBuffer> buffers, const CompareOptions& options)
      : inputs_(buffers), options_(options) {}

  void add(const Device& device, const PrepareTrial& prepare) {
    DeviceComparisonData result{.device = device};
    std::vector<BufferDifferenceData> variation;
    try {
      throw_if_stopped();
      const Trial trial = prepare(device);
      // Every device is judged by the reference's description.
      if (!reference_) subjects_ = trial.subjects;
      result.contents = run(trial, result);
      for (result.runs = 1; result.runs <= options_.repeats(); ++result.runs) {
        if (add_variation(result.contents, run(trial, result), variation)) ++result.varying_runs;
      }
    } catch (const Error& error) {
      if (error.is_usage_error()) throw;
      result.error = error;
    }
    for (std::size_t i = 0; i < result.contents.size(); ++i) {
      const std::span<const std::byte> own = result.contents[i];
      result.differences.emplace_back(find_differences(
          subjects_[i], reference_ ? reference_->contents(i) : own, own, options_));
    }
    for (BufferDifferenceData& each : variation) result.variation.emplace_back(std::move(each));
    const DeviceComparison& added = devices_.emplace_back(std::move(result));
    if (!reference_ && added.runs() > 0) reference_ = added;
  }

  [[nodiscard]] Comparison result() const { return Comparison(ComparisonData{devices_, options_}); }

 private:
  /// The bytes of each subject.
  using Outcome = std::vector<std::vector<std::byte>>;

  void throw_if_stopped() const {
    if (CompareOptionsData::of(options_).stop.stop_requested())
      throw Error(ErrorCode::cancelled, "the comparison was cancelled");
  }

  [[nodiscard]] Outcome run(const Trial& trial, const DeviceComparisonData& so_far) const {
    throw_if_stopped();
    const std::vector<AnyBuffer> copies = inputs_.copies(so_far.device.runtime());
    const CompareOptionsData& hooks = CompareOptionsData::of(options_);
    if (hooks.progress) hooks.progress(so_far.device, static_cast<std::uint32_t>(so_far.runs));
    trial.launch(copies).cancel_on(hooks.stop).wait();
    Outcome outcome;
    for (const Subject& subject : subjects_) {
      const AnyBuffer& copy = copies[subject.buffer];
      copy.read(outcome.emplace_back(copy.size_bytes()));
    }
    return outcome;
  }

  /// Folds one more run into `worst`, and says whether it differs from the first.
  bool add_variation(const Outcome& first, const Outcome& later,
                     std::vector<BufferDifferenceData>& worst) const {
    bool varies = false;
    for (std::size_t i = 0; i < subjects_.size(); ++i) {
      BufferDifferenceData next = find_differences(subjects_[i], first[i], later[i], options_);
      varies = varies || next.differing > 0;
      if (i == worst.size()) {
        worst.push_back(std::move(next));
        continue;
      }
      if (std::pair(next.beyond_tolerance, next.differing) >
          std::pair(worst[i].beyond_tolerance, worst[i].differing))
        std::swap(next, worst[i]);
      worst[i].largest.raise_to(next.largest);
    }
    return varies;
  }

  Inputs inputs_;
  const CompareOptions& options_;
  std::vector<Subject> subjects_;
  std::vector<DeviceComparison> devices_;
  std::optional<DeviceComparison> reference_;
};

Comparison compare_trials(const std::vector<Device>& devices, std::span<const AnyBuffer> buffers,
                          const CompareOptions& options, const PrepareTrial& prepare) {
  if (devices.empty()) throw Error(ErrorCode::invalid_argument, "compare needs a device");
  Comparer comparer(buffers, options);
  for (const Device& device : devices) comparer.add(device, prepare);
  return comparer.result();
}

std::vector<Argument> with_copies(std::span<const Argument> given,
                                  std::span<const AnyBuffer> copies) {
  std::vector<Argument> arguments;
  std::size_t next = 0;
  for (const Argument& each : given) {
    arguments.push_back(each);
    if (each.value.buffer() != nullptr) arguments.back().value = copies[next++];
  }
  return arguments;
}

}  // namespace
}  // namespace detail

Comparison compare(const std::vector<Device>& devices, const KernelDefinition& definition,
                   const KernelConfiguration& configuration, const Grid& grid,
                   ArgumentList arguments, const CompareOptions& options) {
  std::vector<AnyBuffer> buffers, stand_ins;
  for (const Argument& each : arguments) {
    if (each.value.buffer() != nullptr) buffers.push_back(*each.value.buffer());
  }
  stand_ins.resize(buffers.size());
  const auto can_check = [](const Device& device) { return device.info().has(Feature::checking); };
  const bool some_check = std::ranges::any_of(devices, can_check);

  return detail::compare_trials(devices, buffers, options, [&](const Device& device) {
    KernelConfiguration own = configuration;
    if (some_check && !can_check(device)) own.set_check(Check::off);
    const Kernel kernel = device.compile(definition, own);
    // The kernel has the best words for a wrong argument, and empty buffers fit every binding.
    static_cast<void>(kernel.bind(detail::with_copies(arguments, stand_ins)));
    return detail::Trial{detail::subjects_of(kernel, arguments),
                         [&, kernel](std::span<const AnyBuffer> copies) {
                           return kernel.launch(grid, detail::with_copies(arguments, copies));
                         }};
  });
}

Comparison compare(const std::vector<Device>& devices, const std::vector<AnyBuffer>& buffers,
                   const ComparedWork& work, const CompareOptions& options) {
  if (!work) throw Error(ErrorCode::invalid_argument, "compare needs work to run");
  if (std::ranges::all_of(buffers, &AnyBuffer::is_read_only))
    throw Error(ErrorCode::invalid_argument, "compare needs a buffer that is not read-only");
  // Work that wrote the originals would leave the copies alike, and so would always agree.
  std::vector<AnyMapping> write_locks;
  for (const AnyBuffer& buffer : buffers) write_locks.push_back(buffer.map(Access::read));
  return detail::compare_trials(devices, buffers, options, [&](const Device& device) {
    return detail::Trial{
        detail::subjects_of(buffers),
        [&work, device](std::span<const AnyBuffer> copies) { return work(device, copies); }};
  });
}

}  // namespace heddle
