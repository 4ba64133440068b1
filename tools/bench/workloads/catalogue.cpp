#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {

std::span<const CatalogueEntry> catalogue() {
  constexpr std::uint32_t mega = 1 << 20;
  // matmul and transpose are right only for whole tiles. nbody and scan have no guard either, but
  // stay right at any size where reads past the end give 0 and writes there are dropped.
  // The peers check no bounds, so the benchmark's size and the last one are whole workgroups.
  static constexpr CatalogueEntry entries[] = {
      {"saxpy", saxpy, 15 * mega - 3, {1, 255, 1024, 100'003}},
      {"black_scholes", black_scholes, 4 * mega, {1, 257, 1024, 20'011}},
      {"mandelbrot", mandelbrot, 1024, {1, 17, 64, 125}},
      {"nbody", nbody, 4096, {3, 256, 300, 768}},
      {"matmul", matmul, 512, {16, 32, 48, 112}},
      {"blur", blur, 2048, {1, 3, 64, 131}},
      {"reduce", reduce, 4 * mega, {1, 300, 2048, 50'021}},
      {"histogram", histogram, 8 * mega, {1, 1000, 32'768, 100'003}},
      {"transpose", transpose, 2048, {32, 64, 96, 224}},
      {"scan", scan, 4 * mega, {1, 256, 777, 20'480}},
      {"spmv", spmv, mega / 4, {1, 129, 1024, 10'007}},
      {"monte_carlo", monte_carlo, mega / 4, {1, 63, 256, 2003}},
  };
  return entries;
}

std::vector<CatalogueEntry> every_kernel() {
  std::vector<CatalogueEntry> all;
  for (const auto part : {catalogue(), style_catalogue(), untuned_catalogue()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace heddle::bench
