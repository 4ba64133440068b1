// The places that end-to-end tests run on: each CPU strategy, and Vulkan's software device.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace heddle::test {

struct Target {
  /// Fit to be part of a test's name.
  std::string name;
  std::string backend;
  std::string selector;
  /// The backend option that sets it up, and its value.
  std::string option;
  std::string value;

  [[nodiscard]] bool is_cpu() const { return backend == "cpu"; }
  friend void PrintTo(const Target& target, std::ostream* out) { *out << target.name; }
};

/// Those whose plugin is built and whose instructions this processor has. The quickest is first.
inline std::vector<Target> targets() {
  std::vector<Target> all;
#if HEDDLE_TEST_CPU
  const auto add = [&all](bool present, const char* name, const char* isa) {
    if (present) all.push_back({name, "cpu", "cpu", "isa", isa});
  };
#if defined(__x86_64__)
  add(__builtin_cpu_supports("avx512vl"), "cpu_avx512", "avx512");
  add(__builtin_cpu_supports("avx2"), "cpu_avx2", "avx2");
  add(__builtin_cpu_supports("sse4.2"), "cpu_sse42", "sse4.2");
#elif defined(__aarch64__)
  add(true, "cpu_neon", "neon");
#endif
  add(true, "cpu_scalar", "scalar");
#if defined(HEDDLE_SANITIZED)
  // The sanitizer cannot see generated code, and the random kernels take it through the compiler
  // under every strategy.
  all.resize(1);
#endif
#endif
#if HEDDLE_TEST_VULKAN
  all.push_back({"vulkan", "vulkan", "vulkan:llvmpipe", "validation", "true"});
#endif
  return all;
}

}  // namespace heddle::test
