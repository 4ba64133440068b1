#include "compiler/count_guard.hpp"

#include <stdexcept>

#include <spirv-tools/libspirv.hpp>

namespace heddle::vulkan {
namespace {

/// It is not GLSL, so that a program whose kernels are all cached never starts that compiler.
constexpr const char* guard_assembly = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main"
  OpExecutionMode %main LocalSize 1 1 1

  OpDecorate %Words ArrayStride 4
  OpDecorate %Source Block
  OpMemberDecorate %Source 0 Offset 0
  OpMemberDecorate %Source 0 NonWritable
  OpDecorate %source DescriptorSet 0
  OpDecorate %source Binding 0
  OpDecorate %Guarded Block
  OpMemberDecorate %Guarded 0 Offset 0
  OpMemberDecorate %Guarded 1 Offset 16
  OpDecorate %guarded DescriptorSet 0
  OpDecorate %guarded Binding 1
  OpDecorate %Scalars Block
  OpMemberDecorate %Scalars 0 Offset 0
  OpMemberDecorate %Scalars 1 Offset 12

  %void = OpTypeVoid
  %Main = OpTypeFunction %void
  %bool = OpTypeBool
  %bvec3 = OpTypeVector %bool 3
  %uint = OpTypeInt 32 0
  %uvec3 = OpTypeVector %uint 3
  %Words = OpTypeRuntimeArray %uint
  %Source = OpTypeStruct %Words
  %Guarded = OpTypeStruct %uvec3 %uvec3
  %Scalars = OpTypeStruct %uvec3 %uint
  %to_Source = OpTypePointer StorageBuffer %Source
  %to_Guarded = OpTypePointer StorageBuffer %Guarded
  %to_Scalars = OpTypePointer PushConstant %Scalars
  %to_uint = OpTypePointer StorageBuffer %uint
  %to_uvec3 = OpTypePointer StorageBuffer %uvec3
  %zero = OpConstant %uint 0
  %one = OpConstant %uint 1
  %ones = OpConstantComposite %uvec3 %one %one %one
  %zeros = OpConstantNull %uvec3
  %source = OpVariable %to_Source StorageBuffer
  %guarded = OpVariable %to_Guarded StorageBuffer
  %scalars = OpVariable %to_Scalars PushConstant

  %main = OpFunction %void None %Main
  %start = OpLabel
  %given = OpLoad %Scalars %scalars
  %limit = OpCompositeExtract %uvec3 %given 0
  %x_index = OpCompositeExtract %uint %given 1
  %y_index = OpIAdd %uint %x_index %one
  %z_index = OpIAdd %uint %y_index %one
  %x_place = OpAccessChain %to_uint %source %zero %x_index
  %y_place = OpAccessChain %to_uint %source %zero %y_index
  %z_place = OpAccessChain %to_uint %source %zero %z_index
  %x = OpLoad %uint %x_place
  %y = OpLoad %uint %y_place
  %z = OpLoad %uint %z_place
  %read = OpCompositeConstruct %uvec3 %x %y %z

  ; A count of 0 wraps round, and so fails the test too.
  %last = OpISub %uvec3 %read %ones
  %each_fits = OpULessThan %bvec3 %last %limit
  %fits = OpAll %bool %each_fits
  %all_fit = OpCompositeConstruct %bvec3 %fits %fits %fits
  %safe = OpSelect %uvec3 %all_fit %read %zeros

  %safe_place = OpAccessChain %to_uvec3 %guarded %zero
  %read_place = OpAccessChain %to_uvec3 %guarded %one
  OpStore %safe_place %safe
  OpStore %read_place %read
  OpReturn
  OpFunctionEnd)";

}  // namespace

Program count_guard_program() {
  Program program{.entry_point = "main",
                  .bindings = {{.first_slot = 0}, {.first_slot = 1, .writes = true}},
                  .slot_count = 2,
                  .push_constant_size = sizeof(GuardScalars),
                  .workgroup_size = {1, 1, 1}};
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Assemble(guard_assembly, &program.spirv)) {
    throw std::logic_error("the guard of indirect dispatches did not assemble");
  }
  return program;
}

}  // namespace heddle::vulkan
