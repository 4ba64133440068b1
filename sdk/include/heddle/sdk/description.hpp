// A kernel's parameters. <heddle/abi/description.h> gives the meaning of each field.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <heddle/abi/description.h>

namespace heddle::sdk {

/// A member of a block. A struct has its members as `children`, and an array its element.
struct Field {
  std::string name;
  heddle_field_kind kind = HEDDLE_FIELD_NUMBER;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t stride = 0;
  bool specialised_length = false;
  heddle_scalar_type scalar = HEDDLE_SCALAR_NONE;
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::uint32_t row_stride = 0;
  std::uint32_t column_stride = 0;
  std::vector<Field> children;
};

/// One block declared on a binding.
struct View {
  std::string block_name;
  std::string instance_name;
  std::uint64_t size = 0;
  std::vector<Field> members;
};

/// One place for a buffer, or the push constants.
struct Binding {
  heddle_binding_kind kind = HEDDLE_BINDING_STORAGE;
  std::uint32_t set = 0;
  std::uint32_t number = 0;
  std::uint32_t element = 0;
  std::uint32_t array_length = 0;
  /// HEDDLE_ACCESS_ bits.
  std::uint32_t access = 0;
  std::vector<View> views;
};

/// A specialisation constant that the user may set.
struct Constant {
  std::uint32_t id = 0;
  std::string name;
  heddle_scalar_type scalar = HEDDLE_SCALAR_NONE;
  std::uint64_t default_bits = 0;
};

/// All the parameters of one entry point.
struct Description {
  /// In the order of a dispatch's slots, with any push-constant block last.
  std::vector<Binding> bindings;
  std::vector<Constant> constants;
};

}  // namespace heddle::sdk
