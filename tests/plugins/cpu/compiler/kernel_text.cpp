#include "kernel_text.hpp"

#include <sstream>

namespace heddle::cpu {

sdk::shader::Shader shader_with(const std::string& body, const std::string& size) {
  const std::string source = R"(#version 450
    #extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout()" + size + R"() in;
    layout(binding = 0) readonly buffer X { float x[]; };
    layout(binding = 1) buffer Y { float y[]; };
    layout(binding = 2) buffer C { uint counts[]; };
    layout(binding = 3) buffer P { vec4 points[]; };
    layout(push_constant) uniform N { uint n; };
    shared float tile[256], grid[18][18];
    shared uint total;
    void main() {
      uint i = gl_GlobalInvocationID.x, t = gl_LocalInvocationIndex;
#line 1
)" + body + "}";
  const sdk::Translation translation =
      sdk::shader::translate({.language = "glsl", .source_name = "test.comp", .source = source});
  return sdk::shader::specialise({.module = translation.module});
}

CompiledKernel compile_body(const std::string& body, const CompileOptions& options,
                            const std::string& size) {
  return compile(shader_with(body, size), options);
}

std::string dump(const std::string& form, const std::string& body, Isa isa,
                 const std::string& size) {
  const CompiledKernel kernel =
      compile_body(body, {.isa = isa, .options = {{"dump", form}, {"lanes", "16"}}}, size);
  return std::string(sdk::find(kernel.plan, "dump." + form).value());
}

std::string usual_path(const std::string& body, const std::string& size) {
  std::istringstream lines(dump("ir", body, Isa::avx512, size));
  std::string kept;
  std::size_t rare_indent = std::string::npos;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent > rare_indent) continue;
    rare_indent = count(line, " unlikely") != 0 ? indent : std::string::npos;
    kept += line + '\n';
  }
  return kept;
}

int count(const std::string& text, const std::string& part) {
  int found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

}  // namespace heddle::cpu
