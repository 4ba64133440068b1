#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "language.hpp"

namespace heddle::test {
namespace {

using std::numbers::pi;

struct FloatFormat {
  const char* name;
  int width;
  double epsilon;
  int least_exponent;  ///< Of the least denormal.
  int greatest_exponent;
};

constexpr FloatFormat half{"float16_t", 16, 0x1p-10, -24, 15};
constexpr FloatFormat single{"float", 32, 0x1p-23, -149, 127};
constexpr FloatFormat twice{"double", 64, 0x1p-52, -1074, 1023};

/// GLSL over `x`, `y` and `z` of type `T`, and the same in double precision.
struct FloatFormula {
  std::string glsl;
  double (*exact)(double x, double y, double z);
};

#define FORMULA(glsl, ...)                                              \
  FloatFormula {                                                        \
    glsl,                                                               \
        []([[maybe_unused]] double x, [[maybe_unused]] double y,        \
           [[maybe_unused]] double z) -> double { return __VA_ARGS__; } \
  }

using Doubles = std::vector<double>;

/// Every triple of the values, one after another.
Doubles triples(const Doubles& xs, const Doubles& ys, const Doubles& zs) {
  Doubles all;
  for (const double x : xs) {
    for (const double y : ys) {
      for (const double z : zs) all.insert(all.end(), {x, y, z});
    }
  }
  return all;
}

Doubles ordinary() {
  return triples({-2.5, -0.75, 0, 0.375, 1.5, 3}, {-1.25, 0.5, 2}, {0.25, 0.875, 1.5});
}

double smooth(double t) { return t * t * (3 - 2 * t); }
double fraction_of(double x) { return std::modf(x, &x); }
int exponent_of(double x) { return x == 0 ? 0 : std::ilogb(x) + 1; }

double refracted(double cosine, double incident, double normal, double eta) {
  const double k = 1 - eta * eta * (1 - cosine * cosine);
  return k < 0 ? 0 : eta * incident - (eta * cosine + std::sqrt(k)) * normal;
}

class Floats : public Language {
 protected:
  /// `units` is the error allowed, in units of the last place of the result, or of 1 if it is less.
  void check(const FloatFormat& format, double units, const Doubles& input,
             const std::vector<FloatFormula>& formulas) {
    const std::size_t rows = input.size() / 3;
    std::string body;
    for (const FloatFormula& formula : formulas)
      body += "r[at++] = double(" + formula.glsl + ");\n";
    const std::string source = fmt::format(R"(#define T {}
      #define V f{}vec3
      layout(local_size_x = {}) in;
      layout(binding = 0) readonly buffer A {{ double a[]; }};
      layout(binding = 1) buffer R {{ double r[]; }};
      void main() {{
        uint i = gl_LocalInvocationIndex, at = i * {};
        T x = T(a[3 * i]), y = T(a[3 * i + 1]), z = T(a[3 * i + 2]), whole;
        V u = V(x, y, z), v = V(z, x, y);
        int exponent;
        {}
      }})",
                                           format.name, format.width, rows, formulas.size(), body);
    for (const Kernel& kernel : both_forms(source)) {
      const auto results = run<double>(kernel, input, rows * formulas.size());
      for (std::size_t k = 0; k < formulas.size(); ++k) {
        for (std::size_t row = 0; row < rows; ++row) {
          const double* in = &input[3 * row];
          const double expected = formulas[k].exact(in[0], in[1], in[2]);
          const double actual = results[row * formulas.size() + k];
          const double allowed = units * format.epsilon * std::max(1.0, std::fabs(expected));
          if (actual == expected || (std::isnan(actual) && std::isnan(expected)) ||
              (std::isfinite(expected) && std::fabs(actual - expected) <= allowed)) {
            continue;
          }
          ADD_FAILURE() << fmt::format("{} {}: {} of {}, {}, {} is {}, not {}", kernel.name(),
                                       format.name, formulas[k].glsl, in[0], in[1], in[2], actual,
                                       expected);
          break;
        }
      }
    }
  }

  /// `code` turns the float %f, and its neighbour %g, into the float %r.
  std::vector<float> apply(Assembly parts, const std::vector<float>& values) {
    parts.invocations = values.size();
    parts.code = R"(
      %j = OpBitwiseXor %uint %i %c1
      %p = OpAccessChain %word %input %c0 %j
      %y = OpLoad %uint %p
      %f = OpBitcast %float %x
      %g = OpBitcast %float %y
      )" + parts.code +
                 "\n%bits = OpBitcast %uint %r\nOpStore %out %bits\nOpReturn";
    Words words;
    for (const float value : values) words.push_back(std::bit_cast<std::uint32_t>(value));
    std::vector<float> results;
    for (const auto word : run<std::uint32_t>(assemble(parts), words, words.size())) {
      results.push_back(std::bit_cast<float>(word));
    }
    return results;
  }
};

HEDDLE_ON_EVERY_STRATEGY(Floats);

TEST_P(Floats, ExactFunctionsAreExactInEveryType) {
  for (const FloatFormat& format : {half, single, twice}) {
    check(format, 0, ordinary(),
          {FORMULA("x + y * z - -x", x + y * z + x),
           FORMULA("fma(x, y, z)", x * y + z),
           FORMULA("round(x + T(0.0625))", std::round(x + 0.0625)),
           FORMULA("roundEven(x)", std::nearbyint(x)),
           FORMULA("trunc(x)", std::trunc(x)),
           FORMULA("floor(x)", std::floor(x)),
           FORMULA("ceil(x)", std::ceil(x)),
           FORMULA("fract(x)", x - std::floor(x)),
           FORMULA("abs(x)", std::fabs(x)),
           FORMULA("sign(x)", (x > 0) - (x < 0)),
           FORMULA("mod(x, y)", x - y * std::floor(x / y)),
           FORMULA("modf(x, whole)", fraction_of(x)),
           FORMULA("whole", std::trunc(x)),
           FORMULA("min(x, y)", std::min(x, y)),
           FORMULA("max(x, y)", std::max(x, y)),
           FORMULA("clamp(x, -z, z)", std::clamp(x, -z, z)),
           FORMULA("mix(x, y, z)", std::lerp(x, y, z)),
           FORMULA("mix(u, v, lessThan(u, v)).y", std::max(x, y)),
           FORMULA("step(x, z)", z >= x),
           FORMULA("dot(u, v)", x * z + y * x + z * y),
           FORMULA("cross(u, v).x", y * y - z * x),
           FORMULA("cross(u, v).y", z * z - x * y),
           FORMULA("cross(u, v).z", x * x - y * z),
           FORMULA("faceforward(u, v, V(0, 1, 0)).z", x < 0 ? z : -z),
           FORMULA("reflect(u, V(0, 1, 0)).y", -y),
           FORMULA("length(x)", std::fabs(x)),
           FORMULA("normalize(y)", y < 0 ? -1 : 1),
           FORMULA("int(x)", std::trunc(x)),
           FORMULA("int8_t(x)", std::trunc(x)),
           FORMULA("uint64_t(z * T(100))", std::trunc(z * 100)),
           FORMULA("T(int16_t(x)) + T(uint(z))", std::trunc(x) + std::trunc(z))});
  }
}

TEST_P(Floats, RoundedFunctionsAreCloseInEveryType) {
  for (const FloatFormat& format : {half, single, twice}) {
    check(format, 4, ordinary(),
          {FORMULA("x / y", x / y), FORMULA("sqrt(z)", std::sqrt(z)),
           FORMULA("inversesqrt(z)", 1 / std::sqrt(z)),
           FORMULA("smoothstep(-z, z, x)", smooth(std::clamp((x + z) / (2 * z), 0.0, 1.0))),
           FORMULA("length(u * T(128))", 128 * std::hypot(x, y, z)),
           FORMULA("distance(u, v)", std::hypot(x - z, y - x, z - y)),
           FORMULA("normalize(u).y", y / std::hypot(x, y, z)),
           FORMULA("refract(u / T(4), V(0, 1, 0), z).x", refracted(y / 4, x / 4, 0, z)),
           FORMULA("refract(u / T(4), V(0, 1, 0), z).y", refracted(y / 4, y / 4, 1, z))});
  }
}

TEST_P(Floats, EachTranscendentalFunctionIsTheOneNamed) {
  for (const FloatFormat& format : {half, single}) {
    check(format, 4, ordinary(),
          {FORMULA("radians(x)", x * pi / 180),
           FORMULA("degrees(x)", x * 180 / pi),
           FORMULA("sin(x)", std::sin(x)),
           FORMULA("cos(x)", std::cos(x)),
           FORMULA("tan(x)", std::tan(x)),
           FORMULA("asin(x / T(4))", std::asin(x / 4)),
           FORMULA("acos(x / T(4))", std::acos(x / 4)),
           FORMULA("atan(x)", std::atan(x)),
           FORMULA("atan(x, y)", std::atan2(x, y)),
           FORMULA("sinh(x)", std::sinh(x)),
           FORMULA("cosh(x)", std::cosh(x)),
           FORMULA("tanh(x)", std::tanh(x)),
           FORMULA("asinh(x)", std::asinh(x)),
           FORMULA("acosh(z + T(1))", std::acosh(z + 1)),
           FORMULA("atanh(x / T(4))", std::atanh(x / 4)),
           FORMULA("pow(z, y)", std::pow(z, y)),
           FORMULA("exp(x)", std::exp(x)),
           FORMULA("exp2(x)", std::exp2(x)),
           FORMULA("log(z)", std::log(z)),
           FORMULA("log2(z)", std::log2(z))});
  }
}

TEST_P(Floats, ExponentsSplitAndJoinAcrossTheWholeRange) {
  for (const FloatFormat& format : {half, single, twice}) {
    const double least = std::ldexp(1, format.least_exponent);
    const double great = std::ldexp(1.5, format.greatest_exponent);
    check(format, 0, triples({0, least, -5 * least, 0.375, -1, 1000, great}, {0}, {0}),
          {FORMULA("frexp(x, exponent)", std::ldexp(x, -exponent_of(x))),
           FORMULA("exponent", exponent_of(x)), FORMULA("ldexp(frexp(x, exponent), exponent)", x),
           FORMULA("ldexp(x, -100000 + int(y))", 0)});
    const int span = format.greatest_exponent - format.least_exponent;
    check(format, 0, {least, double(span), 0, great / 1.5, double(-span), 0, 3, -2, 0},
          {FORMULA("ldexp(x, int(a[3 * i + 1]))", std::ldexp(x, int(y)))});
  }
}

TEST_P(Floats, NanAndInfinityCompareAsIeeeSays) {
  const Doubles values{NAN, INFINITY, -INFINITY, 0, 1};
  for (const FloatFormat& format : {half, single, twice}) {
    check(format, 0, triples(values, values, {0}),
          {FORMULA("isnan(x)", std::isnan(x)), FORMULA("isinf(x)", std::isinf(x)),
           FORMULA("x == y", x == y), FORMULA("x != y", x != y), FORMULA("x < y", x < y),
           FORMULA("x <= y", x <= y), FORMULA("x > y", x > y), FORMULA("x >= y", x >= y),
           FORMULA("modf(x, whole)", fraction_of(x))});
  }
}

TEST_P(Floats, UnorderedComparisonsHoldOfNan) {
  const auto holds = [&](const std::string& comparison) {
    return apply(
        {.declarations = "%one = OpConstant %float 1\n%zero = OpConstant %float 0",
         .code = "%b = Op" + comparison + " %bool %f %g\n%r = OpSelect %float %b %one %zero"},
        {1, 2, 3, 3, NAN, 1});
  };
  using testing::ElementsAre;
  EXPECT_THAT(holds("FOrdNotEqual"), ElementsAre(1, 1, 0, 0, 0, 0));
  EXPECT_THAT(holds("FUnordEqual"), ElementsAre(0, 0, 1, 1, 1, 1));
  EXPECT_THAT(holds("FUnordLessThan"), ElementsAre(1, 0, 0, 0, 1, 1));
  EXPECT_THAT(holds("FUnordLessThanEqual"), ElementsAre(1, 0, 1, 1, 1, 1));
  EXPECT_THAT(holds("FUnordGreaterThan"), ElementsAre(0, 1, 0, 0, 1, 1));
  EXPECT_THAT(holds("FUnordGreaterThanEqual"), ElementsAre(0, 1, 1, 1, 1, 1));
}

TEST_P(Floats, InstructionsThatGlslLacksFollowTheSpecification) {
  using testing::ElementsAre;
  EXPECT_THAT(apply({.code = "%r = OpFRem %float %f %g"}, {-7, 2}), ElementsAre(-1, 2));
  EXPECT_THAT(apply({.code = "%r = OpExtInst %float %glsl NMin %f %g"}, {NAN, 2, 3, 4}),
              ElementsAre(2, 2, 3, 3));
  EXPECT_THAT(apply({.code = "%r = OpExtInst %float %glsl NMax %f %g"}, {NAN, 2, 3, 4}),
              ElementsAre(2, 2, 4, 4));
  EXPECT_THAT(apply({.code = "%r = OpExtInst %float %glsl NClamp %f %g %g"}, {NAN, 2}),
              ElementsAre(2, 2));
  EXPECT_THAT(
      apply({.code = "%r = OpQuantizeToF16 %float %f"}, {1 + 0x1p-12F, 1e-6F, -1e6F, 0x1p-14F}),
      ElementsAre(1, 0, -INFINITY, 0x1p-14F));
  EXPECT_THAT(apply({.declarations = "%parts = OpTypeStruct %float %float", .code = R"(
                       %s = OpExtInst %parts %glsl ModfStruct %f
                       %fraction = OpCompositeExtract %float %s 0
                       %whole = OpCompositeExtract %float %s 1
                       %r = OpFDiv %float %whole %fraction)"},
                    {2.25, -3.5}),
              ElementsAre(8, 6));
  EXPECT_THAT(apply({.interface = "%e",
                     .declarations = R"(
                       %int_pointer = OpTypePointer Private %int
                       %e = OpVariable %int_pointer Private)",
                     .code = R"(
                       %fraction = OpExtInst %float %glsl Frexp %f %e
                       %exponent = OpLoad %int %e
                       %real = OpConvertSToF %float %exponent
                       %r = OpFAdd %float %real %fraction)"},
                    {12, 0.125}),
              ElementsAre(4.75, -1.5));
}

TEST_P(Floats, EveryHalfWidensExactlyAndFloatsAroundItRoundToEven) {
  const auto convert = [&](const std::string& expression, const Words& input) {
    const Kernel kernel = device.compile(glsl(R"(
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer X { uint x[]; };
        layout(binding = 1) buffer Y { uint y[]; };
        void main() {
          for (uint i = gl_LocalInvocationIndex; i < x.length(); i += 64) y[i] = )" +
                                              expression + "; }"));
    return run<std::uint32_t>(kernel, input, input.size());
  };
  const auto value_of = [](std::uint32_t bits) -> float {
    return std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
  };
  const auto same = [](float a, float b) {
    return std::isnan(b) ? std::isnan(a) : a == b && std::signbit(a) == std::signbit(b);
  };

  Words halves;
  Words floats;
  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    halves.push_back(bits);
    const float value = value_of(bits);
    const float next =
        std::abs(value) == 65504 ? std::copysign(65536.0F, value) : value_of(bits + 1);
    const auto tie = std::bit_cast<std::uint32_t>((value + next) / 2);
    floats.insert(floats.end(),
                  {std::bit_cast<std::uint32_t>(value), tie - 1, tie, tie + 1, bits * 0x10001});
  }
  const Words widened = convert("floatBitsToUint(float(uint16BitsToHalf(uint16_t(x[i]))))", halves);
  for (const std::uint32_t bits : halves) {
    ASSERT_TRUE(same(std::bit_cast<float>(widened[bits]), value_of(bits))) << std::hex << bits;
  }
  const Words narrowed = convert("halfBitsToUint16(float16_t(uintBitsToFloat(x[i])))", floats);
  for (std::size_t i = 0; i < floats.size(); ++i) {
    ASSERT_TRUE(same(value_of(narrowed[i]), Half(std::bit_cast<float>(floats[i]))))
        << std::hex << floats[i];
  }
}

TEST_P(Floats, PackingRoundsAndClamps) {
  check(single, 0, triples({-2.5, -0.75, 0.375, 1}, {-1, 0.25}, {0.875}),
        {FORMULA("packUnorm4x8(vec4(u, 1))", std::rint(std::clamp(x, 0.0, 1.0) * 255) +
                                                 0x100 * std::rint(std::max(y, 0.0) * 255) +
                                                 0x10000 * std::rint(z * 255) + 0xff000000),
         FORMULA("int8_t(packSnorm4x8(vec4(0, u)) >> 8)", std::rint(std::max(x, -1.0) * 127)),
         FORMULA("packUnorm2x16(u.zx) >> 16", std::rint(std::max(x, 0.0) * 65535)),
         FORMULA("int16_t(packSnorm2x16(u.xy))", std::rint(std::max(x, -1.0) * 32767)),
         FORMULA("packHalf2x16(vec2(z, y < 0 ? y : -1))", 0xbc003b00),
         FORMULA("unpackHalf2x16(packHalf2x16(u.xy)).y", y),
         FORMULA("unpackDouble2x32(double(x)).y", std::bit_cast<std::uint64_t>(x) >> 32),
         FORMULA("packDouble2x32(unpackDouble2x32(double(x)))", x),
         FORMULA("floatBitsToUint(x)", std::bit_cast<std::uint32_t>(float(x)))});
  check(single, 1, triples({0, 1, 127, 128, 255}, {0}, {0}),
        {FORMULA("unpackUnorm4x8(uint(x) << 16).z", x / 255),
         FORMULA("unpackSnorm4x8(uint(x) << 24).w", std::max(std::int8_t(int(x)) / 127.0, -1.0)),
         FORMULA("unpackUnorm2x16(uint(x) << 24).y", x * 256 / 65535),
         FORMULA("unpackSnorm2x16(uint(x) << 8).x",
                 std::max(std::int16_t(int(x) * 256) / 32767.0, -1.0))});
}

TEST_P(Floats, ADirectionFindsItsCubeFaceAndCoordinates) {
  expect_words(R"(
    #extension GL_AMD_gcn_shader : require
    layout(local_size_x = 6) in;
    void main() {
      vec3 direction = vec3(1, 2, 3);
      direction[I / 2] = I % 2 == 0 ? 4.0 : -4.0;
      uvec2 eighths = uvec2(cubeFaceCoordAMD(direction) * 8);
      y[I] = x[0] + 100 * uint(cubeFaceIndexAMD(direction)) + 10 * eighths.x + eighths.y;
    })",
               {0}, {12, 172, 257, 351, 452, 532});
}

#undef FORMULA

}  // namespace
}  // namespace heddle::test
