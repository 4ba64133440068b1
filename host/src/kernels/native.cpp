#include "kernels/native.hpp"

#include <fmt/core.h>

#include <heddle/native_call.hpp>

#include "kernels/compile.hpp"
#include "kernels/layout.hpp"

namespace heddle {
namespace detail {

struct NativeFrame {
  const CompiledKernel& kernel;
  heddle_native_call call;

  static heddle_status run(void* context, const heddle_native_call* given,
                           const heddle_sink* error) noexcept {
    const auto fail = [error](std::string_view reason) {
      error->write(error->context, reason.data(), reason.size());
      return HEDDLE_STATUS_KERNEL_FAILED;
    };
    const NativeFrame frame{*static_cast<const CompiledKernel*>(context), read_growable(given)};
    try {
      frame.kernel.definition.native_function()(NativeCall(frame));
      return HEDDLE_STATUS_OK;
    } catch (const std::exception& thrown) {
      return fail(thrown.what());
    } catch (...) {
      return fail("its native function threw an unknown exception");
    }
  }

  [[noreturn]] static void refuse_use(std::string_view name, std::string_view reason) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("its native function asks for '{}', but {}", name, reason));
  }

  /// A binding that the source does not use is never given to a launch.
  [[nodiscard]] Parameter find(std::string_view name) const {
    const Parameter parameter = kernel.parameters.at(name);
    if (parameter.binding == nullptr) refuse_use(name, "that is a specialisation constant");
    if (parameter.binding->access == Access::none) refuse_use(name, "the source does not use it");
    return parameter;
  }

  [[nodiscard]] std::span<std::byte> bytes_of(const Binding& binding) const {
    if (binding.kind == Binding::Kind::push_constants) {
      return {static_cast<std::byte*>(const_cast<void*>(call.push_constants.data)),
              call.push_constants.size};
    }
    const heddle_native_slot& slot = call.slots[&binding - kernel.parameters.bindings.data()];
    return {static_cast<std::byte*>(slot.data), slot.size};
  }

  /// A uniform block's buffer may be too short, and then reads as zeros.
  void read(const Parameter& parameter, std::span<std::byte> target) const {
    const std::span<const std::byte> block = bytes_of(*parameter.binding);
    const auto source =
        block.subspan(std::min(block.size(), parameter.member ? parameter.member->offset : 0));
    std::ranges::copy(source.first(std::min(source.size(), target.size())), target.begin());
  }

  [[nodiscard]] std::size_t invocation(std::size_t axis, std::size_t groups_on) const {
    const auto [x, y, z] = kernel.workgroup_size;
    const std::size_t size = std::array{x, y, z}.at(axis);
    return (call.first_group[axis] + groups_on) * size;
  }
};

heddle_native_function native_function_of(CompiledKernel& kernel) noexcept {
  return {&kernel, NativeFrame::run};
}

}  // namespace detail

std::size_t NativeCall::begin(std::size_t axis) const { return frame_.invocation(axis, 0); }

std::size_t NativeCall::end(std::size_t axis) const {
  return frame_.invocation(axis, axis == 0 ? frame_.call.group_count : 1);
}

bool NativeCall::stopped() const noexcept {
  return __atomic_load_n(frame_.call.stop, __ATOMIC_RELAXED) != 0;
}

std::span<std::byte> NativeCall::bytes(std::string_view name, ElementType element,
                                       std::size_t alignment, bool writes) const {
  using detail::NativeFrame;
  const Binding& binding = *frame_.find(name).binding;
  if (writes && binding.access == Access::read) {
    NativeFrame::refuse_use(name, "the source does not write it, so its elements must be const");
  }
  if (!detail::element_fits(element, binding)) {
    NativeFrame::refuse_use(name, "that type does not fit " + detail::describe_views(binding));
  }
  const std::span<std::byte> all = frame_.bytes_of(binding);
  if (reinterpret_cast<std::uintptr_t>(all.data()) % alignment != 0) {
    NativeFrame::refuse_use(name, "the buffer is not aligned for that type");
  }
  return all;
}

Scalar NativeCall::number(std::string_view name) const {
  const Parameter parameter = frame_.find(name);
  const Field* member = parameter.member;
  if (member == nullptr || member->kind != Field::Kind::number ||
      member->rows * member->columns != 1) {
    detail::NativeFrame::refuse_use(name, "that is not one number");
  }
  std::array<std::byte, sizeof(std::uint64_t)> bits{};
  frame_.read(parameter, std::span(bits).first(size_of(member->scalar)));
  return Scalar::load(member->scalar, bits.data());
}

void NativeCall::copy_value(std::string_view name, std::span<std::byte> target) const {
  const Parameter parameter = frame_.find(name);
  const Binding::Kind kind = parameter.binding->kind;
  const bool fits = parameter.member != nullptr
                        ? detail::size_fits(target.size(), *parameter.member, kind)
                        : parameter.view && detail::size_fits(target.size(), *parameter.view, kind);
  if (!fits) detail::NativeFrame::refuse_use(name, "that type has another size");
  frame_.read(parameter, target);
}

}  // namespace heddle
