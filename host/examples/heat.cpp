// Heat spreads through a plate from two discs, and the result is saved as a picture.
// Usage: heat PICTURE.png [DEVICE]
#include <iostream>

#include <stb_image_write.h>

#include <heddle/heddle.hpp>

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: heat PICTURE.png [DEVICE]");
  const heddle::Runtime runtime;
  const heddle::Device device = argc > 2 ? runtime.device(argv[2]) : runtime.device();
  const int rows = 180, columns = 320;
  auto now = heddle::shaped(runtime.buffer<float>(std::size_t{rows} * columns), rows, columns);
  auto next = heddle::shaped(runtime.buffer<float>(std::size_t{rows} * columns), rows, columns);

  heddle::parallel_for(device, {0, rows}, {0, columns}, now, [](auto i, auto j, auto t) {
    const auto place = heddle::vec<float>(j, i);
    t(i, j) = length(place - heddle::vec<float>(110, 80)) < 40 ||
              length(place - heddle::vec<float>(205, 105)) < 28;
  });
  const float before = heddle::reduce(device, now.source);

  // Clamping the neighbours insulates the edges, so no heat is lost.
  for (int step = 0; step < 400; ++step) {
    heddle::parallel_for(device, {0, rows}, {0, columns}, now, next, 0.2F,
                         [](auto i, auto j, auto t, auto later, auto rate) {
                           const auto around =
                               t(max(i - 1, 0), j) + t(min(i + 1, t.extent(0) - 1), j) +
                               t(i, max(j - 1, 0)) + t(i, min(j + 1, t.extent(1) - 1));
                           later(i, j) = t(i, j) + rate * (around - 4 * t(i, j));
                         });
    std::swap(now, next);
  }
  const float after = heddle::reduce(device, now.source);

  std::vector<std::uint32_t> pixels(now.source.size());
  heddle::parallel_for(device, {0, pixels.size()}, now.source, heddle::from(pixels),
                       [](auto i, auto t, auto colours) {
                         const auto channel = [&](float from) {
                           return heddle::cast<unsigned>(255 * clamp(3 * t[i] - from, 0, 1));
                         };
                         colours[i] = channel(0) | channel(1) << 8 | channel(2) << 16 | 255U << 24;
                       });
  if (stbi_write_png(argv[1], columns, rows, 4, pixels.data(), 4 * columns) == 0) {
    throw std::runtime_error(std::string("cannot write ") + argv[1]);
  }
  std::cout << "The plate kept " << std::lround(1000 * after / before)
            << " thousandths of its heat, "
            << "and is at most " << std::lround(100 * reduce(device, now.source, heddle::maximum))
            << " degrees.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
