#include "compiler/semantics.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <spirv/unified1/GLSL.std.450.h>

namespace heddle::vulkan {
namespace {

/// Gives `index`, or a value like it that is below `length`.
Id clamped(Editor& editor, Id index, std::uint64_t length) {
  const Instruction type = editor.type_of(index);
  // An index is signed whatever its type says, so a negative one is large to an unsigned minimum.
  const std::uint64_t last = std::min(length, std::uint64_t{1} << (type[1] - 1)) - 1;
  if (const auto known = editor.constant_bits(index)) {
    return *known <= last ? index : editor.constant(type[0], last);
  }
  const Id result =
      editor.compute_glsl(GLSLstd450UMin, type[0], {index, editor.constant(type[0], last)});
  if (editor.decoration(index, spv::DecorationNonUniform)) {
    editor.emit(spv::OpDecorate, {result, spv::DecorationNonUniform});
  }
  return result;
}

bool is_block(const Editor& editor, Id type) {
  return editor.decoration(type, spv::DecorationBlock) ||
         editor.decoration(type, spv::DecorationBufferBlock);
}

void clamp_access_chain(Editor& editor, Instruction chain, std::size_t first_index) {
  Words operands(chain.operands().begin(), chain.operands().end());
  const Instruction pointer = editor.type_of(chain[2]);
  const bool in_buffer =
      pointer[1] == spv::StorageClassStorageBuffer || pointer[1] == spv::StorageClassUniform;
  Instruction type = editor.definition(pointer[2]);
  for (Id& index : std::span(operands).subspan(first_index)) {
    if (type.opcode() == spv::OpTypeStruct) {
      type = editor.definition(type[1 + editor.constant_bits(index).value()]);
      continue;
    }
    if (type.opcode() != spv::OpTypeRuntimeArray && (!in_buffer || is_block(editor, type[1]))) {
      const bool is_array = type.opcode() == spv::OpTypeArray;
      index = clamped(editor, index, is_array ? editor.constant_bits(type[2]).value() : type[2]);
    }
    type = editor.definition(type[1]);
  }
  // The in-bounds form is a promise that would let a driver drop its own check.
  editor.emit(chain.opcode() == spv::OpInBoundsAccessChain ? spv::OpAccessChain : chain.opcode(),
              operands);
}

void clamp_component(Editor& editor, Instruction instruction, std::size_t operand) {
  const std::uint32_t components = editor.type_of(instruction[2])[2];
  editor.emit_with(instruction, operand, clamped(editor, instruction[operand], components));
}

Id safe_divisor(Editor& editor, Instruction division, bool is_signed) {
  const Id divisor = division[3];
  const Id type = editor.type_of(divisor)[0];
  const Id flags = editor.bool_type_like(type);
  const auto equals = [&](Id value, std::uint64_t bits) {
    return editor.compute(spv::OpIEqual, flags, {value, editor.constant(type, bits)});
  };
  Id traps = equals(divisor, 0);
  if (is_signed) {
    const std::uint64_t lowest = std::uint64_t{1} << (editor.scalar_of(type)[1] - 1);
    const Id overflows = editor.compute(
        spv::OpLogicalAnd, flags, {equals(division[2], lowest), equals(divisor, ~std::uint64_t{})});
    traps = editor.compute(spv::OpLogicalOr, flags, {traps, overflows});
  }
  return editor.compute(spv::OpSelect, type, {traps, editor.constant(type, 1), divisor});
}

bool is_import(const Editor& editor, Id import, std::string_view prefix) {
  return editor.definition(import).string(1).starts_with(prefix);
}

}  // namespace

Words strip_non_semantic(const Words& module) {
  Editor editor(module);
  const auto is_stripped = [&](Instruction instruction) {
    const spv::Op opcode = instruction.opcode();
    return (opcode == spv::OpExtInst || opcode == spv::OpExtInstImport) &&
           is_import(editor, instruction[opcode == spv::OpExtInst ? 2 : 0], "NonSemantic.");
  };
  return editor.rewrite([&](Instruction instruction) {
    switch (instruction.opcode()) {
      case spv::OpExtension:
        return instruction.string(0) == "SPV_KHR_non_semantic_info" ||
               instruction.string(0).starts_with("SPV_GOOGLE_");
      case spv::OpName:
      case spv::OpMemberName:
      case spv::OpDecorateString:
      case spv::OpMemberDecorateString: return true;
      case spv::OpDecorateId: return instruction[1] == spv::DecorationCounterBuffer;
      case spv::OpDecorate: return is_stripped(editor.definition(instruction[0]));
      default: return is_stripped(instruction);
    }
  });
}

Words clamp_indices(const Words& module) {
  Editor editor(module);
  return editor.rewrite([&](Instruction instruction) {
    switch (instruction.opcode()) {
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain: clamp_access_chain(editor, instruction, 3); return true;
      case spv::OpPtrAccessChain: clamp_access_chain(editor, instruction, 4); return true;
      case spv::OpVectorExtractDynamic: clamp_component(editor, instruction, 3); return true;
      case spv::OpVectorInsertDynamic: clamp_component(editor, instruction, 4); return true;
      default: return false;
    }
  });
}

Words guard_division(const Words& module) {
  Editor editor(module);
  return editor.rewrite([&](Instruction instruction) {
    const spv::Op opcode = instruction.opcode();
    const bool is_signed = opcode == spv::OpSDiv || opcode == spv::OpSRem || opcode == spv::OpSMod;
    if (!is_signed && opcode != spv::OpUDiv && opcode != spv::OpUMod) return false;
    editor.emit_with(instruction, 3, safe_divisor(editor, instruction, is_signed));
    return true;
  });
}

Words saturate_tanh(const Words& module) {
  // Past these, the true value rounds to 1; below them, exp(2x) is finite.
  constexpr std::uint32_t half_limit = 0x4500;  // 5
  constexpr auto float_limit = std::bit_cast<std::uint32_t>(10.0F);

  Editor editor(module);
  return editor.rewrite([&](Instruction call) {
    if (call.opcode() != spv::OpExtInst || call[3] != GLSLstd450Tanh ||
        !is_import(editor, call[2], "GLSL.std.450")) {
      return false;
    }
    const Id type = call[0];
    const Id argument = call[4];
    const Id limit =
        editor.constant(type, editor.scalar_of(type)[1] == 16 ? half_limit : float_limit);
    const Id large = editor.compute(spv::OpFOrdGreaterThan, editor.bool_type_like(type),
                                    {editor.compute_glsl(GLSLstd450FAbs, type, {argument}), limit});
    editor.emit(spv::OpSelect,
                {type, call[1], large, editor.compute_glsl(GLSLstd450FSign, type, {argument}),
                 editor.compute_glsl(GLSLstd450Tanh, type, {argument})});
    return true;
  });
}

Words preserve_special_floats(const Words& module,
                              const VkPhysicalDeviceVulkan12Properties& device) {
  const auto offered = [&](std::uint32_t width) {
    return (width == 16   ? device.shaderSignedZeroInfNanPreserveFloat16
            : width == 32 ? device.shaderSignedZeroInfNanPreserveFloat32
                          : device.shaderSignedZeroInfNanPreserveFloat64) != VK_FALSE;
  };
  Editor editor(module);
  std::set<std::uint32_t> preserved;
  bool enabled = false;
  // Capabilities and execution modes come before the types.
  return editor.rewrite([&](Instruction instruction) {
    const spv::Op opcode = instruction.opcode();
    if (opcode == spv::OpCapability && instruction[0] == spv::CapabilitySignedZeroInfNanPreserve) {
      enabled = true;
    }
    if (opcode == spv::OpExecutionMode &&
        instruction[1] == spv::ExecutionModeSignedZeroInfNanPreserve) {
      preserved.insert(instruction[2]);
    }
    if (opcode == spv::OpTypeFloat && offered(instruction[1]) &&
        preserved.insert(instruction[1]).second) {
      if (!std::exchange(enabled, true)) {
        editor.emit(spv::OpCapability, {spv::CapabilitySignedZeroInfNanPreserve});
        editor.emit(spv::OpExtension, literal("SPV_KHR_float_controls"));
      }
      editor.emit(
          spv::OpExecutionMode,
          {editor.entry_point()[1], spv::ExecutionModeSignedZeroInfNanPreserve, instruction[1]});
    }
    return false;
  });
}

}  // namespace heddle::vulkan
