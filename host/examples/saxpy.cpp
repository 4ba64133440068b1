// Computes y = a * x + y on the configured device, or on the one that the first argument names.
#include <iostream>
#include <numeric>

#include <heddle/heddle.hpp>

constexpr const char* source = R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(push_constant) uniform Scalars { float a; uint n; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] += a * x[i];
}
)";

int main(int argc, char** argv) try {
  const heddle::Runtime runtime;
  const heddle::Device device = argc > 1 ? runtime.device(argv[1]) : runtime.device();

  const std::size_t n = 1000;
  std::vector<float> xs(n);
  std::iota(xs.begin(), xs.end(), 0.0F);
  const heddle::Buffer<float> x = runtime.buffer(xs);
  const heddle::Buffer<float> y = runtime.buffer(std::vector<float>(n, 1.0F));

  const heddle::Kernel saxpy = device.compile({"saxpy", source});
  saxpy.launch(heddle::threads(n), {{"x", x}, {"y", y}, {"a", 2.0F}, {"n", n}});

  const std::vector<float> ys = y.read();  // Waits for the launch.
  std::cout << "On " << device.name() << ", y[999] = " << ys[999] << " and the sum is "
            << static_cast<long>(std::accumulate(ys.begin(), ys.end(), 0.0)) << '\n';
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
