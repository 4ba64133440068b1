#pragma once

#include "bench/workloads/workload.hpp"

namespace heddle::bench {

/// A kernel, and the sizes to run it at.
struct CatalogueEntry {
  std::string_view kernel;
  Workload (*make)(std::uint32_t n);
  std::uint32_t benchmark_size;
  /// Rising. They include sizes that leave the last workgroup part empty, where the kernel allows.
  std::array<std::uint32_t, 4> test_sizes;
};

/// The twelve kernels that the targets are set on.
std::span<const CatalogueEntry> catalogue();
/// Kernels in other styles, which keep the compiler's tuning general.
std::span<const CatalogueEntry> style_catalogue();
/// Kernels that no change to the compiler has been made for. Keep it so: they show what users get.
std::span<const CatalogueEntry> untuned_catalogue();

/// All three.
std::vector<CatalogueEntry> every_kernel();

// Bound by arithmetic.
Workload black_scholes(std::uint32_t n);
Workload mandelbrot(std::uint32_t n);
Workload monte_carlo(std::uint32_t n);

// Each result is a sum of floats, which a device may add in any order.
Workload blur(std::uint32_t n);
Workload matmul(std::uint32_t n);
Workload nbody(std::uint32_t n);
Workload reduce(std::uint32_t n);
Workload saxpy(std::uint32_t n);
Workload spmv(std::uint32_t n);

// They move or count values, and have exact results.
Workload histogram(std::uint32_t n);
Workload scan(std::uint32_t n);
Workload transpose(std::uint32_t n);

// Steps of applications, which are among the styles.
Workload advect(std::uint32_t n);
Workload fluid_density(std::uint32_t n);
Workload life(std::uint32_t n);
Workload max_pool(std::uint32_t n);
Workload quantised_matvec(std::uint32_t n);
Workload sha256(std::uint32_t n);
Workload skinning(std::uint32_t n);
Workload tone_map(std::uint32_t n);

// For the costs around a kernel. The two transfers have no kernel's file.
Workload increments(std::uint32_t launches);
Workload upload(std::uint32_t n);
Workload read_back(std::uint32_t n);

// For the algorithms, which have no kernel's file and no groups.
Workload whole_sum(std::uint32_t n);
Workload running_sums(std::uint32_t n);
Workload sorted_words(std::uint32_t n);

/// Steps of the heat equation on a square with fixed edges. It has no kernel's file.
Workload heat_steps(std::uint32_t n);

}  // namespace heddle::bench
