#include "compiler/read/types.hpp"

#include <algorithm>

namespace heddle::cpu::reader {
namespace {

std::uint64_t times(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > far_away / b ? far_away : a * b;
}

std::uint64_t align(std::uint64_t size, std::uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

void add_leaves(const Type& type, Layout layout, std::uint64_t offset, std::vector<Leaf>& found) {
  if (type.scalars == 0) return;
  if (type.shape == Shape::scalar) {
    found.push_back({type.scalar, offset});
  } else if (type.shape == Shape::pointer) {
    found.push_back({ir::Type::i64, offset});
    found.push_back({ir::Type::i64, offset + ir::bytes(ir::Type::i64)});
  } else {
    for (std::uint64_t index = 0; index < type.length; ++index) {
      const Part part = part_of(type, layout, index);
      add_leaves(*part.type, part.layout, offset + part.offset, found);
    }
  }
}

}  // namespace

Type scalar_type(ir::Type scalar) {
  return {.scalar = scalar, .scalars = 1, .size = bytes(scalar), .alignment = bytes(scalar)};
}

Type sequence_type(Shape shape, const Type& element, std::uint64_t length) {
  return {.shape = shape,
          .scalar = element.scalar,
          .element = &element,
          .length = length,
          .scalars = times(element.scalars, length),
          .size = times(element.size, length),
          .alignment = element.alignment,
          .is_signed = element.is_signed,
          .is_coherent = element.is_coherent};
}

Type structure_type(std::vector<Member> members) {
  Type type{.shape = Shape::structure, .length = members.size(), .members = std::move(members)};
  for (Member& member : type.members) {
    member.natural_offset = align(type.size, member.type->alignment);
    member.first_scalar = type.scalars;
    type.size = std::min(member.natural_offset + member.type->size, far_away);
    type.scalars = std::min(type.scalars + member.type->scalars, far_away);
    type.alignment = std::max(type.alignment, member.type->alignment);
    type.is_coherent |= member.type->is_coherent;
  }
  type.size = align(type.size, type.alignment);
  return type;
}

Type pointer_type(const Type& pointee, spv::StorageClass storage) {
  constexpr std::uint64_t word = ir::bytes(ir::Type::i64);
  return {.shape = Shape::pointer,
          .element = &pointee,
          .scalars = 2,
          .size = 2 * word,
          .alignment = word,
          .storage = storage};
}

std::uint64_t stride(const Type& type, Layout layout) {
  if (!layout.is_explicit) return type.element->size;
  if (type.shape == Shape::array) return type.array_stride;
  const bool crosses_lines = (type.shape == Shape::vector) == layout.row_major;
  return crosses_lines ? layout.matrix_stride : bytes(type.scalar);
}

Part part_of(const Type& composite, Layout layout, std::uint64_t index) {
  if (composite.shape != Shape::structure) {
    return {composite.element, layout, times(stride(composite, layout), index),
            times(composite.element->scalars, index)};
  }
  const Member& member = composite.members.at(index);
  if (!layout.is_explicit) return {member.type, {}, member.natural_offset, member.first_scalar};
  return {member.type, member.layout, member.explicit_offset, member.first_scalar};
}

std::uint64_t extent(const Type& type, Layout layout) {
  if (type.shape == Shape::scalar) return type.size;
  std::uint64_t end = 0;
  for (auto i = type.shape == Shape::structure ? 0 : type.length - 1; i < type.length; ++i) {
    const Part part = part_of(type, layout, i);
    end = std::max(end, part.offset + extent(*part.type, part.layout));
  }
  return end;
}

std::vector<Leaf> leaves(const Type& type, Layout layout) {
  std::vector<Leaf> found;
  add_leaves(type, layout, 0, found);
  return found;
}

}  // namespace heddle::cpu::reader
