// Gives the vector functions the signatures that emitted code calls them by.
#pragma once

#include "maths/exponential.hpp"
#include "maths/hyperbolic.hpp"
#include "maths/list.hpp"
#include "maths/trigonometric.hpp"

namespace heddle::cpu::maths::lanes {

using Register = Floats::register_type;

template <Floats (*function)(Floats)>
[[gnu::flatten]] Register unary(Register x) {
  return function(x);
}

template <Floats (*function)(Floats, Floats)>
[[gnu::flatten]] Register binary(Register x, Register y) {
  return function(x, y);
}

inline void* find(std::string_view name) {
#define UNARY(function) \
  if (name == #function) return reinterpret_cast<void*>(unary<function>);
#define BINARY(function) \
  if (name == #function) return reinterpret_cast<void*>(binary<function>);
  HEDDLE_MATHS_FUNCTIONS(UNARY, BINARY)
#undef UNARY
#undef BINARY
  return nullptr;
}

}  // namespace heddle::cpu::maths::lanes
