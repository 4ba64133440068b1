#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "language.hpp"

namespace heddle::test {
namespace {

__extension__ using Wide = __int128;
__extension__ using Unsigned = unsigned __int128;

struct IntegerFormat {
  unsigned width;
  bool is_signed;

  [[nodiscard]] Wide wrap(Wide value) const {
    const Wide low = value & ((Wide{1} << width) - 1);
    return is_signed && low >> (width - 1) != 0 ? low - (Wide{1} << width) : low;
  }
  [[nodiscard]] std::string name() const {
    return fmt::format("{}int{}_t", is_signed ? "" : "u", width);
  }
};

/// GLSL over `x`, `y` and `z` of type `T`, and the same over exact integers. `n` is z modulo the
/// width `w`.
struct IntegerFormula {
  std::string glsl;
  Wide (*exact)(Wide x, Wide y, Wide z, unsigned n, unsigned w);
};

#define FORMULA(glsl, ...)                                                            \
  IntegerFormula {                                                                    \
    glsl,                                                                             \
        []([[maybe_unused]] Wide x, [[maybe_unused]] Wide y, [[maybe_unused]] Wide z, \
           [[maybe_unused]] unsigned n,                                               \
           [[maybe_unused]] unsigned w) -> Wide { return __VA_ARGS__; }               \
  }

Wide product(Wide x, Wide y) { return static_cast<Wide>(Unsigned(x) * Unsigned(y)); }
Wide floored_rest(Wide x, Wide y) { return (x % y + y) % y; }
Wide low_bits(Wide x, unsigned count) { return x & ((Wide{1} << count) - 1); }
std::uint32_t word(Wide x) { return static_cast<std::uint32_t>(x); }

Wide reversed(Wide x) {
  Wide result = 0;
  for (int bit = 0; bit < 32; ++bit) result |= (x >> bit & 1) << (31 - bit);
  return result;
}

class Integers : public Language {
 protected:
  void check(IntegerFormat format, const std::vector<IntegerFormula>& formulas,
             const std::string& prelude = "") {
    const Wide top = Wide{1} << (format.width - 1);
    const std::vector<Wide> values{
        0, 1, -1, 2, 7, -7, 100, top, top - 1, top + 1, 0x0123456789abcdef, -0x7531eca86420fdb9};
    std::vector<std::int64_t> input;
    for (const Wide x : values) {
      for (const Wide y : values) {
        for (const Wide v : {x, y, Wide(input.size() / 3)}) input.push_back(std::int64_t(v));
      }
    }
    const std::size_t rows = input.size() / 3;
    std::string body;
    for (const IntegerFormula& formula : formulas)
      body += "r[at++] = int64_t(T(" + formula.glsl + "));\n";
    const std::string source =
        fmt::format(R"(#define T {}
      #define V {}{}vec3
      {}
      layout(local_size_x = {}) in;
      layout(binding = 0) readonly buffer A {{ int64_t a[]; }};
      layout(binding = 1) buffer R {{ int64_t r[]; }};
      void main() {{
        uint i = gl_LocalInvocationIndex, at = i * {}, high, low;
        int signed_high, signed_low, n = int(i % {});
        T x = T(a[3 * i]), y = T(a[3 * i + 1]), z = T(a[3 * i + 2]);
        {}
      }})",
                    format.name(), format.is_signed ? "i" : "u", format.width, prelude, rows,
                    formulas.size(), format.width, body);
    for (const Kernel& kernel : both_forms(source)) {
      const auto results = run<std::int64_t>(kernel, input, rows * formulas.size());
      for (std::size_t k = 0; k < formulas.size(); ++k) {
        for (std::size_t row = 0; row < rows; ++row) {
          const auto in = [&](std::size_t column) { return format.wrap(input[3 * row + column]); };
          const auto expected = std::int64_t(format.wrap(
              formulas[k].exact(in(0), in(1), in(2), row % format.width, format.width)));
          if (results[row * formulas.size() + k] == expected) continue;
          ADD_FAILURE() << fmt::format("{} {}: {} of {}, {}, {} is {}, not {}", kernel.name(),
                                       format.name(), formulas[k].glsl, in(0), in(1), in(2),
                                       results[row * formulas.size() + k], expected);
          break;
        }
      }
    }
  }

  /// Applies an instruction to pairs of words.
  Words apply(const std::string& capabilities, const std::string& instruction, const Words& pairs) {
    const auto count = static_cast<std::uint32_t>(pairs.size() / 2);
    return run<std::uint32_t>(
        assemble({.invocations = count, .capabilities = capabilities, .code = R"(
        %j = OpIMul %uint %i %c2
        %k = OpIAdd %uint %j %c1
        %pa = OpAccessChain %word %input %c0 %j
        %pb = OpAccessChain %word %input %c0 %k
        %a = OpLoad %uint %pa
        %b = OpLoad %uint %pb
        %r = )" + instruction + "\nOpStore %out %r\nOpReturn"}),
        pairs, count);
  }
};

HEDDLE_ON_EVERY_STRATEGY(Integers);

TEST_P(Integers, WrapAtEveryWidth) {
  const std::vector<IntegerFormula> formulas{
      FORMULA("x + y", x + y),
      FORMULA("x - y", x - y),
      FORMULA("x * y", product(x, y)),
      FORMULA("-x", -x),
      FORMULA("y == T(0) || y + T(1) == T(0) ? x : x / y", low_bits(y + 1, w) <= 1 ? x : x / y),
      FORMULA("y == T(0) || y + T(1) == T(0) ? x : x % y",
              low_bits(y + 1, w) <= 1 ? x : floored_rest(x, y)),
      FORMULA("x / T(7)", x / 7),
      FORMULA("x % T(7)", floored_rest(x, 7)),
      FORMULA("x / T(8)", x / 8),
      FORMULA("x % T(8)", floored_rest(x, 8)),
      FORMULA("x << n", product(x, Wide{1} << n)),
      FORMULA("x >> n", x >> n),
      FORMULA("x >> 3", x >> 3),
      FORMULA("(x & y) ^ (~x | z)", (x & y) ^ (~x | z)),
      FORMULA("min(x, y)", std::min(x, y)),
      FORMULA("max(x, y)", std::max(x, y)),
      FORMULA("clamp(x, T(2), T(50))", std::clamp<Wide>(x, 2, 50)),
      FORMULA("int(x < y) + 2 * int(x <= y) + 4 * int(x > y) + 8 * int(x >= y) + 16 * int(x != y)",
              (x < y) + 2 * (x <= y) + 4 * (x > y) + 8 * (x >= y) + 16 * (x != y)),
      FORMULA("int(any(equal(V(x, y, z), V(7)))) + 2 * int(all(lessThan(V(x, y, z), V(101))))",
              (x == 7 || y == 7 || z == 7) + 2 * (x < 101 && y < 101 && z < 101)),
      FORMULA("V(x, y, z).zxy[n % 3]", n % 3 == 0   ? z
                                       : n % 3 == 1 ? x
                                                    : y),
      FORMULA("int8_t(x)", std::int8_t(x)),
      FORMULA("uint16_t(int64_t(x))", std::uint16_t(x)),
      FORMULA("float(x >> 7 & T(63))", x >> 7 & 63)};
  for (const unsigned width : {8, 16, 32, 64}) {
    check({width, false}, formulas);
    std::vector<IntegerFormula> with_signs = formulas;
    with_signs.push_back(FORMULA("abs(x)", x < 0 ? -x : x));
    with_signs.push_back(FORMULA("sign(x)", (x > 0) - (x < 0)));
    check({width, true}, with_signs);
  }
}

TEST_P(Integers, BitFunctionsCoverEmptyAndWholeFields) {
  const std::vector<IntegerFormula> both{
      FORMULA("bitCount(x)", std::popcount(word(x))),
      FORMULA("bitfieldReverse(x)", reversed(x)),
      FORMULA("findLSB(x)", x == 0 ? -1 : std::countr_zero(word(x))),
      FORMULA("findMSB(x)", Wide(std::bit_width(word(x < 0 ? ~x : x))) - 1),
      FORMULA("bitfieldExtract(x, n, 32 - n)", x >> n),
      FORMULA("bitfieldExtract(x, n, n / 32)", 0),
      FORMULA("bitfieldInsert(x, y, n, 32 - n)", low_bits(x, n) | product(y, Wide{1} << n)),
      FORMULA("bitfieldInsert(x, y, 0, n)", x - low_bits(x, n) + low_bits(y, n)),
      FORMULA("pack32(unpack8(x).wzyx)", __builtin_bswap32(word(x))),
      FORMULA("unpack16(pack64(uvec2(x, y))).z", low_bits(y, 16))};
  check({32, false}, both);
  check({32, true}, both);
  check({32, false}, {FORMULA("bitfieldExtract(x, 3, n % 29)", low_bits(x >> 3, n % 29))});
  check({32, true}, {FORMULA("bitfieldExtract(x, 3, 8)", std::int8_t(x >> 3))});
}

TEST_P(Integers, CarriesAndWideProductsAreExact) {
  check({32, false},
        {FORMULA("uaddCarry(x, y, high)", x + y), FORMULA("high", (x + y) >> 32),
         FORMULA("usubBorrow(x, y, high)", x - y), FORMULA("high", x < y),
         FORMULA("(umulExtended(x, y, high, low), low)", x * y), FORMULA("high", x * y >> 32)});
  check({32, true}, {FORMULA("(imulExtended(x, y, signed_high, signed_low), signed_low)", x * y),
                     FORMULA("signed_high", x * y >> 32)});
}

TEST_P(Integers, ProductsOf64BitsHaveTheirHighHalf) {
  for (const bool is_signed : {false, true}) {
    const IntegerFormat format{64, is_signed};
    const Words input{0x89abcdef, 0xf1234567, 0xffffffff, 0xffffffff,
                      5,          0x80000000, 0xdeadbeef, 0x7ead};
    const Kernel kernel =
        assemble({.invocations = 8,
                  .capabilities = "OpCapability Int64",
                  .declarations = "%long = OpTypeInt 64 0\n%pair = OpTypeStruct %long %long",
                  .code = fmt::format(R"(
          %j = OpBitwiseXor %uint %i %c1
          %p = OpAccessChain %word %input %c0 %j
          %y = OpLoad %uint %p
          %xy = OpCompositeConstruct %uint2 %x %y
          %yx = OpVectorShuffle %uint2 %xy %xy 3 0
          %a = OpBitcast %long %xy
          %b = OpBitcast %long %yx
          %product = Op{}MulExtended %pair %a %b
          %high = OpCompositeExtract %long %product 1
          %halves = OpBitcast %uint2 %high
          %which = OpBitwiseAnd %uint %i %c1
          %r = OpVectorExtractDynamic %uint %halves %which
          OpStore %out %r
          OpReturn)",
                                      is_signed ? 'S' : 'U')});
    Words expected;
    for (std::size_t i = 0; i < input.size(); ++i) {
      const auto joined = [&](std::size_t k) {
        return format.wrap(input[k] | Wide{input[k ^ 1]} << 32);
      };
      expected.push_back(word(product(joined(i), joined(i ^ 1)) >> (64 + i % 2 * 32)));
    }
    EXPECT_EQ(run<std::uint32_t>(kernel, input, input.size()), expected);
  }
}

TEST_P(Integers, RemaindersTakeTheSignThatTheirInstructionSays) {
  const Words pairs{7, 3, -7U, 3, 7, -3U, -7U, -3U, -6U, 3};
  EXPECT_EQ(apply("", "OpSRem %uint %a %b", pairs), (Words{1, -1U, 1, -1U, 0}));
  EXPECT_EQ(apply("", "OpSMod %uint %a %b", pairs), (Words{1, 2, -2U, -1U, 0}));
}

TEST_P(Integers, PackedDotProductsExtendAndSaturate) {
  const auto dot = [&](const std::string& instruction) {
    return apply(R"(OpCapability DotProduct
                    OpCapability DotProductInput4x8BitPacked
                    OpExtension "SPV_KHR_integer_dot_product")",
                 instruction + " PackedVectorFormat4x8Bit",
                 {0x01020304, 0x01010101, 0xffffffff, 0x020202ff, 0x7fffffff, 0x7f000000});
  };
  EXPECT_EQ(dot("OpUDot %uint %a %b"), (Words{10, 255 * 261, 127 * 127}));
  EXPECT_EQ(dot("OpSDot %uint %a %b"), (Words{10, -5U, 127 * 127}));
  EXPECT_EQ(dot("OpSUDot %uint %a %b"), (Words{10, -261U, 127 * 127}));
  EXPECT_EQ(dot("OpUDotAccSat %uint %a %b %a"), (Words{0x0102030e, ~0U, 0x7fffffffU + 127 * 127}));
  EXPECT_EQ(dot("OpSDotAccSat %uint %a %b %a"), (Words{0x0102030e, -6U, 0x7fffffff}));
  EXPECT_EQ(dot("OpSUDotAccSat %uint %a %b %a"), (Words{0x0102030e, -262U, 0x7fffffff}));
}

TEST_P(Integers, IntelsFunctionsNeverOverflowOnTheWay) {
  constexpr std::uint32_t top = 0x80000000;
  const auto of = [&](const std::string& name) {
    return apply(R"(OpCapability IntegerFunctions2INTEL
                    OpExtension "SPV_INTEL_shader_integer_functions2")",
                 "Op" + name + "INTEL %uint %a" + (name.ends_with("Zeros") ? "" : " %b"),
                 {4, 7, top - 1, -2U, top, top + 1});
  };
  EXPECT_EQ(of("UCountLeadingZeros"), (Words{29, 1, 0}));
  EXPECT_EQ(of("UCountTrailingZeros"), (Words{2, 0, 31}));
  EXPECT_EQ(of("AbsISub"), (Words{3, top + 1, 1}));
  EXPECT_EQ(of("AbsUSub"), (Words{3, top - 1, 1}));
  EXPECT_EQ(of("IAddSat"), (Words{11, top - 3, top}));
  EXPECT_EQ(of("UAddSat"), (Words{11, ~0U, ~0U}));
  EXPECT_EQ(of("ISubSat"), (Words{-3U, top - 1, -1U}));
  EXPECT_EQ(of("USubSat"), (Words{0, 0, 0}));
  EXPECT_EQ(of("IAverage"), (Words{5, top / 2 - 2, top}));
  EXPECT_EQ(of("UAverage"), (Words{5, top + top / 2 - 2, top}));
  EXPECT_EQ(of("IAverageRounded"), (Words{6, top / 2 - 1, top + 1}));
  EXPECT_EQ(of("UAverageRounded"), (Words{6, top + top / 2 - 1, top + 1}));
  EXPECT_EQ(of("IMul32x16"), (Words{28, 2, top}));
  EXPECT_EQ(of("UMul32x16"), (Words{28, -0xfffeU, top}));
}

TEST_P(Integers, AmdsFunctionsOrderThreeValues) {
  const std::vector<IntegerFormula> formulas{
      FORMULA("min3(x, y, z)", std::min({x, y, z})), FORMULA("max3(x, y, z)", std::max({x, y, z})),
      FORMULA("mid3(x, y, z)", x + y + z - std::min({x, y, z}) - std::max({x, y, z})),
      FORMULA("mid3(float(n), 3.0, 9.0)", std::clamp(n, 3U, 9U))};
  for (const bool is_signed : {false, true}) {
    check({32, is_signed}, formulas, "#extension GL_AMD_shader_trinary_minmax : require");
  }
}

#undef FORMULA

}  // namespace
}  // namespace heddle::test
