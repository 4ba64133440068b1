#include "runtime/library_calls.hpp"

#include <cmath>
#include <cstring>

// The compiler's runtime has no header. Only the addresses are used, so the types do not matter.
extern "C" {
#if defined(__x86_64__)
void __extendhfsf2();
void __truncsfhf2();
void __truncdfhf2();
#endif
void __powisf2();
void __powidf2();
void __divti3();
void __modti3();
void __udivti3();
void __umodti3();
}

namespace heddle::cpu {
namespace {

struct LibraryCall {
  std::string_view name;
  void* address;
};

/// Naming the type picks the C function from among its C++ overloads.
template <class Function>
void* address_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

template <class T>
using Unary = T(T);
template <class T>
using Binary = T(T, T);
template <class T>
using Ternary = T(T, T, T);
template <class T>
using Scaling = T(T, int);
template <class T>
using Splitting = T(T, int*);

}  // namespace

// clang-format off
#define CALL(name) {#name, address_of(::name)}
#define REAL(name, Shape) CALL(name##f), {#name, address_of<Shape<double>>(::name)}

void* find_library_call(std::string_view name) {
  const LibraryCall calls[] = {
      CALL(memcpy), CALL(memmove), CALL(memset), CALL(memcmp),

      REAL(floor, Unary), REAL(ceil, Unary), REAL(trunc, Unary), REAL(round, Unary),
      REAL(roundeven, Unary), REAL(rint, Unary), REAL(nearbyint, Unary), REAL(sqrt, Unary),
      REAL(fmin, Binary), REAL(fmax, Binary), REAL(fmod, Binary), REAL(fma, Ternary),
      REAL(ldexp, Scaling), REAL(frexp, Splitting),

      REAL(sin, Unary), REAL(cos, Unary), REAL(exp, Unary), REAL(exp2, Unary), REAL(log, Unary),
      REAL(log2, Unary), REAL(pow, Binary), CALL(sincosf), CALL(sincos),

#if defined(__x86_64__)
      CALL(__extendhfsf2), CALL(__truncsfhf2), CALL(__truncdfhf2),
#endif
      CALL(__powisf2), CALL(__powidf2),
      CALL(__divti3), CALL(__modti3), CALL(__udivti3), CALL(__umodti3)};
  // clang-format on
  for (const LibraryCall& call : calls) {
    if (call.name == name) return call.address;
  }
  return nullptr;
}

}  // namespace heddle::cpu
