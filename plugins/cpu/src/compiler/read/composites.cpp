// Instructions that build composites, take them apart, and choose between values.
#include <algorithm>

#include "compiler/read/instructions.hpp"

namespace heddle::cpu::reader {
namespace {

using Indices = std::span<const std::uint32_t>;

Part find_part(const Type& type, Indices indices) {
  Part found{&type, {}, 0, 0};
  for (const std::uint32_t index : indices) {
    const Part inner = part_of(*found.type, {}, index);
    found.type = inner.type;
    found.first_scalar += inner.first_scalar;
  }
  return found;
}

Pointer find_place(Context& c, Pointer pointer, Indices indices) {
  for (const std::uint32_t index : indices) pointer = c.memory.part(pointer, std::uint64_t{index});
  return pointer;
}

Value construct(Context& c, const Type& type, std::span<const Id> parts) {
  Value value{&type};
  if (type.is_large()) {
    value = {&type, {}, c.memory.allocate(type), true};
    for (std::uint64_t i = 0; i < parts.size(); ++i) {
      c.memory.store(c.memory.part(value.place, i), c.value(parts[i]));
    }
    return value;
  }
  for (const Id part : parts) {
    for (ir::Node* scalar : c.memory.flatten(c.value(part))) value.scalars.push_back(scalar);
  }
  return value;
}

Value extract(Context& c, const Value& composite, Indices indices) {
  if (composite.type->is_large()) {
    const Pointer place = find_place(c, composite.place, indices);
    return place.type->is_large() ? Value{place.type, {}, place} : c.memory.load(place);
  }
  const Part part = find_part(*composite.type, indices);
  const auto scalars = std::span(composite.scalars).subspan(part.first_scalar, part.type->scalars);
  return c.memory.assemble(*part.type, {scalars.begin(), scalars.end()});
}

Value insert(Context& c, const Value& part, Id composite, Indices indices) {
  Value value = c.value(composite);
  if (!value.type->is_large()) {
    const auto scalars =
        std::span(value.scalars).subspan(find_part(*value.type, indices).first_scalar);
    std::ranges::copy(c.memory.flatten(part), scalars.begin());
    return value;
  }
  // Optimisers write long runs of insertions, which must not each copy the array.
  if (!value.owns_place || !c.usage.is_used_once(composite))
    value = c.memory.duplicate(value.place);
  c.memory.store(find_place(c, value.place, indices), part);
  return value;
}

Value select(Context& c, const Numbers& conditions, const Value& if_true, const Value& if_false) {
  if (if_true.type->is_large()) {
    Value value = c.memory.duplicate(if_false.place);
    c.b.only_if(conditions[0], [&] {
      c.memory.store(value.place, if_true);
      return ir::Nodes{};
    });
    return value;
  }
  ir::Nodes scalars = c.memory.flatten(if_true);
  const ir::Nodes others = c.memory.flatten(if_false);
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    scalars[i] = c.b.select(conditions[i % conditions.size()], scalars[i], others[i]);
  }
  return c.memory.assemble(*if_true.type, std::move(scalars));
}

Numbers shuffle(Context& c, Instruction instruction) {
  Numbers both = c.numbers(instruction[2]);
  for (const Number component : c.numbers(instruction[3])) both.push_back(component);
  const Indices picks = instruction.operands(4);
  return tabulate(picks.size(), [&](std::size_t i) {
    return picks[i] < both.size() ? both[picks[i]] : both[0].bits(0);
  });
}

Numbers insert_dynamic(const Numbers& vector, Number component, Number index) {
  return tabulate(vector.size(), [&](std::size_t i) {
    return index.equals(index.bits(i)).choose(component, vector[i]);
  });
}

}  // namespace

bool read_composite(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpAssumeTrueKHR: break;
    case spv::OpUndef: c.define(in, c.memory.zero(c.result_type(in))); break;
    case spv::OpExpectKHR:
    case spv::OpCopyObject:
    case spv::OpCopyLogical:
      c.define(in, Value{.scalars = c.value(in[2]).scalars, .place = c.pointer(in[2])});
      break;
    case spv::OpCompositeConstruct:
      c.define(in, construct(c, c.result_type(in), in.operands(2)));
      break;
    case spv::OpCompositeExtract: c.define(in, extract(c, c.value(in[2]), in.operands(3))); break;
    case spv::OpCompositeInsert:
      c.define(in, insert(c, c.value(in[2]), in[3], in.operands(4)));
      break;
    case spv::OpSelect:
      c.define(in, select(c, c.numbers(in[2]), c.value(in[3]), c.value(in[4])));
      break;
    case spv::OpVectorShuffle: c.define(in, shuffle(c, in)); break;
    case spv::OpVectorExtractDynamic:
      c.define(in, Numbers{pick(c.numbers(in[2]), c.number(in[3]))});
      break;
    case spv::OpVectorInsertDynamic:
      c.define(in, insert_dynamic(c.numbers(in[2]), c.number(in[3]), c.number(in[4])));
      break;
    default: return false;
  }
  return true;
}

}  // namespace heddle::cpu::reader
