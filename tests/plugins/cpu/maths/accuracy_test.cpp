#include <bit>
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "maths/functions.hpp"
#include "sweep.hpp"

namespace heddle::cpu::maths {

void PrintTo(const Function& function, std::ostream* stream) { *stream << function.name; }

namespace {

class Maths : public testing::TestWithParam<Function> {};

INSTANTIATE_TEST_SUITE_P(Each, Maths,
                         testing::ValuesIn(all_functions().begin(), all_functions().end()),
                         testing::PrintToStringParamName());

TEST_P(Maths, StaysWithin4Ulp) {
  const char* setting = std::getenv("HEDDLE_MATHS_STRIDE");
  const auto stride = static_cast<std::uint32_t>(setting == nullptr ? 1021 : std::stoul(setting));
  ASSERT_GT(stride, 0);
  const std::vector<Worst> worst = sweep(GetParam(), stride);
  std::string row = fmt::format("| `{}` |", GetParam().name);
  std::size_t column = 0;
  for (const Isa isa : supported_isas()) {
    const auto [error, first, second] = worst.at(column++);
    EXPECT_LE(error, 4) << fmt::format("{} at {:a}, {:a}", name(isa), first, second);
    row += fmt::format(" {:.2f} |", std::ceil(error * 100) / 100);
  }
  if (setting != nullptr) fmt::print("{}\n", row);
}

TEST_P(Maths, GivesALaneTheSameResultWhateverItsNeighbours) {
  constexpr std::size_t widest = register_lanes(Isa::avx512);
  std::mt19937 random;
  const auto draw = [&] {
    return random() % 8 == 0 ? std::bit_cast<float>(static_cast<std::uint32_t>(random()))
                             : std::normal_distribution<float>(1, 3)(random);
  };
  Arguments mixed;
  Arguments alone;
  for (int i = 0; i < 4000; ++i) {
    mixed.add(draw(), draw());
    for (std::size_t lane = 0; lane < widest; ++lane) {
      alone.add(mixed.first.back(), mixed.second.back());
    }
  }
  for (const Isa isa : supported_isas()) {
    const std::vector<float> together = evaluate(isa, GetParam().name, mixed);
    const std::vector<float> apart = evaluate(isa, GetParam().name, alone);
    for (std::size_t i = 0; i < together.size(); ++i) {
      ASSERT_EQ(ulp_error(together[i], apart[i * widest]), 0)
          << name(isa) << " at " << mixed.first[i] << ", " << mixed.second[i];
    }
  }
}

TEST(ExactMaths, WholePowersAndTheirLogarithmsAreExact) {
  for (const Isa isa : supported_isas()) {
    SCOPED_TRACE(name(isa));
    const auto at = [&](std::string_view function, float a, float b = 0) {
      return evaluate(isa, function, {{a}, {b}})[0];
    };
    for (int n = -149; n < 128; ++n) {
      const auto exponent = static_cast<float>(n);
      EXPECT_EQ(at("exp2", exponent), std::ldexp(1.0F, n));
      EXPECT_EQ(at("log2", std::ldexp(1.0F, n)), exponent);
    }
    for (int base = 2; base < 300; ++base) {
      float exponent = 1;
      for (double power = -base; std::fabs(power) < 0x1p24; power *= -base, ++exponent) {
        EXPECT_EQ(at("pow", static_cast<float>(-base), exponent), power);
      }
    }
    for (const char* function : {"cos", "cosh", "exp"}) EXPECT_EQ(at(function, 0), 1);
    EXPECT_EQ(at("sin", 1.5707964F), 1);
    EXPECT_EQ(at("tanh", 100), 1);
    EXPECT_EQ(at("tanh", -1e30F), -1);
    EXPECT_EQ(at("exp", -HUGE_VALF), 0);
    EXPECT_EQ(at("exp", -1e9F), 0);
  }
}

TEST(ExactMaths, AnUnknownNameHasNoAddress) {
  for (const Isa isa : supported_isas()) EXPECT_EQ(find_function(isa, "sinf"), nullptr);
}

TEST(UlpError, CountsFloatsAndRejectsWrongKinds) {
  EXPECT_EQ(ulp_error(1 + 0x3p-23F, 1), 3);
  EXPECT_EQ(ulp_error(0, 0x5p-149), 5);
  EXPECT_EQ(ulp_error(HUGE_VALF, 1e300), 0);
  EXPECT_EQ(ulp_error(0, -0.0), HUGE_VAL);
  EXPECT_EQ(ulp_error(NAN, 1), HUGE_VAL);
  EXPECT_EQ(ulp_error(3.4028235e38F, HUGE_VAL), HUGE_VAL);
}

}  // namespace
}  // namespace heddle::cpu::maths
