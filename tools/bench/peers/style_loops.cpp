// What a C++ programmer writes in place of kernels/styles: plain loops under OpenMP.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "bench/peers/native.hpp"

namespace heddle::bench {
namespace {

float luma(std::uint32_t pixel) {
  const auto channel = [&](int shift) { return static_cast<float>(pixel >> shift & 255); };
  return 0.299F * channel(0) + 0.587F * channel(8) + 0.114F * channel(16);
}

void sobel(const std::uint32_t* image, std::uint32_t* edges, int n) {
#pragma omp parallel
  {
    // The filter is separable. These hold a row's vertical pass, with its ends repeated.
    std::vector<float> smooth(n + 2), slope(n + 2);
#pragma omp for
    for (int y = 0; y < n; ++y) {
      const int above = std::max(y - 1, 0) * n, here = y * n, below = std::min(y + 1, n - 1) * n;
#pragma omp simd
      for (int x = 0; x < n; ++x) {
        const float north = luma(image[above + x]), south = luma(image[below + x]);
        smooth[x + 1] = north + 2 * luma(image[here + x]) + south;
        slope[x + 1] = south - north;
      }
      smooth[0] = smooth[1];
      slope[0] = slope[1];
      smooth[n + 1] = smooth[n];
      slope[n + 1] = slope[n];
#pragma omp simd
      for (int x = 0; x < n; ++x) {
        const float across = smooth[x + 2] - smooth[x];
        const float down = slope[x] + 2 * slope[x + 1] + slope[x + 2];
        const float level = std::rint(0.25F * std::sqrt(across * across + down * down));
        edges[here + x] = 0xff000000 | 0x010101 * std::min(static_cast<int>(level), 255);
      }
    }
  }
}

struct Particle {
  float position[3];
  float mass;
  float velocity[3];
  float age;
};

void particles(const Particle* __restrict before, Particle* __restrict after, int n, float dt,
               float drag, float restitution) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    constexpr float gravity[] = {0, -9.81F, 0};
    const Particle& old = before[i];
    Particle& next = after[i];
    for (int axis = 0; axis < 3; ++axis) {
      const float speed =
          old.velocity[axis] + (gravity[axis] - drag / old.mass * old.velocity[axis]) * dt;
      const float place = old.position[axis] + speed * dt;
      const bool bounces = std::abs(place) > 1;
      next.position[axis] = bounces ? std::copysign(2.0F, place) - place : place;
      next.velocity[axis] = bounces ? -restitution * speed : speed;
    }
    next.mass = old.mass;
    next.age = old.age + dt;
  }
}

struct Complex {
  float real, imaginary;
};

void butterflies(const Complex* source, Complex* joined, int n, int span) {
  std::vector<float> cosines(span), sines(span);
  for (int k = 0; k < span; ++k) {
    const float angle =
        -std::numbers::pi_v<float> * static_cast<float>(k) / static_cast<float>(span);
    cosines[k] = std::cos(angle);
    sines[k] = std::sin(angle);
  }
#pragma omp parallel for
  for (int first = 0; first < n; first += span) {
#pragma omp simd
    for (int k = 0; k < span; ++k) {
      const Complex &even = source[first + k], &odd = source[first + k + n];
      const float real = odd.real * cosines[k] - odd.imaginary * sines[k];
      const float imaginary = odd.real * sines[k] + odd.imaginary * cosines[k];
      joined[2 * first + k] = {even.real + real, even.imaginary + imaginary};
      joined[2 * first + k + span] = {even.real - real, even.imaginary - imaginary};
    }
  }
}

float length(float x, float y, float z = 0) { return std::sqrt(x * x + y * y + z * z); }

float scene(float x, float y, float z) {
  const float ball = length(x + 0.5F, y - 1.25F, z) - 0.75F;
  const float qx = std::abs(x - 0.5F) - 0.5F, qy = std::abs(y - 0.5F) - 0.5F,
              qz = std::abs(z) - 0.5F;
  const float block = length(std::fmax(qx, 0.0F), std::fmax(qy, 0.0F), std::fmax(qz, 0.0F)) +
                      std::fmin(std::fmax(qx, std::fmax(qy, qz)), 0.0F);
  const float ring = length(length(x, z) - 1.75F, y - 0.25F) - 0.25F;
  const float overlap = std::fmax(0.25F - std::abs(ball - block), 0.0F);
  return std::fmin(std::fmin(ball, block) - overlap * overlap, std::fmin(ring, y));
}

void ray_march(float* depth, int n, int limit, float contact, float horizon) {
  const auto centre = [n](int i) {
    return static_cast<float>(2 * i + 1) / static_cast<float>(n) - 1;
  };
#pragma omp parallel for schedule(dynamic)
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) {
      const float right = centre(x), up = -0.25F - centre(y), scale = 1 / length(right, up, 1.5F);
      const float dx = right * scale, dy = up * scale, dz = 1.5F * scale;
      float t = 0;
      for (int i = 0; i < limit && t < horizon; ++i) {
        const float clearance = scene(t * dx, 1.5F + t * dy, -4 + t * dz);
        if (clearance < contact) break;
        t += clearance;
      }
      depth[y * n + x] = std::min(t, horizon);
    }
  }
}

void convolution(const float* source, const float* weights, float* filtered, int n, int radius) {
  const int width = 2 * radius + 1;
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    float* const row = &filtered[y * n];
    std::fill_n(row, n, 0.0F);
    for (int dy = std::max(-radius, -y); dy <= std::min(radius, n - 1 - y); ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        const float weight = weights[(dy + radius) * width + dx + radius];
        const int first = std::max(0, -dx), end = std::min(n, n - dx);
#pragma omp simd
        for (int x = first; x < end; ++x) row[x] += weight * source[(y + dy) * n + x + dx];
      }
    }
  }
}

void bitonic(const std::uint32_t* keys, std::uint32_t* sorted, int n) {
#pragma omp parallel for
  for (int first = 0; first < n; first += 512) {
    const int end = std::min(first + 512, n);
    std::copy(keys + first, keys + end, sorted + first);
    std::sort(sorted + first, sorted + end);
  }
}

void softmax(const float* logits, float* shares, int n) {
#pragma omp parallel for
  for (int row = 0; row < n * n; row += n) {
    float peak = logits[row], sum = 0;
    // GCC 12 vectorises this with std::fmax, and not with std::max.
    for (int i = row; i < row + n; ++i) peak = std::fmax(peak, logits[i]);
    for (int i = row; i < row + n; ++i) {
      shares[i] = std::exp(logits[i] - peak);
      sum += shares[i];
    }
    for (int i = row; i < row + n; ++i) shares[i] /= sum;
  }
}

void grid_stride(const float* x, const float* y, float* sums, int n) {
  // The kernel's grid decides which sum a product belongs to. Memory is still read in order.
  constexpr int group_count = 256, group_size = 256;
  std::fill_n(sums, group_count, 0.0F);
#pragma omp parallel for reduction(+ : sums[ : group_count])
  for (int first = 0; first < n; first += group_size) {
    const int end = std::min(first + group_size, n);
    float sum = 0;
    for (int i = first; i < end; ++i) sum += x[i] * y[i];
    sums[first / group_size % group_count] += sum;
  }
}

}  // namespace

HEDDLE_PEER(sobel)
HEDDLE_PEER(particles)
HEDDLE_PEER(butterflies)
HEDDLE_PEER(ray_march)
HEDDLE_PEER(convolution)
HEDDLE_PEER(bitonic)
HEDDLE_PEER(softmax)
HEDDLE_PEER(grid_stride)

}  // namespace heddle::bench
