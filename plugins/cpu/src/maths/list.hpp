#pragma once

#include <string_view>

// clang-format off
#define HEDDLE_MATHS_FUNCTIONS(UNARY, BINARY)                                  \
  UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)         \
  UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)   \
  UNARY(exp) UNARY(exp2) UNARY(log) UNARY(log2) BINARY(atan2) BINARY(pow)
// clang-format on

// Each is the only symbol that its object file exports. Call one only if the processor has that
// instruction set.
extern "C" {
void* heddle_find_maths_sse42(std::string_view name);
void* heddle_find_maths_avx2(std::string_view name);
void* heddle_find_maths_avx512(std::string_view name);
void* heddle_find_maths_neon(std::string_view name);
}
