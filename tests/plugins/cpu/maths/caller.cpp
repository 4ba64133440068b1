// Compiled once for each number of LANES, with the instruction set that has such registers. Clang
// passes wider ones on the stack, even from a function with a `target` attribute.
#include "caller.hpp"

#include <cstring>

namespace heddle::cpu::maths {

#if LANES == 1
using Register = float;
#else
using Register = float __attribute__((vector_size(LANES * 4)));
#endif

template <>
void call<LANES>(void* function, const float* a, const float* b, float* out) {
  Register x;
  Register y;
  std::memcpy(&x, a, sizeof x);
  std::memcpy(&y, b, sizeof y);
  x = reinterpret_cast<Register (*)(Register, Register)>(function)(x, y);
  std::memcpy(out, &x, sizeof x);
}

}  // namespace heddle::cpu::maths
