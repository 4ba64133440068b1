#include "kernels/layout.hpp"

#include <algorithm>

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

bool is_padded(std::uint64_t size, std::uint64_t exact, std::uint64_t alignment) {
  return size >= exact && size <= (exact + alignment - 1) / alignment * alignment;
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
         count_components(view.members) * element.size == view.size;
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

std::uint64_t fixed_size(const Binding& binding) {
  std::uint64_t size = 0;
  for (const View& view : binding.views) {
    size = std::max(size, view.size);
    for (const Field& member : view.members) size = std::max(size, member.offset + member.size());
  }
  return size;
}

bool size_fits(std::uint64_t size, const Field& field) {
  if (field.kind == Field::Kind::array && size == field.length * field.stride) return true;
  return is_padded(size, field.size(), alignment_of({&field, 1}));
}

bool size_fits(std::uint64_t size, const View& view, Binding::Kind kind) {
  const std::uint64_t least = kind == Binding::Kind::uniform ? 16 : 1;
  return is_padded(size, view.size, std::max(least, alignment_of(view.members)));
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
