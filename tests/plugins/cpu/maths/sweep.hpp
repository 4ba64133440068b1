// Measures the maths functions against the C library in double precision.
#pragma once

#include <span>
#include <vector>

#include "isa.hpp"

namespace heddle::cpu::maths {

struct Function {
  std::string_view name;
  bool binary;
  /// A unary function ignores its second argument.
  double (*reference)(double, double);
};

[[nodiscard]] std::span<const Function> all_functions();

/// Those that this processor runs, from `Isa::scalar` up.
[[nodiscard]] std::vector<Isa> supported_isas();

/// Two columns of one length.
struct Arguments {
  std::vector<float> first;
  std::vector<float> second;

  void add(float a, float b = 0) {
    first.push_back(a);
    second.push_back(b);
  }
};

/// Calls the function as emitted code does, a register at a time.
[[nodiscard]] std::vector<float> evaluate(Isa isa, std::string_view name,
                                          const Arguments& arguments);

/// The error in units in the last place of the exact value. It is infinite if one is NaN and the
/// other is not, or if their signs differ, even at zero.
[[nodiscard]] double ulp_error(float actual, double exact);

struct Worst {
  double error = 0;
  float first = 0;
  float second = 0;
};

/// The worst case for each of `supported_isas()`, among special values, arguments known to be hard,
/// and every `stride`th float. A binary function pairs each of those with a random partner.
[[nodiscard]] std::vector<Worst> sweep(const Function& function, std::uint32_t stride);

}  // namespace heddle::cpu::maths
