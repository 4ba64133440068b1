// HLSL, and how its registers become bindings.
#include "front_end_calls.hpp"

namespace heddle::sdk::shader {
namespace {

TEST(Hlsl, IsNotOptimisedAndKeepsUnusedBuffers) {
  const Source source = hlsl("y[0] = x[0] * 0;", "StructuredBuffer<float> x, idle;");
  EXPECT_EQ(count(build(source), spv::OpFMul), 1U);
  EXPECT_THAT(bindings(source), ElementsAre("0.0 y w", "0.1 x r", "0.2 idle -"));
}

TEST(Hlsl, RegistersAndSpacesGiveBindingsAndSets) {
  EXPECT_THAT(bindings(hlsl("y[0] = a[0] + k;",
                            "StructuredBuffer<uint> a : register(t4, space1);"
                            "cbuffer C : register(b2) { uint k; };"
                            "[[vk::binding(7, 3)]] RWStructuredBuffer<uint> b;")),
              ElementsAre("0.0 y w", "0.2 C r", "1.4 a r", "3.7 b -"));
}

TEST(Hlsl, RegistersOfDifferentClassesNeverShareABinding) {
  EXPECT_THAT(bindings(hlsl("y[0] = a[0] + c.k;",
                            "StructuredBuffer<uint> a : register(t0); struct S { uint k; };"
                            "ConstantBuffer<S> c : register(b0);")),
              ElementsAre("0.0 y w", "0.1 a r", "0.2 c r"));
}

TEST(Hlsl, LooseUniformsAndCountersGetBindingsOfTheirOwn) {
  EXPECT_THAT(
      bindings(hlsl("a.Append(k);", "uint k; AppendStructuredBuffer<uint> a : register(u1);")),
      testing::UnorderedElementsAre("0.0 y -", "0.1 a w", "0.2 a@count rw", "0.3 $Global r"));
}

TEST(Hlsl, BuffersCanBePassedToFunctions) {
  const Source source = hlsl("put(y, get(x, y[1]));", R"(StructuredBuffer<float> x;
      float get(StructuredBuffer<float> from, uint i) { if (i > 3) return 1; return from[i] * 0; }
      void put(RWStructuredBuffer<uint> to, float v) { to[0] = v; })");
  EXPECT_THAT(bindings(source), ElementsAre("0.0 y rw", "0.1 x r"));
  EXPECT_EQ(count(build(source), spv::OpFMul), 1U);
}

TEST(Hlsl, AByteAddressAtomicTakesASignedLiteral) {
  EXPECT_THAT(bindings(hlsl("uint old; b.InterlockedAdd(4, 1, old);", "RWByteAddressBuffer b;")),
              ElementsAre("0.0 y -", "0.1 b rw"));
}

TEST(Hlsl, TheEntryPointChoosesTheWorkgroupSize) {
  Source source = hlsl("", "[numthreads(2000, 2, 1)] void wide() {} void open() {}");
  EXPECT_EQ(build(source).workgroup_size, (Dim3{4, 1, 1}));
  source.entry_point = "wide";
  EXPECT_EQ(build(source).workgroup_size, (Dim3{2000, 2, 1}));
  EXPECT_THAT(refusal(HEDDLE_STATUS_INVALID_ARGUMENT, source, {}, Dim3{8, 1, 1}),
              HasSubstr("contradicts"));
  source.entry_point = "open";
  EXPECT_EQ(build(source, {}, Dim3{8, 2, 1}).workgroup_size, (Dim3{8, 2, 1}));
  source.entry_point = "absent";
  EXPECT_THAT(refusal(HEDDLE_STATUS_COMPILE_FAILED, source), HasSubstr("no entry point 'absent'"));
}

TEST(Hlsl, TakesDefinesIncludesAndConstants) {
  Source source = hlsl("y[0] = A; y[1] = B; y[2] = c;",
                       "#include \"a\"\n[[vk::constant_id(3)]] const uint c = 1;");
  source.defines = {{"A", "5"}};
  source.files["a"] = "\xEF\xBB\xBF#define B 6\r\n";
  EXPECT_THAT(stored_constants(build(source, {{3, 0, 7}})), ElementsAre(5, 6, 7));
}

TEST(Hlsl, AnErrorGivesItsFileAndLine) {
  EXPECT_THAT(refusal(HEDDLE_STATUS_COMPILE_FAILED, hlsl("y[0] = q;")),
              testing::StartsWith("kernel:4: 'q' : unknown variable"));
  Source source = hlsl("", "#include \"my café/a\"");
  source.files["my café/a"] = "\nvoid f() { 1 +; }\n";
  EXPECT_THAT(refusal(HEDDLE_STATUS_COMPILE_FAILED, source), testing::StartsWith("my café/a:2: "));
}

TEST(Hlsl, TexturesAndPixelShadersAreRefused) {
  EXPECT_EQ(refusal(HEDDLE_STATUS_UNSUPPORTED, hlsl("y[0] = t[0];", "Texture1D<uint> t;")),
            "kernel:4: images are not supported ('t')");
  EXPECT_THAT(
      refusal(HEDDLE_STATUS_UNSUPPORTED, {"float4 main() : SV_Target { return 0; }", "hlsl"}),
      HasSubstr("not a compute shader"));
}

}  // namespace
}  // namespace heddle::sdk::shader
