// What numbers mean to a kernel, on every device.
#include <cfenv>
#include <cfloat>
#include <climits>
#include <cmath>

#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::IsNan;

using Floats = std::vector<float>;

class Arithmetic : public OnTarget {
 protected:
  /// The value of `statements`' `result` for each `x`, which the compiler cannot know.
  Floats evaluate(const std::string& statements, const Floats& inputs,
                  const KernelConfiguration& configuration = {}) {
    const auto values = runtime.buffer(inputs);
    compile(R"(
      layout(local_size_x = 16) in;
      layout(binding = 0) buffer V { float v[]; };
      void main() {
        float x = v[gl_GlobalInvocationID.x];)" +
                statements + "v[gl_GlobalInvocationID.x] = result; }",
            configuration)
        .launch(threads(inputs.size()), {values})
        .wait();
    return values.read();
  }

  Floats map(const std::string& expression, const Floats& inputs) {
    return evaluate("float result = " + expression + ";", inputs);
  }
};

INSTANTIATE_TEST_SUITE_P(On, Arithmetic, testing::ValuesIn(targets()),
                         testing::PrintToStringParamName());

TEST_P(Arithmetic, UndefinedResultsNeverTrapNorSpoilOtherLanes) {
  constexpr std::size_t each = 9;
  const auto a = runtime.buffer(std::vector{100, 1, INT_MIN, 5, 5, INT_MAX, 77});
  const auto b = runtime.buffer(std::vector{7, 0, -1, 32, 4000, INT_MIN, 2});
  const auto y = runtime.buffer<std::int32_t>(7 * each);
  compile(R"(
    layout(local_size_x = 7) in;
    layout(binding = 0) readonly buffer A { int a[]; };
    layout(binding = 1) readonly buffer B { int b[]; };
    layout(binding = 2) buffer Y { int y[][9]; };
    void main() {
      uint i = gl_LocalInvocationIndex;
      int p = a[i], q = b[i];
      float big = float(p) * 1e7 / float(q * q);
      y[i] = int[](p / q, p % q, int(uint(p) / uint(q)), int(uint(p) % uint(q)), p << q, p >> q,
                   int(big * 1e-7), int(uint(big * big * big) & 0u), (a[1] / b[1]) & 0);
    })")
      .launch(groups(1), {a, b, y});
  EXPECT_THAT(y.slice(0, each).read(), ElementsAre(14, 2, 14, 2, 12800, 0, 2, 0, 0));
  EXPECT_THAT(y.slice(6 * each).read(), ElementsAre(38, 1, 38, 1, 308, 19, 19, 0, 0));
}

TEST_P(Arithmetic, FunctionsHaveVulkansPrecision) {
  struct Rule {
    const char* expression;
    double (*exact)(double);
    /// The error that Vulkan allows: so many last places, plus an absolute part.
    double places, absolute;
  };
  const Rule rules[] = {
      {"1.0 / x", [](double x) { return 1 / x; }, 2.5, 0},
      {"inversesqrt(x)", [](double x) { return 1 / std::sqrt(x); }, 2, 0},
      {"sqrt(x)", [](double x) { return std::sqrt(x); }, 4.5, 0},
      {"exp(x)", [](double x) { return std::exp(x); }, 3 + 2 * 3, 0},
      {"log(x)", [](double x) { return std::log(x); }, 3, 0x1p-21},
      // That of log2, times the exponent, and then that of exp2. The CPU multiplies a whole power
      // out.
      {"pow(x, 4.0)", [](double x) { return std::pow(x, 4); },
       GetParam().is_cpu() ? 3.0 : 3 * 8 * 4 + 3 + 2 * 27, 0},
      {"pow(x, 2.25)", [](double x) { return std::pow(x, 2.25); }, 3 * 8 * 2.25 + 3 + 2 * 15, 0},
      {"sin(x)", [](double x) { return std::sin(x); }, 0, 0x1p-11},
  };
  Floats inputs;
  for (int i = 1; i <= 300; ++i) inputs.push_back(static_cast<float>(i) / 100);
  for (const Rule& rule : rules) {
    const Floats results = map(rule.expression, inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const double exact = rule.exact(inputs[i]);
      const double place = exact == 0 ? 0 : std::ldexp(FLT_EPSILON, std::ilogb(exact));
      ASSERT_NEAR(results[i], exact, std::max(rule.places * place, rule.absolute))
          << rule.expression << " at " << inputs[i];
    }
  }
}

TEST_P(Arithmetic, WhatTheCpuWritesOutIsAccurateOverTheWholeRange) {
  if (!GetParam().is_cpu()) return;
  Floats inputs{0.0F, -0.0F, INFINITY, -INFINITY, NAN, FLT_MAX, FLT_MIN, 88.72F, 88.73F, -87.33F};
  for (std::uint64_t bits = 0; bits >> 32 == 0; bits += 16'411) {
    const auto x = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (std::isnormal(x)) inputs.push_back(x);
  }
  const auto worst_error = [&](const char* expression, double (*exact)(double)) {
    const Floats results = map(expression, inputs);
    double worst = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const double wanted = exact(inputs[i]);
      if (std::isnan(wanted) ? std::isnan(results[i]) : results[i] == static_cast<float>(wanted))
        continue;
      if (std::abs(wanted) < FLT_MIN && results[i] == 0) continue;
      const double place = std::ldexp(FLT_EPSILON, std::ilogb(std::max<double>(wanted, FLT_MIN)));
      const double error = std::abs(results[i] - wanted) / place;
      worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    }
    RecordProperty(expression, std::to_string(worst));
    return worst;
  };
  EXPECT_LT(worst_error("exp(x)", [](double x) { return std::exp(x); }), 1.1);
  EXPECT_LT(worst_error("inversesqrt(x)", [](double x) { return 1 / std::sqrt(x); }), 1.5);
  EXPECT_THAT(map("inversesqrt(x)", {0.25F, 1, 4, 0x1p100F}), ElementsAre(2, 1, 0.5F, 0x1p-50F));
}

TEST_P(Arithmetic, DividingByOneNumberIsExactAroundEachMultiple) {
  if (!GetParam().is_cpu()) return;
  const Kernel kernel = compile(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer V { uvec4 v[]; };
    layout(push_constant) uniform P { uint d; };
    void main() {
      uint a = v[gl_GlobalInvocationID.x].x;
      v[gl_GlobalInvocationID.x] =
          uvec4(a / d, int(a) / int(d), uint16_t(a) / uint16_t(d), int16_t(a) / int16_t(d));
    })");
  for (const std::uint32_t d : {1U, 3U, 7U, 49U, 255U, 32'767U, 65'535U, 65'537U, 0x7FFF'FFFFU,
                                0x8000'0001U, 0xFFFF'FFFDU, 0xFFFF'FFFFU}) {
    Words values, expected;
    for (std::uint32_t i = 0; i < 999; ++i) {
      const std::uint32_t top = i % 9 < 3 ? UINT32_MAX : i % 9 < 6 ? 1U << 31 : UINT16_MAX;
      const std::uint32_t a = (top / d - i / 9) * d + i % 3 - 1;
      values.insert(values.end(), {a, 0, 0, 0});
      // The one signed quotient that overflows wraps round.
      const auto wide = std::int64_t{static_cast<std::int32_t>(a)} / static_cast<std::int32_t>(d);
      const auto narrow =
          static_cast<std::int16_t>(static_cast<std::int16_t>(a) / static_cast<std::int16_t>(d));
      expected.insert(expected.end(),
                      {a / d, static_cast<std::uint32_t>(wide), (a & 0xFFFF) / (d & 0xFFFF),
                       static_cast<std::uint32_t>(narrow)});
    }
    const auto buffer = runtime.buffer(values);
    kernel.launch(threads(999), {buffer, d});
    EXPECT_EQ(buffer.read(), expected) << d;
  }
}

TEST_P(Arithmetic, TheCpuUnpacksEveryNormalisedValueToItsQuotient) {
  if (!GetParam().is_cpu()) return;
  for (const auto& [function, largest] : {std::pair{"unpackUnorm4x8", 255},
                                          {"unpackSnorm4x8", 127},
                                          {"unpackUnorm2x16", 65535},
                                          {"unpackSnorm2x16", 32767}}) {
    Floats inputs, quotients;
    for (int value = 0; value <= largest; ++value) {
      quotients.push_back(inputs.emplace_back(value) / static_cast<float>(largest));
    }
    EXPECT_EQ(map(std::string(function) + "(uint(x)).x", inputs), quotients) << function;
  }
}

TEST_P(Arithmetic, TheCpuFlushesDenormalResultsUnlessTheyAreWanted) {
  if (!GetParam().is_cpu()) return;
  const auto halve = [&](const std::string& factor, const KernelConfiguration& configuration = {}) {
    const auto values = runtime.buffer(Floats{FLT_MIN, FLT_TRUE_MIN});
    const std::string source =
        "layout(binding = 0) buffer V { float v[]; };\n"
        "void main() { v[0] = float(v[0] * " +
        factor + "); v[1] *= 16777216.0; }";
    compile(source, configuration).launch(groups(1), {values});
    return values.read();
  };
#if defined(__x86_64__)
  EXPECT_THAT(halve("0.5"), ElementsAre(0, 2 * FLT_MIN));
#else
  // Arm cannot flush results without flushing arguments.
  EXPECT_THAT(halve("0.5"), ElementsAre(FLT_MIN / 2, 2 * FLT_MIN));
#endif
  EXPECT_THAT(halve("0.5lf"), ElementsAre(FLT_MIN / 2, 2 * FLT_MIN));
  EXPECT_THAT(halve("0.5", KernelConfiguration().set_option("denormals", "keep")),
              ElementsAre(FLT_MIN / 2, 2 * FLT_MIN));
  EXPECT_THAT(evaluate("float result = inversesqrt(x);", {0x1p-140F},
                       KernelConfiguration().set_option("denormals", "keep")),
              ElementsAre(0x1p70F));
  expect_error(ErrorCode::invalid_argument, {"'denormals'", "keep or flush"},
               [&] { halve("0.5", KernelConfiguration().set_option("denormals", "no")); });
}

TEST_P(Arithmetic, PreciseForbidsFusingAndRegrouping) {
  // Fused, x * x - 1 would keep the 2^-26 that rounding the product drops.
  EXPECT_THAT(evaluate("precise float result = x * x - 1.0;", {1 + 0x1p-13F}),
              ElementsAre(0x1p-12F));
  EXPECT_THAT(evaluate("precise float result = (x + 16777216.0) - 16777216.0;", {0.25F}),
              ElementsAre(0));
}

TEST_P(Arithmetic, NanAndInfinitySurvive) {
  const Floats inputs = {NAN, INFINITY, -INFINITY, 2};
  EXPECT_THAT(map("2.0 * x + 1.0", inputs), ElementsAre(IsNan(), INFINITY, -INFINITY, 5));
  EXPECT_THAT(map("isnan(x) ? 1.0 : isinf(x) ? 2.0 : 3.0", inputs), ElementsAre(1, 2, 2, 3));
  if (!GetParam().is_cpu()) return;  // The rest is for a Vulkan driver to offer or not.
  EXPECT_THAT(map("x * 0.0", inputs), ElementsAre(IsNan(), IsNan(), IsNan(), 0));
  EXPECT_THAT(map("x - x", inputs), ElementsAre(IsNan(), IsNan(), IsNan(), 0));
  EXPECT_THAT(map("x != x ? 1.0 : 0.0", inputs), ElementsAre(1, 0, 0, 0));
}

TEST_P(Arithmetic, TanhSaturates) {
  const auto near = [](float value) { return FloatNear(value, 4 * FLT_EPSILON); };
  EXPECT_THAT(map("tanh(x)", {-FLT_MAX, -200, -45, 0, 45, 89, 1e30F}),
              ElementsAre(near(-1), near(-1), near(-1), near(0), near(1), near(1), near(1)));
}

TEST_P(Arithmetic, TheCallersFloatingPointStateIsLeftAsItWas) {
  const auto values = runtime.buffer(Floats(64, 1e-20F));
  const Kernel kernel = compile(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer V { float v[]; };
    void main() { uint i = gl_LocalInvocationIndex; v[i] = 1.0 / (v[i] * v[i] * v[i]); })");
  // A driver may compile at the first launch, and no C function promises to leave "inexact" alone.
  kernel.launch(groups(1), {values}).wait();
  values.fill(1e-20F).wait();

  std::fenv_t original;
  std::feholdexcept(&original);
  std::fesetround(FE_UPWARD);
  kernel.launch(groups(1), {values}).wait();
  const int raised = std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  const volatile float smallest = FLT_TRUE_MIN, one = 1;
  const volatile float doubled = smallest * 2, nudged = one + FLT_MIN;
  std::fesetenv(&original);

  EXPECT_EQ(raised, 0);
  EXPECT_GT(nudged, 1) << "the rounding mode changed";
  EXPECT_EQ(std::bit_cast<std::uint32_t>(+doubled), 2U) << "denormals are now flushed";
}

}  // namespace
}  // namespace heddle::test
