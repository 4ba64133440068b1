// GLSL for the functions that it lacks, or leaves undefined where C++ does not. `$` stands for the
// type. Conditions go through `mix`, which does not branch.
#pragma once

#include <string_view>

#include <heddle/scalar.hpp>

namespace heddle::detail {

struct LibraryFunction {
  std::string_view name;
  /// The one type that it is for, or `none` for any.
  ScalarType type;
  std::string_view text;
};

// Vulkan leaves both of SPIR-V's remainders undefined for a negative operand. A double has only
// `sqrt` of the maths functions, so the rest are Taylor series over a reduced range. Their
// constants come in parts with trailing zeros, so that a whole number times a part is exact.
inline constexpr LibraryFunction glsl_library[] = {
    {"remainder", ScalarType::none, "$ h_remainder($ a, $ b) { return a - a / b * b; }"},
    {"min", ScalarType::none, "$ h_min($ a, $ b) { return mix(a, b, b < a); }"},
    {"max", ScalarType::none, "$ h_max($ a, $ b) { return mix(a, b, a < b); }"},
    {"round", ScalarType::none, R"($ h_round($ x) {
  $ whole = trunc(x);
  return mix(whole, whole + sign(x), abs(x - whole) >= $(0.5));
})"},
    {"fmod", ScalarType::none, R"($ h_fmod($ x, $ y) {
  $ size = abs(x), period = abs(y);
  $ rest = fma(-trunc(size / period), period, size);
  rest = mix(rest, rest + period, rest < $(0));
  rest = mix(rest, rest - period, rest >= period);
  return h_copysign(mix(rest, size, size < period), x);
})"},
    {"copysign", ScalarType::float32, R"(float h_copysign(float x, float sign) {
  return uintBitsToFloat(floatBitsToUint(x) & 0x7fffffffu | floatBitsToUint(sign) & 0x80000000u);
})"},
    {"copysign", ScalarType::float64, R"(double h_copysign(double x, double sign) {
  uvec2 bits = unpackDouble2x32(x);
  bits.y = bits.y & 0x7fffffffu | unpackDouble2x32(sign).y & 0x80000000u;
  return packDouble2x32(bits);
})"},
    {"popcount", ScalarType::uint64, R"(int h_popcount(uint64_t x) {
  return bitCount(uint(x)) + bitCount(uint(x >> 32));
})"},
    {"countl_zero", ScalarType::uint32, "int h_countl_zero(uint x) { return 31 - findMSB(x); }"},
    {"countl_zero", ScalarType::uint64, R"(int h_countl_zero(uint64_t x) {
  return mix(31 - findMSB(uint(x >> 32)), 63 - findMSB(uint(x)), uint(x >> 32) == 0u);
})"},
    {"countr_zero", ScalarType::uint32,
     "int h_countr_zero(uint x) { return bitCount(~x & (x - 1u)); }"},
    {"countr_zero", ScalarType::uint64,
     "int h_countr_zero(uint64_t x) { return h_popcount(~x & (x - 1ul)); }"},
    {"log10", ScalarType::float32, "float h_log10(float x) { return log(x) * 0.4342944819; }"},
    {"atan2", ScalarType::float32, R"(float h_atan2(float y, float x) {
  float flat_angle = h_copysign(mix(0.0, 3.14159265, floatBitsToInt(x) < 0), y);
  return mix(atan(y, x), flat_angle, y == 0.0);
})"},
    {"power", ScalarType::float32, "float h_power(float x, float y) { return pow(x, y); }"},
    {"power", ScalarType::float64, R"(double h_power(double x, double y) {
  if (y != trunc(y) || abs(y) > 16.0lf) return h_exp2(y * h_log2(x));
  double result = 1.0lf;
  for (int bit = 0; bit < 5; ++bit, x *= x) result *= mix(1.0lf, x, (int(abs(y)) >> bit & 1) != 0);
  return mix(result, 1.0lf / result, y < 0.0lf);
})"},
    {"pow", ScalarType::none, R"($ h_pow($ x, $ y) {
  $ size = h_power(abs(x), y);
  size = mix(size, mix($(0), $(uintBitsToFloat(0x7f800000u)), y < $(0)), x == $(0));
  $ signed_size = mix(size, -size, trunc(y * $(0.5)) != y * $(0.5));
  signed_size = mix($(uintBitsToFloat(0x7fc00000u)), signed_size, trunc(y) == y);
  return mix(mix(mix(size, signed_size, x < $(0)), $(1), y == $(0)), $(1), x == $(1));
})"},
    {"scaled_exp", ScalarType::float64, R"(double h_scaled_exp(double rest, double twos) {
  double sum = 1.0lf;
  for (int n = 13; n > 0; --n) sum = 1.0lf + sum * (rest * (1.0lf / double(n)));
  int first = int(twos) >> 1, second = int(twos) - first;
  precise double part = sum * packDouble2x32(uvec2(0u, uint(first + 1023) << 20));
  return part * packDouble2x32(uvec2(0u, uint(second + 1023) << 20));
})"},
    {"exp", ScalarType::float64, R"(double h_exp(double x) {
  x = h_min(h_max(x, -750.0lf), 710.0lf);
  double twos = roundEven(x * 1.4426950408889634lf);
  precise double rest = (x - twos * 0.6931471804855391lf) - twos * 7.440617110012397e-11lf;
  return h_scaled_exp(rest, twos);
})"},
    {"exp2", ScalarType::float64, R"(double h_exp2(double x) {
  x = h_min(h_max(x, -1080.0lf), 1025.0lf);
  return h_scaled_exp((x - roundEven(x)) * 0.6931471805599453lf, roundEven(x));
})"},
    {"split_log", ScalarType::float64, R"(double h_split_log(double x, out double twos) {
  bool tiny = x < 1e-200lf;
  uvec2 bits = unpackDouble2x32(mix(x, x * 18014398509481984.0lf, tiny));
  int exponent = int(bits.y - 0x3fe6a09eu) >> 20;
  double m = packDouble2x32(uvec2(bits.x, bits.y - (uint(exponent) << 20)));
  twos = double(exponent - mix(0, 54, tiny));
  double s = (m - 1.0lf) / (m + 1.0lf), sum = 0.0lf;
  for (int n = 21; n > 1; n -= 2) sum = (sum + 1.0lf / double(n)) * (s * s);
  double result = 2.0lf * s + 2.0lf * s * sum;
  result = mix(result, double(uintBitsToFloat(0xff800000u)), x == 0.0lf);
  result = mix(result, double(uintBitsToFloat(0x7fc00000u)), !(x >= 0.0lf));
  return mix(result, x, x == double(uintBitsToFloat(0x7f800000u)));
})"},
    {"log", ScalarType::float64, R"(double h_log(double x) {
  double twos, rest = h_split_log(x, twos);
  precise double sum = twos * 0.6931471804855391lf + (twos * 7.440617110012397e-11lf + rest);
  return sum;
})"},
    {"log2", ScalarType::float64, R"(double h_log2(double x) {
  double twos, rest = h_split_log(x, twos);
  return twos + rest * 1.4426950408889634lf;
})"},
    {"log10", ScalarType::float64,
     "double h_log10(double x) { return h_log(x) * 0.4342944819032518lf; }"},
    {"turned_sin", ScalarType::float64, R"(double h_turned_sin(double x, int quarters) {
  double k = roundEven(x * 0.6366197723675814lf);
  precise double r = ((x - k * 1.5707963267341256lf) - k * 6.077100506303966e-11lf) -
                     k * 2.0222662487959506e-21lf;
  quarters += int(k - 4.0lf * floor(k * 0.25lf));
  bool odd = (quarters & 1) != 0;
  double sum = 1.0lf;
  for (int n = 16; n > 0; n -= 2) {
    sum = 1.0lf - sum * (r * r) * mix(1.0lf / double(n * (n + 1)), 1.0lf / double(n * (n - 1)), odd);
  }
  sum = mix(sum * r, sum, odd);
  return mix(sum, -sum, (quarters & 2) != 0);
})"},
    {"sin", ScalarType::float64, "double h_sin(double x) { return h_turned_sin(x, 0); }"},
    {"cos", ScalarType::float64, "double h_cos(double x) { return h_turned_sin(x, 1); }"},
    {"tan", ScalarType::float64, "double h_tan(double x) { return h_sin(x) / h_cos(x); }"},
    {"atan2", ScalarType::float64, R"(double h_atan2(double y, double x) {
  double across = abs(x), up = abs(y);
  double t = mix(up / across, across / up, up > across);
  t = mix(mix(t, 1.0lf, up == across), 0.0lf, across + up == 0.0lf);
  bool wide = t > 0.41421356lf;
  t = mix(t, (t - 1.0lf) / (t + 1.0lf), wide);
  double sum = 0.0lf;
  for (int n = 41; n > 1; n -= 2) sum = (1.0lf / double(n) - sum) * (t * t);
  double angle = mix(0.0lf, 0.7853981633974483lf, wide) + (t - t * sum);
  angle = mix(angle, 1.5707963267948966lf - angle, up > across);
  angle = mix(angle, 3.141592653589793lf - angle, int(unpackDouble2x32(x).y) < 0);
  return h_copysign(angle, y);
})"},
    {"atan", ScalarType::float64, "double h_atan(double x) { return h_atan2(x, 1.0lf); }"},
    {"asin", ScalarType::float64,
     "double h_asin(double x) { return h_atan2(x, sqrt((1.0lf - x) * (1.0lf + x))); }"},
    {"acos", ScalarType::float64,
     "double h_acos(double x) { return h_atan2(sqrt((1.0lf - x) * (1.0lf + x)), x); }"},
    {"sinh", ScalarType::float64, R"(double h_sinh(double x) {
  double sum = 1.0lf, e = h_exp(x);
  for (int n = 18; n > 0; n -= 2) sum = 1.0lf + sum * (x * x) * (1.0lf / double(n * (n + 1)));
  return mix(0.5lf * e - 0.5lf / e, x * sum, abs(x) < 1.0lf);
})"},
    {"cosh", ScalarType::float64, R"(double h_cosh(double x) {
  double e = h_exp(abs(x));
  return 0.5lf * e + 0.5lf / e;
})"},
    {"tanh", ScalarType::float64, R"(double h_tanh(double x) {
  return mix(h_sinh(x) / h_cosh(x), sign(x), abs(x) > 20.0lf);
})"}};

}  // namespace heddle::detail
