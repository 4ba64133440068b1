#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include <heddle/sdk/shader/spirv.hpp>

namespace heddle::vulkan {

using sdk::shader::Instruction;
using sdk::shader::Instructions;
using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;

inline constexpr std::uint32_t spirv_1_4 = 0x10400;
inline constexpr std::uint32_t spirv_1_6 = 0x10600;

/// Looks things up by id in a valid module, which must outlive it.
class ModuleIndex {
 public:
  explicit ModuleIndex(std::span<const std::uint32_t> module);

  [[nodiscard]] Instructions instructions() const { return Instructions(module_); }
  [[nodiscard]] std::uint32_t version() const { return module_[sdk::shader::version_word]; }
  [[nodiscard]] Instruction entry_point() const { return entry_point_; }

  [[nodiscard]] Instruction definition(Id id) const { return definitions_.at(id); }
  [[nodiscard]] Instruction type_of(Id value) const { return definition(definition(value)[0]); }
  /// The component type of a vector type, or else the type itself.
  [[nodiscard]] Instruction scalar_of(Id type) const;
  /// The zero-extended bits of a scalar constant.
  [[nodiscard]] std::optional<std::uint64_t> constant_bits(Id value) const;
  /// The decoration's first literal, or 0 for one that has none.
  [[nodiscard]] std::optional<std::uint32_t> decoration(Id target, spv::Decoration kind) const;

 protected:
  std::span<const std::uint32_t> module_;

 private:
  std::vector<Instruction> definitions_;
  std::map<std::pair<Id, std::uint32_t>, std::uint32_t> decorations_;
  Instruction entry_point_;
};

/// Makes one changed copy of a module, and puts what is added in the section where it belongs.
/// Look-ups know only the original.
class Editor : public ModuleIndex {
 public:
  explicit Editor(std::span<const std::uint32_t> module);

  /// Offers each instruction to `replace`, and keeps it unless that gives true. What `replace`
  /// emits comes before a kept instruction.
  [[nodiscard]] Words rewrite(const std::function<bool(Instruction)>& replace);

  [[nodiscard]] Id new_id() { return id_bound_++; }

  void emit(spv::Op opcode, const Words& operands);
  /// Emits the instruction with one operand changed.
  void emit_with(Instruction instruction, std::size_t operand, std::uint32_t value);
  /// Emits an instruction that has a result type, and gives its result.
  Id compute(spv::Op opcode, Id result_type, const Words& operands);
  /// Likewise for an instruction of GLSL.std.450.
  Id compute_glsl(std::uint32_t function, Id result_type, const Words& operands);

  /// Adds a type, constant or variable after the module's own.
  void declare(spv::Op opcode, const Words& operands);
  /// Finds or adds a scalar, vector or pointer type.
  Id type(spv::Op opcode, const Words& operands);
  Id uint_type() { return type(spv::OpTypeInt, {32, 0}); }
  /// The Boolean type with as many components as `other_type`.
  Id bool_type_like(Id other_type);
  Id uint_constant(std::uint32_t value);
  /// A constant of one of the original's scalar or vector types, with `bits` in each component.
  Id constant(Id constant_type, std::uint64_t bits);

 private:
  enum Section {
    capabilities,
    extensions,
    imports,
    entry,
    modes,
    debug,
    annotations,
    globals,
    added_globals,
    functions,
    section_count
  };

  Words& section_for(spv::Op opcode);
  Id intern_constant(spv::Op opcode, Id constant_type, const Words& operands);

  std::array<Words, section_count> sections_;
  /// Keyed by opcode and operands, without the result.
  std::map<Words, Id> interned_;
  Id id_bound_;
  Id glsl_import_ = 0;
  bool in_functions_ = false;
};

/// The words of a string literal.
[[nodiscard]] Words literal(std::string_view text);

}  // namespace heddle::vulkan
