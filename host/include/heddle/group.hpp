// Splits a loop or a kernel launch across several devices. docs/scaling.md is the guide.
#pragma once

#include <heddle/algorithms.hpp>

namespace heddle {

class GroupKernel;

namespace detail {
class Group;
struct GroupAccess;
class SplitArray;
}  // namespace detail

/// Devices of one runtime that share the rows of each launch. Cheap to copy and safe to share
/// between threads. Its work cannot be recorded in a graph.
class HEDDLE_API DeviceGroup {
 public:
  /// A device may be named twice, but not `auto`. For `weights`, see `set_weights`.
  explicit DeviceGroup(std::vector<Device> devices, std::vector<double> weights = {});
  DeviceGroup(const DeviceGroup&) = default;
  DeviceGroup& operator=(const DeviceGroup&) = default;

  /// In the order given, which is that of their rows.
  [[nodiscard]] const std::vector<Device>& devices() const noexcept;
  [[nodiscard]] Runtime runtime() const noexcept { return devices().front().runtime(); }

  /// Fixes the shares in proportion to one weight for each device, as far as memory allows. With
  /// no weights they follow measured throughput, and a launch may wait for earlier ones until they
  /// have settled.
  void set_weights(std::vector<double> weights) const;

  /// The fraction of the rows that each device has, for arrays like those of the latest launch.
  [[nodiscard]] std::vector<double> shares() const;

  /// Whether those have stopped moving.
  [[nodiscard]] bool settled() const;

  /// Compiles for every device. All must give the same workgroup size.
  [[nodiscard]] GroupKernel compile(const KernelDefinition& definition,
                                    const KernelConfiguration& configuration = {}) const;

 private:
  friend detail::GroupAccess;
  std::shared_ptr<detail::Group> state_;
};

/// How many rows on each side of its own a device may read.
struct Halo {
  std::size_t rows = 0;
};

/// A split buffer whose element and rank are known at run time. `SplitBuffer` documents the calls.
class HEDDLE_API AnySplitBuffer {
 public:
  AnySplitBuffer(const DeviceGroup& group, ElementType element,
                 std::span<const std::size_t> extents, Halo halo);
  AnySplitBuffer(const AnySplitBuffer&) = default;
  AnySplitBuffer& operator=(const AnySplitBuffer&) = default;

  [[nodiscard]] std::span<const std::size_t> extents() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;

  /// The span holds whole rows.
  void read(std::span<std::byte> target, std::size_t first_row = 0) const;
  void write(std::span<const std::byte> source, std::size_t first_row = 0) const;

  [[nodiscard]] Scalar reduce(Combiner combiner) const;

 private:
  friend detail::GroupAccess;
  std::shared_ptr<detail::SplitArray> state_;
};

/// A row-major array that is split along its outer dimension. Each device of the group holds only
/// its share of the rows and their halo. Copies share the elements, and are safe to use from any
/// thread.
template <Element T, std::size_t Rank = 1>
  requires(!std::is_const_v<T> && Rank >= 1 && Rank <= 3)
class SplitBuffer {
 public:
  using value_type = T;
  using Extents = std::array<std::size_t, Rank>;

  /// Zeros. Throws `out_of_memory` if the devices together cannot hold it.
  SplitBuffer(const DeviceGroup& group, const Extents& extents, Halo halo = {})
      : any_(group, element_type_of<T>, extents, halo) {}

  /// A copy of `values`, which has every element.
  SplitBuffer(const DeviceGroup& group, const Extents& extents, Halo halo,
              std::span<const T> values)
      : SplitBuffer(group, extents, halo) {
    if (values.size() != size()) {
      throw Error(ErrorCode::invalid_argument, "the values do not match a split buffer's extents");
    }
    write(values);
  }

  /// The same buffer, typed at run time.
  [[nodiscard]] const AnySplitBuffer& any() const noexcept { return any_; }

  /// The number of elements in all, and in one dimension below `Rank`.
  [[nodiscard]] std::size_t size() const noexcept { return any_.size(); }
  [[nodiscard]] std::size_t extent(std::size_t dimension) const noexcept {
    return any_.extents()[dimension];
  }

  /// Waits for what writes the buffer and gives its elements. Throws if that work failed.
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size());
    read(values);
    return values;
  }

  /// The same, for as many whole rows as `target` holds.
  void read(std::span<T> target, std::size_t first_row = 0) const {
    any_.read(std::as_writable_bytes(target), first_row);
  }

  /// Replaces whole rows. `source` has been consumed when it returns.
  void write(std::span<const T> source, std::size_t first_row = 0) const {
    any_.write(std::as_bytes(source), first_row);
  }

 private:
  AnySplitBuffer any_;
};

/// Declares a buffer that every device reads whole and none writes. A plain buffer that the kernel
/// only reads is taken the same way.
template <Element T>
[[nodiscard]] Buffer<const T> whole(const Buffer<T>& buffer) {
  return buffer;
}

/// Combines all the elements: each device its own, and then their results in the group's order.
template <WideNumber T, std::size_t Rank>
[[nodiscard]] T reduce(const SplitBuffer<T, Rank>& input, Combiner combiner = sum) {
  return input.any().reduce(combiner).template as<T>();
}

/// An axis of a grid.
enum class Axis { x, y, z };

/// How a kernel's buffers go with the axis along which its grid is split. A buffer is called by any
/// name that `Parameters::find` knows, and counted in the elements of the array in its block.
class HEDDLE_API GridSplit {
 public:
  explicit GridSplit(Axis axis) noexcept : axis_(axis) {}

  /// The invocations whose global id on the axis is `r` write only row `r` of the buffer, which is
  /// `elements` long, and read only that and its halo.
  GridSplit& by_row(std::string buffer, std::size_t elements = 1, Halo halo = {});

  /// The same for the workgroups whose id on the axis is `r`.
  GridSplit& by_workgroup(std::string buffer, std::size_t elements = 1, Halo halo = {});

 private:
  friend GroupKernel;
  struct Rule;
  HEDDLE_DETAIL_HIDDEN GridSplit& add(Rule rule);

  Axis axis_;
  /// The newest, which leads to the others.
  std::shared_ptr<const Rule> rules_;
};

/// A kernel compiled for every device of a group. Cheap to copy and safe to share between threads.
class HEDDLE_API GroupKernel {
 public:
  GroupKernel(const GroupKernel&) = default;
  GroupKernel& operator=(const GroupKernel&) = default;

  /// As `Kernel::launch`, with the ids and buffer lengths that one device would give. A buffer that
  /// `split` does not name is read whole, and it is an error if the kernel may write it.
  Event launch(const Grid& grid, const GridSplit& split, ArgumentList arguments = {}) const;

 private:
  friend DeviceGroup;
  struct State;
  explicit GroupKernel(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
};

/// On which group a `parallel_for` runs, and how. A `DeviceGroup` converts to one.
class HEDDLE_API GroupLoop {
 public:
  GroupLoop(const DeviceGroup& group, std::source_location site = std::source_location::current())
      : group_(group), loop_(group.runtime(), site) {}

  /// With the name, block and checking of `settings`, whose own device is ignored.
  GroupLoop(const DeviceGroup& group, Loop settings) : group_(group), loop_(std::move(settings)) {}

  /// What it was made from.
  [[nodiscard]] const DeviceGroup& group() const noexcept { return group_; }
  [[nodiscard]] const Loop& settings() const noexcept { return loop_; }

 private:
  DeviceGroup group_;
  Loop loop_;
};

namespace detail {

/// `splits` has an entry for each parameter, which is null unless that is a split buffer.
HEDDLE_API Event run_on_group(const DeviceGroup& group, const LoopCall& call,
                              std::span<const AnySplitBuffer* const> splits);

/// A split buffer is traced as a window, whose part each device's launch fills in.
template <class T>
const T& stand_in(const T& given) {
  return given;
}
template <class T, std::size_t Rank>
Window<T, Rank> stand_in(const SplitBuffer<T, Rank>& given) {
  Window<T, Rank> empty{};
  std::ranges::copy(given.any().extents(), empty.extents.begin());
  return empty;
}

template <class T>
const AnySplitBuffer* split_of(const T& /*given*/) {
  return nullptr;
}
template <class T, std::size_t Rank>
const AnySplitBuffer* split_of(const SplitBuffer<T, Rank>& given) {
  return &given.any();
}

/// The last of `given` is the body.
template <std::size_t Rank, class... Given>
Event group_loop(const GroupLoop& loop, const std::array<Range, Rank>& ranges, Given&... given) {
  const std::array<const AnySplitBuffer*, sizeof...(Given)> splits{split_of(given)...};
  const auto run = [&](const LoopCall& call) { return run_on_group(loop.group(), call, splits); };
  return with_last_first(
      [&](auto& body, const auto&... arguments) {
        return call_loop(run, loop.settings(), ranges, body, stand_in(arguments)...);
      },
      given...);
}

}  // namespace detail

/// As `parallel_for` on one device, with the first range split among the group. A `SplitBuffer` is
/// indexed as a whole array. For index `i` of the first range, the lambda may write its row `i` and
/// read the rows within its halo of `i`. It may write no other kind of buffer.
template <detail::NoRange... Given>
Event parallel_for(const GroupLoop& loop, Range range, Given&&... arguments_and_body) {
  return detail::group_loop(loop, std::array{range}, arguments_and_body...);
}
template <detail::NoRange... Given>
Event parallel_for(const GroupLoop& loop, Range outer, Range inner, Given&&... arguments_and_body) {
  return detail::group_loop(loop, std::array{outer, inner}, arguments_and_body...);
}
template <detail::NoRange... Given>
Event parallel_for(const GroupLoop& loop, Range outer, Range middle, Range inner,
                   Given&&... arguments_and_body) {
  return detail::group_loop(loop, std::array{outer, middle, inner}, arguments_and_body...);
}

}  // namespace heddle
