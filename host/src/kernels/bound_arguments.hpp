#pragma once

#include <memory_resource>

#include "api/internals.hpp"
#include "schedule/launch.hpp"

namespace heddle::detail {

/// A parameter whose value came from a `Placeholder`.
struct OpenScalar {
  std::shared_ptr<const void> placeholder;
  Parameter parameter;
  /// Where its block starts among the launch's scalars.
  std::size_t block_offset = 0;

  /// Gives it another value.
  void store(const ValueContent& value, std::byte* scalars) const;
};

/// The arguments given to a kernel so far, checked and laid out as the device takes them. All its
/// memory comes from one resource, so a launch can keep it on the stack.
class BoundArguments {
 public:
  /// The three must outlive it.
  BoundArguments(const Parameters& parameters, const DeviceInfo& device, const Core& core);
  BoundArguments(const BoundArguments& other, std::pmr::memory_resource* memory);

  /// Adds the arguments of one call. Throws `invalid_argument` or `limit_exceeded`.
  void apply(ArgumentList arguments);

  /// Lays out the slots and buffers of a launch. Throws `invalid_argument` if a value is missing.
  void complete(std::pmr::vector<heddle_slot>& slots, std::pmr::vector<BufferUse>& buffers) const;

  [[nodiscard]] std::span<const std::byte> scalars() const noexcept { return scalars_; }
  [[nodiscard]] std::span<const OpenScalar> open_scalars() const noexcept { return open_; }

  /// The total size of the buffers.
  [[nodiscard]] std::uint64_t buffer_bytes() const noexcept;

 private:
  /// Which call gave a value, counting from 1; 0 for none.
  using Call = std::uint32_t;

  /// What one binding has been given: a buffer, or else values for the members of its views.
  struct Given {
    AnyBuffer buffer;
    Call buffer_call = 0;
    std::size_t first_member = 0;
    /// The block's place in `scalars_`, which it gets with its first value.
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  [[nodiscard]] std::size_t index_of(const Binding& binding) const;
  [[nodiscard]] std::span<const Call> calls_of(const Binding& binding, const View& view) const;
  [[nodiscard]] bool has_value(const Binding& binding) const;
  [[nodiscard]] Parameter next_by_position(const ValueContent& value, std::size_t& index) const;
  [[noreturn]] void refuse_missing() const;

  void give(const Parameter& parameter, const ValueContent& value);
  void give_buffer(const Binding& binding, const AnyBuffer& buffer);
  void give_values(const Parameter& parameter, const ValueContent& value);
  void close_scalars(const Binding& binding, Range bytes);
  void make_room(const Binding& binding);

  const Parameters& parameters_;
  const DeviceInfo& device_;
  const Core& core_;
  Call call_ = 0;
  std::pmr::vector<Given> given_;
  std::pmr::vector<Call> member_calls_;
  std::pmr::vector<std::byte> scalars_;
  std::pmr::vector<OpenScalar> open_;
};

}  // namespace heddle::detail
