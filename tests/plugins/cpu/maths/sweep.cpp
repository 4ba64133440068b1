#include "sweep.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "caller.hpp"
#include "maths/functions.hpp"
#include "maths/list.hpp"
#include "runtime/machine.hpp"

namespace heddle::cpu::maths {
namespace {

using Limits = std::numeric_limits<float>;

auto caller(std::size_t lanes) {
#if defined(__x86_64__)
  if (lanes > 4) return lanes == 8 ? call<8> : call<16>;
#endif
  return lanes == 1 ? call<1> : call<4>;
}

void add_neighbours(std::vector<float>& values, float centre, int reach) {
  for (int step = -reach; step <= reach; ++step) {
    const auto value = std::bit_cast<float>(std::bit_cast<std::int32_t>(centre) + step);
    values.insert(values.end(), {value, -value});
  }
}

/// With the edges of domains, of overflow and underflow, and of the functions' own ranges.
Arguments special_arguments(bool binary) {
  std::vector<float> values;
  for (const float centre : {0.0F,       Limits::min(), Limits::max(), Limits::quiet_NaN(),
                             0.5F,       0.625F,        0.70710678F,   1.0F,
                             2.0F,       3.0F,          10.0F,         86.0F,
                             87.336548F, 88.722839F,    89.415985F,    103.97208F,
                             124.0F,     126.0F,        128.0F,        149.0F,
                             150.0F,     0x1p19F,       0x1p23F,       0x1p24F,
                             0x1p31F,    0x1p64F}) {
    add_neighbours(values, centre, binary ? 1 : 100);
  }
  Arguments arguments;
  for (const float a : values) {
    for (const float b : binary ? values : std::vector{0.0F}) arguments.add(a, b);
  }
  return arguments;
}

/// Next to a multiple of pi / 2, nearly all the bits of an angle cancel.
Arguments quarter_turns() {
  std::vector<float> values;
  for (int turn = 1; turn < 400'000; ++turn) {
    add_neighbours(values, static_cast<float>(turn * std::numbers::pi / 2), 0);
  }
  return {values, std::vector<float>(values.size())};
}

/// Most partners give a result that is neither 0 nor infinite, as random bits seldom would.
float partner(std::string_view name, float a, std::mt19937& random) {
  const auto bits = static_cast<std::uint32_t>(random());
  const float unit = static_cast<float>(static_cast<std::int32_t>(bits)) * 0x1p-31F;
  if (bits % 4 == 0) return std::bit_cast<float>(bits);
  if (name == "atan2") return a * unit * 4;
  const float exponent = unit * 150 / std::log2(std::fabs(a));
  return bits % 4 == 1 ? std::round(exponent) : exponent;
}

void measure(const Function& function, Arguments arguments, std::vector<Worst>& worst) {
  // Signalling NaNs have no meaning in a shader, and the C library's `pow` treats them apart.
  for (std::vector<float>* column : {&arguments.first, &arguments.second}) {
    for (float& value : *column) value = std::isnan(value) ? value + value : value;
  }
  std::vector<double> exact(arguments.first.size());
  std::ranges::transform(arguments.first, arguments.second, exact.begin(), function.reference);
  const std::vector<Isa> isas = supported_isas();
  for (std::size_t isa = 0; isa < worst.size(); ++isa) {
    const std::vector<float> actual = evaluate(isas[isa], function.name, arguments);
    for (std::size_t i = 0; i < exact.size(); ++i) {
      const double error = ulp_error(actual[i], exact[i]);
      if (error > worst[isa].error) worst[isa] = {error, arguments.first[i], arguments.second[i]};
    }
  }
}

}  // namespace

std::span<const Function> all_functions() {
#define UNARY(name) {#name, false, [](double x, double) { return std::name(x); }},
#define BINARY(name) {#name, true, [](double x, double y) { return std::name(x, y); }},
  static constexpr Function functions[] = {HEDDLE_MATHS_FUNCTIONS(UNARY, BINARY)};
  return functions;
}

std::vector<Isa> supported_isas() {
  std::vector<Isa> isas(all_isas.begin(), all_isas.end());
  std::erase_if(isas, [](Isa isa) { return !includes(best_isa(), isa); });
  return isas;
}

std::vector<float> evaluate(Isa isa, std::string_view name, const Arguments& arguments) {
  void* const function = find_function(isa, name);
  const std::size_t lanes = register_lanes(isa);
  const auto call_one = caller(lanes);
  const std::size_t count = arguments.first.size();
  Arguments padded = arguments;
  while (padded.first.size() % lanes != 0) padded.add(0);
  std::vector<float> results(padded.first.size());
  for (std::size_t i = 0; i < count; i += lanes) {
    call_one(function, &padded.first[i], &padded.second[i], &results[i]);
  }
  results.resize(count);
  return results;
}

double ulp_error(float actual, double exact) {
  constexpr double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(actual) || std::isnan(exact)) {
    return std::isnan(actual) && std::isnan(exact) ? 0 : wrong;
  }
  if (std::signbit(actual) != std::signbit(exact)) return wrong;
  if (std::isinf(exact) && !std::isinf(actual)) return wrong;
  // Infinity counts as the float after the largest.
  const double a = std::min<double>(std::fabs(actual), 0x1p128);
  const double b = std::min(std::fabs(exact), 0x1p128);
  const double normal = std::clamp<double>(b, Limits::min(), Limits::max());
  const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(normal) >> 52 << 52);
  return std::fabs(a - b) / (binade * Limits::epsilon());
}

std::vector<Worst> sweep(const Function& function, std::uint32_t stride) {
  std::vector<Worst> worst(supported_isas().size());
  measure(function, special_arguments(function.binary), worst);
  if (function.name == "sin" || function.name == "cos" || function.name == "tan") {
    measure(function, quarter_turns(), worst);
  }
  std::mt19937 random;
  for (std::uint64_t bits = 0; bits >> 32 == 0;) {
    Arguments arguments;
    for (int i = 0; i < 4096 && bits >> 32 == 0; ++i, bits += stride) {
      const auto a = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
      arguments.add(a, function.binary ? partner(function.name, a, random) : 0);
    }
    measure(function, std::move(arguments), worst);
  }
  return worst;
}

}  // namespace heddle::cpu::maths
