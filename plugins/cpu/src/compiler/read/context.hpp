#pragma once

#include "compiler/read/memory.hpp"
#include "compiler/read/module.hpp"
#include "compiler/read/number.hpp"
#include "compiler/read/usage.hpp"

namespace heddle::cpu::reader {

using Values = std::unordered_map<Id, Value>;

/// What every part of the reader works on: the module, the function being built, and the value
/// that each id has at this point.
class Context {
 public:
  Context(std::span<const std::uint32_t> words, ir::Function& function, std::uint32_t subgroup);

  const Module module;
  const Usage usage;
  const std::uint32_t subgroup_size;
  ir::Builder b;
  Memory memory;
  Values globals;
  /// Those of the call being inlined.
  Values* locals = &globals;

  const Value& value(Id id);
  const Pointer& pointer(Id id) { return value(id).place; }
  Numbers numbers(Id id);
  Number number(Id id) { return {b, value(id).scalars[0]}; }
  /// Read-only memory that holds a constant.
  Pointer table(Id constant);

  [[nodiscard]] const Type& result_type(Instruction instruction) const {
    return module.type(instruction[0]);
  }
  void define(Instruction instruction, Value value);
  void define(Instruction instruction, Pointer pointer);
  void define(Instruction instruction, const Numbers& scalars);

  Number u32(std::uint64_t value) { return {b, b.u32(value)}; }
  Number local_index() { return {b, b.make(ir::Op::local_index, ir::Type::i32)}; }
  Number subgroup_invocation() { return local_index().apply(ir::Op::urem, u32(subgroup_size)); }

  /// Throws the error that `what` is not supported, at the current line.
  [[noreturn]] void refuse(std::string_view what) const;
  [[noreturn]] void refuse(Instruction instruction) const;

 private:
  Value constant(Instruction instruction);
  void write_constant(Id constant, std::byte* bytes) const;

  std::unordered_map<Id, Pointer> tables_;
};

}  // namespace heddle::cpu::reader
