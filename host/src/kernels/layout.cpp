#include "kernels/layout.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "system/names.hpp"

namespace heddle::detail {
namespace {

bool is_array(const Field& field) {
  return (field.kind == Field::Kind::array || field.kind == Field::Kind::runtime_array) &&
         !field.children.empty();
}

/// As under std430, which is the most that a C++ mirror of these would be padded to.
std::uint64_t alignment_of(std::span<const Field> fields) {
  std::uint64_t alignment = 1;
  for (const Field& field : fields) {
    alignment = std::max(alignment, field.kind == Field::Kind::number
                                        ? std::bit_ceil(field.rows) * size_of(field.scalar)
                                        : alignment_of(field.children));
  }
  return alignment;
}

/// With the padding of its last element, column or row.
std::uint64_t padded_size(const Field& field) {
  if (is_array(field)) return field.length * field.stride;
  std::uint64_t size = field.size();
  if (field.kind == Field::Kind::number && field.columns > 1) {
    size = std::max(std::uint64_t{field.columns} * field.column_stride,
                    std::uint64_t{field.rows} * field.row_stride);
  }
  for (const Field& child : field.children) {
    size = std::max(size, child.offset + padded_size(child));
  }
  return size;
}

/// Rounds up to the alignment of the fields. Under std140 a struct's is at least 16.
std::uint64_t aligned(std::uint64_t size, std::span<const Field> fields, bool is_std140_struct) {
  const std::uint64_t alignment =
      std::max<std::uint64_t>(is_std140_struct ? 16 : 1, alignment_of(fields));
  return (size + alignment - 1) / alignment * alignment;
}

/// Every type is `none`'s, and a kernel's `bool` is a `uint`.
bool all_of_type(std::span<const Field> fields, ScalarType type) {
  return type == ScalarType::none || std::ranges::all_of(fields, [&](const Field& field) {
           if (field.kind != Field::Kind::number) return all_of_type(field.children, type);
           return field.scalar == type ||
                  (field.scalar == ScalarType::boolean && type == ScalarType::uint32);
         });
}

bool fits_array(ElementType element, const Field& array) {
  if (!all_of_type(array.children, element.scalar)) return false;
  if (element.size == array.stride) return true;
  // Numbers of the right type may be grouped otherwise, as long as no padding lies between them.
  const bool dense = array.stride != 0 &&
                     count_components(array.children) * size_of(element.scalar) == array.stride;
  if (dense && (array.stride % element.size == 0 || element.size % array.stride == 0)) return true;
  const Field& inner = array.children.front();
  return is_array(inner) && fits_array(element, inner);
}

bool fits_view(ElementType element, const View& view, Binding::Kind kind) {
  if (view.members.empty()) return true;
  const Field& last = view.members.back();
  if (is_array(last) && fits_array(element, last)) return true;
  if (last.kind == Field::Kind::runtime_array || !all_of_type(view.members, element.scalar)) {
    return false;
  }
  if (size_fits(element.size, view, kind)) return true;
  return element.size == size_of(element.scalar) &&
         count_components(view.members) * element.size == end_of(view.members);
}

}  // namespace

std::uint64_t count_components(std::span<const Field> fields) {
  std::uint64_t count = 0;
  for (const Field& field : fields) {
    switch (field.kind) {
      case Field::Kind::number: count += std::uint64_t{field.rows} * field.columns; break;
      case Field::Kind::structure: count += count_components(field.children); break;
      case Field::Kind::array: count += field.length * count_components(field.children); break;
      case Field::Kind::runtime_array: break;
    }
  }
  return count;
}

bool same_layout(std::span<const Field> first, std::span<const Field> second) {
  const auto shape = [](const Field& field) {
    return std::tie(field.kind, field.offset, field.length, field.stride, field.scalar, field.rows,
                    field.columns, field.row_stride, field.column_stride);
  };
  return std::ranges::equal(first, second, [&](const Field& one, const Field& other) {
    return shape(one) == shape(other) && same_layout(one.children, other.children);
  });
}

std::uint64_t end_of(std::span<const Field> fields) {
  std::uint64_t end = 0;
  for (const Field& field : fields) end = std::max(end, field.offset + field.size());
  return end;
}

std::uint64_t fixed_size(const Binding& binding) {
  std::uint64_t size = 0;
  for (const View& view : binding.views) size = std::max({size, view.size, end_of(view.members)});
  return size;
}

bool size_fits(std::uint64_t size, const Field& field, Binding::Kind kind) {
  const bool is_std140_struct =
      kind == Binding::Kind::uniform && field.kind == Field::Kind::structure;
  return size >= field.size() && size <= aligned(padded_size(field), {&field, 1}, is_std140_struct);
}

bool size_fits(std::uint64_t size, const View& view, Binding::Kind kind) {
  return size >= end_of(view.members) &&
         size <= aligned(view.size, view.members, kind == Binding::Kind::uniform);
}

bool element_fits(ElementType element, const Binding& binding) {
  return element == ElementType{} || binding.views.empty() ||
         std::ranges::any_of(binding.views, [&](const View& view) {
           return fits_view(element, view, binding.kind);
         });
}

std::string describe_views(const Binding& binding) {
  std::vector<std::string> texts;
  for (const View& view : binding.views) {
    const Field* last = view.members.empty() ? nullptr : &view.members.back();
    if (last != nullptr && is_array(*last)) {
      texts.push_back(fmt::format("{} with {}-byte elements", last->type_name(), last->stride));
    } else if (view.members.size() == 1) {
      texts.push_back(fmt::format("one {} of {} bytes", last->type_name(), view.size));
    } else {
      texts.push_back(fmt::format("a block of {} bytes", view.size));
    }
  }
  return join(texts, " or ");
}

}  // namespace heddle::detail
