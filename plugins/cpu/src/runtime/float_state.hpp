#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace heddle::cpu {

/// While it lives, the thread rounds to nearest, keeps denormals and masks floating-point
/// exceptions. Afterwards the thread has its old modes and flags again.
class KernelFloatState {
 public:
  KernelFloatState(const KernelFloatState&) = delete;
  KernelFloatState& operator=(const KernelFloatState&) = delete;

#if defined(__x86_64__)
  // <cfenv> would also save the x87 unit, which kernels never use, and that costs more than a tiny
  // launch. Writing MXCSR stalls the pipeline, so it is written only to change it.
  KernelFloatState() noexcept : saved_(_mm_getcsr()) {
    if ((saved_ & ~unsigned{_MM_EXCEPT_MASK}) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
  }

  ~KernelFloatState() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  unsigned saved_;
#else
  KernelFloatState() noexcept {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }

  ~KernelFloatState() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace heddle::cpu
