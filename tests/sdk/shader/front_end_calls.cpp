#include "front_end_calls.hpp"

#include <algorithm>

#include <spirv-tools/libspirv.hpp>

namespace heddle::sdk::shader {
namespace {

void fail_test(spv_message_level_t, const char*, const spv_position_t&, const char* message) {
  ADD_FAILURE() << message;
}

void add_bits(const std::map<std::uint32_t, Instruction>& constants, std::uint32_t id,
              std::vector<std::uint64_t>& bits) {
  const auto found = constants.find(id);
  if (found == constants.end()) return;
  const Instruction constant = found->second;
  if (constant.opcode() == spv::OpConstantComposite) {
    for (const std::uint32_t part : constant.operands(2)) add_bits(constants, part, bits);
  } else if (constant.opcode() == spv::OpConstant) {
    bits.push_back(constant[2] |
                   (constant.operands(3).empty() ? 0 : std::uint64_t{constant[3]} << 32));
  } else {
    bits.push_back(constant.opcode() == spv::OpConstantTrue ? 1 : 0);
  }
}

}  // namespace

Source glsl(std::string_view body, std::string_view globals) {
  return {fmt::format(
      "#version 450\nlayout(binding = 0) buffer Y {{ uint y[]; }};\n{}\nvoid main() {{ {} }}\n",
      globals, body)};
}

Source hlsl(std::string_view body, std::string_view globals) {
  return {fmt::format("\nRWStructuredBuffer<uint> y : register(u0);\n{}\n"
                      "[numthreads(4, 1, 1)] void main() {{ {} }}\n",
                      globals, body),
          "hlsl"};
}

Source spirv(std::string_view assembly, std::uint32_t minor_version) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer(fail_test);
  std::vector<std::uint32_t> words;
  tools.Assemble(assembly.data(), assembly.size(), &words);
  words.at(version_word) = 0x10000 | minor_version << 8;
  return {{reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]}, "spirv"};
}

std::string assembly(std::string_view annotations, std::string_view declarations,
                     std::string_view code) {
  return fmt::format(R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 2 3 4
    {}
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %int = OpTypeInt 32 1
    %bool = OpTypeBool
    {}
    %main = OpFunction %void None %signature
    %start = OpLabel
    {}
    OpReturn
    OpFunctionEnd)",
                     annotations, declarations, code);
}

Translation translate(const Source& source) {
  const auto includer = [&](std::string_view name, std::string_view, heddle_include_kind) {
    const auto found = source.files.find(name);
    if (found == source.files.end()) throw Error(HEDDLE_STATUS_COMPILE_FAILED, "no such file");
    return IncludedFile{found->first, found->second};
  };
  return translate(TranslateRequest{source.language, "kernel", source.text, source.entry_point,
                                    source.defines, source.metadata, includer});
}

Description describe(const Source& source) { return translate(source).description.value(); }

Shader build(const Source& source, const std::vector<heddle_constant_value>& constants,
             std::optional<Dim3> block) {
  const Bytes module = translate(source).module;
  Shader shader = specialise({.module = module, .constants = constants, .block = block});

  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer(fail_test);
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  EXPECT_TRUE(tools.Validate(shader.spirv.data(), shader.spirv.size(), options));

  std::vector<Dim3> sizes;
  for (const Instruction it : Instructions(shader.spirv)) {
    EXPECT_FALSE(it.opcode() >= spv::OpSpecConstantTrue && it.opcode() <= spv::OpSpecConstantOp);
    if (it.opcode() == spv::OpExecutionMode && it[1] == spv::ExecutionModeLocalSize) {
      sizes.push_back({it[2], it[3], it[4]});
    }
  }
  EXPECT_THAT(sizes, ElementsAre(shader.workgroup_size));
  EXPECT_EQ(count(shader, spv::OpEntryPoint), 1U);
  return shader;
}

std::string refusal(heddle_status status, const Source& source,
                    const std::vector<heddle_constant_value>& constants,
                    std::optional<Dim3> block) {
  try {
    build(source, constants, block);
  } catch (const Error& failure) {
    EXPECT_EQ(failure.status(), status) << failure.what();
    return failure.what();
  }
  ADD_FAILURE() << "the kernel was accepted";
  return {};
}

std::vector<std::string> bindings(const Source& source) {
  std::vector<std::string> lines;
  for (const Binding& binding : build(source).description.bindings) {
    std::string line = binding.kind == HEDDLE_BINDING_PUSH_CONSTANTS
                           ? "push"
                           : fmt::format("{}.{}", binding.set, binding.number);
    if (binding.array_length != 0) line += fmt::format("[{}]", binding.element);
    for (const View& view : binding.views) {
      line += (&view == binding.views.data() ? ' ' : ',') + view.block_name;
    }
    lines.push_back(line + std::array{" -", " r", " w", " rw"}.at(binding.access));
  }
  return lines;
}

std::vector<std::uint64_t> stored_constants(const Shader& shader) {
  std::map<std::uint32_t, Instruction> constants;
  std::vector<std::uint64_t> bits;
  for (const Instruction it : Instructions(shader.spirv)) {
    if (it.opcode() >= spv::OpConstantTrue && it.opcode() <= spv::OpConstantNull) {
      constants[it[1]] = it;
    } else if (it.opcode() == spv::OpStore) {
      add_bits(constants, it[1], bits);
    }
  }
  return bits;
}

std::size_t count(const Shader& shader, spv::Op opcode) {
  return std::ranges::count(Instructions(shader.spirv), opcode, &Instruction::opcode);
}

std::string repeat(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- != 0) result += text;
  return result;
}

}  // namespace heddle::sdk::shader
