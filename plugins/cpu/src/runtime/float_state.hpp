#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace heddle::cpu {

/// While it lives, the thread rounds to nearest and masks floating-point exceptions. Afterwards it
/// has its old modes and flags again. Unless denormals are kept, a result too small to be normal
/// may become 0: making one takes Intel's processors over a hundred cycles.
class KernelFloatState {
 public:
  KernelFloatState(const KernelFloatState&) = delete;
  KernelFloatState& operator=(const KernelFloatState&) = delete;

#if defined(__x86_64__)
  // <cfenv> would also save the x87 unit, which kernels never use, and that costs more than a tiny
  // launch. Writing MXCSR stalls the pipeline, so it is written only to change it.
  explicit KernelFloatState(bool keeps_denormals) noexcept : saved_(_mm_getcsr()) {
    const unsigned modes = _MM_MASK_MASK | (keeps_denormals ? 0 : _MM_FLUSH_ZERO_ON);
    if ((saved_ & ~unsigned{_MM_EXCEPT_MASK}) != modes) _mm_setcsr(modes);
  }

  ~KernelFloatState() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  unsigned saved_;
#else
  explicit KernelFloatState(bool) noexcept {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }

  ~KernelFloatState() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace heddle::cpu
