#include "maths/functions.hpp"

#include <cmath>

#include "maths/list.hpp"

namespace heddle::cpu::maths {
namespace {

/// For one lane, nothing beats the C library.
void* find_scalar(std::string_view name) {
#define FIND(function) \
  if (name == #function) return reinterpret_cast<void*>(::function##f);
  HEDDLE_MATHS_FUNCTIONS(FIND, FIND)
#undef FIND
  return nullptr;
}

}  // namespace

void* find_function(Isa isa, std::string_view name) {
  switch (isa) {
    case Isa::scalar: return find_scalar(name);
#if defined(__x86_64__)
    case Isa::sse42: return heddle_find_maths_sse42(name);
    case Isa::avx2: return heddle_find_maths_avx2(name);
    case Isa::avx512: return heddle_find_maths_avx512(name);
#elif defined(__aarch64__)
    case Isa::neon: return heddle_find_maths_neon(name);
#endif
    default: return nullptr;
  }
}

}  // namespace heddle::cpu::maths
