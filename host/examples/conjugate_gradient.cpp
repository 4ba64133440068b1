// Solves A x = b for a tridiagonal A. One iteration is recorded as a graph, and its scalars stay on
// the device, so the host waits only to test for convergence.
// Usage: conjugate_gradient [DEVICE]
#include <iostream>

#include <heddle/heddle.hpp>

/// Row `i` of A times `v`.
auto row_times(const auto& v, const heddle::Var<int>& i) {
  heddle::Var<double> sum = 2.05 * v[i];
  heddle::if_(i > 0, [&] { sum -= v[i - 1]; });
  heddle::if_(i + 1 < v.size(), [&] { sum -= v[i + 1]; });
  return sum;
}

int main(int argc, char** argv) try {
  const heddle::Runtime runtime;
  const heddle::Requirements doubles{.features = {heddle::Feature::float64}};
  const heddle::Device device =
      argc > 1 ? runtime.device(argv[1], doubles) : runtime.device(doubles);
  const heddle::Range all(0, 20'000);
  const auto vector = [&] { return runtime.buffer<double>(all.end); };
  const auto scalar = [&] { return runtime.buffer<double>(1); };
  const auto wanted = vector(), x = vector(), residual = vector(), direction = vector();
  const auto image = vector();
  const auto error = scalar(), next_error = scalar(), curvature = scalar();
  const auto dot = [&](const auto& result, const auto& u, const auto& v) {
    transform_reduce_async(device, all, result, heddle::sum, u, v,
                           [](auto i, auto a, auto b) { return a[i] * b[i]; });
  };
  const auto multiply = [&](const auto& result, const auto& v) {
    parallel_for(device, all, result, v,
                 [](auto i, auto out, auto in) { out[i] = row_times(in, i); });
  };

  // b is made from a known solution. With x at 0 it is the first residual.
  parallel_for(device, all, wanted, [](auto i, auto v) { v[i] = sin(0.001 * i * i); });
  multiply(residual, wanted);
  direction.copy_from(residual);
  dot(error, residual, residual);

  const heddle::Graph iteration = runtime.record([&] {
    multiply(image, direction);
    dot(curvature, direction, image);
    parallel_for(device, all, x, residual, direction, image, error, curvature,
                 [](auto i, auto v, auto r, auto p, auto ap, auto rr, auto pap) {
                   const auto step = rr[0] / pap[0];
                   v[i] += step * p[i];
                   r[i] -= step * ap[i];
                 });
    dot(next_error, residual, residual);
    parallel_for(
        device, all, direction, residual, next_error, error,
        [](auto i, auto p, auto r, auto rr, auto old) { p[i] = r[i] + rr[0] / old[0] * p[i]; });
    error.copy_from(next_error);
  });

  int iterations = 0;
  while (error.read()[0] > 1e-20 && iterations < 1000) {
    for (int i = 0; i < 10; ++i, ++iterations) iteration.launch();
  }
  const double worst = transform_reduce(device, all, heddle::maximum, x, wanted,
                                        [](auto i, auto a, auto b) { return abs(a[i] - b[i]); });
  std::cout << "After " << iterations << " iterations the worst error is " << worst << ".\n";
  return worst < 1e-9 ? 0 : 1;
} catch (const heddle::Error& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
