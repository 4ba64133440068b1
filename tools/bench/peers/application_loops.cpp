// What a C++ programmer writes in place of the applications in kernels/styles: plain loops under
// OpenMP.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "bench/peers/native.hpp"

namespace heddle::bench {
namespace {

void quantised_matvec(const std::uint32_t* weights, const float* scales, const float* x, float* y,
                      int blocks_per_row, int rows) {
#pragma omp parallel for
  for (int row = 0; row < rows; ++row) {
    // A sum for each place in a block, so that nothing is added across a vector until the end.
    float sums[4][8] = {};
    for (int b = 0; b < blocks_per_row; ++b) {
      const int block = row * blocks_per_row + b;
      for (int w = 0; w < 4; ++w) {
        const std::uint32_t word = weights[4 * block + w];
#pragma omp simd
        for (int k = 0; k < 8; ++k) {
          const int weight = static_cast<int>(word >> 4 * k & 15) - 8;
          sums[w][k] += scales[block] * static_cast<float>(weight) * x[32 * b + 8 * w + k];
        }
      }
    }
    float total = 0;
    for (const auto& eight : sums) {
      for (const float sum : eight) total += sum;
    }
    y[row] = total;
  }
}

void max_pool(const float* planes, float* pooled, int count, int in_side, int out_side, int window,
              int stride, int padding) {
  constexpr float lowest = std::numeric_limits<float>::lowest();
#pragma omp parallel
  {
    // The maximum is separable. This holds a row's vertical pass, with its padding.
    std::vector<float> columns(in_side + 2 * padding);
#pragma omp for
    for (int row = 0; row < count / out_side; ++row) {
      const int plane = row / out_side, top = row % out_side * stride - padding;
      std::ranges::fill(columns, lowest);
      float* const inside = &columns[padding];
      for (int y = std::max(top, 0); y < std::min(top + window, in_side); ++y) {
        const float* const source = &planes[(plane * in_side + y) * in_side];
#pragma omp simd
        for (int x = 0; x < in_side; ++x) inside[x] = std::fmax(inside[x], source[x]);
      }
      float* const best = &pooled[row * out_side];
      std::fill_n(best, out_side, lowest);
      for (int k = 0; k < window; ++k) {
#pragma omp simd
        for (int x = 0; x < out_side; ++x) best[x] = std::fmax(best[x], columns[x * stride + k]);
      }
    }
  }
}

void advect(const float* __restrict velocity, const float* __restrict dye,
            float* __restrict carried, int n, float dt, float fade) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const auto inside = [last = n - 1](int i) { return i < 0 ? 0 : i > last ? last : i; };
    const auto mix = [](float a, float b, float t) { return a + (b - a) * t; };
    const float* const flow = &velocity[2 * y * n];
    float* const row = &carried[y * n];
#pragma omp simd
    for (int x = 0; x < n; ++x) {
      const float u = static_cast<float>(x) - dt * flow[2 * x];
      const float v = static_cast<float>(y) - dt * flow[2 * x + 1];
      const float column = std::floor(u), line = std::floor(v);
      const int i = static_cast<int>(column), j = static_cast<int>(line);
      const int left = inside(i), right = inside(i + 1);
      const int top = inside(j) * n, bottom = inside(j + 1) * n;
      row[x] = fade * mix(mix(dye[top + left], dye[top + right], u - column),
                          mix(dye[bottom + left], dye[bottom + right], u - column), v - line);
    }
  }
}

void life(const std::uint32_t* cells, std::uint32_t* next, int n) {
#pragma omp parallel
  {
    // The living in each column of three, with the ends wrapped round.
    std::vector<std::uint32_t> columns(n + 2);
#pragma omp for
    for (int y = 0; y < n; ++y) {
      const int above = (y + n - 1) % n * n, here = y * n, below = (y + 1) % n * n;
#pragma omp simd
      for (int x = 0; x < n; ++x) {
        columns[x + 1] = cells[above + x] + cells[here + x] + cells[below + x];
      }
      columns[0] = columns[n];
      columns[n + 1] = columns[1];
#pragma omp simd
      for (int x = 0; x < n; ++x) {
        const std::uint32_t alive = cells[here + x];
        const std::uint32_t neighbours = columns[x] + columns[x + 1] + columns[x + 2] - alive;
        next[here + x] = (neighbours | alive) == 3 ? 1 : 0;
      }
    }
  }
}

struct Vertex {
  float position[4];
  float normal[4];
};

void skinning(const Vertex* __restrict rest, const int* __restrict joints,
              const float* __restrict weights, const float* __restrict bones,
              Vertex* __restrict posed, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    float skin[16] = {};
    for (int k = 4 * i; k < 4 * i + 4; ++k) {
      const float* const bone = &bones[16 * joints[k]];
#pragma omp simd
      for (int element = 0; element < 16; ++element) skin[element] += weights[k] * bone[element];
    }
    const auto turned = [&](const float* v, int row) {
      return skin[row] * v[0] + skin[4 + row] * v[1] + skin[8 + row] * v[2];
    };
    Vertex vertex;
#pragma omp simd
    for (int row = 0; row < 4; ++row) {
      vertex.position[row] = turned(rest[i].position, row) + skin[12 + row];
      vertex.normal[row] = turned(rest[i].normal, row);
    }
    float* const v = vertex.normal;
    const float scale = 1 / std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    v[3] = 0;
    for (float& part : vertex.normal) part *= scale;
    posed[i] = vertex;
  }
}

void sha256(const std::uint32_t* messages, std::uint32_t* digests, int n) {
  static constexpr std::uint32_t initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                               0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  static constexpr std::uint32_t round_constants[64] = {
      0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
      0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
      0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
      0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
      0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
      0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
      0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
      0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
      0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
      0xc67178f2};
  // One hash is a single chain of steps, so a batch of them goes side by side.
  constexpr int batch = 16;
#pragma omp parallel for
  for (int first = 0; first < n; first += batch) {
    const int count = std::min(n - first, int{batch});
    std::uint32_t w[64][batch], state[8][batch];
    for (int i = 0; i < 16; ++i) std::fill_n(w[i], batch, i == 8 ? 1U << 31 : i == 15 ? 256 : 0);
    for (int k = 0; k < count; ++k) {
      for (int i = 0; i < 8; ++i) w[i][k] = messages[8 * (first + k) + i];
    }
    for (int i = 16; i < 64; ++i) {
#pragma omp simd
      for (int k = 0; k < batch; ++k) {
        const std::uint32_t far = w[i - 15][k], near = w[i - 2][k];
        w[i][k] = w[i - 16][k] + (std::rotr(far, 7) ^ std::rotr(far, 18) ^ far >> 3) + w[i - 7][k] +
                  (std::rotr(near, 17) ^ std::rotr(near, 19) ^ near >> 10);
      }
    }
    for (int i = 0; i < 8; ++i) std::fill_n(state[i], batch, initial[i]);
    for (int i = 0; i < 64; ++i) {
#pragma omp simd
      for (int k = 0; k < batch; ++k) {
        const std::uint32_t a = state[0][k], b = state[1][k], c = state[2][k], d = state[3][k];
        const std::uint32_t e = state[4][k], f = state[5][k], g = state[6][k], h = state[7][k];
        const std::uint32_t t1 = h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) +
                                 ((e & f) ^ (~e & g)) + round_constants[i] + w[i][k];
        const std::uint32_t t2 =
            (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + ((a & b) | (c & (a | b)));
        state[0][k] = t1 + t2;
        state[1][k] = a;
        state[2][k] = b;
        state[3][k] = c;
        state[4][k] = d + t1;
        state[5][k] = e;
        state[6][k] = f;
        state[7][k] = g;
      }
    }
    for (int k = 0; k < count; ++k) {
      for (int i = 0; i < 8; ++i) digests[8 * (first + k) + i] = initial[i] + state[i][k];
    }
  }
}

int display_level(float x) {
  const float linear =
      std::fmin(std::fmax(x * (2.51F * x + 0.03F) / (x * (2.43F * x + 0.59F) + 0.14F), 0.0F), 1.0F);
  const float curve = 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
  // This picks between the straight part and the curve with no branch around the power.
  const float level = std::fmin(12.92F * linear, std::fmax(curve, 12.92F * 0.0031308F));
  return static_cast<int>(std::rint(255 * level));
}

void tone_map(const float* light, std::uint32_t* display, int n, float exposure) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const float* const row = &light[4 * y * n];
    std::uint32_t* const pixels = &display[y * n];
#pragma omp simd
    for (int x = 0; x < n; ++x) {
      pixels[x] = 0xff000000 | display_level(exposure * row[4 * x]) |
                  display_level(exposure * row[4 * x + 1]) << 8 |
                  display_level(exposure * row[4 * x + 2]) << 16;
    }
  }
}

void fluid_density(const float* positions, const int* starts, float* density, int n, int side,
                   float reach, float scale) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const float* const here = &positions[4 * i];
    int first[3], end[3];
    for (int axis = 0; axis < 3; ++axis) {
      const int home = static_cast<int>(std::floor(here[axis] / reach));
      first[axis] = std::max(home - 1, 0);
      end[axis] = std::min(home + 2, side);
    }
    float sum = 0;
    for (int z = first[2]; z < end[2]; ++z) {
      for (int y = first[1]; y < end[1]; ++y) {
        // The particles of cells that are side by side along x are one run.
        const int* const row = &starts[(z * side + y) * side];
        for (int j = row[first[0]]; j < row[end[0]]; ++j) {
          const float* const other = &positions[4 * j];
          const float dx = other[0] - here[0], dy = other[1] - here[1], dz = other[2] - here[2];
          const float depth = std::fmax(reach * reach - (dx * dx + dy * dy + dz * dz), 0.0F);
          sum += depth * depth * depth;
        }
      }
    }
    density[i] = scale * sum;
  }
}

}  // namespace

HEDDLE_PEER(quantised_matvec)
HEDDLE_PEER(max_pool)
HEDDLE_PEER(advect)
HEDDLE_PEER(life)
HEDDLE_PEER(skinning)
HEDDLE_PEER(sha256)
HEDDLE_PEER(tone_map)
HEDDLE_PEER(fluid_density)

}  // namespace heddle::bench
