#include "compiler/read/context.hpp"

#include <cstring>

#include <fmt/core.h>
#include <spirv-tools/libspirv.h>

#include "compiler/read/fail.hpp"

namespace heddle::cpu::reader {
namespace {

constexpr std::uint64_t max_constant_size = 16 << 20;

}  // namespace

Context::Context(std::span<const std::uint32_t> words, ir::Function& function,
                 std::uint32_t subgroup)
    : module(words), usage(module, words), subgroup_size(subgroup), b(function), memory(b) {
  function.locations = module.locations();
}

const Value& Context::value(Id id) {
  if (const auto found = locals->find(id); found != locals->end()) return found->second;
  if (const auto found = globals.find(id); found != globals.end()) return found->second;
  const Instruction* definition = module.constant(id);
  if (definition == nullptr)
    fail(b, HEDDLE_STATUS_COMPILE_FAILED, fmt::format("%{} has no value", id));
  return globals.emplace(id, constant(*definition)).first->second;
}

Numbers Context::numbers(Id id) {
  const ir::Nodes& scalars = value(id).scalars;
  return tabulate(scalars.size(), [&](std::size_t i) { return Number(b, scalars[i]); });
}

/// Adds no statement, so the value is visible everywhere.
Value Context::constant(Instruction instruction) {
  const Type& type = result_type(instruction);
  if (type.shape == Shape::scalar) {
    return {&type, {b.constant(type.scalar, module.bits(instruction[1]))}};
  }
  if (instruction.opcode() != spv::OpConstantComposite) return memory.zero(type);
  if (type.is_large()) return {&type, {}, table(instruction[1])};
  Value composite{&type};
  for (const Id part : instruction.operands(2)) {
    for (ir::Node* scalar : memory.flatten(value(part))) composite.scalars.push_back(scalar);
  }
  return composite;
}

Pointer Context::table(Id constant) {
  if (const auto found = tables_.find(constant); found != tables_.end()) return found->second;
  const Type& type = result_type(*module.constant(constant));
  if (type.size > max_constant_size) {
    fail(b, HEDDLE_STATUS_LIMIT_EXCEEDED,
         fmt::format("the size of a constant exceeds the limit of {} bytes", max_constant_size));
  }
  ir::Object object{.space = ir::Space::constant, .size = type.size, .written = false};
  object.contents.resize(type.size);
  write_constant(constant, object.contents.data());
  return tables_[constant] = memory.whole(b.function().add_object(std::move(object)), type);
}

void Context::write_constant(Id constant, std::byte* bytes) const {
  const Instruction instruction = *module.constant(constant);
  const Type& type = result_type(instruction);
  if (type.shape == Shape::scalar) {
    const std::uint64_t bits = module.bits(constant);
    std::memcpy(bytes, &bits, type.size);
  } else if (instruction.opcode() == spv::OpConstantComposite && type.size != 0) {
    for (std::uint64_t index = 0; index < type.length; ++index) {
      write_constant(instruction[2 + index], bytes + part_of(type, {}, index).offset);
    }
  }
}

void Context::define(Instruction instruction, Value value) {
  value.type = &result_type(instruction);
  locals->insert_or_assign(instruction[1], std::move(value));
}

void Context::define(Instruction instruction, Pointer pointer) {
  define(instruction, Value{.place = std::move(pointer)});
}

void Context::define(Instruction instruction, const Numbers& scalars) {
  define(instruction, Value{.scalars = {scalars.begin(), scalars.end()}});
}

void Context::refuse(std::string_view what) const {
  fail(b, HEDDLE_STATUS_UNSUPPORTED, fmt::format("{} is not supported on the CPU", what));
}

void Context::refuse(Instruction instruction) const {
  refuse(fmt::format("Op{}", spvOpcodeString(instruction.opcode())));
}

}  // namespace heddle::cpu::reader
