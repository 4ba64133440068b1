// What a kernel takes: its bindings, the layout of each, and its specialisation constants.
#pragma once

#include <optional>
#include <vector>

#include <heddle/scalar.hpp>

namespace heddle {

/// What may be done to memory.
enum class Access { none = 0, read = 1, write = 2, read_write = 3 };

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(Access access) noexcept;

/// One number inside a field.
struct Component {
  ScalarType type = ScalarType::none;
  std::uint64_t offset = 0;  ///< In bytes, from the start of the field.
};

/// A member of a block or struct, or the element of an array.
struct HEDDLE_API Field {
  enum class Kind {
    number,     ///< A scalar, vector or matrix.
    structure,  ///< `children` are its members.
    array,      ///< Its one child, nameless and at offset 0, is its element.
    runtime_array
  };

  std::string name;
  Kind kind = Kind::number;
  std::uint64_t offset = 0;         ///< In bytes, from the start of its parent.
  std::uint64_t length = 0;         ///< Arrays: the number of elements.
  std::uint64_t stride = 0;         ///< Arrays: bytes between elements.
  bool specialised_length = false;  ///< A constant can change `length`, which is the default.
  /// Numbers: a scalar is 1 x 1 and a vector has one column. Column c, row r lies at
  /// `c * column_stride + r * row_stride`.
  ScalarType scalar = ScalarType::none;
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::uint32_t row_stride = 0;
  std::uint32_t column_stride = 0;
  std::vector<Field> children;

  /// As GLSL spells it: "vec3", "float[4]", "struct[]".
  [[nodiscard]] std::string type_name() const;

  /// Bytes from its start to the end of its last number; 0 for a runtime array.
  [[nodiscard]] std::uint64_t size() const noexcept;

  /// Its numbers in the order that a flat list fills them: member by member, element by element,
  /// column by column. A runtime array has none.
  [[nodiscard]] std::vector<Component> components() const;
};

/// One block declared on a binding. Several may share it, as views of the same bytes.
struct HEDDLE_API View {
  std::string block_name;     ///< Names may be empty.
  std::string instance_name;  ///< With no array index.
  std::uint64_t size = 0;     ///< Where the last member ends, or where a runtime array starts.
  std::vector<Field> members;

  /// The last member if it is a runtime array, or null.
  [[nodiscard]] const Field* runtime_array() const noexcept;
};

/// One place for a buffer or a block of values. Each element of an array of blocks is its own.
struct HEDDLE_API Binding {
  enum class Kind { storage, uniform, push_constants };

  Kind kind = Kind::storage;
  std::uint32_t set = 0;
  std::uint32_t number = 0;
  std::uint32_t element = 0;           ///< The index in an array of blocks, or 0.
  std::uint32_t array_length = 0;      ///< The length of that array, or 0 for a single block.
  Access access = Access::read_write;  ///< With `none` it is unused, and may be left out.
  std::vector<View> views;             ///< In the order of declaration.

  /// What messages call it: its instance, else its only member, else its block, else its number.
  [[nodiscard]] std::string name() const;
};

/// A specialisation constant, set through `KernelConfiguration::set_constant`.
struct Constant {
  std::uint32_t id = 0;
  std::string name;      ///< May be empty.
  Scalar default_value;  ///< In the constant's own type.
};

/// What a name refers to. It points into the `Parameters` that found it.
struct Parameter {
  enum class Kind {
    buffer,   ///< A storage binding. It takes a buffer.
    block,    ///< A whole uniform or push-constant block.
    member,   ///< One member of such a block.
    constant  ///< A specialisation constant.
  };

  Kind kind = Kind::buffer;
  const Binding* binding = nullptr;    ///< Null for a constant.
  const View* view = nullptr;          ///< Null if the name fits none, or several that differ.
  const Field* member = nullptr;       ///< Set for `Kind::member` only.
  const Constant* constant = nullptr;  ///< Set for `Kind::constant` only.
};

/// All that a kernel takes.
struct HEDDLE_API Parameters {
  /// In rising order of set, number and element, with any push-constant block last.
  std::vector<Binding> bindings;
  std::vector<Constant> constants;

  /// Finds a binding by its block, its instance, its only member, its number ("2") or its set and
  /// number ("1.2"), followed by "[i]" in an array of blocks; a member by its own name, or as
  /// "instance.member" or "Block.member"; and a constant by its name. The push-constant block is
  /// also "push constants". Throws `invalid_argument` if the name fits several equally well.
  [[nodiscard]] std::optional<Parameter> find(std::string_view name) const;

  /// As `find`, but an unknown name throws `invalid_argument` with the nearest one.
  [[nodiscard]] Parameter at(std::string_view name) const;
};

}  // namespace heddle
