// What the front end tells the host of a kernel's parameters.
#include "front_end_calls.hpp"

namespace heddle::sdk::shader {
namespace {

using testing::FieldsAre;

View only_view(std::string_view declaration) {
  return describe(glsl("", declaration)).bindings.at(1).views.at(0);
}

TEST(Description, AccessIsWhatTheCodeDoesWhateverTheQualifiersSay) {
  const Source source = glsl("y[0] = a[0] + d.length(); atomicAdd(b, 1); set(c); modf(1.5, f);", R"(
      buffer A { uint a[]; }; buffer B { uint b; }; buffer C { uint c; }; buffer D { uint d[]; };
      buffer E { uint e; }; buffer F { float f; };
      void set(out uint v) { v = 1; }
      void never_called() { e = 1; })");
  EXPECT_THAT(bindings(source), ElementsAre("0.0 Y w", "0.1 A r", "0.2 B rw", "0.3 C w", "0.4 D r",
                                            "0.5 E -", "0.6 F w"));
}

TEST(Description, AskingAnOutputForItsLengthDoesNotReadIt) {
  EXPECT_THAT(bindings(glsl("y[0] = y.length();")), ElementsAre("0.0 Y w"));
}

TEST(Description, BlocksOnOneBindingAreItsViews) {
  EXPECT_THAT(bindings(glsl("y[0] = v[0].x;", "layout(binding = 0) buffer V { uvec4 v[]; };")),
              ElementsAre("0.0 Y,V rw"));
}

TEST(Description, ViewsAreInTheOrderOfDeclarationWhateverTheOrderOfUse) {
  const Description description = describe(glsl("c[0] = 1; b[0] = 2; y[0] = 3;", R"(
      layout(binding = 0) buffer B { float b[]; }; layout(binding = 0) buffer Idle { int i[]; };
      layout(binding = 0) buffer C { int c[]; };)"));
  std::vector<std::string> names;
  for (const View& view : description.bindings.at(0).views) names.push_back(view.block_name);
  EXPECT_THAT(names, ElementsAre("Y", "B", "Idle", "C"));
}

TEST(Description, BindingsRiseBySetAndNumberWithPushConstantsLast) {
  const Source source = glsl("y[0] = p;", R"(layout(push_constant) uniform P { uint p; };
      layout(set = 2, binding = 0) buffer A { uint a; }; layout(binding = 9) uniform U { uint u; };)");
  EXPECT_THAT(bindings(source), ElementsAre("0.0 Y w", "0.9 U -", "2.0 A -", "push P r"));
  EXPECT_EQ(describe(source).bindings[1].kind, HEDDLE_BINDING_UNIFORM);
}

TEST(Description, BlocksWithNoBindingTakeFreeNumbersInTheOrderOfDeclaration) {
  EXPECT_THAT(bindings(glsl("c = b;",
                            "buffer A { uint a; }; buffer B { uint b; };"
                            "layout(binding = 2) buffer C { uint c; };")),
              ElementsAre("0.0 Y -", "0.1 A -", "0.2 C w", "0.3 B r"));
}

TEST(Description, AUniformBlockNeverSharesAStorageBlocksBinding) {
  EXPECT_THAT(bindings(glsl("y[0] = u;", "layout(binding = 0) uniform U { uint u; };")),
              ElementsAre("0.0 Y w", "0.1 U r"));
}

TEST(Description, EachElementOfAnArrayOfBlocksIsABinding) {
  constexpr std::string_view array = "layout(binding = 1) buffer A { uint v; } a[2];";
  EXPECT_THAT(bindings(glsl("a[1].v = a[0].v;", array)),
              ElementsAre("0.0 Y -", "0.1[0] A r", "0.1[1] A w"));
  EXPECT_THAT(bindings(glsl("a[y[0]].v = 1;", array)),
              ElementsAre("0.0 Y r", "0.1[0] A w", "0.1[1] A w"));
}

TEST(Description, AnUnsizedArrayOfBlocksTakesItsLengthFromMetadataOrItsIndices) {
  Source source = glsl("a[y[0]].v = a[1].v;",
                       "#extension GL_EXT_nonuniform_qualifier : require\n"
                       "layout(binding = 1) buffer A { uint v; } a[];");
  EXPECT_THAT(bindings(source), ElementsAre("0.0 Y r", "0.1[0] A w", "0.1[1] A rw"));
  source.metadata = {{"block_array_length", "5"}};
  EXPECT_EQ(build(source).description.bindings.back().array_length, 5U);
  for (const char* wrong : {"1", "-3", "2x", ""}) {
    source.metadata[0].value = wrong;
    EXPECT_THAT(refusal(HEDDLE_STATUS_INVALID_ARGUMENT, source),
                HasSubstr("block_array_length must be a whole number, 2 or more"));
  }
}

TEST(Description, MembersHaveTheOffsetsAndStridesOfTheirLayout) {
  const auto layout = [](std::string_view rule) {
    const View view =
        only_view(fmt::format("#extension GL_EXT_scalar_block_layout : require\n"
                              "layout({}) buffer B {{ float a[2]; vec3 b[]; }} named;",
                              rule));
    EXPECT_EQ(view.instance_name, "named");
    EXPECT_EQ(view.members.at(1).kind, HEDDLE_FIELD_RUNTIME_ARRAY);
    EXPECT_EQ(view.size, view.members[1].offset);
    return std::tuple(view.members[0].stride, view.members[1].offset, view.members[1].stride);
  };
  EXPECT_THAT(layout("std140"), FieldsAre(16, 32, 16));
  EXPECT_THAT(layout("std430"), FieldsAre(4, 16, 16));
  EXPECT_THAT(layout("scalar"), FieldsAre(4, 8, 12));
}

TEST(Description, MatricesOfBothOrdersHaveTheirStrides) {
  const View view = only_view("buffer B { mat2x3 a; layout(row_major) mat2x3 b[1]; };");
  const auto shape = [](const Field& field) {
    return std::tuple(field.columns, field.rows, field.column_stride, field.row_stride);
  };
  EXPECT_THAT(shape(view.members.at(0)), FieldsAre(2, 3, 16, 4));
  EXPECT_THAT(shape(view.members.at(1).children.at(0)), FieldsAre(2, 3, 4, 8));
  EXPECT_EQ(view.size, 56U);
}

TEST(Description, StructsNestAndEveryScalarTypeIsKnown) {
  const View view = only_view(R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
      struct S { int8_t a; uint8_t b; int16_t c; uint16_t d; int e; uint f; int64_t g; uint64_t h;
                 float16_t i; float j; double k; };
      buffer B { uint first; S s; };)");
  const Field& inner = view.members.at(1);
  EXPECT_EQ(inner.offset, 8U);
  std::vector<heddle_scalar_type> types;
  for (const Field& field : inner.children) types.push_back(field.scalar);
  EXPECT_THAT(types, ElementsAre(HEDDLE_SCALAR_INT8, HEDDLE_SCALAR_UINT8, HEDDLE_SCALAR_INT16,
                                 HEDDLE_SCALAR_UINT16, HEDDLE_SCALAR_INT32, HEDDLE_SCALAR_UINT32,
                                 HEDDLE_SCALAR_INT64, HEDDLE_SCALAR_UINT64, HEDDLE_SCALAR_FLOAT16,
                                 HEDDLE_SCALAR_FLOAT32, HEDDLE_SCALAR_FLOAT64));
  EXPECT_EQ(inner.children.back().name, "k");
  EXPECT_EQ(inner.children.back().offset, 40U);
}

TEST(Description, ConstantsHaveNamesTypesAndDefaultsWhetherUsedOrNot) {
  const Description description = describe(glsl("", R"(layout(local_size_x_id = 9) in;
      layout(constant_id = 4) const int n = -2; layout(constant_id = 1) const bool on = true;
      layout(constant_id = 2) const double d = 1.0;)"));
  EXPECT_THAT(description.constants,
              ElementsAre(FieldsAre(1, "on", HEDDLE_SCALAR_BOOL, 1),
                          FieldsAre(2, "d", HEDDLE_SCALAR_FLOAT64, 0x3FF0000000000000),
                          FieldsAre(4, "n", HEDDLE_SCALAR_INT32, 0xFFFFFFFE),
                          FieldsAre(9, "local_size_x", HEDDLE_SCALAR_UINT32, 1)));
}

}  // namespace
}  // namespace heddle::sdk::shader
