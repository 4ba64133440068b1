// GLSL as users write and save it.
#include <thread>

#include "front_end_calls.hpp"

namespace heddle::sdk::shader {
namespace {

TEST(Glsl, IsNotOptimisedAndKeepsItsLines) {
  const Shader shader = build(glsl("y[0] = uint(float(y[1]) * 0.0);"));
  EXPECT_EQ(count(shader, spv::OpFMul), 1U);
  std::uint32_t line = 0;
  for (const Instruction it : Instructions(shader.spirv)) {
    if (it.opcode() == spv::OpLine) line = it[1];
    if (it.opcode() == spv::OpFMul) break;
  }
  EXPECT_EQ(line, 4U);
}

TEST(Glsl, AnErrorGivesItsFileAndLine) {
  EXPECT_EQ(refusal(failed, glsl("y[0] = q;")), "kernel:4: 'q' : undeclared identifier");
  Source source = glsl("", "#include \"my café/a.glsl\"");
  source.files["my café/a.glsl"] = "\nvoid f() { q; }\n";
  EXPECT_EQ(refusal(failed, source), "my café/a.glsl:2: 'q' : undeclared identifier");
}

TEST(Glsl, ManyErrorsGiveAShortMessage) {
  std::string body;
  for (int i = 0; i < 1000; ++i) body += fmt::format("q{};\n", i);
  EXPECT_LT(refusal(failed, glsl(body)).size(), 300U);
}

TEST(Glsl, ByteOrderMarksAndLineEndsChangeNothing) {
  const auto saved = [](std::string_view mark, std::string_view end) {
    Source source{
        fmt::format("{0}#version 450{1}#include <a>{1}void main() {{ y = V; }}", mark, end)};
    source.files["a"] =
        fmt::format("{0}#define V \\{1}7{1}// c{1}buffer Y {{ uint y; }};", mark, end);
    return translate(source).module;
  };
  EXPECT_EQ(saved("\xEF\xBB\xBF", "\r\n"), saved("", "\n"));
  EXPECT_EQ(saved("", "\r"), saved("", "\n"));
}

TEST(Glsl, WhatIsNotAKernelsTextIsNamed) {
  using namespace std::string_literals;
  EXPECT_EQ(refusal(failed, {""}), "kernel: the source is empty");
  EXPECT_EQ(refusal(failed, {"\xEF\xBB\xBF\r\n"}), "kernel: the source is empty");
  EXPECT_THAT(refusal(failed, {"\xFF\xFE#\0v\0"s}), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal(failed, {"\0#\0v"s}), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal(failed, {"\x03\x02\x23\x07\0"s}), HasSubstr("this is SPIR-V"));
  EXPECT_THAT(refusal(failed, {"void main() {}"}), HasSubstr("#version 450"));
  EXPECT_THAT(refusal(unsupported, {"x", "wgsl"}), HasSubstr("'wgsl'"));
}

TEST(Glsl, APastedNoBreakSpaceIsNamedUnlessItIsInAComment) {
  EXPECT_THAT(refusal(failed, glsl("y[0] =\u00a01;")),
              HasSubstr("kernel:4: only comments may have characters that are not ASCII"));
  EXPECT_THAT(stored_constants(build(glsl("y[0] = /*\u00a0*/ 1;"))), ElementsAre(1));
}

TEST(Glsl, GraphicsShadersAreRefusedAsSuch) {
  EXPECT_THAT(refusal(unsupported, glsl("gl_Position = vec4(0);")),
              HasSubstr("not a compute shader"));
  EXPECT_THAT(refusal(unsupported, glsl("", "layout(location = 0) out vec4 colour;")),
              HasSubstr("kernel:3: not a compute shader"));
}

TEST(Glsl, AnyFunctionCanBeTheEntryPoint) {
  Source source = glsl("y[0] = 1;", "void twice() { y[0] = 2; }");
  EXPECT_THAT(stored_constants(build(source)), ElementsAre(1));
  source.entry_point = "twice";
  EXPECT_THAT(stored_constants(build(source)), ElementsAre(2));
  source.entry_point = "thrice";
  EXPECT_EQ(refusal(failed, source),
            "kernel: there is no entry point 'thrice'; the source defines 'main', 'twice'");
}

TEST(Glsl, DefinesReachTheSourceAndStayOnTheirLine) {
  Source source = glsl("y[0] = TWICE(N) EMPTY;");
  source.defines = {{"N", "(1 + 2)"}, {"TWICE(x)", "2 * x"}, {"EMPTY", ""}};
  EXPECT_THAT(stored_constants(build(source)), ElementsAre(6));
  for (const Pair& define :
       Pairs{{"N", "1\nint z;"}, {"N", "1\\"}, {"two words", "1"}, {"", "1"}}) {
    source.defines = {define};
    EXPECT_THAT(refusal(HEDDLE_STATUS_INVALID_ARGUMENT, source), HasSubstr("the define"));
  }
}

TEST(Glsl, IncludesWorkWithTheExtensionOrWithout) {
  for (const char* head : {"", "#extension GL_GOOGLE_include_directive : require\n"}) {
    Source source = glsl("y[0] = v;", fmt::format("{}#include \"a\"\n#include \"b\"", head));
    source.files = {{"a", "#include \"b\"\n"}, {"b", "  #  pragma once\nconst uint v = 5;"}};
    EXPECT_THAT(stored_constants(build(source)), ElementsAre(5));
  }
}

TEST(Glsl, AMissingIncludeGivesTheLineAndTheHostsReason) {
  EXPECT_EQ(refusal(failed, glsl("f();", "#include \"gone\"")),
            "kernel:3: cannot include 'gone': no such file");
}

TEST(Glsl, AnIncludeCycleIsNamedUnlessItHasAGuard) {
  Source source = glsl("", "#include \"a\"");
  source.files = {{"a", "#include \"b\"\n#include \"b\"\n"}, {"b", "#include \"a\"\n"}};
  EXPECT_THAT(refusal(failed, source), HasSubstr("include cycle: a -> b -> a"));
  source.files["a"] = "#ifndef A\n#define A\n#include \"b\"\n#endif\n";
  EXPECT_NO_THROW(build(source));
}

TEST(Glsl, EachIncludeIsReadOnceAndOnTheCallingThread) {
  std::vector<std::thread::id> readers;
  const Source source = glsl("", "#include <a>");
  std::ignore = translate(
      TranslateRequest{.language = "glsl", .source = source.text, .includer = [&](auto...) {
                         readers.push_back(std::this_thread::get_id());
                         return IncludedFile{"a", "\n"};
                       }});
  EXPECT_THAT(readers, ElementsAre(std::this_thread::get_id()));
}

TEST(Glsl, ThreadsCompileAtOnce) {
  std::vector<std::jthread> threads;
  for (std::uint32_t i = 0; i < 4; ++i) {
    threads.emplace_back([i] {
      const std::string body = fmt::format("y[0] = {};", i);
      EXPECT_THAT(stored_constants(build(i % 2 == 0 ? glsl(body) : hlsl(body))), ElementsAre(i));
    });
  }
}

TEST(Glsl, ResourcesThatAreNotBuffersAreRefusedByName) {
  const auto reason = [](std::string_view body, std::string_view globals) {
    Source source = glsl(body, globals);
    source.text.replace(source.text.find("450"), 3, "460");
    return refusal(unsupported, source);
  };
  EXPECT_EQ(reason("y[0] = imageLoad(a, 0).x;", "layout(r32ui) uniform uimage1D a;"),
            "kernel:4: images are not supported ('a')");
  EXPECT_THAT(reason("y[0] = texture(a, 0.0).x;", "uniform usampler1D a;"), HasSubstr("samplers"));
  EXPECT_THAT(reason("y[0] = r.v;",
                     "#extension GL_EXT_buffer_reference : require\n"
                     "layout(buffer_reference) buffer R { uint v; }; uniform U { R r; };"),
              HasSubstr("buffer references"));
  EXPECT_THAT(
      reason("rayQueryEXT q; rayQueryProceedEXT(q);", "#extension GL_EXT_ray_query : require"),
      HasSubstr("ray queries"));
  EXPECT_THAT(reason("fcoopmatNV<32, 3, 8, 8> m; y[0] = uint(m[0]);",
                     "#extension GL_NV_cooperative_matrix : require"),
              HasSubstr("cooperative matrices"));
  EXPECT_THAT(reason("coopmat<float, 3, 8, 8, 2> m; y[0] = uint(m[0]);",
                     "#extension GL_KHR_cooperative_matrix : enable"),
              HasSubstr("cooperative matrices"));
}

TEST(Glsl, AnImageThatIsNotUsedDoesNoHarm) {
  EXPECT_THAT(bindings(glsl("y[0] = 1;", "layout(r32ui) uniform uimage1D a;")),
              ElementsAre("0.0 Y w"));
}

TEST(Glsl, AHalfConvertsToItselfWithOnly16BitStorage) {
  const Shader shader = build(glsl("h[0] = float16_t(h[1]);",
                                   "#extension GL_EXT_shader_16bit_storage : require\n"
                                   "buffer H { float16_t h[]; };"));
  EXPECT_EQ(count(shader, spv::OpFConvert), 0U);
}

}  // namespace
}  // namespace heddle::sdk::shader
