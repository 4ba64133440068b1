#include "trace.hpp"

#include <algorithm>
#include <atomic>

#include <fmt/core.h>

#include <heddle/error.hpp>
#include <heddle/lambda/var.hpp>

namespace heddle::detail {
namespace {

/// A C++ loop that runs away while tracing reaches this within milliseconds.
constexpr std::size_t step_limit = 200'000;

/// An operator has nowhere else to find the kernel that it belongs to.
thread_local Trace* active_trace = nullptr;

std::uint32_t new_trace_number() {
  static std::atomic<std::uint32_t> last = 0;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

[[noreturn]] void refuse_step(const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, reason);
}

void assign_object(TraceId target, const TracedType& type, const std::byte* object) {
  if (type.kind == TracedType::Kind::number) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, object, type.size);
    if (bits == 0) return;
    trace(TraceOp::assign, nullptr, {target, trace(TraceOp::constant, &type, {}, bits)});
    return;
  }
  for (std::size_t i = 0; i < type.count; ++i) {
    if (type.kind == TracedType::Kind::array) {
      const TraceId index = trace(TraceOp::constant, type_of<int>, {}, i);
      assign_object(trace(TraceOp::element, type.element, {target, index}), *type.element,
                    object + i * type.element->size);
    } else {
      const TracedMember& member = type.members[i];
      assign_object(trace(TraceOp::member, member.type, {target}, member.offset), *member.type,
                    object + member.offset);
    }
  }
}

}  // namespace

std::uint32_t whole_of(std::span<const TraceStep> steps, std::uint32_t index) {
  while (steps[index].is_part()) index = steps[index].operands().front();
  return index;
}

Trace::Trace(std::pmr::memory_resource& memory)
    : memory_(memory),
      number_(new_trace_number()),
      steps_(&memory),
      homes_(&memory),
      open_(&memory) {
  if (active_trace != nullptr) refuse_step("a kernel cannot call parallel_for; use heddle::for_");
  steps_.reserve(512);
  homes_.reserve(512);
  open_.reserve(16);
  open_block(false);
  active_trace = this;
}

Trace::~Trace() {
  if (active_trace == this) active_trace = nullptr;
}

Trace& Trace::current() {
  if (active_trace == nullptr) {
    refuse_step("a heddle::Var, or a statement such as heddle::if_, is used outside a kernel");
  }
  return *active_trace;
}

std::uint32_t Trace::checked(TraceId id) const {
  if (id.trace != number_) refuse_step("a value from another kernel, or another call, is used");
  if (!std::ranges::binary_search(open_, homes_[id.index], {}, &Block::number)) {
    refuse_step(
        "a value is used after the end of the block that it was made in; declare a heddle::Var "
        "before the block, and assign to that");
  }
  return id.index;
}

void Trace::open_block(bool is_loop) { open_.push_back({++blocks_, is_loop, effects_}); }

void Trace::follow_structure(const TraceStep& step) {
  if (step.op == TraceOp::begin_else && effects_ == open_.back().effects_before) {
    refuse_step(
        "the body of an if_ does nothing. A C++ `return` leaves only that lambda; to end the "
        "invocation, call heddle::return_()");
  }
  ++effects_;
  switch (step.op) {
    case TraceOp::begin_if:
    case TraceOp::begin_loop: return open_block(step.op == TraceOp::begin_loop);
    case TraceOp::begin_else: open_.pop_back(); return open_block(false);
    case TraceOp::end_block: return open_.pop_back();
    case TraceOp::leave:
      if (sealed_ == 0) return;
      refuse_step(
          "an algorithm's lambda must give a value for every element, so it cannot call return_");
    case TraceOp::break_loop:
    case TraceOp::continue_loop:
      if (std::ranges::any_of(std::span(open_).subspan(sealed_), &Block::is_loop)) return;
      refuse_step("break_ or continue_ is outside any heddle::for_ or heddle::while_");
    default:
      if (step.is_atomic() && steps_[whole_of(steps_, step.operands()[0])].op != TraceOp::buffer) {
        refuse_step("an atomic operation needs an element of a buffer, and was given a local");
      }
  }
}

TraceId Trace::add(TraceOp op, const TracedType* type, std::initializer_list<TraceId> operands,
                   std::uint64_t literal) {
  if (steps_.size() == step_limit) {
    throw Error(
        ErrorCode::limit_exceeded,
        fmt::format("it has more than {} steps. A C++ loop is unrolled; heddle::for_ is not",
                    step_limit));
  }
  TraceStep step{.op = op, .type = type, .literal = literal};
  for (const TraceId operand : operands) {
    step.operand_slots.at(step.operand_count++) = checked(operand);
  }
  homes_.push_back(open_.back().number);
  steps_.push_back(step);
  if (step.has_effect()) follow_structure(step);
  return {static_cast<std::uint32_t>(steps_.size() - 1), number_};
}

void Trace::reopen(TraceId first, std::uint32_t count) {
  if (first.trace != number_) refuse_step("else_ is apart from its if_");
  for (std::uint32_t i = 0; i < count; ++i) {
    steps_[first.index + i].op = TraceOp::nothing;
    open_block(false);
  }
}

std::span<const TraceStep> Trace::finish() {
  active_trace = nullptr;
  if (open_.size() != 1) refuse_step("an exception left a block of the kernel unfinished");
  return steps_;
}

TraceId trace(TraceOp op, const TracedType* type, std::initializer_list<TraceId> operands,
              std::uint64_t literal) {
  return Trace::current().add(op, type, operands, literal);
}

TraceId trace_object(const TracedType& type, const void* object) {
  const TraceId variable = trace(TraceOp::zeros, &type);
  assign_object(variable, type, static_cast<const std::byte*>(object));
  return variable;
}

void seal_blocks(bool sealed) { Trace::current().seal(sealed); }

void* trace_memory(std::size_t size) { return Trace::current().memory().allocate(size); }

void reopen_blocks(TraceId first, std::uint32_t count) { Trace::current().reopen(first, count); }

}  // namespace heddle::detail
