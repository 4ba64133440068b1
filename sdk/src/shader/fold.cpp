// Constants are declared before their uses, so one pass evaluates them all. Operations that SPIR-V
// leaves undefined, such as a division by zero, give some value and never trap.
#include "fold.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "limits.hpp"

namespace heddle::sdk::shader {
namespace {

__extension__ typedef _Float16 Half;

struct Scalar {
  std::uint64_t bits = 0;
  std::uint32_t width = 1;

  [[nodiscard]] std::int64_t as_signed() const { return sign_extend(bits, width); }

  [[nodiscard]] double as_float() const {
    if (width == 16) return std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    if (width == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return std::bit_cast<double>(bits);
  }
};

std::uint64_t float_bits(double value, std::uint32_t width) {
  if (width == 16) return std::bit_cast<std::uint16_t>(static_cast<Half>(value));
  if (width == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(value);
}

double quantise_to_half(double value) {
  const double rounded = Scalar{float_bits(value, 16), 16}.as_float();
  return std::abs(rounded) < 0x1p-14 ? std::copysign(0.0, value) : rounded;
}

std::uint64_t divide_signed(spv::Op opcode, std::int64_t a, std::int64_t b) {
  if (b == 0) return 0;
  if (b == -1) return opcode == spv::OpSDiv ? 0 - static_cast<std::uint64_t>(a) : 0;
  if (opcode == spv::OpSDiv) return a / b;
  const std::int64_t rest = a % b;
  return opcode == spv::OpSMod && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Bits above `width`, that of the result, are for the caller to drop.
std::optional<std::uint64_t> evaluate(spv::Op opcode, Scalar a, Scalar b, std::uint32_t width) {
  switch (opcode) {
    case spv::OpSConvert: return a.as_signed();
    case spv::OpUConvert: return a.bits;
    case spv::OpFConvert: return float_bits(a.as_float(), width);
    case spv::OpQuantizeToF16: return float_bits(quantise_to_half(a.as_float()), width);
    case spv::OpSNegate: return 0 - a.bits;
    case spv::OpNot:
    case spv::OpLogicalNot: return ~a.bits;
    case spv::OpIAdd: return a.bits + b.bits;
    case spv::OpISub: return a.bits - b.bits;
    case spv::OpIMul: return a.bits * b.bits;
    case spv::OpUDiv: return b.bits == 0 ? 0 : a.bits / b.bits;
    case spv::OpUMod: return b.bits == 0 ? 0 : a.bits % b.bits;
    case spv::OpSDiv:
    case spv::OpSRem:
    case spv::OpSMod: return divide_signed(opcode, a.as_signed(), b.as_signed());
    case spv::OpShiftLeftLogical: return a.bits << b.bits % width;
    case spv::OpShiftRightLogical: return a.bits >> b.bits % width;
    case spv::OpShiftRightArithmetic: return a.as_signed() >> b.bits % width;
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr: return a.bits | b.bits;
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd: return a.bits & b.bits;
    case spv::OpBitwiseXor: return a.bits ^ b.bits;
    case spv::OpIEqual:
    case spv::OpLogicalEqual: return a.bits == b.bits;
    case spv::OpINotEqual:
    case spv::OpLogicalNotEqual: return a.bits != b.bits;
    case spv::OpULessThan: return a.bits < b.bits;
    case spv::OpUGreaterThan: return a.bits > b.bits;
    case spv::OpULessThanEqual: return a.bits <= b.bits;
    case spv::OpUGreaterThanEqual: return a.bits >= b.bits;
    case spv::OpSLessThan: return a.as_signed() < b.as_signed();
    case spv::OpSGreaterThan: return a.as_signed() > b.as_signed();
    case spv::OpSLessThanEqual: return a.as_signed() <= b.as_signed();
    case spv::OpSGreaterThanEqual: return a.as_signed() >= b.as_signed();
    default: return std::nullopt;
  }
}

/// A scalar, or a composite. A composite with no parts is all zero.
struct Value {
  Id type = 0;
  std::uint64_t bits = 0;
  std::vector<Id> parts;
};

class Folder {
 public:
  Folder(const Module& module, const ConstantValues& values)
      : module_(module), given_(values), words_(module.header()) {}

  Words run() && {
    for (const Node& node : module_.declarations()) {
      if (is_specialisation(node)) {
        define(node.result, value_of(node));
      } else if (node.opcode() != spv::OpDecorate || node[1] != spv::DecorationSpecId) {
        if (node.type != 0 && node.opcode() != spv::OpVariable) {
          values_[node.result] = value_of(node);
        }
        append(words_, node);
      }
    }
    for (const Node& node : module_.code()) append(words_, node);
    return std::move(words_);
  }

 private:
  /// The validator does not check the operands of `OpSpecConstantOp`.
  [[noreturn]] void malformed() const {
    module_.invalid("an expression over specialisation constants has the wrong operands");
  }

  [[nodiscard]] const Value& at(Id id) const {
    const auto found = values_.find(id);
    if (found == values_.end()) malformed();
    return found->second;
  }

  /// 0 for a type that is not a scalar.
  [[nodiscard]] std::uint32_t width_of(Id type) const {
    const Node& node = module_.definition(type);
    if (node.opcode() == spv::OpTypeBool) return 1;
    return node.opcode() == spv::OpTypeInt || node.opcode() == spv::OpTypeFloat ? node[1] : 0;
  }

  [[nodiscard]] Scalar scalar(Id id) const {
    const Scalar result{at(id).bits, width_of(at(id).type)};
    if (result.width == 0) malformed();
    return result;
  }

  [[nodiscard]] std::uint64_t part_count(Id type) const {
    const Node& node = module_.definition(type);
    switch (node.opcode()) {
      case spv::OpTypeVector:
      case spv::OpTypeMatrix: return node[2];
      case spv::OpTypeArray: return at(node[2]).bits;
      case spv::OpTypeStruct: return node.ids.size();
      default: malformed();
    }
  }

  Id zero(Id type) {
    Id& id = zeros_[type];
    if (id == 0) id = add({.type = type});
    return id;
  }

  Id part(Id composite, std::uint64_t index) {
    const Value& value = at(composite);
    if (index < value.parts.size()) return value.parts[index];
    if (index >= part_count(value.type)) malformed();
    const Node& type = module_.definition(value.type);
    return zero(type.ids[type.opcode() == spv::OpTypeStruct ? index : 0]);
  }

  Value value_of(const Node& node) {
    switch (node.opcode()) {
      case spv::OpConstantComposite:
      case spv::OpSpecConstantComposite:
        return {.type = node.type, .parts = {node.ids.begin(), node.ids.end()}};
      case spv::OpSpecConstantOp: {
        Value value = operate(node);
        if (value.type != node.type) malformed();
        return value;
      }
      default: break;
    }
    const auto id = module_.decoration(node.result, spv::DecorationSpecId);
    const auto given = id ? given_.find(*id) : given_.end();
    if (given == given_.end()) return {node.type, module_.bits(node.result)};
    const std::uint32_t width = width_of(node.type);
    return {node.type, width == 1 ? given->second != 0 : truncate(given->second, width)};
  }

  Value operate(const Node& node) {
    const auto opcode = static_cast<spv::Op>(node[2]);
    switch (opcode) {
      case spv::OpCompositeExtract: {
        Id id = node[3];
        for (const std::uint32_t index : node.operands(4)) id = part(id, index);
        return at(id);
      }
      case spv::OpCompositeInsert: return insert(node[3], node[4], node.operands(5));
      case spv::OpVectorShuffle: return shuffle(node);
      case spv::OpSelect:
        if (width_of(at(node[3]).type) != 0) return at(at(node[3]).bits != 0 ? node[4] : node[5]);
        break;
      default: break;
    }
    if (width_of(node.type) != 0) return apply(opcode, node.type, node.ids);

    const Node& type = module_.definition(node.type);
    if (type.opcode() != spv::OpTypeVector) malformed();
    Value vector{.type = node.type};
    for (std::uint32_t lane = 0; lane < type[2]; ++lane) {
      std::vector<Id> operands;
      for (const Id id : node.ids) operands.push_back(part(id, lane));
      vector.parts.push_back(add(apply(opcode, type[1], operands)));
    }
    return vector;
  }

  [[nodiscard]] Value apply(spv::Op opcode, Id type, std::span<const Id> operands) const {
    if (operands.empty()) malformed();
    const Scalar first = scalar(operands.front());
    const std::uint32_t width = width_of(type);
    const auto bits = opcode == spv::OpSelect
                          ? scalar(operands[first.bits != 0 ? 1 : 2]).bits
                          : evaluate(opcode, first, scalar(operands.back()), width);
    if (!bits) malformed();
    return {type, truncate(*bits, width)};
  }

  Value insert(Id object, Id composite, std::span<const std::uint32_t> path) {
    if (path.empty()) return at(object);
    const Id replacement = add(insert(object, part(composite, path[0]), path.subspan(1)));
    Value value = at(composite);
    const std::uint64_t count = part_count(value.type);
    limits::type_size.check(count, module_.source_name());
    while (value.parts.size() < count) value.parts.push_back(part(composite, value.parts.size()));
    value.parts[path[0]] = replacement;
    return value;
  }

  Value shuffle(const Node& node) {
    constexpr std::uint32_t undefined_lane = 0xFFFFFFFF;
    const std::uint64_t split = part_count(at(node[3]).type);
    Value vector{.type = node.type};
    for (std::uint32_t lane : node.operands(5)) {
      if (lane == undefined_lane) lane = 0;
      vector.parts.push_back(lane < split ? part(node[3], lane) : part(node[4], lane - split));
    }
    return vector;
  }

  Id add(Value value) {
    const Id id = words_[id_bound_word]++;
    define(id, std::move(value));
    return id;
  }

  void define(Id id, Value value) {
    Words operands = {value.type, id};
    spv::Op opcode = spv::OpConstant;
    const std::uint32_t width = width_of(value.type);
    if (width == 0) {
      opcode = value.parts.empty() ? spv::OpConstantNull : spv::OpConstantComposite;
      for (const Id part_id : value.parts) operands.push_back(part_id);
    } else if (width == 1) {
      opcode = value.bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse;
    } else {
      const Node& type = module_.definition(value.type);
      const bool is_signed = type.opcode() == spv::OpTypeInt && type[2] != 0;
      const std::uint64_t literal = is_signed ? sign_extend(value.bits, width) : value.bits;
      operands.push_back(static_cast<std::uint32_t>(literal));
      if (width > 32) operands.push_back(static_cast<std::uint32_t>(literal >> 32));
    }
    append(words_, opcode, operands);
    limits::module_size.check(words_.size() * sizeof words_[0], module_.source_name());
    values_[id] = std::move(value);
  }

  const Module& module_;
  const ConstantValues& given_;
  Words words_;
  std::unordered_map<Id, Value> values_;
  std::unordered_map<Id, Id> zeros_;
};

}  // namespace

Module fold(const Module& module, const ConstantValues& values) {
  return {Folder(module, values).run(), module.source_name()};
}

}  // namespace heddle::sdk::shader
