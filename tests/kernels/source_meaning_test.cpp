// Source means what its language says on every device, also where glslang writes something else.
#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

class SourceMeaning : public OnTarget {
 protected:
  /// The value of an HLSL expression in each of four lanes, where `x` is the lane's input.
  template <class T>
  std::vector<T> hlsl(const std::string& expression, const std::vector<T>& inputs) {
    const std::string type = std::is_integral_v<T> ? "int" : "float";
    const std::string source = "typedef " + type + R"( T;
      RWStructuredBuffer<T> v;
      [[vk::constant_id(0)]] const int minus_seven = -7;
      [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
        T x = v[i];
        v[i] = )" + expression +
                               ";}";
    const auto values = runtime.buffer(inputs);
    device.compile(KernelDefinition("probe", source, language::hlsl)).launch(groups(1), {values});
    return values.read();
  }
};

INSTANTIATE_TEST_SUITE_P(On, SourceMeaning, testing::ValuesIn(targets()),
                         testing::PrintToStringParamName());

TEST_P(SourceMeaning, NarrowNumbersMayMeetOnlyBuiltInFunctionsOrUnreachableCode) {
  for (const std::string body :
       {"y[0] = uint(abs(int16_t(y[0]))) + uint(max(b[0], uint8_t(y[1])));",
        "y[0] = 12; if (true) return; else return; y[0] = uint16_t(y[1]);"}) {
    const auto y = runtime.buffer(Words{0xFFFB, 7});
    compile(R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer Y { uint y[]; };
      layout(binding = 1) buffer B { uint8_t b[]; };
      layout(binding = 2) buffer S { uint16_t s[]; };
      void main() { )" +
            body + "}")
        .launch(groups(1), {y, runtime.buffer<std::uint8_t>(4)});
    EXPECT_EQ(y.read()[0], 12U) << body;
  }
}

TEST_P(SourceMeaning, NarrowUnsignedIndicesReachTheirWholeRange) {
  const auto y = runtime.buffer(Words{127, 128, 255, 40'200});
  compile(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 4) in;
    layout(binding = 0) readonly buffer X { uint x[]; };
    layout(binding = 1) buffer Y { uint y[]; };
    shared uint table[256];
    void main() {
      uint i = gl_LocalInvocationIndex;
      for (uint k = i; k < 256; k += 4) table[k] = k;
      barrier();
      y[i] = x[uint16_t(y[i])] * 1000 + table[uint8_t(y[i])];
    })")
      .launch(groups(1), {runtime.buffer(counting(65'536)), y});
  EXPECT_EQ(y.read(), (Words{127'127, 128'128, 255'255, 40'200'008}));
}

TEST_P(SourceMeaning, ANarrowIndexWorksInAKernelWithoutUint) {
  const auto y = runtime.buffer(std::vector<int>(256, 200));
  compile(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Y { int y[]; };
    void main() { y[uint8_t(y[0])] = 7; })")
      .launch(groups(1), {y});
  EXPECT_EQ(y.read()[200], 7);
}

TEST_P(SourceMeaning, AFunctionMayBeTheOnlyNarrowArithmetic) {
  const auto y = runtime.buffer(Words{0xfff9, 200, 3, 0});
  compile(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 1) in;
    layout(binding = 0) readonly buffer X { uint16_t wide; uint8_t narrow; float16_t real; };
    layout(binding = 1) buffer Y { int y[]; };
    void main() {
      y[0] = int(abs(int16_t(y[0]))) + int(wide);
      y[1] = int(max(uint8_t(y[1]), narrow));
      y[2] = int(float(abs(real)));
    })")
      .launch(groups(1), {runtime.buffer(Words{0x0005'0010, 0xc400}).as<std::byte>(), y.as<int>()});
  EXPECT_EQ(y.read(), (Words{23, 200, 4, 0}));
}

TEST_P(SourceMeaning, HlslRemaindersHaveTheSignOfTheDividend) {
  const std::vector<float> reals{-5.5F, 5.5F, -0.25F, 7};
  const std::vector<float> rests{-1.5F, 1.5F, -0.25F, 1};
  EXPECT_EQ(hlsl("fmod(x, 2)", reals), rests);
  EXPECT_EQ(hlsl("x % -2", reals), rests);
  EXPECT_EQ(hlsl<int>("x % 4", {-7, 7, -8, -1}), (std::vector{-3, 3, 0, -1}));
  EXPECT_EQ(hlsl<int>("x + minus_seven % 4", {0, 1, 2, 3}), (std::vector{-3, -2, -1, 0}));
}

TEST_P(SourceMeaning, HlslPrefixOperationsLeaveOutTheLanesOwnValue) {
  EXPECT_EQ(hlsl<int>("WavePrefixSum(x)", {2, 3, 4, 5}), (std::vector{0, 2, 5, 9}));
  EXPECT_EQ(hlsl<float>("WavePrefixProduct(x)", {2, 3, 4, 5}), (std::vector<float>{1, 2, 6, 24}));
  EXPECT_EQ(hlsl<int>("WavePrefixCountBits(x != 3)", {2, 3, 4, 5}), (std::vector{0, 1, 1, 2}));
}

TEST_P(SourceMeaning, HlslThatGlslangWouldLeaveOutIsRefusedByName) {
  expect_error(ErrorCode::unsupported, {"InterlockedCompareStore"},
               [&] { hlsl<int>("x; InterlockedCompareStore(v[i], 1, 2)", {1, 1, 1, 1}); });
  expect_error(ErrorCode::unsupported, {"matrix swizzle"},
               [&] { hlsl<float>("float2x2(x, 2, 3, 4)._m00_m11.y", {1, 1, 1, 1}); });
}

}  // namespace
}  // namespace heddle::test
