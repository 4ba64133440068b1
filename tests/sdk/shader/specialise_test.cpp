// Constants, and the rule for a configured block.
#include "front_end_calls.hpp"

namespace heddle::sdk::shader {
namespace {

constexpr heddle_status wrong = HEDDLE_STATUS_INVALID_ARGUMENT;

/// The value of an expression over `a` and `b`, which glslang leaves to specialisation.
std::uint64_t folded(std::string_view type, std::string_view expression, std::int64_t a,
                     std::int64_t b) {
  const Source source = glsl(fmt::format("r = {}({});", type, expression), fmt::format(R"(
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(constant_id = 0) const {0} a = {0}(1); layout(constant_id = 1) const {0} b = {0}(1);
      buffer R {{ {0} r; }};)",
                                                                                       type));
  return stored_constants(build(source, {{0, 0, static_cast<std::uint64_t>(a)},
                                         {1, 0, static_cast<std::uint64_t>(b)}}))
      .at(0);
}

TEST(Constants, GivenValuesReplaceDefaults) {
  const Source source = glsl("y[0] = a; y[1] = b; bool v = on; double w = d;", R"(
      layout(constant_id = 0) const uint a = 3; layout(constant_id = 1) const uint b = 4;
      layout(constant_id = 2) const bool on = true; layout(constant_id = 3) const double d = 0;)");
  EXPECT_THAT(stored_constants(build(source, {{1, 0, 9}, {2, 0, 0}, {3, 0, 0x4000000000000001}})),
              ElementsAre(3, 9, 0, 0x4000000000000001));
  EXPECT_EQ(refusal(wrong, source, {{8, 0, 1}}),
            "kernel: there is no specialisation constant with id 8");
}

TEST(Constants, ExpressionsFoldAsTheyWouldRun) {
  EXPECT_EQ(folded("uint", "(a + b) * a - b", 5, 3), 37U);
  EXPECT_EQ(folded("uint", "a / b + a % b", -1, 10), 429496734U);
  EXPECT_EQ(folded("uint", "(a << b | a >> b) ^ (~a & 0xF0u)", 0x81, 1), 0x132U);
  EXPECT_EQ(folded("uint", "a < b || a == 7 ? a : b", -1, 2), 2U);
  EXPECT_EQ(folded("int", "a < b && b != 0 ? -a : b", -1, 2), 1U);
  EXPECT_EQ(folded("int", "a / b", -7, 2), 0xFFFFFFFDU);
  EXPECT_EQ(folded("int", "a % b", -7, 3), 2U);
  EXPECT_EQ(folded("int", "a >> b", -8, 1), 0xFFFFFFFCU);
  EXPECT_EQ(folded("uint", "(uvec2(a, b) + uvec2(10, 20)).yx.x", 1, 2), 22U);
}

TEST(Constants, ExpressionsFoldAtEveryWidth) {
  EXPECT_EQ(folded("uint64_t", "a * b", 0x100000001, 3), 0x300000003U);
  EXPECT_EQ(folded("int64_t", "a >> b", INT64_MIN, 62), 0xFFFFFFFFFFFFFFFEU);
  EXPECT_EQ(folded("int64_t", "int(a)", 0x1FFFFFFFF, 0), 0xFFFFFFFFFFFFFFFFU);
  EXPECT_EQ(folded("uint8_t", "a + b", 200, 100), 44U);
  EXPECT_EQ(folded("int16_t", "a * b", 0x4000, 2), 0xFFFF8000U);
  EXPECT_EQ(folded("double", "float(a)", 0x3FF0000000000001, 0), 0x3FF0000000000000U);
}

TEST(Constants, UndefinedOperationsDoNotTrap) {
  EXPECT_NO_THROW(folded("uint", "a / b + a % b + (a << a)", 99, 0));
  EXPECT_NO_THROW(folded("int64_t", "a / b + a % b", INT64_MIN, -1));
}

TEST(Constants, CompositesFoldThroughInsertAndSelect) {
  const Source source = spirv(assembly("OpDecorate %a SpecId 0", R"(
      %pair = OpTypeVector %uint 2
      %flags = OpTypeVector %bool 2
      %pointer = OpTypePointer Function %pair
      %a = OpSpecConstant %uint 1
      %zero = OpConstantNull %pair
      %second = OpSpecConstantOp %pair CompositeInsert %a %zero 1
      %negated = OpSpecConstantOp %pair Not %second
      %is_zero = OpSpecConstantOp %flags IEqual %second %zero
      %chosen = OpSpecConstantOp %pair Select %is_zero %negated %second)",
                                       "%v = OpVariable %pointer Function\nOpStore %v %chosen"));
  EXPECT_THAT(stored_constants(build(source, {{0, 0, 6}})), ElementsAre(0xFFFFFFFF, 6));
}

TEST(Constants, SizeArraysAndSharedMemory) {
  const Source source =
      glsl("s[y[0]] = vec3(t); a[0] = 1;", R"(layout(constant_id = 0) const int n = 2;
      shared vec3 s[n * 2]; shared float t; shared float idle[99]; buffer A { uint a[n]; };)");
  const Field before = describe(source).bindings.at(1).views.at(0).members.at(0);
  EXPECT_EQ(before.length, 2U);
  EXPECT_TRUE(before.specialised_length);
  const Shader shader = build(source, {{0, 0, 5}});
  EXPECT_EQ(shader.description.bindings[1].views[0].members[0].length, 5U);
  EXPECT_EQ(shader.shared_memory_size, 10U * 16 + 4);
  EXPECT_THAT(refusal(wrong, source, {{0, 0, 0xFFFFFFFF}}), HasSubstr("a length of 0 or less"));
}

TEST(Constants, CannotChangeWhatTheHostHasReliedOn) {
  const auto with = [](std::string_view block) {
    return glsl("y[0] = 1;", fmt::format("layout(constant_id = 0) const int n = 2; {}", block));
  };
  EXPECT_THAT(refusal(HEDDLE_STATUS_UNSUPPORTED, with("buffer A { uint v; } a[n];"), {{0, 0, 3}}),
              HasSubstr("array of blocks"));
  EXPECT_THAT(refusal(HEDDLE_STATUS_UNSUPPORTED,
                      with("layout(push_constant) uniform P { uint p[n]; };"), {{0, 0, 3}}),
              HasSubstr("push constants"));
  EXPECT_THAT(refusal(wrong, with("buffer A { uint a[n]; uint after; };"), {{0, 0, 3}}),
              HasSubstr("overlaps"));
}

Source sized(std::string_view qualifiers) {
  return glsl("uvec3 size = gl_WorkGroupSize;",
              qualifiers.empty() ? "" : fmt::format("layout({}) in;", qualifiers));
}

TEST(Block, SetsASizeThatTheSourceLeavesOpen) {
  for (const char* qualifiers : {"", "local_size_x_id = 0", "local_size_x = 2, local_size_x_id = 0",
                                 "local_size_x_id = 0, local_size_y = 4"}) {
    const Shader shader = build(sized(qualifiers), {}, Dim3{8, 4, 2});
    EXPECT_EQ(shader.workgroup_size, (Dim3{8, 4, 2})) << qualifiers;
    EXPECT_THAT(stored_constants(shader), ElementsAre(8, 4, 2)) << qualifiers;
  }
}

TEST(Block, WithoutOneTheSourceAndItsConstantsDecide) {
  EXPECT_EQ(build(sized("")).workgroup_size, (Dim3{1, 1, 1}));
  EXPECT_TRUE(describe(sized("")).constants.empty());
  EXPECT_EQ(build(sized("local_size_z = 4096")).workgroup_size, (Dim3{1, 1, 4096}));
  EXPECT_EQ(build(sized("local_size_y_id = 3"), {{3, 0, 16}}).workgroup_size, (Dim3{1, 16, 1}));
  EXPECT_THAT(refusal(wrong, sized("local_size_y_id = 3"), {{3, 0, 0}}), HasSubstr("is empty"));
}

TEST(Block, MustAgreeWithADeclaredSizeEvenOfOne) {
  EXPECT_EQ(build(sized("local_size_x = 8"), {}, Dim3{8, 1, 1}).workgroup_size, (Dim3{8, 1, 1}));
  EXPECT_EQ(refusal(wrong, sized("local_size_x = 1"), {}, Dim3{8, 1, 1}),
            "kernel: the block of 8 x 1 x 1 contradicts the kernel's workgroup size of 1 x 1 x 1");
  for (const char* qualifiers : {"local_size_x = 8", "local_size_x_id = 0, local_size_y = 1"}) {
    EXPECT_THAT(refusal(wrong, sized(qualifiers), {}, Dim3{8, 2, 1}), HasSubstr("contradicts"));
  }
}

TEST(Block, MustAgreeWithAGivenConstant) {
  EXPECT_THAT(refusal(wrong, sized("local_size_x_id = 0"), {{0, 0, 4}}, Dim3{8, 1, 1}),
              HasSubstr("contradicts constant 0, which is 4"));
}

TEST(Block, ReachesANamedConstantWithTheSameId) {
  const Source source = glsl(
      "y[0] = n;", "layout(constant_id = 0) const uint n = 32; layout(local_size_x_id = 0) in;");
  EXPECT_EQ(build(source).workgroup_size, (Dim3{32, 1, 1}));
  EXPECT_THAT(stored_constants(build(source, {}, Dim3{8, 1, 1})), ElementsAre(8));
}

TEST(Specialise, RefusesBytesThatAreNotItsModule) {
  Bytes module = translate(glsl("")).module;
  EXPECT_THROW(std::ignore = specialise({.module = std::span(module).first(module.size() / 2)}),
               Error);
  module[0] ^= std::byte{1};
  EXPECT_THROW(std::ignore = specialise({.module = module}), Error);
}

}  // namespace
}  // namespace heddle::sdk::shader
