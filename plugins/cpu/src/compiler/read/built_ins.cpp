#include "compiler/read/built_ins.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::Op;

Number of_launch(Context& c, Op op, std::size_t axis = 0) {
  return {c.b, c.b.make(op, ir::Type::i32, {}, axis)};
}

Number local_id(Context& c, std::size_t axis) {
  const auto& size = c.b.function().workgroup_size;
  if (axis == 0) return c.local_index().apply(Op::urem, c.u32(size[0]));
  return of_launch(c, Op::local_row).apply(axis == 1 ? Op::urem : Op::udiv, c.u32(size[1]));
}

Number subgroup_mask(Context& c, spv::BuiltIn kind) {
  const Number one(c.b, c.b.u64(1));
  const Number own = one << c.subgroup_invocation();
  const Number lower = own - one;
  const Number all = low_bits(one.bits(c.subgroup_size));
  switch (kind) {
    case spv::BuiltInSubgroupEqMask: return own;
    case spv::BuiltInSubgroupLtMask: return lower;
    case spv::BuiltInSubgroupLeMask: return lower | own;
    case spv::BuiltInSubgroupGeMask: return all & ~lower;
    default: return all & ~(lower | own);
  }
}

}  // namespace

Numbers ballot_words(Number mask) { return reinterpret({mask, mask.bits(0)}, ir::Type::i32); }

Numbers built_in(Context& c, spv::BuiltIn kind) {
  const ir::Function& function = c.b.function();
  switch (kind) {
    case spv::BuiltInNumWorkgroups:
      return tabulate(3, [&](std::size_t axis) { return of_launch(c, Op::group_count, axis); });
    case spv::BuiltInWorkgroupId:
      return tabulate(3, [&](std::size_t axis) { return of_launch(c, Op::group_id, axis); });
    case spv::BuiltInWorkgroupSize:
      return tabulate(3, [&](std::size_t axis) { return c.u32(function.workgroup_size[axis]); });
    case spv::BuiltInLocalInvocationId:
      return tabulate(3, [&](std::size_t axis) { return local_id(c, axis); });
    case spv::BuiltInGlobalInvocationId:
      return tabulate(3, [&](std::size_t axis) {
        if (axis == 0) return of_launch(c, Op::global_x);
        const Number first =
            of_launch(c, Op::group_id, axis) * c.u32(function.workgroup_size[axis]);
        return first + local_id(c, axis);
      });
    case spv::BuiltInLocalInvocationIndex: return {c.local_index()};
    case spv::BuiltInSubgroupSize: return {c.u32(c.subgroup_size)};
    case spv::BuiltInNumSubgroups:
      return {c.u32((function.invocations() + c.subgroup_size - 1) / c.subgroup_size)};
    case spv::BuiltInSubgroupId: return {c.local_index().apply(Op::udiv, c.u32(c.subgroup_size))};
    case spv::BuiltInSubgroupLocalInvocationId: return {c.subgroup_invocation()};
    case spv::BuiltInSubgroupEqMask:
    case spv::BuiltInSubgroupGeMask:
    case spv::BuiltInSubgroupGtMask:
    case spv::BuiltInSubgroupLeMask:
    case spv::BuiltInSubgroupLtMask: return ballot_words(subgroup_mask(c, kind));
    case spv::BuiltInDeviceIndex: return {c.u32(0)};
    default: return {};
  }
}

}  // namespace heddle::cpu::reader
