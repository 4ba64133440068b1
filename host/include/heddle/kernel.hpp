#pragma once

#include <heddle/arguments.hpp>
#include <heddle/kernel_configuration.hpp>

namespace heddle {

class Device;
struct Selection;

namespace detail {
class Core;
struct KernelHandle;
}  // namespace detail

/// Where a compile got its code.
enum class KernelOrigin {
  compiler,      ///< It was not cached.
  memory_cache,  ///< This runtime had it, or was compiling it on another thread.
  disk_cache     ///< An earlier runtime left it on disk.
};

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(KernelOrigin origin) noexcept;

/// Bytes of the buffer that a parameter is given. Those past its end are ignored.
struct TouchedBytes {
  std::string parameter;  ///< By any name that `Parameters::find` knows.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Access access = Access::read_write;
};

/// A box of a grid's workgroups, and what they use.
struct GridPart {
  Dim3 first{0, 0, 0};
  Dim3 count;
  /// Of a buffer that is named here, only these bytes are brought to the device and ordered against
  /// other work. Reading any other gives some value, and writing one leaves it undefined.
  std::vector<TouchedBytes> touched{};
};

/// A kernel compiled for one device. Immutable, cheap to copy and safe to share between threads.
class HEDDLE_API Kernel {
 public:
  /// No kernel. Every call but `valid` throws `invalid_argument`.
  Kernel() noexcept = default;
  Kernel(const Kernel&) = default;
  Kernel(Kernel&&) noexcept = default;
  Kernel& operator=(Kernel other) noexcept {
    core_.swap(other.core_);
    state_.swap(other.state_);
    return *this;
  }

  /// False for no kernel, once its device has been lost, and in a forked child.
  [[nodiscard]] bool valid() const noexcept;

  /// Above 0. Two kernels of one runtime have the same id only if they are copies, or the second
  /// compile was the same as the first and found it in the memory cache.
  [[nodiscard]] std::uint64_t id() const;

  /// Whether the call that gave this kernel had to compile it.
  [[nodiscard]] KernelOrigin origin() const;

  /// The definition's.
  [[nodiscard]] const std::string& name() const { return definition().name(); }
  [[nodiscard]] const std::string& source() const { return definition().source(); }
  [[nodiscard]] const std::string& entry_point() const { return definition().entry_point(); }

  /// What it was compiled from, with and for.
  [[nodiscard]] const KernelDefinition& definition() const;
  [[nodiscard]] const KernelConfiguration& configuration() const;
  [[nodiscard]] Device device() const;

  /// What it takes.
  [[nodiscard]] const Parameters& parameters() const;

  /// The sizes that it got. The subgroup size is 0 on a device without subgroups.
  [[nodiscard]] Dim3 workgroup_size() const;
  [[nodiscard]] std::uint32_t subgroup_size() const;
  [[nodiscard]] std::uint32_t shared_memory_size() const;

  /// How the backend runs it. Well-known keys are "strategy", "lanes", "threads" and any number of
  /// "note", each a remark that starts with "file:line: ".
  [[nodiscard]] const TextPairs& plan() const;

  /// The same kernel with some or all arguments checked and fixed, for many launches. A later
  /// `bind` or `launch` gives the rest, and may replace these by name.
  [[nodiscard]] Kernel bind(ArgumentList arguments) const;

  /// Checks the arguments and queues the kernel behind earlier work on the same elements. Values
  /// are copied before it returns. A wrong call or a passed limit throws; a failure while running
  /// comes through the event.
  Event launch(const Grid& grid, ArgumentList arguments = {}) const;

  /// The same, over the configuration's grid.
  Event launch(ArgumentList arguments = {}) const;

  /// The same, over as many workgroups as a buffer of three numbers says on x, y and z once earlier
  /// work has written it. The call does not wait for that.
  Event launch_indirect(const Buffer<const std::uint32_t>& group_counts,
                        ArgumentList arguments = {}) const;

  /// Runs only a part of the grid, with the ids and buffer lengths of the whole. A part with no
  /// workgroups only checks the arguments and fetches what it touches. A graph cannot record it.
  Event launch_part(const Grid& grid, const GridPart& part, ArgumentList arguments = {}) const;

  /// Where the next such launch would run. For a kernel of the `auto` device it gives the measured
  /// times behind the choice. Nothing is launched.
  [[nodiscard]] Selection select(const Grid& grid, ArgumentList arguments = {}) const;

 private:
  friend detail::Internals;
  /// First, so that it is let go of last.
  std::shared_ptr<detail::Core> core_;
  std::shared_ptr<const detail::KernelHandle> state_;
};

/// A kernel that is being compiled on another thread. Cheap to copy and safe to share.
class HEDDLE_API PendingKernel {
 public:
  /// No compile; `get` gives no kernel.
  PendingKernel() noexcept = default;

  /// The end of the compile. Cancelling stops one that has not begun.
  [[nodiscard]] const Event& event() const noexcept { return event_; }

  /// Waits for the kernel, or throws what `compile` would have.
  [[nodiscard]] Kernel get() const;

 private:
  friend detail::Internals;
  Event event_;
  std::shared_ptr<const Kernel> kernel_;
};

}  // namespace heddle
