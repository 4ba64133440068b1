#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include <heddle/lambda/trace.hpp>

namespace heddle::detail {

/// It has no padding, so the bytes of a trace's steps tell it from any other.
struct TraceStep {
  TraceOp op = TraceOp::nothing;
  std::uint32_t operand_count = 0;
  std::array<std::uint32_t, 4> operand_slots{};
  const TracedType* type = nullptr;
  std::uint64_t literal = 0;

  [[nodiscard]] std::span<const std::uint32_t> operands() const {
    return {operand_slots.data(), operand_count};
  }

  /// Whether it refers to a part of its first operand.
  [[nodiscard]] bool is_part() const { return op == TraceOp::member || op == TraceOp::element; }
  [[nodiscard]] bool is_atomic() const {
    return op >= TraceOp::atomic_add && op <= TraceOp::atomic_compare_exchange;
  }
  /// Whether it changes anything, or where the kernel goes.
  [[nodiscard]] bool has_effect() const {
    return is_atomic() || (op >= TraceOp::assign && op <= TraceOp::leave) ||
           (op >= TraceOp::print_format && op <= TraceOp::print);
  }
};
static_assert(std::has_unique_object_representations_v<TraceStep>);

/// The variable or buffer that a step is a part of, or the step itself.
[[nodiscard]] std::uint32_t whole_of(std::span<const TraceStep> steps, std::uint32_t index);

/// While it lives, it takes the steps that its thread makes.
class Trace {
 public:
  explicit Trace(std::pmr::memory_resource& memory);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  [[nodiscard]] static Trace& current();

  TraceId add(TraceOp op, const TracedType* type, std::initializer_list<TraceId> operands,
              std::uint64_t literal);
  void seal(bool sealed) noexcept { sealed_ = sealed ? open_.size() : 0; }
  void reopen(TraceId first, std::uint32_t count);
  [[nodiscard]] std::pmr::memory_resource& memory() const noexcept { return memory_; }

  /// Takes no more steps.
  [[nodiscard]] std::span<const TraceStep> finish();

 private:
  struct Block {
    /// Rises with each block, so the open ones are sorted by it.
    std::uint32_t number = 0;
    bool is_loop = false;
    std::uint32_t effects_before = 0;
  };

  [[nodiscard]] std::uint32_t checked(TraceId id) const;
  void open_block(bool is_loop);
  void follow_structure(const TraceStep& step);

  std::pmr::memory_resource& memory_;
  std::uint32_t number_;
  std::pmr::vector<TraceStep> steps_;
  /// The number of the block that each step was made in.
  std::pmr::vector<std::uint32_t> homes_;
  std::pmr::vector<Block> open_;
  /// How many of the open blocks must not be left.
  std::size_t sealed_ = 0;
  std::uint32_t blocks_ = 0;
  std::uint32_t effects_ = 0;
};

}  // namespace heddle::detail
