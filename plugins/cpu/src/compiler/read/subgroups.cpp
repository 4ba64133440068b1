// Operations across the active invocations of a subgroup.
#include <algorithm>

#include "compiler/read/built_ins.hpp"
#include "compiler/read/instructions.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::Op;

std::optional<Op> combining_operation(spv::Op opcode) {
  switch (opcode) {
    case spv::OpGroupIAddNonUniformAMD:
    case spv::OpGroupNonUniformIAdd: return Op::add;
    case spv::OpGroupFAddNonUniformAMD:
    case spv::OpGroupNonUniformFAdd: return Op::fadd;
    case spv::OpGroupNonUniformIMul: return Op::mul;
    case spv::OpGroupNonUniformFMul: return Op::fmul;
    case spv::OpGroupSMinNonUniformAMD:
    case spv::OpGroupNonUniformSMin: return Op::smin;
    case spv::OpGroupUMinNonUniformAMD:
    case spv::OpGroupNonUniformUMin: return Op::umin;
    case spv::OpGroupFMinNonUniformAMD:
    case spv::OpGroupNonUniformFMin: return Op::fmin;
    case spv::OpGroupSMaxNonUniformAMD:
    case spv::OpGroupNonUniformSMax: return Op::smax;
    case spv::OpGroupUMaxNonUniformAMD:
    case spv::OpGroupNonUniformUMax: return Op::umax;
    case spv::OpGroupFMaxNonUniformAMD:
    case spv::OpGroupNonUniformFMax: return Op::fmax;
    case spv::OpGroupNonUniformBitwiseAnd:
    case spv::OpGroupNonUniformLogicalAnd: return Op::bit_and;
    case spv::OpGroupNonUniformBitwiseOr:
    case spv::OpGroupNonUniformLogicalOr: return Op::bit_or;
    case spv::OpGroupNonUniformBitwiseXor:
    case spv::OpGroupNonUniformLogicalXor: return Op::bit_xor;
    default: return std::nullopt;
  }
}

class Subgroup {
 public:
  Subgroup(Context& context, Instruction instruction) : c_(context), in_(instruction) {}

  /// Empty if the instruction is no subgroup operation.
  Numbers compute() {
    if (const auto op = combining_operation(in_.opcode())) return combine(*op);
    switch (in_.opcode()) {
      case spv::OpGroupNonUniformElect: return {elect()};
      case spv::OpGroupNonUniformAll: return {none(~number(3))};
      case spv::OpSubgroupAllKHR: return {none(~number(2))};
      case spv::OpGroupNonUniformAny: return {~none(number(3))};
      case spv::OpSubgroupAnyKHR: return {~none(number(2))};
      case spv::OpGroupNonUniformAllEqual: return {all_equal(in_[3])};
      case spv::OpSubgroupAllEqualKHR: return {all_equal(in_[2])};

      case spv::OpGroupNonUniformBallot: return ballot_words(ballot(number(3)));
      case spv::OpSubgroupBallotKHR: return ballot_words(ballot(number(2)));
      case spv::OpGroupNonUniformInverseBallot: return {has_bit(mask(3), own())};
      case spv::OpGroupNonUniformBallotBitExtract: return {has_bit(mask(3), number(4))};
      case spv::OpGroupNonUniformBallotBitCount: return {count_bits()};
      case spv::OpGroupNonUniformBallotFindLSB: return {as_result(lowest_bit(mask(3)))};
      case spv::OpGroupNonUniformBallotFindMSB: return {as_result(highest_bit(mask(3)))};

      case spv::OpGroupNonUniformBroadcastFirst: return from_first(in_[3]);
      case spv::OpSubgroupFirstInvocationKHR: return from_first(in_[2]);
      case spv::OpGroupNonUniformBroadcast:
      case spv::OpGroupNonUniformShuffle: return shuffle(in_[3], index(4));
      case spv::OpSubgroupReadInvocationKHR: return shuffle(in_[2], index(3));
      case spv::OpGroupNonUniformShuffleXor: return shuffle(in_[3], own() ^ index(4));
      case spv::OpGroupNonUniformShuffleUp: return shuffle_or_keep(own() - index(4));
      case spv::OpGroupNonUniformShuffleDown: return shuffle_or_keep(own() + index(4));
      case spv::OpGroupNonUniformQuadBroadcast: return shuffle(in_[3], in_cluster(4, index(4)));
      case spv::OpGroupNonUniformQuadSwap: return shuffle(in_[3], own() ^ (index(4) + c_.u32(1)));
      case spv::OpGroupNonUniformRotateKHR:
        return shuffle(in_[3], in_cluster(cluster_size(5), own() + index(4)));
      case spv::OpExtInst:
        return c_.module.name(in_[2]) == "SPV_AMD_shader_ballot" ? amd_ballot() : Numbers{};
      default: return {};
    }
  }

 private:
  Number number(std::size_t operand) { return c_.number(in_[operand]); }
  Number index(std::size_t operand) { return number(operand).resize(ir::Type::i32); }
  Number own() { return c_.subgroup_invocation(); }
  Number as_result(Number x) { return x.resize(c_.result_type(in_).scalar); }

  std::uint64_t cluster_size(std::size_t operand) {
    if (in_.operands(operand).empty()) return c_.subgroup_size;
    return std::clamp<std::uint64_t>(c_.module.bits(in_[operand]), 1, c_.subgroup_size);
  }

  Number in_cluster(std::uint64_t size, Number position) {
    return (own() & ~c_.u32(size - 1)) | (position & c_.u32(size - 1));
  }

  Number ballot(Number condition) {
    return {c_.b, c_.b.across(Op::ballot, ir::Type::i64, {condition})};
  }

  Number none(Number condition) {
    const Number votes = ballot(condition);
    return votes.equals(votes.bits(0));
  }

  Number active() { return ballot({c_.b, c_.b.boolean(true)}); }

  Number elect() { return active().apply(Op::trailing_zeros).resize(ir::Type::i32).equals(own()); }

  Number all_equal(Id value) {
    const Numbers mine = c_.numbers(value);
    const Numbers first = from_first(value);
    Number same(c_.b, c_.b.boolean(true));
    for (std::size_t i = 0; i < mine.size(); ++i) same = same & mine[i].equals(first[i]);
    return none(~same);
  }

  /// The bits of a ballot that stand for invocations.
  Number mask(std::size_t operand) {
    const Number low = reinterpret(c_.numbers(in_[operand]), ir::Type::i64)[0];
    return low & low_bits(low.bits(c_.subgroup_size));
  }

  static Number has_bit(Number mask, Number bit) {
    return (mask >> bit & mask.bits(1)).equals(mask.bits(1));
  }

  Number count_bits() {
    Number counted = mask(4);
    if (in_[3] != spv::GroupOperationReduce) {
      const Number end = counted.bits(in_[3] == spv::GroupOperationInclusiveScan ? 2 : 1) << own();
      counted = counted & (end - end.bits(1));
    }
    return as_result(counted.apply(Op::popcount));
  }

  Numbers from_first(Id value) {
    Numbers results = c_.numbers(value);
    for (Number& x : results) x = {c_.b, c_.b.first_active(x)};
    return results;
  }

  Numbers shuffle(Id value, Number source) {
    const Number lane = source.apply(Op::urem, c_.u32(c_.subgroup_size));
    Numbers results = c_.numbers(value);
    for (Number& x : results) x = {c_.b, c_.b.across(Op::shuffle, x.type(), {x, lane})};
    return results;
  }

  /// Past the subgroup's ends the result is undefined, and GPUs commonly give the caller's value.
  Numbers shuffle_or_keep(Number source) {
    return shuffle(in_[3], source.apply(Op::ult, c_.u32(c_.subgroup_size)).choose(source, own()));
  }

  Numbers shuffle_or_zero(Id value, Number source) {
    const Number is_active = has_bit(active(), source);
    Numbers results = shuffle(value, source);
    for (Number& x : results) x = is_active.choose(x, x.bits(0));
    return results;
  }

  /// An operand of a vendor's instruction, whose type the validator does not check.
  Numbers checked(std::size_t operand, ir::Type scalar, std::size_t count) {
    const Type& type = *c_.value(in_[operand]).type;
    if (type.shape > Shape::vector || type.scalar != scalar || type.scalars != count) {
      c_.refuse("this type of operand of SPV_AMD_shader_ballot");
    }
    return c_.numbers(in_[operand]);
  }

  Numbers amd_ballot() {
    enum : std::uint32_t { swizzle = 1, swizzle_masked, write_invocation, count_lower };
    const Type& type = c_.result_type(in_);
    if (in_[3] == count_lower && type.scalars == 1) {
      const Number votes = checked(4, ir::Type::i64, 1)[0];
      return {as_result((votes & low_bits(own().resize(votes.type()))).apply(Op::popcount))};
    }
    const Numbers mine = checked(4, type.scalar, type.scalars);
    if (in_[3] == write_invocation) {
      const Numbers written = checked(5, type.scalar, type.scalars);
      const Number is_named = own().equals(checked(6, ir::Type::i32, 1)[0]);
      return tabulate(mine.size(),
                      [&](std::size_t i) { return is_named.choose(written[i], mine[i]); });
    }
    if (in_[3] == swizzle_masked) {
      const Numbers masks = checked(5, ir::Type::i32, 3);
      return shuffle_or_zero(in_[4], in_cluster(32, ((own() & masks[0]) | masks[1]) ^ masks[2]));
    }
    const Number offset = pick(checked(5, ir::Type::i32, 4), own() & c_.u32(3));
    return shuffle_or_zero(in_[4], in_cluster(4, offset));
  }

  Numbers combine(Op combine) {
    if (c_.module.bits(in_[2]) != spv::ScopeSubgroup) c_.refuse("a reduction over a workgroup");
    if (in_[3] > spv::GroupOperationClusteredReduce) c_.refuse("a partitioned subgroup operation");
    const Op op = in_[3] == spv::GroupOperationInclusiveScan   ? Op::inclusive_scan
                  : in_[3] == spv::GroupOperationExclusiveScan ? Op::exclusive_scan
                                                               : Op::reduce;
    const std::uint64_t cluster = op == Op::reduce ? cluster_size(5) : 0;
    Numbers results = c_.numbers(in_[4]);
    for (Number& x : results) x = {c_.b, c_.b.across(op, x.type(), {x}, combine, cluster)};
    return results;
  }

  Context& c_;
  Instruction in_;
};

}  // namespace

bool read_subgroup(Context& c, Instruction instruction) {
  const Numbers results = Subgroup(c, instruction).compute();
  if (results.empty()) return false;
  c.b.function().lockstep = true;
  c.define(instruction, results);
  return true;
}

}  // namespace heddle::cpu::reader
