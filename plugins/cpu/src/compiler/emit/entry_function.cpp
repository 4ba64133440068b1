#include "compiler/emit/entry_function.hpp"

#include <algorithm>

#include "compiler/emit/arithmetic.hpp"
#include "compiler/emit/control_flow.hpp"
#include "compiler/emit/memory.hpp"
#include "compiler/emit/subgroups.hpp"
#include "entry.hpp"

namespace heddle::cpu::emit {
namespace {

using ir::Node;
using ir::Op;

enum Parameter : unsigned { arguments, scratch, x_begin, x_end, y, z };

void declare(Code& code) {
  LLVMTypeRef i32 = code.int_type(32);
  code.begin_function(entry_symbol, {code.pointer_type(), code.pointer_type(), i32, i32, i32, i32});
  code.add_attribute(code.function(), LLVMAttributeFunctionIndex, "nounwind");
  code.add_attribute(code.function(), scratch + 1, "noalias");
  code.add_attribute(code.function(), scratch + 1, "align", scratch_alignment);
  // LLVM would otherwise halve AVX-512 registers.
  LLVMAddTargetDependentFunctionAttr(code.function(), "prefer-vector-width", "512");
}

void emit_probe(Lanes& lanes, Storage& storage, const Node& node) {
  const Code& code = lanes.code;
  const Value values = storage.probe_values();
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    code.store(lanes.vector(node.operands[i]),
               code.advance(values, code.u64(i * lanes.count), code.int_type(64)));
  }
  const auto field = [&](std::size_t at) { return storage.argument(code.pointer_type(), at); };
  std::array given{field(offsetof(EntryArguments, probe_context)), code.u32(node.immediate),
                   storage.vector_base, lanes.to_bits(lanes.active_mask()), values};
  std::array<LLVMTypeRef, given.size()> types{};
  std::ranges::transform(given, types.begin(), LLVMTypeOf);
  LLVMTypeRef type =
      LLVMFunctionType(LLVMVoidTypeInContext(code.context()), types.data(), types.size(), 0);
  LLVMBuildCall2(code, type, field(offsetof(EntryArguments, probe)), given.data(), given.size(),
                 "");
}

void emit_simple(Lanes& lanes, Storage& storage, const std::array<Value, 3>& group,
                 const Node& node) {
  const Code& code = lanes.code;
  switch (node.op) {
    case Op::group_id: return lanes.define(node, group[node.immediate]);
    case Op::group_count: return lanes.define(node, storage.group_count(node.immediate));
    case Op::local_row: return lanes.define(node, storage.row);
    case Op::vector_base: return lanes.define(node, storage.vector_base);
    case Op::lane: return lanes.define(node, lanes.numbers());
    case Op::object_size: return lanes.define(node, storage.size(node));
    case Op::ballot:
    case Op::shuffle:
    case Op::reduce:
    case Op::inclusive_scan:
    case Op::exclusive_scan: return lanes.define(node, emit_across_lanes(lanes, node));
    case Op::read:
    case Op::write:
    case Op::read_runs:
    case Op::write_runs:
    case Op::prefetch:
    case Op::gather:
    case Op::gather_elements:
    case Op::scatter: return emit_access(lanes, storage, node);
    case Op::atomic_once:
    case Op::atomic_by_lane: return emit_atomic(lanes, storage, node);
    case Op::save:
      code.store(lanes.value(node.operands[0], storage.saves_each_lane(node.immediate)),
                 storage.saved(node.immediate));
      return;
    case Op::restore:
      return lanes.define(node, code.load(lanes.type(node), storage.saved(node.immediate)));
    case Op::probe: return emit_probe(lanes, storage, node);
    case Op::clock: return lanes.define(node, code.intrinsic("llvm.readcyclecounter", {}, {}));
    case Op::fence: LLVMBuildFence(code, LLVMAtomicOrderingAcquireRelease, 0, ""); return;
    default: return lanes.define(node, emit_arithmetic(lanes, node));
  }
}

}  // namespace

std::uint64_t emit_entry(Code& code, const ir::Function& function, Isa isa) {
  declare(code);
  Lanes lanes(code, isa, function.lanes);
  lanes.keeps_denormals = function.keeps_denormals;
  Storage storage(lanes, function);
  const auto parameter = [&](Parameter which) { return LLVMGetParam(code.function(), which); };
  const auto run = [&](Value x) {
    emit_control_flow(lanes, storage, function, [&](const Node& node) {
      emit_simple(lanes, storage, {x, parameter(y), parameter(z)}, node);
    });
  };
  if (function.span == 0) {
    storage.invocations = code.u32(function.invocations());
    code.count(parameter(x_begin), parameter(x_end), 1, run);
  } else {
    // In 64 bits, since the step after the last span may pass 32.
    const Value end = code.resize(parameter(x_end), 64);
    code.count(code.resize(parameter(x_begin), 64), end, function.span, [&](Value x) {
      const Value groups = code.least(code.binary(LLVMSub, end, x), code.u64(function.span));
      storage.invocations = code.with(LLVMMul, code.resize(groups, 32), function.workgroup_size[0]);
      code.count(code.u32(0), code.u32(function.rows()), 1, [&](Value row) {
        storage.row = row;
        run(code.resize(x, 32));
      });
    });
  }
  LLVMBuildRetVoid(code);
  return storage.scratch_size();
}

}  // namespace heddle::cpu::emit
