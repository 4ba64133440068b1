// SPIR-V's types, and where their parts lie in memory.
#pragma once

#include <vector>

#include <spirv/unified1/spirv.hpp>

#include "compiler/ir/op.hpp"

namespace heddle::cpu::reader {

/// Sizes and offsets stop growing here, far outside any object, so that their sums cannot wrap.
inline constexpr std::uint64_t far_away = std::uint64_t{1} << 54;

/// A composite with more scalars than this is kept in memory.
inline constexpr std::uint64_t max_flat_scalars = 64;

enum class Shape : std::uint8_t { scalar, vector, matrix, array, structure, pointer };

struct Layout {
  /// Whether decorations give it. Otherwise parts are as close as their scalars' alignment allows.
  bool is_explicit = false;
  bool row_major = false;
  std::uint32_t matrix_stride = 0;
};

struct Type;

struct Member {
  const Type* type = nullptr;
  Layout layout;  ///< Inside an explicit one.
  std::uint64_t explicit_offset = 0;
  std::uint64_t natural_offset = 0;
  std::uint64_t first_scalar = 0;
  std::optional<std::uint32_t> built_in;
  std::string_view name;
  bool is_coherent = false;
  bool is_volatile = false;
};

struct Type {
  Shape shape = Shape::scalar;
  ir::Type scalar = ir::Type::none;  ///< Of a scalar, vector or matrix.
  const Type* element = nullptr;     ///< A component, column, element or pointee.
  std::uint64_t length = 0;          ///< Of components, columns, elements or members.
  std::vector<Member> members;
  std::uint64_t scalars = 0;
  std::uint64_t size = 0;  ///< In the natural layout.
  std::uint64_t alignment = 1;
  std::uint32_t array_stride = 0;
  spv::StorageClass storage = spv::StorageClassFunction;
  bool is_signed = false;  ///< Of an integer, or a vector of them.
  bool is_block = false;
  bool is_coherent = false;  ///< Some part of it is coherent or volatile.

  [[nodiscard]] bool is_large() const { return scalars > max_flat_scalars; }
};

Type scalar_type(ir::Type scalar);
/// A vector, matrix or array.
Type sequence_type(Shape shape, const Type& element, std::uint64_t length);
/// Fills in the members' natural offsets and first scalars.
Type structure_type(std::vector<Member> members);
/// As data, a pointer is two 64-bit scalars: its object's number plus one, and its offset.
Type pointer_type(const Type& pointee, spv::StorageClass storage);

/// The bytes between the parts of a vector, matrix or array.
std::uint64_t stride(const Type& type, Layout layout);

struct Part {
  const Type* type;
  Layout layout;
  std::uint64_t offset;
  std::uint64_t first_scalar;
};

Part part_of(const Type& composite, Layout layout, std::uint64_t index);

/// The end of the last byte of a value.
std::uint64_t extent(const Type& type, Layout layout);

struct Leaf {
  ir::Type type;
  std::uint64_t offset;
};

/// The scalars of a type that is not large, in order. A matrix goes column by column.
std::vector<Leaf> leaves(const Type& type, Layout layout = {});

}  // namespace heddle::cpu::reader
