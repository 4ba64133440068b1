#pragma once

namespace heddle::cpu::maths {

/// Calls a function on whole registers, as emitted code does. A unary one ignores the second.
template <int lanes>
void call(void* function, const float* a, const float* b, float* out);

}  // namespace heddle::cpu::maths
