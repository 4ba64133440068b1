// What the heat examples show for their work.
#pragma once

#include <iostream>

#include <stb_image_write.h>

#include <heddle/heddle.hpp>

namespace heat {

inline void save_picture(const heddle::Device& device, const std::vector<float>& field, int columns,
                         const std::string& path) {
  std::vector<std::uint32_t> pixels(field.size());
  heddle::parallel_for(device, {0, pixels.size()}, heddle::to(field), heddle::from(pixels),
                       [](auto i, auto t, auto colours) {
                         const auto channel = [&](float from) {
                           return heddle::cast<unsigned>(255 * clamp(3 * t[i] - from, 0, 1));
                         };
                         colours[i] = channel(0) | channel(1) << 8 | channel(2) << 16 | 255U << 24;
                       });
  const int rows = static_cast<int>(field.size()) / columns;
  if (stbi_write_png(path.c_str(), columns, rows, 4, pixels.data(), 4 * columns) == 0) {
    throw std::runtime_error("cannot write " + path);
  }
}

inline void print_summary(float kept, float hottest) {
  std::cout << "The plate kept " << std::lround(1000 * kept) << " thousandths of its heat, "
            << "and is at most " << std::lround(100 * hottest) << " degrees.\n";
}

}  // namespace heat
