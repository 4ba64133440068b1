// Heddle's C++ interface to the workloads: lambda kernels and the algorithms.
#include <map>

#include <heddle/algorithms.hpp>

#include "bench/contenders.hpp"

namespace heddle::bench {
namespace {

class CppTrial final : public Trial {
 public:
  using Launch = Event (*)(const CppTrial& trial);

  CppTrial(const Device& on, const Workload& workload, Launch launch)
      : device(on), scalars_(workload.scalars), launch_(launch) {
    for (const Data& data : workload.buffers) buffers_.push_back(on.runtime().buffer(data.bytes()));
  }

  void run() override { launch_(*this).wait(); }
  std::vector<std::byte> output() override { return buffers_.back().read(); }

  template <class T = float>
  [[nodiscard]] Buffer<T> buffer(std::size_t index) const {
    return buffers_[index].as<T>();
  }
  template <class T = int>
  [[nodiscard]] T scalar(std::size_t index) const {
    return scalars_[index].second.as<T>();
  }

  Device device;

 private:
  std::vector<Buffer<std::byte>> buffers_;
  std::vector<std::pair<std::string, Scalar>> scalars_;
  Launch launch_;
};

Event saxpy_lambda(const CppTrial& t) {
  return parallel_for(t.device, {0, t.scalar(0)}, t.buffer(0), t.buffer(1), t.scalar<float>(1),
                      [](auto i, auto x, auto y, auto a) { y[i] += a * x[i]; });
}

Var<float> normal_share(const Var<float>& d) {
  const auto k = 1 / (1 + 0.2316419F * abs(d));
  const auto polynomial =
      k * (0.31938153F +
           k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const auto tail = 0.39894228F * exp(-0.5F * d * d) * polynomial;
  return select(d > 0, 1 - tail, tail);
}

Event black_scholes_lambda(const CppTrial& t) {
  return parallel_for(
      t.device, {0, t.scalar(0)}, t.buffer(0), t.buffer(1), t.buffer(2), t.buffer(3),
      t.scalar<float>(1), t.scalar<float>(2),
      [](auto i, auto spot, auto strike, auto years, auto price, auto rate, auto volatility) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): they are the reads.
        const auto s = spot[i], k = strike[i], time = years[i];
        const auto spread = volatility * sqrt(time);
        const auto d1 = (log(s / k) + (rate + 0.5F * volatility * volatility) * time) / spread;
        price[i] = s * normal_share(d1) - k * exp(-rate * time) * normal_share(d1 - spread);
      });
}

Event mandelbrot_lambda(const CppTrial& t) {
  const int n = t.scalar(0);
  const auto image = t.buffer<std::uint32_t>(0).slice(0, std::size_t(n) * n);
  return parallel_for(t.device, {0, n}, {0, n}, shaped(image, n, n), t.scalar(1),
                      [](auto row, auto column, auto counts, auto limit) {
                        const auto c =
                            vec<float>(-2, -1.5) + 3 * vec<float>(column, row) / counts.extent(0);
                        Var<Vec<float, 2>> z;
                        Var steps = 0;
                        while_([&] { return steps < limit; },
                               [&] {
                                 if_(dot(z, z) > 4, break_);
                                 z = vec<float>(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
                                 ++steps;
                               });
                        counts(row, column) = steps;
                      });
}

Event blur_lambda(const CppTrial& t) {
  const int n = t.scalar(0);
  const auto image = [&](std::size_t index) {
    return shaped(t.buffer(index).slice(0, std::size_t(n) * n), n, n);
  };
  return parallel_for(t.device, {0, n}, {0, n}, image(0), image(1),
                      [](auto row, auto column, auto source, auto blurred) {
                        const auto last = source.extent(0) - 1;
                        Var total = 0.0F;
                        for_(-2, 3, [&](auto dy) {
                          for_(-2, 3, [&](auto dx) {
                            total += source(clamp(row + dy, 0, last), clamp(column + dx, 0, last));
                          });
                        });
                        blurred(row, column) = total * 0.04F;
                      });
}

Event reduce_algorithm(const CppTrial& t) {
  return reduce_async(t.device, t.buffer(0), t.buffer(1));
}

Event scan_algorithm(const CppTrial& t) {
  return inclusive_scan(t.device, t.buffer<std::uint32_t>(0), t.buffer<std::uint32_t>(1));
}

/// Each run sorts a fresh copy, as the peer's does.
Event sort_algorithm(const CppTrial& t) {
  t.buffer(1).copy_from(t.buffer(0));
  return sort(t.device, t.buffer<std::uint32_t>(1));
}

}  // namespace

std::unique_ptr<Trial> lambda_trial(const Device& device, const Workload& workload) {
  const std::map<std::string, CppTrial::Launch> launches{{"saxpy", saxpy_lambda},
                                                         {"black_scholes", black_scholes_lambda},
                                                         {"mandelbrot", mandelbrot_lambda},
                                                         {"blur", blur_lambda}};
  return std::make_unique<CppTrial>(device, workload, launches.at(workload.kernel));
}

std::unique_ptr<Trial> algorithm_trial(const Device& device, const Workload& workload) {
  const std::map<std::string, CppTrial::Launch> launches{
      {"reduce", reduce_algorithm}, {"scan", scan_algorithm}, {"sort", sort_algorithm}};
  return std::make_unique<CppTrial>(device, workload, launches.at(workload.kernel));
}

}  // namespace heddle::bench
