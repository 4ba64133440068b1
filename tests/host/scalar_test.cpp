#include <cmath>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

TEST(Scalars, IntegersOf64BitsAreExact) {
  EXPECT_EQ(Scalar(INT64_MAX).as<std::uint64_t>(), 9223372036854775807U);
  EXPECT_EQ(Scalar(-0x1p63).as<std::int64_t>(), INT64_MIN);
  EXPECT_EQ(to_string(Scalar(UINT64_MAX)), "18446744073709551615");
  EXPECT_EQ(Scalar(std::int8_t{-1}).convert(ScalarType::int16).bits(), 0xFFFFU);
}

TEST(Scalars, WhatDoesNotFitIsRefused) {
  using enum ScalarType;
  const std::pair<Scalar, ScalarType> cases[] = {
      {256, uint8}, {-1, uint64},      {0x1p63, int64}, {UINT64_MAX, int64}, {0.5, int32},
      {NAN, int32}, {INFINITY, int32}, {2, boolean},    {1e39, float32},     {65520, float16}};
  for (const auto& each : cases) {
    expect_error(ErrorCode::invalid_argument,
                 {to_string(each.first), std::string(to_string(each.second))},
                 [&] { static_cast<void>(each.first.convert(each.second)); });
  }
}

TEST(Scalars, HalvesRoundOnceToTheNearestEven) {
  EXPECT_EQ(Half(1 + 0x1p-11).bits, 0x3C00);
  EXPECT_EQ(Half(1 + 0x1p-11 + 0x1p-40).bits, 0x3C01);
  EXPECT_EQ(Half(1 + 3 * 0x1p-11).bits, 0x3C02);
  EXPECT_EQ(Half(0x1p-24).bits, 1);
  EXPECT_EQ(Scalar(65519).as<Half>(), 65504.0F);
  EXPECT_EQ(Scalar(-INFINITY).as<Half>().bits, 0xFC00);
}

TEST(Scalars, TextIsShortAndExact) {
  EXPECT_EQ(to_string(Scalar(0.1F)), "0.1");
  EXPECT_EQ(to_string(Scalar(0.1 + 0.2)), "0.30000000000000004");
  EXPECT_EQ(to_string(Scalar(3.0)), "3");
  EXPECT_EQ(to_string(Scalar(Half(2.5))), "2.5");
  EXPECT_EQ(to_string(Scalar(-NAN)), "nan");
  EXPECT_EQ(to_string(Scalar(std::int8_t{65})), "65");
  EXPECT_EQ(to_string(Scalar(true)), "true");
}

}  // namespace
}  // namespace heddle::test
