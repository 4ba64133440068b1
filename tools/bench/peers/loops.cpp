// What a C++ programmer writes in place of the twelve kernels: plain loops under OpenMP, which do
// each job in the way that is natural on a CPU.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "bench/peers/native.hpp"

extern "C" [[gnu::visibility("default")]] const char peer_compiler[] = HEDDLE_PEER_COMPILER;

namespace heddle::bench::loops {
namespace {

using Word = std::uint32_t;
using In = const float* __restrict;
using Out = float* __restrict;
using WordsIn = const Word* __restrict;
using WordsOut = Word* __restrict;

/// The region is empty: its cost is what a launch is held against.
void increment(WordsOut counts) {
#pragma omp parallel
  __asm__ volatile("");
  for (int i = 0; i < 64; ++i) ++counts[i];
}

void saxpy(In x, Out y, int n, float a) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}

inline float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419F * std::fabs(d));
  const float polynomial =
      k * (0.31938153F +
           k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const float tail = 0.39894228F * std::exp(-0.5F * d * d) * polynomial;
  return d > 0 ? 1 - tail : tail;
}

void black_scholes(In spot, In strike, In years, Out price, int n, float rate, float volatility) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) {
    const float s = spot[i], k = strike[i], t = years[i];
    const float spread = volatility * std::sqrt(t);
    const float d1 = (std::log(s / k) + (rate + 0.5F * volatility * volatility) * t) / spread;
    price[i] = s * normal_cdf(d1) - k * std::exp(-rate * t) * normal_cdf(d1 - spread);
  }
}

void mandelbrot(WordsOut counts, int n, Word limit) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      const float cx = -2 + 3.0F * column / n, cy = -1.5F + 3.0F * row / n;
      float x = 0, y = 0;
      Word steps = 0;
      for (; steps < limit && x * x + y * y <= 4; ++steps) {
        const float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
      }
      counts[row * n + column] = steps;
    }
  }
}

struct Body {
  float x, y, z, mass;
};

void nbody(const Body* __restrict bodies, Body* __restrict pull, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    float sum_x = 0, sum_y = 0, sum_z = 0;
    for (int j = 0; j < n; ++j) {
      const float x = bodies[j].x - bodies[i].x, y = bodies[j].y - bodies[i].y,
                  z = bodies[j].z - bodies[i].z;
      const float inverse = 1 / std::sqrt(x * x + y * y + z * z + 0.01F);
      const float weight = bodies[j].mass * inverse * inverse * inverse;
      sum_x += x * weight;
      sum_y += y * weight;
      sum_z += z * weight;
    }
    pull[i] = {sum_x, sum_y, sum_z, 0};
  }
}

void matmul(In a, In b, Out c, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    std::fill_n(c + i * n, n, 0.0F);
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}

void blur(In source, Out blurred, int n) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const float* rows[5];
    for (int dy = -2; dy <= 2; ++dy) rows[dy + 2] = source + std::clamp(y + dy, 0, n - 1) * n;
    for (const int x : {0, 1, n - 2, n - 1}) {
      if (x < 0 || x >= n) continue;
      float sum = 0;
      for (const float* row : rows) {
        for (int dx = -2; dx <= 2; ++dx) sum += row[std::clamp(x + dx, 0, n - 1)];
      }
      blurred[y * n + x] = sum * 0.04F;
    }
    const auto five = [](const float* p) { return p[-2] + p[-1] + p[0] + p[1] + p[2]; };
#pragma omp simd
    for (int x = 2; x < n - 2; ++x) {
      blurred[y * n + x] = 0.04F * (five(rows[0] + x) + five(rows[1] + x) + five(rows[2] + x) +
                                    five(rows[3] + x) + five(rows[4] + x));
    }
  }
}

void reduce(In values, Out sums, int n) {
#pragma omp parallel for
  for (int first = 0; first < n; first += 512) {
    const int end = std::min(first + 512, n);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = first; i < end; ++i) sum += values[i];
    sums[first / 512] = sum;
  }
}

void histogram(WordsIn values, Word* bins, int n) {
#pragma omp parallel for reduction(+ : bins[ : 256])
  for (int i = 0; i < n; ++i) ++bins[values[i] & 255];
}

void transpose(In source, Out turned, int n) {
#pragma omp parallel for
  for (int y = 0; y < n; y += 32) {
    for (int x = 0; x < n; x += 32) {
      float tile[32][33];
      for (int j = 0; j < 32; ++j) {
        for (int i = 0; i < 32; ++i) tile[j][i] = source[(y + j) * n + x + i];
      }
      for (int j = 0; j < 32; ++j) {
        for (int i = 0; i < 32; ++i) turned[(x + j) * n + y + i] = tile[i][j];
      }
    }
  }
}

void scan(WordsIn values, WordsOut sums, int groups) {
#pragma omp parallel for
  for (int first = 0; first < groups * 256; first += 256) {
    Word sum = 0;
    for (int i = first; i < first + 256; ++i) sums[i] = sum += values[i];
  }
}

void spmv(WordsIn starts, WordsIn columns, In weights, In x, Out y, int n) {
#pragma omp parallel for
  for (int row = 0; row < n; ++row) {
    float sum = 0;
    for (Word k = starts[row]; k < starts[row + 1]; ++k) sum += weights[k] * x[columns[k]];
    y[row] = sum;
  }
}

inline Word next(Word& state) {
  state = state * 747796405U + 2891336453U;
  const Word word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737U;
  return (word >> 22) ^ word;
}

void monte_carlo(WordsOut hits, int n, Word samples) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) {
    Word state = i, inside = 0;
    for (Word sample = 0; sample < samples; ++sample) {
      const Word x = next(state) >> 17, y = next(state) >> 17;
      inside += x * x + y * y < (1U << 30) ? 1 : 0;
    }
    hits[i] = inside;
  }
}

}  // namespace

HEDDLE_PEER(increment)
HEDDLE_PEER(saxpy)
HEDDLE_PEER(black_scholes)
HEDDLE_PEER(mandelbrot)
HEDDLE_PEER(nbody)
HEDDLE_PEER(matmul)
HEDDLE_PEER(blur)
HEDDLE_PEER(reduce)
HEDDLE_PEER(histogram)
HEDDLE_PEER(transpose)
HEDDLE_PEER(scan)
HEDDLE_PEER(spmv)
HEDDLE_PEER(monte_carlo)

}  // namespace heddle::bench::loops
