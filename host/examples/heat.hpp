// Heat spreads through a plate from two discs. heat.cpp runs this on one device or on a group of
// them, and heat_mpi.cpp on the ranks of an MPI job.
#pragma once

#include <heddle/algorithms.hpp>

namespace heat {

/// Draws the discs, stretched from a plate of 180 by 320.
inline constexpr auto discs = [](auto i, auto j, auto t) {
  const auto y = i * 180 / t.extent(0), x = j * 320 / t.extent(1);
  const auto inside = [&](int row, int column, int radius) {
    return (y - row) * (y - row) + (x - column) * (x - column) < radius * radius;
  };
  t(i, j) = inside(80, 110, 40) || inside(105, 205, 28);
};

/// Clamping the neighbours insulates the edges, so no heat is lost.
inline constexpr auto step = [](auto i, auto j, auto t, auto later, auto rate) {
  const auto around = t(max(i - 1, 0), j) + t(min(i + 1, t.extent(0) - 1), j) +
                      t(i, max(j - 1, 0)) + t(i, min(j + 1, t.extent(1) - 1));
  later(i, j) = t(i, j) + rate * (around - 4 * t(i, j));
};

/// `Where` is a `Device`, a `DeviceGroup` or an `mpi::Job`. `Field` is, in turn, a shaped `Buffer`,
/// or a `SplitBuffer` or `mpi::DistributedBuffer` with a halo of one row.
template <class Where, class Field>
struct Plate {
  void light() { parallel_for(where, {0, rows}, {0, columns}, now, discs); }

  void advance(int steps) {
    for (int done = 0; done < steps; ++done) {
      parallel_for(where, {0, rows}, {0, columns}, now, next, 0.2F, step);
      std::swap(now, next);
    }
  }

  Where where;
  std::size_t rows;
  std::size_t columns;
  Field now;
  Field next;
};

/// A lit plate on one device.
inline auto on_device(const heddle::Device& device, std::size_t rows, std::size_t columns) {
  const auto field = [&] {
    return heddle::shaped(device.runtime().buffer<float>(rows * columns), rows, columns);
  };
  Plate<heddle::Device, decltype(field())> plate{device, rows, columns, field(), field()};
  plate.light();
  return plate;
}

/// A lit plate whose rows are divided among devices or ranks.
template <class Field, class Where>
auto divided(const Where& where, std::size_t rows, std::size_t columns) {
  const auto field = [&] { return Field(where, {rows, columns}, {.rows = 1}); };
  Plate<Where, Field> plate{where, rows, columns, field(), field()};
  plate.light();
  return plate;
}

}  // namespace heat
