// Runs one launch on several devices, and several times on each, and says where the results differ.
// docs/comparing.md is the guide.
#pragma once

#include <heddle/device.hpp>

namespace heddle {

namespace detail {
struct CompareOptionsData;
struct NumberDifferenceData;
struct BufferDifferenceData;
struct DeviceComparisonData;
struct ComparisonData;
}  // namespace detail

/// How to compare. A value: copies are cheap and independent.
class HEDDLE_API CompareOptions {
 public:
  CompareOptions();
  CompareOptions(const CompareOptions&) = default;
  CompareOptions& operator=(const CompareOptions&) = default;

  /// Two finite floats that differ are tolerated if any one of their errors is within its
  /// tolerance. Integers never are. All three are 0 by default, and none may be negative.
  [[nodiscard]] double absolute_tolerance() const noexcept;
  [[nodiscard]] double relative_tolerance() const noexcept;
  [[nodiscard]] std::uint64_t ulp_tolerance() const noexcept;
  CompareOptions& set_absolute_tolerance(double error);
  CompareOptions& set_relative_tolerance(double error);
  CompareOptions& set_ulp_tolerance(std::uint64_t error);

  /// The launches on each device after its first; 3 by default.
  [[nodiscard]] std::uint32_t repeats() const noexcept;
  CompareOptions& set_repeats(std::uint32_t count);

  /// The most places that a `BufferDifference` lists; 5 by default.
  [[nodiscard]] std::size_t max_places() const noexcept;
  CompareOptions& set_max_places(std::size_t count);

  /// Once it is stopped, the launch under way is cancelled and no more are made. The devices that
  /// had not finished have the error `cancelled`.
  CompareOptions& set_stop_token(std::stop_token token);

  /// Called on the caller's thread before each launch, when all earlier ones have ended. A device's
  /// first run is 0.
  CompareOptions& set_progress(std::function<void(const Device& device, std::uint32_t run)> tell);

 private:
  friend detail::CompareOptionsData;
  std::shared_ptr<const detail::CompareOptionsData> data_;
};

/// One number that differs. Like the other results, it is cheap to copy and never changes.
class HEDDLE_API NumberDifference {
 public:
  HEDDLE_DETAIL_HIDDEN explicit NumberDifference(detail::NumberDifferenceData data);
  NumberDifference(const NumberDifference&) = default;
  NumberDifference& operator=(const NumberDifference&) = default;

  /// The index of its element, or 0 in a member that is no array.
  [[nodiscard]] std::uint64_t index() const noexcept;

  /// As the kernel would spell it, from the block's member on: "bodies[7].velocity.y".
  [[nodiscard]] const std::string& path() const noexcept;

  /// In bytes, from the start of the argument.
  [[nodiscard]] std::uint64_t offset() const noexcept;

  /// The value in the run that is compared against, and the value here.
  [[nodiscard]] Scalar expected() const noexcept;
  [[nodiscard]] Scalar found() const noexcept;

  /// Whether it is within the tolerance.
  [[nodiscard]] bool tolerated() const noexcept;

 private:
  std::shared_ptr<const detail::NumberDifferenceData> data_;
};

/// How one written buffer differs between two runs. An element is an entry of an array in its
/// block, or a member that is no array. Padding is ignored, every NaN equals every other, and -0
/// equals 0.
class HEDDLE_API BufferDifference {
 public:
  HEDDLE_DETAIL_HIDDEN explicit BufferDifference(detail::BufferDifferenceData data);
  BufferDifference(const BufferDifference&) = default;
  BufferDifference& operator=(const BufferDifference&) = default;

  /// The argument's name, or for one by position the binding's.
  [[nodiscard]] const std::string& name() const noexcept;

  /// How many elements it has, how many of them differ, and how many by more than the tolerance.
  [[nodiscard]] std::uint64_t elements() const noexcept;
  [[nodiscard]] std::uint64_t differing() const noexcept;
  [[nodiscard]] std::uint64_t beyond_tolerance() const noexcept;

  /// The largest errors. A relative one is a fraction of the expected value, and so infinite where
  /// that is 0. ULP are steps from one number of the type to the next, so for integers they are the
  /// exact difference. Against a NaN or an infinity, the errors are infinite and `UINT64_MAX`.
  [[nodiscard]] double max_absolute_error() const noexcept;
  [[nodiscard]] double max_relative_error() const noexcept;
  [[nodiscard]] std::uint64_t max_ulp_error() const noexcept;

  /// The first few numbers that are beyond the tolerance, and then, if there is room, the first few
  /// that are within it.
  [[nodiscard]] const std::vector<NumberDifference>& places() const noexcept;

 private:
  std::shared_ptr<const detail::BufferDifferenceData> data_;
};

/// What one device did.
class HEDDLE_API DeviceComparison {
 public:
  HEDDLE_DETAIL_HIDDEN explicit DeviceComparison(detail::DeviceComparisonData data);
  DeviceComparison(const DeviceComparison&) = default;
  DeviceComparison& operator=(const DeviceComparison&) = default;

  /// Which one.
  [[nodiscard]] const Device& device() const noexcept;

  /// Why the kernel did not compile or a launch failed. What earlier launches showed is kept.
  [[nodiscard]] const std::optional<Error>& error() const noexcept;

  /// The launches that succeeded, and how many of them differ from the first at all.
  [[nodiscard]] std::uint64_t runs() const noexcept;
  [[nodiscard]] std::uint64_t varying_runs() const noexcept;

  /// Its first run against the reference's, for each written buffer in the order of the arguments.
  /// For the reference itself nothing differs. Empty if it has no run.
  [[nodiscard]] const std::vector<BufferDifference>& differences() const noexcept;

  /// Its later runs against its own first, likewise. The counts and places are those of the run
  /// that differs most, and the errors the largest of any. Empty with fewer than two runs.
  [[nodiscard]] const std::vector<BufferDifference>& variation() const noexcept;

  /// What its first run left in the buffer of `differences()[buffer]`.
  [[nodiscard]] std::span<const std::byte> contents(std::size_t buffer) const;

  /// Whether it has no error, and no difference or variation beyond the tolerance.
  [[nodiscard]] bool agrees() const noexcept;

 private:
  std::shared_ptr<const detail::DeviceComparisonData> data_;
};

/// What `compare` found.
class HEDDLE_API Comparison {
 public:
  HEDDLE_DETAIL_HIDDEN explicit Comparison(detail::ComparisonData data);
  Comparison(const Comparison&) = default;
  Comparison& operator=(const Comparison&) = default;

  /// In the order given.
  [[nodiscard]] const std::vector<DeviceComparison>& devices() const noexcept;

  /// The one that the others are compared against: the first on which a launch succeeded, or null.
  [[nodiscard]] const DeviceComparison* reference() const noexcept;

  /// Whether every device does.
  [[nodiscard]] bool agrees() const noexcept;

  /// All of it for people, in whole lines. Of an error it gives only the first.
  [[nodiscard]] std::string message() const;

 private:
  std::shared_ptr<const detail::ComparisonData> data_;
};

/// Compiles the kernel for each device and launches it there, each time on fresh copies of the
/// buffers, which overlap as the originals do. The originals are only read. It blocks. The devices
/// may belong to different runtimes. A wrong call throws; any other error is that device's result.
/// If the configuration asks for checking and some device can check, the rest run unchecked.
[[nodiscard]] HEDDLE_API Comparison compare(const std::vector<Device>& devices,
                                            const KernelDefinition& definition,
                                            const KernelConfiguration& configuration,
                                            const Grid& grid, ArgumentList arguments,
                                            const CompareOptions& options = {});

/// What `compare` runs in place of one launch. It gives the event of its last step.
using ComparedWork = std::function<Event(const Device& device, std::span<const AnyBuffer> copies)>;

/// The same for any work, such as lambda kernels. Each buffer that is not read-only is compared by
/// its element type, or byte by byte if that has no scalar type. They are called "buffer0" and on.
/// The work must write the copies: the originals are mapped for reading until it returns.
[[nodiscard]] HEDDLE_API Comparison compare(const std::vector<Device>& devices,
                                            const std::vector<AnyBuffer>& buffers,
                                            const ComparedWork& work,
                                            const CompareOptions& options = {});

}  // namespace heddle
