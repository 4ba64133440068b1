// Without its limit, each of these inputs crashes a library or keeps it busy for minutes.
#include "front_end_calls.hpp"

namespace heddle::sdk::shader {
namespace {

std::string past(const Source& source) { return refusal(HEDDLE_STATUS_LIMIT_EXCEEDED, source); }

/// The pattern once for each number up to `last`, given that number and the one before it.
std::string chain(std::string_view pattern, int last) {
  std::string text;
  for (int i = 1; i <= last; ++i) text += fmt::format(fmt::runtime(pattern), i, i - 1);
  return text;
}

class Limits : public testing::TestWithParam<bool> {
 protected:
  static Source kernel(std::string_view body, std::string_view globals = "") {
    return GetParam() ? hlsl(body, globals) : glsl(body, globals);
  }
};

INSTANTIATE_TEST_SUITE_P(, Limits, testing::Bool(),
                         [](const auto& test) { return test.param ? "Hlsl" : "Glsl"; });

TEST_P(Limits, BoundTheSizeOfTheSource) {
  EXPECT_THAT(past(kernel(std::string(4 << 20, ' '))), HasSubstr("4194304 bytes"));
  EXPECT_THAT(past(kernel(std::string(500'000, ';'))), HasSubstr("500000 tokens"));
}

TEST_P(Limits, BoundIncludes) {
  Source source = kernel("", "#include \"0\"");
  for (int i = 0; i < 100; ++i)
    source.files[std::to_string(i)] = fmt::format("#include \"{}\"\n", i + 1);
  EXPECT_THAT(past(source), HasSubstr("the include depth exceeds the limit of 64"));
  source.files = {{"0", repeat("#include \"1\"\n", 5000)}, {"1", "\n"}};
  EXPECT_THAT(past(source), HasSubstr("the number of includes"));
}

TEST_P(Limits, BoundExpressionsButNotLists) {
  const auto sum = [](std::size_t terms) {
    return kernel("uint a = 1; y[0] = a" + repeat("+a", terms) + ';');
  };
  EXPECT_EQ(count(build(sum(4000)), spv::OpIAdd), 4000U);
  EXPECT_EQ(past(sum(20'000)),
            "kernel:4: the length of an expression exceeds the limit of 4096 operators");
  EXPECT_THAT(past(kernel("uint a; a" + repeat(",a", 20'000) + ';')), HasSubstr("expression"));
  EXPECT_THAT(past(kernel("y[0] = 1 M M M;", "#define M " + repeat("+1", 2000))),
              HasSubstr("expression"));
  EXPECT_NO_THROW(
      build(kernel("int t[10001] = {0" + repeat(", -1", 10'000) + "}; y[0] = t[y[1]];")));
}

TEST_P(Limits, BoundNesting) {
  const auto nest = [](std::string_view head, std::size_t depth) {
    return kernel(repeat(head, depth) + "y[1] = 1;" + repeat("}", depth));
  };
  EXPECT_EQ(count(build(nest("if (y[0] > 0) {", 100)), spv::OpSelectionMerge), 100U);
  EXPECT_EQ(past(nest("if (y[0] > 0) {", 1000)),
            "kernel:4: nesting exceeds the limit of 256 levels");
  EXPECT_THAT(past(nest("while (y[0] > 0) {", 65)), HasSubstr("the nesting of loops"));
  EXPECT_THAT(past(nest("{", 100'000)), HasSubstr("nesting"));
  EXPECT_THAT(past(kernel(repeat("if (y[0] > 0) y[1] = 1; else ", 1000) + ';')),
              HasSubstr("nesting"));
  EXPECT_THAT(past(kernel("y[0] = " + repeat("(", 100'000))), HasSubstr("nesting"));
}

TEST_P(Limits, DoNotCountStatementsInARowAsNesting) {
  const Shader shader = build(kernel(repeat("while (y[0] > 0) if (y[1] > 0) { y[0] = 0; }", 300)));
  EXPECT_EQ(count(shader, spv::OpLoopMerge), 300U);
}

TEST_P(Limits, BoundCalls) {
  const auto calls = [](std::string_view function, int depth) {
    return kernel(fmt::format("f{}();", depth), "void f0() { y[0] = 1; }" + chain(function, depth));
  };
  EXPECT_THAT(past(calls("void f{0}() {{ f{1}(); f{1}(); }}", 25)),
              HasSubstr("the size after inlining"));
  EXPECT_THAT(past(calls("void f{}() {{ f{}(); }}", 300)), HasSubstr("nesting"));
  EXPECT_THAT(past(calls("void f{}() {{ f{}(); }}", 20'000)), HasSubstr("the call graph"));
  EXPECT_THAT(refusal(HEDDLE_STATUS_COMPILE_FAILED, kernel("f();", "void f() { f(); }")),
              HasSubstr("recursion is not allowed"));
}

TEST_P(Limits, BoundTypes) {
  const auto types = [](std::string_view type, int depth) {
    return "struct S0 { uint a; };" + chain(type, depth) + fmt::format("S{} s;", depth);
  };
  EXPECT_THAT(past(kernel("", types("struct S{} {{ S{} a, b; }};", 30))),
              HasSubstr("the size of a type"));
  EXPECT_THAT(past(kernel(types("struct S{0} {{ S{1} a; S{1} b; }};", 30))),
              HasSubstr("the size of a type"));
  EXPECT_THAT(past(kernel(types("struct S{} {{ S{} a; }};", 70) + "s = s;")),
              HasSubstr("the nesting of a type"));
}

TEST_P(Limits, BoundPrivateMemory) {
  const auto array = [](int length) {
    return kernel(fmt::format("uint a[{}]; a[y[0]] = 1;", length));
  };
  EXPECT_NO_THROW(build(array(65'536)));
  EXPECT_THAT(past(array(65'537)), HasSubstr("private memory exceeds the limit of 262144 bytes"));
  EXPECT_THAT(past(array(250'000'000)), HasSubstr("private memory"));
}

TEST(GlslLimits, ApplyAfterSpecialisation) {
  const Source source =
      glsl("uint a[n]; a[y[0]] = 1;", "layout(constant_id = 0) const uint n = 1;");
  EXPECT_THAT(refusal(HEDDLE_STATUS_LIMIT_EXCEEDED, source, {{0, 0, 1 << 28}}),
              HasSubstr("private memory"));
}

TEST(GlslLimits, LeaveSharedMemoryToTheDeviceWithoutOverflowing) {
  const Shader shader = build(glsl("s[0][0][0] = 1;", "shared uint s[1 << 30][1 << 30][1 << 30];"));
  EXPECT_GE(shader.shared_memory_size, std::uint64_t{1} << 62);
}

TEST(GlslLimits, BoundTheNumberOfBuffers) {
  EXPECT_THAT(past(glsl("", "buffer A { uint v; } a[1000000];")),
              HasSubstr("the number of buffers"));
}

TEST(SpirvLimits, BoundSizeIdsAndNesting) {
  Source source = spirv(assembly("", ""));
  source.text.replace(id_bound_word * 4, 4, "\x7F\x7F\x7F\x7F");
  EXPECT_THAT(past(source), HasSubstr("the bound on SPIR-V ids"));
  source.text.resize(17 << 20);
  EXPECT_THAT(past(source), HasSubstr("the size of the SPIR-V module"));

  std::string code = chain(
      "OpSelectionMerge %end{0} None OpBranchConditional %true %then{0} %end{0} "
      "%then{0} = OpLabel\n",
      1000);
  for (int i = 1000; i > 0; --i) code += fmt::format("OpBranch %end{0} %end{0} = OpLabel\n", i);
  EXPECT_THAT(past(spirv(assembly("", "%true = OpConstantTrue %bool", code))),
              HasSubstr("nesting"));
}

}  // namespace
}  // namespace heddle::sdk::shader
