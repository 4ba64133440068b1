// Computes y += a * x twice: with the GLSL in this folder, and with a lambda.
// Usage, from this folder: saxpy [DEVICE]
#include <iostream>
#include <numeric>

#include <heddle/heddle.hpp>

int main(int argc, char** argv) try {
  const heddle::Runtime runtime;
  const heddle::Device device = argc > 1 ? runtime.device(argv[1]) : runtime.device();

  const std::size_t n = 1000;
  std::vector<float> xs(n);
  std::iota(xs.begin(), xs.end(), 0.0F);
  const heddle::Buffer<float> x = runtime.buffer(xs);
  const heddle::Buffer<float> y = runtime.buffer(std::vector<float>(n, 1.0F));

  const heddle::Kernel saxpy = device.compile(heddle::KernelDefinition::from_file("saxpy.comp"));
  saxpy.launch(heddle::threads(n), {{"x", x}, {"y", y}, {"a", 2.0F}, {"n", n}});
  const std::vector<float> ys = y.read();  // Waits for the launch.

  heddle::parallel_for(device, {0, n}, x, y, 2.0F,
                       [](auto i, auto from, auto to, auto a) { to[i] += a * from[i]; });
  const float total = heddle::reduce(device, y, heddle::sum);
  std::cout << "On " << device.name() << ", y[999] was " << ys[999] << " and the sum is now "
            << std::lround(total) << ".\n";
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
