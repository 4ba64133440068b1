// Each formula is a generic lambda, which runs in a kernel and as plain C++.
#include <bit>
#include <cmath>

#include <heddle/parallel_for.hpp>

#include "kernels/on_target.hpp"

namespace heddle::test::numbers {
namespace {

using std::abs, std::acos, std::asin, std::atan, std::atan2, std::bit_cast, std::ceil, std::clamp,
    std::copysign, std::cos, std::cosh, std::countl_zero, std::countr_zero, std::exp, std::exp2,
    std::fabs, std::floor, std::fma, std::fmod, std::isinf, std::isnan, std::log, std::log10,
    std::log2, std::max, std::min, std::popcount, std::pow, std::round, std::sin, std::sinh,
    std::sqrt, std::tan, std::tanh, std::trunc;

HEDDLE_ON_EVERY_TARGET(LambdaNumbers);

/// `formulas(a, b, emit)` gives `count` results. Calls `check(got, wanted)` for each, on each pair.
template <class Out, class A, class B, class Formulas, class Check>
void compare(const Device& device, const std::vector<A>& as, const std::vector<B>& bs,
             const Formulas& formulas, const Check& check) {
  std::vector<Out> wanted;
  for (const A a : as) {
    for (const B b : bs) {
      formulas(a, b, [&](auto value) { wanted.push_back(static_cast<Out>(value)); });
    }
  }
  const std::size_t count = wanted.size() / as.size() / bs.size();
  std::vector<Out> got(wanted.size());
  parallel_for(device, {0, as.size()}, {0, bs.size()}, to(as), to(bs),
               shaped(from(got), as.size(), bs.size(), count),
               [&](auto i, auto j, auto a, auto b, auto out) {
                 int next = 0;
                 formulas(a[i], b[j], [&](auto value) { out(i, j, next++) = value; });
               });
  for (std::size_t i = 0; i < got.size(); ++i) {
    EXPECT_TRUE(check(got[i], wanted[i]))
        << "formula " << i % count << " of " << +as[i / count / bs.size()] << " and "
        << +bs[i / count % bs.size()] << " gives " << testing::PrintToString(got[i]) << ", not "
        << testing::PrintToString(wanted[i]);
  }
}

/// Within so many of the last place of the result or, near 0, of `least`.
template <class T>
auto within(double places, T least = 0) {
  return [=](T got, T wanted) {
    if (std::isnan(wanted)) return std::isnan(got);
    const T unit = std::max(std::abs(wanted), least) * std::numeric_limits<T>::epsilon();
    return got == wanted || std::abs(got - wanted) <= places * unit;
  };
}

constexpr auto integer_formulas = [](auto a, auto b, auto emit) {
  emit(a + b), emit(a - b), emit(a * b), emit(a / b), emit(a % b), emit(-a), emit(~a), emit(!a);
  emit(a & b), emit(a | b), emit(a ^ b), emit(a << (b & 3)), emit(a >> (b & 3)), emit(a / -3);
  emit(a == 7), emit(a != 7), emit(b < 3), emit(b >= 3), emit((a > 2) + (b <= 2));
  emit(a && b > 2), emit(a > 2 || !b), emit(min(a, a)), emit(select(b > 2, a, 1));
  auto c = a;
  c *= b, c += 3, c >>= 1;
  emit(c++), emit(--c), emit(max(c, a)), emit(cast<std::uint8_t>(c)), emit(cast<std::int16_t>(c));
};

TEST_P(LambdaNumbers, IntegersFollowCppsPromotionsAndRounding) {
  const auto check = [&]<class A, class B>(const std::vector<A>& as, const std::vector<B>& bs) {
    compare<std::int64_t>(device, as, bs, integer_formulas, std::equal_to());
  };
  check(std::vector{-40000, -7, -1, 0, 7, 40000}, std::vector{-3, -1, 1, 2, 5});
  check(std::vector{-7, 0, 7}, std::vector{1U, 5U, 4000000000U});
  check(std::vector<std::int8_t>{-128, -7, 0, 127}, std::vector<std::uint16_t>{1, 3, 65535});
  check(std::vector<std::int64_t>{-(1LL << 40), -7, 1LL << 33}, std::vector{-3, 5});
  check(std::vector<std::uint64_t>{~0ULL, 7}, std::vector<std::int16_t>{-3, 5});
}

TEST_P(LambdaNumbers, ConversionsAndLiteralsAreExact) {
  const auto formulas = [](auto x, auto n, auto emit) {
    emit(cast<int>(x)), emit(cast<bool>(x)), emit(cast<float>(n)), emit(x * 0.1), emit(x + n);
    emit(x < n), emit(cast<std::int64_t>(x * 1e10)), emit(x + INT32_MIN), emit(n + INT64_MIN / 2);
    emit(x * 1e-300), emit(x + HUGE_VAL), emit(cast<Half>(0.5) * x), emit(select(x < 0, n, 0.25));
  };
  compare<double>(device, std::vector{-2.75F, -0.5F, 0.0F, 3.5F}, std::vector{-3, 16777217},
                  formulas, std::equal_to());
}

TEST_P(LambdaNumbers, VariablesThatNeverChangeStillRoundAsTheirTypes) {
  std::vector<double> got(5);
  parallel_for(device, {0, 1}, from(got), [](auto, auto out) {
    enum { last = 4 };
    const Var share = 0.29F, large = 16777216.0F;
    const Var<Vec<float, 2>> pair(0.1F, 0.7F);
    out[0] = cast<int>(share * 100);
    out[1] = large + 1.0F - large;
    out[2] = pair.x;
    out[3] = pair.y < 0.7;
    out[last] = cast<int>(cast<float>(Var(16777217))) * last;
  });
  EXPECT_THAT(got, testing::ElementsAre(29, 0, double{0.1F}, 1, 4 * 16777216.0));
}

TEST_P(LambdaNumbers, BitFunctionsCountAsCppDoes) {
  const auto formulas = [](auto a, auto b, auto emit) {
    emit(popcount(a)), emit(countl_zero(a)), emit(countr_zero(a));
    emit(popcount(b)), emit(countl_zero(b)), emit(countr_zero(b));
    emit(bit_cast<int>(cast<float>(a & 255))), emit(bit_cast<float>((a & 1) | 0x4B000000U));
    emit(bit_cast<std::uint64_t>(cast<double>(b & 255)) >> 40);
  };
  compare<int>(device, Words{0, 1, 0x80000000, 0xF0F0},
               std::vector<std::uint64_t>{0, 6, 1ULL << 32, ~0ULL}, formulas, std::equal_to());
}

TEST_P(LambdaNumbers, RoundingAndChoosingAreExact) {
  const auto formulas = [](auto x, auto y, auto emit) {
    emit(floor(x)), emit(ceil(x)), emit(trunc(x)), emit(round(x)), emit(abs(x)), emit(fabs(y));
    emit(fmod(x, y)), emit(copysign(x, y)), emit(min(x, y)), emit(max(x, y)), emit(fma(x, y, x));
    emit(clamp(x, -abs(y), abs(y))), emit(isnan(x)), emit(isinf(x));
  };
  compare<float>(device, std::vector{-7.5F, -2.5F, -0.25F, 0.0F, 0.5F, 2.5F, 8388609.0F / 2},
                 std::vector{-2.0F, 0.5F}, formulas, std::equal_to());
  compare<double>(device, std::vector{-7.5, -2.5, 0.0, 0.5, 2.5, 1e15}, std::vector{-2.0, 0.5},
                  formulas, std::equal_to());
}

constexpr auto real_formulas = [](auto x, auto y, auto emit) {
  emit(exp(x)), emit(exp2(x)), emit(sin(x)), emit(cos(x)), emit(tan(x)), emit(atan(x));
  emit(sinh(x)), emit(cosh(x)), emit(tanh(x)), emit(atan2(x, y)), emit(pow(x, y));
  const auto size = abs(x) + abs(y) / 64;
  emit(log(size)), emit(log2(size)), emit(log10(size)), emit(sqrt(size));
  emit(asin(x / (1 + size))), emit(acos(x / (1 + size)));
};

TEST_P(LambdaNumbers, FloatFunctionsCoverCppsWholeDomain) {
  // Vulkan allows its trigonometry an error of 2^-11.
  compare<float>(device, std::vector{-3.0F, -0.75F, 0.0F, 0.125F, 1.0F, 2.5F},
                 std::vector{-2.0F, 0.5F, 3.0F}, real_formulas,
                 within(GetParam().is_cpu() ? 8 : 4096, 1.0F));
}

TEST_P(LambdaNumbers, DoubleFunctionsHaveDoublePrecision) {
  std::vector<double> xs{0, 1e-9, -1e-200, 1, -1};
  for (double x = 0.01; x < 12; x *= 1.21) xs.insert(xs.end(), {x, -x});
  compare<double>(device, xs, std::vector{-2.0, 0.5, 3.0}, real_formulas, within(8, 0.0));

  const auto extremes = [](auto x, auto, auto emit) {
    emit(exp(x)), emit(exp2(x)), emit(log(x)), emit(log2(x)), emit(atan(x)), emit(tanh(x));
  };
  compare<double>(device,
                  std::vector<double>{-HUGE_VAL, -700, 0, 1e-300, 700, 1e300, HUGE_VAL, NAN},
                  std::vector{0}, extremes, within(4, 0.0));
  compare<double>(
      device, std::vector{355.0, 1e5, -1e6}, std::vector{0},
      [](auto x, auto, auto emit) { emit(sin(x)), emit(cos(x)); }, within(4, 0.0));
}

TEST_P(LambdaNumbers, VectorsWorkAlikeInKernelsAndInCpp) {
  const auto formulas = [](auto x, auto n, auto emit) {
    auto a = vec<float>(x, 2, n);
    const auto b = Vec<float, 3>{1, -2, 0.5F} * x - 1;
    a += cross(a, b) / 2.0;
    emit(a.x), emit(a.y), emit(a.z), emit(dot(a, -b)), emit(length(a)), emit(normalize(b).y);
    emit(select(n > 0, min(a, b), clamp(a, b, max(b, -b))).y);
    auto c = vec<int>(n, -n, 7, x);
    c.w *= 2;
    const auto d = clamp(c * c, 2, 40) + abs(c) / min(vec<int>(n, n, n, n), 9);
    emit(d.x), emit(d.y), emit(d.z), emit(d.w), emit(floor(max(vec<float>(x, n), 0.5F)).x);
  };
  compare<float>(device, std::vector{-1.5F, 3.0F}, std::vector{-4, 2}, formulas, within(8, 1.0F));
}

TEST_P(LambdaNumbers, AtomicsLoseNoUpdate) {
  std::vector<int> cells{0, 1000, -1, -1, 0, 0, -1, -1};
  std::vector<int> tickets(1000);
  parallel_for(device, {0, 1000}, to_from(cells), from(tickets), [](auto i, auto c, auto t) {
    t[atomic_add(c[0], 1)] = i;
    atomic_min(c[1], i + 5), atomic_max(c[2], i), atomic_and(c[3], ~(1 << i % 8));
    atomic_or(c[4], 1 << i % 8);
    atomic_xor(c[5], select(atomic_compare_exchange(c[6], -1, 4) == -1, 9, 0));
    atomic_exchange(c[7], 3);
  });
  EXPECT_EQ(cells, (std::vector{1000, 5, 999, ~255, 255, 9, 4, 3}));
  std::ranges::sort(tickets);
  EXPECT_TRUE(std::ranges::equal(tickets, counting(1000), std::equal_to<std::int64_t>()));

  if (!device.info().has(Feature::atomic_float_add) || !device.info().has(Feature::atomic_int64)) {
    return;
  }
  std::vector<float> sum{0};
  std::vector<std::int64_t> wide{0};
  parallel_for(device, {0, 1000}, to_from(sum), to_from(wide), [](auto i, auto s, auto w) {
    atomic_add(s[0], i), atomic_add(w[0], cast<std::int64_t>(i) << 32);
  });
  EXPECT_EQ(sum[0], 499500);
  EXPECT_EQ(wide[0], 499500LL << 32);
}

}  // namespace
}  // namespace heddle::test::numbers
