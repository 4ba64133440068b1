// Runs the kernels of spmd.ispc on OpenMP's threads.
#include "bench/peers/native.hpp"

extern "C" {
[[gnu::visibility("default")]] extern const char peer_compiler[] = HEDDLE_PEER_COMPILER;

// In place of <omp.h>, since Debian lets only one version of Clang have that at a time.
int omp_get_thread_num();
int omp_get_num_threads();

void black_scholes(int part, int parts, float* spot, float* strike, float* years, float* price,
                   int n, float rate, float volatility);
void mandelbrot(int part, int parts, int* counts, int n, int limit);
void nbody(int part, int parts, float* bodies, float* pull, int n);
void spmv(int part, int parts, int* starts, int* columns, float* weights, float* x, float* y,
          int n);
void monte_carlo(int part, int parts, int* hits, int n, int samples);
}

namespace {

void run_in_parts(auto* kernel, void* const* arguments) {
#pragma omp parallel
  heddle::bench::call_with(kernel, arguments, omp_get_thread_num(), omp_get_num_threads());
}

}  // namespace

HEDDLE_DEFINE_PEER(black_scholes) { run_in_parts(black_scholes, arguments); }
HEDDLE_DEFINE_PEER(mandelbrot) { run_in_parts(mandelbrot, arguments); }
HEDDLE_DEFINE_PEER(nbody) { run_in_parts(nbody, arguments); }
HEDDLE_DEFINE_PEER(spmv) { run_in_parts(spmv, arguments); }
HEDDLE_DEFINE_PEER(monte_carlo) { run_in_parts(monte_carlo, arguments); }
