#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#elif defined(__aarch64__)
#include <cstdint>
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
#elif defined(__aarch64__)
  // Arm's flushing mode would take denormal arguments for 0 as well, so denormals are always kept.
  // The modes are then all 0. As on x86, a register is written only to change it.
  explicit KernelFloatState(bool) noexcept : flags_(flags()) {
    __asm__ volatile("mrs %0, fpcr" : "=r"(modes_));
    if (modes_ != 0) set_modes(0);
  }

  ~KernelFloatState() {
    if (modes_ != 0) set_modes(modes_);
    if (flags() != flags_) __asm__ volatile("msr fpsr, %0" : : "r"(flags_) : "memory");
  }

 private:
  static std::uint64_t flags() noexcept {
    std::uint64_t value = 0;
    __asm__ volatile("mrs %0, fpsr" : "=r"(value) : : "memory");
    return value;
  }

  static void set_modes(std::uint64_t value) noexcept {
    __asm__ volatile("msr fpcr, %0" : : "r"(value) : "memory");
  }

  std::uint64_t flags_;
  std::uint64_t modes_ = 0;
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
