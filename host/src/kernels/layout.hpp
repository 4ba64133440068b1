// Questions about how a kernel lays out its data. None of them allocates.
#pragma once

#include <span>

#include <heddle/any_buffer.hpp>

namespace heddle::detail {

/// Calls `visit(Component)` for each number of a field that lies at `offset`, in the order of
/// `Field::components`.
template <class Visit>
void for_each_component(const Field& field, std::uint64_t offset, const Visit& visit) {
  if (field.kind == Field::Kind::number) {
    for (std::uint64_t column = 0; column < field.columns; ++column) {
      for (std::uint64_t row = 0; row < field.rows; ++row) {
        visit(Component{field.scalar,
                        offset + column * field.column_stride + row * field.row_stride});
      }
    }
  } else if (field.kind != Field::Kind::runtime_array) {
    const std::uint64_t repeats = field.kind == Field::Kind::array ? field.length : 1;
    for (std::uint64_t i = 0; i < repeats; ++i) {
      for (const Field& child : field.children) {
        for_each_component(child, offset + i * field.stride + child.offset, visit);
      }
    }
  }
}

[[nodiscard]] std::uint64_t count_components(std::span<const Field> fields);

/// Its member, or else all members of its view, which it must have.
[[nodiscard]] inline std::span<const Field> fields_of(const Parameter& parameter) {
  if (parameter.member != nullptr) return {parameter.member, 1};
  return parameter.view->members;
}

/// Whether they are the same but for their names.
[[nodiscard]] bool same_layout(std::span<const Field> first, std::span<const Field> second);

/// The bytes that its largest view needs, not counting a runtime array.
[[nodiscard]] std::uint64_t fixed_size(const Binding& binding);

/// Whether a C++ object of `size` bytes can be a field or block: it reaches the end of the last
/// number, and has at most padding after that.
[[nodiscard]] bool size_fits(std::uint64_t size, const Field& field, Binding::Kind kind);
[[nodiscard]] bool size_fits(std::uint64_t size, const View& view, Binding::Kind kind);

/// Whether a buffer of such elements means to the kernel what it means to the application.
[[nodiscard]] bool element_fits(ElementType element, const Binding& binding);

/// Where the last number ends.
[[nodiscard]] std::uint64_t end_of(std::span<const Field> fields);

/// What the binding holds, for a message.
[[nodiscard]] std::string describe_views(const Binding& binding);

}  // namespace heddle::detail
